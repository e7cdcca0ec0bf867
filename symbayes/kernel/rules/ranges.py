"""Rules for the ranges and the linearity of sums, products and integrals."""

from __future__ import annotations

from symbayes.kernel.analysis.convergence import INFINITIES
from symbayes.kernel.build import eq, integer, le, minus, plus
from symbayes.kernel.context import Context
from symbayes.kernel.definedness import check_range
from symbayes.kernel.terms import ONE, OO, ZERO, Term, apply, bind, body_at, fresh, make, substitute, sym
from symbayes.kernel.theorem import Theorem, becomes, premise, require, rule

Parts = tuple[tuple[Term, Term], ...]


def _check_finite(context: Context, binder: Term, *ops: str) -> None:
    require(binder.op in ops and binder.args[2] is not OO, binder, " is not a finite ", " or ".join(ops).lower())
    check_range(context, binder)


def count(binder: Term) -> Term:
    return plus(minus(binder.args[2], binder.args[1]), 1)


def combination(parts: Parts) -> Term:
    """The sum of coefficient * term. Nothing is dropped but a factor that is the number 1."""
    terms = [
        c if g is ONE else g if c is ONE else -g if c is -ONE else -(c.args[0] * g) if c.op == "neg" else c * g
        for c, g in parts
    ]
    return make("add", tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


@rule
def linear(context: Context, binder: Term, parts: Parts) -> Term:
    """A sum, integral, limit or derivative of a combination => the combination of those, for constant coefficients."""
    op, name, outer = binder.op, binder.value, binder.args[1:]
    require(op in ("Sum", "Integral", "Limit", "Derivative"), binder, " is not linear.")
    require(binder.args[0] is combination(parts), "the parts do not make up the body")
    require(all(name not in c.free for c, _ in parts), "a coefficient is not constant")
    if op == "Sum":
        check_range(context, binder)
    for end in outer:
        if end not in INFINITIES or op == "Derivative":
            context.check_defined(end)
    finite = op == "Sum" and outer[1] is not OO
    return becomes(
        binder,
        combination(tuple((c, count(binder) if finite and g is ONE else bind(op, name, g, *outer)) for c, g in parts)),
    )


@rule
def spread(context: Context, product: Term) -> Term:
    """A defined product => its factors' products, where a constant gives a power and an exponent gives a sum."""
    require(product.op == "Product", product, " is not a product.")
    context.check_defined(product)
    name, ends = product.value, product.args[1:]

    def over_range(f: Term) -> Term:
        if name not in f.free:
            return f if f is ONE else f ** count(product)
        if f.op in ("mul", "div", "sqrt", "Abs"):
            return make(f.op, tuple(map(over_range, f.args)))
        if f.op == "neg":
            return over_range(-ONE) * over_range(f.args[0])
        if f.op == "exp" or (f.op == "pow" and name not in f.args[0].free):
            return make(f.op, (*f.args[:-1], bind("Sum", name, f.args[-1], *ends)))
        if f.op == "pow" and name not in f.args[1].free:
            return over_range(f.args[0]) ** f.args[1]
        return bind("Product", name, f, *ends)

    return becomes(product, over_range(product.args[0]))


@rule
def logarithms(context: Context, product: Term) -> Term:
    """A product => the exponential of the sum of logarithms."""
    require(product.op == "Product" and product.args[2] is not OO, product, " is not a finite product.")
    return becomes(product, apply("exp", bind("Sum", product.value, apply("log", product.args[0]), *product.args[1:])))


def _piece(context: Context, binder: Term, low: Term, high: Term) -> Term:
    """The binder over another range, written out if that is short."""
    piece = bind(binder.op, binder.value, binder.args[0], low, high)
    indices = None if binder.op == "Integral" else context.rational.indices(piece)
    if indices is None or not 0 < len(indices) <= 4:
        return piece
    check_range(context, piece)
    terms = tuple(body_at(binder, plus(index)) for index in indices)
    return terms[0] if len(terms) == 1 else make("add" if binder.op == "Sum" else "mul", terms)


@rule
def cut(context: Context, binder: Term, middle: Term) -> Term:
    """A sum, product or integral => its part up to `middle` and its part after."""
    require(binder.op in ("Sum", "Product", "Integral") and middle not in INFINITIES, binder, " cannot be cut there.")
    low, high = binder.args[1:]
    first = _piece(context, binder, low, middle)
    second = _piece(context, binder, middle if binder.op == "Integral" else plus(middle, 1), high)
    return becomes(binder, make("mul" if binder.op == "Product" else "add", (first, second)))


@rule
def widen(context: Context, total: Term, low: Term, high: Term) -> Term:
    """A sum => the sum over a wider range, less the terms that this adds."""
    require(total.op == "Sum" and (high is OO) == (total.args[2] is OO), total, " cannot be widened so.")
    check_range(context, total)
    start, end = total.args[1:]
    wider = bind("Sum", total.value, total.args[0], low, high)
    if low is not start:
        wider -= _piece(context, total, low, minus(start, 1))
    if high is not end:
        wider -= _piece(context, total, plus(end, 1), high)
    return becomes(total, wider)


@rule
def reindex(context: Context, binder: Term, offset: Term, sign: int) -> Term:
    """A sum or product over k => the same over j, where k = offset + j, or k = offset - j if `sign` is -1."""
    require(binder.op in ("Sum", "Product") and sign in (1, -1), binder, " cannot be reindexed.")
    low, high = binder.args[1:]
    require(sign == 1 or high is not OO, "a series cannot be reversed")
    context.check(integer(offset))
    check_range(context, binder)
    j = sym(fresh(binder.value, binder.free | offset.free))
    if sign == 1:
        body, ends = body_at(binder, plus(j, offset)), (minus(low, offset), high if high is OO else minus(high, offset))
    else:
        body, ends = body_at(binder, minus(offset, j)), (minus(offset, high), minus(offset, low))
    return becomes(binder, bind(binder.op, j.value, body, *ends))


@rule
def swap(context: Context, total: Term) -> Term:
    """A finite double sum or product => the one in the other order, over a rectangle or a triangle."""
    _check_finite(context, total, "Sum", "Product")
    inside, i, row = context.inside(total)
    _check_finite(inside, row, total.op)
    _, j, body = inside.inside(row)
    (low, high), (start, end) = total.args[1:], row.args[1:]
    if i.value not in start.free | end.free:
        across, down = (start, end), (low, high)
    else:  # one inner bound is i + offset
        moving, fixed = (end, start) if i.value in end.free else (start, end)
        offset = substitute(moving, {i.value: ZERO})
        require(i.value not in fixed.free, "both inner bounds move")
        inside.check(eq(moving, i + offset))
        context.check(integer(offset))
        if moving is end:
            across, down = (start, plus(high, offset)), (minus(j, offset), high)
            context.check(le(plus(low, offset), start))
        else:
            across, down = (plus(low, offset), end), (low, minus(j, offset))
            context.check(le(end, plus(high, offset)))
    return becomes(total, bind(total.op, j.value, bind(total.op, i.value, body, *down), *across))


@rule
def termwise(context: Context, binder: Term) -> Term:
    """An integral or series of a finite sum, whose range does not move, => the sum of the integrals or series."""
    require(binder.op in ("Integral", "Sum"), binder, " is not an integral or a series.")
    _, x, total = context.inside(binder)
    require(total.op == "Sum" and x.value not in total.args[1].free | total.args[2].free, "the range moves")
    _check_finite(context, total, "Sum")
    context.check_defined(bind(binder.op, x.value, ZERO, *binder.args[1:]))  # for an empty sum
    k = sym(fresh(total.value, total.free | binder.free | {x.value}))
    return becomes(
        binder, bind("Sum", k.value, bind(binder.op, x.value, body_at(total, k), *binder.args[1:]), *total.args[1:])
    )


def telescope_goals(context: Context, binder: Term, name: str, partial: Term) -> tuple[Term, Context, Term]:
    """The base, and the context and goal of the step, which say that `partial` is the value up to index `name`."""
    inside, k, body = context.inside(binder, name)
    before = substitute(partial, {name: minus(k, 1)})
    base = eq(substitute(partial, {name: minus(binder.args[1], 1)}), int(binder.op == "Product"))
    return base, inside, eq(make("add" if binder.op == "Sum" else "mul", (before, body)), partial)


@rule
def telescope(context: Context, binder: Term, name: str, partial: Term, base: Theorem, advance: Theorem) -> Term:
    """A sum or product => F(high), by induction: F is right for the empty range, and each term takes it one on."""
    _check_finite(context, binder, "Sum", "Product")
    start, inside, goal = telescope_goals(context, binder, name, partial)
    require(premise(context, base) is start, "the base is of another claim")
    require(premise(inside, advance) is goal, "the step is of another claim")
    return becomes(binder, substitute(partial, {name: binder.args[2]}))


@rule
def partial_sums(context: Context, series: Term, name: str) -> Term:
    """A series or an infinite product => the limit of its partial values."""
    require(
        series.op in ("Sum", "Product") and series.args[2] is OO and name not in series.free,
        series,
        " is not a series.",
    )
    return becomes(series, bind("Limit", name, bind(series.op, series.value, *series.args[:2], sym(name)), OO))
