"""HTML: one file that holds its own styles and its font for mathematics, and runs no script."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from importlib.resources import files

from symbayes.kernel.terms import Term
from symbayes.render.breaking import formula, rows
from symbayes.render.document import Box, Code, Formula, Inline, Status, Steps, Strong, Table, Tex
from symbayes.render.mathml import mathml
from symbayes.render.writer import BaseWriter

LIMIT = 34.0  # ems for a formula, which leaves room for its reason
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; font-src data:">
<title>{title}</title>
<style>
{style}@font-face {{ font-family: "Symbayes Math"; src: url(data:font/woff2;base64,{font}); }}
</style>
</head>
<body>
{heading}{body}
</body>
</html>"""


class Writer(BaseWriter):
    gap = "\n"

    def whole(self, body: str, title: str) -> str:
        assets = files("symbayes.render") / "assets"
        return PAGE.format(
            title=escape(title or "symbayes"),
            style=(assets / "page.css").read_text("utf-8"),
            font=b64encode((assets / "math.woff2").read_bytes()).decode(),
            heading=f"<h1>{escape(title)}</h1>\n" if title else "",
            body=body,
        )

    def inline(self, piece: Inline) -> str:
        match piece:
            case Term() | Formula():
                return mathml(formula(piece))
            case Tex(source):
                try:
                    return mathml(source, display=True)
                except Exception:  # the converter fails in many ways on LaTeX that it does not know
                    return self.inline(Code(source))
            case Code(text):
                return f"<code>{escape(text)}</code>"
            case Strong(text):
                return f"<strong>{escape(text)}</strong>"
            case Status(status, text):
                return f'<strong class="status {escape(status)}">{escape(text or status)}</strong>'
        return escape(piece, quote=False)

    def heading(self, words: str, level: int) -> str:
        return f"<h{level + 1}>{words}</h{level + 1}>"

    def paragraph(self, words: str) -> str:
        return f"<p>{words}</p>"

    def steps(self, steps: Steps) -> str:
        lines = "\n".join(
            f"<div>{mathml(row.left, True) if row.left else ''}</div><div>{mathml('{}' + row.right, True)}</div>"
            f"<div>{self.words(row.reason)}</div>"
            for row in rows(steps, LIMIT)
        )
        return f'<div class="steps">\n{lines}\n</div>'

    def table(self, table: Table) -> str:
        cells, align = self.cells(table)
        lines = []
        for place, row in enumerate(cells):
            tag = "th" if table.header and not place else "td"
            lines.append(
                "".join(f'<{tag} class="{side}">{cell}</{tag}>' for cell, side in zip(row, align, strict=True))
            )
        return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"

    def source(self, text: str) -> str:
        return f"<pre>{escape(text)}</pre>"

    def box(self, box: Box) -> str:
        marks, words = f'class="box {escape(box.status)}"', self.words(box.words)
        if not box.blocks:
            return f"<div {marks}>{words}</div>"
        state = " open" if self.opened(box) else ""
        return f"<details {marks}{state}><summary>{words}</summary>\n{self.blocks(box.blocks)}\n</details>"
