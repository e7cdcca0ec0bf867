"""Probabilities, means, covariances and independence in any model.

A quantity is a formula in the outcomes t[1], t[2], ...; with `n`, also in n and in s, the number of ones in n trials.
An event is a relation between quantities, or a sequence with which the trials begin.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import eq, le, lt, ne, opposite, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import RELATIONS, Term, Text, body_at, data, make, num, replace, substitute, subterms, sym
from symbayes.models.trials.base import Trials
from symbayes.models.trials.exact import Exact, listed
from symbayes.models.trials.letters import Letter, read_sequence, read_size
from symbayes.models.trials.questions.asking import begin, conclude, model_of, put
from symbayes.questions.display import given as conditioned
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

_SHOWN_CELLS = 8
_MOST_TERMS = 10_000
_SURE = eq(0, 0)
Timeout = float | None


def probability(
    model: Trials,
    event: Any,
    given: Any = None,
    *,
    n: int | None = None,
    assume: Any = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> Verdict:
    """The probability of an event, such as "t[2] = 1", "s >= 3" or "0110"."""
    return _ask("probability", model, [event], given, n, assume, timeout)


def expectation(
    model: Trials,
    quantity: Any,
    given: Any = None,
    *,
    n: int | None = None,
    assume: Any = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> Verdict:
    """The mean of a quantity, such as "t[1]*t[2]" or "(s/n)^2"."""
    return _ask("expectation", model, [quantity], given, n, assume, timeout)


def covariance(
    model: Trials,
    x: Any,
    y: Any,
    given: Any = None,
    *,
    n: int | None = None,
    assume: Any = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> Verdict:
    """The covariance of two quantities, such as "t[1]" and "t[2]"."""
    return _ask("covariance", model, [x, y], given, n, assume, timeout)


def independent(
    model: Trials,
    *quantities: Any,
    given: Any = None,
    n: int | None = None,
    assume: Any = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether two or more quantities are mutually independent."""
    return _ask("independent", model, quantities, given, n, assume, timeout)


def _ask(
    what: str, model: Any, items: Sequence[Any], given: Any, n: int | None, assume: Any, timeout: Timeout
) -> Verdict:
    reader, model, n = Reader(), model_of(model), None if n is None else read_size(n)
    if what == "probability":
        terms = [_event(reader, model, item) for item in items]
    else:
        terms = [reader.expression(item) for item in items]
    if any(not term.free & {"t[]", "s"} for term in terms if what != "probability"):
        raise InputError('a quantity is a formula in the outcomes, such as "t[1]" for the first trial')
    condition = _SURE if given is None else _event(reader, model, given)
    n = n or (model.length if any("s" in term.free for term in (*terms, condition)) else None)
    length = max([1, n or 1, *_trials([_plain(term, n) for term in (*terms, condition)])])
    return put(
        "query", [model.first(length)], assume, timeout, reader, what=what, terms=tuple(terms), given=condition, n=n
    )


def _event(reader: Reader, model: Trials, value: Any) -> Term:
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
    return make("and", tuple(parts)) if len(parts) > 1 else parts[0] if parts else _SURE


def _plain(term: Term, n: int | None) -> Term:
    """With n filled in, sums and products over trials written out, and each trial named by its number."""

    def change(node: Term) -> Term | None:
        if node.op == "data":
            if node.value != "t" or len(node.args) != 1:
                raise InputError(f"the outcomes are t[1], t[2] and so on, not {show(node)}")
            return data("t", _whole(node.args[0], 1))
        if node.op not in ("Sum", "Product") or "t[]" not in node.free:
            return None
        low, high = (_whole(end, 0) for end in node.args[1:])
        if not -1 <= high - low < _MOST_TERMS:
            raise InputError(f"{show(node)} must have from 0 to {_MOST_TERMS:,} terms")
        parts = [replace(body_at(node, num(i)), change) for i in range(low, high + 1)]
        return make("add", (num(0), *parts)) if node.op == "Sum" else make("mul", (num(1), *parts))

    if n is None and term.free & {"s", "n"}:
        raise InputError(f"{show(term)} needs the number of trials: give n")
    return replace(substitute(term, {"n": num(n or 0)}), change)


def _whole(term: Term, least: int) -> int:
    value = None if term.free else Context.empty(None).normal.form(term).whole
    if value is None or value < least:
        raise InputError(f"trials are numbered 1, 2, 3 and so on, not {show(term)}")
    return value


def _trials(terms: Sequence[Term]) -> list[int]:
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


def _cells(exact: Exact, model: Trials, trials: list[int], n: int | None) -> list[Cell]:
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
    if event.op in RELATIONS and exact.context.holds(opposite(event)):
        return False
    raise Unproved("It could not be decided whether ", event, ".")


class Sample:
    """The cells in which the condition holds."""

    def __init__(self, exact: Exact, model: Trials, cells: list[Cell], given: Term, condition: Term) -> None:
        self.exact, self.model = exact, model
        self.cells = [cell for cell in cells if _occurs(exact, model, cell.fill(condition))]
        self.given = () if given is _SURE else given.args if given.op == "and" else (given,)
        self.total = exact.ring.add([cell.mass for cell in self.cells]) if self.given else UNITY
        if self.given:
            exact.require(lt(0, exact.term(self.total)), f"the condition {show(condition)} has probability 0")

    def name(self, letter: str, *terms: Term) -> Term:
        return make("call", (*terms[:-1], conditioned(terms[-1], *self.given)), letter)

    def value(self, cell: Cell, term: Term) -> Form:
        filled = cell.fill(term)
        if filled.op in RELATIONS | {"and", "member"}:
            return UNITY if _occurs(self.exact, self.model, filled) else NOUGHT
        if filled.free & {*self.model.letters}:
            raise InputError(f"{show(term)} has no numerical value, since the outcomes are words")
        if filled.op != "num":
            self.exact.require(le(filled, filled), f"{show(term)} is undefined at {show(filled)}")
        return self.exact.form(filled)

    def mean(self, name: Term, plain: Term) -> Form:
        """The mean of a quantity or of an event's indicator, shown as a sum over the cells."""
        exact, ring = self.exact, self.exact.ring
        parts = [(value, cell.mass) for cell in self.cells if (value := self.value(cell, plain)).scale]
        result = ring.div(ring.add([ring.mul(part) for part in parts]), self.total)
        steps = [exact.term(result)]
        if len(parts) <= _SHOWN_CELLS:
            written = [
                times(exact.term(value), exact.term(mass)) if value.key != UNITY.key else exact.term(mass)
                for value, mass in parts
            ]
            above = make("add", tuple(written)) if len(written) > 1 else plus(*written)
            steps.insert(0, above / exact.term(self.total) if self.given else above)
        exact.ledger.say(name, *(piece for step in dict.fromkeys(steps) for piece in (" = ", step)), ".")
        return result


@question("query")
def _query(
    ledger: Ledger,
    models: Sequence[Any],
    facts: Sequence[Term],
    what: str,
    terms: Sequence[Term],
    given: Term,
    n: int | None,
) -> Verdict:
    if len(terms) not in {"probability": (1,), "expectation": (1,), "covariance": (2,)}.get(what, range(2, 21)):
        raise InputError(f"{what} is not a question about {len(terms)} quantities")
    *plain, condition = (_plain(term, n) for term in (*terms, given))
    trials = _trials([*plain, condition])
    counted = n if any("s" in term.free for term in (*plain, condition)) else None
    exact, (model,) = begin(ledger, models, facts, max([1, n or 1, *trials]))
    if counted and ("s" in model.parameters or model.letters and 1 not in model.letters):
        raise InputError("s is the number of ones, so 1 must be an outcome and s must not be a parameter")

    def work() -> Verdict:
        cells = _cells(exact, model, trials, counted)
        sample = Sample(exact, model, cells, given, condition)
        for cell in cells if len(cells) <= _SHOWN_CELLS and cells[0].outcomes else ():
            ledger.say(cell.event(), " = ", exact.term(cell.mass), ".")
        if what == "independent":
            return _independence(sample, terms, plain)
        if what == "covariance":
            means = [sample.mean(sample.name("E", t), p) for t, p in zip(terms, plain, strict=True)]
            both = sample.mean(sample.name("E", terms[0] * terms[1]), plain[0] * plain[1])
            name, result = sample.name("Cov", *terms), exact.ring.sub(both, exact.ring.mul(means))
            written = exact.term(both) - make("mul", tuple(map(exact.term, means)))
            ledger.say(name, " = ", written, " = ", exact.term(result), ".")
        else:
            parts = terms[0].args if terms[0].op == "and" else terms
            name = sample.name("P" if what == "probability" else "E", *parts)
            result = sample.mean(name, plain[0])
        value = exact.term(result)
        why = ("It is summed exactly from the joint law of the trials that it depends on.",)
        return Verdict("proved", why, (*scope, eq(name, value), "."), answer=value)

    scope = ("For ", *model.describe(), f" and {n} trials, " if counted else ", ")
    clause: Text = (" given ", given) if given is not _SURE else ()
    if what == "independent":
        return conclude(exact, (*scope, *listed(terms), " are independent", *clause, "."), work)
    return conclude(exact, (*scope, f"find the {what} of ", *listed(terms), *clause, "."), work)


def _independence(sample: Sample, terms: Sequence[Term], plain: Sequence[Term]) -> Verdict:
    exact, ring = sample.exact, sample.exact.ring

    def level(cell: Cell, term: Term) -> Term:
        filled = cell.fill(term)
        if filled.op == "sym" and filled.value in sample.model.letters:
            return filled
        if not (value := sample.value(cell, term)).constant:
            raise Unproved("Independence is decided only for quantities with rational values, unlike ", filled, ".")
        return exact.term(value)

    joint: dict[tuple[Term, ...], list[Form]] = {}
    for cell in sample.cells:
        joint.setdefault(tuple(level(cell, term) for term in plain), []).append(ring.div(cell.mass, sample.total))
    margins = [
        {
            x: ring.add([m for key, masses in joint.items() if key[j] is x for m in masses])
            for x in {key[j]: 0 for key in joint}
        }
        for j in range(len(plain))
    ]
    for levels in product(*margins):
        exact.ledger.tick()
        together = ring.add(joint.get(levels, []))
        apart = ring.mul([margin[x] for margin, x in zip(margins, levels, strict=True)])
        if (witness := exact.difference(together, apart)) is not None:
            exact.settle()
            events = [eq(term, x) for term, x in zip(terms, levels, strict=True)]
            names = sample.name("P", *events), make("mul", tuple(sample.name("P", event) for event in events))
            sides = exact.term(together), exact.term(apart)
            point = exact.at(witness, sample.model.parameters, strict=False)
            values = [point.term(point.form(side)) for side in sides]
            exact.ledger.prove(ne(*values), point.facts)
            if sample.model.parameters:
                exact.ledger.say(names[0], " = ", sides[0], ", while ", names[1], " = ", sides[1], ".")
            why = (
                *point.place(sample.model.parameters),
                names[0],
                " = ",
                values[0],
                " but ",
                names[1],
                " = ",
                values[1],
                ".",
            )
            return Verdict("refuted", why, witness=point.point)
    return Verdict("proved", ("Each joint probability is the product of its marginal ones.",))
