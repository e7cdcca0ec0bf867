"""Bringing the stuck sums, products and integrals of one claim to common ranges and bodies, so that they cancel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.analysis.derivatives import derivative
from symbayes.kernel.build import le, lt, minus, plus
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import ranges
from symbayes.kernel.terms import ONE, OO, Term, body_at, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.provers import antiderivatives, datasums, forms, hypergeometric
from symbayes.provers.reduce import Body, Reducer, after, binders, chained, rewritten
from symbayes.provers.tidy import written


class Others(NamedTuple):
    """The binders of a hypothesis and of the claim, and the place among the claim's of the one at hand."""

    known: Sequence[Term]
    found: Sequence[Term]
    place: int

    @property
    def all(self) -> list[Term]:
        return [*self.known, *self.found]


def align(reducer: Reducer, context: Context, term: Term, known: Sequence[Term] = ()) -> Theorem | None:
    """`known` are binders to prefer: those whose values a hypothesis gives."""
    steps: list[Theorem | None] = []
    given = {context.rational.atom(binder) for binder in known}
    for _ in range(8):
        found = [binder for binder in binders(term) if len(binder.args) == 3]
        for method in (
            _up_to_known,
            _bare_index,
            _common_end,
            _common_start,
            _from_one,
            _common_body,
            _mirrored,
            _logarithms,
        ):
            changes = []
            for place, binder in enumerate(found):
                try:
                    if context.rational.atom(binder) not in given:
                        changes.append(method(context, binder, Others(known, found, place)))
                except Unproved:
                    continue
            step = rewritten(context, term, changes)
            if step and (method is not _from_one or all(map(context.is_defined, step.right.args))):
                break  # a difference of sums may have lost the sign that made the claim defined
        else:
            break
        for binder in known:
            reducer.final(context, binder)
        steps += [step, reducer.reduce(context, step.right)]
        term = after(steps[-1], step.right)
    return chained(context, *steps)


def _excess(context: Context, binder: Term, other: Term) -> int | None:
    """By how many terms another sum from the same start runs further, if they are few."""
    if not binder.op == other.op == "Sum" or OO in (binder.args[2], other.args[2]):
        return None
    starts, ends = (context.rational.form(other.args[j] - binder.args[j]).whole for j in (1, 2))
    return ends if starts == 0 and ends is not None and 0 <= ends <= 4 else None


def _up_to_known(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Add the last few terms that make a sum the one of a hypothesis."""
    for other in others.known:
        if _excess(context, binder, other) and _same_body(context, binder, other):
            return ranges.widen(context, binder, binder.args[1], other.args[2]).because("complete the range")
    return None


def _bare_index(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Reindex so that the data are read at the index itself."""
    if binder.op == "Integral":
        return None
    body = Body(context, binder)
    indices = [
        i
        for node in subterms(body.term, bodies=False)
        if node.op in ("data", "call")
        for i in node.args
        if body.name in i.free
    ]
    lines = [forms.coefficients(body.ring, body.context.rational.form(index), body.atom) for index in indices]
    if not lines or any(
        c is None or len(c) != 2 or c[1].whole not in (1, -1) or (c[1].whole == 1 and not c[0].scale) for c in lines
    ):
        return None
    offset, slope = lines[0]  # type: ignore[misc]
    step = ranges.reindex(context, binder, written(context, offset.scaled(-slope.scale)), slope.whole or 1)
    return step.because("shift the index" if slope.whole == 1 else "reverse the order of the terms")


def _common_end(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Take off the last few terms, where another range stops that much earlier."""
    low, high = binder.args[1:]
    if binder.op == "Integral" or high is OO:
        return None
    ends = [other.args[2] for other in others.all if other.op != "Integral" and other.args[2] is not OO]
    gaps = [(context.rational.form(high - end).whole or 0, j) for j, end in enumerate(ends)]
    for gap, j in sorted(gaps, reverse=True):
        if 0 < gap <= 4 and context.holds(le(minus(low, 1), ends[j])):
            noun = "term" if binder.op == "Sum" else "factor"
            return ranges.cut(context, binder, ends[j]).because(f"take off the last {noun}{'s' * (gap > 1)}")
    return None


def _common_start(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Cut where another range of the same terms starts."""
    low, high = binder.args[1:]
    of_data = binder.op == "Sum" and datasums.holds_data(binder.args[0], binder.value)
    for other in others.all:
        if other.op != binder.op or other is binder:
            continue
        whole = binder.op != "Integral"
        for middle in (minus(other.args[1], 1) if whole else other.args[1], other.args[2]):
            near = (
                whole
                and middle is not other.args[2]
                and 0 < (context.rational.form(other.args[1] - low).whole or 0) <= 4
            )
            if "oo" in middle.ops or not (near or (not of_data and _same_body(context, binder, other))):
                continue
            after_start = "oo" in low.ops or context.holds(le(minus(low, 1), middle) if whole else lt(low, middle))
            inside = after_start and (high is OO or context.holds(le(middle, high)))
            at_end = [minus(low, 1) if whole else low, high]
            if inside and not any("oo" not in end.ops and context.normal.equal(middle, end) for end in at_end):
                return ranges.cut(context, binder, middle).because("split the range")
    return None


def _from_one(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Start a sum of data from 1, if the same data are summed from somewhere else too."""
    if binder.op != "Sum" or not datasums.holds_data(binder.args[0], binder.value):
        return None
    starts = [other.args[1] for other in others.all if other.op == "Sum" and _same_body(context, binder, other)]
    far = any(context.rational.form(start - binder.args[1]).whole not in range(-4, 5) for start in starts)
    return datasums.from_one(context, binder) if far else None


def _same_body(context: Context, binder: Term, other: Term) -> bool:
    body = Body(context, binder)
    return (
        body.name not in other.free
        and context.rational.form(body.term).key == context.rational.form(body_at(other, body.x)).key
    )


def _common_body(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Express a sum or integral by earlier ones over its range: a sum also up to terms that telescope."""
    if binder.op == "Product":
        return None
    body, ends = Body(context, binder), [context.rational.canonical(end) for end in binder.args[1:]]
    earlier = [
        o
        for o in (*others.known, *others.found[: others.place])
        if o.op == binder.op and body.name not in o.free and [*map(context.rational.canonical, o.args[1:])] == ends
    ]
    earlier += [o for o in others.known if _excess(context, binder, o) and body.name not in o.free]
    if not earlier or any(context.rational.atom(o) is context.rational.atom(binder) for o in earlier):
        return None
    terms = [body_at(other, body.x) for other in earlier]
    basis = [body.context.normal.form(term) for term in terms]
    weights, rest = forms.express(body.ring, body.form, basis, body.name), []
    if weights is None and binder.op == "Integral":  # by parts
        slopes = [
            body.context.normal.form(derivative(term, body.name)) for term in antiderivatives.likely(body, body.form)
        ]
        if weights := forms.express(body.ring, body.form, [*basis, *slopes], body.name):
            weights, rest = weights[: len(basis)], [(ONE, _remainder(body, weights, basis))]
    elif weights is None and not datasums.holds_data(body.term, body.name):
        similar = [
            j
            for j, form in enumerate(basis)
            if form.scale and forms.is_rational_in(body.ring.div(form, body.form), body.atom)
        ]
        if not similar or not (found := hypergeometric.antidifference(body, body.form, [basis[j] for j in similar])):
            return None
        weights, terms, basis = found[1], [terms[j] for j in similar], [basis[j] for j in similar]
        rest = [(ONE, _remainder(body, weights, basis))]
    if weights is None:
        return None
    parts = [(written(body.context, c), term) for c, term in zip(weights, terms, strict=True) if c.scale]
    return body.splits(
        parts + rest, "linearity" if not rest else "Zeilberger's recurrence" if binder.op == "Sum" else "by parts"
    )


def _remainder(body: Body, weights: list[Form], basis: list[Form]) -> Term:
    used = [body.ring.mul(pair).scaled(-1) for pair in zip(weights, basis, strict=False)]
    return written(body.context, body.ring.add([body.form, *used]))


def _mirrored(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Reverse a sum or product if that makes it an earlier one."""
    earlier = [other for other in others.found[: others.place] if other.op == binder.op]
    if not earlier or binder.op == "Integral" or binder.args[2] is OO:
        return None
    step = ranges.reindex(context, binder, plus(*binder.args[1:]), -1)
    atoms = [context.rational.atom(term) for term in (binder, *earlier)]
    meets = atoms[0] not in atoms[1:] and context.rational.atom(step.right) in atoms[1:]
    return step.because("reverse the order of the terms") if meets else None


def _logarithms(context: Context, binder: Term, others: Others) -> Theorem | None:
    """Turn a product of positive factors into a sum, if the claim has sums of logarithms to meet."""
    if binder.op != "Product" or not any(other.op == "Sum" and "log" in other.ops for other in others.all):
        return None
    step = ranges.logarithms(context, binder).because("take logarithms")
    return step if context.is_defined(step.right) else None
