"""Products: closed forms by induction, and products over data taken apart factor by factor."""

from __future__ import annotations

from contextlib import suppress

from symbayes.kernel.algebra.ring import Atom, Form
from symbayes.kernel.build import integer, le, minus, ne, plus, power, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import ranges
from symbayes.kernel.signs.sets import POSITIVE
from symbayes.kernel.terms import ONE, OO, Term, apply, bind, fresh, substitute, sym
from symbayes.kernel.theorem import Theorem
from symbayes.provers import alignment, datasums, forms, hypergeometric, sums
from symbayes.provers.reduce import Body, Reducer, after, binders, chained
from symbayes.provers.tidy import Writer, tidy, written


def close(reducer: Reducer, context: Context, product: Term) -> Theorem | None:
    if context.rational.indices(product) is not None:
        return sums.written_out(context, product)
    if product.args[2] is OO:
        return sums.as_limit(context, product)
    body = Body(context, product)
    if any(body.name in inner.free for inner in binders(body.term)):
        return sums.swapped(reducer, body) or _running_gammas(reducer, body)  # or else, induction on the whole claim
    if datasums.holds_data(body.term, body.name):
        step = datasums.binary(body, lambda t, f0, f1: times(power(f1, t), power(f0, 1 - t)))
        return step or _spread(reducer, body)
    return reducer.first([lambda: _by_induction(reducer, body), lambda: _spread(reducer, body)], product)


def _running_gammas(reducer: Reducer, body: Body) -> Theorem | None:
    """Telescope a product in which running totals enter only as G(k)/G(k-1), for one gamma function G."""
    ring, normal = body.ring, body.context.normal
    moving = forms.moving(body.form, body.name)
    atoms = [f for f in moving.factors if isinstance(f, Atom) and f.kind == "gamma" and "Sum" in f.term.ops]
    if "Sum" in ring.term(Form(moving.scale, {}, moving.powers)).ops:
        return None
    for atom, offset, side in [(atom, j, side) for atom in atoms for j in (0, 1) for side in (1, -1)]:
        end = power(apply("gamma", written(body.context, ring.shift(atom.of[0], offset))), side)
        quotient = body.term * substitute(end, {body.name: minus(body.x, 1)}) / end
        rest = normal.form(after(alignment.align(reducer, body.context, quotient), quotient))
        if "Sum" not in ring.term(forms.moving(rest, body.name)).ops:
            j = sym(fresh("j", body.context.names | body.term.free))
            others = bind("Product", j.value, substitute(written(body.context, rest), {body.name: j}), body.low, body.x)
            with suppress(Unproved):
                partial = end / substitute(end, {body.name: minus(body.low, 1)}) * others
                return sums.telescope(reducer, body, partial, "the product telescopes")
    return None


def _spread(reducer: Reducer, body: Body) -> Theorem | None:
    context, step = body.outer, None
    spread = ranges.spread(context, body.binder)
    if any(found.op == "Product" and found.args[0].op != "data" for found in binders(spread.right)):
        flat = _factored(body)
        step = body.becomes(flat) if body.context.is_defined(flat) else None
        spread = ranges.spread(context, after(step, body.binder))
    if spread.right is spread.left and context.rational.atom(spread.left) is context.rational.atom(body.binder):
        return None
    for found in binders(spread.right):
        if found.op == "Product" and datasums.holds_data(found.args[0], found.value):
            reducer.final(context, found)
    return chained(context, step, spread.because("collect the factors"))


def _factored(body: Body) -> Term:
    """The body as a product in which each power has a constant base or a constant exponent, if it can."""
    ring, form, extra = body.ring, body.form, []
    for base, exponent in body.form.powers.items():
        if body.name in base.term.free and forms.depends(exponent, body.name) and base.value:
            writer = Writer(body.context, flat=True)
            for coefficient, monomial in forms.expand(ring, exponent, body.name):
                if not monomial.constant and body.context.sign(base.term) == POSITIVE:
                    extra.append(power(writer.write(base.value) ** writer.write(monomial), writer.write(coefficient)))
                    form = ring.div(form, body.context.normal.form(extra[-1]))
    return times(Writer(body.context, flat=True).write(form), *extra)


def _by_induction(reducer: Reducer, body: Body) -> Theorem | None:
    """Guess the partial product: rising factorials for linear factors, and the ends of whatever telescopes."""
    ring, context, k = body.ring, body.outer, body.x
    rest, ends = _telescoping_part(body)
    if not forms.is_rational_in(rest, body.atom):
        return None
    count, pieces = plus(minus(k, body.low), 1), []
    for factor, times_over in forms.moving(rest, body.name).factors.items():
        root = forms.root(ring, factor, body.atom)
        if root is None:
            return None
        slope = ring.term(ring.coefficients(factor.poly, body.atom)[1])
        context.check(ne(slope, 0))
        u = ring.sub(body.atom.form, root)
        first = ring.sub(context.normal.form(body.low), root)
        if body.context.signs.of_form(u) & POSITIVE if u.plain else True:
            piece = apply("rf", written(context, first), count)
        else:
            piece, u = apply("ff", written(context, first.scaled(-1)), count), u.scaled(-1)
        pieces.append(power(piece, times_over))
        rest = ring.div(rest, ring.power(u, times_over))
    wide = context.assume(integer(k), le(minus(body.low, 1), k), le(k, body.high))
    end = written(wide, ends)
    pieces += [
        power(written(body.context, rest), count),
        end / substitute(end, {body.name: minus(body.low, 1)}) if end is not ONE else ONE,
    ]
    return sums.telescope(
        reducer, body, tidy(wide, times(*pieces), always=True), "by induction on the number of factors"
    )


def _telescoping_part(body: Body) -> tuple[Form, Form]:
    """(rest, G) such that the body is rest * G(k)/G(k-1), with few factors left that are not linear."""
    ring = body.ring

    def hard(form: Form) -> list[Form]:
        inner = forms.moving(form, body.name)
        found = [
            forms.single(f, 1 if n > 0 else -1)
            for f, n in inner.factors.items()
            for _ in range(abs(n))
            if isinstance(f, Atom)
            and f is not body.atom
            or not isinstance(f, Atom)
            and (forms.root(ring, f, body.atom) is None or not ring.coefficients(f.poly, body.atom)[1].constant)
        ]
        return found + [ring.raised(base, e) for base, e in inner.powers.items() if body.name in base.term.free]

    rest, ends = body.form, ring.mul(())
    for _ in range(8):
        try:
            options = [
                g for item in hard(rest)[:6] for g in (item, ring.power(hypergeometric.shifted(body, item, 1), -1))
            ]
            quotients = [(ring.div(ring.mul((rest, hypergeometric.shifted(body, g, -1))), g), g) for g in options]
        except Unproved:
            break
        better = [pair for pair in quotients if len(hard(pair[0])) < len(hard(rest))]
        if not better:
            break
        rest, ends = better[0][0], ring.mul((ends, better[0][1]))
    return rest, ends
