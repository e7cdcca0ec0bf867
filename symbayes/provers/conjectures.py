"""Guesses at the value of a sum or product with running totals inside. Induction must then prove them."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.build import integer, le, minus, plus
from symbayes.kernel.context import Context
from symbayes.kernel.terms import ONE, OO, ZERO, Term, bind, body_at, fresh, replace, substitute, sym
from symbayes.provers import alignment, forms
from symbayes.provers.reduce import Body, Reducer, after, binders
from symbayes.provers.tidy import tidy, written


def guesses(reducer: Reducer, context: Context, binder: Term) -> Iterator[Term]:
    if binder.op not in ("Sum", "Product") or binder.args[2] is OO:
        return
    body = Body(context, binder)
    running = [
        inner for inner in binders(body.term) if inner.op in ("Sum", "Product") and body.name in inner.args[2].free
    ]
    if running and binder.op == "Sum":
        yield from _differences(reducer, body, running)
    elif running and running[0].op == "Sum" and running[0].args[0].op == "data" and body.low is ONE:
        yield from _along_one_path(reducer, body, running[0])


def _up_to(running: Term, end: Term) -> Term:
    return bind(running.op, running.value, running.args[0], running.args[1], end)


def _aligned(reducer: Reducer, body: Body, running: Term, term: Term) -> Term:
    """The term with each running total stopped just before the present index."""
    known = [_up_to(running, minus(body.x, 1))]
    return after(alignment.align(reducer, body.context, term, known), term)


def _differences(reducer: Reducer, body: Body, running: list[Term]) -> Iterator[Term]:
    """The summand may be a multiple of the change in a running total, or in its square."""
    now = [_up_to(inner, body.x) ** power for inner in running for power in (1, 2)]
    changes = [term - substitute(term, {body.name: minus(body.x, 1)}) for term in now]
    target, *basis = (body.context.normal.form(_aligned(reducer, body, running[0], t)) for t in (body.term, *changes))
    if weights := forms.express(body.ring, target, basis, body.name):
        partial = plus(*[written(body.outer, c) * term for c, term in zip(weights, now, strict=True) if c.scale])
        ends = [substitute(partial, {body.name: end}) for end in (body.high, minus(body.low, 1))]
        yield tidy(body.outer, ends[0] - ends[1], always=True)


def _along_one_path(reducer: Reducer, body: Body, running: Term) -> Iterator[Term]:
    """If the product depends on the data through their total alone, any data with that total give its value."""
    context, n, entry = body.outer, body.high, body_at(running, body.x)
    term, i = _aligned(reducer, body, running, body.term), body.x
    s = sym(fresh("s", context.names | body.binder.free | {body.name}))

    def factor(before: Term, now: Term) -> Term:
        return replace(term, lambda t: now if t is entry else before if t.op == "Sum" and body.name in t.free else None)

    if body.context.holds(le(entry, 1)):  # the ones first, then the zeros
        inside = context.assume(integer(s), le(0, s), le(s, n))
        path = bind("Product", i.value, factor(i - 1, ONE), 1, s) * bind("Product", i.value, factor(s, ZERO), s + 1, n)
    else:  # everything in the first entry
        inside = context.assume(le(1, n), *([integer(s), le(0, s)] if body.context.holds(integer(entry)) else []))
        path = substitute(factor(ZERO, s), {body.name: ONE}) * bind("Product", i.value, factor(s, ZERO), 2, n)
    value = after(reducer.reduce(inside, path), path)
    if not binders(value):
        yield substitute(tidy(inside, value, always=True), {s.value: _up_to(running, n)})
