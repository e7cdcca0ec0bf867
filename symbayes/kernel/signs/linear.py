"""Linear arithmetic, by Fourier-Motzkin elimination. Each monomial counts as a variable of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import gcd
from typing import NamedTuple, TypeAlias

from symbayes.kernel.algebra.polynomials import Poly
from symbayes.kernel.terms import Number

Constraint: TypeAlias = tuple[Poly, bool]  # poly > 0 if the flag is set, and poly >= 0 otherwise
_TARGET = -1  # the variable that stands for the quantity whose range is wanted
_MAX_CONSTRAINTS = 300  # dropping constraints loses strength, never truth


class Range(NamedTuple):
    """Bounds on a quantity; None is no bound. If `empty`, the constraints contradict."""

    low: Number | None = None
    low_strict: bool = False
    high: Number | None = None
    high_strict: bool = False
    empty: bool = False


def tightened(poly: Poly, strict: bool, is_whole: Callable[[int], bool]) -> Constraint:
    """The constraint in lowest terms, rounded if all its variables are integers."""
    offset = poly.get(0, 0)
    content = gcd(*[a for m, a in poly.items() if m])
    if content and (strict or content > 1) and all(is_whole(m) for m in poly if m):
        return {**{m: a // content for m, a in poly.items()}, 0: (offset - strict) // content}, False
    content = gcd(content, offset)
    return ({m: a // content for m, a in poly.items()} if content > 1 else poly), strict


def bounds(target: Poly, constraints: Iterable[Constraint], is_whole: Callable[[int], bool]) -> Range:
    """The range of `target`, which has no constant term."""
    rows = list(constraints)
    if not rows:
        return Range()
    if len(target) == 1 and all([len(poly) - (0 in poly) == 1 for poly, _ in rows]):  # plain bounds on one variable
        ((variable, size),) = target.items()
        if size == 1 and all([variable in poly for poly, _ in rows]):
            return _read_off(rows, variable)
    whole_target = all(map(is_whole, target))

    def whole(monomial: int) -> bool:
        return whole_target if monomial == _TARGET else is_whole(monomial)

    if target:  # solve target = t for one variable, so that t takes its place
        pivot = min(target, key=lambda m: abs(target[m]))
        sign = 1 if target[pivot] > 0 else -1
        relation = {**{m: -sign * a for m, a in target.items()}, _TARGET: sign}
        rows = [
            tightened(_mix(poly, abs(target[pivot]), relation, poly[pivot]), strict, whole)
            if pivot in poly
            else (poly, strict)
            for poly, strict in rows
        ]
    while True:
        counts: dict[int, list[int]] = {}
        for poly, _ in rows:
            for monomial, a in poly.items():
                if monomial > 0:
                    counts.setdefault(monomial, [0, 0])[a > 0] += 1
        if not counts:
            return _read_off(rows)
        if loose := [m for m, (below, above) in counts.items() if not below or not above]:
            rows = [row for row in rows if row[0].keys().isdisjoint(loose)]
            continue
        variable = min(counts, key=lambda m: counts[m][0] * counts[m][1])
        lower = [row for row in rows if row[0].get(variable, 0) > 0]
        upper = [row for row in rows if row[0].get(variable, 0) < 0]
        rows = [row for row in rows if variable not in row[0]]
        rows += [
            tightened(_mix(p, -q[variable], q, p[variable]), p_strict or q_strict, whole)
            for p, p_strict in lower
            for q, q_strict in upper
        ]
        if len(rows) > 12:
            unique = {(frozenset(poly.items()), strict): (poly, strict) for poly, strict in rows}
            rows = sorted(unique.values(), key=lambda row: len(row[0]))[:_MAX_CONSTRAINTS]


def _mix(p: Poly, a: int, q: Poly, b: int) -> Poly:
    total = {m: c * a for m, c in p.items()}
    for m, c in q.items():
        if value := total.get(m, 0) + c * b:
            total[m] = value
        else:
            total.pop(m, None)
    return total


def _read_off(rows: list[Constraint], variable: int = _TARGET) -> Range:
    lows: list[tuple[Number, bool]] = []
    highs: list[tuple[Number, bool]] = []  # of the negated target
    for poly, strict in rows:
        slope, offset = poly.get(variable, 0), poly.get(0, 0)
        if slope:
            (lows if slope > 0 else highs).append(
                (-offset if abs(slope) == 1 else Fraction(-offset, abs(slope)), strict)
            )
        elif offset < 0 or (strict and offset == 0):
            return Range(empty=True)
    low, low_strict = max(lows) if lows else (None, False)
    high, high_strict = max(highs) if highs else (None, False)
    if high is None:
        return Range(low, low_strict)
    empty = low is not None and (low > -high or (low == -high and (low_strict or high_strict)))
    return Range(low, low_strict, -high, high_strict, empty)
