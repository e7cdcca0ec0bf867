"""Rules that are Python functions. A question sees only their values, listed for so many trials."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, Text
from symbayes.models.trials.base import MAX_ROWS, Trials
from symbayes.models.trials.exact import complement
from symbayes.models.trials.letters import BINARY, Path, bumped, read_letter, read_letters, read_size, spelled
from symbayes.models.trials.rules import Rule
from symbayes.syntax.inputs import Reader

_TYPED_DIGITS = 12  # a float with more digits than this is taken to have been rounded


class ListedRule(Rule):
    """The chances at each state, which is the counts or else the places of the letters so far."""

    def __init__(self, letters: Path, by_history: bool, length: int, values: Sequence[Any]) -> None:
        self.letters, self.by_history, self.length = read_letters(letters), bool(by_history), read_size(length, least=0)
        self.endless, self.values, reader = False, dict(values), Reader()
        if any(len(chances) != len(self.letters) - (self.letters == BINARY) for chances in self.values.values()):
            raise InputError("a listed rule needs a chance for each outcome")
        self._accept(reader, list({reader.expression(c): None for chances in self.values.values() for c in chances}))

    @property
    def start(self) -> Any:
        return () if self.by_history else super().start

    def after(self, state: Any, place: int) -> Any:
        return (*state, place) if self.by_history else bumped(state, place)

    def depth(self, state: Any) -> int:
        return len(state) if self.by_history else sum(state)

    def where(self, state: Any) -> str:
        if not self.by_history:
            return super().where(state)
        return f"the history {spelled(tuple(self.letters[place] for place in state))}" if state else "the start"

    def chances(self, state: Any) -> Sequence[Term]:
        if state not in self.values:
            raise InputError(f"the rule has no value at {self.where(state)}")
        chances: Sequence[Term] = self.values[state]
        return (complement(chances[0]), chances[0]) if self.letters == BINARY else chances

    def describe(self) -> Text:
        return ("the function's rule",)

    def to_data(self) -> tuple[Any, ...]:
        return "listed", self.letters, self.by_history, self.length, tuple(self.values.items())


class FunctionRule(Trials):
    """A function of (n, s), or of the history. It is called only at states that can be reached."""

    def __init__(self, function: Callable[..., Any], by_history: bool, letters: Any = None) -> None:
        if not callable(function):
            raise InputError(f"a function of the outcomes so far is needed, not {type(function).__name__}")
        self.function, self.by_history = function, by_history
        self.letters = BINARY if letters is None else read_letters(letters)

    @property
    def usual_length(self) -> int:
        """How far to look for a counterexample when no n is given."""
        return max(n for n in range(1, 13) if n < 4 or len(self.letters) ** n <= 4096) if self.by_history else 40

    def first(self, n: int) -> Trials:
        reader, blank = Reader(), ListedRule(self.letters, self.by_history, n, ())
        values, layer = dict[Any, tuple[Term, ...]](), [blank.start]
        for _ in range(n):
            if len(values) + len(layer) > MAX_ROWS // 8:
                raise InputError(f"{n} trials need more than the limit of {MAX_ROWS // 8:,} calls of the function")
            following = {}
            for state in layer:
                values[state] = chances = self._chances(reader, state, blank.where(state))
                if self.letters == BINARY:
                    chances = (complement(chances[0]), *chances)
                if all(chance.op != "num" or chance.value >= 0 for chance in chances):
                    possible = [place for place, chance in enumerate(chances) if not _is_zero(chance)]
                    following.update(dict.fromkeys(blank.after(state, place) for place in possible))
            layer = list(following)
        rule = ListedRule(self.letters, self.by_history, n, tuple(values.items()))
        rule.symbols, rule.facts = reader.symbols, reader.facts
        return rule

    def _chances(self, reader: Reader, state: tuple[int, ...], where: str) -> tuple[Term, ...]:
        try:
            found = self._call(state, int)
            if any(isinstance(chance, float) for chance in found):
                with contextlib.suppress(TypeError):  # with fractions for arguments, `/` is exact
                    found = list(map(_agreeing, found, self._call(state, Fraction)))
            for chance in found:
                if isinstance(chance, float) and len(Decimal(str(chance)).as_tuple().digits) > _TYPED_DIGITS:
                    raise InputError(f"it gave the rounded float {chance}: compute with fractions.Fraction")
            return tuple(map(reader.expression, found))
        except Exception as error:  # the caller's own code may raise anything
            raise InputError(f"the function fails at {where}: {error}") from error

    def _call(self, state: tuple[int, ...], number: Callable[[int], Any]) -> list[Any]:
        if self.by_history:
            history = (self.letters[place] for place in state)
            result = self.function(tuple(number(x) if isinstance(x, int) else x for x in history))
        else:
            result = self.function(number(sum(state)), number(state[1]))
        if self.letters == BINARY and not isinstance(result, Mapping | list | tuple):
            return [int(result) if isinstance(result, bool) else result]
        if isinstance(result, Mapping):
            chances = {read_letter(letter): chance for letter, chance in result.items()}
            result = [chances.get(letter, 0) for letter in self.letters] if chances.keys() <= {*self.letters} else None
        if self.letters == BINARY or not isinstance(result, list | tuple) or len(result) != len(self.letters):
            wanted = "one chance, that of a 1" if self.letters == BINARY else "a list or dict of the letters' chances"
            raise InputError(f"it must give {wanted}")
        return list(result)

    def describe(self) -> Text:
        return ("the function's rule",)


def _agreeing(plain: Any, exact: Any) -> Any:
    """The value from fractions. A test such as s/n >= 0.1 can send floats and fractions down different branches."""
    if isinstance(plain, Real) and isinstance(exact, Real) and abs(float(plain) - float(exact)) > 10**-_TYPED_DIGITS:
        raise InputError(
            f"it gave {plain} for int arguments but {exact} for fractions: compute with fractions.Fraction"
        )
    return exact


def _is_zero(chance: Term) -> bool:
    return chance.value == 0 if chance.op == "num" else Context.empty(None).holds(eq(chance, 0))
