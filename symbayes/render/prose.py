"""Sentences with mathematics in them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from symbayes.kernel.errors import InputError
from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import BINDERS, PROPOSITIONS, Term, Text, make, sym
from symbayes.questions.display import Displayed, Grid
from symbayes.render.document import Block, Code, Formula, Inline, Line, Paragraph, Status, Steps, Strong, Table, Words
from symbayes.syntax.layout import chains
from symbayes.syntax.parse import parse_claim, parse_expression

_LINKS = {"=": "eq", "~": "sim", "|": "given", "∝": "propto", "≈": "approx", "<": "lt", ">": "gt", "<=": "le",
          ">=": "ge", "!=": "ne", "->": "to"}  # fmt: skip
# A sentence that starts with a name keeps its capital when it is run into another.
_NAMES = "Bernoulli|Beta|Dirichlet|Farkas|Gamma|Gaussian|Hankel|Hausdorff|Markov|Normal|Poisson|Polya|Student"
_COMMON = re.compile(rf"(?!(?:{_NAMES})\b)(?:A|[A-Z][a-z]+)[ ,]")


def joined(words: Iterable[Inline]) -> list[Inline]:
    """The same words, with terms that a relation sign links made into one formula."""
    found: list[Inline] = []
    for piece in words:
        match found[-2:], piece:
            case [Term() | Formula() as before, str(link)], Term() if link.strip() in _LINKS:
                parts = before.parts if isinstance(before, Formula) else (before,)
                found[-2:] = [Formula((*parts, _LINKS[link.strip()], piece))]
            case _:
                found.append(piece)
    return found


def typeset(text: str) -> list[Inline]:
    """An author's text, with whatever stands in backticks as mathematics, or as code if it is not."""
    return [_quoted(part) if place % 2 else part for place, part in enumerate(re.split("`([^`]+)`", text)) if part]


def _quoted(text: str) -> Inline:
    for parse in (parse_expression, parse_claim):
        try:
            return parse(text)
        except InputError:
            continue
    return Code(text)


def listed(items: Sequence[Sequence[Inline]]) -> list[Inline]:
    """`a, b and c`."""
    words: list[Inline] = []
    for place, item in enumerate(items):
        words += [*(["" if not place else " and " if place == len(items) - 1 else ", "]), *item]
    return words


def conditions(facts: Sequence[Term]) -> list[Inline]:
    """What follows "Assume that": `a > 0 and n >= 0, where n is an integer, and that t[i] > 0 for every i`."""
    facts = list(dict.fromkeys(facts))
    whole = [fact for fact in facts if fact.op == "integer" and fact.args[0].op == "sym"]
    families: dict[tuple[str, ...], list[Term]] = {(): []}
    for names, body in (quantified(fact) for fact in facts if fact not in whole):
        families.setdefault(tuple(names), []).append(body)
    clauses = {indices: listed([[Formula(chain)] for chain in chains(bodies)]) for indices, bodies in families.items()}
    words = clauses.pop(())
    if whole:
        kind = " is an integer" if len(whole) == 1 else " are integers"
        words += [*[", where "] * bool(words), *listed([fact.args for fact in whole]), kind]
    for indices, clause in clauses.items():
        words += [*[", and that "] * bool(words), *clause, " for every ", *listed([[sym(i)] for i in indices])]
    return words


def opened(words: Sequence[Inline], blocks: Iterable[Block]) -> Iterator[Block]:
    """Opening words, run into the sentence that follows them, if one does."""
    rest = iter(blocks)
    first = next(rest, None)
    words = _pieces(words)
    if words and isinstance(first, Paragraph):
        head, *tail = _pieces(first.words)
        ending = words[-1].text if isinstance(words[-1], Strong | Status) else words[-1]
        if isinstance(head, str) and isinstance(ending, str) and not ending.endswith(".") and _COMMON.match(head):
            head = head[0].lower() + head[1:]
        first = Paragraph([*words, " ", head, *tail])
    elif words:
        yield Paragraph(words)
    yield from [first] if first else []
    yield from rest


def flowing(blocks: Iterable[Block]) -> list[Block]:
    """Short sentences that follow one another, run into paragraphs. One with a bold opening starts a new one."""
    found: list[Block] = []
    for block in blocks:
        match found[-1:], block:
            case [Paragraph(before)], Paragraph(after) if not isinstance(after[0], Strong) and len(before) < 40:
                found[-1] = Paragraph([*_pieces(before), " ", *_pieces(after)])
            case _:
                found.append(block)
    return found


def _pieces(words: Words) -> Sequence[Inline]:
    return [words] if isinstance(words, str) else words


def lines_of(formula: Term | Formula, doubt: str = "") -> list[Line]:
    """A formula as displayed lines, one for each relation. `doubt` is "?" for a claim that was not proved."""
    if isinstance(formula, Formula):
        found = [list(formula.parts)]
    elif formula.op in PROPOSITIONS:
        found = chains([formula])
    else:
        found = [[formula]]
    lines = []
    for first, *rest in found:
        terms = [part for part in (first, *rest) if isinstance(part, Term)]
        signs = [part for part in rest if isinstance(part, str)]
        if signs[:1] == ["given"]:
            terms[:2], signs = [make("given", tuple(terms[:2]))], signs[1:]
        lines += [Line(None if place else terms[0], sign + doubt, terms[place + 1]) for place, sign in enumerate(signs)]
        lines += [] if signs else [Line(None, "", terms[0])]
    return lines


def is_large(piece: Inline) -> bool:
    """Whether a formula should have a display of its own."""
    if not isinstance(piece, Term | Formula):
        return False
    terms = [piece] if isinstance(piece, Term) else [part for part in piece.parts if isinstance(part, Term)]
    ops = {op for term in terms for op in term.ops}
    size = sum(term.size for term in terms)
    return size > (20 if ops & BINDERS or max(map(_storeys, terms)) > 1 else 26 if "div" in ops else 40)


def _storeys(term: Term) -> int:
    """How deeply fractions stand inside fractions, whose type is then too small to read in a line of text."""
    return (term.op == "div") + max(map(_storeys, term.args), default=0) if "div" in term.ops else 0


def paragraphs(words: Iterable[Inline], doubt: str = "") -> Iterator[Block]:
    """A sentence, with its large formulas displayed."""
    pieces = joined(words)
    run: list[Inline] = []
    for place, piece in enumerate(pieces):
        if isinstance(piece, str) and not any(run):
            piece = piece.lstrip()
        if not isinstance(piece, Term | Formula) or not is_large(piece):
            run.append(piece)
            continue
        end, following = "", pieces[place + 1] if place + 1 < len(pieces) else None
        if isinstance(following, str):
            end = following[:1] if following[:1] in tuple(".,;:") else ""
            pieces[place + 1] = following[len(end) :].lstrip()
        if any(word not in ("", " ") for word in run):
            yield Paragraph(_trimmed(run))
        yield Steps(lines_of(piece, doubt), end)
        run = []
    if any(run):
        yield Paragraph(_trimmed(run))


def _trimmed(words: list[Inline]) -> list[Inline]:
    while words[-1] in ("", " ") and words[1:]:
        words = words[:-1]
    return [*words[:-1], words[-1].rstrip()] if isinstance(words[-1], str) else words


def displayed(thing: Displayed) -> Iterator[Block]:
    """A model's or a law's own display."""
    shown = thing.display()
    if isinstance(shown, Grid):
        yield Table(shown.header, shown.rows)
        return
    lines: list[Line] = []
    for text in shown:
        first, *rest = joined(text)
        if isinstance(first, Term | Formula) and (not rest or _is_aside(text, rest)):
            *upper, last = lines_of(first)
            aside = [rest[0].lstrip(", "), *rest[1:]] if rest and isinstance(rest[0], str) else rest
            lines += [*upper, last._replace(reason=aside)]
            continue
        if lines:
            yield Steps(lines)
            lines = []
        yield from paragraphs(text)
    if lines:
        yield Steps(lines)


def _is_aside(text: Text, rest: Sequence[Inline]) -> bool:
    """Whether what follows a formula is a short note, such as the range of its index."""
    return sum(len(part) for part in text if isinstance(part, str)) < 24 and not any(map(is_large, rest))


def remarks(text: str) -> Iterator[Block]:
    """An author's paragraphs, which blank lines part."""
    for paragraph in re.split(r"\n\s*\n", text):
        yield from paragraphs(typeset(" ".join(paragraph.split())))
