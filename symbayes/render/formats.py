"""The output formats."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from symbayes.render.document import Block

FORMATS = ("text", "latex", "markdown", "html", "json")
ENDINGS = {".txt": "text", ".tex": "latex", ".md": "markdown", ".qmd": "markdown", ".html": "html", ".htm": "html",
           ".json": "json"}  # fmt: skip


class Style(NamedTuple):
    whole: bool = False  # a complete document, not a fragment to paste into one
    detail: bool = False
    color: bool = False  # this and the rest are for text only
    width: int = 100
    unicode: bool = True


def write(blocks: Sequence[Block], format: str, style: Style | None = None, title: str = "") -> str:
    """Blocks as text, LaTeX, Markdown or HTML."""
    document: str = import_module(f"symbayes.render.{format}").Writer(style or Style()).document(blocks, title)
    return document
