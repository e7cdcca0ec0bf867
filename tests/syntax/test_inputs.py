"""Numbers, SymPy objects and lists of assumptions, as terms; and terms back as SymPy."""

import random
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy as sp

from symbayes import InputError
from symbayes.kernel.terms import apply, num
from symbayes.syntax.inputs import Reader
from symbayes.syntax.parse import parse_claim, parse_expression
from symbayes.syntax.text import show
from symbayes.syntax.to_sympy import to_sympy
from tests.soundness.audit import Audit
from tests.soundness.corpus import CLAIMS

x, y, k, n = sp.symbols("x y k n")


@pytest.mark.parametrize("value", [-0.1, Fraction(-1, 10), Decimal("-0.10"), sp.Rational(-1, 10), sp.Float(-0.1)])
def test_a_float_is_the_decimal_that_it_prints_as(value):
    assert Reader().expression(value) is num(Fraction(-1, 10))


@pytest.mark.parametrize(
    "value",
    [
        *[float("nan"), float("inf"), True, None, 1j, [1], b"x", Decimal("1e99999999"), "a = b", sp.Symbol, x > 0],
        *[sp.I * x, sp.oo, sp.zoo, sp.nan, sp.sin(x), sp.Function("gamma")(x), sp.Piecewise((x, x > 0), (0, True))],
        *[
            sp.Integral(x, x),
            sp.Limit(sp.Abs(x) / x, x, 0),
            sp.Derivative(x, (x, n)),
            sp.Matrix([x]),
            sp.IndexedBase("w"),
        ],
        *[
            x + sp.Symbol("x", positive=True),
            sp.IndexedBase("x")[1] + x,
            sp.Symbol("x[]"),
            sp.Dummy("u") - sp.Dummy("u"),
        ],
        *[sp.Symbol("p", **{key: True}) for key in ("prime", "imaginary", "irrational", "rational", "noninteger")],
        sp.Symbol("A", commutative=False),
    ],
    ids=str,
)
def test_what_has_no_exact_counterpart_is_refused(value):
    with pytest.raises(InputError):
        Reader().expression(value)


@pytest.mark.parametrize(
    "value", [True, sp.Eq(x, x), x + 1, 3, sp.Or(x > 0, y > 0), "x + x[1] = 0", "x[1] = x[1,1]"], ids=str
)
def test_what_is_no_claim_is_refused(value):
    with pytest.raises(InputError):
        Reader().claim(value)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-x / (2 * sp.sqrt(y)), "-x/(2*sqrt(y))"),
        (sp.E + sp.Symbol("E"), "exp(1) + E"),
        (sp.EulerGamma, "-digamma(1)"),
        (sp.digamma(x) * sp.trigamma(y), "digamma(x)*polygamma(1, y)"),
        (sp.harmonic(k, 2), "Sum(1/i^2, (i, 1, k))"),
        (sp.loggamma(x), "log(gamma(x + 1)) - log(x)"),
        (sp.Sum(k * n, (k, 0, n), (n, 1, sp.oo)), "Sum(Sum(k*n, (k, 0, n)), (n, 1, oo))"),
        (sp.Integral(x * (u := sp.Dummy("x")), (u, 0, x)), "Integral(x*u, (u, 0, x))"),
        (sp.Derivative(x**3, x, 2), "Derivative(x^3, x, 2)"),
        (sp.Limit(x, x, 0, "+-"), "Limit(x, x, 0)"),
        (sp.Symbol("μ₀"), "mu0"),
    ],
    ids=str,
)
def test_sympy_keeps_its_meaning(value, text):
    assert show(Reader().expression(value)) == text


@pytest.mark.parametrize(
    ("value", "facts"),
    [
        (sp.Symbol("a", positive=True), ["a > 0"]),
        (sp.Symbol("n", integer=True, nonnegative=True), ["n in Z", "n >= 0"]),
        (sp.Symbol("n", even=True, negative=True), ["n in Z", "n/2 in Z", "n < 0"]),
        (sp.Symbol("s", nonzero=True), ["s != 0"]),
        (sp.IndexedBase("w", positive=True)[1], ["w[i] > 0"]),
        (sp.IndexedBase("x")[sp.Idx("i", (1, n))], ["i in Z", "i >= 1", "i <= n"]),
        (sp.Integral((u := sp.Symbol("u", positive=True)), (u, 0, 1)), []),
    ],
    ids=str,
)
def test_a_free_symbol_brings_its_assumptions(value, facts):
    reader = Reader()
    reader.expression(value)
    assert list(map(show, reader.facts)) == facts


def test_assumptions_in_any_container():
    mixed = [x > 0, ("n in Z, 0 <= k <= n", None), sp.Q.integer(k), sp.Contains(y, sp.Interval.Lopen(0, 1))]
    shown = ["x > 0", "n in Z", "k >= 0", "k <= n", "k in Z", "y > 0", "y <= 1"]
    assert list(map(show, Reader().assumptions(mixed))) == shown
    for bad in (sp.false, True, 3, x):
        with pytest.raises(InputError):
            Reader().assumptions([bad])


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("w[i] > 0", {"w[]"}),
        ("y[i,j] > i, x[i] > i", {"x[]", "y[]"}),
        ("Sum(y[i,j], (j,1,m)) = 1", {"y[]", "m"}),
        ("n in Z, x[n] > 0, y[i,n] > 0", {"x[]", "y[]", "n"}),
    ],
)
def test_a_free_index_stands_for_every_index(text, free):
    facts = Reader().assumptions(text)
    assert frozenset().union(*[fact.free for fact in facts]) == free
    assert Reader().assumptions(facts) == facts


def test_an_assumption_that_sympy_made_true_needs_its_symbol():
    a, reader = sp.Symbol("a", positive=True), Reader()
    reader.claim(sp.Eq(a, 1))
    assert reader.assumptions([a > 0]) == ()
    reader.expression("b")
    with pytest.raises(InputError, match="content is lost"):
        reader.assumptions([sp.Symbol("b", positive=True) > 0])


def test_values_come_back_in_the_callers_symbols():
    a, w = sp.Symbol("α", positive=True), sp.IndexedBase("w", positive=True)
    reader, value = Reader(), a / (a + sp.Sum(w[k], (k, 1, n)))
    assert to_sympy(reader.expression(value), reader.symbols) == value


def test_a_bound_name_does_not_take_assumptions_that_its_range_breaks():
    integral = to_sympy(parse_expression("Integral(Abs(x), (x, -1, 1))"), {"x": sp.Symbol("x", positive=True)})
    assert integral.function == sp.Abs(x)


def test_without_evaluation_nothing_cancels():
    assert Reader().expression(to_sympy(parse_expression("x/x"), evaluate=False)) is parse_expression("x/x")


@pytest.mark.parametrize(
    "text",
    [
        "2^(10^12)",
        "(2*x)^(10^12)",
        "factorial(10^9)",
        "rf(x, 10^9)",
        "harmonic(10^9)",
        "x*2^(10^12)",
        "3/sqrt(7^20000 + 2)",
    ],
)
def test_a_huge_number_is_left_as_written(text):
    assert Reader().expression(to_sympy(parse_expression(text))).op == parse_expression(text).op


@pytest.mark.parametrize("evaluate", [True, False])
def test_the_round_trip_keeps_values(evaluate):
    audit = Audit(random.Random(1), points=2, budget=300)
    for case in CLAIMS[::2]:
        term = parse_claim(case["claim"]).args[1]
        again = Reader().expression(to_sympy(term, evaluate=evaluate))
        audit.holds(apply("becomes", again, term), Reader().assumptions(case["assume"]))
    assert audit.tally["claim", "confirmed"] > 90
