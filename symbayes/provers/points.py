"""Points that satisfy a context's facts, the simplest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from math import ceil, floor
from random import Random

from flint import fmpq

from symbayes.kernel.algebra.ring import fraction
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import Undefined
from symbayes.kernel.facts import quantified
from symbayes.kernel.refutation import Point, Probe
from symbayes.kernel.terms import RELATIONS, Number, Term, is_data, subterms, sym
from symbayes.provers import forms

_F = Fraction
_PLAIN = "0 1 2 1/2 -1 3 1/3 -1/2 4 3/2 2/3 -2 5 1/4 3/4 5/2 6 -3 -3/2 1/10 7 9/10 10 1/100"
SIMPLE: tuple[Number, ...] = tuple(_F(text) if "/" in text else int(text) for text in _PLAIN.split())
_LISTED = 7  # entries of data that a point gives one by one


class Points:
    """`hints` are terms whose zeros are worth trying: they are where some condition changes."""

    def __init__(self, context: Context, terms: Sequence[Term], hints: Sequence[Term] = ()) -> None:
        self.context = context
        names = context.names.union(*[term.free for term in terms])
        whole = {fact.args[0].value for fact in context.facts if fact.op == "integer" and fact.args[0].op == "sym"}
        defined = {fact.args[0].value for fact in context.facts if fact.op == "eq" and fact.args[0].op == "sym"}
        self.names = sorted(names, key=lambda name: (name in defined, is_data(name), name not in whole, name))
        self.whole, self.hints = whole, list(hints)
        self._terms = [*terms, *context.facts]
        self._due = [
            [f for f in context.facts if name in f.free and f.free <= set(self.names[: j + 1])]
            for j, name in enumerate(self.names)
        ]
        self._found: dict[Point, tuple[list[Point], Iterator[Point]]] = {}
        self._roots: dict[tuple[str, Term], list[Term]] = {}
        self.effort = 0

    def option(self, prefix: Point, level: int, rank: int) -> Point | None:
        """The prefix, extended by the rank-th simplest value that the next name may take."""
        if prefix not in self._found:
            self._found[prefix] = ([], self._extensions(prefix, level))
        found, more = self._found[prefix]
        found += islice(more, max(0, rank + 1 - len(found)))
        return found[rank] if rank < len(found) else None

    def _extensions(self, prefix: Point, level: int) -> Iterator[Point]:
        name = self.names[level]
        for rows in (
            self._tables(prefix, name) if is_data(name) else (((name, (), v),) for v in self._values(prefix, level))
        ):
            self.effort += 1
            if self.allows(prefix + rows, self._due[level]):
                yield prefix + rows
            elif is_data(name) and (point := self._balanced(prefix + rows, level)):
                yield point

    def _balanced(self, point: Point, level: int) -> Point | None:
        """The point with the first entry of its last data changed to fit an equation, such as a total of 1."""
        name = self.names[level]
        others = tuple(row for row in point if row[:2] != (name, (1,)))
        for fact in (fact for fact in self._due[level] if fact.op == "eq"):
            try:
                at = [
                    Probe((*others, (name, (1,), v)), self.context.ring.tick).value(fact.args[0] - fact.args[1])
                    for v in (1, 2)
                ]
            except (Unproved, Undefined):
                continue
            if type(at[0]) is type(at[1]) is fmpq and at[0] != at[1]:
                solved = (*others, (name, (1,), fraction(1 - at[0] / (at[1] - at[0]))))
                return solved if self.allows(solved, self._due[level]) else None
        return None

    def allows(self, point: Point, facts: Sequence[Term]) -> bool:
        self.context.ring.tick()
        return not facts or all(map(Probe(point, self.context.ring.tick).satisfies, facts))

    def _values(self, prefix: Point, level: int) -> Iterator[Number]:
        name, seen = self.names[level], set[Number]()

        def candidates() -> Iterator[Number]:
            yield from SIMPLE[:6]
            gaps = [f.args[1] - f.args[0] for f in self._due[level] if f.op in RELATIONS]
            gaps += [f.args[0] - value for f in self._due[level] if f.op == "member" for value in f.args[1:]]
            roots = self.roots(prefix, name, gaps + self.hints)
            if roots and (low := self.context.signs.bounds(sym(name))[0]) is not None:
                roots.append(low)
            yield from self.around(roots)
            yield from SIMPLE[6:]
            for end in self.context.signs.bounds(sym(name)):
                yield from self.around([] if end is None else [end])

        low, high = self._ends(name)
        for value in candidates():
            if (low is not None and value < low) or (high is not None and value > high):
                continue
            if value not in seen and (name not in self.whole or value.denominator == 1):
                seen.add(value)
                yield value

    def _ends(self, name: str) -> tuple[Number | None, Number | None]:
        """Bounds that facts give a name outright, which spare most evaluations."""
        plain = [fact.args for fact in self.context.facts if fact.op in ("lt", "le") and fact.size == 3]
        lows = [left.value for left, right in plain if left.op == "num" and right.value == name]
        highs = [right.value for left, right in plain if right.op == "num" and left.value == name]
        return max(lows, default=None), min(highs, default=None)

    @staticmethod
    def around(roots: list[Number]) -> list[Number]:
        ordered = sorted(set(roots))
        between = [
            a + (b - a) * share for share in (_F(1, 2), _F(1, 3)) for a, b in zip(ordered, ordered[1:], strict=False)
        ]
        return [
            *roots,
            *[f(r) + d for r in roots for f, d in ((floor, 1), (ceil, -1))],
            *between,
            *[r + d for d in (_F(1, 2), _F(-1, 2), 2, -2) for r in roots],
        ]

    def roots(self, prefix: Point, name: str, terms: Sequence[Term]) -> list[Number]:
        """The rational values of a name at which one of the terms is zero, given the other names."""
        ring, found, probe = self.context.ring, [], Probe(prefix, self.context.ring.tick)
        plain = self.context.root.rational
        for term in terms:
            if name not in term.free:
                continue
            try:
                if (name, term) not in self._roots:
                    roots = [forms.root(ring, factor, ring.atom(sym(name))) for factor in plain.form(term).factors]
                    self._roots[name, term] = [ring.term(root) for root in roots if root is not None]
                found += [value for root in self._roots[name, term] if type(value := probe.value(root)) is fmpq]
            except (Unproved, Undefined):
                continue
        return [fraction(value) for value in found]

    def _tables(self, prefix: Point, name: str) -> Iterator[Point]:
        """Constant data, then data with one entry apart, then data with no pattern."""
        rank = next(len(n.args) for t in self._terms for n in subterms(t) if n.op == "data" and n.value + "[]" == name)
        known = {row[0] for row in prefix} | {name}
        facts = [f for f in self.context.facts if f.op == "forall" and name in f.free and f.free <= known]
        listed = [v for f in facts for n in subterms(quantified(f)[1]) if n.op == "num" for v in self.around([n.value])]
        pool = list(
            islice((v for v in dict.fromkeys([*SIMPLE, *listed]) if self.allows((*prefix, (name, (), v)), facts)), 7)
        )
        cells = list(product(range(1, (_LISTED if rank == 1 else 3) + 1), repeat=rank))
        for j, value in enumerate(pool):
            yield ((name, (), value),)
            for other in pool[:j][:2]:
                yield (name, (), other), (name, cells[0], value)
            if j in (1, 3, 6) or j == len(pool) - 1:
                for seed in (1, 2):
                    random = Random(f"{name}{j}{seed}")
                    yield (name, (), value), *[(name, cell, random.choice(pool[: j + 1])) for cell in cells]

    def simplest(self) -> Iterator[Point]:
        """Points in order of the sum of their values' ranks."""

        def within(prefix: Point, level: int, total: int) -> Iterator[Point]:
            if level == len(self.names):
                yield prefix
                return
            for rank in (total,) if level == len(self.names) - 1 else range(total + 1):
                extended = self.option(prefix, level, rank)
                if extended is None or self.effort > limit:
                    return
                yield from within(extended, level + 1, total - rank)

        limit = self.effort + 6_000
        for total in range(40 if self.names else 1):
            yield from within((), 0, total)

    def guessed(self) -> Point | None:
        """A point that suits the usual assumptions, if it suits these: no search is made."""
        point: list[tuple[str, tuple[int, ...], Number]] = []
        for level, name in enumerate(self.names):
            if is_data(name):
                point += [
                    (name, (), 1),
                    (name, (1,), 1 + level),
                    (name, (2,), 3 + level),
                    (name, (1, 2), 2),
                    (name, (2, 1), 5),
                ]
            else:
                point.append((name, (), 2 if name in self.whole else _F(1, 3 + level)))
        return tuple(point) if self.allows(tuple(point), self.context.facts) else None

    def scattered(self, seed: int, edge: int | None = None, fixed: Point = ()) -> Point | None:
        """A point with no pattern, at which name number `edge` takes one of its first values."""
        random = Random(seed)
        for _ in range(12):
            point: Point | None = ()
            for level, name in enumerate(self.names):
                rows = tuple(row for row in fixed if row[0] == name)
                if rows:
                    point = point + rows if self.allows(point + rows, self._due[level]) else None  # type: ignore[operator]
                else:
                    top = random.randrange(2) if level == edge else random.randrange(2, 5 if name in self.whole else 14)
                    point = next(filter(None, (self.option(point, level, r) for r in range(top, -1, -1))), None)  # type: ignore[arg-type]
                if point is None:
                    break
            else:
                return point
        return None
