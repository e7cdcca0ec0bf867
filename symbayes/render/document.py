"""A document that belongs to no format. Whoever has something to show builds blocks, and `formats.write` writes them.

A string is always plain text: each writer escapes it. A `Term` is typeset.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from symbayes.kernel.terms import Term
from symbayes.questions.display import Displayed
from symbayes.questions.verdict import Verdict

# Each relation in LaTeX, in Unicode and in ASCII.
RELATIONS = {
    "eq": ("=", "=", "="), "ne": (r"\ne", "≠", "!="), "lt": ("<", "<", "<"), "le": (r"\le", "≤", "<="),
    "gt": (">", ">", ">"), "ge": (r"\ge", "≥", ">="), "sim": (r"\sim", "~", "~"), "to": (r"\to", "→", "->"),
    "propto": (r"\propto", "∝", "is proportional to"), "approx": (r"\approx", "≈", "is about"),
    "given": (r"\mid", "|", "|"),
}  # fmt: skip


class Code(NamedTuple):
    """Text in a fixed-width font, such as a file's name."""

    text: str


class Strong(NamedTuple):
    text: str


class Status(NamedTuple):
    """A word coloured as a status: proved, refuted or undecided. Any other status is grey."""

    status: str
    text: str = ""  # the status itself, if empty


class Formula(NamedTuple):
    """One inline formula: terms, with keys of RELATIONS between them."""

    parts: Sequence[Term | str]


class Tex(NamedTuple):
    """An author's own LaTeX mathematics, without its dollars. HTML typesets it; other formats quote it as code."""

    source: str


Inline: TypeAlias = str | Term | Code | Strong | Status | Formula | Tex
Words: TypeAlias = Sequence[Inline]  # a list or tuple of pieces, joined with nothing between them; or one str


class Heading(NamedTuple):
    words: Words
    level: int = 1  # 1 or 2


class Paragraph(NamedTuple):
    words: Words


class Line(NamedTuple):
    """`left relation right`, and why. A line that continues the one above has no left."""

    left: Term | None
    relation: str  # a key of RELATIONS, with "?" after it for a mere claim; or "" for `right` alone
    right: Term
    reason: Words = ()


class Steps(NamedTuple):
    """Displayed lines, aligned at their relation signs and broken to fit the page. One line is a plain formula."""

    lines: Sequence[Line]
    end: str = ""  # punctuation after the last line


class Table(NamedTuple):
    header: Sequence[Words]  # may be empty
    rows: Sequence[Sequence[Words]]
    align: str = ""  # l or r for each column; left by default


class Source(NamedTuple):
    """Lines of an author's file, shown as they are."""

    text: str


class Box(NamedTuple):
    """Blocks that belong to one status, such as a checked step and its proof.

    HTML shows a `folded` box's blocks on a click. The other formats show them only when asked for detail.
    """

    status: str
    words: Words
    blocks: Sequence[Block] = ()
    folded: bool = False


# A verdict stands for its statement, its conditions and its derivation; a model or a law, for its display.
Block: TypeAlias = Heading | Paragraph | Steps | Table | Source | Box | Verdict | Displayed
