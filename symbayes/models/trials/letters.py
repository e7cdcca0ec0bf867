"""Outcomes, sequences of them, and their counts."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import comb
from typing import Any, TypeAlias

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, make, num, sym

Letter: TypeAlias = int | str
Path: TypeAlias = tuple[Letter, ...]
Counts: TypeAlias = tuple[int, ...]
BINARY: Path = (0, 1)
SEPARATORS = re.compile(r"[\s,]+")


def read_letter(value: Any) -> Letter:
    """A whole number or a word. Digits are the number that they spell."""
    if isinstance(value, str) and value and not SEPARATORS.search(value):
        return int(value) if re.fullmatch(r"0|[1-9][0-9]{0,8}", value) else value
    if isinstance(value, numbers.Integral) and int(value) >= 0:
        return int(value)
    raise InputError(f"an outcome is a whole number or a word with no space or comma, not {value!r}")


def read_letters(values: Iterable[Any]) -> Path:
    letters = tuple(map(read_letter, values))
    if len(set(letters)) < max(len(letters), 2):
        raise InputError(
            f"the outcomes must be two or more, all different, not {', '.join(map(str, letters)) or 'none'}"
        )
    return letters


def read_sequence(value: Any, letters: Sequence[Letter] = ()) -> Path:
    """`(0, 1, 1)`, `"011"` or `"red green red"`."""
    if isinstance(value, str):
        text = value.strip()
        value = SEPARATORS.split(text) if SEPARATORS.search(text) or text in letters else text
    if not isinstance(value, Iterable):
        raise InputError(f'a sequence is text or a tuple, such as "011" or (0, 1, 1), not {value!r}')
    sequence = tuple(map(read_letter, value))
    for letter in sequence if letters else ():
        if letter not in letters:
            raise InputError(f"{letter} is not an outcome here: they are {', '.join(map(str, letters))}")
    return sequence


def read_size(value: Any, name: str = "n", least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(value)


def spelled(sequence: Path) -> str:
    """`0110`; a long run is shortened, as in `100 times 1, then 0`."""
    words = list(map(str, sequence))
    runs = [(word, len(list(run))) for word, run in groupby(words)]
    if any(length > 20 for _, length in runs):
        return ", then ".join(word if length == 1 else f"{length} times {word}" for word, length in runs)
    return ("" if all(len(word) == 1 for word in words) else " ").join(words)


def chance_of(sequence: Path, name: str = "P") -> Term | str:
    """`P(0, 1, 1)`, to be printed."""
    if len(sequence) > 12 or not all(str(letter).isascii() and str(letter).isalnum() for letter in sequence):
        return f"{name}({spelled(sequence)})"
    return make("call", tuple(num(x) if isinstance(x, int) else sym(x) for x in sequence), name)


def bumped(counts: Counts, place: int) -> Counts:
    return (*counts[:place], counts[place] + 1, *counts[place + 1 :])


def counted(counts: Counts, letters: Path) -> str:
    """`2 ones`, or `2 of R, 0 of G and 1 of B`."""
    if letters == BINARY:
        return {0: "no ones", 1: "a single one"}.get(counts[1], f"{counts[1]} ones")
    *others, last = (f"{count} of {letter}" for count, letter in zip(counts, letters, strict=True))
    return f"{', '.join(others)} and {last}"


def arrangements(counts: Iterable[int]) -> int:
    """The number of sequences with these counts."""
    total, ways = 0, 1
    for count in counts:
        total += count
        ways *= comb(total, count)
    return ways


def compositions(total: int, parts: int) -> Iterator[Counts]:
    """Every vector of counts with this total."""
    if parts == 1:
        yield (total,)
        return
    for first in range(total, -1, -1):
        for rest in compositions(total - first, parts - 1):
            yield (first, *rest)
