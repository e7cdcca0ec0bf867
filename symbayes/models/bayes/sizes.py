"""The lengths of a model's plates and vectors, read off the data and checked against them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flint import fmpq

from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import ONE, Term, data, num, substitute, subterms, sym
from symbayes.models.bayes.plates import Plate, Plates, key, rewrite
from symbayes.models.bayes.statements import Statement, blaming
from symbayes.models.bayes.values import Values, as_term
from symbayes.models.distributions import Vector
from symbayes.syntax.text import show


def indexed(statement: Statement) -> Iterator[tuple[Term, Plates]]:
    """Each entry that a statement reads, its own variable first, with the plates in which it does."""
    for part in (
        statement.vector or statement.variable,
        *statement.inputs[: 2 * len(statement.plates)],
        *statement.law.terms,
    ):
        inner = (Plate(part.place, ONE, part.size),) if isinstance(part, Vector) and part.place else ()
        for term in part.entries if isinstance(part, Vector) else (part,):
            for node in subterms(term, bodies=False):
                if node.op == "data":
                    yield node, statement.plates + inner


def fit(statements: Sequence[Statement], values: Values) -> None:
    """Learn each length that the data imply, and refuse data of another length than their plate."""
    uses = [(statement, entry, plates) for statement in statements for entry, plates in indexed(statement)]
    uses = [use for use in uses if key(use[1]) in values.known]
    beyond = {entry.value for _, entry, _ in uses if not all(index.op == "sym" for index in entry.args)}
    for statement, entry, plates in sorted(uses, key=lambda use: use[1].value != use[0].name):
        own = entry.value == statement.name
        with blaming(statement.text):
            if own or entry.value not in beyond:
                _fit_entry(statement, entry, {plate.name: plate for plate in plates}, values)


def fit_totals(statements: Sequence[Statement], values: Values) -> None:
    """Learn a multinomial's number of trials from its counts."""
    for statement in statements:
        trials, vector = (*statement.law.terms, ONE)[0], statement.vector
        if vector and statement.law.discrete and statement.key in values.known and trials.free.isdisjoint(values.known):
            indices = tuple(sym(plate.name) for plate in statement.plates)
            if trials.op in ("sym", "data") and trials.args == indices and len(indices) < 2:
                totals = values.column(vector.total(), values.rows(statement.plates))
                values.learn(trials.value, totals if indices else totals[0])


def _fit_entry(statement: Statement, entry: Term, plates: dict[str, Plate], values: Values) -> None:
    tables, outer = [values.known[key(entry)]], list[Plate]()
    for depth, index in enumerate(entry.args, 1):
        plate = plates.get(index.value) if index.op == "sym" else None
        if statement.vector and entry.value == statement.name and depth == len(entry.args):
            plate = Plate("#", ONE, statement.vector.size)
        if plate is None:
            return
        if not all(isinstance(table, list) for table in tables):
            raise InputError(f"the data for {entry.value} need lists nested {len(entry.args)} deep")
        if values.at(plate.low) is not ONE:
            raise InputError(f"data are counted from 1, so the range of {plate.name} must start there")
        lengths = [fmpq(len(table)) for table in tables]
        if key(plate.high) not in values.known:
            if plate.high.op == "sym" and lengths:
                values.learn(plate.high.value, lengths[0])
            elif (
                plate.high.op == "data" and [arg.value for arg in plate.high.args] == [p.name for p in outer[:1]] != []
            ):
                values.learn(plate.high.value, lengths)
        wanted = values.column(plate.high, values.rows(tuple(outer)))
        for place, (length, high) in enumerate(zip(lengths, wanted, strict=True), 1):
            if isinstance(high, Term):
                raise InputError(f"the data must say what {show(plate.high)} is")
            if length != high:
                where = entry.value + f"[{place}]" * (depth == 2)
                stated = "" if plate.high.op == "num" else f"{show(plate.high)} = "
                raise InputError(f"the data for {where} have length {length}, but {stated}{high} entries are needed")
        tables, outer = [item for table in tables for item in table], [*outer, plate]
    if any(isinstance(table, list) for table in tables):
        raise InputError(f"the data for {entry.value} are nested more deeply than its subscripts")


def unrolled(statements: Sequence[Statement], values: Values, limit: int) -> list[Statement] | None:
    """One statement for each entry of each plate, if their lengths are numbers and there are few enough."""
    found: list[Statement] = []
    for statement in statements:
        try:
            rows = values.rows(statement.plates)
        except Unproved:
            return None
        if len(found) + rows.size > limit:
            return None
        for row in range(rows.size):
            at = {name: num(column[row]) for name, column in rows.columns.items()}
            law = statement.law.mapped(lambda term, at=at: subscripts_at(substitute(term, at), values))  # type: ignore[misc]
            found.append(Statement(substitute(statement.variable, at), law, (), statement.text))
    return found


def subscripts_at(term: Term, values: Values) -> Term:
    def entry(node: Term) -> Term | None:
        return (
            data(node.value, *(as_term(values.column(index)[0]) for index in node.args)) if node.op == "data" else None
        )

    return rewrite(term, entry, term.free)
