"""The extra assumptions under which a claim that was not proved would be."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.build import le, ne
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, NONZERO, POSITIVE
from symbayes.kernel.terms import RELATIONS, Term, is_symbol, make, subterms, sym
from symbayes.provers import cases
from symbayes.provers.claims import Prover, Stuck
from symbayes.provers.reduce import after
from symbayes.provers.tidy import written
from symbayes.provers.witnesses import has_point

_MOST, _TRIES = 5, 14


def provisos(context: Context, claim: Term) -> tuple[Term, ...]:
    """Conditions, none of them an equation, that leave a point and suffice for a proof; () if none were found."""
    prover, queue = Prover(), list[tuple[Term, ...]]([()])
    for _ in range(_TRIES):
        if not queue:
            break
        extra = queue.pop()
        inside = context.assume(*extra)
        if inside.contradictory():
            continue
        try:
            prover.prove(inside, claim, splits=0)
        except Unproved as failure:
            if len(extra) < _MOST:
                options = [
                    option
                    for option in _options(inside, claim, failure)
                    if _is_short(option) and not inside.holds(option)
                ]
                queue += [(*extra, option) for option in list(dict.fromkeys(options))[1::-1]]
            continue
        if extra and has_point(inside) and not any(_pins(inside, fact) for fact in extra):
            needed = [
                f for j, f in enumerate(extra) if f.op == "forall" or not context.assume(*extra[j + 1 :]).holds(f)
            ]
            return tuple(needed)
    return ()


def _is_short(condition: Term) -> bool:
    return condition.size < 60 and all(-(10**12) < n.value < 10**12 for n in subterms(condition) if n.op == "num")


def _pins(context: Context, fact: Term) -> bool:
    """Whether a condition leaves one of its names a single value, which would be no proviso but a special case."""
    bounds = [context.signs.bounds(sym(name)) for name in sorted(fact.free) if is_symbol(name)]
    return any(low is not None and low == high for low, high in bounds)


def _options(context: Context, claim: Term, failure: Unproved) -> Iterator[Term]:
    failures = failure.failures if isinstance(failure, Stuck) else [failure]
    goal = after(failure.step, claim) if isinstance(failure, Stuck) else claim
    names = claim.free | context.names
    for condition in [
        f.condition for f in failures if f.condition and f.condition is not goal and f.condition.op != "eq"
    ]:
        if condition.free <= names:
            yield _plain(context, condition)
        elif condition.op in RELATIONS | {"integer"}:
            indices = sorted(condition.free - names)
            bare = all(
                node.op == "data" or not any(a.op == "sym" and a.value in indices for a in node.args)
                for node in subterms(condition)
            )
            if bare:
                for index in indices:
                    condition = make("forall", (condition,), index)
                yield condition
    for relation in cases.candidates(context, claim, goal, []) if goal.op == "eq" else ():
        yield _plain(context, ne(*relation.args) if relation.op == "eq" else relation)
        if relation.op != "eq":
            yield _plain(context, le(*relation.args[::-1]))


def _plain(context: Context, condition: Term) -> Term:
    """A condition as a person would state it: on its one doubtful factor, with the number on the other side."""
    if condition.op not in RELATIONS:
        return condition
    ring, gap = context.ring, context.rational.form(condition.args[1] - condition.args[0])
    doubtful = [f for f in gap.factors if context.signs.of_factor(f) not in (POSITIVE, NEGATIVE)]
    if len(doubtful) != 1 or (gap.factors[doubtful[0]] % 2 == 0 and condition.op == "le"):
        return condition
    core = ring.from_poly(doubtful[0].poly)
    op, signs = condition.op, context.signs.of_form(core)
    if op == "ne" or gap.factors[doubtful[0]] % 2 == 0:
        op, side = ("ne", 1) if signs & NONZERO == NONZERO else ("lt", 1 if signs & POSITIVE else -1)
    else:
        side = 1 if context.signs.of_form(ring.div(gap, ring.power(core, gap.factors[doubtful[0]]))) == POSITIVE else -1
    poly = {m: a * side for m, a in doubtful[0].poly.items()}
    above = ring.from_poly({m: a for m, a in poly.items() if m and a > 0})
    if not above.scale:
        above = ring.from_poly({0: poly[0]} if 0 in poly else {})
    below = ring.sub(above, ring.from_poly(poly))
    if op == "lt" and context.integers.has_form(core) and below.constant:
        op, below = "le", ring.shift(below, 1)
    if below.constant and len(above.factors) == 1:
        above, below = above.scaled(1 / above.scale), below.scaled(1 / above.scale)
    left, right = written(context, below), written(context, above)
    return ne(right, left) if op == "ne" else make(op, (left, right))
