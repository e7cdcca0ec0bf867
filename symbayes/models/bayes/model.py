"""`Model`: a Bayesian model, from its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, Text
from symbayes.models.bayes import questions  # noqa: F401 (this registers the procedures)
from symbayes.models.bayes.observations import Observations, read_mapping, read_table
from symbayes.models.bayes.setting import BadData, Question
from symbayes.models.bayes.statements import read_statements
from symbayes.models.distributions import Distribution
from symbayes.models.distributions.vectors import split_list
from symbayes.questions.display import Displayed
from symbayes.questions.ledger import DEFAULT_TIMEOUT, ask
from symbayes.questions.verdict import Verdict
from symbayes.syntax.inputs import Reader

if TYPE_CHECKING:
    from symbayes.models.bayes.numeric.estimate import Estimate

Data = Mapping[Any, Any] | str | PathLike[str] | Observations | None


class Model(Displayed):
    """Statements such as `z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n`, which end at `;` or a line end.

    In each question, `data` maps names to numbers or nested lists, or is the path of a CSV file. A variable that the
    data hold is given.
    """

    def __init__(self, text: str, assume: Any = None) -> None:
        self.text, self.statements = text, read_statements(text)
        self._assume = list(assume) if isinstance(assume, Iterator) else assume
        Reader().assumptions(self._assume)

    def law(
        self,
        of: Any,
        given: Any = (),
        *,
        data: Data = None,
        equals: Distribution | None = None,
        assume: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> Verdict:
        """The law of one variable, or of an entry such as `"mu[1]"`, with every variable not given integrated out.

        With `equals`, the verdict is on the claim that the law has that family and those parameters.
        """
        if not isinstance(equals, Distribution | None):
            raise InputError(f"equals takes a distribution, such as Beta(1, 2), not {type(equals).__name__}")
        with self._asking(of, given, data, [assume, equals and equals.facts]) as (asked, symbols):
            described = {**self._described(asked), "of": asked.of, "equals": equals and equals.to_data()}
            symbols |= equals.symbols if equals else {}
            verdict = ask("law", described, timeout, symbols)
        answer = verdict.answer
        if isinstance(answer, dict):
            return replace(verdict, answer={label: law.with_symbols(symbols) for label, law in answer.items()})
        return replace(verdict, answer=answer.with_symbols(symbols)) if isinstance(answer, Distribution) else verdict

    def evidence(
        self, given: Any = (), *, data: Data = None, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT
    ) -> Verdict:
        """The marginal likelihood: the joint density of the given variables."""
        with self._asking(None, given, data, assume) as (asked, symbols):
            return ask("evidence", self._described(asked), timeout, symbols)

    def estimate(
        self,
        of: Any,
        given: Any = (),
        *,
        data: Data = None,
        assume: Any = None,
        levels: Iterable[float] = (0.025, 0.25, 0.5, 0.75, 0.975),
        timeout: float | None = 60,
    ) -> Estimate | dict[str, Estimate]:
        """A numerical summary, with up to two unknowns integrated by quadrature. For a plate, one for each entry."""
        from symbayes.models.bayes.numeric.estimate import estimate

        with self._asking(of, given, data, assume) as (asked, _):
            return estimate(asked, tuple(levels), timeout)

    def _described(self, asked: Question) -> dict[str, Any]:
        return {"model": self.text, "assume": asked.assume, "given": asked.given, "data": asked.data}

    @contextmanager
    def _asking(self, of: Any, given: Any, data: Data, assume: Any) -> Iterator[tuple[Question, dict[str, Any]]]:
        reader = Reader()
        if isinstance(given, str):
            given = split_list(given)
        listed = (
            given
            if isinstance(given, list | tuple | Iterator)
            else sorted(given, key=str)
            if isinstance(given, set | frozenset)
            else [given]
        )
        names = tuple(_variable(reader, name) for name in listed if name is not None)
        target = None if of is None else _variable(reader, of)
        facts = reader.assumptions([self._assume, assume])
        if isinstance(data, str | PathLike):
            data = read_table(data, self.statements, names, target)
        observations = data if isinstance(data, Observations) else read_mapping(data)
        try:
            yield Question(self.statements, (*reader.facts, *facts), target, names, observations.values), reader.symbols
        except BadData as error:
            raise InputError(observations.place(error.rows) + str(error)) from None

    def display(self) -> Sequence[Text]:
        return [statement.display() for statement in self.statements]

    def __repr__(self) -> str:
        return f"Model({'; '.join(statement.text for statement in self.statements)!r})"


def _variable(reader: Reader, name: Any) -> Term:
    term = reader.expression(getattr(name, "label", name))
    if term.op not in ("sym", "data"):
        raise InputError(f'a variable is named as in "mu" or "mu[1]", not {name!r}')
    return term
