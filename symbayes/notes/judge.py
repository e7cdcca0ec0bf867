"""The verdict on one link: proved if some reading holds, and refuted only if all fail and nothing excuses it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from symbayes.kernel.errors import OutOfTime, Unproved
from symbayes.kernel.terms import Term, Text, bind, make, subterms, sym
from symbayes.notes import certify, doubts, repairs, wording
from symbayes.notes.links import Link
from symbayes.notes.meanings import Meaning, Meanings
from symbayes.notes.repairs import Repair
from symbayes.notes.solving import solved, unknowns
from symbayes.notes.steps import Step
from symbayes.notes.trial import Pair, Trial
from symbayes.notes.unfolding import Search, Unfolding
from symbayes.syntax.tex.calls import UNSTATED
from symbayes.syntax.tex.spelling import DEFINED, PROPORTIONAL

MAX_PROOFS = 4  # attempts for one question
# What a refutation takes: no doubts or else a small repair; a repair in any case; or more than can be had.
Evidence = Literal["usual", "repair", "never"]


class Question:
    """Whether two sides are equal, or proportional in `variables`, under some choice of meanings."""

    def __init__(
        self,
        link: Link,
        written: Sequence[Sequence[Term]],
        timeout: float | None,
        variables: Sequence[Term] = (),
        given: Mapping[Term, Meaning] | None = None,
    ) -> None:
        self.link, self.written, self.timeout, self.variables = link, written, timeout, variables
        named = variables or (link.variables[0] if link.variables and link.statement.head.readings else ())
        self.meanings = Meanings(link.knowledge, link.statement, link.subject, named, bool(variables))
        self.search = Search(Unfolding(self.meanings, written, given or {}))
        self.complete: list[Trial] = []  # those with every meaning in place
        self.stuck: Text = ()  # why a proof failed, although the sides do not look different
        self.looks_equal = False
        self._attempts = MAX_PROOFS

    def _trials(self) -> Iterator[Trial]:
        for unfolding in self.search:
            trial = Trial(unfolding, self.variables)
            if trial.meaningful:
                yield trial
                if trial.constraints and (unfolding.complete or not unfolding.chosen):
                    trial = Trial(unfolding, self.variables, constrained=True)
                    yield trial
            if unfolding.complete:
                self.complete.append(trial)

    def proof(self) -> Step | None:
        for trial in self._trials():
            self.looks_equal |= trial.looks_equal
            wanted = True if trial.looks_equal else None
            for pair in [pair for pair, looks in trial.looks.items() if looks is wanted][: 2 if wanted else 1]:
                if (wanted or trial.unfolding.complete or not trial.unfolding.chosen) and (
                    step := self._prove(trial, pair)
                ):
                    return step
            if self._attempts <= 0:
                break
        return None

    def _prove(self, trial: Trial, pair: Pair) -> Step | None:
        self._attempts -= 1
        try:
            proof = certify.prove(trial, pair, self.timeout)
        except Unproved as failure:
            self.stuck = self.stuck or failure.why
            return None
        except OutOfTime:
            self.stuck, self._attempts = ("The time limit passed before a proof was found.",), 0
            return None
        why = wording.proved(trial, proof, self._read(pair) if max(map(len, self.written)) > 1 else ())
        return Step("proved", why, sides=self._read(pair), claim=proof.claim, conditions=proof.facts)

    def _read(self, pair: Pair) -> tuple[Term, ...]:
        return tuple(side[reading] for side, reading in zip(self.written, pair, strict=True))

    def refutation(self, evidence: Evidence, sides: tuple[int, ...] = (1, 0)) -> Step:
        """After a failed proof: a refuted step, or an undecided one. `sides` are those that a repair may change."""
        trials = [trial for trial in self.complete if trial.meaningful]
        if self.looks_equal:
            return _undecided("The sides agree numerically, but no proof was found. ", *self.stuck)
        if not trials or len(trials) < len(self.complete):
            return _undecided("It rests on how one quantity depends on another, which the document does not say.")
        if any(looks is None for trial in trials for looks in trial.looks.values()) or self._attempts <= 0:
            return _undecided(*self.stuck or ("The sides could not be evaluated at an ordinary point.",))
        if any(map(doubts.is_rounding, trials)):
            return Step("skipped", ("The sides differ only by rounding.",))
        if not self.search.exhausted:
            return _undecided("The sides differ, but its names can be read in too many ways to try them all.")
        for obstacle in (obstacle for trial in trials[:6] for obstacle in doubts.obstacles(trial)):
            return _undecided("The sides differ as they were read, but ", *obstacle, ".")
        found = [next(doubts.doubts(trial), ()) for trial in trials[:6]]
        trial, doubt = trials[0], found[0]
        repair = None
        for candidate in trials[: 1 if self.link.subject else 4] if evidence != "never" else ():
            if repair := repairs.find(candidate, sides, evidence=True):
                trial = candidate
                break
        if repair is None and (doubt or evidence != "usual"):
            return _undecided(
                "The sides differ as they were read, but ", *doubt or ("they may not be meant as equal",), "."
            )
        if repair is None or not repair.side:
            repair = repairs.find(trial, (1,), evidence=False) or repair
        return self._refuted(trial, repair)

    def _refuted(self, trial: Trial, repair: Repair | None) -> Step:
        pair = repair.pair if repair else (0, 0)
        try:
            found = certify.refute(trial, pair, self.timeout)
        except (Unproved, OutOfTime):
            return _undecided("The sides differ numerically, but no counterexample could be confirmed exactly.")
        hint = wording.hint(trial, repair, self.timeout)
        return Step("refuted", wording.refuted(trial, found), sides=self._read(pair), witness=found.witness, hint=hint)


def _undecided(*why: str | Term) -> Step:
    return Step("undecided", why)


def judge(link: Link, timeout: float | None) -> Step:
    left, right = link.sides
    if link.statement.skipped:
        return Step("skipped", ("A directive asks for it to be skipped.",))
    if link.sign not in ("=", DEFINED, PROPORTIONAL):
        return _other_relation(link, timeout)
    if not (left.readings and right.readings):
        if link.opens and link.subject is not None:
            return Step("skipped", ("This definition of ", link.subject, f" could not be read: {right.trouble}."))
        which, trouble = ("left", left.trouble) if left.trouble else ("right", right.trouble)
        return Step("skipped", (f"The {which} side could not be read: {trouble}.",))
    step = (
        _equality(link, timeout)
        if not doubts.has_matrices(link)
        else Step("skipped", ("Vectors and matrices are not checked.",))
    )
    return replace(step, sides=step.sides or (left.readings[0], right.readings[0]))


def _equality(link: Link, timeout: float | None) -> Step:
    written = _without_antiderivatives([side.readings for side in link.sides])
    readings = link.variables if link.sign == PROPORTIONAL else [[]]
    if not readings or (link.sign == PROPORTIONAL and not readings[0]):
        return Step("definition" if link.subject else "skipped", ("The variable of the proportionality is not clear.",))
    question = Question(link, written, timeout, readings[0])
    subject = link.subject
    known = question.meanings.of(subject) if subject else []
    rearranged = _rearrangements(link, timeout)
    for other in rearranged:
        if step := other.proof():
            return step
    if (
        subject
        and link.opens
        and any(m.source and m.value in written[1] for m in known[:1])
        and written[0][0] is subject
    ):
        return Step("definition", (f"It repeats line {known[0].source.place.line}.",))  # type: ignore[union-attr]
    open_name = subject is not None and not any(meaning.value for meaning in known)
    if open_name and subject and subject.op in ("sym", "data") and not (rearranged and link.surely_follows):
        return Step("definition", ("It defines ", subject, "."))
    if step := question.proof():
        return step
    if rearranged and link.surely_follows and not question.looks_equal:
        step = rearranged[0].refutation("repair")
        if step.status == "refuted" or subject is None:
            return step
    for variables in readings[1:]:
        other = Question(link, written, timeout, variables)
        if step := other.proof():
            unsure = link.statement.head.readings and link.statement.head.readings[0].op == "call"
            refuted = question.refutation("repair") if unsure else step
            return refuted if refuted.status == "refuted" else step
        if other.looks_equal:
            return other.refutation("never")
    return _unproved(link, question, known, open_name)


def _unproved(link: Link, question: Question, known: list[Meaning], open_name: bool) -> Step:
    subject, (left, right) = link.subject, (side[0] for side in question.written)
    if subject and open_name:
        inner = (
            link.sides[0].readings[0].op == "Derivative"
            and question.complete
            and "call" not in question.complete[0].unfolding.sides[0][0].ops
        )
        return question.refutation("repair") if inner else Step("definition", ("It gives the value of ", subject, "."))
    if subject and link.opens:
        source = known[0].source
        follows = source is None or (link.carries_on and source.section == link.statement.section and right.size > 8)
        step = question.refutation("repair" if follows else "never", (1,))
        if step.status == "refuted" or question.looks_equal or (follows and source):
            return step
        return Step(
            "definition",
            ("It gives ", subject, f" a new formula, after line {source.place.line}." if source else " a formula."),
        )
    if link.names_result and not question.looks_equal and not question.meanings.of(right):
        step = question.refutation("repair")
        return step if step.status == "refuted" else Step("definition", ("It gives the value of ", right, "."))
    numeral = bool(left.free) != bool(right.free)
    if link.sign == DEFINED:
        return question.refutation("never")
    if not (link.is_alone or numeral) or question.looks_equal:
        return question.refutation("repair" if subject else "usual")
    computed = not (left.free | right.free) or any(
        side.ops & {"Integral", "Sum", "Limit", "Derivative"} for side in (left, right)
    )
    if (link.may_be_condition and (left.free | right.free)) or (numeral and link.is_alone and not computed):
        step = question.refutation("never")
    else:
        plain = (link.is_asserted or computed) and min(left.size, right.size) > 4 * bool(left.free) and not link.earlier
        step = question.refutation("usual" if plain or not link.is_alone else "repair")
    if step.status == "undecided" and not question.stuck:
        return Step(
            "skipped", ("It is not an identity as it was read, and may be a condition or an equation to solve.",)
        )
    return step


def _rearrangements(link: Link, timeout: float | None) -> list[Question]:
    """This equation, with one unknown of the equation before it replaced by its solution."""
    earlier, written = link.earlier, [side.readings for side in link.sides]
    if earlier is None or not earlier.sides[-1].readings:
        return []
    last = earlier.sides[-1].readings[0]
    present = set(unknowns(written[0][0] - written[1][0]))
    questions = []
    for side in dict.fromkeys((earlier.sides[-2], earlier.head)):
        for first in side.readings[:1]:
            wanted = unknowns(first - last)
            shared = [part for part in wanted if part in present]
            if len(shared) < len(present) - (len(present) > 2) or "Derivative" in first.ops:
                continue
            values = [(part, value) for part in shared if (value := solved(first, last, part)) is not None]
            for part, value in sorted(values, key=lambda item: (item[0] is not first, item[1].size))[:2]:
                given = {part: Meaning(value, earlier, f"the equation on line {earlier.chain.signs[-1].place.line}")}
                questions.append(Question(link, written, timeout, given=given))
    return questions[:3]


def _without_antiderivatives(written: list[list[Term]]) -> list[list[Term]]:
    """If an integral has no bounds and its variable outlives it, the sides are compared by their derivatives."""
    terms = [side[0] for side in written]
    open_ended = [
        node
        for term in terms
        for node in subterms(term, bodies=False)
        if node.op == "Integral" and UNSTATED in node.args
    ]
    if not open_ended or not any(open_ended[0].value in term.free for term in terms):
        return written
    x = open_ended[0].value

    def slope(term: Term) -> Term:
        varying = [arg for arg in term.args if x in arg.free or "?" in arg.free]
        if term.op == "Integral" and term.value == x and UNSTATED in term.args:
            return term.args[0]
        if "?" in term.free and term.op in ("add", "neg"):
            return make(term.op, tuple(map(slope, term.args)))
        if "?" in term.free and term.op == "mul" and len(varying) == 1:
            return make("mul", tuple(slope(arg) if arg in varying else arg for arg in term.args))
        return bind("Derivative", x, term, sym(x)) if x in term.free else make("num", (), 0)

    return [list(map(slope, side)) for side in written]


def _other_relation(link: Link, timeout: float | None) -> Step:
    """An inequality is proved if it follows from what the author states. It is never refuted: it may be a condition."""
    ops = {"<": "lt", r"\le": "le", ">": "lt", r"\ge": "le", r"\ne": "ne"}
    if link.sign in ops and all(len(side.readings) == 1 for side in link.sides):
        written = [side.readings for side in link.sides][:: -1 if link.sign in (">", r"\ge") else 1]
        unfolding = Unfolding(Meanings(link.knowledge, link.statement, None, (), False), written, {})
        with suppress(Unproved, OutOfTime):
            trial = Trial(unfolding)
            proof = certify.prove_stated(trial, make(ops[link.sign], (written[0][0], written[1][0])), timeout)
            sides = tuple(side.readings[0] for side in link.sides)
            return Step(
                "proved", wording.proved(trial, proof, ()), sides=sides, claim=proof.claim, conditions=proof.facts
            )
    kind = (
        "An inequality that may be a condition"
        if link.sign in ops
        else wording.RELATIONS.get(link.sign, "This relation")
    )
    return Step("skipped", (f"{kind} is not checked.",))
