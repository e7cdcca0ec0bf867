"""Chains in which each state has its own rule for where to go next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from symbayes.kernel.algebra.ring import NOUGHT, UNITY
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, Text
from symbayes.models.trials.base import Move, Trials
from symbayes.models.trials.exact import Exact, listed
from symbayes.models.trials.letters import Letter, read_letter, read_letters
from symbayes.models.trials.rules import CountRule
from symbayes.models.trials.urns import Urn


class MarkovRule(Trials):
    """One urn or formula rule for each outcome. The next trial is drawn from that of the last, and only it learns.

    `start` is the first outcome, or a dict of weights for it.
    """

    conditional = True

    def __init__(self, rules: Mapping[Any, CountRule], start: Any) -> None:
        if not isinstance(rules, Mapping) or not all(isinstance(r, CountRule) and r.endless for r in rules.values()):
            raise InputError("a MarkovRule takes a dict from each outcome to an endless urn or a formula rule")
        self.rules = dict(zip(read_letters(rules), rules.values(), strict=True))
        self.letters = next(iter(self.rules.values())).letters
        self.opening: Urn | Letter = Urn(start, reinforcement=0) if isinstance(start, Mapping) else read_letter(start)
        self.parts = [*self.rules.values(), *([self.opening] if isinstance(self.opening, Urn) else [])]
        if any({*part.letters} != self.rules.keys() for part in self.parts):
            raise InputError(f"each rule, and the start, must have the outcomes {', '.join(map(str, self.rules))}")
        if not isinstance(self.opening, Urn) and self.opening not in self.rules:
            raise InputError(f"the start {self.opening} is not one of the outcomes")
        self.parameters = frozenset[str]().union(*(part.parameters for part in self.parts))
        self.facts = tuple(dict.fromkeys(fact for part in self.parts for fact in part.facts))
        self.symbols = {name: symbol for part in self.parts for name, symbol in part.symbols.items()}

    def conditions(self, context: Context, n: int | None) -> tuple[Term, ...]:
        return tuple(need for part in self.parts for need in part.conditions(context, n))

    @property
    def start(self) -> Any:
        return None, tuple(rule.start for rule in self.rules.values())

    def moves(self, exact: Exact, state: Any) -> Sequence[Move]:
        last, counts = state
        if last is not None:
            place = list(self.rules).index(last)
            moves = self.rules[last].moves(exact, counts[place])
            return [(x, chance, (x, (*counts[:place], after, *counts[place + 1 :]))) for x, chance, after in moves]
        if isinstance(self.opening, Urn):
            return [(x, chance, (x, counts)) for x, chance, _ in self.opening.moves(exact, self.opening.start)]
        return [(x, UNITY if x == self.opening else NOUGHT, (x, counts)) for x in self.letters]

    def describe(self) -> Text:
        return ("the chain that uses ", *listed((*rule.describe(), f" after {x}") for x, rule in self.rules.items()))

    def to_data(self) -> tuple[Any, ...]:
        start = tuple(self.opening.balls.items()) if isinstance(self.opening, Urn) else self.opening
        return "chain", tuple((letter, rule.to_data()) for letter, rule in self.rules.items()), start
