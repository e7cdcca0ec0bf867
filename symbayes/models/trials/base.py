"""What every model of a sequence of trials offers: steps for the questions, and SymPy for the caller."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar, overload

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import Term, Text
from symbayes.models.distributions.base import certainly_false
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.letters import (
    BINARY,
    Counts,
    Letter,
    Path,
    bumped,
    read_letter,
    read_sequence,
    read_size,
    spelled,
)
from symbayes.questions.display import Displayed, Grid
from symbayes.questions.ledger import Search
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import sentence, show

if TYPE_CHECKING:
    from symbayes.models.trials.tables import JointTable

Move: TypeAlias = tuple[Letter, Form, Any]  # an outcome, its weight and the next state
Tag = TypeVar("Tag", bound=Hashable)
Result = TypeVar("Result")
MAX_ROWS = 2**21


class Trials(Displayed):
    """The law of a sequence of trials.

    To a question it is a machine. A sequence leads from `start` through `moves`, and its probability is the product
    of their weights, times `closing` at the last state. A rule has its chances as the weights and closes with 1; a
    mixture or a table has weights of 1, or 0 where it ends, and closes with the probability itself.
    """

    letters: Path = BINARY
    length: int | None = None  # the number of trials, if it is finite and known
    endless: bool = True
    symmetric: ClassVar[bool] = False  # exchangeable by its construction
    conditional: ClassVar[bool] = False  # given by its chances for the next trial
    parameters: frozenset[str] = frozenset()
    facts: tuple[Term, ...] = ()  # what its SymPy symbols bring, and what was assumed when it was made
    symbols: Mapping[str, Any] = {}

    # For questions

    @cached_property
    def token(self) -> object:
        """What an `Exact` remembers this model by."""
        return object()

    @property
    def start(self) -> Any:
        return (0,) * len(self.letters)

    def moves(self, exact: Exact, state: Any) -> Sequence[Move]:
        return [(letter, UNITY, bumped(state, place)) for place, letter in enumerate(self.letters)]

    def closing(self, exact: Exact, state: Any) -> Form:
        return UNITY

    def conditions(self, context: Context, n: int | None) -> tuple[Term, ...]:
        """What the model assumes of its parameters, if it is to have n trials."""
        return ()

    def check(self, exact: Exact) -> None:
        """Make sure that this is a law, as far as `moves` and `closing` do not."""

    def written(self, exact: Exact, sequence: Path) -> Term:
        """A sequence's probability as the model defines it, unevaluated."""
        return exact.term(self.weight(exact, sequence))

    def describe(self) -> Text:
        """A noun phrase."""
        raise NotImplementedError

    def to_data(self) -> tuple[Any, ...]:
        """The name of its kind, then the arguments that make it again."""
        raise NotImplementedError

    def first(self, n: int) -> Trials:
        """A model of plain data that covers n trials."""
        if self.length is not None and n > self.length:
            raise InputError(f"{sentence(self.describe())} has only {self.length} trials, not {n}")
        return self

    def letters_for(self, n: int) -> Path:
        return self.letters

    def rows_for(self, n: int) -> int:
        """The number of sequences of n trials, or any number past the limit on a table's rows."""
        return int(len(self.letters) ** min(n, 64))

    def weight(self, exact: Exact, sequence: Path) -> Form:
        state, weights = self.start, []
        for letter in sequence:
            move = next((move for move in self.moves(exact, state) if move[0] == letter), None)
            if move is None or not move[1].scale:
                return NOUGHT
            weights.append(move[1])
            state = move[2]
        return exact.ring.mul([*weights, self.closing(exact, state)])

    def spread(self, exact: Exact, n: int, tag: Tag, advance: Callable[[Tag, int, Letter], Tag]) -> dict[Tag, Form]:
        """The law of a summary of n trials, which `advance(summary, position, outcome)` keeps up to date."""
        ring, layer = exact.ring, {(tag, self.start): UNITY}
        for position in range(n):
            parts: dict[tuple[Tag, Any], list[Form]] = {}
            for (tag, state), mass in layer.items():
                ring.tick()
                for letter, weight, after in self.moves(exact, state):
                    if weight.scale:
                        parts.setdefault((advance(tag, position, letter), after), []).append(ring.mul((mass, weight)))
            layer = {key: ring.add(forms) for key, forms in parts.items()}
        totals: dict[Tag, list[Form]] = {}
        for (tag, state), mass in layer.items():
            totals.setdefault(tag, []).append(ring.mul((mass, self.closing(exact, state))))
        return {tag: total for tag, forms in totals.items() if (total := ring.add(forms)).scale}

    def visit(self, exact: Exact, n: int) -> None:
        """Make every move that n trials can make, so that each is checked."""
        layer = {self.start: None}
        for _ in range(n):
            exact.ring.tick()
            layer = {after: None for state in layer for _, weight, after in self.moves(exact, state) if weight.scale}
        for state in layer:
            self.closing(exact, state)

    def compositions(self, exact: Exact, n: int) -> dict[Counts, Form]:
        """The law of the counts of all the outcomes."""
        places = {letter: place for place, letter in enumerate(self.letters)}
        return self.spread(exact, n, (0,) * len(places), lambda counts, _, letter: bumped(counts, places[letter]))

    def tally(self, exact: Exact, n: int, of: Letter) -> Callable[[int], Form]:
        """The chance of each number of one outcome in n trials."""
        law = self.spread(exact, n, 0, lambda count, _, letter: count + (letter == of))
        return lambda count: law.get(count, NOUGHT)

    def _accept(self, reader: Reader, terms: Sequence[Term], own: Sequence[str] = ()) -> None:
        """Note the parameters. The names in `own` are the model's, and what SymPy says of them is dropped."""
        self.parameters = frozenset[str]().union(*(term.free for term in terms)).difference(own)
        for name in sorted(self.parameters):
            if name.endswith(("[]", "()")):
                raise InputError(f"a parameter is a plain name, such as {name[:-2]}1, not {name[:-1]}...{name[-1]}")
        self.symbols = reader.symbols
        self.facts = tuple(fact for fact in reader.facts if fact.free.isdisjoint(own))

    # For callers

    def joint(self, sequence: Any, *, evaluate: bool = True) -> Any:
        """The probability that the trials begin with `sequence`; with `evaluate=False`, as the model defines it."""
        path = self._read(sequence)
        if evaluate:
            return self._value(len(path), lambda model, exact: model.weight(exact, path))
        model, exact = self._begin(len(path))
        return model._unevaluated(exact, path)

    def predictive(self, history: Any = (), outcome: Any = 1) -> Any:
        """The probability that `outcome` comes next, after `history`."""
        path = self._read(history)
        longer = self._read((*path, outcome))

        def ratio(model: Trials, exact: Exact) -> Form:
            before = model.weight(exact, path)
            if not before.scale:
                raise InputError(f"{spelled(path)} has probability 0, so nothing can be predicted from it")
            return exact.ring.div(model.weight(exact, longer), before)

        return self._value(len(longer), ratio)

    def table(self, n: int) -> JointTable:
        """The probability of every sequence of n trials."""
        from symbayes.models.trials.tables import tabulate

        return self._computed(read_size(n), lambda model, exact: tabulate(model, exact, n))

    def counts(self, n: int, of: Any = None) -> Any:
        """The law of the number of ones in n trials, or of the outcome `of`: a sequence, from 0 to n.

        If the outcomes are not 0 and 1, and none is named, a dict from the counts of them all to their probability.
        """
        model, exact = self._begin(read_size(n, least=0))
        if of is None and model.letters != BINARY:
            law = self._computed(n, lambda model, _: model.compositions(exact, n))
            return {counts: model.sympy(exact.term(law[counts])) for counts in sorted(law)}
        (letter,) = self._read([read_letter(1 if of is None else of)])
        chance = self._computed(n, lambda model, _: model.tally(exact, n, letter))
        return CountLaw(n, lambda count: model.sympy(exact.term(chance(count))))

    def sympy(self, term: Term, evaluate: bool = True) -> Any:
        from symbayes.syntax.to_sympy import to_sympy

        return to_sympy(term, self.symbols, evaluate=evaluate)

    def _read(self, sequence: Any) -> Path:
        return read_sequence(sequence, self.letters)

    def _unevaluated(self, exact: Exact, sequence: Path) -> Any:
        return self.sympy(self.written(exact, sequence))

    def _begin(self, n: int) -> tuple[Trials, Exact]:
        model, ledger = self.first(n), Search(None)
        exact = Exact(ledger, (*model.facts, *model.conditions(ledger.context(model.facts), n)), strict=False)
        model.check(exact)
        return model, exact

    def _computed(self, n: int, work: Callable[[Trials, Exact], Result]) -> Result:
        try:
            return work(*self._begin(n))
        except Unproved as failure:
            raise InputError(f"{sentence(self.describe())} cannot be worked out: {sentence(failure.why)}") from None

    def _value(self, n: int, work: Callable[[Trials, Exact], Form]) -> Any:
        return self._computed(n, lambda model, exact: model.sympy(exact.term(work(model, exact))))

    def display(self) -> Sequence[Text] | Grid:
        return [capital(self.describe())]

    def __repr__(self) -> str:
        return f"<{sentence(self.describe())}>"


class CountLaw(Sequence[Any]):
    """P(S = 0), ..., P(S = n). Each becomes SymPy as it is read."""

    def __init__(self, n: int, chance: Callable[[int], Any]) -> None:
        self._counts, self._chance = range(n + 1), chance

    def __len__(self) -> int:
        return len(self._counts)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        chosen = self._counts[index]
        return list(map(self._chance, chosen)) if isinstance(chosen, range) else self._chance(chosen)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 21 else f"<the law of a count from 0 to {len(self) - 1}>"


def capital(text: Text) -> Text:
    head, *rest = text
    return (head[0].upper() + head[1:], *rest) if isinstance(head, str) else text


def needs(owner: str, conditions: Sequence[Term], facts: Sequence[Term]) -> None:
    """Refuse a model whose conditions certainly fail."""
    context = Context.empty(None).assume(*facts)
    for condition in conditions:
        if not context.holds(condition) and (not condition.free or certainly_false(context, condition)):
            raise InputError(f"{owner} needs {show(condition)}")
