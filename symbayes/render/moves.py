"""A proved step as a list of whole lines. A step deep inside a term is lifted to the term around it.

Every line here equals the first by a theorem in the proof, so leaving lines out keeps the rest true.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symbayes.kernel.table import TABLE
from symbayes.kernel.terms import Term, bind, replace
from symbayes.kernel.theorem import Theorem

# What a rule does, for a step to which no prover gave a reason. These are shown only in detail.
_RULES = {
    "linear": "linearity", "spread": "a product of products", "logarithms": "take logarithms",
    "cut": "split the range", "widen": "widen the range", "reindex": "change the index",
    "swap": "swap the sums", "partial_sums": "the limit of the partial sums", "reverse": "swap the bounds",
    "empty": "an empty range", "change_variable": "change of variable", "differentiate": "differentiate",
    "limit": "take the limit", "antiderivative": "the fundamental theorem of calculus", "telescope": "by induction",
    "split": "by cases", "cases": "by cases", "assumption": "by assumption",
}  # fmt: skip
ALGEBRA = "simplify"


class Move(NamedTuple):
    term: Term  # the whole line after the move
    label: str  # empty for routine algebra
    asides: tuple[Theorem, ...] = ()  # proofs that it rests on and that need a paragraph of their own


def moves(step: Theorem, detail: bool) -> list[Move]:
    """The moves from the left side of `l => r` or `l = r` to its right side."""
    if step.left is step.right:
        return []
    inner = list(_inside(step, detail))
    labelled = [move for move in inner if move.label]
    if not step.label or (detail and labelled) or len({move.label for move in labelled} - {step.label}) > 1:
        return inner
    return [Move(step.right, step.label, tuple(aside for move in inner for aside in move.asides))]


def _inside(step: Theorem, detail: bool) -> Iterator[Move]:
    match step.rule, step.inputs:
        case "chain", links:
            for link in links:
                yield from moves(link, detail)
        case "rewrite", (term, *parts):
            yield from _side_by_side(term, parts, detail)
        case "under", (binder, name, inner, *_):
            for move in moves(inner, detail):
                yield move._replace(term=bind(binder.op, name, move.term, *binder.args[1:]))
        case "have", (lemma, proof):
            first, *rest = moves(proof, detail)
            yield from (first._replace(asides=(lemma, *first.asides)), *rest)
        case "transfer", (rewriting, proof):
            yield from through(moves(rewriting, detail), rewriting.left, moves(proof, detail))
        case "symmetric", (equation,):
            yield from backwards(equation.left, moves(equation, detail))
        case "table", (name, *_):
            yield Move(step.right, step.label or TABLE[name].title)
        case "telescope" | "split" | "cases" | "induct" | "roots", _:
            yield Move(step.right, step.label or _RULES.get(step.rule, "shown below"), (step,))
        case rule, _:
            yield Move(step.right, step.label or (_RULES.get(rule, "") if detail or rule == "assumption" else ""))


def _side_by_side(term: Term, parts: Sequence[Theorem], detail: bool) -> Iterator[Move]:
    """Steps in several parts of a term. Those with one reason share a line."""
    waiting = {part.left: moves(part, detail)[::-1] for part in parts}
    now: dict[Term, Term] = {left: left for left in waiting}
    while ready := {left: queue[-1].label for left, queue in waiting.items() if queue}:
        label = "" if "" in ready.values() else next(iter(ready.values()))
        taken = {left: waiting[left].pop() for left in ready if ready[left] == label}
        now |= {left: move.term for left, move in taken.items()}
        yield Move(replace(term, now.get), label, tuple(aside for move in taken.values() for aside in move.asides))


def side(rewriting: Sequence[Move], claim: Term, which: int) -> list[Move]:
    """What the rewriting of a relation does to one of its sides."""
    found, last = [], claim.args[which]
    for move in rewriting:
        if move.term.args[which] is not last:
            last = move.term.args[which]
            found.append(move._replace(term=last))
    return found


def backwards(start: Term, forwards: Sequence[Move]) -> list[Move]:
    before = [start, *[move.term for move in forwards]]
    return [move._replace(term=term) for move, term in zip(forwards, before, strict=False)][::-1]


def through(rewriting: Sequence[Move], claim: Term, middle: Sequence[Move]) -> list[Move]:
    """Down the left side of an equation, across, and back up its right side."""
    return [*side(rewriting, claim, 0), *middle, *backwards(claim.args[1], side(rewriting, claim, 1))]
