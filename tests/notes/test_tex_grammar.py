"""The LaTeX grammar against the claim language: both must give the same value."""

from fractions import Fraction

import pytest

import symbayes as sb
from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.provers.search import prove
from symbayes.syntax import parse, tex
from symbayes.syntax.latex import latex
from symbayes.syntax.tex.grammar import readings
from symbayes.syntax.tex.macros import expanded
from symbayes.syntax.tex.notation import Notation
from symbayes.syntax.tex.spelling import respell
from symbayes.syntax.tex.tree import tree
from symbayes.syntax.text import show

SPELLINGS = {
    r"\frac12 x^23": "1/2*x^2*3",
    r"{a \over b} - -c": "a/b + c",
    r"2\,3 + 10\,000 + 1{,}000": "2*3 + 10000 + 1000",
    r"-x^2 \cdot -y": "-x^2*(-y)",
    r"n(n+1)\,a(b+c)a": "n*(n + 1)*a*(b + c)*a",
    r"\sqrt[3]{x}\sqrt\frac{a}{b}": "x^(1/3)*sqrt(a/b)",
    r"{n \choose k} \dbinom{n}{2} (n-k)!": "binomial(n, k)*binomial(n, 2)*(n - k)!",
    r"\Gamma\!\left(a\right)^2 \operatorname{B}(a,b) \psi(a)": "gamma(a)^2*beta(a, b)*digamma(a)",
    r"\exp\left\{-x\right\} \mathrm{e}^{y} \mathrm{exp}[z]": "exp(-x)*exp(y)*exp(z)",
    r"\ln x \cdot y + \log n! + \log_2 x + \log^2 x": "log(x)*y + log(n!) + log(x)/log(2) + log(x)^2",
    r"\bar x \overline{y}_1 \hat\sigma^2 \mu_0 a_n": "xbar*ybar_1*sigmahat^2*mu_0*a_n",
    r"\sum_i (y_i - \mu)^2 + 1": "Sum((y[i] - mu)^2, (i, 1, n)) + 1",
    r"\sum_{j=1}^k \alpha_{0j} y_{ij}": "Sum(alpha_0[j]*y[i, j], (j, 1, k))",
    r"\sum_{k \ge 0} q^k": "Sum(q^k, (k, 0, oo))",
    r"\sum_{t_2=0}^1 t_2 c\,(a)_{y_i}": "Sum(t_2*c*rf(a, y[i]), (t_2, 0, 1))",
    r"x_1 + \dots + x_n": "Sum(x[i], (i, 1, n))",
    r"n(n-1)\cdots(n-k+1)": "Product(n - i, (i, 0, k - 1))",
    r"a(a+c)\cdots(a+(n-1)c)": "Product(a + c*i, (i, 0, n - 1))",
    r"(a)_n\, a^{\underline{k}}": "rf(a, n)*ff(a, k)",
    r"\int_0^\infty d^2 e^{-d\lambda} \; d\lambda": "Integral(d^2*exp(-d*lambda), (lambda, 0, oo))",
    r"\int_0^1\int_0^x y \,{\rm d}y\,\mathrm{d}x": "Integral(Integral(y, (y, 0, x)), (x, 0, 1))",
    r"\int_0^1 \frac{dx}{1+x^2}": "Integral(1/(1 + x^2), (x, 0, 1))",
    r"\left[ x^2 \right]_a^b": "b^2 - a^2",
    r"\frac{\partial^2}{\partial x^2} x^3": "Derivative(x^3, x, 2)",
    r"\lim\limits_{n \to \infty} \frac{1}{n}": "Limit(1/n, n, oo)",
    r"\lvert x - 1 \rvert \underbrace{a+b}_{\text{total}}": "Abs(x - 1)*(a + b)",
    r"\newcommand{\sq}[2][2]{#2^{#1}} \sq{x} \sq[3]{y}": "x^2*y^3",
    r"α \times β − 1": "alpha*beta - 1",
}


@pytest.mark.parametrize(("source", "meaning"), SPELLINGS.items())
def test_notation(source, meaning):
    assert show(tex.parse_expression(source)) == show(parse.parse_expression(meaning))


@pytest.mark.parametrize(
    "text",
    [
        "gamma(a+b)/(gamma(a)*gamma(b))*x^(a-1)*(1-x)^(b-1)",
        "exp(-(x-a)^2/(2*b))/sqrt(2*pi*b)",
        "Sum((y[i]-a)^2, (i,1,n))/n - log(a*b)^2",
        "rf(a,n)/n!*binomial(n+2,2)*(-1)^n",
        "Product(a+i, (i,0,n-1))*b",
    ],
)
def test_what_symbayes_prints_is_read_back(text):
    term = parse.parse_expression(text)
    domain = Context.empty(10).assume(*parse.parse_assumptions("a > 0, b > 0, 0 < x < 1, n in Z, n >= 1"))
    assert prove(domain, eq(tex.parse_expression(latex(term)), term))


@pytest.mark.parametrize(
    ("source", "meanings"),
    [
        ("a/bc", {"a/(b*c)", "a/b*c"}),
        (r"\log 2\pi", {"log(2*pi)", "log(2)*pi"}),
        (r"2\frac{1}{3}", {"2*1/3", "2 + 1/3"}),
        (r"\prod_{i=1}^n x_i c", {"Product(x[i], (i, 1, n))*c", "Product(x[i]*c, (i, 1, n))"}),
    ],
)
def test_every_reading_is_kept_and_a_claim_must_have_one(source, meanings):
    nodes = tree(token.text for token in respell(expanded(source)))
    assert set(map(show, readings(nodes, Notation(), Notation()))) == meanings
    with pytest.raises(sb.InputError, match="could mean"):
        tex.parse_expression(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\frac{1}{2", "brackets"),
        (r"x \oplus y = 1", "oplus"),
        (r"f(x) = \alpha", "not a known function"),
        (r"\int x \, dx = 1", "bounds"),
        (r"A^T B = \alpha", "matrices"),
        (r"\alpha + ", "relation"),
        (r"\alpha = n!!", "double factorial"),
        (r"\alpha = 1 \text{ if wet}", "words"),
        (r"\alpha \approx 1", "approx"),
        (r"\def\a{\a\a} \a = 1", "for ever"),
        (r"\alpha = " + "(" * 500 + "1" + ")" * 500, "nested"),
        (r"\alpha = " + r"\log" * 500 + " x", "nested"),
    ],
)
def test_what_is_not_known_is_refused(source, cause):
    with pytest.raises(sb.InputError, match=cause if "frac" not in source else "cannot read"):
        tex.parse_claim(source)


def test_prove_takes_latex():
    assume = r"\alpha, \beta > 0,\ n \in \mathbb{N}"
    integral = r"\int_0^1 \theta^{\alpha+n-1}(1-\theta)^{\beta-1}\,d\theta"
    assert sb.prove(integral + r" = \mathrm{B}(\alpha+n, \beta)", assume)
    assert not sb.prove(integral + r" = \mathrm{B}(\alpha, \beta+n)", assume)
    assert sb.evaluate(r"\sum_{k=1}^{4} \frac{1}{k}").value == Fraction(25, 12)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        (r"\sqrt[3]{-8}", -2),
        (r"\sum_{0<k<4} k^2", 14),
        (r"\sum_{2 \le k < 5} k", 9),
        (r"\prod_{1 < k \le 4} k", 24),
        (r"\sum_{k>1} 2^{-k}", Fraction(1, 2)),
    ],
)
def test_odd_roots_and_strict_ranges(source, value):
    assert sb.evaluate(source).value == value


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"1 + 3 + \dots + n", "pattern"),
        (r"1 - 2 + \dots + n", "pattern"),
        (r"\sum_{i<j} x_i x_j", "range"),
        (r"\sum_{j>i} x_i x_j", "range"),
        (r"\lim_{x \to 0^-} x", "one-sided"),
    ],
)
def test_an_unclear_range_is_refused(source, cause):
    with pytest.raises(sb.InputError, match=cause):
        tex.parse_expression(source)
