"""Data, from a mapping or from a CSV file, as exact numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, NamedTuple

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, subterms
from symbayes.models.bayes import sizes
from symbayes.models.bayes.plates import Plate, Plates
from symbayes.models.bayes.statements import Statement
from symbayes.syntax.inputs import Reader
from symbayes.syntax.sheet import Row, read_rows
from symbayes.syntax.text import show
from symbayes.syntax.tokens import plain_name

_DECIMAL = re.compile(
    r"[-+]?(\d{1,400}\.?\d{0,400}|\.\d{1,400})([eE][-+]?\d{1,3})?|[-+]?\d{1,400}/0*[1-9]\d{0,399}", re.ASCII
)


_SUMMARY = re.compile(r"(grand |sub-?)?totals?:?|(sum|mean|average|overall|pooled|all):?", re.IGNORECASE)


class Observations(NamedTuple):
    """`values` holds for each name a number, or tuples from index 1. A file also gives each entry's line and label."""

    values: Mapping[str, Any]
    path: str = ""
    lines: Mapping[tuple[int, ...], int] = {}
    labels: Sequence[str] = ()

    def place(self, indices: tuple[int, ...]) -> str:
        """How a message about an entry starts."""
        line = next((self.lines[indices[:n]] for n in (len(indices), 1) if indices[:n] in self.lines), None)
        return f"{self.path}{f', line {line}' if line else ''}: " if self.path else ""


def read_mapping(data: Any) -> Observations:
    if data is None:
        return Observations({})
    if not hasattr(data, "items"):
        raise InputError(
            f'data are a mapping such as {{"t": [1, 0, 1]}}, or the path of a CSV file, not {type(data).__name__}'
        )
    reader, values = Reader(), {}
    for name, value in data.items():
        label = reader.expression(getattr(name, "label", name))
        if label.op not in ("sym", "data"):
            raise InputError(f"the data's keys are names, not {name!r}")
        values[show(label)] = _entry(reader, value, show(label), 0)
    return Observations(values)


def _entry(reader: Reader, value: Any, name: str, depth: int) -> Any:
    if isinstance(value, int | Fraction):
        return int(value) if isinstance(value, int) else value
    if isinstance(value, float | str) and _DECIMAL.fullmatch(text := str(value)):
        return Fraction(text)
    if hasattr(value, "tolist"):
        return _entry(reader, value.tolist(), name, depth)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set | frozenset):
        if depth == 4:
            raise InputError(f"the data for {name} are nested too deeply")
        entries = []
        for place, item in enumerate(value, 1):
            entries.append(item if type(item) is int else _entry(reader, item, f"{name}[{place}]", depth + 1))
        return tuple(entries)
    try:
        term = reader.expression(value)
    except InputError as error:
        raise InputError(f"{name.replace('][', ', ')} in the data: {error}") from None
    if term.free:
        raise InputError(f"{name.replace('][', ', ')} in the data must be a number, not {show(term)}")
    return term.value if term.op == "num" else term


# CSV files


def read_table(
    path: str | PathLike[str],
    statements: Sequence[Statement],
    given: Sequence[Term],
    of: Term | None,
    known: Iterable[str] = (),
) -> Observations:
    """A column for each name. With two subscripts, a row for each observation, and a column that names its group."""
    shapes = _shapes(statements)
    rows = read_rows(path)
    start, columns = _header(path, rows, shapes)
    header, body = rows[start][1], rows[start + 1 :]
    random = {statement.name for statement in statements}
    observed = random & {*columns, *(name.partition("[")[0] for name in known)}
    if of is not None and of.op == "sym":
        columns.pop(of.value, None)
    sizes_of = {end.value for statement in statements for plate in statement.plates for end in plate[1:]}
    for name, plates in shapes.items():
        needed = any(term.value == name and term.op == "sym" for term in given) or name not in random | sizes_of
        if plates and needed and name not in columns and name not in known:
            raise InputError(
                f"{path}, line {rows[start][0]}: no column is named {name}; there are {', '.join(filter(None, header))}"
            )
    if not body:
        raise InputError(f"{path}: there is no row under the header")
    for line, cells in body:
        if len(cells) > len(header):
            raise InputError(f"{path}, line {line}: the row has {len(cells)} cells, and the header has {len(header)}")
    table = _Table(str(path), header, body, columns)
    table.refuse_totals()
    if not given and not observed and (unread := table.unread_numbers()):
        raise InputError(
            f"{path}, line {rows[start][0]}: the numbers under {unread[0]!r} would be ignored, and no column is "
            f"a variable of the model: those are {', '.join(sorted(random))}"
        )
    nested = [name for name in columns if len(shapes[name]) > 1]
    if not nested:
        table = table.in_order({plate.name for name in columns for plate in shapes[name]})
        body = table.body
    if any(len(shapes[name]) > 2 for name in nested):
        raise InputError(f"{path}: a file holds data with one or two subscripts; pass {nested[0]} from Python")
    groups = table.groups(shapes[nested[0]][0].name) if nested else {}
    values = {
        name: table.values(name, shapes[name], groups, shapes[nested[0]][0] if nested else None) for name in columns
    }
    lines: dict[tuple[int, ...], int] = {(place,): line for place, (line, _) in enumerate(body, 1)}
    for i, members in enumerate(groups.values(), 1):
        lines |= {(i, j): body[row][0] for j, row in enumerate(members, 1)} | {(i,): body[members[0]][0]}
    return Observations(values, str(path), lines, list(groups) or table.labels())


def _shapes(statements: Sequence[Statement]) -> dict[str, Plates]:
    """Each name in the model, with the plates of its subscripts."""
    shapes: dict[str, Plates] = {}
    for statement in statements:
        for entry, plates in sizes.indexed(statement):
            by_name = {plate.name: plate for plate in plates}
            unnamed = Plate("", entry, entry)
            shapes.setdefault(entry.value, tuple(by_name.get(index.value, unnamed) for index in entry.args))
        for term in (statement.variable, *statement.inputs):
            for node in subterms(term):
                if node.op == "sym" and node.value in statement.needs | {statement.name}:
                    shapes.setdefault(node.value, ())
    return shapes


def _header(path: str | PathLike[str], rows: list[Row], shapes: Mapping[str, Plates]) -> tuple[int, dict[str, int]]:
    """The row that names the most of the model's names, among the first few, and the column of each."""
    best: tuple[int, dict[str, int]] = (0, {})
    for place, (line, cells) in enumerate(rows[:30]):
        columns: dict[str, int] = {}
        for column, cell in enumerate(cells):
            text = plain_name(re.sub(r"\s*(\[.*\]|\(.*\))$", "", cell))
            names = [text] if text in shapes else [name for name in shapes if name.lower() == text.lower()]
            exact = {plain_name(other) for other in cells}
            for name in names if text in shapes else [name for name in names if name not in exact]:
                if name in columns or len(names) > 1:
                    raise InputError(
                        f"{path}, line {line}: it is not clear which column is {name}: give each its exact name"
                    )
                columns[name] = column
        if len(columns) > len(best[1]):
            best = place, columns
    if not best[1]:
        raise InputError(f"{path}: no header row names any of {', '.join(shapes)}")
    return best


class _Table(NamedTuple):
    path: str
    header: list[str]
    body: list[Row]
    columns: dict[str, int]

    def cells(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self.body]

    def spare(self) -> list[int]:
        return [column for column in range(len(self.header)) if column not in self.columns.values()]

    def refuse_totals(self) -> None:
        """A spreadsheet's row of totals would pass for one more observation."""
        for column in self.spare():
            for (line, _), cell in zip(self.body, self.cells(column), strict=True):
                if _SUMMARY.fullmatch(cell):
                    raise InputError(
                        f"{self.path}, line {line}: the row {cell!r} looks like a summary: remove or rename it"
                    )

    def numbers_the_rows(self, column: int) -> bool:
        return set(self.cells(column)) == {str(row + 1) for row in range(len(self.body))}

    def unread_numbers(self) -> list[str]:
        """The titles of unused columns that look like observations."""
        numeric = (column for column in self.spare() if all(map(_DECIMAL.fullmatch, self.cells(column))))
        return [self.header[column] for column in numeric if not self.numbers_the_rows(column)]

    def in_order(self, indices: Iterable[str]) -> _Table:
        """With the rows sorted by a column that is named for their index, if it numbers them."""
        names = {"group", *(index.lower() for index in indices if index)}
        for column in self.spare():
            if self.header[column].lower() in names and self.numbers_the_rows(column):
                return self._replace(body=sorted(self.body, key=lambda row: int(row[1][column])))
        return self

    def labels(self) -> list[str]:
        """The first column that the model does not use, if it tells the rows apart."""
        cells = self.cells(self.spare()[0]) if self.spare() else []
        return cells if all(cells) and len(set(cells)) == len(cells) else []

    def groups(self, index: str) -> dict[str, list[int]]:
        """The rows of each group, in the order in which groups first appear."""
        spare = self.spare()
        named = [column for column in spare if self.header[column].lower() in (index.lower(), "group")]
        if len(named or spare) != 1:
            raise InputError(f'{self.path}: one column, named "{index}" or "group", must say which group a row is in')
        groups: dict[str, list[int]] = {}
        for row, cell in enumerate(self.cells((named or spare)[0])):
            if not cell:
                raise InputError(f"{self.path}, line {self.body[row][0]}: the row names no group")
            groups.setdefault(cell, []).append(row)
        numbered = sorted(groups, key=lambda label: (len(label), label))
        return (
            {label: groups[label] for label in numbered}
            if numbered == [str(i + 1) for i in range(len(groups))]
            else groups
        )

    def values(self, name: str, plates: Plates, groups: Mapping[str, list[int]], outer: Any) -> Any:
        cells = self.cells(self.columns[name])
        if not plates:
            return self.constant(name, cells, range(len(cells)))
        if len(plates) == 2:
            return tuple(tuple(self.number(name, cells, row) for row in rows) for rows in groups.values())
        if groups and plates[0][1:] == outer[1:]:
            return tuple(self.constant(name, cells, rows) for rows in groups.values())
        return tuple(self.number(name, cells, row) for row in range(len(cells)))

    def constant(self, name: str, cells: list[str], rows: Sequence[int]) -> Any:
        """The one value that some rows hold, where it may be written just once."""
        filled = [row for row in rows if cells[row]] or [rows[0]]
        first = self.number(name, cells, filled[0])
        for row in filled:
            if cells[row] != cells[filled[0]] and self.number(name, cells, row) != first:
                raise InputError(
                    f"{self.path}, line {self.body[row][0]}: {name} is one number here, but its column holds "
                    f"both {cells[filled[0]]} and {cells[row]}"
                )
        return first

    def number(self, name: str, cells: list[str], row: int) -> int | Fraction:
        text = cells[row].replace("−", "-")
        if re.fullmatch(r"[-+]?\d*,\d+", text) and not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            text = text.replace(",", ".")
        if _DECIMAL.fullmatch(text):
            return int(text) if text.isdigit() else Fraction(text)
        if text.lower() in ("true", "false"):
            return int(text.lower() == "true")
        cause = "is empty" if not text else f"is {cells[row][:40]!r}, which is not a number"
        advice = ": write it with a decimal point and no thousands separator" * ("," in text)
        raise InputError(f"{self.path}, line {self.body[row][0]}: {name} {cause}{advice}")
