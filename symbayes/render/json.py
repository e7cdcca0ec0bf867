"""JSON. Exact numbers and formulas are strings in the claim language."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from symbayes.kernel.terms import Term
from symbayes.questions.verdict import Verdict
from symbayes.render.document import Steps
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
    displays = [block for block in working(verdict, detail) if isinstance(block, Steps)]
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
        "derivation": [
            [{**line._asdict(), "reason": sentence(tuple(_spoken(line.reason)))} for line in display.lines]
            for display in displays
        ],
    }


def _spoken(words: Any) -> list[Any]:
    return [
        piece if isinstance(piece, str | Term) else piece[0] for piece in ([words] if isinstance(words, str) else words)
    ]
