"""Models that are given by their chances for the next trial."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.build import eq, integer, le, plus
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import ONE, ZERO, Term, Text, fresh, make, num, substitute, sym
from symbayes.models.trials.base import Move, Trials
from symbayes.models.trials.exact import Exact, at_point, complement, listed
from symbayes.models.trials.letters import BINARY, Counts, Letter, Path, bumped, read_letters
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

MAX_COUNTED = 20_000  # trials for which the whole law of the count is held at once


class Rule(Trials):
    """Its joint law is the product of its chances. They are checked at each state as it is reached, and only there."""

    conditional = True

    def chances(self, state: Any) -> Sequence[Term]:
        """The chance of each letter."""
        raise NotImplementedError

    def after(self, state: Any, place: int) -> Any:
        return bumped(state, place)

    def where(self, state: Any) -> str:
        if self.letters == BINARY:
            return f"n = {sum(state)}, s = {state[1]}"
        return ", ".join(f"{letter} = {count}" for letter, count in zip(self.letters, state, strict=True))

    def is_sound(self, exact: Exact) -> bool:
        """Whether the chances are known to be a law at every state that can be reached."""
        return False

    def moves(self, exact: Exact, state: Any) -> Sequence[Move]:
        forms = self._forms(exact, state)
        return [(letter, forms[place], self.after(state, place)) for place, letter in enumerate(self.letters)]

    def _forms(self, exact: Exact, state: Any) -> Sequence[Form]:
        if not self.parameters and (numbers := self._numbers(exact, state)):
            return numbers
        chances = list(map(exact.solved, self.chances(state)))
        if (exact.strict or not self.parameters) and not exact.doubts and not self.is_sound(exact):
            exact.once((self.token, state), lambda: self._check_state(exact, state, chances))
        try:
            return list(map(exact.form, chances))
        except Unproved:
            self._check_state(exact, state, chances)
            raise

    def _numbers(self, exact: Exact, state: Any) -> list[Form] | None:
        """The chances, if plain evaluation finds them to be rational."""
        try:
            values = self._evaluated(state, self.letters[self.letters == BINARY :])
        except Undefined:
            raise self._refusal(exact, state, self.chances(state)) from None
        except Unproved:
            return None
        if not all(type(value) is fmpq for value in values):
            return None
        values = [1 - values[0], values[0]] if self.letters == BINARY else values
        if min(values) < 0 or self.letters != BINARY and sum(values) != 1:
            raise self._refusal(exact, state, self.chances(state))
        return list(map(Form, values))

    def _evaluated(self, state: Any, letters: Path) -> list[Any]:
        return list(map(value_at, self.chances(state)[-len(letters) :]))

    def _check_state(self, exact: Exact, state: Any, chances: Sequence[Term]) -> None:
        claim = self.is_law(chances)
        try:
            witness = exact.counterexample(claim)
        except Unproved:
            witness = None
            exact.doubts.append(Unproved(f"At {self.where(state)} it could not be shown that ", claim, "."))
        if witness is None:
            return
        if exact.point is not None or not self.parameters:
            raise self._refusal(exact, state, chances)
        # It fails for some values of the parameters: an error if the state is reached for those values.
        self.visit(exact.at(witness, self.parameters), self.depth(state) + 1)
        with suppress(Unproved):
            if (witness := exact.interior().counterexample(claim)) is not None:
                self.visit(exact.at(witness, self.parameters), self.depth(state) + 1)
        exact.doubts.append(
            Unproved(f"It could not be shown that the rule is a chance wherever {self.where(state)} is reached.")
        )

    def depth(self, state: Any) -> int:
        return sum(state)

    def is_law(self, chances: Sequence[Term]) -> Term:
        if self.letters == BINARY:
            return make("and", (le(0, chances[1]), le(chances[1], 1)))
        return make("and", (*(le(0, chance) for chance in chances), eq(plus(*chances), 1)))

    def _refusal(self, exact: Exact, state: Any, chances: Sequence[Term]) -> InputError:
        point = {name: value for name, value in (exact.point or {}).items() if name in self.parameters}
        chances = [substitute(chance, {name: num(value) for name, value in point.items()}) for chance in chances]
        try:
            values = [value_at(chance) for chance in chances]
            shown = [str(v) if isinstance(v, fmpq) else show(c) for v, c in zip(values, chances, strict=True)]
            fault = f"gives {shown[1]}, outside [0, 1],"
            if self.letters != BINARY:
                fault = f"gives {', '.join(shown)}, which are not chances that sum to 1,"
        except (Undefined, Unproved):
            fault = "is undefined"
        return InputError(f"the rule {fault} at {self.where(state)}{at_point(point)}")

    def factors(self, exact: Exact, sequence: Path) -> list[Term]:
        """The conditionals of a sequence, as far as the first that is zero."""
        state, found = self.start, []
        for letter in sequence:
            place = self.letters.index(letter)
            _, chance, following = self.moves(exact, state)[place]
            found.append(exact.term(chance))
            if not chance.scale:
                break
            state = following
        return found

    def written(self, exact: Exact, sequence: Path) -> Term:
        factors = self.factors(exact, sequence) or [ONE]
        return make("mul", tuple(factors)) if len(factors) > 1 else factors[0]

    def _unevaluated(self, exact: Exact, sequence: Path) -> Any:
        import sympy

        return sympy.Mul(*map(self.sympy, self.factors(exact, sequence)), evaluate=False)


class States(NamedTuple):
    """A set of states: each letter's count as a term, their total, and what is known of the symbols in them."""

    counts: Mapping[Letter, Term]
    total: Term
    facts: tuple[Term, ...]
    words: Text

    def then(self, letter: Letter) -> States:
        """The states one trial later."""
        return self._replace(counts={**self.counts, letter: plus(self.counts[letter], 1)}, total=plus(self.total, 1))

    def cases(self) -> list[States]:
        """For two letters: both seen, only the second, only the first, and the start. Together they are all."""
        if len(self.counts) != 2:
            return []
        (zero, _), (one, s) = self.counts.items()
        n, facts = self.total, self.facts
        names = ("zeros", "ones") if (zero, one) == BINARY else (str(zero), str(one))
        return [
            self._replace(facts=(*facts, le(1, s), le(s, n - 1)), words=(*self.words, ", with both outcomes seen")),
            States({zero: ZERO, one: n}, n, (*facts, le(1, n), eq(s, n)), (n, f" {names[1]} in a row")),
            States({zero: n, one: ZERO}, n, (*facts, le(1, n), eq(s, 0)), (n, f" {names[0]} in a row")),
            States({zero: ZERO, one: ZERO}, ZERO, (*facts, eq(n, 0), eq(s, 0)), ("no trials",)),
        ]


def every_state(letters: Path, taken: Container[str]) -> States:
    """All counts, in symbols whose names are not `taken`."""

    def unused(name: str) -> Term:
        while name in taken:
            name += "0"
        return sym(name)

    if len(letters) == 2:
        n, s = sym(fresh("n", taken)), unused("s")
        words: Text = (s, " ones in " if letters == BINARY else f" of {letters[1]} in ", n, " trials")
        return States({letters[0]: n - s, letters[1]: s}, n, (integer(n), integer(s), le(0, s), le(s, n)), words)
    stem = next(stem for stem in ("x", "y", *("x" * j for j in range(2, 99))) if not any(
        f"{stem}{j + 1}" in taken for j in range(len(letters))
    ))  # fmt: skip
    counts = [sym(f"{stem}{j + 1}") for j in range(len(letters))]
    facts = tuple(fact for count in counts for fact in (integer(count), le(0, count)))
    words = ("the counts ", *listed(counts), " of the outcomes ", *listed(map(str, letters)))
    return States(dict(zip(letters, counts, strict=True)), plus(*counts), facts, words)


def names_in(exact: Exact, *models: Trials) -> frozenset[str]:
    return frozenset[str]().union(*(fact.free for fact in exact.facts), *(model.parameters for model in models))


def throughout(exact: Exact, states: States, proof: Callable[[States], object]) -> None:
    """Prove something at all the states at once, or else case by case."""
    if not states.cases():
        proof(states)
    elif not exact.attempt(lambda: proof(states)):
        for case in states.cases():
            proof(case)


class CountRule(Rule):
    """A rule with formulas in the counts so far."""

    def formula(self, letter: Letter, counts: Mapping[Letter, Term], total: Term) -> Term:
        raise NotImplementedError

    def chance(self, letter: Letter, states: States) -> Term:
        return self.formula(letter, states.counts, states.total)

    def chances(self, state: Counts) -> Sequence[Term]:
        counts, total = dict(zip(self.letters, map(num, state), strict=True)), num(sum(state))
        return [self.formula(letter, counts, total) for letter in self.letters]

    def reachable(self, states: States, trials: int) -> States:
        """The states, less any that cannot be reached with this many trials to come."""
        return states

    def prove_sound(self, exact: Exact) -> None:
        """The chances are a law at every state."""

        def proof(states: States) -> None:
            claim = self.is_law([self.chance(letter, states) for letter in self.letters])
            exact.ledger.prove(claim, (*exact.facts, *states.facts))

        throughout(exact, self.reachable(every_state(self.letters, names_in(exact, self)), 1), proof)

    def is_sound(self, exact: Exact) -> bool:
        return exact.once((self.token, "sound"), lambda: exact.attempt(lambda: self.prove_sound(exact)))


class PredictiveRule(CountRule):
    """The chance that the next trial is 1, after s ones in n trials: a formula, or a function of (n, s).

    For other outcomes, give a dict from each to its chance. There an outcome's name stands for its count so far.
    """

    def __new__(cls, rule: Any = None) -> Any:
        if callable(rule) and not getattr(rule, "is_Symbol", False):
            from symbayes.models.trials.functions import FunctionRule

            return FunctionRule(rule, by_history=False)
        return super().__new__(cls)

    def __init__(self, rule: Any) -> None:
        reader = Reader()
        if isinstance(rule, Mapping):
            self.letters = read_letters(rule)
            if not all(isinstance(letter, str) and letter.isidentifier() and letter != "n" for letter in self.letters):
                raise InputError("in a rule's dict each outcome is a name other than n, since it stands for its count")
            self.formulas = dict(zip(self.letters, map(reader.expression, rule.values()), strict=True))
            self.own = ("n", *map(str, self.letters))
        else:
            chance = reader.expression(rule)
            self.formulas, self.own = {0: complement(chance), 1: chance}, ("n", "s")
        self._accept(reader, list(self.formulas.values()), self.own)

    @staticmethod
    def from_history(function: Callable[[Path], Any], letters: Any = None) -> Trials:
        """A function from the tuple of outcomes so far to the chance of a 1; or, with `letters`, to their chances."""
        from symbayes.models.trials.functions import FunctionRule

        return FunctionRule(function, by_history=True, letters=letters)

    def formula(self, letter: Letter, counts: Mapping[Letter, Term], total: Term) -> Term:
        values = {"s": counts[1]} if self.letters == BINARY else {str(name): count for name, count in counts.items()}
        return substitute(self.formulas[letter], {**values, "n": total})

    def _evaluated(self, state: Counts, letters: Path) -> list[Any]:
        point = dict(zip(self.own, (sum(state), *state[-len(letters) :]), strict=True))
        return [value_at(self.formulas[letter], point) for letter in letters]

    def tally(self, exact: Exact, n: int, of: Letter) -> Callable[[int], Form]:
        """In n steps, not n^2, if the rule is rational, exchangeable, and can reach every state."""
        from symbayes.models.trials.questions.induction import prove_swaps

        if n > MAX_COUNTED:
            raise InputError(f"a rule's law of the counts is found for at most {MAX_COUNTED:,} trials")
        if n > 30 and self.letters == BINARY and self.weight(exact, (1, 0)).scale:
            strict = exact.assuming()
            if strict.attempt(lambda: strict.quietly(lambda: prove_swaps(strict, self))):
                first = self.weight(exact, (0,) * n)
                odds = [exact.ring.div(*self._forms(exact, (n - 1 - s, s))[::-1]) for s in range(n)]
                if all(form.constant for form in (first, *odds)):
                    law = by_ratios(first.scale, [form.scale for form in odds])
                    return lambda count: Form(law[count if of == 1 else n - count])
        return super().tally(exact, n, of)

    def describe(self) -> Text:
        if self.letters == BINARY:
            return ("the rule ", eq(make("call", (sym("n"), sym("s")), "p"), self.formulas[1]))
        return ("the rule with the chances ", *listed((f, f" for {letter}") for letter, f in self.formulas.items()))

    def to_data(self) -> tuple[Any, ...]:
        return "rule", self.formulas[1] if self.letters == BINARY else tuple(self.formulas.items())


def by_ratios(first: fmpq, odds: Sequence[fmpq], least: int = 0) -> list[fmpq]:
    """An exchangeable law of the count, from P(S = least) and the odds on the last trial after each count."""
    n = least + len(odds)
    return list(accumulate((ratio * (n - s) / (s + 1) for s, ratio in enumerate(odds, least)), mul, initial=first))
