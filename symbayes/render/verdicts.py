"""A verdict as a page of a solutions manual: the claim, its conditions, the derivation and the outcome."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.questions.verdict import Verdict
from symbayes.render.document import Block, Paragraph, Status
from symbayes.render.prose import conditions, paragraphs


def verdict_blocks(verdict: Verdict, detail: bool, stated: bool = True) -> Iterator[Block]:
    if verdict.conditions:
        yield Paragraph(["Assume that ", *conditions(verdict.conditions), "."])
    yield from paragraphs(verdict.statement)
    for finding in verdict.findings:
        yield from paragraphs(finding.text)
    yield Paragraph([Status(verdict.status, f"{verdict.status.capitalize()}."), " ", *verdict.why])
