r"""`x_1 + \dots + x_n` as a sum, and `a(a+1)\cdots(a+n-1)` as a product."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

from symbayes.kernel.build import plus, times
from symbayes.kernel.terms import Term, bind, fresh, make, sym
from symbayes.syntax.tex.tokens import Unreadable

ELLIPSIS = sym("...")
Polynomial = dict[tuple[str, ...], Fraction]  # the coefficient of each product of names
Path = tuple[int, ...]


def filled(op: str, items: list[Term]) -> list[Term]:
    """The summands or factors, with each run around an ellipsis replaced by a `Sum` or a `Product`."""
    while ELLIPSIS in items:
        at = items.index(ELLIPSIS)
        if not 0 < at < len(items) - 1:
            raise Unreadable("the dots have no term on one side")
        start, whole = _run(op, items[:at], items[at + 1])
        items = [*items[:start], whole, *items[at + 2 :]]
    return items


def _run(op: str, before: list[Term], last: Term) -> tuple[int, Term]:
    """Where the progression starts among `before`, and its sum or product."""
    places = _differences(before[-1], last)
    if len(before) > 1 and places and (steps := _steps(before[-2], before[-1], places)):
        start = len(before) - 2
        while start and _steps(before[start - 1], before[start], places) == steps:
            start -= 1
        if whole := _binder(op, before[start], last, steps):
            return start, whole
        places = None  # the first terms set a step that does not reach the last, as in 1 + 3 + ... + n
    for direction in (1, -1):
        if places and (whole := _binder(op, before[-1], last, {path: {(): Fraction(direction)} for path in places})):
            return len(before) - 1, whole
    raise Unreadable("the pattern of the dots is not clear")


def _differences(first: Term, second: Term, path: Path = ()) -> dict[Path, Polynomial] | None:
    """By how much `second` exceeds `first`, at each place where they differ."""
    if first is second:
        return {}
    alike = (first.op, first.value, len(first.args)) == (second.op, second.value, len(second.args))
    if not alike or first.op == "add":
        difference = _polynomial(second - first)
        if difference is not None or not alike:
            return {path: difference} if difference else None
    found: dict[Path, Polynomial] = {}
    for at, pair in enumerate(zip(first.args, second.args, strict=True)):
        if (inner := _differences(*pair, (*path, at))) is None:
            return None
        found |= inner
    return found


def _steps(first: Term, second: Term, places: dict[Path, Polynomial]) -> dict[Path, Polynomial] | None:
    steps = _differences(first, second)
    return steps if steps and steps.keys() == places.keys() and all(len(s) == 1 for s in steps.values()) else None


def _binder(op: str, first: Term, last: Term, steps: dict[Path, Polynomial]) -> Term | None:
    spans = _differences(first, last)
    if not spans or spans.keys() != steps.keys():
        return None
    counts = [_quotient(spans[path], steps[path]) for path in steps]
    count = counts[0]
    if not count or any(other != count for other in counts):
        return None
    if max([size for names, size in count.items() if names] or count.values()) < 0:
        return None
    index = sym(fresh("i", first.free | last.free))
    body, offset = first, int(all(step == {(): 1} for step in steps.values()) and "data" in first.ops)
    for path, step in steps.items():
        body = _advanced(body, path, times(_term(step), index), offset)
    return bind(op, index.value, body, offset, plus(_term(count), offset))


def _quotient(span: Polynomial, step: Polynomial) -> Polynomial | None:
    """The number of steps, if that is a whole multiple of names."""
    ((unit, size),) = step.items()
    count = {}
    for names, coefficient in span.items():
        rest = tuple(name for name in names if name not in unit)
        if len(rest) > 1 or len(rest) + len(unit) != len(names) or (coefficient / size).denominator != 1:
            return None
        count[rest] = coefficient / size
    return count


def _advanced(term: Term, path: Path, by: Term, offset: int) -> Term:
    if not path:
        return plus(term, by, -offset)
    args = list(term.args)
    args[path[0]] = _advanced(args[path[0]], path[1:], by, offset)
    return make(term.op, tuple(args), term.value)


def _polynomial(term: Term) -> Polynomial | None:
    if not term.ops <= {"num", "sym", "add", "neg", "mul"} or term.size > 60:
        return None

    def monomials(node: Term) -> list[tuple[tuple[str, ...], Fraction]]:
        if not node.args:
            return [((), Fraction(node.value))] if node.op == "num" else [((node.value,), Fraction(1))]
        parts = list(map(monomials, node.args))
        if node.op == "mul":
            return reduce(lambda left, right: [(a + b, c * d) for a, c in left for b, d in right], parts)
        return [(names, -size if node.op == "neg" else size) for part in parts for names, size in part]

    total: Polynomial = {}
    for names, size in monomials(term):
        total[tuple(sorted(names))] = total.get(tuple(sorted(names)), 0) + size
    return {names: size for names, size in total.items() if size}


def _term(polynomial: Polynomial) -> Term:
    ordered = sorted(polynomial.items(), key=lambda item: item[1] < 0)
    return plus(*(times(size, *map(sym, names)) for names, size in ordered))
