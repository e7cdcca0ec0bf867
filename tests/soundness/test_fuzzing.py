"""Whatever is typed at a reader, only `InputError` may come out."""

import json
import re
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import symbayes as sb
from symbayes.syntax.inputs import Reader
from symbayes.syntax.latex import latex
from symbayes.syntax.parse import parse_assumptions, parse_claim
from symbayes.syntax.sheet import read_rows
from symbayes.syntax.text import show
from tests.soundness.corpus import CASES, EFFORT
from tests.soundness.tampering import JUNK

CLAIM_WORDS = (
    "( ) ( ) [ ] { } , , + - * / ^ ** ! = != < >= | . 0 1 2 1e9 .5 x k n oo pi in Z R and Sum Product Integral Limit "
    "Derivative Subs Eq gamma log rf trigamma ² ⁻¹ − α ₁ ∞ √ _ ; ' \x00"
).split(" ") + [" ", "\n"]
MODELS = [
    "z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n",
    "z ~ Gamma(a, 2)\nt[i] ~ Poisson(z*w[i]), i = 1..3",
    "z ~ Flat(); m[j] ~ Normal(z, s), j = 1..J; t[j] ~ Normal(m[j], 1), j = 1..J",
    "z ~ Dirichlet([a, b, 1]); t ~ Multinomial(n, z)",
]
MODEL_WORDS = CLAIM_WORDS + "~ ~ .. t z i j # Beta Normal Uniform Categorical Atoms Density HalfFlat 1..n".split()
FORMULAS = [
    r"\sum_{k=0}^{n} \binom{n}{k} p^k (1-p)^{n-k} = 1",
    r"\int_0^1 \theta^{a-1}\left(1-\theta\right)^{b-1}\,d\theta = \frac{\Gamma(a)\Gamma(b)}{\Gamma(a+b)}",
    r"\frac{\partial}{\partial \mu} \log e^{-(x_i-\mu)^2/2} = x_i - \mu",
    r"\lim_{n \to \infty} \sqrt[n]{|a|} = 1 \cdot 2 \cdots n",
    r"p(\theta \mid y) \propto \prod_{i=1}^n \exp\{-\bar{y}^2\}, \quad 0 < \theta \le 1",
]
TEX_WORDS = (
    r"{ } { } ( ) [ ] ^ _ = < | ! ' , . + - / & \\ $ $$ % 0 1 x d e \frac \sqrt \sum \prod \int \lim \to \infty \left "
    r"\right \binom \log \Gamma \dots \bar \text \mid \in \mathbb{Z} \partial \, \over \choose \[ \] \( \) #1 \x \def "
    r"\newcommand \begin{align} \end{align} \begin{cases} \underbrace \operatorname \input ` <!-- --> \verb"
).split() + [" ", "\n", "\n\n"]
DOCUMENTS = [
    "\\newcommand{\\x}[1]{#1^2}\n% symbayes: assume a > 0\nLet $m = a+1$.\n"
    "\\begin{align}\\x{m} &= a^2 + 2a + 1 \\\\ &= a(a+2) + 2\\end{align}",
    *[f"For $a > 0$ and $n \\ge 1$,\n\n$$ {formula} $$\n" for formula in FORMULAS],
]


def fuzz(examples):
    return settings(
        max_examples=examples * EFFORT,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def edited(draw, samples, words):
    """A sample with a few of its words replaced, dropped or added to."""
    pieces = re.findall(r"\\?[A-Za-z]+|[\s\S]", draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(pieces)))
        pieces[start : start + draw(st.integers(0, 3))] = draw(st.lists(st.sampled_from(words), max_size=2))
    return "".join(pieces)


def typed(samples, words):
    soup = st.lists(st.sampled_from(words), max_size=14).map("".join)
    return st.one_of(edited(samples, words), edited(samples, words), edited(samples, words), soup, st.text(max_size=20))


@fuzz(600)
@given(typed([case["claim"] for case in CASES] + [", ".join(case["assume"]) for case in CASES[::5]], CLAIM_WORDS))
def test_claims(text):
    with suppress(sb.InputError):
        parse_assumptions(text)
    try:
        claim = parse_claim(text)
    except sb.InputError:
        return
    assert latex(claim)
    assert show(parse_claim(show(claim))) == show(claim)
    with suppress(sb.InputError):
        assert sb.prove(claim, timeout=0.1).reason


@fuzz(300)
@given(typed(MODELS, MODEL_WORDS))
def test_models(text):
    with suppress(sb.InputError):
        assert sb.Model(text).law("z", given=["t"], timeout=0.1).reason


@fuzz(400)
@given(typed(FORMULAS, TEX_WORDS))
def test_latex_formulas(text):
    for read in (Reader().claim, Reader().expression):
        with suppress(sb.InputError):
            assert show(read(text))


@fuzz(120)
@given(typed(DOCUMENTS, TEX_WORDS), st.sampled_from([".tex", ".md"]))
def test_documents(tmp_path, text, suffix):
    (path := tmp_path / f"notes{suffix}").write_text(text)
    with suppress(sb.InputError):
        assert sb.check(path, timeout=0.1).summary


@fuzz(200)
@given(st.one_of(st.binary(max_size=30), typed(["y;se\n1,5;2\n"], ['"', *",;\t\r\n \x00#|", "sep="]).map(str.encode)))
def test_sheets(tmp_path, content):
    (path := tmp_path / "data.csv").write_bytes(content)
    with suppress(sb.InputError):
        assert all(cells[-1] for _, cells in read_rows(path))


JSON = st.recursive(
    st.sampled_from(JUNK),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
)


@fuzz(300)
@given(st.data())
def test_certificates(data):
    saved = sb.prove("Sum(k, (k,0,n)) = n*(n+1)/2", "n in Z, n >= 0").certificate()
    replaced = st.builds(lambda key, value: {**saved, key: value}, st.sampled_from(sorted(saved)), JSON)
    with suppress(sb.InputError):
        forged = data.draw(st.one_of(JSON, replaced, edited([json.dumps(saved)], list('[]{},"0129-') + ["null"])))
        assert sb.recheck(forged).status == "proved"
