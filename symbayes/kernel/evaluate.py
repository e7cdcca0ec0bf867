"""A term's value at a point: an exact rational, or a ball that certainly holds it. No normal form is used."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.quadrature import enclose
from symbayes.kernel.signs.sets import ANY, NEGATIVE, NULL, POSITIVE, WANTED, of_number, settled
from symbayes.kernel.terms import BINDERS, FUNCTIONS, MINUS_OO, OO, Term, is_data, outer_args

Value: TypeAlias = Any  # fmpq or arb
PRECISIONS = (80, 400, 2_000, 12_000)  # bits
MAX_BITS = 2_000_000  # of an exact value; past it, balls take over
MAX_STEPS = 300_000  # terms of sums and products, in one evaluation
_ONE = fmpq(1)
_EXACT = frozenset({"num", "sym", "data", "add", "mul", "neg", "div", "integer", "member", *WANTED})
_lock = threading.RLock()  # FLINT's precision belongs to the process


class Undefined(Exception):
    """`term` certainly has no value."""

    def __init__(self, term: Term) -> None:
        self.term = term


class Inexact(Unproved):
    """A ball was too wide to tell. More precision may help."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def sign_of(value: Value) -> int:
    if type(value) is fmpq:
        return of_number(value)
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ANY


class Evaluator:
    """`point` gives a number for each symbol, and for `x[]` a function of the indices."""

    def __init__(self, point: Mapping[str, Any], tick: Callable[[], None]) -> None:
        self.point, self.tick, self.steps = dict(point), tick, 0
        self.integrates = False  # quadrature is costly, so it is asked for
        self._sums: dict[tuple[Any, ...], Value] = {}

    def truth(self, claim: Term, most: int = PRECISIONS[-1]) -> bool:
        """Whether a proposition without quantifiers holds."""
        if claim.op == "and":
            return all([self.truth(part, most) for part in claim.args])  # a list, since each part must be defined
        if claim.ops <= _EXACT:
            with suppress(Inexact):  # no ball is made, unless a number is huge
                return self._truth(claim)
        for bits in PRECISIONS:
            with precision(bits):
                self.forget()
                try:
                    return self._truth(claim)
                except Inexact:
                    if bits >= most:
                        break
        raise Inexact("Numerical evaluation could not settle ", claim, ".")

    def forget(self) -> None:
        """Drop the values found at another precision."""
        self._sums.clear()

    def _truth(self, claim: Term) -> bool:
        if claim.op not in (*WANTED, "integer", "member"):
            raise Unproved(claim, " cannot be evaluated.")
        x, *others = self._all(claim.args)
        if claim.op == "integer":
            return _whole(x) is not None
        signs = [_sign(other - x) for other in others]
        if claim.op == "member":
            return NULL in signs
        return bool(signs[0] & WANTED[claim.op])

    def _all(self, terms: tuple[Term, ...]) -> list[Value]:
        """An argument that is certainly undefined settles the matter, even if another cannot be computed."""
        values, failure = [], None
        for term in terms:
            try:
                values.append(self.value(term))
            except Unproved as error:
                failure = failure or error
        if failure:
            raise failure
        return values

    def value(self, term: Term) -> Value:
        op = term.op
        if op == "sym":
            if self.point.get(term.value) is None:
                raise Unproved(term, " has no value.")
            return self.point[term.value]
        if op == "num":
            return fmpq(term.value) if type(term.value) is int else fmpq(term.value.numerator, term.value.denominator)
        if op in ("Sum", "Product") and term.args[2] is not OO:
            return self._range(term)
        if op == "data":
            indices = tuple(map(_whole, self._all(term.args)))
            if None in indices:
                raise Undefined(term)
            if term.value + "[]" not in self.point:
                raise Unproved(term, " has no value.")
            return self.point[term.value + "[]"](indices)
        if op == "Integral" and self.integrates and "oo" not in term.ops:
            if _sign(self.value(term.args[2] - term.args[1])) == NULL:
                return fmpq(0)
            if ctx.prec > PRECISIONS[1] or not (ball := enclose(term, self.value, self.tick)).is_finite():
                raise Unproved(term, " could not be enclosed.")
            return ball
        if op not in _OPERATIONS:
            self._all(tuple(arg for arg in outer_args(term) if "oo" not in arg.ops))
            if op in BINDERS:
                self._sample(term)
            raise Unproved(term, " has no value without a theorem.")
        values = self._quotient(term) if op == "div" else self._all(term.args)
        if op in FUNCTIONS:
            self.tick()
        value = _OPERATIONS[op](*values)
        if value is None:
            raise Undefined(term)
        return _checked(value)

    def _quotient(self, term: Term) -> list[Value]:
        """The divisor comes first, so that a zero is seen whatever it divides."""
        try:
            divisor = self.value(term.args[1])
        except Unproved:
            self._all(term.args[:1])
            raise
        if _is(divisor, 0):
            raise Undefined(term)
        return [self.value(term.args[0]), divisor]

    def _sample(self, term: Term) -> None:
        """Raise `Undefined` if a binder's body is so where it counts: at a term, on an interval, or everywhere."""
        ends = [None if end in (OO, MINUS_OO) else self.value(end) for end in term.args[1:]]
        places: list[Value] = [None]
        if term.op == "Derivative":
            places = ends
        elif term.op in ("Sum", "Product") and ends[0] is not None:
            if _whole(ends[0]) is None:
                raise Undefined(term)
            places = [ends[0] + step for step in range(4)]
        elif term.op == "Integral":
            places = _intervals(term, *ends)
        for place in places:
            inner = Evaluator({**self.point, term.value: place}, self.tick)
            with suppress(Unproved):
                inner.value(term.args[0])

    def _range(self, term: Term) -> Value:
        low, high = map(_whole, self._all(term.args[1:]))
        if low is None or high is None or high < low - 1:
            raise Undefined(term)
        name, body, point = term.value, term.args[0], self.point
        held = [point.get(free) for free in sorted(term.free) if not is_data(free)]
        key = (term, *[(int(x.p), int(x.q)) if type(x) is fmpq else object() for x in held])
        if key in self._sums:
            return self._sums[key]
        self.steps += high - low + 1
        if self.steps > MAX_STEPS:
            raise TooLarge("A sum or product has too many terms to evaluate.")
        total, outer = fmpq(int(term.op == "Product")), point.get(name)
        try:
            for index in range(low, high + 1):
                self.tick()
                point[name] = fmpq(index)
                total = _checked(total + self.value(body) if term.op == "Sum" else total * self.value(body))
        finally:
            point[name] = outer
            if outer is None:
                del point[name]
        self._sums[key] = total
        return total


def _intervals(integral: Term, low: Value, high: Value) -> list[Value]:
    """A few narrow balls, each with an interval in common with the range."""
    if low is None and high is None:
        centres = [fmpq(1, 3), fmpq(-7, 3)] if integral.args[1] is not integral.args[2] else []
    elif low is None or high is None:
        end, side = (low, 1) if high is None else (high, -1)
        side = side if (integral.args[2] is OO or integral.args[1] is MINUS_OO) else -side
        centres = [end + fmpq(side, 33), end + fmpq(99 * side, 7)]
    else:
        centres = [low + (high - low) * fmpq(j, 33) for j in (1, 32) if _sign(high - low) != NULL]
    return [arb(centre) + arb(0, 2**-40) for centre in centres]


def _checked(value: Value) -> Value:
    if type(value) is fmpq:
        return value if value.height_bits() <= MAX_BITS else arb(value)
    if not value.is_finite():
        raise Inexact("A ball is not finite.")
    return fmpq(0) if value.is_zero() else value


def _sign(value: Value) -> int:
    if not settled(sign := sign_of(value)):
        raise Inexact("A ball holds zero.")
    return sign


def _whole(value: Value) -> int | None:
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
        product = _checked(product * value)
    return product


def _pow(base: Value, exponent: Value) -> Value:
    if type(exponent) is fmpq and exponent.q == 1:
        count = int(exponent.p)
        if count < 0 and _sign(base) == NULL:
            return None
        if type(base) is fmpq and base.height_bits() <= 1:
            return base ** (2 + count % 2 if count else 0)
        if type(base) is fmpq and base.height_bits() * abs(count) <= MAX_BITS:
            return base**count
        _modest(exponent)
        return _ONE if count == 0 else base * base if count == 2 else arb(base) ** count
    if _sign(base) == NULL:
        return base if _sign(exponent) == POSITIVE else None
    if _sign(base) == NEGATIVE:
        return _whole(exponent)
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q < 100:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _pow(root, fmpq(exponent.p))
    return _ONE if type(base) is fmpq and base == 1 else arb(base) ** _modest(exponent)


def _pole(x: Value) -> bool:
    return sign_of(x) != POSITIVE and _whole(x) is not None


def _gamma(x: Value) -> Value:
    if _pole(x):
        return None
    return fmpq(fmpz(1).rising(int(x.p) - 1)) if type(x) is fmpq and x.q == 1 and x < 50_000 else _modest(x).gamma()


def _gammas(above: tuple[Value, ...], below: tuple[Value, ...]) -> Value:
    if any(map(_pole, above + below)):
        return None
    return _mul(*map(_gamma, above)) / _mul(*map(_gamma, below))


def _rf(x: Value, k: Value) -> Value:
    count = _whole(k)
    if count is None or count < 0 or (count > 5_000 and not _pole(x)):
        return _gammas((x + k,), (x,))
    if count > 5_000:
        return fmpq(0) if x + count > 0 else _rf(1 - x - count, k) * (-1) ** (count % 2)
    if type(x) is fmpq and x.q == 1 and x.height_bits() * count < MAX_BITS:
        return fmpq(x.p.rising(count))
    return _mul(*[x + j for j in range(count)])


def _binomial(x: Value, k: Value) -> Value:
    count = _whole(k)
    if count is None:
        return _gammas((x + 1,), (k + 1, x - k + 1))
    return fmpq(0) if count < 0 else _rf(x - k + 1, k) / _gamma(k + 1)


def _beta(a: Value, b: Value) -> Value:
    for x, y in ((a, b), (b, a)):
        if type(y) is fmpq and y.q == 1 and y > 0 and not _pole(x):
            return _gamma(y) / _rf(x, y)
    return _gammas((a, b), (a + b,))


def _polygamma(order: Value, x: Value) -> Value:
    count = _whole(order)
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


def _is(x: Value, number: int) -> bool:
    return type(x) is fmpq and x == number


_OPERATIONS: dict[str, Callable[..., Value]] = {
    "pi": arb.pi,
    "add": _add,
    "mul": _mul,
    "neg": lambda x: -x,
    "div": lambda x, y: None if _sign(y) == NULL else x / y,
    "pow": _pow,
    "sqrt": lambda x: _pow(x, fmpq(1, 2)),
    "exp": lambda x: _ONE if _is(x, 0) else _modest(x).exp(),
    "log": lambda x: None if _sign(x) != POSITIVE else fmpq(0) if _is(x, 1) else arb(x).log(),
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


def value_at(
    term: Term, point: Mapping[str, Any] | None = None, bits: int = 200, tick: Callable[[], None] = lambda: None
) -> Value:
    """The value where each symbol is a Fraction, and data are lists from index 1, nested for more indices."""

    def entry(table: Any, indices: tuple[int, ...]) -> fmpq:
        for index in indices:
            if not isinstance(table, list | tuple) or not 1 <= index <= len(table):
                raise Unproved("An index lies outside the data.")
            table = table[index - 1]
        return fmpq(table.numerator, table.denominator)

    values: dict[str, Any] = {}
    for name, value in (point or {}).items():
        if isinstance(value, int | Fraction):
            values[name] = entry(value, ())
        else:
            values[name + "[]"] = lambda indices, table=value: entry(table, indices)
    with precision(bits):
        return Evaluator(values, tick).value(term)


def closed_sign(term: Term, tick: Callable[[], None]) -> int:
    """The sign of a term without names, as far as evaluation tells."""
    for bits in PRECISIONS[:3]:
        try:
            return _sign(value_at(term, bits=bits, tick=tick))
        except Inexact:
            continue
        except (Unproved, Undefined):
            break
    return ANY


def enclosure(term: Term, tick: Callable[[], None]) -> tuple[fmpq, fmpq] | None:
    """Rational bounds on a term without names."""
    try:
        value = value_at(term, bits=64, tick=tick)
    except (Unproved, Undefined):
        return None
    if type(value) is fmpq:
        return value, value
    with precision(200):
        if not abs(value) < 2**100:
            return None
        low, high = (value * 2**40).lower().floor().unique_fmpz(), (value * 2**40).upper().ceil().unique_fmpz()
    return fmpq(low, 2**40), fmpq(high, 2**40)
