"""Points that satisfy some assumptions: first those on and near the boundary, then random ones.

Every coordinate is a float or an integer exactly, so that code and formula get the very same input.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any

from flint import fmpq

from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import RELATIONS, Term, body_at, make, num, substitute, subterms, sym
from symbayes.syntax.text import show_conditions

Point = dict[str, Any]  # a Fraction for a symbol, and a list of them for data
NEAR = Fraction(1, 2**20)  # how close an edge value comes to a boundary that is excluded
REACH = 60  # how far values go where no assumption bounds them
ATTEMPTS = 30  # draws for each point that is wanted


class Region:
    """The points at which `facts` hold, in the free names of `facts` and `formula`."""

    def __init__(self, formula: Term, facts: Sequence[Term]) -> None:
        self.formula, self.facts = formula, facts
        names = sorted(formula.free.union(*[fact.free for fact in facts]))
        self.data = [name[:-2] for name in names if name.endswith("[]")]
        self.symbols = [name for name in names if not name.endswith("[]")]
        if any(len(node.args) > 1 for node in subterms(formula) if node.op == "data"):
            raise InputError("a comparison draws data with one index only")

    def points(self, count: int, seed: int) -> Iterator[Point]:
        """Up to `count` distinct points. The first half have every coordinate at an edge or a simple value."""
        random, seen, typical = Random(seed), set[str](), False
        for attempt in range(ATTEMPTS * count):
            edges = 1.0 if len(seen) < count // 2 and attempt < 3 * count else random.choice((0, 0, 0.4))
            point = self._draw(random, edges)
            typical |= point is not None and not edges
            if point is not None and (key := repr(sorted(point.items()))) not in seen:
                seen.add(key)
                yield point
                if len(seen) == count:
                    return
        if not typical:  # a few special points, such as 0 and 1, would pass much wrong code
            where = f"at which {', '.join(show_conditions(self.facts))}"
            raise InputError(f"only special points were found {where}" if seen else f"no point was found {where}")

    def _draw(self, random: Random, edges: float) -> Point | None:
        point: Point = {}
        plain = [fact for fact in self.facts if fact.op != "forall"]
        try:
            for name in random.sample(self.symbols, len(self.symbols)):
                point[name] = _value(name, plain, point, random, edges)
            entry_facts = [self._entry_fact(fact) for fact in self.facts if fact.op == "forall"]
            for name in self.data:
                size = self._length(name, point)
                point[name] = [_value(f"#{name}", entry_facts, point, random, edges) for _ in range(size)]
                for fact in plain:
                    if fact.op == "eq" and size and fact.free <= {*self.symbols, f"{name}[]"} and "data" in fact.ops:
                        point[name] = _fitted(fact, name, point)
            return point if all(_holds(fact, point) for fact in self._ground(point)) else None
        except (Undefined, Unproved):
            return None

    def _entry_fact(self, fact: Term) -> Term:
        """A fact about every entry, with a symbol in place of the entry."""

        def walk(term: Term) -> Term:
            return (
                sym(f"#{term.value}") if term.op == "data" else make(term.op, tuple(map(walk, term.args)), term.value)
            )

        return walk(quantified(fact)[1])

    def _length(self, name: str, point: Point) -> int:
        """The highest index that the formula or a fact reads."""

        def highest(term: Term) -> int:
            if f"{name}[]" not in term.free or term.op == "forall":
                return 0
            if term.op == "data" and term.value == name:
                return int(_exact(term.args[0], point))
            if term.op in ("Sum", "Product"):
                return max(highest(body_at(term, end)) for end in term.args[1:])
            return max(map(highest, term.args))

        size = max(map(highest, (self.formula, *self.facts)))
        if size > 100 * REACH:
            raise Unproved("There are too many data.")
        return size

    def _ground(self, point: Point) -> Iterator[Term]:
        for fact in self.facts:
            names, body = quantified(fact)
            size = min((len(point[name]) for name in self.data if f"{name}[]" in body.free), default=0)
            for indices in product(range(1, size + 1), repeat=len(names)):
                yield substitute(body, dict(zip(names, map(num, indices), strict=True)))


def _exact(term: Term, point: Point) -> Fraction:
    value = value_at(term, point)
    return Fraction(int(value.p), int(value.q)) if type(value) is fmpq else Fraction(float(value))


def _holds(fact: Term, point: Point) -> bool:
    first, *others = (_exact(side, point) for side in fact.args)
    if fact.op == "integer":
        return first.denominator == 1
    return {"lt": first < others[0], "le": first <= others[0], "ne": first != others[0]}.get(fact.op, first in others)


def _value(name: str, facts: Sequence[Term], point: Point, random: Random, edges: float) -> Fraction:
    """A value for one name, given those already drawn."""
    x, known = sym(name), {name, *point}
    whole = any(fact.op == "integer" and fact.args[0] is x for fact in facts)
    low: Any = -math.inf
    high: Any = math.inf
    for fact in facts:
        if name not in fact.free or not fact.free <= known:
            continue
        if fact.op == "member" and fact.args[0] is x:
            return _exact(random.choice(fact.args[1:]), point)
        if fact.op in RELATIONS - {"ne"} and (line := _line(fact, lambda value: {**point, name: value})):
            root, slope = line
            if fact.op == "eq":
                return Fraction(float(root))
            gap = 0 if fact.op == "le" else NEAR if whole else NEAR * (abs(root) or 1)
            low, high = (max(low, root + gap), high) if slope > 0 else (low, min(high, root - gap))
    start = low if low > -math.inf else math.ceil(min(high, 0)) - REACH
    end = high if high < math.inf else math.floor(max(low, 0)) + REACH
    if whole:
        start, end = math.ceil(start), math.floor(end)
    if start > end:
        raise Unproved("The range is empty.")
    if random.random() < edges:
        simple = [start, end, start, end, *([start + 1, end - 1] if whole else [Fraction(1, 2)]), 0, 1, 2, -1]
        return Fraction(float(random.choice([value for value in simple if start <= value <= end])))
    centre = min(max(start, 0), end)  # half of the draws crowd towards zero, over several orders of magnitude
    drawn = random.uniform(start, end)
    drawn = drawn if random.random() < 0.5 else centre + (drawn - centre) * 10 ** random.uniform(-2, 0)
    return Fraction(round(drawn)) if whole else Fraction(round(drawn * 2**32), 2**32)


def _fitted(fact: Term, name: str, point: Point) -> list[Fraction]:
    """Data made to meet a linear equation, such as a total of 1: scaled, and then the last entry solved for."""
    entries: list[Fraction] = point[name]
    if (line := _line(fact, lambda scale: {**point, name: [scale * entry for entry in entries]})) and line[0] > 0:
        whole = all(entry.denominator == 1 for entry in entries) and line[0] * max(map(abs, entries)) > 1
        grid = 1 if whole else 2**32
        entries = [Fraction(round(entry * line[0] * grid), grid) for entry in entries]
    line = _line(fact, lambda last: {**point, name: [*entries[:-1], last]})
    return [*entries[:-1], Fraction(float(line[0]))] if line else entries


def _line(fact: Term, at: Callable[[Fraction], Point]) -> tuple[Fraction, Fraction] | None:
    """Where the right side less the left is zero, and its slope, if it is linear along the points `at`."""
    try:
        gaps = [_exact(fact.args[1] - fact.args[0], at(Fraction(x))) for x in (0, 1, 3)]
    except (Undefined, Unproved):
        return None
    slope = gaps[1] - gaps[0]
    return (-gaps[0] / slope, slope) if slope and gaps[2] - gaps[0] == 3 * slope else None
