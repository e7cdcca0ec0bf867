"""Points that satisfy a list of facts, drawn so that many lie on a boundary."""

import random
from fractions import Fraction
from functools import partial

from tests.soundness.arithmetic import Inconclusive, Undefined, exact
from tests.soundness.evaluator import truth_at, value_at

EDGES = [Fraction(x) for x in "0 0 0 1 1 -1 2 -2 1/2 -1/2".split()]
OTHERS = [Fraction(x) for x in "3 4 5 7 -3 -4 1/3 2/3 1/4 3/4 2/5 3/2 5/2 7/3 9/2 -2/3 -3/2 -7/3".split()]


def draw(names, facts, rng):
    """A point for `names` and the names in `facts` at which every fact holds, or None if none turned up."""
    every = sorted(set(names).union(*[fact.free for fact in facts]))
    for _ in range(6):
        rng.shuffle(every)
        point = {}
        for name in sorted(every, key=lambda name: name.endswith(("[]", "()"))):
            due = [fact for fact in facts if name in fact.free and fact.free <= {*point, name}]
            options = _options(name, due, point, rng)
            value = next((value for value in options if satisfies(due, {**point, name: value})), None)
            if value is None:
                break
            point[name] = value
        else:
            return point if satisfies([fact for fact in facts if not fact.free], point) else None
    return None


def satisfies(facts, point):
    try:
        return all(truth_at(fact, point, budget=3000) for fact in facts)
    except Inconclusive:
        return False


def _options(name, due, point, rng):
    if name.endswith("()"):
        shift = rng.choice(OTHERS)
        yield lambda *args: _generic(shift, args)
        return
    edges, others = rng.sample(EDGES, len(EDGES)), rng.sample(OTHERS, len(OTHERS))
    pool = list(dict.fromkeys(edges + others if rng.random() < 0.5 else others + edges))
    if name.endswith("[]"):
        each = [fact for fact in due if fact.op == "forall"]
        allowed = [value for value in pool if satisfies(each, {**point, name: lambda *_, value=value: value})] or pool
        for width in rng.sample([1, 2, 3, 30, 30], 5) * 3:
            yield Data(rng.sample(allowed, min(width, len(allowed))), rng.random())
        return
    tight = [value for fact in due if (value := _tight(fact, name, point)) is not None]
    near = [value + shift for value in tight for shift in (1, -1, Fraction(1, 3), Fraction(-1, 3))]
    rng.shuffle(near)
    yield from tight + near + pool if rng.random() < 0.4 else pool + tight + near


def _generic(shift, args):
    if not all(map(exact, args)):
        raise Inconclusive("an unknown function of an inexact number")
    return shift + sum((place + 2) * arg**2 + arg for place, arg in enumerate(args))


def _tight(fact, name, point):
    """The value of `name` at which the sides of a relation meet, if they are linear in it."""
    if fact.op not in ("eq", "le", "lt"):
        return None
    try:
        one, two = (value_at(fact.args[0] - fact.args[1], {**point, name: Fraction(x)}, budget=500) for x in (1, 2))
    except (Undefined, Inconclusive):
        return None
    return 1 - one / (two - one) if exact(one) and exact(two) and one != two else None


class Data:
    """Data with a value from `pool` at every index."""

    def __init__(self, pool, seed):
        self.pool, self.seed, self.read = pool, seed, {}

    def __call__(self, *indices):
        if indices not in self.read:
            self.read[indices] = self.pool[_choice(self.seed, indices) % len(self.pool)]
        return self.read[indices]

    def __repr__(self):
        return "{" + ", ".join(f"{list(index)}: {value}" for index, value in sorted(self.read.items())[:12]) + "}"


def _choice(seed, indices):
    return random.Random(repr((seed, indices))).getrandbits(30)


def from_witness(witness):
    """A verdict's witness as a point. Data past the ends of its list is not known."""

    def element(table, *indices):
        if isinstance(table, dict):
            found = table.get(indices if len(indices) > 1 else indices[0])
            table, indices = ([], (1,)) if found is None else (found, ())
        for index in indices:
            if not isinstance(table, list) or not 1 <= index <= len(table):
                raise Inconclusive("data outside the witness")
            table = table[index - 1]
        if isinstance(table, list):
            raise Inconclusive("data with fewer indices than the witness")
        return Fraction(table)

    point = {}
    for name, value in witness.items():
        if isinstance(value, list | dict):
            point[name.removesuffix("[]") + "[]"] = partial(element, value)
        else:
            point[name] = Fraction(value)
    return point


def describe(point):
    return ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
