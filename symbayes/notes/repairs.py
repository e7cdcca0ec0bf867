"""The small change that would make a wrong step right. Finding one is also good evidence of a slip."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symbayes.kernel.terms import ONE, TWO, ZERO, Term, make, num, subterms
from symbayes.notes.trial import Pair, Trial

MAX_WORK = 1_500_000  # nodes estimated in one search
Edit = Callable[[Term], Iterator[Term]]


class Repair(NamedTuple):
    side: int  # 0 for the left
    term: Term
    pair: Pair  # the readings that it reconciles


def slips(term: Term) -> Iterator[Term]:
    """What this may have been, before an off-by-one, a wrong sign, or a square lost or gained."""
    op, args = term.op, term.args
    if op == "num" and isinstance(term.value, int):
        yield from (num(value) for value in (term.value - 1, term.value + 1) if value > 0)
    elif op in ("sym", "data"):
        yield from (term**2, term - 1, term + 1, -term)
    elif op == "pow" and args[1] is TWO:
        yield args[0]
    elif op in ("Sum", "Product", "Integral") and args[1] is ONE:
        yield make(op, (args[0], ZERO, args[2]), term.value)
    elif op == "pow" and args[1].op == "num":
        yield args[0] ** (0 if args[1] is ONE else -args[1])
        yield from (args[0] ** -ONE,) * (args[1] is ONE)
    elif op == "neg":
        yield args[0]
    elif op == "exp" and args[0].op != "neg":
        yield make(op, (-args[0],))
    elif op in ("mul", "div"):
        yield -term
    elif op == "add":
        for place, arg in enumerate(args):
            if arg in (ONE, -ONE):
                yield _without(term, place)
            if arg.op != "neg":
                yield make(op, (*args[:place], -arg, *args[place + 1 :]))
        yield from (term - 1, term + 1)


def others(symbols: list[Term]) -> Edit:
    """Changes that explain a slip, but are too free to be evidence of one."""

    def edits(term: Term) -> Iterator[Term]:
        if term.op in ("sym", "data"):
            yield from (other for other in symbols if other is not term)
            yield from (ONE - term, term * 2, term / 2)
        elif term.op in ("mul", "add"):
            yield from (_without(term, place) for place in range(len(term.args)))
        elif term.op == "div":
            yield from (term.args[0], term.args[1] / term.args[0])
        if term.op == "add":
            yield term**2

    return edits


def _calls(term: Term) -> set[Term]:
    """An edit must leave these alone: an unknown function may well be even, or an expectation that of an indicator."""
    return {node for node in subterms(term) if node.op == "call"}


def _count(term: Term, name: str) -> int:
    return (f"{term.value}()" == name) + sum(_count(arg, name) for arg in term.args if name in arg.free)


def _without(term: Term, place: int) -> Term:
    rest = term.args[:place] + term.args[place + 1 :]
    return rest[0] if len(rest) == 1 else make(term.op, rest, term.value)


def _edited(term: Term, edit: Edit) -> Iterator[Term]:
    yield from edit(term)
    if term.op not in ("data", "oo") and not (term.op == "neg" and term.args[0].op == "oo"):
        for place, arg in enumerate(term.args[: 1 if term.op == "Derivative" else None]):
            for changed in _edited(arg, edit):
                yield make(term.op, (*term.args[:place], changed, *term.args[place + 1 :]), term.value)


def find(trial: Trial, sides: tuple[int, ...], evidence: bool) -> Repair | None:
    """An edit of one written side after which the sides look equal. `evidence` allows only the commonest slips."""
    written = trial.unfolding.written
    left, right = (side[0] for side in trial.sides)
    if any(name.endswith("()") and _count(left + right, name) == 1 for name in left.free ^ right.free):
        return None  # nothing can cancel an unknown function that occurs once
    symbols = [n for side in written for n in subterms(side[0]) if n.op in ("sym", "data")]
    edit = slips if evidence else others(list(dict.fromkeys(symbols))[:12])
    estimate = trial.estimators[0]
    limit = estimate.work + MAX_WORK
    for reading in range(6):
        for side in sides:
            targets = [(at, term) for at, term in enumerate(trial.sides[1 - side]) if not math.isnan(estimate(term))]
            for term in written[side][reading : reading + 1] if targets else ():
                whole = [term - 1, term + 1, -term] if evidence else [term * 2, term / 2]
                for changed in sorted((*_edited(term, edit), *whole), key=lambda other: other.size):
                    candidate = trial.compared(trial.unfolding.apply(changed))
                    for other, target in targets:
                        if trial.alike(candidate, target) and _calls(candidate) == _calls(trial.sides[side][reading]):
                            return Repair(side, changed, (other, reading) if side else (reading, other))
                    if estimate.work > limit:
                        return None
    return None
