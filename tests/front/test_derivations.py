"""Derivations: true line by line, short, inside the margin, and pinned for the bundled exercises.

After a change that is meant to alter them, `SYMBAYES_UPDATE=1 pytest tests/front -k pinned` rewrites `expected/`.
"""

import json
import os
from collections import Counter
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

import symbayes as sb
from symbayes.kernel.terms import data, sym
from symbayes.render import lines
from symbayes.render.abbreviations import abbreviate
from symbayes.render.breaking import broken
from symbayes.render.document import Heading, Line, Paragraph, Steps, Table
from symbayes.render.formats import Style, write
from symbayes.render.mathml import mathml
from symbayes.render.unicode import pretty
from symbayes.render.verdicts import working
from symbayes.syntax.latex import latex
from symbayes.syntax.parse import parse_expression
from symbayes.syntax.text import show

TESTS = Path(__file__).parents[1]
COUNT = "n in Z, n >= 0"
HOSTILE = r"100% of a_b \input{secret} <script>alert(1)</script> & $x$ #1 ~^ [x](y) *z*"


@pytest.fixture(scope="module")
def proved():
    cases = map(json.loads, (TESTS / "cases" / "claims.jsonl").read_text().splitlines())
    verdicts = {case["id"]: sb.prove(case["claim"], assume=case["assume"]) for case in cases if case["truth"]}
    return {name: verdict for name, verdict in verdicts.items() if verdict.status == "proved"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("solutions.txt", ["verify"]),
        ("solutions.tex", ["verify"]),
        ("beta-mixture.md", ["derive", "beta-mixture"]),
        ("polya-joint.json", ["derive", "polya-joint"]),
    ],
)
def test_pinned(cli, name, words):
    assert cli(*words, "-o", name).status == 0
    written, expected = Path(name).read_text("utf-8"), TESTS / "front" / "expected" / name
    if os.environ.get("SYMBAYES_UPDATE"):
        expected.write_text(written, "utf-8")
    assert written.splitlines() == expected.read_text("utf-8").splitlines(), __doc__


def test_the_booklet_compiles_inside_its_margins(cli, pdflatex):
    cli("verify", "-o", "booklet.tex")
    assert "the induction hypothesis" in pdflatex(Path("booklet.tex").read_text())


@pytest.mark.parametrize("detail", [False, True])
def test_every_proved_claim_compiles_inside_the_margins(proved, pdflatex, detail):
    pages = pdflatex(write(list(proved.values()), "latex", Style(whole=True, detail=detail)))
    assert pages.count("Proved:") == len(proved) > 100


def test_most_derivations_take_at_most_ten_lines(proved):
    sizes = [sum(len(b.lines) for b in working(v, False) if isinstance(b, Steps)) for v in proved.values()]
    assert sum(size <= 10 for size in sizes) >= 0.95 * len(sizes)


def test_no_line_of_a_plain_chain_can_be_refuted(proved):
    statuses = Counter()
    for verdict in list(proved.values())[::2]:
        match list(working(verdict, False)):
            case [Steps(chain)] if chain[0].left is verdict.statement[0].args[0]:
                for line in (line for line in chain if line.relation == "eq"):
                    claim = f"{show(chain[0].left)} = {show(line.right)}"
                    statuses[sb.prove(claim, assume=verdict.conditions, timeout=2).status] += 1
    assert not statuses["refuted"] and statuses["proved"] > 100


@pytest.mark.parametrize("name", ["ours.tex", "ours.md"])
def test_our_derivations_pass_our_own_check(cli, proved, name):
    counts = Counter()
    for words in (["derive", "polya-joint"], ["derive", "beta-mixture"]):
        cli(*words, "-o", name)
        counts.update(step.status for step in sb.check(name).steps)
    for verdict in list(proved.values())[::4]:
        Path(name).write_text(verdict.latex() if name == "ours.tex" else verdict.markdown(), "utf-8")
        counts.update(step.status for step in sb.check(name, timeout=3).steps)
    assert not counts["refuted"] and counts["proved"] >= 0.95 * (counts.total() - counts["definition"]) > 100


def test_a_wrong_polish_is_not_printed(monkeypatch):
    verdict = sb.prove("Integral(z*z^(a-1)*(1-z)^(b-1)/beta(a,b), (z,0,1)) = a/(a+b)", assume="a > 0, b > 0")
    monkeypatch.setattr(lines.Polisher, "__call__", lambda self, term: term + 777)
    assert "777" not in verdict.text() and "the Beta integral]" in verdict.text()


def test_an_induction_shows_its_base_and_step():
    text = sb.prove("Product(1 + 1/k, (k,1,n)) = n + 1", assume=COUNT).text()
    assert text.index("Base.") < text.index("Step.") < text.index("proved:")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("gamma(a + 2) = a*(a + 1)*gamma(a)", "Γ(x + 1) = x·Γ(x)"),
        ("gamma(a)*gamma(a + 1/2) = 2^(1 - 2*a)*sqrt(pi)*gamma(2*a)", "the duplication formula"),
        ("gamma(a)*a/gamma(a) = a", "algebra"),
        ("digamma(a + 1) - digamma(a) = 1/a", "ψ(x + 1) = ψ(x) + 1/x"),
    ],
)
def test_a_reason_names_the_property_that_is_used(claim, reason):
    assert sb.prove(claim, assume="a > 0").text().endswith(f"proved: {reason}.\n")


def test_detail_shows_more():
    verdict = sb.prove("Integral(exp(-x^2 + m*x), (x,-oo,oo)) = sqrt(pi)*exp(m^2/4)")
    assert len(verdict.text(detail=True)) > len(verdict.text())


def test_a_false_claim_is_not_printed_as_an_equation():
    tex = sb.prove("Sum(k, (k,1,n)) = n^2/2", assume=COUNT).latex()
    assert r"k \stackrel{?}{=} \frac{n^{2}}{2}" in tex and "$n = 1$" in tex
    assert "√(x²) ?= x" in sb.prove("sqrt(x^2) = x").text()


def test_names_that_look_alike_are_told_apart():
    assert "mu0 and mu_0 are different names" in sb.prove("mu0 = mu_0").text()
    assert "different names" not in sb.prove("mu0 = mu1").text()


def test_an_induction_stops_where_the_assumptions_do():
    claim = "Product(gamma(a - j/2), (j,0,2*n-1)) = Product(2^(2-2*a+2*j)*sqrt(pi)*gamma(2*a-2*j-1), (j,0,n-1))"
    assert "m + 1 ≤ n" in sb.prove(claim, assume=f"{COUNT}, a > n", timeout=60).text()


def test_a_telescoping_sum_says_which_sum_it_is():
    assert "∑[j=1..k] j = k·(k + 1)/2" in sb.prove("Sum(k, (k,1,n)) >= n", assume="n in Z, n >= 1").text()


def test_a_power_of_a_binomial_is_raised_in_mathml():
    power = ElementTree.fromstring(mathml(r"\binom{n}{k}^{2}")).find(".//msup")
    assert ["".join(part.itertext()) for part in power] == ["(nk)", "2"]


def test_a_falling_factorial_is_underlined_throughout_in_mathml():
    underlined = ElementTree.fromstring(mathml(r"n^{\underline{k+j}}")).find(".//mrow[@style]")
    assert "".join(underlined.itertext()) == "k+j" and "border-bottom" in underlined.get("style")


def test_a_derivative_is_not_broken_into_a_product():
    tex = latex(parse_expression("a*b*c*f*Derivative(gamma(x + a + b), x)"))
    for limit in range(7, 14):
        assert not any(r"\partial x}" in a[-12:] and b.startswith(r"\times") for a, b in pairwise(broken(tex, limit)))


@pytest.mark.parametrize(
    "shape",
    ["({0})/({0} + 1)*y", "sqrt({0})", "2^({0})", "binomial({0}, 2)", "Abs({0})", "Integral(z, (z,0,{0}))", "9" * 300],
)
def test_very_long_formulas_are_broken(pdflatex, shape):
    term = shape.format(" + ".join(f"alpha{i}*x{i}^2" for i in range(30)))
    verdict = sb.prove(f"{term} = 1", timeout=1e-9)
    line = Line(sym("y"), "eq", parse_expression(term), "a reason")
    blocks = [Steps([line]), Paragraph(["So ", line.right, "."]), verdict]
    pdflatex(write(blocks, "latex", Style(whole=True)))
    assert max(map(len, write(blocks[:1], "text", Style(width=60)).splitlines())) <= 60


def test_a_fragment_fits_the_article_class(proved, pdflatex):
    body = "\n".join(verdict.latex() for verdict in proved.values())
    pdflatex(rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\sloppy\begin{{document}}{body}\end{{document}}")


def test_words_stay_words_in_latex(pdflatex):
    blocks = [Heading(HOSTILE), Paragraph(HOSTILE), Table([HOSTILE], [[HOSTILE * 3]])]
    pages = "".join(pdflatex(write(blocks, "latex", Style(whole=True), HOSTILE)).split())
    assert pages.count("100%of") == pages.count(r"\input{secret}") == 7


def test_words_stay_words_in_markdown():
    from markdown_it import MarkdownIt

    for text in (HOSTILE, "1. one", "- dash", "# hash", "> quote", "`code` | &amp;"):
        tokens = MarkdownIt().parse(write([Paragraph(text)], "markdown"))
        assert tokens[0].type == "paragraph_open"
        assert [(child.type, child.content) for child in tokens[1].children] == [("text", text)]


def test_markdown_mathematics_has_no_escape_that_github_would_eat(proved):
    text = write(list(proved.values()), "markdown")
    assert [mark for mark in (r"\,", r"\!", r"\{", r"\;", r"\tag") if mark in text] == []


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        ("Sum(t[j], (j,1,m+1))", "s[m + 1]"),
        ("Sum(t[j], (j,2,n))", "Sum(t[j], (j, 2, n))"),
        ("Sum(t[k], (j,1,n))", "Sum(t[k], (j, 1, n))"),
        ("(a + b + n)*(a + b)", "(c + n)*c"),
        ("Integral(a + b, (a,0,1))", "Integral(a + b, (a, 0, 1))"),
        ("c*(a + b)", "c*(a + b)"),
    ],
)
def test_a_name_stands_only_for_its_meaning(term, shown):
    names = [(data("s", sym("n")), parse_expression("Sum(t[i], (i,1,n))")), (sym("c"), parse_expression("a + b"))]
    assert show(abbreviate(parse_expression(term), names)) == shown


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        ("gamma(alpha + 1)*sigma0^2", "Γ(α + 1)·σ₀²"),
        ("Sum(x[i], (i,1,n))^2", "(∑[i=1..n] x[i])²"),
        ("Sum(x[i], (i,1,n))*y", "(∑[i=1..n] x[i])·y"),
        ("p^Sum(x[i], (i,1,n))", "p^(∑[i=1..n] x[i])"),
        ("c/(a/b*d)", "c/(a/b · d)"),
        ("x^(2*k)", "x^(2·k)"),
        ("x^(2^k)", "x^(2^k)"),
        ("x^(3!)", "x^(3!)"),
        ("Sum(x[i], (i,1,n))*Sum(x[i], (i,1,n))", "(∑[i=1..n] x[i])·∑[i=1..n] x[i]"),
    ],
)
def test_terminal_mathematics_keeps_its_brackets(term, shown):
    assert pretty(parse_expression(term)) == shown
