"""The search for a counterexample."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from symbayes.kernel import refutation
from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.definedness import ANALYTIC
from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.evaluate import PRECISIONS, Undefined
from symbayes.kernel.refutation import Point, Probe
from symbayes.kernel.rules import calculus, logic
from symbayes.kernel.terms import (
    OO,
    RELATIONS,
    Number,
    Term,
    apply,
    data,
    is_data,
    make,
    subterms,
    sym,
)
from symbayes.kernel.theorem import Theorem
from symbayes.kernel.values import Inexact
from symbayes.provers import forms
from symbayes.provers.claims import Prover, Stuck
from symbayes.provers.points import Points
from symbayes.provers.reduce import Body, after, binders, chained
from symbayes.provers.tidy import tidy, written


def has_point(context: Context) -> bool:
    """False if the facts can be evaluated and yet no point was found."""
    if any(not ANALYTIC.isdisjoint(fact.ops) or fact.ops & {"call", "Sum"} for fact in context.facts):
        return True
    return next(Points(context, []).simplest(), None) is not None


class Refuter:
    def __init__(self, prover: Prover, context: Context, claim: Term) -> None:
        self.prover, self.context, self.claim = prover, context, claim
        self.step: Theorem | None = None
        self.analytic = not ANALYTIC.isdisjoint(claim.ops)
        self._tried: set[Point] = set()
        self._special = 0  # points at which the claim may still be reduced afresh
        self._most = PRECISIONS[1]

    @cached_property
    def points(self) -> Points:
        return Points(self.context, [self.claim])

    def glance(self) -> Theorem | None:
        """One point with no pattern, which costs far less than a failed proof about sums."""
        point = None if "call" in self.claim.ops else self.points.guessed()
        found = self._first([point])
        return found and (self._first(islice(self.points.simplest(), 10)) or self._shrunk([], found))

    def _learn(self) -> None:
        """Take the closed forms and the missing conditions from the attempt at a proof."""
        try:
            self.prover.direct(self.context, self.claim)
        except Stuck as stuck:
            self.step = stuck.step
            conditions = [f.condition for f in stuck.failures if f.condition and f.condition.op in RELATIONS]
            self.points.hints += [c.args[1] - c.args[0] for c in conditions if c.op != "eq"]

    def quick(self) -> Theorem | None:
        if any(name.endswith("()") for name in self.points.names):
            return None
        if self.analytic:
            self._learn()
        self._special = 3
        simplest = self.points.simplest()
        return (
            self._first(islice(simplest, 10))
            or self._shrunk(self.points.scattered(seed) for seed in range(2))
            or self._first(islice(simplest, 10))
        )

    def thorough(self) -> Theorem | None:
        if any(name.endswith("()") for name in self.points.names):
            return None
        self._learn()
        goal = after(self.step, self.claim)
        hints = self.points.hints
        for node in subterms(make("and", (goal, self.claim))):
            if node.op in ("div", "Abs", "sqrt", "log", "gamma", "pow", "binomial", "rf", "ff", "factorial", "beta"):
                hints.append(node.args[1] if node.op == "div" else node.args[0])
        if goal.op in RELATIONS:
            hints.append(goal.args[1] - goal.args[0])
        self.points = points = Points(self.context, [self.claim], list(dict.fromkeys(hints))[:24])
        self._special, count = 30, len(points.names)
        found = (
            self._first(islice(points.simplest(), 150))
            or self._shrunk(
                points.scattered(seed, seed % count if seed > 8 and count else None) for seed in range(2, 9 + 8 * count)
            )
            or self._shrunk(self._far())
        )
        if found is None and "Integral" in goal.ops:
            found = self._by_quadrature([*islice(points.simplest(), 3), points.scattered(1), points.scattered(2)])
        if found is None:
            self._most, self._tried, self._special = PRECISIONS[-1], set(), 2
            found = self._first([*islice(points.simplest(), 1), points.scattered(1)])
        return found

    def _by_quadrature(self, points: list[Point | None]) -> Theorem | None:
        for point in filter(lambda point: point is not None, points):
            with suppress(Unproved):
                return self._refute(point or (), *filter(None, [self.step]))
        return None

    def _far(self) -> Iterator[Point | None]:
        """One name at a time: at the zeros of the hints, around the claim's numbers, and far out."""
        points = self.points
        numbers = [node.value for node in subterms(self.claim) if node.op == "num" and 3 < abs(node.value) < 10**4]
        for name in (name for name in points.names if not is_data(name)):
            for seed in (1, 2):
                others = tuple(row for row in points.scattered(seed) or () if row[0] != name)
                values: list[Number] = points.around(points.roots(others, name, points.hints))
                if seed == 1:
                    values += [n + d for n in numbers for d in (0, 1, 2, -1)] + [2 * n + 1 for n in numbers]
                    values += (
                        [*range(8, 21), 25, 32, 40, 41, 50, 64, 100, 101, 200]
                        if name in points.whole
                        else [10, 100, -10, -100, 10**6, -(10**6)]
                    )
                for value in dict.fromkeys(values):
                    if name not in points.whole or value.denominator == 1:
                        rows = ((name, (), value),)
                        yield (
                            others + rows
                            if points.allows(others + rows, self.context.facts)
                            else points.scattered(seed, fixed=rows)
                        )

    def _first(self, points: Iterable[Point | None]) -> Theorem | None:
        for point in points:
            if point is not None and point not in self._tried:
                self._tried.add(point)
                if found := self._at(point):
                    return found
        return None

    def _shrunk(self, points: Iterable[Point | None], found: Theorem | None = None) -> Theorem | None:
        """The first counterexample, with each value then made as simple as it can be."""
        found = found or self._first(points)
        for level, name in enumerate(self.points.names if found else ()):
            point: Point = found.inputs[1]  # type: ignore[union-attr]
            own = tuple(row for row in point if row[0] == name)
            prefix = tuple(row for earlier in self.points.names[:level] for row in point if row[0] == earlier)
            rest = tuple(row for row in point if row[0] in self.points.names[level + 1 :])
            options = [self.points.option(prefix, level, rank) for rank in range(8)]
            options = options[: options.index(prefix + own)] if prefix + own in options else options
            if name in self.points.whole and 8 < own[0][2] <= 200:
                options += [(*prefix, (name, (), n)) for n in range(8, int(own[0][2]))]
            self._special = max(self._special, 2)
            found = (
                self._first(o + rest for o in options if o and self.points.allows(o + rest, self.context.facts))
                or found
            )
        return found

    def _at(self, point: Point) -> Theorem | None:
        probe = Probe(point, self.context.ring.tick)
        try:
            try:
                return None if probe.truth(self.claim, self._most) else self._refute(point)
            except Undefined:
                return self._refute(point)
            except Inexact:
                return None
            except Unproved as failure:
                if isinstance(failure, TooLarge) and not self.analytic:
                    self._learn()
            if self.step is not None:
                try:
                    return None if probe.truth(self.step.right, self._most) else self._refute(point, self.step)
                except Inexact:
                    return None
                except (Undefined, Unproved):
                    pass
            return self._afresh(point) if self._special > 0 else None
        except Unproved:
            return None

    def _refute(self, point: Point, *steps: Theorem) -> Theorem:
        return refutation.refute(self.context, self.claim, point, *steps)

    def _afresh(self, point: Point) -> Theorem | None:
        """Reduce the claim again with the point's values known, or show that a part of it diverges there."""
        self._special -= 1
        facts = []
        for name, indices, value in point:
            if not is_data(name):
                facts.append(eq(sym(name), value))
            else:
                listed = {row[1]: row[2] for row in point if row[0] == name}
                cells = (
                    [(j,) for j in range(1, 8)]
                    if not indices and all(len(c) < 2 for c in listed)
                    else [indices] * bool(indices)
                )
                facts += [eq(data(name[:-2], *cell), listed.get(cell, value)) for cell in cells]
        here = self.context.assume(*facts)
        step = self.prover.reducer.reduce(here, self.claim)
        if step and ANALYTIC.isdisjoint(step.right.ops):
            try:
                return None if Probe(point, here.ring.tick).truth(step.right, self._most) else self._refute(point, step)
            except Undefined:  # perhaps for want of a divisor: the parts' own values will tell
                parts = [self.prover.reducer.reduce(here, binder) for binder in binders(self.claim)]
                with suppress(Unproved):
                    return self._refute(point, *[self.prover.equation(here, part) for part in parts if part])
        for binder in binders(self.claim):
            if not ANALYTIC.isdisjoint(binder.ops) and (proof := self._diverges(here, binder)):
                return self._refute(point, proof)
        return None

    def _diverges(self, context: Context, binder: Term) -> Theorem | None:
        attempts: list[tuple[Term, int, tuple[Theorem, ...]]] = []
        try:
            if binder.op in ("Limit", "Derivative"):
                attempts.append((binder.args[1], 1, ()))
            else:
                body = Body(context, binder)
                step = self.prover.reducer.reduce(body.context, body.term)
                term = after(step, body.term)
                for inner in binders(body.term) if not ANALYTIC.isdisjoint(term.ops) else ():
                    if proof := self._diverges(body.context, inner):
                        return calculus.nowhere(context, binder, proof)
                if (short := tidy(body.context, term)) is not term:
                    step = chained(body.context, step, logic.algebra(body.context, term, short))
                ends = [(OO, 1)] if binder.op == "Sum" else [(body.low, 1), (body.high, -1)]
                for factor in body.context.rational.form(term).factors if binder.op == "Integral" else ():
                    if (root := forms.root(context.ring, factor, body.atom)) is not None:
                        ends += [(written(context, root), side) for side in (1, -1)]
                attempts += [(end, side, steps) for end, side in ends for steps in ((), (step,)) if None not in steps]  # type: ignore[misc]
                if binder.op == "Sum":
                    size = apply("Abs", body.term)
                    attempts.append(
                        (
                            OO,
                            1,
                            (logic.algebra(body.context, size, written(body.context, body.context.normal.form(size))),),
                        )
                    )
        except Unproved:
            pass
        for end, side, steps in attempts:
            try:
                return calculus.diverges(context, binder, end, side, *steps).because("by comparison with a power")
            except Unproved:
                continue
        return None
