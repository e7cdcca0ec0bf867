"""An equation solved for one of its parts, by steps that hold wherever the result is defined."""

from __future__ import annotations

from symbayes.kernel.build import minus, negate, over, plus, times
from symbayes.kernel.terms import ONE, TWO, ZERO, Term, apply, make, subterms
from symbayes.notes.conventions import POSITIVE
from symbayes.syntax.tex.names import letter_of


def unknowns(term: Term) -> list[Term]:
    """The symbols, entries, calls and sums of data that one might solve for."""
    found: list[Term] = []
    if term.op in ("sym", "data", "call") or (term.op == "Sum" and term.args[0].op == "data"):
        return [term]
    for arg in term.args if term.value is None else ():
        found += unknowns(arg)
    return list(dict.fromkeys(found))


def solved(left: Term, right: Term, unknown: Term) -> Term | None:
    """The value of `unknown` at which the sides are equal, if it occurs once or only linearly.

    Each divisor stays in the result, even under a zero, so that it is not assumed to be nonzero unseen.
    """
    if _holds(left, unknown) != _holds(right, unknown):
        value = _peeled(*((left, right) if _holds(left, unknown) else (right, left)), unknown)
        if value is not None:
            return value
    line = _line(left - right, unknown)
    return negate(line[1]) / line[0] if line and line[0] is not ZERO else None


def _holds(term: Term, unknown: Term) -> bool:
    return unknown.free <= term.free and (unknown.op != "Sum" or unknown in subterms(term))


def _peeled(side: Term, value: Term, unknown: Term) -> Term | None:
    if side is unknown:
        return value
    places = [place for place, arg in enumerate(side.args) if _holds(arg, unknown)]
    if len(places) != 1:
        return None
    place, op = places[0], side.op
    inner, others = side.args[place], side.args[:place] + side.args[place + 1 :]
    if op in ("add", "neg", "mul"):
        value = (
            minus(value, plus(*others))
            if op == "add"
            else -value
            if op == "neg"
            else value / (make("mul", others) if others[1:] else others[0])
        )
    elif op == "div":
        value = others[0] / value if place else times(value, others[0])
    elif op in ("log", "exp", "sqrt"):
        value = value**2 if op == "sqrt" else apply("exp" if op == "log" else "log", value)
    elif op == "pow" and not place and others[0] is -ONE:
        value = ONE / value
    elif op == "pow" and inner is unknown and inner.op in ("sym", "data") and others[0] in (TWO, -TWO):
        if letter_of(inner.value) not in {*POSITIVE, "s", "S"}:
            return None
        value = apply("sqrt", value if others[0] is TWO else ONE / value)
    else:
        return None
    return _peeled(inner, value, unknown)


def _line(term: Term, unknown: Term) -> tuple[Term, Term] | None:
    """The slope and the intercept, if the term is written as a linear function."""
    if term is unknown or not _holds(term, unknown):
        return (ONE, ZERO) if term is unknown else (ZERO, term)
    lines = [line for arg in term.args if term.op in ("add", "neg", "mul", "div") and (line := _line(arg, unknown))]
    if not lines or len(lines) < len(term.args):
        return None
    slopes, intercepts = zip(*lines, strict=True)
    if term.op in ("add", "neg"):
        return (plus(*slopes), plus(*intercepts)) if term.op == "add" else (negate(slopes[0]), negate(intercepts[0]))
    moving = [place for place, slope in enumerate(slopes) if slope is not ZERO]
    if term.op == "div":
        return (over(slopes[0], term.args[1]), over(intercepts[0], term.args[1])) if moving == [0] else None
    if len(moving) != 1:
        return None
    rest = term.args[: moving[0]] + term.args[moving[0] + 1 :]
    return times(*rest, slopes[moving[0]]), times(*rest, intercepts[moving[0]])
