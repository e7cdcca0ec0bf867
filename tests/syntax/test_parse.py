"""The parser reads what people type as they mean it, and refuses the rest with the place marked."""

import ast
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes import InputError
from symbayes.kernel.terms import MINUS_OO, OO, apply, bind, data, make, num, sym
from symbayes.syntax.latex import latex
from symbayes.syntax.parse import MAX_DIGITS, MAX_NESTING, parse_assumptions, parse_claim, parse_expression
from symbayes.syntax.text import show, show_conditions
from symbayes.syntax.tokens import MAX_LENGTH
from tests.soundness.arithmetic import Undefined
from tests.soundness.evaluator import value_at

a, b, c, k, n, x = map(sym, "abcknx")


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a - b + c", make("add", (a, -b, c))),
        ("-a^2", -(a**2)),
        ("-a*b", -(a * b)),
        ("a^b^c", a ** (b**c)),
        ("a^-b*c", a**-b * c),
        ("a/b/c", a / (b * c)),
        ("a/b*c/n", make("mul", (a / b, c / n))),
        ("x/x", x / x),
        ("2^n!", 2 ** apply("factorial", n)),
        ("n!^2", apply("factorial", n) ** 2),
        ("0.1", num(Fraction(1, 10))),
        ("1e-30", num(Fraction(1, 10**30))),
        ("x[k, n-1]", data("x", k, n - 1)),
        ("pi[k]", data("pi", k)),
        ("E*I*lambda*beta*gamma", make("mul", tuple(map(sym, ["E", "I", "lambda", "beta", "gamma"])))),
        ("Sum(k, (k, 0, n), (n, 1, oo))", bind("Sum", "n", bind("Sum", "k", k, 0, n), 1, OO)),
        ("Integral(x, (x, -oo, +oo))", bind("Integral", "x", x, MINUS_OO, OO)),
        ("Derivative(a, x, 2)", bind("Derivative", "x", bind("Derivative", "x", a, x), x)),
        ("Subs(Derivative(x, x), x, a)", bind("Derivative", "x", x, a)),
    ],
)
def test_structure(text, term):
    assert parse_expression(text) is term


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("α − μ₀ × σ² ≤ π", "alpha - mu0*sigma^2 <= pi"),
        ("x⁻¹ == τ_α·x**2", "x^-1 = tau_alpha*x^2"),
        ("ln(abs(x)) ≠ √(|a|*|b|)", "log(Abs(x)) != sqrt(Abs(a)*Abs(b))"),
        ("trigamma(x) > log(x, 2)", "log(x)/log(2) < polygamma(1, x)"),
        ("Eq(Rational(1, 2), .5)", "1/2 = 0.50"),
        ("Limit(1/n, n, ∞)\n\t= 0", "Limit(1/n,n,oo)=0"),
        ("Derivative(a, (x, 2), b) = 1e−2", "Derivative(Derivative(a, x, x), b) = 0.01"),
        ("EulerGamma > 0", "-digamma(1) > 0"),
        ("0 < a <= 1", "0 < a and a <= 1"),
    ],
)
def test_other_spellings(typed, plain):
    assert parse_claim(typed) is parse_claim(plain)


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("", []),
        ("a>0; a!=b, and n ∈ ℤ,", ["a > 0", "a != b", "n in Z"]),
        ("a, b > 0, n, k in Z, 0 <= k <= n", ["a > 0", "b > 0", "n in Z", "k in Z", "0 <= k <= n"]),
        ("p in (0, 1], x in [0, oo), y in R", ["0 < p <= 1", "x >= 0"]),
        ("t[i] in {0, 1}, 1 > p > 0", ["t[i] in {0, 1}", "0 < p < 1"]),
    ],
)
def test_assumptions(text, conditions):
    assert show_conditions(parse_assumptions(text)) == conditions


@pytest.mark.parametrize(
    ("text", "words", "column"),
    [
        ("2x = 1", "write * to multiply", 2),
        ("αβ = 1", "write * to multiply", 2),
        ("(a)(b) = 1", "write * to multiply", 4),
        ("a(b+c) = 1", "write a*(...)", 1),
        ("1 = binomal(n, k)", "did you mean binomial(...)?", 5),
        ("Γ(a) = 1", "did you mean gamma(...)?", 1),
        ("rgamma(a) = 1", "unknown function", 1),
        ("x² + beta(a) = 1", "takes 2 arguments, not 1", 6),
        ("log x = 1", "needs brackets", 1),
        ("3!=6", "factorial or 'not equal'", 2),
        ("5!!=8", "factorial or 'not equal'", 3),
        ("n!! = 1", "ambiguous", 3),
        ("a != b != c", "ambiguous", 8),
        ("n in N", "may start at 0 or at 1", 6),
        ("1/oo = 0", "oo may only be a bound", 3),
        ("Sum(k, (k, 0, oo + 1)) = 0", "oo may only be a bound", 15),
        ("Sum(k, (k, 0, inf)) = 0", "infinity is written oo", 15),
        ("Integral(x, x) = 0", "a range such as", 13),
        ("Derivative(x[1], x[1]) = 1", "plain name", 18),
        ("a + b", "expected a relation", 6),
        ("a = (b", "expected ')'", 7),
        ("a = b)", "closes nothing", 6),
        ("a = ٣", "expected a number", 5),
        ("__import__('os') = 1", "expected a number", 1),
    ],
)
def test_refusals_name_the_cause_and_mark_the_place(text, words, column):
    with pytest.raises(InputError) as caught:
        parse_claim(text)
    message, line, caret = str(caught.value).splitlines()
    assert words in message
    assert (line.strip(), caret.index("^") - 3) == (text, column)


def test_a_name_that_two_relations_could_share_is_refused():
    with pytest.raises(InputError, match="relation of its own"):
        parse_assumptions("0 < a, b, c < 1")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 40_000 + "x" + ")" * 40_000,
        "-" * 1000 + "x",
        "x" + "^x" * 1000,
        "Derivative(x, x, 99999999)",
        "Derivative(" * 20 + "x" + ", x, 20)" * 20,
        "Sum(x" + ", (k, 0, 1)" * 1000 + ")",
        "9" * (MAX_DIGITS + 1),
        "1e999999999999",
        "1e-" + "9" * 5000,
        "x" + " " * MAX_LENGTH,
    ],
    ids=lambda text: text[:24],
)
def test_input_past_a_limit_is_refused_briefly(text):
    with pytest.raises(InputError, match="at most|limit|nested") as caught:
        parse_expression(text)
    assert len(str(caught.value)) < 400


def test_input_within_the_limits_is_read_and_printed():
    assert len(parse_expression("+".join(["a/b*c"] * 10_000)).args) == 10_000
    assert len(parse_expression("*".join(["a/b/c"] * 10_000)).args) == 10_000
    deep = parse_expression("1-a*b/(" * (MAX_NESTING - 2) + "x" + ")!^2*c" * (MAX_NESTING - 2))
    assert parse_expression(show(deep)) is deep
    assert latex(deep).count(r"\frac") == MAX_NESTING - 2


def python_value(node):
    match node:
        case ast.Constant(value):
            return Fraction(value)
        case ast.UnaryOp(op, operand):
            return -python_value(operand) if isinstance(op, ast.USub) else python_value(operand)
    left, right = python_value(node.left), python_value(node.right)
    method = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}[type(node.op)]
    return getattr(left, f"__{method}__")(right)


ARITHMETIC = st.recursive(
    st.sampled_from("02357"),
    lambda inner: st.one_of(
        st.builds("{}{}{}".format, inner, st.sampled_from("+-*//"), inner),
        st.builds("({}){}".format, inner, st.sampled_from(["", "**2", "**-1", "**-2**2", "**0"])),
        st.builds("{}{}".format, st.sampled_from("--+"), inner),
    ),
    max_leaves=12,
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(ARITHMETIC)
def test_precedence_is_that_of_python(text):
    try:
        expected = python_value(ast.parse(text, mode="eval").body)
    except ZeroDivisionError:
        with pytest.raises(Undefined):
            value_at(parse_expression(text), {})
    else:
        assert value_at(parse_expression(text), {}) == expected
