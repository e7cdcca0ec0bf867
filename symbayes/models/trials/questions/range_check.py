"""A refutation needs only a few trials. This looks further, to refuse a rule that leaves [0, 1] only later."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.models.trials.base import Trials
from symbayes.models.trials.exact import Exact, Point
from symbayes.models.trials.functions import ListedRule
from symbayes.models.trials.letters import Counts
from symbayes.models.trials.rules import PredictiveRule, every_state, names_in

_NEAR = 24  # every state is visited this far, for two letters
_AT_WITNESS = 6  # the same for a rule with parameters, at their values in the refutation
_FAR = 4096


def refuse_unsound(exact: Exact, models: Sequence[Trials], n: int | None, witness: Point) -> None:
    """Raise `InputError` if a state is reached, within n trials, at which a rule's chances are no law."""
    for rule in models[: 1 if models[0] is models[1] else 2]:
        with suppress(Unproved, OutOfTime):
            if isinstance(rule, ListedRule) and not rule.parameters:
                rule.visit(exact, rule.length or 0)
            elif isinstance(rule, PredictiveRule) and not rule.is_sound(exact):
                if rule.parameters:
                    rule.visit(exact.at(witness, rule.parameters), min(n or _AT_WITNESS, _AT_WITNESS))
                _search(exact, rule, min(n or _FAR, _FAR))


def _search(exact: Exact, rule: PredictiveRule, limit: int) -> None:
    colours = len(rule.letters)
    if not rule.parameters:
        rule.visit(exact, min(limit, _NEAR // (colours - 1)))
        for size in (2**j - 1 for j in range(5, _FAR.bit_length())):
            corners = [tuple(size * (i == j) for i in range(colours)) for j in range(colours)]
            for state in (*corners, (size // colours,) * colours):
                _approach(exact, rule, state, limit)
    states = every_state(rule.letters, names_in(exact, rule))
    claim = rule.is_law([rule.chance(letter, states) for letter in rule.letters])
    point = exact.at(exact.ledger.refute(claim, (*exact.facts, *states.facts)).witness, rule.parameters)
    _approach(point, rule, tuple(point.form(count).whole or 0 for count in states.counts.values()), limit)


def _approach(exact: Exact, rule: PredictiveRule, state: Counts, limit: int) -> None:
    """If the rule fails at a state, walk towards it by two routes. A walk that meets a failure raises it."""
    if sum(state) >= limit:
        return
    try:
        rule.moves(exact, state)
    except InputError:
        path = tuple(letter for letter, count in zip(rule.letters, state, strict=True) for _ in range(count))
    else:
        return
    for order in (path, path[::-1]):
        rule.weight(exact, (*order, rule.letters[0]))
