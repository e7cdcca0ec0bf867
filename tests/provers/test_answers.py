"""What a verdict says beside its status: values, witnesses, provisos and advice."""

from fractions import Fraction

import pytest
import sympy

import symbayes as sb
from symbayes.syntax.text import show

N = "n in Z, n >= 0"


@pytest.mark.parametrize(
    ("expression", "assume", "expected"),
    [
        ("Integral(z^a*(1-z)^b, (z,0,1))", "a > 0, b > 0", "beta(a + 1, b + 1)"),
        ("Sum(k*binomial(n,k)*p^k*(1-p)^(n-k), (k,0,n))", f"{N}, 0 < p < 1", "n*p"),
        ("Sum(binomial(n,k)^2, (k,0,n))", N, "binomial(2*n, n)"),
        ("Sum(1/k, (k,1,n))", N, "harmonic(n)"),
        ("Product(a+k, (k,0,n-1))", N, "rf(a, n)"),
        ("Sum(k*exp(-m)*m^k/k!, (k,0,oo))", "m > 0", "m"),
        ("Limit((1+x/n)^n, n, oo)", None, "exp(x)"),
        ("Sum(v[k]*Product(1-v[j], (j,1,k-1)), (k,1,n))", N, "1 - Product(1 - v[i], (i, 1, n))"),
    ],
)
def test_closed_forms_are_the_usual_ones(expression, assume, expected):
    verdict = sb.evaluate(expression, assume)
    assert show(verdict.answer) == expected
    assert sb.recheck(verdict.certificate()).answer is verdict.answer


def test_the_urns_joint_law_is_found_without_being_told():
    before = "Sum(t[j],(j,1,i-1))"
    product = f"Product(((a+{before})/(a+b+i-1))^t[i]*((b+i-1-{before})/(a+b+i-1))^(1-t[i]), (i,1,n))"
    value = sb.evaluate(product, f"{N}, a > 0, b > 0, t[i] in {{0, 1}}").value
    assert not value.has(sympy.Product)
    names = {symbol.name: symbol for symbol in value.free_symbols if symbol.is_Symbol}
    value = value.subs({names["a"]: 2, names["b"]: 3, names["n"]: 3}).doit()
    value = value.xreplace({entry: (1, 0, 1)[entry.indices[0] - 1] for entry in value.atoms(sympy.Indexed)})
    assert sympy.simplify(value.rewrite(sympy.gamma)) == sympy.Rational(2 * 3 * 3, 5 * 6 * 7)


@pytest.mark.parametrize(
    ("claim", "assume", "witness", "undefined"),
    [
        ("Sum((-1)^k*binomial(n,k), (k,0,n)) = 0", N, {"n": 0}, False),
        ("Sum(binomial(n,k), (k,0,40)) = 2^n", N, {"n": 41}, False),
        ("p/p = 1", "0 <= p <= 1", {"p": 0}, True),
        ("Integral(x^(a-1)*exp(-x), (x,0,oo)) = gamma(a)", "a > -1, a != 0", {"a": Fraction(-1, 2)}, True),
        ("Sum(x[i]^2, (i,1,n)) = Sum(x[i], (i,1,n))^2", N, {"n": 2, "x": [1, 1]}, False),
        ("x[9999,9999,9999] = 1", None, {"x": {(9999, 9999, 9999): 0}}, False),
    ],
)
def test_the_witness_is_the_smallest(claim, assume, witness, undefined):
    verdict = sb.prove(claim, assume)
    assert (verdict.status, verdict.witness, verdict.undefined) == ("refuted", witness, undefined)


@pytest.mark.parametrize(
    ("claim", "assume", "provided"),
    [
        ("Integral(x^a*(1-x)^(b-2), (x,0,1))/beta(a,b) = a/(b-1)", "a > 0, b > 0", ("b > 1",)),
        ("Sum(r^k, (k,0,n)) = (1-r^(n+1))/(1-r)", f"{N}, 0 < r <= 1", ("r < 1",)),
        ("Sum(1/n, (i,1,n)) = 1", N, ("n >= 1",)),
        ("sqrt(s^2) = s", None, ("s >= 0",)),
        ("a + b = a*b", None, ()),
    ],
)
def test_a_missing_condition_is_named(claim, assume, provided):
    verdict = sb.prove(claim, assume)
    assert (verdict.status, verdict.provided) == ("refuted", provided)
    if provided:
        assert sb.prove(claim, [*([assume] if assume else []), *provided])


def test_a_false_right_side_is_measured_against_the_true_one():
    variance = "Integral((x-a/(a+b))^2*x^(a-1)*(1-x)^(b-1), (x,0,1))/beta(a,b)"
    reason = sb.prove(f"{variance} = a*b/((a+b)^2*(a+b+1)^2)", "a > 0, b > 0").reason
    assert "too small by a factor a + b + 1" in reason


def test_a_divergent_expression_has_no_value():
    verdict = sb.evaluate("Integral(1/x, (x,0,1))")
    assert (verdict.status, verdict.undefined, verdict.value) == ("refuted", True, None)


@pytest.mark.parametrize("assume", ["a > 0, a < 0", "n in Z, 0 < n < 1", "w[i] > 0, w[i] < 0", "a = 1, a != 1"])
def test_assumptions_that_contradict_are_refused(assume):
    with pytest.raises(sb.InputError, match="contradict"):
        sb.prove("1 = 2", assume)


@pytest.mark.parametrize("limit", ["i in Z", "1 <= i <= n"])
def test_a_limited_running_index_is_refused(limit):
    with pytest.raises(sb.InputError, match="holds at every index"):
        sb.prove("Sum(log(x[i]),(i,1,n)) = log(Product(x[i],(i,1,n)))", f"{N}, x[i] > 0, {limit}")
