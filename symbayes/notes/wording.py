"""The sentences that go with a proved or a refuted step."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.errors import OutOfTime, Unproved
from symbayes.kernel.terms import BINDERS, ONE, ZERO, Term, Text, make, sym
from symbayes.notes.certify import Proof, Refutation
from symbayes.notes.repairs import Repair
from symbayes.notes.trial import Trial
from symbayes.provers import search
from symbayes.provers.tidy import tidy
from symbayes.questions.explanation import at, listed
from symbayes.syntax.tex.calls import legible, rewrite
from symbayes.syntax.text import sentence, show

RELATIONS = {
    r"\approx": "An approximate or tentative equality",
    r"\sim": "A statement of a law",
    r"\in": "A membership",
    r"\to": "A convergence",
}


def _uses(trial: Trial) -> Text:
    """The definitions, laws and constraints that went into the claim."""
    items = []
    for node, meaning in trial.unfolding.chosen.items():
        if meaning.words or meaning.source:
            items.append(
                meaning.words
                or f"{show(legible(node)).replace('_)', ')')} from line {meaning.source and meaning.source.place.line}"
            )
    items += [f"the equation on line {source.place.line}" for source, _ in trial.constraints if trial.constrained]
    return (" It uses ", *listed(list(dict.fromkeys(items))), ".") if items else ()


def proved(trial: Trial, proof: Proof, reading: Sequence[Term]) -> Text:
    method = sentence(proof.method).removeprefix("Proved: ")
    text: Text = (method[0].upper() + method[1:], *_uses(trial))
    if trial.moving:
        text += (" The sides are proportional in ", *listed(list(map(sym, trial.moving))), ".")
    if reading:
        text += (" It was read as ", reading[0], " against ", reading[1], ".")
    second = {name + ending for name in trial.moving for ending in ("'", "'[]")}
    shown = [fact for fact in proof.conventional if fact.free.isdisjoint(second)]
    parts: list[str | Term] = [f"{show(legible(fact.args[0]))} exists" for fact in shown if fact.op == "eq"]
    if plain := tuple(fact for fact in shown if fact.op != "eq"):
        parts.insert(0, make("and", plain))
    return (*text, " It assumes that ", *listed(parts), ".") if parts else text


def refuted(trial: Trial, found: Refutation) -> Text:
    if not found.values:
        return *at(found.witness), "one side diverges." if found.witness else "One side diverges.", *_uses(trial)
    left, right = found.values
    second = {name: found.witness[name + "'"] for name in trial.moving if name + "'" in found.witness}
    place = at({name: value for name, value in found.witness.items() if name[:-1] not in second or name[-1] != "'"})
    if trial.moving:
        change = "".join(f"{show(part) if isinstance(part, Term) else part}" for part in at(second)[1:-1])
        names = listed(list(map(sym, trial.moving)))
        text: Text = ("The sides are not proportional in ", *names, ". ", *place, f"the left side is {left} times ")
        text += (f"its value at {change}, but the right side is {right} times its own.",)
    else:
        text = (*place, f"{'the' if place else 'The'} left side is {left} and the right side is {right}.")
    return text + _uses(trial)


def _without_units(term: Term) -> Term | None:
    if term.op in ("div", "pow") and term.args[1] is ONE:
        return term.args[0]
    rest = tuple(arg for arg in term.args if arg not in {"add": (ZERO, -ZERO), "mul": (ONE,)}.get(term.op, ()))
    return None if len(rest) in (0, len(term.args)) else rest[0] if len(rest) == 1 else make(term.op, rest)


def hint(trial: Trial, repair: Repair | None) -> Text:
    """What the right side should be, if that can be told."""
    if repair:
        return (
            f"The {('left', 'right')[repair.side]} side should probably be ",
            rewrite(repair.term, _without_units),
            ".",
        )
    left, right = (side[0] for side in trial.unfolding.sides)
    context = Context.empty(trial.time_left()).assume(*trial.sampler.facts)
    with suppress(Unproved, OutOfTime):
        values = [search.evaluate(context, side).right if side.ops & BINDERS else side for side in (left, right)]
        factor, gap = tidy(context, values[0] / values[1]), tidy(context, values[0] - values[1])
        if factor.size <= min(gap.size, 16, right.size):
            return "The right side should be multiplied by ", factor, "."
        if gap.size <= min(16, right.size) and not trial.moving:
            return "The right side should have ", gap, " added to it."
        short = tidy(context, values[0])
        if short.size < left.size and search.prove(context, eq(left, short)):
            return "The left side is ", short, "."
    return ()
