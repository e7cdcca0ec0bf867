"""Plain text for a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from symbayes.kernel.terms import Term
from symbayes.render.breaking import packed
from symbayes.render.document import RELATIONS, Block, Box, Code, Formula, Inline, Status, Steps, Strong, Table, Tex
from symbayes.render.unicode import pretty
from symbayes.render.writer import BaseWriter
from symbayes.syntax.text import show

_COLORS = {"proved": "1;32", "refuted": "1;31", "undecided": "1;33"}
_BOLD, _DIM = "1", "2"
_GLUE = "\0"  # a space inside a short formula, where a line must not break


def length(text: str) -> int:
    return len(re.sub(r"\x1b\[[\d;]*m", "", text))


def wrapped(text: str, width: int) -> list[str]:
    """Prose as lines. Colour codes take no room, which `textwrap` does not know."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and length(lines[-1]) + 1 + length(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


def split_formula(text: str, width: int) -> list[str]:
    """A formula as lines, broken before an operator that is late in the line and inside few brackets."""
    lines = []
    depth = start = 0
    while len(text) - start > width:
        choices, level = [], depth
        for place in range(start, start + width):
            if place > start + width // 3 and text[place] in " ·*/" and text[place - 1] not in "+-":
                cost = 2 * level + (0 if text[place : place + 3] in (" + ", " - ") else 1 if text[place] != " " else 3)
                choices.append((cost, -place, level))
            level += (text[place] in "([") - (text[place] in ")]")
        _, place, depth = min(choices, default=(0, -start - width, level))
        lines.append(text[start:-place].strip())
        start = -place
    return [*lines, text[start:].strip()]


class Writer(BaseWriter):
    def document(self, blocks: Sequence[Block], title: str) -> str:
        return super().document(blocks, title).replace(_GLUE, " ")

    def whole(self, body: str, title: str) -> str:
        return f"{self.heading(self.words(title), 0)}\n\n{body}" if title else body

    def paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.style.color and text else text

    def math(self, term: Term) -> str:
        return pretty(term) if self.style.unicode else show(term)

    def sign(self, relation: str) -> str:
        doubt = "?" * relation.endswith("?")
        return doubt + RELATIONS[relation.rstrip("?")][1 if self.style.unicode else 2]

    def inline(self, piece: Inline) -> str:
        match piece:
            case Term() | Formula():
                parts = [piece] if isinstance(piece, Term) else piece.parts
                text = " ".join(self.sign(part) if isinstance(part, str) else self.math(part) for part in parts)
                return text.replace(" ", _GLUE) if len(text) < self.style.width // 2 else text
            case Code(text) | Tex(text):
                text = self.inline(text)
                return text.replace(" ", _GLUE) if isinstance(piece, Code) else text
            case Strong(text):
                return self.paint(self.inline(text), _BOLD)
            case Status(status, text):
                # Beside a reason, a terminal gives the status as a compiler would.
                text = f"{status}:" if text == f"{status.capitalize()}:" else text or status
                return self.paint(self.inline(text), _COLORS.get(status, _DIM))
        return re.sub(r"\s*[\x00-\x1f\x7f-\x9f]\s*", " ", piece)  # control characters would drive the terminal

    def heading(self, words: str, level: int) -> str:
        rule = "=" if level < 2 else "-"
        return self.paint(words, _BOLD) + "\n" + self.paint(rule * min(length(words), self.style.width), _DIM)

    def paragraph(self, words: str) -> str:
        return "\n".join(wrapped(words.strip(), self.style.width))

    def steps(self, steps: Steps) -> str:
        width = max(self.style.width - 2, 30)
        lines = packed(steps, self.math, self.sign, lambda text: len(text) <= width)
        lefts, rights = [line.left for line in lines], [line.right for line in lines]
        reasons = [self.words(line.reason) for line in lines]
        margin = max(map(len, lefts))
        fits = margin + max(map(len, rights)) + 3 + max(map(length, reasons)) + 3 * any(reasons) <= width
        beside = margin < width // 6 or (fits and (len(lefts) == 1 or margin < width // 2))
        rows: list[tuple[str, str]] = []
        for line, left, right, reason in zip(lines, lefts, rights, reasons, strict=True):
            if left and not beside:
                first, *rest = split_formula(left, width - 6)
                rows += [(first, ""), *[(" " * 6 + part, "") for part in rest]]
            opening = (f"{left:>{margin}} " * bool(margin) if beside else "  ") + line.sign
            opening += " " * bool(line.sign)
            *parts, last = split_formula(right, max(width - len(opening) - 2, 20))
            for part, why in [*[(part, "") for part in parts], (last, reason)]:
                rows.append((opening + part, why))
                opening = " " * (len(opening.rstrip()) + 3 if opening.strip() else len(opening))
        return "\n".join("  " + line for line in self._with_reasons(rows, width))

    def _with_reasons(self, rows: list[tuple[str, str]], width: int) -> list[str]:
        """Reasons in a column beside their lines, or beneath a line that reaches into the column."""
        longest = max(length(why) for _, why in rows) + 2
        column = max([len(row) + 3 for row, why in rows if why and len(row) + 3 + longest <= width], default=0)
        column = column or max(width - longest, 8)
        lines = []
        for row, why in rows:
            note = self.paint(f"[{why}]", _DIM) if why else ""
            if not why or len(row) + 2 + length(note) <= width:
                lines.append((row.ljust(column - 2) + "  " + note).rstrip())
            else:
                lines += [row, " " * max(width - length(note), 8) + note]
        return lines

    def table(self, table: Table) -> str:
        cells, align = self.cells(table)
        sizes = [max(map(length, column)) for column in zip(*cells, strict=True)]
        lines = []
        for row in cells:
            spaces = [" " * (size - length(cell)) for cell, size in zip(row, sizes, strict=True)]
            padded = [
                gap + cell if side == "r" else cell + gap for cell, gap, side in zip(row, spaces, align, strict=True)
            ]
            lines.append("  ".join(padded).rstrip())
        if table.header:
            lines[0] = self.paint(lines[0], _BOLD)
        return "\n".join(lines)

    def source(self, text: str) -> str:
        return "\n".join("  " + self.paint(self.inline(line), _DIM) for line in text.splitlines())

    def box(self, box: Box) -> str:
        writer = Writer(self.style._replace(width=self.style.width - 4))
        writer.gap = "\n"
        inner = writer.blocks(self.opened(box))
        return "\n".join(filter(None, [self.words(box.words), textwrap.indent(inner, "    ")]))
