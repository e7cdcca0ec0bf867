"""Sums over data: linearity takes them to sums of monomials, which the normal form treats as atoms."""

from __future__ import annotations

from collections.abc import Callable

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.build import eq, le, ne
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic, ranges
from symbayes.kernel.terms import ONE, OO, ZERO, Term, bind, replace, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.provers import forms
from symbayes.provers.reduce import Body, Reducer
from symbayes.provers.tidy import Writer, written


def holds_data(term: Term, name: str) -> bool:
    """Whether the variable indexes data, or enters an unknown function or another sum."""
    return any(
        node.op in ("data", "call", "Sum", "Product") and name in node.free for node in subterms(term, bodies=False)
    )


def close(reducer: Reducer, context: Context, total: Term) -> Theorem | None:
    if total.args[0].op == "data" and total.args[1] is ONE:
        return None
    body = Body(context, total)
    if step := binary(body, lambda t, f0, f1: (1 - t) * f0 + t * f1):
        return step
    parts = _parts(body)
    nested = "Sum" in reducer.enclosing[:-1]
    alone = len(parts) == 1 and parts[0][0] is ONE and parts[0][1] is not ONE
    if alone and body.context.rational.canonical(parts[0][1]) is body.context.rational.canonical(body.term):
        return _reordered(context, total, body) or (from_one(context, total) if nested and body.low.free else None)
    for _, part in parts:
        if part.op != "Sum" and holds_data(part, body.name) and body.low.op == "num":
            reducer.final(context, bind("Sum", body.name, part, *total.args[1:]))
    return body.splits(parts, "linearity of the sum")


def _parts(body: Body) -> list[tuple[Term, Term]]:
    ring, writer = body.ring, Writer(body.context, flat=True)
    merged: dict[object, tuple[Form, list[Form]]] = {}
    for piece in _divided(body):
        for coefficient, monomial in forms.expand(ring, piece, body.name):
            constant, rest = forms.separate(ring, monomial, body.name)
            merged.setdefault(rest.key, (rest, []))[1].append(ring.mul((coefficient, constant)))
    totals = [(ring.add(constants), rest) for rest, constants in merged.values()]
    if any(atom.kind == "gamma" for _, rest in totals for factor in rest.factors for atom in factor.atoms):
        totals = [forms.separate(ring, shape, body.name) for shape in forms.shapes(ring, body.form, body.atom)]
    parts = []
    for constant, rest in totals:
        if constant.scale:
            term = writer.write(rest)
            sign = -1 if term.op == "neg" else 1
            parts.append((written(body.context, constant.scaled(sign)), term.args[0] if sign < 0 else term))
    return parts


def _divided(body: Body) -> list[Form]:
    """The summand as a quotient and a proper fraction, so that u/(u+v) + v/(u+v) sums to the count."""
    ring, form = body.ring, body.form
    below = ring.denominator(forms.moving(form, body.name))
    atoms = [
        atom for f in below.factors if len(f.poly) > 1 for atom in f.atoms if body.name in atom.free and atom.plain
    ]
    top = forms.moving(ring.mul((form, below)), body.name)
    for atom in sorted(atoms, key=lambda atom: repr(atom.term)):
        bottom = ring.coefficients(ring.numerator(below), atom)
        if (
            not top.powers
            and not forms.depends(bottom[-1], body.name)
            and body.context.holds(ne(ring.term(bottom[-1]), 0))
        ):
            quotient, rest = forms.divide(ring, ring.coefficients(ring.numerator(top), atom), bottom)
            outside = ring.div(ring.mul((form, below)), top)
            pieces = (forms.value(ring, quotient, atom.form), ring.div(forms.value(ring, rest, atom.form), below))
            return [ring.mul((piece, outside)) for piece in pieces if piece.scale]
    return [form] if form.scale else []


def binary(body: Body, join: Callable[[Term, Term, Term], Term]) -> Theorem | None:
    """Put a body that is not already of that shape in the form join(t, its value at 0, its value at 1)."""
    context = body.context
    for t in subterms(body.term, bodies=False):
        if t.op != "data" or body.name not in t.free:
            continue
        if not context.integers.has(t) or context.signs.bounds(t) != (0, 1):
            continue
        ends = [replace(body.term, {t: value}.get) for value in (ZERO, ONE)]
        try:
            new = join(t, *[written(context, context.normal.form(end)) for end in ends])
            if context.normal.equal(body.term, new) or not context.is_defined(new):
                continue
            branches = [logic.algebra(context.assume(eq(t, 0)), body.term, new)]
            other = context.assume(ne(t, 0))
            lemma = logic.decide(other, eq(t, 1))
            branches.append(logic.have(other, lemma, logic.algebra(other.assume(lemma.claim), body.term, new)))
        except Unproved:
            continue
        step = logic.split(context, eq(t, 0), *branches).because("each value is 0 or 1")
        return logic.under(body.outer, body.binder, body.name, step)
    return None


def _reordered(context: Context, total: Term, body: Body) -> Theorem | None:
    """Swap a double sum if that frees a factor, or else to put the first index of its data outside."""
    row = body.term
    if row.op != "Sum" or OO in (row.args[2], body.high) or any(body.name in end.free for end in row.args[1:]):
        return None
    inner = Body(body.context, row)
    frees = any(body.name not in factor.free for factor in inner.form.factors)
    entries = sorted(
        (node for node in subterms(inner.term) if node.op == "data" and len(node.args) > 1), key=lambda n: n.value
    )
    if frees or (entries and inner.name in entries[0].args[0].free and body.name not in entries[0].args[0].free):
        return ranges.swap(context, total).because("swap the order of summation")
    return None


def from_one(context: Context, total: Term) -> Theorem | None:
    """Write a sum that starts further on as the difference of two that start from 1."""
    low, high = total.args[1:]
    if low is ONE or high is OO or not context.holds(le(1, low)):
        return None
    step = ranges.widen(context, total, ONE, high).because("add and subtract the first terms")
    return step if context.is_defined(step.right) else None
