"""The entry points of the search, and the order in which its methods are tried."""

from __future__ import annotations

from contextlib import suppress

from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.definedness import ANALYTIC
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic
from symbayes.kernel.terms import Term
from symbayes.kernel.theorem import Theorem
from symbayes.provers import conjectures, datasums
from symbayes.provers.claims import Prover
from symbayes.provers.measures import length
from symbayes.provers.provisos import provisos as provisos
from symbayes.provers.reduce import after, binders, chained, rewritten
from symbayes.provers.tidy import tidy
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
        raise Unproved(*failure.why, *refuter.remark, condition=failure.condition) from None


def evaluate(context: Context, term: Term) -> Theorem:
    prover = Prover()
    return prover.with_lemmas(context, term, lambda inside: _evaluate(prover, inside, term))


def _guessed(prover: Prover, context: Context, binder: Term) -> Theorem | None:
    with suppress(Unproved):
        for guess in conjectures.guesses(prover.reducer, context, binder):
            return prover.prove(context, eq(binder, guess))
    return None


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
    if not context.is_defined(short):
        return prover.prove(context, eq(term, short))
    if short is not value:
        try:
            step = chained(context, step, logic.algebra(context, value, short).because("simplify"))
        except Unproved:
            return prover.prove(context, eq(term, short))
    return prover.equation(context, step) if step else logic.decide(context, eq(term, term))
