"""Printed text parses back to the same meaning, and printed LaTeX is what a textbook sets."""

import random
import shutil
import subprocess
from fractions import Fraction

import pytest

from symbayes.kernel.terms import apply, make, num, sym
from symbayes.syntax.latex import escape, latex
from symbayes.syntax.parse import parse_claim, parse_expression
from symbayes.syntax.text import sentence, show
from tests.soundness.arithmetic import Inconclusive
from tests.soundness.corpus import CASES
from tests.soundness.evaluator import truth_at

AWKWARD = ["a b", r"\input{x}", "x'", "%", "$x$", "x_", "_", "x__y", "x^2", "{", "é", "名", "#1", "a\n\nb", r"\alpha"]


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c) = -(a + b)*c/(2*n)",
        "(a^b)^c + a^(b^c) = (-a)^2 + (n!)! - (a/b)/c",
        "0 < p < 1",
        "a > 0 and n in Z and t[i] in {0, 1}",
        "Subs(Derivative(x^3, x, 2), x, a) != Limit(1/n, n, -oo)",
    ],
)
def test_text_keeps_what_was_typed(text):
    assert show(parse_claim(text)) == text


def random_term(rng, depth):
    if not depth:
        return rng.choice([sym("a"), sym("b"), num(2), num(-3), num(Fraction(2, 3)), num(Fraction(-1, 2))])
    op, count = rng.choice(
        [("add", 3), ("add", 2), ("mul", 2), ("mul", 3), ("neg", 1), ("div", 2), ("pow", 2), ("factorial", 1)]
    )
    return make(op, tuple(random_term(rng, rng.randrange(depth)) for _ in range(count)))


def test_built_terms_parse_back_to_the_same_value_and_domain():
    rng, checked = random.Random(1), 0
    for _ in range(1500):
        term, point = random_term(rng, 3), {"a": Fraction(rng.choice([2, 0, -1])), "b": Fraction(3)}
        again = parse_expression(show(term))
        try:
            assert truth_at(apply("becomes", term, again), point) and truth_at(apply("becomes", again, term), point)
        except Inconclusive:
            continue
        checked += 1
    assert checked > 1400


def test_terms_that_only_the_kernel_builds():
    assert show(sym("a") / apply("rgamma", sym("n"))) == "a/(1/gamma(n))"
    assert show(num(10**5000)) == "1" + "0" * 5000
    assert sentence(("So ", apply("lt", 0, sym("a")), ".")) == "So a > 0."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mu0 + tau_n + xbar + thetahat_1 + rate", r"\mu_{0} + \tau_{n} + \bar{x} + \hat{\theta}_{1} + \mathrm{rate}"),
        ("y[i,j] + x0[n+1]", r"y_{ij} + x_{0,n+1}"),
        ("beta(a, b)*rf(a, n)", r"\mathrm{B}(a, b)\,(a)_{n}"),
        ("rf(a, n)^2", r"((a)_{n})^{2}"),
        ("2*3^n*(1/2)", r"2 \cdot 3^{n} \frac{1}{2}"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("(a/b)^(n/2)", r"\left(\frac{a}{b}\right)^{n/2}"),
        ("x^(a/b*c)", r"x^{(a/b)\,c}"),
        ("x^(1/(2*n))", r"x^{1/(2 n)}"),
        ("Sum(x[i], (i,1,n))/n", r"\frac{1}{n} \sum_{i=1}^{n} x_{i}"),
        ("Sum(k + 1, (k,0,n))*c", r"\left(\sum_{k=0}^{n} (k + 1)\right)\,c"),
        ("Integral(z*exp(-z), (z,0,oo))", r"\int_{0}^{\infty} z\,\mathrm{e}^{-z}\,dz"),
        ("exp(a)^2", r"(\mathrm{e}^{a})^{2}"),
        ("Derivative(x^3, x, 2)", r"\frac{d^{2}}{d x^{2}} x^{3}"),
    ],
)
def test_latex(text, expected):
    assert latex(parse_expression(text)) == expected


def test_latex_conditions_read_naturally():
    assert latex(parse_claim("a > 0 and 0 < p <= 1")) == r"a > 0,\quad 0 < p \le 1"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_claim_and_any_name_compiles(tmp_path):
    terms = [parse_claim(case["claim"]) for case in CASES]
    terms += [sym(name) ** 2 * make("data", (num(1),), name) ** 2 for name in AWKWARD]
    body = "\n".join([*(rf"\[{latex(term)}\]" for term in terms), *map(escape, AWKWARD), escape("α ≤ ~ & < [ñ]")])
    source = rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    assert source.isascii() and r"\input" not in source
    (tmp_path / "all.tex").write_text(source)
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-600:]
