"""How a question about trials is put, and how its procedure starts and ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.kernel.terms import Term, Text
from symbayes.models.trials.base import Trials
from symbayes.models.trials.catalogue import model_from_data
from symbayes.models.trials.chains import MarkovRule
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.functions import FunctionRule
from symbayes.models.trials.letters import read_size
from symbayes.models.trials.rules import PredictiveRule, every_state
from symbayes.questions.ledger import Ledger, ask
from symbayes.questions.verdict import Verdict
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show, show_conditions


def model_of(value: Any) -> Trials:
    if not isinstance(value, Trials):
        raise InputError(f"a model of trials is needed, such as PredictiveRule(...), not {type(value).__name__}")
    return value


def settled(models: Iterable[Any], n: int | None) -> list[Trials]:
    """The models as plain data, for n trials; without n, a function is listed as far as is usual."""
    found = list(map(model_of, models))
    if n is not None:
        return [model.first(read_size(n)) for model in found]
    ends = [model.length for model in found if model.length is not None]
    usual = [model.usual_length for model in found if isinstance(model, FunctionRule)]
    return [model.first(min(ends or usual)) if isinstance(model, FunctionRule) else model for model in found]


def put(
    kind: str,
    models: Sequence[Trials],
    assume: Any,
    timeout: float | None,
    reader: Reader | None = None,
    counts: Iterable[str] = (),
    **data: Any,
) -> Verdict:
    """Ask a question. `counts` are names that it uses for counts of trials, as a rule does n and s."""
    reader = reader or Reader()
    assumed = reader.assumptions(assume)
    parameters = frozenset[str]().union(*(model.parameters for model in models))
    parts = [part for model in models for part in (model.parts if isinstance(model, MarkovRule) else [model])]
    own = {name for part in parts if isinstance(part, PredictiveRule) for name in part.own}
    own = own.union(counts) - parameters
    facts = [fact for model in models for fact in model.facts]
    facts += [fact for fact in reader.facts if fact.free.isdisjoint(own)]
    facts += [fact for fact in assumed if fact.free.isdisjoint(own) or _refuse(fact, own)]
    symbols = {name: symbol for model in models for name, symbol in model.symbols.items()} | reader.symbols
    question = {"models": tuple(model.to_data() for model in models), "facts": tuple(dict.fromkeys(facts)), **data}
    return ask(kind, question, timeout, symbols)


def _refuse(fact: Term, own: set[str]) -> bool:
    """An assumption about a rule's counts is dropped if it always holds, and is otherwise an error."""
    if not Context.empty(None).assume(*every_state((0, 1), ()).facts).holds(fact):
        name = min(fact.free & own)
        raise InputError(f"{show(fact)} cannot be assumed, since {name} is a count: n= limits the trials")
    return False


def begin(ledger: Ledger, models: Sequence[Any], facts: Sequence[Term], n: int | None) -> tuple[Exact, list[Trials]]:
    """The models, checked, under the facts and their own conditions."""
    found = [model_from_data(data) for data in models]
    if n is not None:
        found = [model.first(read_size(n)) for model in found]
    for fact in facts:
        if "t[]" in fact.free:
            raise InputError(f"{show(fact)} cannot be assumed, since it is about the trials: given= takes an event")
    context = ledger.context(facts)
    if context.contradictory():
        raise InputError(f"the assumptions contradict each other: {_joined(facts)}")
    conditions: list[Term] = []
    for model in found:
        conditions += model.conditions(context.assume(*conditions), n)
    exact = Exact(ledger, (*facts, *conditions))
    if conditions and exact.context.contradictory():
        given = f", with the assumptions {_joined(facts)}" if facts else ""
        raise InputError(f"the model needs {_joined(conditions)}, which cannot hold{given}")
    for model in found:
        model.check(exact)
    return exact, found


def _joined(facts: Iterable[Term]) -> str:
    return ", ".join(show_conditions(facts))


def conclude(exact: Exact, statement: Text, work: Callable[[], Verdict]) -> Verdict:
    """The verdict on a statement, with its conditions. A step that was not proved leaves it undecided."""
    try:
        verdict = work()
        if verdict.status == "proved":
            exact.settle()
    except Unproved as failure:
        verdict = Verdict("undecided", failure.why)
    except OutOfTime:
        verdict = Verdict("undecided", ("The time limit passed before a proof or a counterexample was found.",))
    return replace(verdict, statement=verdict.statement or statement, conditions=exact.facts)
