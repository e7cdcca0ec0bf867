"""A model's text, as statements in an order in which each follows those that it depends on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, Text, fresh, substitute, subterms, sym
from symbayes.models.bayes.plates import Definitions, Plate, Plated, Plates, key, stems, unfold
from symbayes.models.distributions import FAMILIES, Distribution, Vector
from symbayes.models.distributions.base import count
from symbayes.models.distributions.vectors import LENGTH, OverCategories, VectorValued, split_list
from symbayes.syntax.parse import parse_expression
from symbayes.syntax.text import show

MAX_STATEMENTS = 200
MAX_DEFINITIONS, MAX_SIZE = 30, 10_000
_RANGE = re.compile(r"(?:for\s+)?(\w+)\s*(?:=|\sin\s)\s*(.+?)\s*(?:\.\.\.?|:)\s*(.+)")
_CALL = re.compile(r"(\w+)\s*\((.*)\)")


class Statement(NamedTuple):
    """`variable ~ law`, over plates. A vector's entries have one subscript more than `variable`."""

    variable: Term
    law: Distribution
    plates: Plates
    text: str

    @property
    def name(self) -> str:
        return str(self.variable.value)

    @property
    def vector(self) -> Vector | None:
        if not isinstance(self.law, VectorValued):
            return None
        return Vector.named(self.name, self.law.vector.size, *self.variable.args)

    @property
    def key(self) -> str:
        return self.name + "[]" if isinstance(self.law, VectorValued) else key(self.variable)

    @property
    def inputs(self) -> list[Term]:
        """The terms that the law and the ranges are made of."""
        terms = [end for plate in self.plates for end in plate[1:]]
        for term in self.law.terms:
            terms += [term] if isinstance(term, Term) else [term.total(), term.size]
        return terms

    @property
    def needs(self) -> set[str]:
        return {name for term in self.inputs for name in term.free} - {plate.name for plate in self.plates}

    def density(self) -> Term:
        vector, law = self.vector, self.law
        return law.joint_term(vector) if vector and isinstance(law, VectorValued) else law.density_term(self.variable)

    def support(self, closed: bool = False) -> list[Plated]:
        """That each entry lies in the support."""
        vector = self.vector
        places = vector.entries if vector else (self.variable,)
        plates = (*self.plates, Plate.of(vector.total())) if vector and vector.place else self.plates
        return [Plated(fact, plates) for x in places for fact in self.law.support.facts(x, closed and self.law.closed)]

    def changed(self, change: Callable[[Term], Term]) -> Statement:
        plates = tuple(Plate(name, change(low), change(high)) for name, low, high in self.plates)
        return self._replace(law=self.law.mapped(change), plates=plates)

    def display(self) -> Text:
        ranges = [part for name, low, high in self.plates for part in (", ", sym(name), " = ", low, "..", high)]
        return (self.variable, " ~ ", self.law.term(), *ranges)


def apart_from(statements: Sequence[Statement], names: set[str], taken: set[str]) -> list[Statement]:
    """The statements with no index called by one of these names, as when a question asks for `mu[i]`."""
    indices = {plate.name for statement in statements for plate in statement.plates}
    taken = taken | indices | stems(term for s in statements for term in (s.variable, *s.inputs))
    others: dict[str, Term] = {}
    for name in sorted(indices & names):
        others[name] = sym(fresh(name, taken))
        taken.add(others[name].value)

    def renamed(statement: Statement) -> Statement:
        statement = statement.changed(partial(substitute, values=others))
        plates = tuple(plate._replace(name=others.get(plate.name, sym(plate.name)).value) for plate in statement.plates)
        return statement._replace(variable=substitute(statement.variable, others), plates=plates)

    return [renamed(statement) if others and statement.plates else statement for statement in statements]


@contextmanager
def blaming(text: str) -> Iterator[None]:
    """Have any complaint name the statement."""
    try:
        yield
    except InputError as error:
        raise InputError(f'in "{text[:120]}": {error}') from None


def read_statements(text: str) -> tuple[Statement, ...]:
    statements, definitions = _read(text)
    return _checked(_sorted([_expanded(statement, definitions) for statement in statements]))


def with_definitions(law: Distribution, text: str) -> Distribution:
    """A law with the definitions in a model's text written out."""
    return _expanded(Statement(sym(""), law, (), repr(law)), _read(text)[1]).law


def _read(text: str) -> tuple[list[Statement], Definitions]:
    if not isinstance(text, str):
        raise InputError(f'a model is text, such as "z ~ Beta(a, b); t ~ Bernoulli(z)", not {type(text).__name__}')
    lines = [part.strip() for line in text.splitlines() for part in line.partition("#")[0].split(";") if part.strip()]
    if len(lines) > MAX_STATEMENTS:
        raise InputError(f"a model may have at most {MAX_STATEMENTS} statements: repeat one with i = 1..n")
    statements: list[Statement] = []
    definitions: dict[str, tuple[Term, Term]] = {}
    for line in lines:
        with blaming(line):
            if re.search("[~∼]", line):
                statements.append(_statement(line))
            else:
                _define(line, definitions)
    if len(definitions) > MAX_DEFINITIONS:
        raise InputError(f"a model may have at most {MAX_DEFINITIONS} definitions")
    if not statements:
        raise InputError('the model has no statement such as "z ~ Beta(a, b)"')
    _in_order({name: meaning.free for name, (_, meaning) in definitions.items()})
    return statements, definitions


def _left_side(text: str) -> Term:
    variable = parse_expression(text)
    if variable.op not in ("sym", "data"):
        raise InputError(f"the left side must be a name such as x or x[i], not {show(variable)}")
    return variable


def _statement(line: str) -> Statement:
    left, right = re.split("[~∼]", line, maxsplit=1)
    variable = _left_side(left)
    law, *ranges = split_list(re.sub(r"\)\s+for\s", "), ", right)) or [""]
    return Statement(variable, _law(law), _plates(variable, ranges), line)


def _define(line: str, definitions: dict[str, tuple[Term, Term]]) -> None:
    left, sign, right = line.partition("=")
    if not sign or not right.strip():
        raise InputError("a statement is NAME ~ Family(...), or a definition NAME = formula")
    name, (meaning, *ranges) = _left_side(left), split_list(right)
    if ranges:
        _plates(name, ranges)
    if key(name) in definitions or any(index.op != "sym" for index in name.args):
        raise InputError(f"define {name.value} once, for all its indices")
    definitions[key(name)] = name, parse_expression(meaning)


def _law(text: str) -> Distribution:
    call = _CALL.fullmatch(text)
    if call is None:
        raise InputError("a family with its parameters in brackets, such as Normal(0, 1) or Flat(), must follow the ~")
    family, values = FAMILIES.get(call[1]), split_list(call[2])
    if family is None:
        from difflib import get_close_matches

        close = get_close_matches(call[1][:40].capitalize(), FAMILIES, 1)
        advice = f"did you mean {close[0]}?" if close else f"the families are {', '.join(sorted(FAMILIES))}"
        raise InputError(f"unknown family {call[1][:40]} ({advice})")
    if len(values) != len(family.names):
        raise InputError(f"{family.signature()} takes {count(len(family.names), 'parameter')}, not {len(values)}")
    return family(*values)


def _plates(variable: Term, ranges: list[str]) -> Plates:
    found: dict[str, Plate] = {}
    for text in ranges:
        parts = _RANGE.fullmatch(text)
        if parts is None or (index := parse_expression(parts[1])).op != "sym" or index.value in found:
            raise InputError(f"each index has one range, written as i = 1..n, but this is {text!r}")
        found[index.value] = Plate(index.value, parse_expression(parts[2]), parse_expression(parts[3]))
    indices = [index.value for index in variable.args if index.op == "sym"]
    if missing := [index for index in indices if index not in found]:
        raise InputError(f"the index {missing[0]} has no range: add one, as in , {missing[0]} = 1..n")
    if found and (sorted(indices) != sorted(found) or len(indices) != len(variable.args)):
        raise InputError(f"the left side must have each index once, and no more: {variable.value}[{', '.join(found)}]")
    for place, index in enumerate(indices):
        if not set(indices[place:]).isdisjoint(found[index].low.free | found[index].high.free):
            raise InputError(f"the range of {index} may depend only on the indices before it in {show(variable)}")
    return tuple(found[index] for index in indices)


def _expanded(statement: Statement, definitions: Definitions) -> Statement:
    with blaming(statement.text):
        if not {statement.name, statement.name + "[]"}.isdisjoint(definitions):
            raise InputError(f"{statement.name} has a definition too")
        try:
            expanded = statement.changed(lambda term: unfold(term, definitions))
        except ValueError:
            raise InputError("a defined name is used with another number of indices") from None
        if definitions and any(term.size > MAX_SIZE for term in expanded.inputs):
            raise InputError(f"with its definitions written out, a parameter has more than {MAX_SIZE:,} parts")
        return expanded


def _in_order(needs: dict[str, frozenset[str]]) -> list[str]:
    """The names, each after those that it needs."""
    try:
        order = TopologicalSorter({name: sorted(own & needs.keys()) for name, own in needs.items()}).static_order()
        return list(order)
    except CycleError as error:
        names = [name.removesuffix("[]") for name in reversed(error.args[1])]
        raise InputError(f"the model is cyclic: {' depends on '.join(names)}") from None


def _sorted(statements: list[Statement]) -> list[Statement]:
    """Parents first. A statement about one entry, such as x[n+1], is a variable of its own."""
    labels: dict[str, Statement] = {}
    for statement in statements:
        label = statement.name if statement.plates else show(statement.variable)
        if labels.setdefault(label, statement) is not statement:
            raise InputError(f'in "{statement.text}": {label} already has a law, in "{labels[label].text}"')

    def parents(statement: Statement) -> frozenset[str]:
        named = (node for term in statement.inputs for node in subterms(term) if node.op in ("sym", "data"))
        return frozenset(show(node) if show(node) in labels else node.value for node in named)

    needs = {label: parents(statement) for label, statement in labels.items()}
    try:
        return [labels[label] for label in _in_order(needs)]
    except InputError as error:
        culprit = labels[str(error).rpartition(" depends on ")[2]]
        raise InputError(f'in "{culprit.text}": {error}') from None


def _checked(statements: list[Statement]) -> tuple[Statement, ...]:
    """The statements with each vector's length filled in, once each name is seen to be used in one way."""
    lengths: dict[str, Term] = {}
    for place, statement in enumerate(statements):
        law = statement.law
        if isinstance(law, OverCategories) and law.vector.place:
            entry = law.vector.entries[0]
            vector = Vector.named(entry.value, lengths.get(entry.value, sym(LENGTH)), *entry.args[:-1])
            statements[place] = statement = statement._replace(law=law.of(*law.terms[:-1], vector))
        if statement.vector:
            lengths[statement.name] = statement.vector.size
    ranks = {statement.name: len(statement.variable.args) + bool(statement.vector) for statement in statements}
    indices = {plate.name for statement in statements for plate in statement.plates}
    for statement in statements:
        with blaming(statement.text):
            if loose := sorted(indices & (statement.needs | {statement.key})):
                raise InputError(f"{loose[0]} is an index in another statement, and has no range in this one")
            own = statement.vector.entries[0] if statement.vector else statement.variable
            for term in (own, *statement.inputs):
                for node in subterms(term):
                    named = node.op in ("sym", "data") and key(node) in term.free and key(node) not in indices
                    if named and (rank := ranks.setdefault(node.value, len(node.args))) != len(node.args):
                        raise InputError(f"{node.value} takes {count(rank, 'subscript')}, but here is {show(node)}")
    return tuple(statements)
