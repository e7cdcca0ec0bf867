"""The table: classical integrals, sums and series that the kernel takes as given.

An entry is a function of its bound variable and its parameters. It returns the term, its value, and the conditions
under which the term is defined and has that value, wherever the value is defined.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symbayes.kernel.build import integer, le, lt, minus, ne, negate, over, plus, power, times
from symbayes.kernel.terms import HALF, MINUS_OO, ONE, OO, PI, ZERO, Term, apply, bind

Statement = tuple[Term, Term, list[Term]]


class Entry(NamedTuple):
    title: str
    size: int
    state: Callable[..., Statement]
    analytic: tuple[int, ...]  # parameters, with open conditions, in which it may be differentiated under the sign


TABLE: dict[str, Entry] = {}


def _entry(title: str, *analytic: int) -> Callable[[Callable[..., Statement]], Callable[..., Statement]]:
    def register(state: Callable[..., Statement]) -> Callable[..., Statement]:
        code = state.__code__
        TABLE[state.__name__] = Entry(title, code.co_argcount - 1, state, analytic)
        return state

    return register


def _gamma(x: Term) -> Term:
    return apply("gamma", x)


def _natural(*terms: Term) -> list[Term]:
    return [condition for term in terms for condition in (integer(term), le(0, term))]


def _falling(x: Term, j: Term) -> Term:
    return ONE if j is ZERO else x if j is ONE else apply("ff", x, j)


def _rising(x: Term, j: Term) -> Term:
    return ONE if j is ZERO else x if j is ONE else apply("rf", x, j)


def _integral(x: Term, body: Term, low: Term, high: Term) -> Term:
    return bind("Integral", x.value, body, low, high)


def _sum(k: Term, body: Term, high: Term) -> Term:
    return bind("Sum", k.value, body, 0, high)


@_entry("the Beta integral", 0, 1)
def beta(x: Term, a: Term, b: Term, low: Term, high: Term) -> Statement:
    body = times(power(minus(x, low), plus(a, -1)), power(minus(high, x), plus(b, -1)))
    value = times(power(minus(high, low), plus(a, b, -1)), apply("beta", a, b))
    return _integral(x, body, low, high), value, [lt(0, a), lt(0, b), lt(low, high)]


@_entry("the Gamma integral", 0)
def gamma(x: Term, a: Term, b: Term, p: Term, low: Term) -> Statement:
    u, shape = minus(x, low), over(a, p)
    body = times(power(u, plus(a, -1)), apply("exp", negate(times(b, power(u, p)))))
    size = apply("Abs", p) if p.op != "num" else p if p.value > 0 else negate(p)
    return (
        _integral(x, body, low, OO),
        over(_gamma(shape), times(size, power(b, shape))),
        [ne(p, 0), lt(0, b), lt(0, shape)],
    )


@_entry("the Beta integral of the second kind", 0, 1)
def beta_prime(x: Term, a: Term, m: Term, c: Term, p: Term, low: Term) -> Statement:
    u, shape = minus(x, low), over(a, p)
    body = times(power(u, plus(a, -1)), power(plus(c, power(u, p)), negate(m)))
    value = over(times(power(c, minus(shape, m)), apply("beta", shape, minus(m, shape))), p)
    return _integral(x, body, low, OO), value, [lt(0, p), lt(0, c), lt(0, a), lt(shape, m)]


def _even_part(j: Term, value: Term) -> Term:
    if j.op == "num":
        return ZERO if j.value % 2 else value
    return (1 + (-ONE) ** j) / 2 * value


@_entry("the Gaussian integral")
def gaussian(x: Term, j: Term, b: Term, mean: Term) -> Statement:
    u, shape = minus(x, mean), over(plus(j, 1), 2)
    body = times(power(u, j), apply("exp", negate(times(b, u**2))))
    value = apply("sqrt", PI / b) if j is ZERO else _even_part(j, over(_gamma(shape), power(b, shape)))
    return _integral(x, body, MINUS_OO, OO), value, [*_natural(j), lt(0, b)]


@_entry("Student's integral", 1)
def student(x: Term, j: Term, m: Term, c: Term, centre: Term) -> Statement:
    u, shape = minus(x, centre), over(plus(j, 1), 2)
    body = times(power(u, j), power(plus(c, u**2), negate(m)))
    value = _even_part(j, times(power(c, minus(shape, m)), apply("beta", shape, minus(m, shape))))
    return _integral(x, body, MINUS_OO, OO), value, [*_natural(j), lt(0, c), lt(shape, m)]


@_entry("the inverse Gaussian integral", 0, 1)
def inverse_gaussian(x: Term, a: Term, b: Term) -> Statement:
    value = apply("sqrt", PI / b) * apply("exp", -(2 * apply("sqrt", a * b)))
    return _integral(x, x**-HALF * apply("exp", -(a / x) - b * x), ZERO, OO), value, [le(0, a), lt(0, b)]


@_entry("Gauss's integral for the digamma function")
def digamma(x: Term, a: Term, b: Term) -> Statement:
    body = (power(x, plus(a, -1)) - power(x, plus(b, -1))) / (1 - x)
    return _integral(x, body, ZERO, ONE), apply("digamma", b) - apply("digamma", a), [lt(0, a), lt(0, b)]


@_entry("Frullani's integral")
def frullani(x: Term, a: Term, b: Term) -> Statement:
    body = (apply("exp", -(a * x)) - apply("exp", -(b * x))) / x
    return _integral(x, body, ZERO, OO), apply("log", b / a), [lt(0, a), lt(0, b)]


@_entry("the binomial theorem")
def binomial(k: Term, j: Term, n: Term, x: Term, y: Term) -> Statement:
    body = times(_falling(k, j), apply("binomial", n, k), power(x, k), power(y, minus(n, k)))
    return _sum(k, body, n), times(_falling(n, j), power(x, j), power(plus(x, y), minus(n, j))), _natural(j, n)


@_entry("Vandermonde's identity")
def vandermonde(k: Term, j: Term, n: Term, x: Term, y: Term) -> Statement:
    body = times(_falling(k, j), apply("binomial", x, k), apply("binomial", y, minus(n, k)))
    return _sum(k, body, n), times(_falling(x, j), apply("binomial", minus(plus(x, y), j), minus(n, j))), _natural(j, n)


@_entry("the Chu-Vandermonde identity")
def chu(k: Term, j: Term, n: Term, a: Term, b: Term) -> Statement:
    body = times(_falling(k, j), apply("binomial", n, k), apply("rf", a, k), apply("rf", b, minus(n, k)))
    return (
        _sum(k, body, n),
        times(_falling(n, j), _rising(a, j), apply("rf", plus(a, b, j), minus(n, j))),
        _natural(j, n),
    )


@_entry("the Chu-Vandermonde identity")
def chu_ratio(k: Term, j: Term, n: Term, a: Term, c: Term) -> Statement:
    body = times(_falling(k, j), (-ONE) ** k, apply("binomial", n, k), apply("rf", a, k)) / apply("rf", c, k)
    value = times(power(-ONE, j), _falling(n, j), _rising(a, j), apply("rf", minus(c, a), minus(n, j))) / apply(
        "rf", c, n
    )
    return _sum(k, body, n), value, [*_natural(j, n), lt(0, c)]


@_entry("the exponential series")
def exponential(k: Term, j: Term, x: Term) -> Statement:
    body = times(_falling(k, j), power(x, k)) / apply("factorial", k)
    return _sum(k, body, OO), times(power(x, j), apply("exp", x)), _natural(j)


@_entry("the even and odd parts of the exponential series")
def hyperbolic(k: Term, j: Term, odd: Term, x: Term) -> Statement:
    index = plus(2 * k, odd)
    body = times(_falling(index, j), power(x, index)) / apply("factorial", index)
    value = times(power(x, j), apply("exp", x) + (-ONE) ** plus(j, odd) * apply("exp", -x)) / 2
    return _sum(k, body, OO), value, [*_natural(j, odd), le(odd, 1)]


@_entry("the binomial series")
def binomial_series(k: Term, j: Term, r: Term, x: Term) -> Statement:
    body = times(_falling(k, j), ONE if r is ONE else apply("rf", r, k) / apply("factorial", k), power(x, k))
    value = over(times(_rising(r, j), power(x, j)), power(1 - x, plus(r, j)))
    return _sum(k, body, OO), value, [*_natural(j), lt(-1, x), lt(x, 1)]


@_entry("the logarithmic series")
def logarithmic(k: Term, x: Term) -> Statement:
    return _sum(k, x ** (k + 1) / (k + 1), OO), -apply("log", 1 - x), [le(-1, x), lt(x, 1)]


@_entry("the series for the inverse hyperbolic tangent")
def artanh(k: Term, x: Term) -> Statement:
    return _sum(k, x ** (2 * k + 1) / (2 * k + 1), OO), apply("log", (1 + x) / (1 - x)) / 2, [lt(-1, x), lt(x, 1)]


@_entry("the series for the arctangent")
def arctan(k: Term, x: Term) -> Statement:
    return _sum(k, (-ONE) ** k * x ** (2 * k + 1) / (2 * k + 1), OO), apply("atan", x), [le(-1, x), le(x, 1)]


@_entry("Gauss's series")
def gauss(k: Term, j: Term, a: Term, b: Term, c: Term) -> Statement:
    body = times(_falling(k, j), apply("rf", a, k), apply("rf", b, k)) / (apply("rf", c, k) * apply("factorial", k))
    excess = minus(c, plus(a, b, j))
    top = times(_rising(a, j), _rising(b, j), _gamma(c), _gamma(excess))
    value = times(top, apply("rgamma", minus(c, a)), apply("rgamma", minus(c, b)))
    return _sum(k, body, OO), value, [*_natural(j), lt(0, c), lt(0, excess)]
