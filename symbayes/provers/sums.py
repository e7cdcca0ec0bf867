"""Sums and series: which method to try, and telescoping."""

from __future__ import annotations

from math import factorial

from flint import fmpq

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.build import eq, integer, le, minus, plus
from symbayes.kernel.context import Context
from symbayes.kernel.definedness import ANALYTIC, check_range
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic, ranges
from symbayes.kernel.signs.sets import ANY, NULL, POSITIVE, settled
from symbayes.kernel.terms import ONE, OO, ZERO, Term, apply, bind, body_at, fresh, make, replace, substitute, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.provers import datasums, forms, hypergeometric, summation_table
from symbayes.provers.reduce import Body, Reducer, after, binders, chained
from symbayes.provers.tidy import tidy, written

_SHORT = 12  # terms that a derivation writes out


def written_out(context: Context, binder: Term) -> Theorem | None:
    """A sum or product of known length, term by term."""
    indices = context.rational.indices(binder)
    if indices is None or (len(indices) > _SHORT and ANALYTIC.isdisjoint(binder.ops) and not binders(binder.args[0])):
        return None
    terms = tuple(body_at(binder, plus(index)) for index in indices)
    unit, op = (ZERO, "add") if binder.op == "Sum" else (ONE, "mul")
    whole = make(op, terms) if len(terms) > 1 else terms[0] if terms else unit
    return logic.algebra(context, binder, whole).because(
        "write out the terms" if terms else f"the empty {binder.op.lower()}"
    )


def close(reducer: Reducer, context: Context, total: Term) -> Theorem | None:
    if context.rational.indices(total) is not None:
        return written_out(context, total)
    body = Body(context, total)
    if body.high is OO and (step := termwise(reducer, body)):
        return step
    if datasums.holds_data(body.term, body.name):
        if total.ops.isdisjoint({"data", "call"}) and (step := swapped(reducer, body)):
            return step
        return datasums.close(reducer, context, total)
    if not forms.depends(body.form, body.name) and (body.high is not OO or not body.form.scale):
        return body.splits([(written(body.context, body.form), ONE)] if body.form.scale else [], "the terms are equal")
    if step := _cut_at_change(body):
        return step
    shapes = forms.shapes(body.ring, body.form, body.atom)
    if len(shapes) > 1:
        return _split(body, shapes)
    attempts = [
        lambda: summation_table.close(reducer, body),
        lambda: _telescoped(reducer, body),
        lambda: _fractions(body),
    ]
    if forms.is_rational_in(body.form, body.atom):
        attempts = attempts[1:2]
    return reducer.first(attempts, total)


def _cut_at_change(body: Body) -> Theorem | None:
    """Cut where an absolute value turns, or where a power of zero is 1."""
    context, ring = body.outer, body.ring
    for node in subterms(body.term, bodies=False):
        vanishing = node.op == "pow" and body.context.sign(node.args[0]) == NULL
        if (
            (node.op == "Abs" or vanishing)
            and body.name in node.args[-1].free
            and not settled(body.context.sign(node.args[-1]))
        ):
            c = forms.coefficients(ring, body.context.rational.form(node.args[-1]), body.atom)
            if c and len(c) == 2 and (vanishing or body.context.sign(node.args[0]) == ANY):
                middle = written(context, ring.shift(ring.div(c[0], c[1]).scaled(-1), -int(c[1].scale < 0)))
                step = ranges.cut(context, body.binder, middle)
                for piece in binders(step.right):
                    if piece.op == "Sum" and piece.args[0] is body.binder.args[0]:
                        check_range(context, piece)
                return step.because("split the range")
    return None


def _split(body: Body, shapes: list[Form]) -> Theorem:
    pairs = [forms.separate(body.ring, shape, body.name) for shape in shapes]
    parts = [(written(body.context, constant), written(body.context, rest)) for constant, rest in pairs]
    if not all(body.context.is_defined(part) for pair in parts for part in pair):
        parts = [(ONE, written(body.context, shape)) for shape in shapes]
    return body.splits(parts, "linearity of the sum")


def swapped(reducer: Reducer, body: Body) -> Theorem | None:
    """Swap a double sum or product whose inner one is stuck, if the other order gets further."""
    inner = binders(body.term)
    if len(inner) != 1 or inner[0] is not body.term:
        return None
    try:
        step = ranges.swap(body.outer, body.binder).because("swap the order")
    except Unproved:
        return None
    other = Body(body.outer, step.right)
    closed = reducer.reduce(other.context, other.term)
    left = [found for found in binders(closed.right) if other.name in found.free] if closed else []
    return step if closed and not any(found.op == step.right.op for found in left) else None


def termwise(reducer: Reducer, body: Body) -> Theorem | None:
    """Take a finite sum, with the factors beside it, out of an integral or a series."""
    inner = [found for found in binders(body.term) if body.name in found.free]
    if len(inner) != 1 or inner[0].op != "Sum" or any(body.name in end.free or end is OO for end in inner[0].args[1:]):
        return None
    total, step = inner[0], None
    if total is not body.term:
        _, k, summand = body.context.inside(total, fresh(total.value, body.context.names | body.term.free))
        whole = bind("Sum", k.value, replace(body.term, {total: summand}.get), *total.args[1:])
        step = logic.under(body.outer, body.binder, body.name, reducer.equate(body.context, eq(body.term, whole)))
    return chained(body.outer, step, ranges.termwise(body.outer, after(step, body.binder)).because("term by term"))


def _telescoped(reducer: Reducer, body: Body) -> Theorem | None:
    context = body.outer
    found = hypergeometric.antidifference(body, body.form)
    partial = found[0] if found else _harmonic(body)
    if partial is None:
        return None
    if body.high is OO:
        return reducer.solved(context, as_limit(context, body.binder))
    wide = context.assume(integer(body.x), le(minus(body.low, 1), body.x), le(body.x, body.high))
    term = written(wide, partial)
    if not wide.is_defined(term) and body.context.is_defined(written(body.context, partial)):
        return _peeled(reducer, body, written(body.context, partial))
    start = tidy(context, substitute(term, {body.name: minus(body.low, 1)}))
    return telescope(reducer, body, minus(term, start), "the sum telescopes")


def as_limit(context: Context, series: Term) -> Theorem:
    name = fresh("N", context.names | series.free | {series.value})
    return ranges.partial_sums(context, series, name).because(f"the limit of partial {series.op.lower()}s")


def _peeled(reducer: Reducer, body: Body, term: Term) -> Theorem:
    """Take the first term apart, where the antidifference is undefined just before it."""
    context = body.outer
    context.check(le(body.low, body.high))
    step = ranges.cut(context, body.binder, body.low).because("take the first term apart")
    rest = Body(context, step.right.args[1])
    if rest.binder.op != "Sum":
        return step
    start = tidy(context, substitute(term, {body.name: body.low}))
    closed = telescope(reducer, rest, minus(term, start), "the sum telescopes")
    return logic.chain(context, step, logic.rewrite(context, step.right, closed))


def telescope(reducer: Reducer, body: Body, partial: Term, label: str) -> Theorem:
    context = body.outer
    base, inside, goal = ranges.telescope_goals(context, body.binder, body.name, partial)
    proofs = reducer.equate(context, base), reducer.equate(inside, goal)
    return ranges.telescope(context, body.binder, body.name, partial, *proofs).because(label)


def partial_fractions(body: Body, form: Form) -> list[tuple[Form, Form]] | None:
    """A rational function as pairs (constant, power of x or of a factor below the line, times a power of x)."""
    ring, x = body.ring, body.atom
    below = ring.denominator(forms.moving(form, body.name))
    top, bottom = (forms.coefficients(ring, part, x) for part in (ring.mul((form, below)), below))
    if top is None or bottom is None:
        return None
    basis = [ring.power(x.form, j) for j in range(len(top) - len(bottom) + 1)]
    for factor, count in below.factors.items():
        degree = len(ring.coefficients(factor.poly, x)) - 1
        basis += [
            ring.mul((forms.single(factor, -m), ring.power(x.form, j)))
            for m in range(1, count + 1)
            for j in range(degree)
        ]
    solution = forms.express(ring, form, basis, body.name)
    return None if solution is None else [pair for pair in zip(solution, basis, strict=True) if pair[0].scale]


def _harmonic(body: Body) -> Form | None:
    """The antidifference of a rational function, by polygamma functions."""
    ring, pairs = body.ring, partial_fractions(body, body.form)
    if pairs is None:
        return None
    parts = []
    for constant, member in pairs:
        if member.polynomial:
            found = hypergeometric.antidifference(body, member)
            if found is None:
                return None
            parts.append(ring.mul((constant, found[0])))
            continue
        factor, count = min(member.factors.items(), key=lambda item: item[1])
        root = forms.root(ring, factor, body.atom)
        if root is None:
            return None
        u, order = ring.sub(body.atom.form, root), -count - 1
        size = ring.mul((constant, member, ring.power(u, -count))).scaled(fmpq(1, factorial(order)))
        if body.context.signs.of_form(u) & POSITIVE if u.plain else True:
            argument, size = ring.shift(u, 1), size.scaled((-1) ** order)
        else:
            argument = u.scaled(-1)
        function = apply("polygamma", order, ring.term(argument)) if order else apply("digamma", ring.term(argument))
        parts.append(ring.mul((size, body.context.normal.form(function))))
    return ring.add(parts)


def _fractions(body: Body) -> Theorem | None:
    """Split a summand by the partial fractions of its rational part."""
    ring = body.ring
    if any(not forms.is_polynomial_in(factor, body.atom) for factor in body.form.factors):
        return None
    rational = Form(fmpq(1), forms.moving(body.form, body.name).factors)
    pairs = None if rational.polynomial else partial_fractions(body, rational)
    if not pairs or len(pairs) < 2:
        return None
    return _split(body, [ring.mul((ring.div(body.form, rational), *pair)) for pair in pairs])
