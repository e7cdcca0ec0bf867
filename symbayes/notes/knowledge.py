"""What a document says of its names: definitions, constraints, conditions and laws, each filed under those names."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from symbayes.kernel.build import eq
from symbayes.kernel.terms import Term, make, subterms
from symbayes.notes import densities
from symbayes.notes.probability import is_density
from symbayes.notes.solving import solved, unknowns
from symbayes.notes.statements import Assumption, Document, Side, Statement, names_in
from symbayes.syntax.tex.chains import ORDERS
from symbayes.syntax.tex.conditions import conditions
from symbayes.syntax.tex.grammar import end_readings
from symbayes.syntax.tex.spelling import DEFINED, DOTS, PROPORTIONAL
from symbayes.syntax.tex.tokens import Unreadable

EQUALITIES = ("=", DEFINED, PROPORTIONAL)
_RECENT = 12  # entries under one name that are looked at, on each side of a step
_CASE = re.compile(r"\b(for|setting|taking|case|example)\b[^.;:]{0,24}$")
_GENERAL = re.compile(r"\bin general\b|\bgeneral case|more generally|\bfor (an )?(arbitrary|general)\b")
Item = TypeVar("Item")


class Definition(NamedTuple):
    name: Term
    value: Term | None  # None if it could not be read
    proportional: bool = False
    weak: bool = False  # the name stands at the end of its chain, so it may only be a result


class Shelf(Generic[Item]):
    """Items under names, in the document's order."""

    def __init__(self) -> None:
        self._items: dict[str, list[tuple[Statement, Item]]] = defaultdict(list)

    def add(self, names: Iterable[str], statement: Statement, item: Item) -> None:
        for name in names:
            self._items[name].append((statement, item))

    def around(self, name: str, at: Statement) -> tuple[list[tuple[Statement, Item]], list[tuple[Statement, Item]]]:
        """Those before a statement and those after it, the nearest first."""
        items = self._items.get(name, [])
        start, end = (bisect_left(items, at.position + past, key=lambda item: item[0].position) for past in (0, 1))
        return items[max(start - 3 * _RECENT, 0) : start][::-1], items[end : end + _RECENT]

    def in_force(self, names: Iterable[str], at: Statement) -> list[tuple[Statement, Item]]:
        """Those earlier in the section or attached to the statement, the nearest first."""
        found = []
        for name in sorted(names):
            before, after = self.around(name, at)
            found += [item for item in before[:_RECENT] if item[0].section == at.section]
            found += [item for item in after if is_attached(item[0], at)]
        return sorted(found, key=lambda item: abs(item[0].position - at.position))


def is_attached(later: Statement, step: Statement) -> bool:
    """Whether a later statement explains a step, as one after "where" does."""
    if later.passage == step.passage:
        return later.chain.aside or bool(later.chain.lead) or (is_defining(later) and is_defining(step))
    explains = re.search(r"^[\s,]*(\. here|where|with|in which|for|since|because|using|if|provided)\b", later.before)
    return later.section == step.section and later.paragraph <= step.paragraph + 1 and explains is not None


def _sets_value(statement: Statement) -> bool:
    """Whether this is an `a = 1` or an `a = b` among words."""
    if statement.display and not statement.chain.aside or statement.signs != ["="]:
        return False
    return all(side.readings and not side.readings[0].args for side in statement.sides)


def _opens_case(statement: Statement) -> bool:
    """Whether this is the `a = 1` of "if a = 1", or the `x = mu` of "at x = mu"."""
    return _sets_value(statement) and re.search(r"\b(if|when|at|unless)\b[^.;:,]{0,24}$", statement.before) is not None


def key_of(name: Term) -> str:
    return str(name.value) + "[]" * (name.op == "data")


def quantity(side: Side) -> Term | None:
    """The name that a side stands for, if it is one alone, or its logarithm, its square or its reciprocal."""
    for term in side.readings[:1]:
        if term.op == "Derivative" and "call" in term.ops and term.size < 16:
            return term
        parts = unknowns(term)
        if len(parts) == 1 and parts[0].op != "Sum" and term.size <= parts[0].size + 4:
            plain = term.ops - parts[0].ops <= {"log", "pow", "div", "num", "neg"}
            return parts[0] if plain and solved(term, make("pi"), parts[0]) else None
    return None


def is_defining(statement: Statement) -> bool:
    name = quantity(statement.sides[0])
    values = statement.sides[1].readings
    return name is not None and not (name.op in ("sym", "data") and values and name in subterms(values[0]))


class Knowledge:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.definitions: Shelf[Definition] = Shelf()
        self.constraints: Shelf[Term] = Shelf()
        self.conditions: Shelf[Term] = Shelf()
        self.reals: Shelf[str] = Shelf()  # names that are said to range over all real numbers
        self.unread: Shelf[frozenset[str]] = Shelf()  # equations, by their letters
        self.laws: Shelf[Term] = Shelf()  # the right side of `X ~ ...`, under X
        self.ranges: Shelf[tuple[Term, ...]] = Shelf()  # of sums, under their indices and their data
        self.directives: dict[str, list[Assumption]] = defaultdict(list)
        self.random: set[str] = set()
        self.faulty: set[Statement] = set()  # those with a step that has been refuted
        nodes = {
            s: [n for side in s.sides for t in side.readings[:1] for n in subterms(t)] for s in document.statements
        }
        calls = [node for found in nodes.values() for node in found if node.op == "call"]
        self.variances = densities.by_variance(calls)
        self.uncertain = {node for call in calls if is_density(call) for node in subterms(call.args[0])}
        self.mentions_bits = bool(re.search(r"\bbits?\b|\bbase\b|decibel", document.prose))
        self.mentions_complex = bool(
            re.search(r"imaginary|complex number|characteristic function|fourier", document.prose)
        )
        self.mentions_constant = bool(
            re.search(r"(a|some|generic|irrelevant) constant|constants? (that|which|free)", document.prose)
        )
        self.mentions_summary = bool(re.search(r"sample mean|average|total|number of|estimat|\bmle", document.prose))
        self.mentions_binary = bool(re.search(r"bernoulli|binary|indicator|coin|zero or one|success", document.prose))
        cases = {s.paragraph for s in document.statements if _opens_case(s)}
        self.special = {s for s in document.statements if _opens_case(s) or (s.display and s.paragraph in cases)}
        self._general = [s.position for s in document.statements if _GENERAL.search(s.before[-80:]) and s.display]
        for assumption in document.assumptions:
            for name in assumption.fact.free:
                self.directives[name].append(assumption)
        for _, group in groupby(document.statements, lambda statement: statement.passage):
            together = list(group)
            rows = [s for s in together if not s.chain.aside and not s.chain.lead and not is_defining(s)]
            for statement in together:
                self._file(
                    statement,
                    len(rows) > 1 and statement in rows,
                    statement.chain.implied or any(row.position < statement.position for row in rows[:1]),
                )
                for node in nodes[statement]:
                    if node.op in ("Sum", "Product") and "?" not in node.args[2].free and "data" in node.ops:
                        self.ranges.add([node.value, *node.free], statement, node.args[1:])

    def is_other_case(self, source: Statement, at: Statement) -> bool:
        """Whether a value such as `a = 1` or `a = b` was set for a case that does not include this step."""
        if not _sets_value(source) or source.paragraph == at.paragraph:
            return False
        if source.position > at.position:
            return not is_attached(source, at)
        case = source.sides[1].readings[0].op == "sym" or _CASE.search(source.before)
        return self._is_generalised(source, at) or (bool(case) and source.section != at.section)

    def _is_generalised(self, source: Statement, at: Statement) -> bool:
        between = bisect_left(self._general, source.position) < bisect_left(self._general, at.position + 1)
        return between and not _GENERAL.search(source.before[-80:])

    def lapsed_values(self, names: Iterable[str], at: Statement) -> dict[str, Term]:
        """The values that an earlier section set for a case, which the author may still have in mind."""
        return {
            name: definition.value
            for name in sorted(names)
            for source, definition in self.definitions.around(name, at)[0][:1]
            if definition.value is not None and definition.name.op == "sym" and not definition.weak
            if self.is_other_case(source, at) and not self._is_generalised(source, at)
        }

    def _file(self, statement: Statement, solving: bool, solution: bool) -> None:
        """`solving` marks an equation on the way to a solution, and `solution` any statement beside such a one."""
        signs, sides = statement.signs, statement.sides
        for at, sign in enumerate(signs):
            listed = (
                sign == "=" and any(token.text == "," for token in sides[at + 1].tokens) and not sides[at + 1].readings
            )
            if sign == r"\sim":
                self._file_law(statement, sides[0], sides[at + 1])
            elif (sign in (*ORDERS, r"\in") or listed) and (
                not statement.display or set(signs).isdisjoint("=") or listed
            ):
                if [token.text for token in sides[at + 1].tokens] == ["Rbb"]:
                    for name in sorted(names_in(sides[at])):
                        self.reals.add([name], statement, name)
                for fact in _conditions(statement, at):
                    self.conditions.add(fact.free, statement, fact)
        end = next((at for at, sign in enumerate(signs) if sign not in EQUALITIES), len(signs))
        run = [statement.head, *sides[1 : end + 1]]
        if not end:
            return
        for definition in _definitions(run, signs[:end]):
            weak = definition.weak or (solution and definition.name.op == "sym")
            self.definitions.add([key_of(definition.name)], statement, definition._replace(weak=weak))
        if solving or end > 1 or signs[0] == PROPORTIONAL or is_defining(statement):
            return
        if run[0].readings and run[1].readings:
            left, right = run[0].readings[0], run[1].readings[0]
            if (
                {"call", "Integral", "Limit", "Derivative", "oo"}.isdisjoint(left.ops | right.ops)
                and left.free != right.free
                and "?" not in left.free | right.free
            ):
                self.constraints.add(left.free | right.free, statement, eq(left, right))
        elif (not statement.display or statement.chain.aside) and [t.text for t in run[1].tokens[-1:]] != [r"\infty"]:
            letters = frozenset(names_in(run[0]) | names_in(run[1])) - {"i", "j"}
            self.unread.add(letters, statement, letters)

    def _file_law(self, statement: Statement, subject: Side, law: Side) -> None:
        first = next((at for at, token in enumerate(subject.tokens) if token.text in ("|", r"\mid", ",")), None)
        for variable in Side(subject.tokens[:first], subject.notation, subject.nearby).readings[:1]:
            if variable.op in ("sym", "data"):
                self.random.add(key_of(variable))
                for call in law.readings[:1]:
                    self.laws.add([key_of(variable)], statement, call)

    def stated(self, names: frozenset[str], at: Statement) -> list[Term]:
        """The directives on these names that are in force, the nearest first."""
        found: list[Assumption] = []
        for name in sorted(names):
            items = self.directives.get(name, [])
            split = bisect_left(items, at.position + 1, key=lambda item: item.position)
            found += items[max(split - _RECENT, 0) : split]
            found += [item for item in items[split : split + _RECENT] if item.section == at.section or not split]
        found.sort(key=lambda item: (item.position > at.position, abs(item.position - at.position)))
        return list(dict.fromkeys(item.fact for item in found))


def _conditions(statement: Statement, at: int) -> Iterator[Term]:
    left, right = statement.sides[at : at + 2]
    with suppress(Unreadable):
        read = lambda nodes: end_readings(nodes, left.notation, left.nearby)[0]  # noqa: E731
        for fact in conditions(left.tokens, statement.signs[at], right.tokens, read):
            if fact.free and fact.size < 16 and fact.ops.isdisjoint(("call", "Derivative", "Integral", "Limit")):
                indices = [
                    arg.value for node in subterms(fact) if node.op == "data" for arg in node.args if arg.op == "sym"
                ]
                for index in dict.fromkeys(indices):
                    fact = make("forall", (fact,), index) if index in left.notation.indices & fact.free else fact
                yield fact


def _definitions(sides: list[Side], signs: list[str]) -> Iterator[Definition]:
    """Each name in a chain is defined by the other sides. The last is filed last, and so is tried first."""
    names = [
        None if at and name and densities.family_of(name) else name for at, name in enumerate(map(quantity, sides))
    ]
    for at, name in enumerate(names):
        if name is None:
            continue
        others = [other for other in range(len(sides)) if other != at]
        formulas = [other for other in others if names[other] is None]
        chosen = sorted({*formulas[:1], *formulas[-1:]}) or others[-1:] * (not at)
        if name.op != "call" and any(name in subterms(term) for k in others for term in sides[k].readings[:1]):
            continue
        for other in chosen:
            proportional = PROPORTIONAL in signs[min(at, other) : max(at, other)]
            if not sides[other].readings and not at and not any(map(is_listing, sides)):
                yield Definition(name, None)
            for term in sides[other].readings[:4][::-1]:
                value = term if name is sides[at].readings[0] else solved(sides[at].readings[0], term, name)
                weak = bool(at) and name.op in ("sym", "data")
                if value is not None and name not in subterms(value) and not (weak and "call" in value.ops):
                    yield Definition(name, value, proportional, weak)


def is_listing(side: Side) -> bool:
    """Whether this only lists entries or values, as in `y = (y_1, ..., y_n)` and `i = 1, ..., n`."""
    texts = [token.text for token in side.tokens]
    if texts[:1] == [r"\{"] and texts[-1] == r"\}":
        return True
    return (
        "," in texts
        and {"/", r"\frac", "+"}.isdisjoint(texts)
        and (DOTS in texts or texts[0].isdigit() or "_" in texts)
    )
