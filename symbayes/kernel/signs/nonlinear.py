"""The sign of a nonlinear polynomial, by taking one atom at a time to its bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from math import comb
from typing import TYPE_CHECKING

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.ring import NOUGHT, Atom, Factor, Form, constant
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    flipped,
    of_power,
    of_product,
    of_sum,
    settled,
)
from symbayes.kernel.terms import HALF, ZERO, Term, apply

if TYPE_CHECKING:
    from symbayes.kernel.signs.oracle import Signs

Bound = tuple[Form, bool]  # a value, and whether it is never reached
_BUDGET, _DEPTH = 60, 4  # counted, not timed, so that verdicts repeat


class Search:
    """One attempt at one polynomial."""

    def __init__(self, signs: Signs, budget: int = _BUDGET) -> None:
        self.signs, self.ring = signs, signs.ring
        self.budget, self.depth = budget, 0
        self.found: dict[Factor, int] = {}

    def sign(self, factor: Factor, known: int) -> int:
        if factor in self.found:
            return self.found[factor]
        self.found[factor] = known
        if self.depth >= _DEPTH or len(factor.poly) > 150 or factor.degree > 16 or not self._promising(factor):
            return known
        self.depth += 1
        try:
            for signs in self._attempts(factor):
                known &= signs
                self.budget -= 1
                if settled(known) or self.budget <= 0:
                    break
        except Unproved:
            pass
        self.depth -= 1
        self.found[factor] = known
        return known

    def _promising(self, factor: Factor) -> bool:
        if self.budget <= 0:
            return False
        if factor.degree > 1 or any(atom.term.op in ("Abs", "pow", "exp") for atom in factor.atoms):
            return True
        return any(m % polynomials.FIELD > 1 for poly, _ in self.signs.constraints for m in poly)

    def _of(self, form: Form) -> int:
        return self.signs.of_form(form, self)

    def _attempts(self, factor: Factor) -> Iterator[int]:
        ring = self.ring
        plans = []
        for atom in factor.atoms:
            parts = polynomials.collect(factor.poly, atom.variable)
            lows, highs = self._bounds(atom)
            free = not lows and not highs and not any(other.term.args for other in factor.atoms)
            if free and max(parts) % 2 and parts[max(parts)].keys() == {0}:
                return  # it runs from minus to plus infinity
            ties = sum(not bound.constant for bound, _ in lows + highs)
            plans.append(((not atom.term.args, -ties, -len(highs), max(parts), repr(atom.term)), atom, lows, highs))
        for _, atom, lows, highs in sorted(plans, key=lambda plan: plan[0]):
            c = ring.coefficients(factor.poly, atom)
            if square := _square_of(self.signs, atom):
                yield self._with_root(c, square, self.signs.of_factor(atom))
            if atom.term.op == "exp" and len(c) == 2:
                yield self._with_exponential(c, atom.term.args[0])
            for low in lows:
                for high in highs:
                    yield self._between(c, low, high)
            for side, ends in ((1, lows), (-1, highs)):
                for end, strict in ends:
                    yield self._beyond([part.scaled(side**j) for j, part in enumerate(self.ring.about(c, end))], strict)
            if len(c) == 3 and (lead := self._of(c[2])) in (POSITIVE, NEGATIVE):
                gap = self._of(ring.sub(ring.mul((c[0], c[2])).scaled(4), ring.power(c[1], 2)))
                yield ANY if gap & NEGATIVE else lead | gap & NULL
            elif not any(part.scale for part in c[1::2]):
                yield self._beyond(c[::2], not self.signs.of_factor(atom) & NULL)
        levels: dict[int, polynomials.Poly] = {}
        for monomial, coefficient in factor.poly.items():
            levels.setdefault(monomial % polynomials.FIELD, {})[monomial] = coefficient
        if len(levels) > 1:  # the terms of each degree on their own
            yield reduce(of_sum, [self._of(ring.from_poly(part)) for part in levels.values()])

    def _bounds(self, atom: Atom) -> tuple[list[Bound], list[Bound]]:
        ring, field = self.ring, atom.monomial * polynomials.FIELD
        lows: list[Bound] = []
        highs: list[Bound] = []
        for poly, strict in [*self.signs.constraints, *(self.signs.about(atom) if atom.term.args else ())]:
            if len(poly.keys() - {0}) > 1 and max(m & field for m in poly) == atom.monomial:
                rest, slope = ring.coefficients({m: a for m, a in poly.items() if a}, atom)
                side = self.signs.of_form(slope, self) if slope.constant or self.depth < 2 else ANY
                if side in (POSITIVE, NEGATIVE):
                    (lows if side == POSITIVE else highs).append((ring.div(rest, slope).scaled(-1), strict))
        found = self.signs.range({atom.monomial: 1})
        for ends, end, strict in ((lows, found.low, found.low_strict), (highs, found.high, found.high_strict)):
            if end is not None:
                ends.append((constant(end), strict))
        return lows, highs

    def _beyond(self, c: list[Form], strict: bool) -> int:
        """The sign of a polynomial in u, for u >= 0, or u > 0 if strict."""
        signs = NULL
        for j in reversed(range(len(c))):
            signs = of_sum(signs, of_product(self._of(c[j]), POSITIVE if strict or not j else NONNEGATIVE))
            if signs == ANY:
                break
        return signs

    def _between(self, c: list[Form], low: Bound, high: Bound) -> int:
        """On an interval, a polynomial is a weighted mean of its Bernstein coefficients."""
        ring, top = self.ring, len(c) - 1
        width = ring.sub(high[0], low[0])
        scaled = [ring.mul((part, ring.power(width, j))) for j, part in enumerate(self.ring.about(c, low[0]))]
        signs, ends = NULL, []
        for j in (0, top, *range(1, top)):
            ends.append(self._of(ring.add([scaled[i].scaled(comb(top - i, j - i)) for i in range(j + 1)])))
            if (signs := of_sum(signs, ends[-1])) == ANY:
                return ANY
        reached = (not low[1] and ends[0] & NULL) or (not high[1] and ends[1] & NULL)
        return signs | NULL if reached else signs

    def _with_exponential(self, c: list[Form], exponent: Term) -> int:
        """The sign of a + b * exp(u), where a and b have opposite signs: compare logarithms."""
        side = self._of(c[1])
        if side not in (POSITIVE, NEGATIVE) or self._of(c[0]) != flipped(side):
            return ANY
        sizes = [part.scaled(1 if (side == POSITIVE) == bool(j) else -1) for j, part in enumerate(c)]
        a, b = (ZERO if size.whole == 1 else apply("log", self.ring.term(size)) for size in sizes)
        return of_product(side, self._of(self.signs.rational.form(exponent + b - a)))

    def _with_root(self, c: list[Form], square: Form, root: int) -> int:
        """The sign of a + b * r, where r >= 0 has a known square: compare the squares of the two parts."""
        ring = self.ring
        a, b = (
            ring.add([NOUGHT, *[ring.mul((p, ring.power(square, j))) for j, p in enumerate(c[i::2])]]) for i in (0, 1)
        )
        first, second = self._of(a), of_product(self._of(b), of_power(root, 2))
        if (signs := of_sum(first, second)) != ANY:
            return signs
        gap = self._of(ring.sub(ring.power(a, 2), ring.mul((ring.power(b, 2), square))))
        signs = 0
        if gap & POSITIVE:
            signs |= first & NONZERO
        if gap & NEGATIVE:
            signs |= second & NONZERO
        if gap & NULL:
            signs |= NULL | (first & second & NONZERO)
        return signs


def _square_of(signs: Signs, atom: Atom) -> Form | None:
    term = atom.term
    if term.op == "Abs":
        return signs.ring.power(signs.rational.form(term.args[0]), 2)
    return signs.rational.form(term.args[0]) if term.op == "pow" and term.args[1] is HALF else None
