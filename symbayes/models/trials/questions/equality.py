"""Whether two models give every sequence the same probability."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import eq, integer, le, plus
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import ZERO, Term, Text, fresh, make, sym
from symbayes.models.trials.base import Trials, capital
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.functions import ListedRule
from symbayes.models.trials.letters import Letter, Path, chance_of, compositions
from symbayes.models.trials.mixtures import Mixture
from symbayes.models.trials.partitions import PitmanYor
from symbayes.models.trials.questions import induction
from symbayes.models.trials.questions.asking import begin, conclude, put, settled
from symbayes.models.trials.questions.exchangeability import (
    FIRST_LOOK,
    LONG,
    first_look,
    lookahead,
    prove_exchangeable,
    refuted,
)
from symbayes.models.trials.questions.mismatch import Comparer, Mismatch, Side
from symbayes.models.trials.rules import CountRule, States, every_state, names_in, throughout
from symbayes.models.trials.tables import UNSEEN
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict

_SHOWN_SEQUENCES = 7


def same_law(
    first: Trials, second: Trials, n: int | None = None, *, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether two models agree on every sequence: of n trials, or else of as many as both have."""
    return put("same_law", settled([first, second], n), assume, timeout, n=n and int(n))


@question("same_law")
def _same_law(ledger: Ledger, models: Sequence[Any], facts: Sequence[Term], n: int | None) -> Verdict:
    exact, (first, second) = begin(ledger, models, facts, n)
    ours, theirs = (set(model.letters).difference(UNSEEN) for model in (first, second))
    if ours and theirs and not ours <= theirs and not theirs <= ours:
        outcomes = " and ".join(", ".join(map(str, model.letters)).join("()") for model in (first, second))
        raise InputError(f"the two models have different outcomes: {outcomes}")
    finite = [model.length for model in (first, second) if not model.endless and not isinstance(model, ListedRule)]
    if n is None and finite:
        if finite[0] is None or finite[0] != finite[-1]:
            raise InputError("the two models may have different numbers of trials: give n")
        n = finite[0]
        exact, (first, second) = begin(ledger, models, facts, n)

    def decide(exact: Exact, thorough: bool = False) -> Mismatch | Text:
        if n is None or n > LONG and first.endless and second.endless:
            with suppress(*([Unproved] if n else [])):
                return _for_every_n(exact, first, second, thorough and n is None)
        found = compare(exact, first, second, n or 1)
        if isinstance(found, Mismatch):
            return found
        if len(found) <= _SHOWN_SEQUENCES and not (first.conditional and second.conditional):
            for side in found:
                _show(exact, side, second)
        return (f"The two give each sequence of {n} trial{'s' * (n != 1)} the same probability.",)

    def work() -> Verdict:
        found = decide(exact, thorough=True)
        return refuted(exact, found, n, decide) if isinstance(found, Mismatch) else Verdict("proved", found)

    extent = "every number of trials" if n is None else f"the first {n} trials"
    return conclude(
        exact, capital((*first.describe(), " has the same law as ", *second.describe(), f", for {extent}.")), work
    )


def _show(exact: Exact, side: Side, other: Trials) -> None:
    written = [model.written(exact, side.sequence) for model in (side.model, other)]
    steps = dict.fromkeys([written[0], exact.term(side.probability), written[1]])
    exact.ledger.say(chance_of(side.sequence), *(piece for step in steps for piece in (" = ", step)), ".")


def compare(exact: Exact, first: Trials, second: Trials, n: int) -> Mismatch | list[Side]:
    """A shortest sequence on which the two differ; or else sequences of n trials that stand for all the others.

    Sequences that reach the same two states with the same weights have the same future, so one stands for all.
    Between two rules the weights do not matter for as long as their chances have been identical.
    """
    symmetric = first.symmetric and second.symmetric  # then the states fix the weights
    if symmetric and set(first.letters) == set(second.letters):
        # Shorter sequences are sums of these, so they are looked at only to find the shortest difference.
        runs = (zip(first.letters, counts, strict=True) for counts in compositions(n, len(first.letters)))
        paths = (tuple(letter for letter, count in run for _ in range(count)) for run in runs)
        last = [Side(first, path, first.weight(exact, path)) for path in paths]
        if all(exact.same(side.probability, second.weight(exact, side.sequence)) for side in last):
            return last
    ring, differ, models = exact.ring, Comparer(exact), (first, second)
    layer: dict[Any, tuple[tuple[Any, ...], tuple[Form, ...], Path, bool]] = {
        None: ((first.start, second.start), (UNITY, UNITY), (), first.conditional and second.conditional)
    }
    sides: list[Side] = []
    for _ in range(n):
        following, sides = {}, []
        for states, masses, path, alike in layer.values():
            ring.tick()
            options = [
                {letter: (weight, after) for letter, weight, after in (model.moves(exact, state) if mass.scale else ())}
                for model, state, mass in zip(models, states, masses, strict=True)
            ]
            for letter in {**options[0], **options[1]}:
                weights, after = zip(*(option.get(letter, (NOUGHT, None)) for option in options), strict=True)
                if symmetric and after in following or not (weights[0].scale or weights[1].scale):
                    continue
                forms = tuple(m if w is UNITY else ring.mul((m, w)) for m, w in zip(masses, weights, strict=True))
                still = alike and exact.same(*weights)
                key = after if symmetric else (after, None if still else tuple(form.key for form in forms))
                if key in following:
                    continue
                following[key] = after, forms, (*path, letter), still
                left, right = (
                    _closed(exact, *parts, (*path, letter)) for parts in zip(models, after, forms, strict=True)
                )
                if not still and (mismatch := differ(left, right)):
                    return mismatch
                if alike and not still and exact.difference(*weights) is not None:
                    # This sequence may be impossible where the chances differ, and another that it stood for not be.
                    differ.undecided.append(Unproved(f"The rules' chances may differ after {len(path)} trials."))
                sides.append(left)
        layer = following
    differ.finish()
    return sides


def _closed(exact: Exact, model: Trials, state: Any, mass: Form, path: Path) -> Side:
    closing = model.closing(exact, state) if mass.scale else UNITY
    return Side(
        model, path, mass if closing is UNITY else closing if mass is UNITY else exact.ring.mul((mass, closing))
    )


def _for_every_n(exact: Exact, first: Trials, second: Trials, thorough: bool) -> Mismatch | Text:
    listed = [model.length or 0 for model in (first, second) if isinstance(model, ListedRule)]
    look = first_look(first, second) if thorough else FIRST_LOOK  # else a given n may be shorter than the mismatch
    with suppress(Unproved):
        if not listed and isinstance(found := compare(exact, first, second, look), Mismatch):
            return found
    doubts, mark = exact.doubts[:], len(exact.ledger.findings)
    try:
        exact.doubts.clear()  # each proof below shows for itself that the models are laws
        return induction.by_cases(exact, lambda case: prove_same(case, first, second))
    except Unproved as failure:
        del exact.ledger.findings[mark:]
        exact.doubts[:] = doubts
        lattice = all(isinstance(model, CountRule | Mixture) for model in (first, second))
        depth = min(listed) if listed else lookahead(first, second) if thorough and lattice else 2 * FIRST_LOOK
        if isinstance(found := compare(exact, first, second, depth), Mismatch):
            return found
        words = f"They agree on the first {depth} trials, but no proof for every n was found. "
        raise Unproved(words, *failure.why) from None


def prove_same(exact: Exact, first: Trials, second: Trials) -> Text:
    """For every n; or raise `Unproved`."""
    ledger, mark = exact.ledger, len(exact.ledger.findings)
    if isinstance(first, PitmanYor) and isinstance(second, PitmanYor):
        ledger.prove(eq(first.discount, second.discount), exact.facts)
        ledger.prove(eq(first.concentration, second.concentration), exact.facts)
        return ("The two processes have the same parameters.",)
    first, second = (second, first) if isinstance(first, Mixture) else (first, second)
    if set(first.letters) != set(second.letters) or not all(
        isinstance(m, CountRule | Mixture) for m in (first, second)
    ):
        raise Unproved("Only formula rules, urns and mixtures are compared for every n.")
    for model in (first, second):
        model.check(exact)
    exact.settle()
    try:
        if isinstance(first, CountRule) and isinstance(second, Mixture):
            return induction.prove_mixture(exact, first, second)
        if isinstance(first, CountRule) and isinstance(second, CountRule):
            return _same_chances(exact, first, second)
    except Unproved:
        del ledger.findings[mark:]
        if len(first.letters) != 2:
            raise
    if isinstance(first, Mixture) and isinstance(second, Mixture) and len(first.letters) != 2:
        states = every_state(first.letters, names_in(exact, first, second))
        closed = [mixture.closed(exact, states.counts, states.facts, None) for mixture in (first, second)]
        ledger.prove(
            eq(*closed), (*exact.facts, *states.facts), ("After ", *states.words, ", the two probabilities are:")
        )
        return ("The two mixtures give every sequence the same probability.",)
    return _same_moments(exact, first, second)


def _same_chances(exact: Exact, first: CountRule, second: CountRule) -> Text:
    if not first.is_sound(exact) and not second.is_sound(exact):
        raise Unproved("It could not be shown that either rule stays in [0, 1] at every state.")

    def proof(states: States) -> None:
        for letter in first.letters:
            title = ("After ", *states.words, f", both give {letter} the same chance:")
            claim = eq(first.chance(letter, states), second.chance(letter, states))
            exact.ledger.prove(claim, (*exact.facts, *states.facts), None if letter == first.letters[0] else title)

    throughout(exact, every_state(first.letters, names_in(exact, first, second)), proof)
    return ("The two rules give the same chances at every state.",)


def _same_moments(exact: Exact, first: Any, second: Any) -> Text:
    """Two exchangeable laws on two letters are one if each run of k ones is as likely: the rest are differences."""
    ledger, k = exact.ledger, sym(fresh("k", names_in(exact, first, second)))
    zero, one = second.letters
    facts = (*exact.facts, integer(k), le(0, k))

    def run(length: Term) -> dict[Letter, Term]:
        return {zero: ZERO, one: length}

    for model in (first, second):
        if isinstance(model, CountRule):
            ledger.say(*prove_exchangeable(exact, model))
    if isinstance(second, CountRule):
        if not any(exact.context.holds(eq(rule.formula(one, run(ZERO), ZERO), 0)) for rule in (first, second)):
            claim = eq(first.formula(one, run(k), k), second.formula(one, run(k), k))
            ledger.prove(claim, facts, ("After ", k, f" trials that are all {one}, both give another the same chance:"))
        ledger.prove(eq(*(rule.formula(one, run(ZERO), ZERO) for rule in (first, second))), exact.facts)
    elif isinstance(first, CountRule):
        claim = eq(make("mul", (_moment(second, k), first.formula(one, run(k), k))), _moment(second, plus(k, 1)))
        ledger.prove(claim, facts, ("The rule's chances along a run take each of the prior's moments to the next:",))
    else:
        theirs = _moment(first, k) if first.letters == second.letters else first.formula(run(k))
        ledger.prove(eq(theirs, _moment(second, k)), facts, ("The two priors have the same moments:",))
        if first.by_moments and second.by_moments:
            ledger.say("These moments are taken to be those of a law on [0, 1].")
    return (f"Both laws are exchangeable, and they agree on every run of {one}s, which fixes all other probabilities.",)


def _moment(mixture: Mixture, k: Term) -> Term:
    if mixture.prior.family == "Dirichlet":
        return mixture.formula({mixture.letters[0]: ZERO, mixture.letters[1]: k})
    return mixture.prior.moment_term(k)
