"""Events and quantities in a sequence of trials, and the joint law of just the trials that they name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import eq, le, lt, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import (
    BINDERS,
    PROPOSITIONS,
    Term,
    body_at,
    data,
    make,
    num,
    replace,
    substitute,
    subterms,
    sym,
)
from symbayes.models.distributions.base import certainly_false
from symbayes.models.trials.base import Trials
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.letters import Letter, read_sequence
from symbayes.questions.display import given as conditioned
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

SHOWN_CELLS = 8
MAX_TERMS = 10_000
SURE = eq(0, 0)


def read_event(reader: Reader, model: Trials, value: Any) -> Term:
    is_sequence = (
        not re.search(r"[=<>\[≤≥≠]| in ", value) if isinstance(value, str) else isinstance(value, tuple | list)
    )
    if is_sequence and (isinstance(value, str) or not any("[" in str(item) or "=" in str(item) for item in value)):
        outcomes = enumerate(read_sequence(value, model.letters), 1)
        parts = [eq(data("t", i), x if isinstance(x, int) else sym(x)) for i, x in outcomes]
    else:
        parts = list(reader.assumptions(value))
        if any(part.op == "forall" for part in parts):
            raise InputError("an event names its trials by number, as in t[1] = 0, t[2] = 1")
    return make("and", tuple(parts)) if len(parts) > 1 else parts[0] if parts else SURE


def count_names(model: Trials) -> frozenset[str]:
    """The names for the number of trials and of ones. Where outcomes are y and n, or s and f, they stay outcomes."""
    return frozenset("ns").difference(model.letters)


def plain_term(term: Term, model: Trials, n: int | None) -> Term:
    """With n filled in, sums and products over trials written out, and each trial named by its number."""

    def change(node: Term) -> Term | None:
        if node.op == "data":
            if node.value != "t" or len(node.args) != 1:
                raise InputError(f"the outcomes are t[1], t[2] and so on, not {show(node)}")
            return data("t", _whole(node.args[0], 1))
        if node.op not in BINDERS or "t[]" not in node.args[0].free:
            return None
        if node.op not in ("Sum", "Product"):
            raise InputError(f"an outcome may stand inside a sum or a product, but not inside {show(node)}")
        low, high = (_whole(end, 0) for end in node.args[1:])
        if not -1 <= high - low < MAX_TERMS:
            raise InputError(f"{show(node)} must have from 0 to {MAX_TERMS:,} terms")
        parts = [replace(body_at(node, num(i)), change) for i in range(low, high + 1)]
        return make("add", (num(0), *parts)) if node.op == "Sum" else make("mul", (num(1), *parts))

    if n is None and term.free & count_names(model):
        raise InputError(f"{show(term)} needs the number of trials: give n")
    return replace(with_size(term, model, n), change)


def with_size(term: Term, model: Trials, n: int | None) -> Term:
    if n is None or "n" not in term.free & count_names(model):
        return term
    if "n" in model.parameters:
        raise InputError(f"n in {show(term)} may be the number of trials or the model's parameter: rename that")
    return substitute(term, {"n": num(n)})


def _whole(term: Term, least: int) -> int:
    value = None if term.free else Context.empty(None).normal.form(term).whole
    if value is None or value < least:
        raise InputError(f"trials are numbered 1, 2, 3 and so on, not {show(term)}")
    return value


def named_trials(terms: Sequence[Term]) -> list[int]:
    return sorted({node.args[0].value for term in terms for node in subterms(term, bodies=False) if node.op == "data"})


class Cell(NamedTuple):
    """The outcomes of the trials that a question names, the count s, and their probability."""

    outcomes: dict[Term, Letter]
    mass: Form

    def fill(self, term: Term) -> Term:
        def change(node: Term) -> Term | None:
            outcome = self.outcomes.get(node)
            return None if outcome is None else num(outcome) if isinstance(outcome, int) else sym(outcome)

        return replace(substitute(term, {"s": change(sym("s")) or sym("s")}), change)

    def event(self) -> Term:
        parts = tuple(eq(name, self.fill(name)) for name in self.outcomes)
        return make("call", parts, "P")


def cells_of(exact: Exact, model: Trials, trials: list[int], n: int | None) -> list[Cell]:
    """The joint law of the trials, and with n of the number of ones too."""
    if n and not trials:
        chance = model.tally(exact, n, 1)
        return [Cell({sym("s"): s}, mass) for s in range(n + 1) if (mass := chance(s)).scale]
    # Any trials of an exchangeable model are like its first ones.
    places = set(range(len(trials))) if model.symmetric and not n else {trial - 1 for trial in trials}

    def advance(tag: tuple[tuple[Letter, ...], int], place: int, letter: Letter) -> tuple[tuple[Letter, ...], int]:
        return (*tag[0], letter) if place in places else tag[0], tag[1] + (letter == 1 and place < (n or 0))

    start: tuple[tuple[Letter, ...], int] = ((), 0)
    law = model.spread(exact, max(n or 0, max(places, default=-1) + 1), start, advance)
    names = [data("t", trial) for trial in trials]
    return [
        Cell(dict(zip(names, seen, strict=True)) | ({sym("s"): s} if n else {}), mass)
        for (seen, s), mass in law.items()
    ]


def _occurs(exact: Exact, model: Trials, event: Term) -> bool:
    """Whether an event with its outcomes filled in holds. A word is equal only to itself."""
    if event.op == "and":
        return all(_occurs(exact, model, part) for part in event.args)
    if event.op == "member":
        return any(_occurs(exact, model, eq(event.args[0], value)) for value in event.args[1:])
    if event.free & {*model.letters}:
        if event.op not in ("eq", "ne") or not all(
            x.op in ("sym", "num") and x.value in model.letters for x in event.args
        ):
            raise InputError(
                f"an outcome that is a word can only be compared with another outcome, unlike {show(event)}"
            )
        return (event.args[0] is event.args[1]) == (event.op == "eq")
    if exact.context.holds(event):
        return True
    if certainly_false(exact.context, event):
        return False
    raise Unproved("It could not be decided whether ", event, ".")


class Sample:
    """The cells in which the condition holds."""

    def __init__(self, exact: Exact, model: Trials, cells: list[Cell], given: Term, condition: Term) -> None:
        self.exact, self.model = exact, model
        self.cells = [cell for cell in cells if _occurs(exact, model, cell.fill(condition))]
        self.given = () if given is SURE else given.args if given.op == "and" else (given,)
        self.total = exact.ring.add([cell.mass for cell in self.cells]) if self.given else UNITY
        if self.given:
            exact.require(lt(0, exact.term(self.total)), f"the condition {show(condition)} has probability 0")

    def name(self, letter: str, *terms: Term) -> Term:
        return make("call", (*terms[:-1], conditioned(terms[-1], *self.given)), letter)

    def value(self, cell: Cell, term: Term) -> Form:
        filled = cell.fill(term)
        if filled.op in PROPOSITIONS:
            return UNITY if _occurs(self.exact, self.model, filled) else NOUGHT
        if filled.free & {*self.model.letters}:
            raise InputError(f"{show(term)} has no numerical value, since the outcomes are words")
        if filled.op != "num":
            self.exact.require(le(filled, filled), f"{show(term)} is undefined at {show(filled)}")
        return self.exact.form(self.exact.solved(filled))

    def mean(self, name: Term, plain: Term) -> Form:
        """The mean of a quantity or of an event's indicator, shown as a sum over the cells."""
        exact, ring = self.exact, self.exact.ring
        parts = [(value, cell.mass) for cell in self.cells if (value := self.value(cell, plain)).scale]
        result = ring.div(ring.add([ring.mul(part) for part in parts]), self.total)
        steps = [exact.term(result)]
        if len(parts) <= SHOWN_CELLS:
            written = [
                times(exact.term(value), exact.term(mass)) if value.key != UNITY.key else exact.term(mass)
                for value, mass in parts
            ]
            above = make("add", tuple(written)) if len(written) > 1 else plus(*written)
            steps.insert(0, above / exact.term(self.total) if self.given else above)
        exact.ledger.say(name, *(piece for step in dict.fromkeys(steps) for piece in (" = ", step)), ".")
        return result
