"""Probabilities, means, covariances and independence in any model.

A quantity is a formula in the outcomes t[1], t[2], ...; with `n`, also in n and in s, the number of ones in n trials.
An event is a relation between quantities, or a sequence with which the trials begin.
With `equals`, the verdict is on whether the answer is that expression.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.build import eq, ne
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import (
    PROPOSITIONS,
    Term,
    Text,
    data,
    make,
)
from symbayes.models.trials.base import Trials
from symbayes.models.trials.catalogue import model_from_data
from symbayes.models.trials.exact import Exact, Point, listed
from symbayes.models.trials.letters import Path, chance_of, read_size
from symbayes.models.trials.questions.asking import begin, conclude, model_of, put
from symbayes.models.trials.questions.events import (
    SHOWN_CELLS,
    SURE,
    Cell,
    Sample,
    cells_of,
    count_names,
    named_trials,
    plain_term,
    read_event,
    with_size,
)
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

_ARITY = {"probability": (1,), "expectation": (1,), "covariance": (2,), "independent": range(2, 21)}


def probability(
    model: Trials,
    event: Any,
    given: Any = None,
    *,
    n: int | None = None,
    equals: Any = None,
    assume: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """The probability of an event, such as "t[2] = 1", "s >= 3" or "0110"."""
    return _ask("probability", model, [event], given, n, equals, assume, timeout)


def expectation(
    model: Trials,
    quantity: Any,
    given: Any = None,
    *,
    n: int | None = None,
    equals: Any = None,
    assume: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """The mean of a quantity, such as "t[1]*t[2]" or "(s/n)^2"."""
    return _ask("expectation", model, [quantity], given, n, equals, assume, timeout)


def covariance(
    model: Trials,
    x: Any,
    y: Any,
    given: Any = None,
    *,
    n: int | None = None,
    equals: Any = None,
    assume: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """The covariance of two quantities, such as "t[1]" and "t[2]"."""
    return _ask("covariance", model, [x, y], given, n, equals, assume, timeout)


def independent(
    model: Trials,
    *quantities: Any,
    given: Any = None,
    n: int | None = None,
    assume: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether two or more quantities are mutually independent."""
    return _ask("independent", model, quantities, given, n, None, assume, timeout)


def _ask(
    what: str, model: Any, items: Sequence[Any], given: Any, n: int | None, equals: Any, assume: Any, timeout: Any
) -> Verdict:
    reader, model, n = Reader(), model_of(model), None if n is None else read_size(n)
    terms = tuple(read_event(reader, model, x) if what == "probability" else reader.expression(x) for x in items)
    if what != "probability" and not all(term.free & {"t[]", "s"} for term in terms):
        raise InputError('a quantity is a formula in the outcomes, such as "t[1]" for the first trial')
    condition = SURE if given is None else read_event(reader, model, given)
    n = n or (model.length if _counts_ones(model, (*terms, condition)) else None)
    length = max([1, n or 1, *named_trials([plain_term(term, model, n) for term in (*terms, condition)])])
    claimed = None if equals is None else with_size(reader.expression(equals), model, n)
    query = {"what": what, "terms": terms, "given": condition, "n": n, "claimed": claimed}
    return put("query", [model.first(length)], assume, timeout, reader, count_names(model) if n else (), **query)


def _counts_ones(model: Trials, terms: Sequence[Term]) -> bool:
    return any("s" in term.free & count_names(model) for term in terms)


@question("query")
def _query(
    ledger: Ledger,
    models: Sequence[Any],
    facts: Sequence[Term],
    what: str,
    terms: Sequence[Term],
    given: Term,
    n: int | None,
    claimed: Term | None,
) -> Verdict:
    if len(terms) not in _ARITY.get(what, ()) or terms[0].op not in PROPOSITIONS and what == "probability":
        raise InputError(f"{what} is not a question about these {len(terms)} quantities")
    n = None if n is None else read_size(n)
    named = model_from_data(models[0])
    *plain, condition = (plain_term(term, named, n) for term in (*terms, given))
    trials = named_trials([*plain, condition])
    counted = n if _counts_ones(named, (*plain, condition)) else None
    exact, (model,) = begin(ledger, models, facts, max([1, n or 1, *trials]))
    if counted and ("s" in model.parameters or model.letters and 1 not in model.letters):
        raise InputError("s is the number of ones, so 1 must be an outcome and s must not be a parameter")
    varying = {"t[]", *(count_names(model) - model.parameters if n else ())}
    for term in (*facts, *([] if claimed is None else [claimed])):
        if term.free & varying:
            raise InputError(f"{show(term)} depends on the trials, which only the question and given= may do")

    def work() -> Verdict:
        if what == "probability" and given is SURE and (sequence := _sequence(plain[0], model)):
            result, name = model.weight(exact, sequence), chance_of(sequence)
            steps = dict.fromkeys([*[model.written(exact, sequence)] * (len(sequence) <= 12), exact.term(result)])
            ledger.say(name, *(piece for step in steps for piece in (" = ", step)), ".")
            return _answer(exact, model, scope, name, exact.term(result), claimed, "By the model's definition.")
        cells = cells_of(exact, model, trials, counted)
        sample = Sample(exact, model, cells, given, condition)
        used = [
            c for c in sample.cells if what != "probability" or given is not SURE or sample.value(c, plain[0]).scale
        ]
        for cell in used if 1 < len(used) <= SHOWN_CELLS else ():
            ledger.say(cell.event(), " = ", exact.term(cell.mass), ".")
        if what == "independent":
            return _independence(sample, terms, plain)
        if what == "covariance":
            name = sample.name("Var", terms[0]) if terms[0] is terms[1] else sample.name("Cov", *terms)
            result = _covariance(sample, name, terms, plain)
        else:
            parts = terms[0].args if terms[0].op == "and" else terms
            name = sample.name("P" if what == "probability" else "E", *parts)
            result = sample.mean(name, plain[0])
        return _answer(exact, model, scope, name, exact.term(result), claimed, "By summing the joint law.")

    scope = ("For ", *model.describe(), f" and {n} trials, " if counted else ", ")
    clause: Text = (" given ", given) if given is not SURE else ()
    if what == "independent":
        return conclude(exact, (*scope, *listed(terms), " are independent", *clause, "."), work)
    return conclude(exact, (*scope, f"find the {what} of ", *listed(terms), *clause, "."), work)


def _sequence(event: Term, model: Trials) -> Path:
    """The outcomes, if the event just gives the first trials in order."""
    parts = event.args if event.op == "and" else (event,)
    plain = all(
        part.op == "eq" and part.args[0] is data("t", i) and part.args[1].op in ("num", "sym")
        for i, part in enumerate(parts, 1)
    )
    sequence = tuple(part.args[1].value for part in parts) if plain else ()
    return sequence if set(sequence) <= set(model.letters) else ()


def _answer(
    exact: Exact, model: Trials, scope: Text, name: Term | str, value: Term, claimed: Term | None, why: str
) -> Verdict:
    statement = (*scope, name, " = ", value if claimed is None else claimed, ".")
    if claimed is not None:
        exact.require(eq(claimed, claimed), f"{show(claimed)} is undefined")
        if (witness := exact.counterexample(eq(value, claimed))) is not None:
            names = model.parameters | claimed.free
            point, (left, right) = _at(exact, witness, (value, claimed), names)
            reason = (*point.place(names), name, " = ", left, ", not ", right, ".")
            return Verdict("refuted", reason, statement, answer=value, witness=point.point)
    return Verdict("proved", (why,), statement, answer=value)


def _covariance(sample: Sample, name: Term, terms: Sequence[Term], plain: Sequence[Term]) -> Form:
    exact = sample.exact
    means = {p: sample.mean(sample.name("E", t), p) for p, t in dict(zip(plain, terms, strict=True)).items()}
    both = sample.mean(sample.name("E", make("mul", tuple(terms))), make("mul", tuple(plain)))
    result = exact.ring.sub(both, exact.ring.mul([means[p] for p in plain]))
    written = exact.term(both) - make("mul", tuple(exact.term(means[p]) for p in plain))
    exact.ledger.say(name, " = ", written, " = ", exact.term(result), ".")
    return result


def _independence(sample: Sample, terms: Sequence[Term], plain: Sequence[Term]) -> Verdict:
    exact, ring = sample.exact, sample.exact.ring

    def level(cell: Cell, term: Term) -> Term:
        filled = cell.fill(term)
        if filled.op == "sym" and filled.value in sample.model.letters:
            return filled
        return exact.term(sample.value(cell, term))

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
    for margin in margins:  # two formulas are two values only if they never coincide
        values = [x for x in margin if x.op != "sym" or x.value not in sample.model.letters]
        for x, y in combinations(values, 2) if any(x.op != "num" for x in values) else ():
            exact.ledger.prove(ne(x, y), exact.facts)
    for levels in product(*margins):
        exact.ledger.tick()
        together = ring.add(joint.get(levels, []))
        apart = ring.mul([margin[x] for margin, x in zip(margins, levels, strict=True)])
        if (witness := exact.difference(together, apart)) is not None:
            events = [eq(term, x) for term, x in zip(terms, levels, strict=True)]
            names = sample.name("P", *events), make("mul", tuple(sample.name("P", event) for event in events))
            sides = exact.term(together), exact.term(apart)
            exact.ledger.say(names[1], " = ", sides[1], ".")
            parameters = sample.model.parameters.union(*(x.free.difference(sample.model.letters) for x in levels))
            point, (left, right) = _at(exact, witness, sides, parameters)
            why = (*point.place(parameters), names[0], " = ", left, " but ", names[1], " = ", right, ".")
            return Verdict("refuted", why, witness=point.point)
    return Verdict("proved", ("Each joint probability is the product of its marginal ones.",))


def _at(exact: Exact, witness: Point, sides: Sequence[Term], names: frozenset[str]) -> tuple[Exact, list[Term]]:
    """Two terms' values at a witness, where they are proved to differ."""
    exact.settle()
    point = exact.at(witness, names, strict=False)
    values = [point.term(point.form(side)) for side in sides]
    exact.ledger.prove(ne(*values), point.facts)
    return point, values
