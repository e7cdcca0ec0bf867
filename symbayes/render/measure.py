"""How wide our own LaTeX comes out, in ems of Computer Modern. The estimates err on the wide side."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(r"\\(?:left|right)(?![A-Za-z])\\?.|\\[A-Za-z]+|\\.|.", re.DOTALL)
RELATION = frozenset(r"= < > \le \ge \ne \in \to \sim \propto \approx \mid".split())
OPERATOR = frozenset(r"\sum \prod \int \lim \log \exp \arctan \operatorname".split())
_ARGUMENTS = {
    **dict.fromkeys(r"\frac \binom \stackrel".split(), 2),
    **dict.fromkeys(r"\sqrt \mathrm \mathbb \text \operatorname \bar \hat \tilde \underline".split(), 1),
}
_WIDTHS = {
    **dict.fromkeys("ijlt!|.[]/", 0.42), **dict.fromkeys("()", 0.39), **dict.fromkeys("0123456789cegorsyzbq", 0.51),
    **dict.fromkeys("+-", 0.78), **dict.fromkeys(RELATION, 0.8), **dict.fromkeys("mMW", 1.0),
    " ": 0, ",": 0.45, "'": 0.3, "a": 0.53, "w": 0.75, r"\,": 0.17, r"\!": -0.16, r"\quad": 1, r"\cdot": 0.73,
    r"\times": 1.23, r"\infty": 1, r"\sum": 1.45, r"\prod": 1.3, r"\int": 0.9, r"\lim": 1.4, r"\log": 1.45,
    r"\exp": 1.7, r"\arctan": 3, r"\ldots": 1.4,
}  # fmt: skip
SCRIPT = 0.82  # a script is at 70% of the size, in wider letters


class Atom(NamedTuple):
    """A symbol, or a command or a pair of fences with its arguments; and its scripts."""

    head: str
    parts: tuple[list[Atom], ...]  # the arguments, or what the fences hold
    tail: str  # the closing fence
    scripts: str
    source: str
    width: float


def atoms(tex: str) -> list[Atom]:
    tokens = TOKEN.findall(tex)[::-1]
    return list(_read(tokens, small=False))


def width(tex: str) -> float:
    return total(atoms(tex))


def total(row: list[Atom]) -> float:
    return sum(atom.width for atom in row)


def source(row: list[Atom]) -> str:
    return "".join(atom.source for atom in row)


def scripted(scripts: str) -> Iterator[tuple[str, str]]:
    """Each of an atom's scripts, as its mark and its text."""
    tokens = TOKEN.findall(scripts)[::-1]
    while tokens:
        yield tokens.pop(), source(_argument(tokens, small=True))


def _read(tokens: list[str], small: bool) -> Iterator[Atom]:
    while tokens and tokens[-1] != "}" and not tokens[-1].startswith(r"\right"):
        head, tail = tokens.pop(), ""
        if head == "{" or head.startswith(r"\left"):
            parts: tuple[list[Atom], ...] = (list(_read(tokens, small)),)
            tail = tokens.pop()
            text = head + source(parts[0]) + tail
        else:
            parts = tuple(_argument(tokens, small) for _ in range(_ARGUMENTS.get(head, 0)))
            text = head + "".join(f"{{{source(part)}}}" for part in parts)
        size, scripts, beside = _size(head, parts, small), "", 0.0
        while tokens and tokens[-1] in ("^", "_"):
            mark, script = tokens.pop(), _argument(tokens, True)
            scripts += f"{mark}{{{source(script)}}}"
            beside = max(beside, SCRIPT * total(script) + 0.05)
        size = max(size, beside) if head in (r"\sum", r"\prod", r"\lim") and not small else size + beside
        yield Atom(head, parts, tail, scripts, text + scripts, size + 0.2 * (head in OPERATOR))


def _argument(tokens: list[str], small: bool) -> list[Atom]:
    tokens.pop()
    inside = list(_read(tokens, small))
    tokens.pop()
    return inside


def _size(head: str, parts: tuple[list[Atom], ...], small: bool) -> float:
    if parts:
        if head == r"\text":
            return 0.6 * len(source(parts[0]))
        extra = {r"\frac": 0.3, r"\binom": 1.5, r"\sqrt": 1.05}.get(head, 1.75 * head.startswith(r"\left"))
        return max(map(total, parts)) + extra
    spacing = 0 if small else 0.56 if head in RELATION else 0.45 * (head in ("+", "-"))
    return _WIDTHS.get(head, 0.88 if head.isupper() else 0.63) + spacing
