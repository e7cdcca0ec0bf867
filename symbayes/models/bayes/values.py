"""Terms at the data, exactly. A sum over the data is worked out a column at a time."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from symbayes.kernel.build import over, plus, power, times
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import BINDERS, PROPOSITIONS, TWO, Term, make, num, substitute, subterms, sym
from symbayes.kernel.values import MAX_BITS
from symbayes.models.bayes.plates import Plate, Plates

MAX_ROWS = 5_000_000  # entries in one sum over the data
Value: TypeAlias = Any  # an fmpq, or else a Term; for a relation, a bool or else a Term
_RELATIONS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le}


class Rows(NamedTuple):
    """A table of values for some indices."""

    columns: Mapping[str, Sequence[int]]
    size: int

    def only(self, names: frozenset[str]) -> tuple[Rows, list[int]]:
        """The distinct rows of these columns, and the place among them of each row."""
        kept = [name for name in self.columns if name in names]
        places: dict[tuple[int, ...], int] = {}
        found = [places.setdefault(row, len(places)) for row in zip(*(self.columns[n] for n in kept), strict=True)]
        return Rows({name: [row[j] for row in places] for j, name in enumerate(kept)}, len(places)), found


ONE_ROW = Rows({}, 1)


def as_term(value: Value) -> Term:
    if isinstance(value, Term):
        return value
    return num(int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q)))


def exact(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(exact, value))
    if isinstance(value, Term):
        return exact(value.value) if value.op == "num" else value
    return fmpq(value.numerator, value.denominator)


class Values:
    """`known` holds a number for a symbol, and for `x[]`, lists from index 1. Other names stay as they are."""

    def __init__(self, data: Mapping[str, Any], tick: Callable[[], None]) -> None:
        self.known = {name + "[]" * isinstance(value, tuple): exact(value) for name, value in data.items()}
        self.tick = tick
        self._done: dict[Term, Value] = {}
        self._functions: dict[tuple[Any, ...], Value] = {}

    def learn(self, name: str, value: Value) -> None:
        self.known[name + "[]" * isinstance(value, list)] = value
        self._done.clear()

    def at(self, term: Term) -> Term:
        return as_term(self.column(term)[0]) if self.known else term

    def rows(self, plates: Plates) -> Rows:
        rows = ONE_ROW
        for plate in plates:
            inner = self.inside(plate, rows)
            if inner is None:
                raise Unproved("The range of ", sym(plate.name), " is not known.")
            rows = inner[0]
        return rows

    def extent(self, term: Term, indices: Sequence[str]) -> Rows | None:
        """Every value of the indices for which the data hold the entries in a term."""
        options = []
        for node in subterms(term):
            names = [index.value if index.op == "sym" else "" for index in node.args[: len(indices)]]
            if node.op == "data" and node.value + "[]" in self.known and sorted(names) == sorted(indices):
                rows, tables = list[tuple[int, ...]]([()]), [self.known[node.value + "[]"]]
                for _ in names:
                    rows = [(*row, j + 1) for row, table in zip(rows, tables, strict=True) for j in range(len(table))]
                    tables = [entry for table in tables for entry in table]
                options.append(Rows({name: [row[j] for row in rows] for j, name in enumerate(names)}, len(rows)))
        return min(options, key=lambda rows: rows.size, default=None)

    def inside(self, plate: Plate, rows: Rows) -> tuple[Rows, list[int]] | None:
        """Each row repeated over a range, and where each row's part starts; None unless the range is in numbers."""
        ends = list(zip(self.column(plate.low, rows), self.column(plate.high, rows), strict=True))
        if not all(type(end) is fmpq and end.q == 1 for pair in ends for end in pair):
            return None
        ranges = [range(int(low), max(int(high) + 1, int(low))) for low, high in ends]
        starts = [0, *accumulate(span.stop - span.start for span in ranges)]
        if starts[-1] > MAX_ROWS:
            raise InputError(f"the range of {plate.name} has more than the limit of {MAX_ROWS:,} entries")
        columns = {
            name: [value for value, span in zip(column, ranges, strict=True) for _ in span]
            for name, column in rows.columns.items()
        }
        return Rows({**columns, plate.name: [index for span in ranges for index in span]}, starts[-1]), starts

    def column(self, term: Term, rows: Rows = ONE_ROW) -> list[Value]:
        """The term's value in each row."""
        self.tick()
        if not rows.size:
            return []
        if term.free.isdisjoint(rows.columns):
            if term not in self._done:
                self._done[term] = self._compute(term, ONE_ROW)[0]
            return [self._done[term]] * rows.size
        if not BINDERS.isdisjoint(term.ops) and not rows.columns.keys() <= term.free:
            fewer, places = rows.only(term.free)
            values = self._compute(term, fewer)
            return [values[place] for place in places]
        return self._compute(term, rows)

    def _compute(self, term: Term, rows: Rows) -> list[Value]:
        op = term.op
        if op == "num":
            return [exact(term)]
        if op == "sym":
            in_rows = term.value in rows.columns
            return list(map(fmpq, rows.columns[term.value])) if in_rows else [self.known.get(term.value, term)]
        if op == "data" and term.value + "[]" in self.known:
            found = self._entries(term, rows)
            if list in set(map(type, found)):
                raise InputError(f"the data for {term.value} are nested more deeply than its subscripts")
            return found
        if op in BINDERS:
            return self._binder(term, rows)
        if not term.args:
            return [term]
        columns = [self.column(arg, rows) for arg in term.args]
        if op == "pow" and term.args[1] is TWO and all(type(value) is fmpq for value in columns[0]):
            return [value * value for value in columns[0]]
        if op in _QUICK and all(type(value) is fmpq for column in columns for value in column):
            try:
                return _QUICK[op](*columns)
            except ZeroDivisionError:
                raise Undefined(term) from None
        return [self._node(term, args) for args in zip(*columns, strict=True)]

    def part(self, entry: Term) -> Any:
        """An entry of the data, or with fewer subscripts, a list of them."""
        return self._entries(entry, ONE_ROW)[0]

    def _entries(self, term: Term, rows: Rows) -> list[Value]:
        found = [self.known[term.value + "[]"]] * rows.size
        for index in term.args:
            places = rows.columns.get(index.value) if index.op == "sym" else None
            if places is None:
                values = self.column(index, rows)
                if any(isinstance(value, Term) for value in values):
                    raise Unproved("The data do not say which entry ", term, " is.")
                places = [int(value) if value.q == 1 else 0 for value in values]
            for table, place in zip(found, places, strict=True):
                if not isinstance(table, list) or not 0 < place <= len(table):
                    raise InputError(f"the model reads entry {place} of a list in {term.value}, which the data lack")
            found = [table[place - 1] for table, place in zip(found, places, strict=True)]
        return found

    def _binder(self, term: Term, rows: Rows) -> list[Value]:
        reads_data = any(name.endswith("]") and name in self.known for name in term.args[0].free)
        inner = self.inside(Plate.of(term), rows) if reads_data and term.op in ("Sum", "Product") else None
        if inner is not None:
            values = self.column(term.args[0], inner[0])
            return [_folded(term.op, values[start:end]) for start, end in pairwise(inner[1])]
        fixed = (substitute(term, {n: num(c[row]) for n, c in rows.columns.items()}) for row in range(rows.size))
        return [make(one.op, tuple(map(self.at, one.args)), one.value) for one in fixed]

    def _node(self, term: Term, args: tuple[Value, ...]) -> Value:
        op = term.op
        if op in ("mul", "div") and all(squares := list(map(_square, args))) and Term in map(type, args):
            return self._node(make("sqrt", (term,)), (self._node(term, tuple(squares)),))
        if op in ("add", "mul"):
            return _folded("Sum" if op == "add" else "Product", args)
        numbers = all(type(arg) is fmpq for arg in args)
        if op == "pow" and type(args[1]) is fmpq and args[1].q == 1 and args[1].p % 2 == 0 and _square(args[0]):
            args, numbers = (_square(args[0]), args[1] / 2), True
        if op == "pow" and numbers and args[1].q == 1 and args[0].height_bits() * abs(args[1]) < MAX_BITS:
            if not args[0] and args[1] < 0:
                raise Undefined(term)
            return args[0] ** int(args[1])
        if op in _QUICK and numbers:
            return _QUICK[op](*([arg] for arg in args))[0]
        if (op, term.value, args) not in self._functions:
            self.tick()
            self._functions[op, term.value, args] = _applied(term, tuple(map(as_term, args)), numbers)
        return self._functions[op, term.value, args]


def _square(value: Value) -> fmpq | None:
    """The square of a positive rational, or of the root of one."""
    if type(value) is fmpq:
        return value * value if value > 0 else None
    return exact(value.args[0]) if value.op == "sqrt" and value.args[0].op == "num" else None


def _applied(term: Term, args: tuple[Term, ...], numbers: bool) -> Value:
    node = {"div": over, "pow": power}[term.op](*args) if term.op in ("div", "pow") else make(term.op, args, term.value)
    if not numbers or node.free or node.op in PROPOSITIONS:
        return exact(node)
    try:
        value = value_at(node, bits=32)
    except Unproved:
        return node
    return value if type(value) is fmpq else node


def _folded(op: str, values: Sequence[Value]) -> Value:
    """A sum or product. Numbers are combined in pairs, so that long fractions meet only near the end."""
    combine = operator.add if op == "Sum" else operator.mul
    numbers = [value for value in values if type(value) is fmpq] or [fmpq(op != "Sum")]
    while len(numbers) > 1:
        numbers = [*map(combine, numbers[::2], numbers[1::2]), *numbers[len(numbers) // 2 * 2 :]]
    others = Counter(value for value in values if type(value) is not fmpq)
    if not others:
        return numbers[0]
    if op == "Sum":
        return exact(plus(*(times(count, term) for term, count in others.items()), as_term(numbers[0])))
    return exact(times(as_term(numbers[0]), *(power(term, count) for term, count in others.items())))


def _each(function: Callable[..., Any]) -> Callable[..., list[Value]]:
    return lambda *columns: list(map(function, *columns))


def _across(combine: Callable[..., Any]) -> Callable[..., list[Value]]:
    def apply(first: list[Value], *others: list[Value]) -> list[Value]:
        for other in others:
            first = list(map(combine, first, other))
        return first

    return apply


_QUICK: dict[str, Callable[..., list[Value]]] = {
    "add": _across(operator.add),
    "mul": _across(operator.mul),
    "div": _across(operator.truediv),
    "neg": _each(operator.neg),
    "integer": _each(lambda value: value.q == 1),
    "member": _each(lambda value, *others: value in others),
    **{name: _across(relation) for name, relation in _RELATIONS.items()},
}
