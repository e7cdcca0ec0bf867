"""Whether trials are exchangeable: wholly, within groups, or in Markov's sense."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

from flint import fmpq

from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import Term, Text, subterms
from symbayes.models.trials.base import Trials, capital
from symbayes.models.trials.chains import MarkovRule
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.functions import ListedRule
from symbayes.models.trials.letters import Path, arrangements, chance_of, counted, read_sequence
from symbayes.models.trials.mixtures import Mixture
from symbayes.models.trials.partitions import PitmanYor
from symbayes.models.trials.questions import induction, symmetry
from symbayes.models.trials.questions.asking import begin, conclude, put, settled
from symbayes.models.trials.questions.mismatch import Mismatch, Side, provisos, refutation
from symbayes.models.trials.questions.range_check import refuse_unsound
from symbayes.models.trials.rules import CountRule, PredictiveRule, every_state, names_in
from symbayes.models.trials.tables import JointTable
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict

FIRST_LOOK = 3  # trials that are compared one by one before a proof for every n is tried
LONG = 64  # beyond this many trials, a proof for every n is tried first
_MANY_CUSTOMERS = 10  # the same for partitions, whose states grow as 2^n
_FURTHEST = 2000
_FAR_CLASSES = 24  # trials of two letters that are compared when classes are too many for `lookahead`
_SHOWN_CLASSES = 7
_SHOWN_EXAMPLES = 9


def exchangeable(
    model: Trials,
    n: int | None = None,
    *,
    groups: Any = None,
    assume: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether every permutation of a sequence is as likely: for n trials, or else for as many as the model has.

    `groups` gives each trial a label, as in "AABB": then only trials with one label are permuted.
    """
    labels = None if groups is None else read_sequence(groups)
    if labels is not None and n not in (None, len(labels)):
        raise InputError(f"groups has {len(labels)} labels, one for each trial, but n is {n}")
    n = n if labels is None else len(labels)
    models = settled([model], n)
    return put("exchangeable", models, assume, timeout, n=n and int(n), groups=labels, markov=False)


def markov_exchangeable(
    model: Trials, n: int | None = None, *, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether a sequence's probability depends only on its first outcome and on how often each outcome follows each."""
    return put("exchangeable", settled([model], n), assume, timeout, n=n and int(n), groups=None, markov=True)


@question("exchangeable")
def _exchangeable(
    ledger: Ledger, models: Sequence[Any], facts: Sequence[Term], n: int | None, groups: Path | None, markov: bool
) -> Verdict:
    exact, (model,) = begin(ledger, models, facts, n)
    if groups is not None and (markov or len(groups) != n) or (markov or groups) and isinstance(model, PitmanYor):
        raise InputError("groups and transitions need outcomes that are fixed letters: use the model's table(n)")

    def decide(exact: Exact, thorough: bool = False) -> Mismatch | Text:
        if markov and n is None and (model.endless or isinstance(model, CountRule)):
            return _markov_for_every_n(exact, model, thorough)
        if markov or groups:
            return _for_classes(exact, model, n, groups)
        return decide_exchangeable(exact, model, n, thorough)

    def work() -> Verdict:
        found = decide(exact, thorough=True)
        return refuted(exact, found, n, decide) if isinstance(found, Mismatch) else Verdict("proved", found)

    subject = ("the partition made by ", *model.describe()) if isinstance(model, PitmanYor) else model.describe()
    kind = "Markov exchangeable" if markov else "exchangeable"
    kind += f" within the groups {' '.join(map(str, groups))}" if groups else ""
    return conclude(exact, capital((*subject, f" is {kind}{extent(model, n)}.")), work)


def extent(model: Trials, n: int | None) -> str:
    if n is not None:
        return "" if isinstance(model, JointTable) and n == model.length else f", for the first {n} trials"
    return ", for every number of trials" if model.endless or isinstance(model, ListedRule) else ""


def refuted(exact: Exact, mismatch: Mismatch, n: int | None, decide: Any) -> Verdict:
    """The refutation, with the parameters for which the statement holds. A rule that is no law at all is refused."""
    verdict = refutation(exact, mismatch)
    models = mismatch.left.model, mismatch.right.model
    exact.ledger.choose(lambda: refuse_unsound(exact.assuming(), models, n, mismatch.witness))
    mark = len(exact.ledger.findings)
    found = provisos(exact, mismatch, decide)
    remark = (" ", *exact.ledger.findings.pop().text) if len(exact.ledger.findings) > mark else ()
    return replace(verdict, provisos=found, why=(*verdict.why, *remark))


def decide_exchangeable(exact: Exact, model: Trials, n: int | None, thorough: bool = True) -> Mismatch | Text:
    """A mismatch, or the reason why there is none; or raise `Unproved`. Only a `thorough` search looks far."""
    if isinstance(model, CountRule) and (n is None or n > LONG):
        with suppress(*([Unproved] if n else [])):
            return _rule_for_every_n(exact, model, thorough and n is None)
    if isinstance(model, Mixture) and (n is None or n > LONG and not model.by_moments):
        return _mixture_for_every_n(exact, model)
    if isinstance(model, PitmanYor) and (n is None or n > _MANY_CUSTOMERS):
        return induction.prove_partition(exact, model)
    return _for_classes(exact, model, n, None, plain=True, far=thorough)


def _for_classes(
    exact: Exact, model: Trials, n: int | None, groups: Path | None, plain: bool = False, far: bool = False
) -> Mismatch | Text:
    """Compare the sequences class by class: by their counts, their counts within groups, or else their transitions."""
    length = n or model.length or (_FAR_CLASSES if far and len(model.letters) == 2 else 10 - min(len(model.letters), 6))
    if isinstance(model, PitmanYor):
        rule, summary = symmetry.by_block_sizes(), "the same block sizes"
    elif plain or groups:
        rule, summary = symmetry.by_counts(model.letters, groups), "the same counts" + " in each group" * bool(groups)
    else:
        rule, summary = symmetry.by_transitions(model.letters), "the same start and the same counts of transitions"
    if plain and isinstance(model, JointTable) and length == model.length and not model.symmetric:
        found = symmetry.scan_rows(exact, model)
    else:
        found = symmetry.scan(exact, model, length, rule)
    if isinstance(found, Mismatch):
        return found
    if n is None and (model.length is None or isinstance(model, ListedRule)):
        raise Unproved(
            f"It holds for the first {length} trials. No finite check proves more: give n= for that verdict."
        )
    if plain and len(found) <= _SHOWN_CLASSES:
        _show_classes(exact, model, found)
    elif not plain and len(possible := [side for side in found.values() if side.probability.scale]) <= _SHOWN_EXAMPLES:
        exact.ledger.say(f"Sort the sequences into classes with {summary}. One from each class that can occur has")
        for side in possible:
            exact.ledger.say(chance_of(side.sequence), " = ", exact.term(side.probability), ".")
    rows = model.rows_for(length)
    things = "partitions" if isinstance(model, PitmanYor) else "sequences"
    every = f"all {rows:,}" if length <= 20 and rows < 10**6 * 2 else "all the"
    return (
        f"Among {every} {things} of {length} trial{'s' * (length > 1)}, any two with {summary} are equally likely.",
    )


def _show_classes(exact: Exact, model: Trials, classes: dict[Any, Side]) -> None:
    for counts in sorted(classes, reverse=True):
        if isinstance(model, PitmanYor):
            which = f"Each partition with the block sizes {', '.join(map(str, counts))}"
        else:
            ways = arrangements(counts)
            which = "The sequence" if ways == 1 else f"Each of the {ways} sequences"
            which += f" with {counted(counts, model.letters)}"
        exact.ledger.say(f"{which} has probability ", exact.term(classes[counts].probability), ".")


def _rule_for_every_n(exact: Exact, rule: CountRule, thorough: bool) -> Mismatch | Text:
    """Unless it is `thorough` this compares fewer than LONG trials, so a mismatch also refutes any n past that."""
    counts = symmetry.by_counts(rule.letters)
    if not rule.symmetric:
        with suppress(Unproved):
            if isinstance(
                found := symmetry.scan(exact, rule, first_look(rule) if thorough else FIRST_LOOK, counts), Mismatch
            ):
                return found
    doubts, mark = exact.doubts[:], len(exact.ledger.findings)
    try:
        exact.doubts.clear()  # each proof below shows for itself that the rule is a law
        return induction.by_cases(exact, lambda case: prove_exchangeable(case, rule))
    except Unproved as failure:
        del exact.ledger.findings[mark:]
        exact.doubts[:] = doubts
        depth = lookahead(rule) if thorough else 2 * FIRST_LOOK
        if isinstance(found := symmetry.scan(exact, rule, depth, counts), Mismatch):
            return found
        words = f"No two orders differ in the first {depth} trials, but no proof for every n was found. "
        raise Unproved(words, *failure.why) from None


def prove_exchangeable(exact: Exact, rule: CountRule) -> Text:
    """For every n: directly, or by finding the mixture that the rule is."""
    from symbayes.models.trials.questions.mixing import proved_mixture

    ledger, mark = exact.ledger, len(exact.ledger.findings)
    with suppress(Unproved):
        if rule.endless and not rule.symmetric and repeats(exact, rule):
            return induction.prove_repetition(exact, rule)
    del ledger.findings[mark:]
    try:
        return induction.prove_swaps(exact, rule)
    except Unproved:
        del ledger.findings[mark:]
        mixture = None if rule.is_sound(exact) else proved_mixture(exact, rule)
        if mixture is None:
            raise
    return ("The rule is ", *mixture.describe(), ", under which only the counts matter.")


def repeats(exact: Exact, rule: CountRule) -> bool:
    """Whether the first two trials seem never to differ."""
    return exact.ledger.choose(lambda: _repeats(Exact(exact.ledger, exact.facts, strict=False), rule))


def _repeats(exact: Exact, rule: CountRule) -> bool:
    try:
        return not any(rule.weight(exact, pair).scale for pair in combinations(rule.letters, 2))
    except Unproved:
        return False


def first_look(*models: Trials) -> int:
    """How far to search before a proof is tried. With a term like binomial(s, 200), a failing proof costs more."""
    orders = [
        node.args[1].value
        for node in _subterms(models)
        if node.op in ("binomial", "ff", "rf") and node.args[1].op == "num" and 20 < node.args[1].value <= _FURTHEST
    ]
    return FIRST_LOOK + int(max(orders, default=0))


def _subterms(models: Sequence[Trials]) -> list[Term]:
    formulas = [f for model in models if isinstance(model, PredictiveRule) for f in model.formulas.values()]
    return [node for formula in formulas for node in subterms(formula)]


def lookahead(*models: Trials) -> int:
    """How far to search. A formula that fails late usually holds a number that says when."""
    numbers = [0]
    for node in (node for node in _subterms(models) if not node.free):
        with suppress(Unproved, Undefined):
            if isinstance(value := value_at(node), fmpq) and abs(value) <= _FURTHEST:
                numbers.append(int(abs(value).floor()))
    depth = 40 + 2 * max(numbers)
    colours = max(len(model.letters) for model in models)
    return depth if colours == 2 else min(depth, max(4, 72 // colours**2 * 3))


def _mixture_for_every_n(exact: Exact, mixture: Mixture) -> Text:
    states = every_state(mixture.letters, names_in(exact, mixture))
    if mixture.by_moments:
        mixture.visit(exact, 8)
        exact.ledger.say("The prior's moments are taken to be those of a law on [0, 1].")
    exact.ledger.say(
        "Given their chances the trials are independent, so a sequence has one factor for each trial, and equal "
        "outcomes give equal factors. Averaged over the prior, a sequence with ", *states.words,
        " has the probability ", mixture.formula(states.counts), ".",
    )  # fmt: skip
    return ("A sequence's probability depends only on its counts, which no permutation changes.",)


def _markov_for_every_n(exact: Exact, model: Trials, thorough: bool) -> Mismatch | Text:
    def proof() -> None:
        for letter, rule in model.rules.items() if isinstance(model, MarkovRule) else [(None, model)]:
            if letter is not None:
                exact.ledger.say(f"Take the trials that follow a {letter}. They are drawn by ", *rule.describe(), ".")
            found = decide_exchangeable(exact, rule, None, thorough=False)
            if isinstance(found, Mismatch):
                raise Unproved("A rule is not exchangeable.")
            exact.ledger.say(*found)

    if not exact.attempt(proof):
        return _for_classes(exact, model, None, None, far=thorough)
    if isinstance(model, MarkovRule):
        return (
            "A sequence's probability is that of its first outcome times one factor for each rule, "
            "and each factor depends only on the counts of transitions out of its state.",
        )
    return ("The trials are exchangeable, and the first outcome and the transitions fix the counts.",)
