"""Quick values in floating point. They only steer the search, and never decide a step."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from symbayes.kernel.build import plus, times
from symbayes.kernel.terms import BINDERS, OO, Term

# A number for each symbol, and for `x[]` the entries, which repeat for ever.
Point: TypeAlias = Mapping[str, Fraction | tuple[Fraction, ...]]
ANALYTIC = frozenset({"Integral", "Derivative", "Limit", "oo", "digamma", "polygamma", "harmonic"})
MAX_WORK = 400_000  # nodes for one term
_STEP = 1 / 16
_NODES = [(math.pi / 2 * math.sinh(k * _STEP), math.pi / 2 * math.cosh(k * _STEP)) for k in range(-56, 57)]


def entry(values: Sequence[Fraction], indices: Sequence[int]) -> Fraction:
    return values[sum((index - 1) * 5**place for place, index in enumerate(indices)) % len(values)]


def stand_in(call: Term) -> Term:
    """Some positive function in place of an unknown one: always the same for one name."""
    seed = zlib.crc32(call.value.encode())
    weights = [Fraction(1 + (seed + 5 * place) % 11, 7) for place in range(len(call.args))]
    return plus(*map(times, weights, call.args), Fraction(seed % 13, 5)) ** 2 / 8 + Fraction(1 + seed % 3, 4)


def agree(left: float, right: float, tolerance: float) -> bool | None:
    """None if either is unknown."""
    if math.isnan(left - right):
        return None
    size = max(abs(left), abs(right))
    return abs(left - right) <= tolerance * size or (left * right == 0 and size < tolerance)


def tolerance(*terms: Term) -> float:
    return 1e-9 if all(term.ops.isdisjoint(ANALYTIC) for term in terms) else 2e-5


class Estimator:
    """Values at one point: nan for a term that is undefined there, or too hard."""

    def __init__(self, point: Point) -> None:
        self.point, self.work = point, 0
        self._known: dict[Term, float] = {}
        self._bound: dict[str, float] = {}
        self._limit = 0

    def __call__(self, term: Term) -> float:
        self._bound, self._limit = {}, self.work + MAX_WORK
        try:
            value = self._value(term)
        except (ArithmeticError, ValueError, LookupError, TypeError, RecursionError):
            value = self._known[term] = math.nan
        return value if math.isfinite(value) else math.nan

    def agree(self, left: Term, right: Term) -> bool | None:
        return agree(self(left), self(right), tolerance(left, right))

    def _value(self, term: Term) -> float:
        op, bound = term.op, self._bound
        if op == "sym" and term.value in bound:
            return bound[term.value]
        steady = not bound or term.free.isdisjoint(bound)
        if steady and term in self._known:
            return self._known[term]
        self.work += 1
        if self.work > self._limit:
            raise LookupError
        value: float
        if op in _OPERATIONS:
            value = _OPERATIONS[op](*map(self._value, term.args))
        elif op in BINDERS:
            value = self._binder(term)
        elif op == "call":
            value = self._value(stand_in(term))
        elif op == "num":
            value = float(term.value)
        else:
            given = self.point[term.value + "[]" * (op == "data")]
            value = float(
                entry(given, [_whole(self._value(arg)) for arg in term.args]) if isinstance(given, tuple) else given
            )
        if steady:
            self._known[term] = value
        return value

    def _binder(self, term: Term) -> float:
        ends, outer = [self._value(arg) for arg in term.args[1:]], self._bound

        def body(x: float) -> float:
            self._bound = {**outer, term.value: x}
            try:
                return self._value(term.args[0])
            finally:
                self._bound = outer

        if term.op == "Integral":
            if "Integral" in term.args[0].ops and (term.size > 24 or outer):
                raise LookupError  # too costly for a guess
            return _integral(body, *ends)
        if term.op == "Derivative":
            return _slope(body, ends[0])
        if term.op == "Limit":
            return _limit(body, ends[0])
        if term.args[2] is OO:
            return _series(body, _whole(ends[0])) if term.op == "Sum" else math.nan
        low, high = map(_whole, ends)
        if not -1 <= high - low < 5000:
            raise ValueError
        return (math.fsum if term.op == "Sum" else math.prod)(map(body, range(low, high + 1)))


def _whole(x: float) -> int:
    if abs(x - round(x)) > 1e-9:
        raise ValueError
    return round(x)


def _slope(f: Callable[[float], float], x: float) -> float:
    h = 2e-3 * (min(abs(x), 1) or 1)
    return (8 * (f(x + h) - f(x - h)) - f(x + 2 * h) + f(x - 2 * h)) / (12 * h)


def _limit(f: Callable[[float], float], point: float) -> float:
    for far in (1e7, 100, 30):
        try:
            a, b = (f(math.copysign(x, point) if math.isinf(point) else point + 1 / x) for x in (far, 2 * far))
        except OverflowError:
            continue
        if abs(a - b) < 1e-5 * (1 + abs(b)):
            return round(2 * b - a, 9)
    return math.nan


def _series(f: Callable[[float], float], low: int) -> float:
    total, quiet = 0.0, 0
    for index in range(low, low + 400):
        total += (term := f(index))
        quiet = quiet + 1 if abs(term) < 1e-11 * abs(total) else 0
        if quiet == 3:
            return total
    return math.nan


def _integral(f: Callable[[float], float], low: float, high: float) -> float:
    """By the double exponential rule, if halving its step changes little."""
    parts = []
    for u, speed in _NODES:
        if math.isinf(low) and math.isinf(high):
            x, weight = math.sinh(u), math.cosh(u)
        elif math.isinf(low) or math.isinf(high):
            x, weight = (low + math.exp(u) if math.isinf(high) else high - math.exp(u)), math.exp(u)
        else:
            x, weight = low + (high - low) / (1 + math.exp(-2 * u)), (high - low) / (2 * math.cosh(u) ** 2)
        try:
            parts.append(f(x) * weight * speed * _STEP)
        except (ArithmeticError, ValueError):
            if abs(u) < 2.5:
                raise
            parts.append(0.0)  # far out, where one factor overflows and another vanishes
    parts = [0.0 if math.isnan(part) and abs(u) > 2.5 else part for part, (u, _) in zip(parts, _NODES, strict=True)]
    total, size = sum(parts), sum(map(abs, parts))
    if abs(total - 2 * sum(parts[::2])) > 2e-3 * size or abs(parts[0]) + abs(parts[-1]) > 1e-6 * size:
        return math.nan
    return total if abs(total) > 1e-9 * size else 0.0


def _add(*values: float) -> float:
    total = sum(values)
    return 0.0 if abs(total) < 1e-14 * abs(values[0]) else total


def _falling(x: float, k: float) -> float:
    if k == round(k) and 0 <= k < 200:
        return math.prod(x - j for j in range(round(k)))
    return math.gamma(x + 1) / math.gamma(x - k + 1)


def _polygamma(order: float, x: float) -> float:
    return _slope(math.lgamma if order < 1 else lambda t: _polygamma(order - 1, t), x) if order < 3 else math.nan


_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": _add, "mul": lambda *values: math.prod(values), "neg": lambda x: -x, "div": lambda a, b: a / b,
    "pow": math.pow, "pi": lambda: math.pi, "oo": lambda: math.inf, "sqrt": math.sqrt, "exp": math.exp, "log": math.log,
    "Abs": abs, "erf": math.erf, "atan": math.atan, "gamma": math.gamma, "factorial": lambda x: math.gamma(x + 1),
    "beta": lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b), "ff": _falling,
    "rf": lambda x, k: _falling(x + k - 1, k), "polygamma": _polygamma, "digamma": lambda x: _polygamma(0, x),
    "binomial": lambda x, k: 0.0 if k < 0 and k == round(k) else _falling(x, k) / math.gamma(k + 1),
    "harmonic": lambda x: _polygamma(0, x + 1) - _polygamma(0, 1),
}  # fmt: skip
