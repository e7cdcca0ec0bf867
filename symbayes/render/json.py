"""JSON. Exact numbers and formulas are strings in the claim language."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from symbayes.kernel.terms import Term
from symbayes.questions.verdict import Verdict
from symbayes.render.document import Paragraph, Steps, Words
from symbayes.render.formats import Style, write
from symbayes.render.verdicts import working
from symbayes.syntax.text import sentence, show, show_conditions


def dumps(data: Any, detail: bool = False) -> str:
    return json.dumps(plain(data, detail), indent=2) + "\n"


def plain(value: Any, detail: bool) -> Any:
    if isinstance(value, Verdict):
        value = fields(value, detail)
    if isinstance(value, Mapping):
        return {str(key): plain(item, detail) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, detail) for item in value]
    if isinstance(value, Term):
        return show(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", "oo")
    return value if value is None or isinstance(value, str | int | float) else str(value)


def fields(verdict: Verdict, detail: bool) -> dict[str, Any]:
    return {
        "status": verdict.status,
        "reason": verdict.reason,
        "statement": sentence(verdict.statement),
        "conditions": show_conditions(verdict.conditions),
        "value": verdict.answer,
        "witness": verdict.witness,
        "undefined": verdict.undefined,
        "provided": verdict.provided,
        "sequences": verdict.sequences,
        "derivation": list(_displays(verdict, detail)),
    }


def _displays(verdict: Verdict, detail: bool) -> Iterator[list[dict[str, Any]]]:
    """Each display's lines. The first brings the sentences before it, which hold its case and its abbreviations."""
    before: list[str] = []
    for block in working(verdict, detail):
        if isinstance(block, Paragraph):
            before.append(_spoken(block.words))
        elif isinstance(block, Steps):
            first, *rest = ({**line._asdict(), "reason": _spoken(line.reason)} for line in block.lines)
            yield [{"intro": " ".join(before), **first}, *rest]
            before = []


def _spoken(words: Words) -> str:
    return write([Paragraph(words)], "text", Style(width=sys.maxsize, unicode=False)).strip()
