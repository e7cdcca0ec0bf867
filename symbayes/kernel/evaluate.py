"""A term's value at a point: an exact rational, or a ball that certainly holds it. No normal form is used."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.quadrature import enclose
from symbayes.kernel.signs.sets import ANY, NULL, WANTED
from symbayes.kernel.terms import BINDERS, FUNCTIONS, MINUS_OO, OO, Term, is_data, outer_args
from symbayes.kernel.values import OPERATIONS, Inexact, Value, certain_sign, checked, is_number, whole

PRECISIONS = (80, 400, 2_000, 12_000)  # bits
MAX_STEPS = 300_000  # terms of sums and products, in one evaluation
_EXACT = frozenset({"num", "sym", "data", "add", "mul", "neg", "div", "integer", "member", *WANTED})
_lock = threading.RLock()  # FLINT's precision belongs to the process


class Undefined(Exception):
    """`term` certainly has no value."""

    def __init__(self, term: Term) -> None:
        self.term = term


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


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
            return whole(x) is not None
        signs = [certain_sign(other - x) for other in others]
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
            indices = tuple(map(whole, self._all(term.args)))
            if None in indices:
                raise Undefined(term)
            if term.value + "[]" not in self.point:
                raise Unproved(term, " has no value.")
            return self.point[term.value + "[]"](indices)
        if op == "Integral" and self.integrates and "oo" not in term.ops:
            if certain_sign(self.value(term.args[2] - term.args[1])) == NULL:
                return fmpq(0)
            if ctx.prec > PRECISIONS[1] or not (ball := enclose(term, self.value, self.tick)).is_finite():
                raise Unproved(term, " could not be enclosed.")
            return ball
        if op not in OPERATIONS:
            self._all(tuple(arg for arg in outer_args(term) if "oo" not in arg.ops))
            if op in BINDERS:
                self._sample(term)
            raise Unproved(term, " has no value without a theorem.")
        values = self._quotient(term) if op == "div" else self._all(term.args)
        if op in FUNCTIONS:
            self.tick()
        value = OPERATIONS[op](*values)
        if value is None:
            raise Undefined(term)
        return checked(value)

    def _quotient(self, term: Term) -> list[Value]:
        """The divisor comes first, so that a zero is seen whatever it divides."""
        try:
            divisor = self.value(term.args[1])
        except Unproved:
            self._all(term.args[:1])
            raise
        if is_number(divisor, 0):
            raise Undefined(term)
        return [self.value(term.args[0]), divisor]

    def _sample(self, term: Term) -> None:
        """Raise `Undefined` if a binder's body is so where it counts: at a term, on an interval, or everywhere."""
        ends = [None if end in (OO, MINUS_OO) else self.value(end) for end in term.args[1:]]
        places: list[Value] = [None]
        if term.op == "Derivative":
            places = ends
        elif term.op in ("Sum", "Product") and ends[0] is not None:
            if whole(ends[0]) is None:
                raise Undefined(term)
            places = [ends[0] + step for step in range(4)]
        elif term.op == "Integral":
            places = _intervals(term, *ends)
        for place in places:
            inner = Evaluator({**self.point, term.value: place}, self.tick)
            with suppress(Unproved):
                inner.value(term.args[0])

    def _range(self, term: Term) -> Value:
        low, high = map(whole, self._all(term.args[1:]))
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
                total = checked(total + self.value(body) if term.op == "Sum" else total * self.value(body))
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
        centres = [low + (high - low) * fmpq(j, 33) for j in (1, 32) if certain_sign(high - low) != NULL]
    return [arb(centre) + arb(0, 2**-40) for centre in centres]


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
            return certain_sign(value_at(term, bits=bits, tick=tick))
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
