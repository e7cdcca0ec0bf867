"""The entry points of the search, and the order in which its methods are tried."""

from __future__ import annotations

from contextlib import suppress

from symbayes.kernel.build import eq, integer, le, lt, plus
from symbayes.kernel.context import Context
from symbayes.kernel.definedness import ANALYTIC
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic
from symbayes.kernel.terms import RELATIONS, Term, apply, make, replace, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.provers import conjectures, datasums
from symbayes.provers.claims import Prover
from symbayes.provers.measures import length
from symbayes.provers.provisos import provisos as provisos
from symbayes.provers.reduce import after, binders, chained, rewritten
from symbayes.provers.tidy import tidy, written
from symbayes.provers.witnesses import Refuter


def prove(context: Context, claim: Term) -> Theorem:
    return Prover().prove(context, claim)


def refute(context: Context, claim: Term) -> Theorem:
    refuter = Refuter(Prover(), context, claim)
    if found := refuter.quick() or refuter.thorough():
        return found
    raise Unproved("No counterexample to ", claim, " was found.")


def decide(context: Context, claim: Term) -> Theorem:
    """The cheap attempts at a proof and at a counterexample come before the costly ones."""
    prover = Prover()
    refuter = Refuter(prover, context, claim)
    if claim.ops & {"Sum", "Product"} and ANALYTIC.isdisjoint(claim.ops) and (found := refuter.glance()):
        return found
    try:
        return prover.direct(context, claim)
    except Unproved:
        if found := refuter.quick():
            return found
    try:
        return prover.prove(context, claim)
    except Unproved as failure:
        if found := refuter.thorough():
            return found
        raise Unproved(*[_readable(context, part) for part in failure.why], condition=failure.condition) from None


def _readable(context: Context, part: str | Term) -> str | Term:
    """A part of a message, written out again if it comes from a normal form."""
    if isinstance(part, str) or not any(
        n.op == "num" and n.value < 0 or str(n.value)[0] == "#" for n in subterms(part)
    ):
        return part
    with suppress(Unproved):
        sides = [written(context, context.rational.form(x)) for x in (part.args if part.op in RELATIONS else (part,))]
        return make(part.op, tuple(sides)) if part.op in RELATIONS else sides[0]
    return part


def evaluate(context: Context, term: Term) -> Theorem:
    prover = Prover()
    return prover.with_lemmas(context, term, lambda inside: _evaluate(prover, inside, term))


def _guessed(prover: Prover, context: Context, binder: Term) -> Theorem | None:
    with suppress(Unproved):
        for guess in conjectures.guesses(prover.reducer, context, binder):
            return prover.prove(context, eq(binder, guess))
    return None


def _without_reciprocals(context: Context, term: Term) -> Term:
    """Write 1/gamma(x + 1 - k) as ff(x, k)/gamma(x + 1): a gamma at a pole has no value, even as a divisor."""

    def change(node: Term) -> Term | None:
        if node.op != "rgamma":
            return None
        parts = node.args[0].args if node.args[0].op == "add" else node.args
        count = plus(*[part.args[0] for part in parts if part.op == "neg"])
        top = plus(node.args[0], count, -1) if context.holds(integer(count)) else None
        if top is not None and context.holds(lt(-1, top := tidy(context, top))) and context.holds(le(0, count)):
            return apply("ff", top, count) / apply("gamma", plus(top, 1))
        return 1 / apply("gamma", node.args[0])

    return replace(term, change) if "rgamma" in term.ops else term


def _evaluate(prover: Prover, context: Context, term: Term) -> Theorem:
    step, failures = prover.reducer.obstacles(context, term)
    guessed = [_guessed(prover, context, binder) for binder in binders(after(step, term))]
    step = chained(context, step, rewritten(context, after(step, term), guessed))
    value = after(step, term)
    for binder in binders(value):
        if not ANALYTIC.isdisjoint(binder.ops) or not datasums.holds_data(binder.args[0], binder.value):
            if binder.op in ("Sum", "Product") and context.rational.indices(binder) is not None:
                continue
            raise failures[-1] if failures else Unproved("No closed form was found for ", binder, ".")
    short = tidy(context, value, always=True)
    if length(value) * 1.2 < length(short) and context.is_defined(value):
        short = value
    short = _without_reciprocals(context, short)
    if not context.is_defined(short):
        return prover.prove(context, eq(term, short))
    if short is not value:
        try:
            step = chained(context, step, logic.algebra(context, value, short).because("simplify"))
        except Unproved:
            return prover.prove(context, eq(term, short))
    return prover.equation(context, step) if step else logic.decide(context, eq(term, term))
