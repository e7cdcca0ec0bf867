"""LaTeX as TeX sees it: commands and single characters, each of which knows its place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int
    cell: int | None = None  # in a notebook

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    text: str
    place: Place


class Unreadable(Exception):
    """Notation that the grammar does not know. The message says which."""


NOWHERE = Place("", 1)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\[^\n]|[^\S\n]+|.", re.DOTALL)


def tokenize(text: str, place: Place = NOWHERE) -> list[Token]:
    """The tokens of one line. A run of blanks is one space."""
    return [Token(" " if piece.isspace() and piece != "\n" else piece, place) for piece in _TOKEN.findall(text)]


def spell(tokens: Iterable[Token]) -> str:
    """Source that has these tokens."""
    parts: list[str] = []
    for text, _ in tokens:
        if parts and text[0].isalpha() and parts[-1][0] == "\\" and parts[-1][1:].isalpha():
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def skip_blanks(tokens: Sequence[Token], at: int) -> int:
    while at < len(tokens) and tokens[at].text in (" ", "\n"):
        at += 1
    return at


def argument(tokens: Sequence[Token], at: int) -> tuple[list[Token], int]:
    """The braced group or single token at `at`, without its braces, and the position after it."""
    at = skip_blanks(tokens, at)
    if at == len(tokens):
        raise Unreadable("a command lacks its argument")
    if tokens[at].text != "{":
        return [tokens[at]], at + 1
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        if not depth:
            return list(tokens[at + 1 : end]), end + 1
    raise Unreadable("a brace is never closed")


def option(tokens: Sequence[Token], at: int, pattern: str = r"[^\]]*") -> tuple[list[Token], int]:
    """Likewise for a short `[option]` that matches `pattern`, if there is one."""
    if at < len(tokens) and tokens[at].text == "[":
        for end in range(at, min(at + 80, len(tokens))):
            if tokens[end].text == "]":
                inside = list(tokens[at + 1 : end])
                return (inside, end + 1) if re.fullmatch(pattern, spell(inside)) else ([], at)
    return [], at
