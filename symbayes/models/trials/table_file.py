"""A joint table from a CSV file: on each row a sequence, in one cell or several, and then its probability."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from typing import Any

from symbayes.kernel.errors import InputError
from symbayes.models.trials.tables import JointTable
from symbayes.syntax.sheet import Row, read_rows

_PROBABILITY = re.compile(r"(joint[ _]?)?(prob\w*|chance|mass|weight|pmf)\b.*|pr?|pr?\s?\(.*\)|value", re.IGNORECASE)
_SEQUENCE = re.compile(r"seq\w*|outcomes?|pattern|history|string|word|path|trials|tosses", re.IGNORECASE)
_TRIAL = re.compile(r"(trial|toss|draw|outcome|[txyz])[ _]?\[?\d*\]?", re.IGNORECASE)
_ASIDE = re.compile(r"notes?|comments?|remarks?|id|index|row|no\.?|#|", re.IGNORECASE)
_NO_VALUE = re.compile(r"[-+]?(nan|inf(inity)?)|n/?a|null|none|#.*|\?+|-+", re.IGNORECASE)
_DATE = re.compile(
    r"(\d+-)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\d+)?|\d+/\d+/\d+|\d{4}-\d\d-\d\d.*", re.I
)
_TOTAL = re.compile(r"(grand )?(total|sum)s?:?", re.IGNORECASE)


def read_table(path: str | PathLike[str], assume: Any = None) -> JointTable:
    rows = [row for row in read_rows(path) if not row[1][0].startswith("```")]
    if not rows:
        raise InputError(f"{path}: the file has no rows")
    width = Counter(len(cells) for _, cells in rows if len(cells) > 1).most_common(1)
    if not width:
        raise InputError(f"{path}: each row needs a sequence and its probability, as in 011,1/8")
    first = next(place for place, (_, cells) in enumerate(rows) if len(cells) > 1)
    if all(_TRIAL.fullmatch(cell) and cell[-1].isdigit() for cell in rows[first][1]):
        raise InputError(f"{path}, line {rows[first][0]}: the header names trials, but no column of probabilities")
    header = next(
        (place for place, (_, cells) in enumerate(rows[: first + 10]) if _is_header(cells, rows, place)), None
    )
    lost = [row for row in rows[: first if header is None else header] if _looks_like_data(row[1])]
    if lost:
        raise InputError(f"{path}, line {lost[0][0]}: this row has no probability, or stands above the header")
    titles = rows[header][1] if header is not None else [""] * width[0][0]
    rows = rows[first if header is None else header + 1 :]
    if rows and _TOTAL.fullmatch(rows[-1][1][0]):
        rows.pop()
    column, columns = _columns(titles) if header is not None else (len(titles) - 1, list(range(len(titles) - 1)))
    try:
        return JointTable(
            _pairs(rows, column, columns, len(titles)), assume=assume, place=lambda i: f"line {rows[i][0]}: "
        )
    except InputError as error:
        short = re.search(r"the row \d+ has length", str(error))
        hint = ": a spreadsheet may have dropped leading zeros, so save the column as text" if short else ""
        raise InputError(f"{path}{', ' if str(error).startswith('line ') else ': '}{error}{hint}") from None


def _is_header(cells: list[str], rows: list[Row], place: int) -> bool:
    """Titles, as opposed to a first row such as `HT,p`. One-letter titles must not fit the row below."""
    if len(cells) < 2:
        return False
    column, columns = _columns(cells)
    named = all(_SEQUENCE.fullmatch(cells[j]) or _TRIAL.fullmatch(cells[j]) for j in columns)
    if _PROBABILITY.fullmatch(cells[column]) and len(cells[column]) > 2:
        return True
    below = [later for _, later in rows[place + 1 : place + 65] if len(later) == len(cells)]
    seen = {letter for later in below for j in columns for letter in later[j]}
    strange = any(not set(cells[j]) & seen for j in columns) or bool(below) and any(
        len(cells[j]) not in {len(later[j]) for later in below} for j in columns
    )  # fmt: skip
    worded = not re.search(r"[\d*/+^-]", cells[column])
    return worded and strange and (named or all(not re.search(r"[A-Za-z]", later[column]) for later in below))


def _looks_like_data(cells: list[str]) -> bool:
    return bool(re.fullmatch(r"\d+", cells[0])) and (len(cells) == 1 or bool(re.match(r"[\d.]", cells[-1])))


def _columns(titles: list[str]) -> tuple[int, list[int]]:
    """The column of the probabilities, and those of the sequence. If one holds it whole, the rest are notes."""
    column = next((j for j in reversed(range(len(titles))) if _PROBABILITY.fullmatch(titles[j])), len(titles) - 1)
    others = [j for j in range(len(titles)) if j != column]
    whole = [j for j in others if _SEQUENCE.fullmatch(titles[j])]
    return column, whole if len(whole) == 1 else [j for j in others if not _ASIDE.fullmatch(titles[j])] or others


def _pairs(rows: list[Row], column: int, columns: list[int], width: int) -> Iterator[tuple[Any, str]]:
    cases: dict[str, str] = {}
    needed = max(column, *columns) + 1
    for line, cells in rows:
        if len(cells) > width:
            raise InputError(f"line {line}: there are over {width} cells: put quotes around one that holds a separator")
        if len(cells) < needed or not cells[column] or not all(cells[j] for j in columns):
            raise InputError(f"line {line}: the sequence or its probability is missing")
        words = [_unmarked(cells[j]) for j in columns]
        words = words if len(words) == 1 else [re.sub(r"^(\d+)[.,]0+$", r"\1", word) for word in words]
        if any(not word.isalnum() and re.fullmatch(r"\d+\.\d+(e\+?\d+)?", word, re.IGNORECASE) for word in words):
            raise InputError(f"line {line}: {' '.join(words)} is a number, not a sequence: save the column as text")
        for letter in () if words[0].isdigit() and len(words) == 1 else words if len(words) > 1 else words[0]:
            if cases.setdefault(letter.lower(), letter) != letter:
                raise InputError(
                    f"line {line}: both {cases[letter.lower()]} and {letter} occur: write an outcome one way"
                )
        yield words[0] if len(words) == 1 else words, _probability(line, cells[column])


def _unmarked(cell: str) -> str:
    """A sequence without what keeps its leading zeros in a spreadsheet, and without brackets."""
    if cell[0] not in "'=([":
        return cell
    marked = re.fullmatch(r"""'(.+?)'?|="(.+)"|\((.+)\)|\[(.+)\]""", cell)
    return next(filter(None, marked.groups())) if marked else cell


def _probability(line: int, cell: str) -> str:
    """A probability with a decimal comma or a per cent sign, in the claim language. Neither can mean anything else."""
    if _NO_VALUE.fullmatch(cell):
        raise InputError(f"line {line}: {cell} is not a probability")
    if _DATE.fullmatch(cell):
        raise InputError(
            f"line {line}: {cell} is a date: a spreadsheet may have changed a fraction, so save it as text"
        )
    if "," in cell and re.fullmatch(r"-?\d+,\d+(e[-+]?\d+)?\s*%?", cell, re.IGNORECASE):
        cell = cell.replace(",", ".")
    cell = cell.removeprefix("=")
    return f"({cell[:-1]})/100" if cell.endswith("%") else cell
