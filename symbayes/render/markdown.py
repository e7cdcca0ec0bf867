"""Markdown with dollar mathematics, as GitHub, Quarto and Jupyter all read it."""

from __future__ import annotations

import re

from symbayes.kernel.terms import Term
from symbayes.render.breaking import formula, rows
from symbayes.render.document import Code, Formula, Inline, Status, Steps, Strong, Table, Tex, Words
from symbayes.render.writer import BaseWriter
from symbayes.syntax.latex import escape

LIMIT = 34.0  # ems for a formula, which leaves room for its reason
# GitHub takes a backslash before punctuation for its own escape, and a bar ends a table's cell.
_PORTABLE = {r"\,": " ", r"\!": "", r"\{": r"\lbrace ", r"\}": r"\rbrace ", "|": r"\vert ", "<": "< "}


def portable(tex: str) -> str:
    return re.sub(r"\\.|[|]|<(?! )", lambda found: _PORTABLE.get(found[0], found[0]), tex).strip()


def fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


class Writer(BaseWriter):
    def whole(self, body: str, title: str) -> str:
        return f"# {self.words(title)}\n\n{body}" if title else body

    def inline(self, piece: Inline) -> str:
        match piece:
            case Term() | Formula():
                return f"${portable(formula(piece))}$"
            case Code(text) | Tex(text):
                marks, text = fence(text, 1), " ".join(text.split())
                return f"{marks} {text} {marks}" if "`" in text else f"`{text}`"
            case Strong(text):
                return f"**{self.inline(text)}**"
            case Status(status, text):
                return f"**{self.inline(text or status)}**"
        text = re.sub(r"([\\`*_\[\]$|#~^@{}])", r"\\\1", re.sub(r"\s+", " ", piece))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def paragraph(self, words: str) -> str:
        return re.sub(r"^(\d*)([-+.)=:])(?=\s|$|[-=:])", r"\1\\\2", words.strip())  # or it would start a list

    def heading(self, words: str, level: int) -> str:
        return f"{'#' * (level + 1)} {words}"

    def steps(self, steps: Steps) -> str:
        lines = rows(steps, LIMIT)
        if len(lines) == 1 and not lines[0].reason:
            return f"$$\n{portable(f'{lines[0].left} {lines[0].right}')}\n$$"
        body = " \\\\\n".join(portable(f"{row.left} &{row.right}{self.reason(row.reason)}") for row in lines)
        return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"

    def reason(self, words: Words) -> str:
        """Words inside mathematics, where MathJax knows few of LaTeX's text commands."""
        parts = []
        for piece in [words] if isinstance(words, str) else words:
            if isinstance(piece, Term | Formula):
                parts.append(formula(piece))
            elif text := piece if isinstance(piece, str) else piece[-1] or piece[0]:
                plain = re.sub(r"[\\{}$%#&_^~<>|`*]", " ", text)
                parts.append(rf"\text{{{plain if plain.isprintable() else escape(plain)}}}")
        return " && " + " ".join(parts) if parts else ""

    def table(self, table: Table) -> str:
        cells, align = self.cells(table)
        if not cells:
            return ""
        header, body = (cells[0], cells[1:]) if table.header else ([""] * len(align), cells)
        rule = ["--:" if side == "r" else ":--" for side in align]
        return "\n".join(
            "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row) + " |"
            for row in (header, rule, *body)
        )

    def source(self, text: str) -> str:
        return f"{fence(text, 3)}text\n{text}\n{fence(text, 3)}"
