"""LaTeX. A fragment needs only amsmath and amssymb, and a whole document only a basic TeX installation."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from symbayes.kernel.terms import Term
from symbayes.render.breaking import broken, formula, rows
from symbayes.render.document import Block, Code, Formula, Inline, Status, Steps, Strong, Table, Tex, Words
from symbayes.render.measure import width
from symbayes.render.writer import BaseWriter
from symbayes.syntax.latex import escape

PAGE, FRAGMENT = 41.5, 33.0  # ems in a line: of our page, and of the article class as it comes
PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[a4paper,margin=24mm]{geometry}
\usepackage{amsmath,amssymb,array,longtable}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5\baselineskip}
\setlength{\emergencystretch}{20em}
\setcounter{secnumdepth}{0}
\begin{document}
"""
LONG_WORD = re.compile(r"\S{16}(?=\S{14})")  # where a line may end inside a very long word or number


class Writer(BaseWriter):
    @property
    def limit(self) -> float:
        return PAGE if self.style.whole else FRAGMENT

    def document(self, blocks: Sequence[Block], title: str) -> str:
        # A blank line before a display would leave a gap above it.
        return re.sub(r"\n(\n\\begin\{align\*\}|\n\\\[)", r"\1", super().document(blocks, title))

    def whole(self, body: str, title: str) -> str:
        heading = f"\\begin{{center}}\\LARGE\\bfseries {self.words(title)}\\end{{center}}\n\n" if title else ""
        return f"{PREAMBLE}\n{heading}{body}\n\n\\end{{document}}"

    def inline(self, piece: Inline) -> str:
        match piece:
            case Term() | Formula():
                return "$" + r"\allowbreak ".join(broken(formula(piece), self.limit - 6)) + "$"
            case Code(text) | Tex(text):
                return rf"\texttt{{{self.inline(text)}}}"
            case Strong(text):
                return rf"\textbf{{{self.inline(text)}}}"
            case Status(status, text):
                return rf"\textbf{{{self.inline(text or status)}}}"
        parts = LONG_WORD.sub("\\g<0>\n", re.sub(r"\s+", " ", piece)).split("\n")
        return r"\hfil\allowbreak\hfilneg{}".join(map(escape, parts))

    def heading(self, words: str, level: int) -> str:
        return rf"\{'sub' * (level - 1)}section*{{{words}}}"

    def steps(self, steps: Steps) -> str:
        lines = rows(steps, self.limit, lambda reason: 0.8 * ems(self.words(reason)))
        if len(lines) == 1 and not lines[0].reason:
            return rf"\[ {f'{lines[0].left} {lines[0].right}'.strip()} \]"
        body = f"  {lines[0].left} &{lines[0].right}{self.tag(lines[0].reason)}"
        for place, row in enumerate(lines[1:]):
            together = "*" * (not place or r"\qquad" in row.right)
            body += f" \\\\{together}\n  {row.left} &{row.right}{self.tag(row.reason)}"
        return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"

    def tag(self, reason: Words) -> str:
        """A reason at the right margin. amsmath moves it down a line where the formula leaves no room."""
        if not reason:
            return ""
        words = self.words(reason)
        if ems(words) > self.limit * 0.7:
            words = rf"\parbox[t]{{0.6\linewidth}}{{\raggedleft {words}}}"
        return rf" \tag*{{\footnotesize {words}}}"

    def table(self, table: Table) -> str:
        cells, align = self.cells(table)
        if not cells:
            return ""
        sizes = [max(map(ems, column)) for column in zip(*cells, strict=True)]
        room = self.limit - 1.2 * len(sizes)
        cap = room
        while sum(min(size, cap) for size in sizes) > room and cap > 2:
            cap -= 0.5
        columns = "".join(side if size <= cap else f"p{{{cap}em}}" for side, size in zip(align, sizes, strict=True))
        lines = [
            "  " + " & ".join(self.fitted(cell, size, cap) for cell, size in zip(row, sizes, strict=True)) + r" \\"
            for row in cells
        ]
        if table.header:
            lines[0] += r" \hline" + r"\endhead" * self.style.whole
        name = "longtable" if self.style.whole else "tabular"
        stretch = r"\renewcommand{\arraystretch}{1.35}"
        return "\n".join([rf"{{{stretch}\begin{{{name}}}{{{columns}}}", *lines, rf"\end{{{name}}}}}"])

    def fitted(self, cell: str, size: float, cap: float) -> str:
        """A cell whose formulas can break inside a narrow column."""
        if size <= cap:
            return cell
        parts = re.split(r"(?<!\\)\$", cell)
        parts[1::2] = [
            r"\allowbreak ".join(broken(part.replace(r"\allowbreak ", " "), cap - 2)) for part in parts[1::2]
        ]
        return r"\rightskip=0pt plus 1fil\relax " + "$".join(parts)

    def source(self, text: str) -> str:
        lines = [part for line in text.splitlines() for part in textwrap.wrap(line, int(2 * self.limit)) or [""]]
        return "{\\footnotesize\\ttfamily\n" + "\\\\\n".join(r"\mbox{}" + escape(line) for line in lines) + "\\par}"


def ems(words: str) -> float:
    """The width of written words, with formulas among them."""
    parts = re.split(r"(?<!\\)\$", words)
    letters = sum(len(re.sub(r"\\[A-Za-z]+|[{}]", "", part)) for part in parts[::2])
    return 0.54 * letters + sum(map(width, parts[1::2]))
