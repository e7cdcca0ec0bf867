"""A verdict as a page of a solutions manual: the claim, its conditions, the derivation and the outcome."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.terms import PROPOSITIONS, Term
from symbayes.questions.verdict import Verdict
from symbayes.render.derivation import Derivation
from symbayes.render.document import Block, Inline, Paragraph, Status, Steps, Strong
from symbayes.render.prose import conditions, lines_of, opened, paragraphs


def verdict_blocks(verdict: Verdict, detail: bool) -> Iterator[Block]:
    yield from _statement(verdict)
    body = list(working(verdict, detail))
    match verdict.statement, body:
        case [Term()], [Steps([_]) | Paragraph(["Both sides are ", *_])] if verdict.status == "proved":
            pass  # the one line would only repeat the claim, and the outcome gives its reason
        case _, [first, *_] if verdict.status == "proved":
            yield from opened([Strong("Proof."), *[" We have"] * isinstance(first, Steps)], body)
        case _:
            yield from body
    why = list(verdict.why)
    if why and isinstance(why[0], str):
        why[0] = why[0].removeprefix("Proved: ")
    yield from opened([Status(verdict.status, f"{verdict.status.capitalize()}:")], paragraphs(why))


def working(verdict: Verdict, detail: bool) -> Iterator[Block]:
    """The sentences, definitions and proofs that the question recorded."""
    written = [word for word in verdict.statement if isinstance(word, Term)]
    derivation = Derivation(written, verdict.conditions, detail)
    for finding in verdict.findings:
        if finding.definition:
            yield from derivation.define(finding.definition, *finding.text)
        else:
            yield from derivation.say(*finding.text)
        if finding.theorem:
            yield from derivation.proof(finding.theorem)


def _statement(verdict: Verdict) -> Iterator[Block]:
    doubt = "" if verdict.status == "proved" else "?"
    given: list[Inline] = [" Assume that ", *conditions(verdict.conditions), "."] if verdict.conditions else []
    match verdict.statement:
        case []:
            return
        case [Term() as claim] if claim.op in PROPOSITIONS:
            yield Paragraph([Strong("Claim."), *given, *[" Then"] * bool(given)])
            yield Steps(lines_of(claim, doubt), ".")
        case [Term() as expression]:
            yield Paragraph([Strong("Problem."), *given, " Evaluate"])
            yield Steps(lines_of(expression), ".")
        case words:
            yield from paragraphs([Strong("Claim."), *given, " ", *words], doubt)
