"""Each function of the language on exact rationals and on balls. None stands for "undefined"."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz

from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.signs.sets import ANY, NEGATIVE, NULL, POSITIVE, of_number, settled

Value: TypeAlias = Any  # fmpq or arb
MAX_BITS = 2_000_000  # of an exact value; past it, balls take over
_ONE = fmpq(1)


class Inexact(Unproved):
    """A ball was too wide to tell. More precision may help."""


def sign_of(value: Value) -> int:
    if type(value) is fmpq:
        return of_number(value)
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ANY


def checked(value: Value) -> Value:
    if type(value) is fmpq:
        return value if value.height_bits() <= MAX_BITS else arb(value)
    if not value.is_finite():
        raise Inexact("A ball is not finite.")
    return fmpq(0) if value.is_zero() else value


def certain_sign(value: Value) -> int:
    if not settled(sign := sign_of(value)):
        raise Inexact("A ball holds zero.")
    return sign


def whole(value: Value) -> int | None:
    """The value if it is an integer, and None if it certainly is not."""
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else None
    if value.contains_integer():
        raise Inexact("A ball holds an integer.")
    return None


def _modest(x: Value) -> Any:
    if not abs(ball := arb(x)) < 2**60:
        raise TooLarge("An argument is too large to evaluate.")
    return ball


def _add(*values: Value) -> Value:
    return sum(values[1:], values[0])


def _mul(*values: Value) -> Value:
    product = _ONE
    for value in values:
        product = checked(product * value)
    return product


def _pow(base: Value, exponent: Value) -> Value:
    if type(exponent) is fmpq and exponent.q == 1:
        count = int(exponent.p)
        if count < 0 and certain_sign(base) == NULL:
            return None
        if type(base) is fmpq and base.height_bits() <= 1:
            return base ** (2 + count % 2 if count else 0)
        if type(base) is fmpq and base.height_bits() * abs(count) <= MAX_BITS:
            return base**count
        _modest(exponent)
        return _ONE if count == 0 else base * base if count == 2 else arb(base) ** count
    if certain_sign(base) == NULL:
        return base if certain_sign(exponent) == POSITIVE else None
    if certain_sign(base) == NEGATIVE:
        return whole(exponent)
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q < 100:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _pow(root, fmpq(exponent.p))
    return _ONE if type(base) is fmpq and base == 1 else arb(base) ** _modest(exponent)


def _pole(x: Value) -> bool:
    return sign_of(x) != POSITIVE and whole(x) is not None


def _gamma(x: Value) -> Value:
    if _pole(x):
        return None
    return fmpq(fmpz(1).rising(int(x.p) - 1)) if type(x) is fmpq and x.q == 1 and x < 50_000 else _modest(x).gamma()


def _gammas(above: tuple[Value, ...], below: tuple[Value, ...]) -> Value:
    if any(map(_pole, above + below)):
        return None
    return _mul(*map(_gamma, above)) / _mul(*map(_gamma, below))


def _rf(x: Value, k: Value) -> Value:
    count = whole(k)
    if count is None or count < 0 or (count > 5_000 and not _pole(x)):
        return _gammas((x + k,), (x,))
    if count > 5_000:
        return fmpq(0) if x + count > 0 else _rf(1 - x - count, k) * (-1) ** (count % 2)
    if type(x) is fmpq and x.q == 1 and x.height_bits() * count < MAX_BITS:
        return fmpq(x.p.rising(count))
    return _mul(*[x + j for j in range(count)])


def _binomial(x: Value, k: Value) -> Value:
    count = whole(k)
    if count is None:
        return _gammas((x + 1,), (k + 1, x - k + 1))
    return fmpq(0) if count < 0 else _rf(x - k + 1, k) / _gamma(k + 1)


def _beta(a: Value, b: Value) -> Value:
    for x, y in ((a, b), (b, a)):
        if type(y) is fmpq and y.q == 1 and y > 0 and not _pole(x):
            return _gamma(y) / _rf(x, y)
    return _gammas((a, b), (a + b,))


def _polygamma(order: Value, x: Value) -> Value:
    count = whole(order)
    if count is None or count < 0 or _pole(x):
        return None
    if count > 1_000 or not x > -1_000:
        raise TooLarge("An argument is too large to evaluate.")
    if count == 0:
        return _modest(x).digamma()
    if not x > 0:
        return _polygamma(order, x + 1) - (-1) ** count * _gamma(order + 1) / _pow(x, order + 1)
    return (-1) ** (count + 1) * _gamma(order + 1) * arb(count + 1).zeta(_modest(x))


def _harmonic(x: Value) -> Value:
    if type(x) is fmpq and x.q == 1 and x < 20_000:
        return fmpq.harmonic(int(x.p)) if x >= 0 else None
    return None if _pole(x + 1) else _polygamma(fmpq(0), x + 1) + arb.const_euler()


def is_number(x: Value, number: int) -> bool:
    return type(x) is fmpq and x == number


OPERATIONS: dict[str, Callable[..., Value]] = {
    "pi": arb.pi,
    "add": _add,
    "mul": _mul,
    "neg": lambda x: -x,
    "div": lambda x, y: None if certain_sign(y) == NULL else x / y,
    "pow": _pow,
    "sqrt": lambda x: _pow(x, fmpq(1, 2)),
    "exp": lambda x: _ONE if is_number(x, 0) else _modest(x).exp(),
    "log": lambda x: None if certain_sign(x) != POSITIVE else fmpq(0) if is_number(x, 1) else arb(x).log(),
    "Abs": abs,
    "erf": lambda x: _modest(x).erf(),
    "atan": lambda x: arb(x).atan(),
    "gamma": _gamma,
    "rgamma": lambda x: fmpq(0) if _pole(x) else 1 / _gamma(x),
    "factorial": lambda x: _gamma(x + 1),
    "beta": _beta,
    "binomial": _binomial,
    "rf": _rf,
    "ff": lambda x, k: _rf(x - k + 1, k),
    "digamma": lambda x: _polygamma(fmpq(0), x),
    "polygamma": _polygamma,
    "harmonic": _harmonic,
}
