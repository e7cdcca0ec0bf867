"""One question about two sides: proved if some reading holds, and refuted only if all fail and nothing excuses it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import Term, Text
from symbayes.notes import certify, doubts, repairs, wording
from symbayes.notes.links import Link
from symbayes.notes.meanings import Meaning, Meanings
from symbayes.notes.repairs import Repair
from symbayes.notes.steps import Step
from symbayes.notes.trial import Pair, Trial
from symbayes.notes.unfolding import Search, Unfolding

MAX_PROOFS = 4  # attempts for one question
MAX_TRIALS = 6  # that are searched for doubts and repairs
# What a refutation takes: no doubts or else a small repair; a repair in any case; or more than can be had.
Evidence = Literal["usual", "repair", "never"]


class Question:
    """Whether two sides are equal, or proportional in `variables`, under some choice of meanings."""

    def __init__(
        self,
        link: Link,
        written: Sequence[Sequence[Term]],
        variables: Sequence[Term] = (),
        given: Mapping[Term, Meaning] | None = None,
    ) -> None:
        self.link, self.written, self.variables = link, written, variables
        self.meanings = Meanings(link, variables)
        self.search = Search(Unfolding(self.meanings, written, given or {}))
        self.complete: list[Trial] = []  # those with every meaning in place
        self.stuck: Text = ()  # why a proof failed, although the sides do not look different
        self.looks_equal = False
        self.proved: Trial | None = None
        self._attempts = MAX_PROOFS

    def _trials(self) -> Iterator[Trial]:
        for unfolding in self.search:
            trial = Trial(unfolding, self.variables)
            if trial.meaningful:
                yield trial
                if trial.constraints and (unfolding.complete or not unfolding.chosen):
                    trial = Trial(unfolding, self.variables, constrained=True)
                    yield trial
            if unfolding.complete or (unfolding is self.search.start and unfolding.chosen):
                self.complete.append(trial)

    def proof(self) -> Step | None:
        """Readings that look equal are tried at once, and those that could not be estimated at the end.

        Plain numbers are always tried: floating point may lose them to cancellation, or miss a distant peak.
        """
        unknown: list[tuple[Trial, Pair]] = []
        for trial in self._trials():
            self.looks_equal |= trial.looks_equal
            for pair in [pair for pair, looks in trial.looks.items() if looks][:2]:
                if step := self._prove(trial, pair):
                    return step
            if trial.unfolding.complete or not trial.unfolding.chosen or trial.unfolding.kept:
                unknown += [(trial, pair) for pair, looks in trial.looks.items() if looks is None or not trial.free][:1]
            if self._attempts <= 0:
                return None
        return next(filter(None, (self._prove(*attempt) for attempt in unknown[:3] if self._attempts > 0)), None)

    def _prove(self, trial: Trial, pair: Pair) -> Step | None:
        self._attempts -= 1
        try:
            proof = certify.prove(trial, pair)
        except Unproved as failure:
            if trial.looks[pair] is not False:
                self.stuck = self.stuck or failure.why
            return None
        self.proved = trial
        why = wording.proved(trial, proof, self._read(pair) if max(map(len, self.written)) > 1 else ())
        return Step("proved", why, sides=self._read(pair), claim=proof.claim, conditions=proof.facts)

    def _read(self, pair: Pair) -> tuple[Term, ...]:
        return tuple(side[reading] for side, reading in zip(self.written, pair, strict=True))

    def refutation(self, evidence: Evidence, sides: tuple[int, ...] = (1, 0)) -> Step:
        """After a failed proof: a refuted step, or an undecided one. `sides` are those that a repair may change."""
        trials = [trial for trial in self.complete if trial.meaningful]
        if self.looks_equal:
            return _undecided("The sides agree numerically, but no proof was found. ", *self.stuck)
        if not trials:
            return _undecided("It rests on how one quantity depends on another, which the document does not say.")
        if any(map(doubts.is_rounding, trials)):
            return Step("skipped", ("The sides differ only by rounding.",))
        if self.link.is_loose or (self.variables and self.link.is_logarithmic):
            return _differ("the context allows for an approximation, a dropped constant or a loose use of =")
        for obstacle in (obstacle for trial in trials[:MAX_TRIALS] for obstacle in doubts.obstacles(trial)):
            return _differ(*obstacle)
        for trial in trials[:MAX_TRIALS] if evidence != "never" else ():
            if len(set(trial.looks.values())) == 1 and (repair := repairs.find(trial, sides, evidence=True)):
                return self._refuted(trial, repair if repair.side else repairs.find(trial, (1,), False) or repair)
        if any(looks is None for trial in trials for looks in trial.looks.values()):
            return _undecided(*self.stuck or ("The sides could not be evaluated at an ordinary point.",))
        if doubt := next(doubts.doubts(trials[0]), ()):
            return _differ(*doubt)
        if self.link.premise and trials[0].free:
            return _differ(f'the words "{self.link.premise}" may tie its symbols together')
        if not self.search.exhausted or len(trials) < len(self.complete):
            return _differ("not every meaning of its names could be tried")
        if evidence != "usual":
            return _differ("they may not be meant as equal")
        return self._refuted(trials[0], repairs.find(trials[0], (1,), evidence=False))

    def _refuted(self, trial: Trial, repair: Repair | None) -> Step:
        pair = repair.pair if repair else (0, 0)
        try:
            found = certify.refute(trial, pair)
        except Unproved:
            return _undecided("The sides seem to differ, but no counterexample could be confirmed exactly.")
        hint = wording.hint(trial, repair)
        return Step("refuted", wording.refuted(trial, found), sides=self._read(pair), witness=found.witness, hint=hint)


def _undecided(*why: str | Term) -> Step:
    return Step("undecided", why)


def _differ(*why: str | Term) -> Step:
    return _undecided("The sides differ as they were read, but ", *why, ".")
