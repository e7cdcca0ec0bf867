"""Facts worth proving first, because the sign rules can use them but would not find them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import TYPE_CHECKING

from symbayes.kernel.build import eq, le, lt
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic
from symbayes.kernel.terms import ONE, OO, RELATIONS, Term, bind, body_at, is_symbol, make, subterms, sym
from symbayes.kernel.theorem import Theorem
from symbayes.provers.reduce import Body, binders
from symbayes.provers.tidy import written

if TYPE_CHECKING:
    from symbayes.provers.claims import Prover


def candidates(
    prover: Prover, context: Context, failures: Sequence[Unproved], claim: Term, goal: Term
) -> Iterator[Theorem]:
    """Proved lemmas that are not yet among the facts."""
    conditions = [f.condition for f in failures if f.condition is not None and f.condition.op != "eq"]
    for source in (
        _pinned(context, goal),
        _reduced_facts(prover, context),
        _signed_sums(prover, context, conditions, claim),
        _squares(prover, context, conditions, goal),
    ):
        for attempt in source:
            if attempt.claim not in context.facts:
                yield attempt


def _pinned(context: Context, goal: Term) -> Iterator[Theorem]:
    """An equation that follows from two inequalities, which the normal form can then use."""
    for fact in context.facts:
        if fact.op in RELATIONS - {"eq"}:
            for x in [
                *[sym(n) for n in sorted(fact.free) if is_symbol(n)],
                *[a for a in fact.args if a.op == "data"],
            ]:
                low, high = context.signs.bounds(x)
                if low is not None and low == high and not context.rational.form(x).constant:
                    yield logic.decide(context, eq(x, low))
            gap = context.rational.form(fact.args[1] - fact.args[0]) if fact.op == "le" else None
            if gap and gap.scale and context.holds(eq(*fact.args)):
                yield logic.decide(context, eq(*fact.args))


def _restated(prover: Prover, context: Context, proof: Theorem) -> Theorem | None:
    """A proved relation again, with its sums reduced."""
    steps = [prover.reducer.reduce(context, side) for side in proof.claim.args]
    if not any(steps):
        return None
    try:
        back = [logic.symmetric(context, prover.equation(context, step)) for step in steps if step]
        new = make(
            proof.claim.op,
            tuple(step.right if step else side for step, side in zip(steps, proof.claim.args, strict=True)),
        )
        return logic.transfer(context, logic.rewrite(context, new, *back), proof)
    except Unproved:
        return None


def _reduced_facts(prover: Prover, context: Context) -> Iterator[Theorem]:
    for fact in context.facts:
        if fact.op not in RELATIONS or not binders(fact) or fact.args[0] is fact.args[1]:
            continue
        hypothesis = any(fact in earlier.args for earlier in context.facts if earlier.op == "and")
        if not hypothesis and (found := _restated(prover, context, logic.assumption(context, fact))):
            yield found


def _signed_sums(prover: Prover, context: Context, conditions: list[Term], claim: Term) -> Iterator[Theorem]:
    """The sign of a sum as it was written, which linearity would hide."""
    if any("Sum" in condition.ops for condition in conditions):
        for total in subterms(claim):
            if total.op == "Sum" and total.free <= claim.free and "data" in total.ops and total.args[0].op != "data":
                relation = next((r for r in (lt(0, total), le(0, total)) if context.holds(r)), None)
                if relation and (found := _restated(prover, context, logic.decide(context, relation))):
                    yield found


def _squares(prover: Prover, context: Context, conditions: list[Term], goal: Term) -> Iterator[Theorem]:
    """Cauchy-Schwarz, for two sums in a missing condition: a weighted sum of squares about the mean is not negative."""
    names = goal.free | context.names
    sums = [node for condition in conditions for node in subterms(condition, bodies=False) if node.op == "Sum"]
    distinct = {
        context.rational.atom(s): s for s in sums if s.free <= names and s.args[2] is not OO and "data" in s.ops
    }
    for second, first in list(permutations(distinct.values(), 2))[:20]:
        body, ring = Body(context, second), context.ring
        if second.args[1:] != first.args[1:] or body.name in first.free or not body.context.holds(le(0, body.term)):
            continue
        middle = body.context.normal.form(body_at(first, body.x))
        if not middle.scale or not body.form.scale:
            continue
        weight = written(body.context, ring.div(ring.power(middle, 2), body.form))
        entry = written(body.context, ring.div(body.form, middle))
        total = bind("Sum", body.name, weight, *second.args[1:])
        if body.context.is_defined(weight * entry) and context.holds(lt(0, total)):
            square = (entry - first / total) ** 2
            spread = bind("Sum", body.name, square if weight is ONE else weight * square, *second.args[1:])
            if context.holds(le(0, spread)):
                proof = logic.decide(context, le(0, spread)).because("a sum of squares")
                if found := _restated(prover, context, proof):
                    yield found
