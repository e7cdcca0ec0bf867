"""The rows of a CSV file, as people and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from os import PathLike

from symbayes.kernel.errors import InputError

MAX_BYTES = 100_000_000
_SEPARATORS = "\t;|,"  # a tie goes to the first, since commas may be decimal marks

Row = tuple[int, list[str]]


def read_rows(path: str | PathLike[str]) -> list[Row]:
    """Each row's line number and cells, stripped. Blank rows, `#` comments and wholly empty columns are left out.

    A row keeps the cells up to its last filled one. A title stays, as a short row above the header.
    """
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text: save it as CSV UTF-8") from None
    lines = io.StringIO(text, newline=None).readlines()
    declared = re.fullmatch(r'"?sep=([,;|\t])"?\n', lines[0], re.IGNORECASE) if lines else None
    lines = ["\n" if line.startswith("#") or (declared and not place) else line for place, line in enumerate(lines)]
    separator = declared[1] if declared else _separator(lines)
    # Strict reading refuses a quote that is never closed, but also a space after one that is.
    lines = [re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) if '" ' in line else line for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None
    filled = {column for _, cells in rows for column, cell in enumerate(cells) if cell}
    rows = [
        (line, [cell for column, cell in enumerate(cells) if column in filled]) for line, cells in rows if any(cells)
    ]
    for _, cells in rows:
        while not cells[-1]:
            cells.pop()
    return rows


def _separator(lines: list[str]) -> str:
    """The separator that splits the most lines into equally many cells."""
    sample = [re.sub(r'"[^"]*"', "", line) for line in lines[:200] if line.strip()]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in sample if separator in line)
        return max(counts.values(), default=0)

    return max(_SEPARATORS, key=agreement)
