"""Two probabilities that ought to agree: how they are compared, and what is said when they differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.build import eq, ne
from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.kernel.terms import Term, Text, sym
from symbayes.models.trials.base import Trials
from symbayes.models.trials.exact import Exact, Point, listed
from symbayes.models.trials.letters import Path, chance_of, spelled
from symbayes.questions.verdict import Verdict

_SHOWN_TRIALS = 6
_SHOWN_DIGITS = 60
_MOST_UNDECIDED = 3
_MOST_PROVISOS = 3


class Side(NamedTuple):
    model: Trials
    sequence: Path
    probability: Form


class Mismatch(NamedTuple):
    left: Side
    right: Side
    witness: Point
    shortest: bool


class Comparer:
    """Compares pairs, shortest first. A few undecided pairs are passed over, since a later one may differ."""

    def __init__(self, exact: Exact) -> None:
        self.exact, self.undecided = exact, list[Unproved]()

    def __call__(self, left: Side, right: Side) -> Mismatch | None:
        try:
            witness = self.exact.difference(left.probability, right.probability)
        except Unproved as failure:
            if (witness := self._inside(left, right) or self._sampled(left, right)) is not None:
                return Mismatch(left, right, witness, False)
            words = f"The probabilities of {spelled(left.sequence)} and {spelled(right.sequence)} were not compared. "
            self.undecided.append(Unproved(words, *failure.why))
            if len(self.undecided) > _MOST_UNDECIDED:
                self.finish()
            return None
        return None if witness is None else Mismatch(left, right, witness, not self.undecided and not self.exact.doubts)

    def _inside(self, left: Side, right: Side) -> Point | None:
        with suppress(Unproved):
            return self.exact.interior().difference(left.probability, right.probability)
        return None

    def _sampled(self, left: Side, right: Side) -> Point | None:
        """Any point of the assumptions, if the two differ there. Numbers can be compared where formulas cannot."""
        exact, parameters = self.exact, left.model.parameters | right.model.parameters
        with suppress(Unproved):
            if parameters:
                point = exact.at(exact.ledger.refute(eq(0, 1), exact.facts).witness, parameters)
                if point.difference(*(side.model.weight(point, side.sequence) for side in (left, right))) is not None:
                    return point.point
        return None

    def finish(self) -> None:
        if self.undecided:
            raise self.undecided[0]


def refutation(exact: Exact, mismatch: Mismatch) -> Verdict:
    """Show both probabilities, in general and at the witness, where they are worked out again."""
    ledger, sides = exact.ledger, mismatch[:2]
    one_model = sides[0].model is sides[1].model
    names = [chance_of(side.sequence, name) for side, name in zip(sides, "PP" if one_model else "PQ", strict=True)]
    parameters = sides[0].model.parameters | sides[1].model.parameters
    if one_model and len(sides[0].sequence) <= _SHOWN_TRIALS and not exact.doubts:
        ledger.say("Compare two sequences that ought to be equally likely.")
    elif not one_model:
        ledger.say("Write ", sym("P"), " for the first law and ", sym("Q"), " for the second.")
    for name, side in zip(names, sides, strict=True):
        with suppress(Unproved):  # the general formula is only shown, and may have no readable form
            if len(side.sequence) <= _SHOWN_TRIALS and not exact.doubts:
                steps = dict.fromkeys([side.model.written(exact, side.sequence), exact.term(side.probability)])
                ledger.say(name, *(piece for step in steps for piece in (" = ", step)), ".")
    point = exact.at(mismatch.witness, parameters, strict=bool(exact.doubts)) if parameters else exact
    left, right = (point.term(side.model.weight(point, side.sequence)) for side in sides)
    if not point.context.holds(ne(left, right)):
        ledger.prove(ne(left, right), point.facts)
    for doubt in point.doubts or (exact.doubts if not sides[0].model.conditional or not one_model else []):
        ledger.say(*doubt.why, " The probabilities are as the formulas give them.")
    witness = dict(point.point or mismatch.witness)
    if _is_long(left) or _is_long(right):
        gap = point.term(point.ring.div(*map(point.form, (left, right)))) if point.form(right).scale else None
        values: Text = (names[0], " and ", names[1], " differ")
        values += (": their ratio is ", gap) if gap is not None and not _is_long(gap) else ()
    else:
        values = (names[0], " = ", left, " but ", names[1], " = ", right)
    length = len(sides[0].sequence)
    if mismatch.shortest and length > 2 - (not one_model):
        ledger.say(f"No such difference occurs with fewer than {length} trials.")
    return Verdict(
        "refuted",
        (*point.place(parameters), *values, "."),
        witness=witness,
        sequences=(sides[0].sequence, sides[1].sequence),
    )


def _is_long(term: Term) -> bool:
    return term.size > 200 or term.op == "num" and term.value.denominator > 10**_SHOWN_DIGITS


def provisos(exact: Exact, mismatch: Mismatch, decide: Callable[[Exact], Mismatch | Text]) -> tuple[Term, ...]:
    """Equations between the parameters under which the statement is proved after all. They can be satisfied."""

    def search(known: tuple[Term, ...], failure: Mismatch) -> tuple[Term, ...]:
        for equation in _remedies(exact.assuming(*known), failure):
            with suppress(Unproved, InputError):
                found = outcome((*known, equation))
                if not isinstance(found, Mismatch):
                    return (*known, equation)
                if len(known) + 1 < _MOST_PROVISOS and (more := search((*known, equation), found)):
                    return more
        return ()

    def outcome(equations: tuple[Term, ...]) -> Mismatch | Text:
        narrowed = exact.assuming(*equations)
        if narrowed.context.contradictory():
            raise Unproved("The equations contradict the assumptions.")
        exact.ledger.refute(eq(0, 1), narrowed.facts)
        found = decide(narrowed)
        if not isinstance(found, Mismatch):
            narrowed.settle()
        return found

    def guess() -> tuple[Term, ...]:
        try:
            return search((), mismatch)
        except (OutOfTime, Unproved):
            return ()

    if not mismatch.left.model.parameters | mismatch.right.model.parameters:
        return ()
    equations = exact.ledger.choose(guess)
    try:
        if not equations or isinstance(exact.quietly(lambda: outcome(equations)), Mismatch):
            return ()
        gap = ne(exact.term(mismatch.left.probability), exact.term(mismatch.right.probability))
        only = len(equations) == 1 and equations[0].op == "eq" and not exact.doubts
        only = only and all(map(exact.context.is_defined, equations[0].args))
        only = only and exact.ledger.holds(gap, (*exact.facts, ne(*equations[0].args)))
    except (OutOfTime, Unproved):
        return ()
    exact.ledger.say("The statement holds " + ("exactly when " if only else "provided that "), *listed(equations), ".")
    return equations


def _remedies(exact: Exact, mismatch: Mismatch) -> Iterator[Term]:
    """Untrusted: for each factor of the difference that may vanish, the equation that makes it so."""
    ring = exact.ring
    for factor, count in ring.sub(mismatch.left.probability, mismatch.right.probability).factors.items():
        if count > 0 and factor.plain and not exact.context.holds(ne(ring.factor_term(factor), 0)):
            names = sorted((atom for atom in factor.atoms if atom.term.op == "sym"), key=lambda atom: atom.term.value)
            linear = [(a.term, c) for a in names if len(c := ring.coefficients(factor.poly, a)) == 2]
            for name, (rest, slope) in sorted(linear, key=lambda pair: not pair[1][1].constant)[:1]:
                with suppress(Unproved):
                    yield eq(name, exact.term(ring.div(rest, slope).scaled(-1)))
