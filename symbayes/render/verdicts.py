"""A verdict as a page of a solutions manual: the claim, its conditions, the derivation and the outcome."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from symbayes.kernel.terms import PROPOSITIONS, Term, apply, subterms, sym
from symbayes.questions.verdict import Finding, Verdict
from symbayes.render.abbreviations import Definition, abbreviate, means
from symbayes.render.derivation import Derivation
from symbayes.render.document import Block, Code, Formula, Inline, Paragraph, Status, Steps, Strong
from symbayes.render.prose import conditions, flowing, joined, lines_of, listed, opened, paragraphs, typeset
from symbayes.render.reasons import GAMMA, marked
from symbayes.syntax.latex import latex
from symbayes.syntax.text import show

_NOTATION = (("rf", "xk", "rising factorial"), ("ff", "xk", "falling factorial"), ("digamma", "x", "digamma function"))


def verdict_blocks(verdict: Verdict, detail: bool) -> Iterator[Block]:
    derivation, names = _begin(verdict, detail)
    yield from _statement(verdict, derivation, names)
    body = flowing(_findings(verdict, derivation))
    why: list[Inline] = list(verdict.why)
    if why and isinstance(why[0], str) and why[0].startswith("Proved: "):
        why[:1] = typeset(marked(_as_printed(why[0].removeprefix("Proved: "), body)))
    match verdict.statement, body:
        case [Term()], [Steps([_]) | Paragraph(["Both sides are ", *_])] if verdict.status == "proved":
            # The one line would only repeat the claim, so the outcome gives its reason.
            if isinstance(body[0], Steps) and why == [GAMMA + "."]:
                why = [*body[0].lines[0].reason, "."]
        case [*_, Term() as result, "."], [Steps([line])] if lines_of(result) == [line]:
            pass
        case _, [first, *_] if verdict.status == "proved":
            yield from opened(
                [Strong("Solution." if _is_problem(verdict) else "Proof."), *[" We have"] * isinstance(first, Steps)],
                body,
            )
        case _:
            yield from body
    yield from _notation(verdict, body)
    yield from _lookalikes(verdict)
    yield from opened([Status(verdict.status, f"{verdict.status.capitalize()}:")], paragraphs(why))


def _as_printed(reasons: str, body: list[Block]) -> str:
    """The outcome's list of reasons, less the gamma function if each line that used it has a sharper reason."""
    lines = [line for block in body if isinstance(block, Steps) for line in block.lines]
    sharpened = lines[1:] and not any(GAMMA in str(word) for line in lines for word in line.reason)
    return reasons.replace(f"; {GAMMA}", "") if sharpened else reasons


def _lookalikes(verdict: Verdict) -> Iterator[Block]:
    """A warning for names such as mu0 and mu_0, which would make a false claim look true."""
    stated = [word for word in (*verdict.statement, *verdict.conditions) if isinstance(word, Term)]
    names: dict[str, list[Term]] = {}
    for name in dict.fromkeys(node for term in stated for node in subterms(term) if node.op in ("sym", "data")):
        names.setdefault(latex(name), []).append(name)
    for alike in (sorted(map(show, group)) for group in names.values() if group[1:]):
        yield Paragraph([*listed([[Code(name)] for name in alike]), " are different names, though typeset alike."])


def working(verdict: Verdict, detail: bool) -> Iterator[Block]:
    """The sentences, definitions and proofs that the question recorded."""
    derivation, names = _begin(verdict, detail)
    yield from paragraphs(names)
    yield from _findings(verdict, derivation)


def _findings(verdict: Verdict, derivation: Derivation) -> Iterator[Block]:
    derivation.evaluated |= {f.theorem.left for f in verdict.findings if f.theorem and f.theorem.claim.op == "eq"}
    for bare, findings in groupby(verdict.findings, key=_is_formula):
        if bare:
            formulas = [joined(list(map(derivation.short, finding.text)))[0] for finding in findings]
            displays = dict.fromkeys(tuple(lines_of(f)) for f in formulas if isinstance(f, Term | Formula))
            yield Steps([line for lines in displays for line in lines], ".")
            continue
        for finding in findings:
            proof = derivation.proof(finding.theorem) if finding.theorem else ()
            if finding.definition:
                yield from paragraphs(derivation.define([finding.definition], *finding.text))
                yield from proof
                continue
            *earlier, last = [Paragraph([]), *derivation.say(*finding.text)]
            yield from earlier[1:]
            yield from opened(last.words, proof) if isinstance(last, Paragraph) else (last, *proof)


def _is_formula(finding: Finding) -> bool:
    """Whether a finding is a formula alone. Those that follow one another share a display."""
    words = joined(finding.text)
    return not (finding.theorem or finding.definition) and words[1:] == ["."] and not isinstance(words[0], str)


def _notation(verdict: Verdict, body: list[Block]) -> Iterator[Block]:
    """A word on each notation that the proof brings in."""
    used = {op for block in body if isinstance(block, Steps) for line in block.lines for op in line.right.ops}
    used -= {op for word in verdict.statement if isinstance(word, Term) for op in word.ops}
    if meanings := [(apply(op, *map(sym, names)), f" is the {what}") for op, names, what in _NOTATION if op in used]:
        yield Paragraph(["Here ", *listed(meanings), "."])


def _is_problem(verdict: Verdict) -> bool:
    """Whether the statement asks for something, where a claim would assert it."""
    return any(isinstance(word, str) and "Find " in word for word in verdict.statement)


def _begin(verdict: Verdict, detail: bool) -> tuple[Derivation, list[Inline]]:
    """A derivation, and the sentence that names whatever the statement itself needs a name for."""
    written = [word for word in verdict.statement if isinstance(word, Term)]
    derivation, stated = Derivation(written, verdict.conditions, detail), [*written, *verdict.conditions]
    recorded = [finding.definition for finding in verdict.findings if finding.definition]
    needed: list[Definition] = []
    for definition in recorded or means(stated):
        shorter = [abbreviate(term, [*needed, definition]) for term in stated]
        if definition[1].size > 5 and shorter != [abbreviate(term, needed) for term in stated]:
            needed.append(definition)
    return derivation, derivation.define(needed)


def _statement(verdict: Verdict, derivation: Derivation, names: list[Inline]) -> Iterator[Block]:
    doubt = "" if verdict.status == "proved" else "?"
    facts = conditions(list(map(derivation.type.short, verdict.conditions)))
    given: list[Inline] = [*([" ", *names] if names else []), *([" Assume that ", *facts, "."] if facts else [])]
    match list(map(derivation.short, verdict.statement)):
        case []:
            yield from paragraphs(names)
        case [Term() as claim] if claim.op in PROPOSITIONS:
            yield from paragraphs([Strong("Claim."), *given, *[" Then"] * bool(given)])
            yield Steps(lines_of(claim, doubt), ".")
        case [Term() as expression]:
            yield Paragraph([Strong("Problem."), *given, " Evaluate"])
            yield Steps(lines_of(expression), ".")
        case words:
            heading = Strong("Problem." if _is_problem(verdict) else "Claim.")
            yield from paragraphs([heading, *given, " ", *words], doubt)
