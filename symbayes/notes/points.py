"""Ordinary points: inside the domain and off its boundary, with no two values alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from random import Random

from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import Term, num, substitute, subterms
from symbayes.notes.conventions import CHANCES, COUNTS, complemented
from symbayes.notes.estimate import Estimator, Point, agree
from symbayes.syntax.tex.names import letter_of

ENTRIES = 7  # of each datum, before they repeat
_Value = Fraction | tuple[Fraction, ...]


def _pool(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


# Each kind of value: simple ones, to show to people, and ones that make no coincidences.
_WHOLE = _pool("2 3 4 5"), _pool("2 3 4 5 6")
_CHANCE = _pool("1/3 1/4 2/3 3/4 1/5"), _pool("3/13 5/17 7/19 4/11 9/23 12/19 17/29 13/31")
_REAL = _pool("2 3 1/2 4 5 3/2"), _pool("17/13 19/11 23/17 29/13 31/19 37/23 41/17 43/29 47/19 53/31 59/23 61/37")
_WIDE = (
    _pool("0 1 1 1 0"), _pool("1 2"), _pool("6 7 8 9 11 13"), _pool("17 25 40 120 1500"), _pool("1/10 1/12 1/15 1/20"),
    _pool("-1/3 -2/5 -3/2 -2 -3 -7"), _pool("9/10 19/20 11/10 1/200"), _CHANCE[0], _REAL[0], _REAL[1],
)  # fmt: skip


def satisfies(estimate: Estimator, fact: Term, strictly: bool = False) -> bool:
    if fact.op == "forall":
        names, body = quantified(fact)
        cases = (substitute(body, dict.fromkeys(names, num(index))) for index in range(1, ENTRIES + 1))
        return all(satisfies(estimate, case, strictly) for case in cases)
    if fact.op == "and":
        return all(satisfies(estimate, part, strictly) for part in fact.args)
    first, *others = map(estimate, fact.args)
    if fact.op == "integer":
        return not math.isnan(first) and abs(first - round(first)) < 1e-9
    same = [agree(first, other, 1e-11) for other in others]
    if fact.op in ("eq", "member"):
        return any(same)
    if fact.op == "ne":
        return same[0] is False
    return first < others[0] if same[0] is False else bool(same[0]) and fact.op == "le" and not strictly


class Sampler:
    """Finds points for the names of some terms, under as many of `facts` as can hold together, the earlier first."""

    def __init__(
        self, terms: Sequence[Term], facts: Sequence[Term], stated: Iterable[Term], tick: Callable[[], object]
    ) -> None:
        self.tick = tick
        free = frozenset().union(*[term.free for term in (*terms, *facts)])
        self.names = sorted(name for name in free if not name.endswith("()"))
        bodies = [quantified(fact)[1] for fact in facts]
        self.whole = {
            name
            for body in bodies
            if body.op == "integer" and body.args[0].op in ("sym", "data")
            for name in _own(body.args[0])
        }
        complements = filter(None, (complemented(node) for term in terms for node in subterms(term)))
        self.chances = {name for chance in complements for name in _own(chance)}
        costly = [fact for fact in facts if not fact.ops.isdisjoint(("Integral", "Limit", "Derivative", "oo"))]
        facts = [fact for fact in facts if fact not in costly]
        self.conditions = [(fact, True) for fact in facts]  # each fact, and whether to stay off its boundary
        point = self.point(0)
        if point is None:
            self.conditions, point, firm = [], self._start(Random(0), False), set(stated)
            for fact in facts:
                for strictly in (True, False) if fact in firm else (True,):
                    if found := self._settle(dict(point), [*self.conditions, (fact, strictly)], Random(0), False):
                        self.conditions.append((fact, strictly))
                        point = found
                        break
        self.first: Point = point
        self.facts = [fact for fact, _ in self.conditions]
        self.facts += [fact for fact in costly[:8] if satisfies(Estimator(point), fact)]

    def point(self, seed: int, simple: bool = False) -> Point | None:
        random = Random(seed)
        return self._settle(self._start(random, simple), self.conditions, random, simple)

    def _start(self, random: Random, simple: bool) -> dict[str, _Value]:
        point: dict[str, _Value] = {}
        for name in self.names:
            pool = self._usual(name, simple)
            unused = [value for value in pool if value not in point.values()]
            point[name] = _drawn(name, pool if "[" in name else unused[: 2 if simple else None] or pool, random)
        return point

    def _usual(self, name: str, simple: bool) -> Sequence[Fraction]:
        letter = letter_of(name)
        if name in self.whole or (letter in COUNTS and name not in self.chances):
            return _WHOLE[not simple]
        return (_CHANCE if name in self.chances or letter in CHANCES else _REAL)[not simple]

    def _settle(
        self, point: dict[str, _Value], conditions: Sequence[tuple[Term, bool]], random: Random, simple: bool
    ) -> Point | None:
        """Change one value at a time, keeping each change that breaks no more conditions than it mends."""
        estimate = Estimator(point)
        broken = [item for item in conditions if not satisfies(estimate, *item)]
        for attempt in range(150):
            if not broken:
                return point
            self.tick()
            fact = random.choice(broken)[0]
            names = [name for name in self.names if name in fact.free]
            if not names:
                return None
            name = random.choice(names)
            pool = self._usual(name, simple) if attempt < 4 or random.random() < 0.3 else random.choice(_WIDE)
            trial = {**point, name: _drawn(name, pool, random)}
            if fact.op == "eq":
                trial[name] = _root(fact, trial, name)
            elif (body := quantified(fact)[1]).op == "member":
                values = [Estimator(point)(value) for value in body.args[1:]]
                trial[name] = _drawn(
                    name, [Fraction(v).limit_denominator() for v in values[1:] + values if v == v] or pool, random
                )
            estimate = Estimator(trial)
            still = [
                item
                for item in conditions
                if (not satisfies(estimate, *item) if name in item[0].free else item in broken)
            ]
            if len(still) <= len(broken) or random.random() < 0.05:
                point, broken = trial, still
        return None


def _own(variable: Term) -> list[str]:
    return [variable.value + "[]" * (variable.op == "data")]


def _drawn(name: str, pool: Sequence[Fraction], random: Random) -> _Value:
    if "[" not in name:
        return random.choice(pool)
    shuffled = random.sample(pool, len(pool))
    return tuple(shuffled[index % len(pool)] for index in range(ENTRIES))


def _root(equation: Term, point: Point, name: str) -> _Value:
    """The value of a symbol, or of a datum's first entry, that solves an equation if that is linear in it."""
    old = point[name]

    def changed(value: Fraction) -> _Value:
        return (value, *old[1:]) if isinstance(old, tuple) else value

    at_one, at_two = (
        Estimator({**point, name: changed(Fraction(x))})(equation.args[0] - equation.args[1]) for x in (1, 2)
    )
    if not abs(at_one - at_two) > 1e-12:
        return old
    return changed(Fraction(1 + at_one / (at_one - at_two)).limit_denominator(10**7))
