"""Integrals: which method to try, cuts at kinks, and changes of variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

from symbayes.kernel.algebra.normal import atoms_within
from symbayes.kernel.algebra.ring import Factor
from symbayes.kernel.analysis.convergence import INFINITIES, check_proper_range, one_sided_limit
from symbayes.kernel.build import eq, lt
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import calculus, ranges
from symbayes.kernel.signs.sets import NONZERO
from symbayes.kernel.terms import MINUS_OO, ONE, OO, ZERO, Term, apply, bind, body_at, fresh, subterms, sym
from symbayes.kernel.theorem import Theorem
from symbayes.provers import antiderivatives, forms, integral_table, sums
from symbayes.provers.kernels import kernel_of
from symbayes.provers.reduce import Body, Reducer, binders, chained
from symbayes.provers.tidy import tidy, written


def close(reducer: Reducer, context: Context, integral: Term) -> Theorem | None:
    low, high = integral.args[1:]
    finite = low not in INFINITIES and high not in INFINITIES
    if finite and context.holds(eq(low, high)):
        return calculus.empty(context, integral).because("the range is empty")
    if low is OO or high is MINUS_OO or (finite and context.holds(lt(high, low))):
        return calculus.reverse(context, integral).because("swap the bounds")
    body = Body(context, integral)
    if not body.form.scale:
        return body.splits([], "the integrand is zero")
    if step := _cut_at_kink(body):
        return step
    attempts: list[Callable[[], Theorem | None]] = [
        lambda: integral_table.close(body),
        lambda: antiderivatives.close(body),
        lambda: integral_table.difference(body),
        lambda: integral_table.inverse_gaussian(body),
        lambda: sums.termwise(reducer, body),
        *[lambda change=change: _substituted(reducer, body, *change) for change in _changes(body)],
    ]
    if finite and forms.coefficients(body.ring, body.form, body.atom) and body.form.factors.keys() <= {body.atom}:
        attempts[:2] = attempts[1::-1]
    if low is MINUS_OO and high is OO:
        attempts.append(lambda: reducer.solved(context, ranges.cut(context, integral, ZERO).because("split the range")))
    return reducer.first(attempts, integral)


def _cut_at_kink(body: Body) -> Theorem | None:
    """Cut where the argument of an absolute value changes sign."""
    context = body.outer
    sizes = [node.args[0] for node in subterms(body.term, bodies=False) if node.op in ("Abs", "sqrt", "pow")]
    if body.form.plain or "Abs" not in body.ring.term(body.form).ops:
        return None
    for factor in [f for size in sizes if body.name in size.free for f in body.context.rational.form(size).factors]:
        root = forms.root(body.ring, factor, body.atom)
        turns = root is not None and body.context.signs.of_factor(factor) & NONZERO == NONZERO
        if root is not None and turns and _is_kink(body, factor):
            step = ranges.cut(context, body.binder, written(context, root))
            for piece in binders(step.right):
                context.inside(piece)  # raises unless the root is known to lie between the bounds
            return step.because("split the range at the kink")
    return None


def _is_kink(body: Body, factor: Factor) -> bool:
    size = apply("Abs", body.ring.factor_term(factor))
    return size in subterms(body.ring.term(body.form))


def _changes(body: Body) -> Iterator[tuple[Term, Term]]:
    """Pairs (u as a term in x, x as a term in u), where the name u stands for x's own."""
    x, ring, context = body.x, body.ring, body.context
    if body.low is MINUS_OO and body.high is not OO:
        yield -x, -x
        return
    if body.low is ZERO and body.high is ONE and body.form.factors.get(body.atom, 0) < 0:
        yield 1 - x, 1 - x
    inner = [node for node in subterms(body.term, bodies=False) if body.name in node.free]
    if any(node.op == "log" for node in inner) and context.holds(lt(0, x)):
        yield apply("log", x), apply("exp", x)
    inside = [pair for exponent in body.form.powers.values() for pair in exponent.powers.items()]
    for base, exponent in inside + [atom.of for atom in atoms_within(body.form) if atom.kind == "power"]:
        if base.term is x and not forms.depends(exponent, body.name):
            p = written(context, exponent)
            yield x**p, x ** (1 / p)
        elif base.value is None and (c := forms.coefficients(ring, exponent, body.atom)) and len(c) == 2:
            rate, shift = written(context, c[1]), written(context, c[0])
            for side in (ONE, -ONE):
                yield apply("exp", side * (rate * x + shift)), (side * apply("log", x) - shift) / rate
    exponent = kernel_of(context, body.form, body.name).exponent
    if body.low is ZERO and exponent.factors.get(body.atom) == -2:
        yield x**2, apply("sqrt", x)
    degrees = {j for factor in body.form.factors if body.atom in factor.atoms for j in _degrees(body, factor)}
    for base in body.form.powers:
        for factor in base.value.factors if base.value and body.name in base.term.free else ():
            degrees |= _degrees(body, factor)
    if degrees - {0} and min(degrees - {0}) > 1 and body.high is not OO:
        lowest = min(degrees - {0})
        if context.holds(lt(0, x)):
            yield x**lowest, x ** Fraction(1, lowest)
    if body.high is not OO and body.low is not MINUS_OO and len(kernel_of(context, body.form, body.name).powers) > 2:
        yield (x - body.low) / (body.high - x), (body.low + body.high * x) / (1 + x)


def _degrees(body: Body, factor: Factor) -> set[int]:
    return (
        set()
        if len(factor.poly) == 1
        else {j for j, c in enumerate(body.ring.coefficients(factor.poly, body.atom)) if c.scale}
    )


def _substituted(reducer: Reducer, body: Body, forward: Term, backward: Term) -> Theorem | None:
    context = body.outer
    if reducer.substitutions >= 2:
        return None
    mapping = bind("Integral", body.name, forward, body.low, body.high)
    ends = [one_sided_limit(context, mapping, end, side) for end, side in ((body.low, 1), (body.high, -1))]
    ends = [end if end in INFINITIES else tidy(context, end) for end in ends]
    u = sym(fresh("u", context.names | body.binder.free | {body.name}))
    change = bind("Integral", body.name, backward, *ends)
    try:
        check_proper_range(context, change)
    except Unproved:
        ends.reverse()
    change = bind("Integral", u.value, body_at(change, u), *ends)
    step = calculus.change_variable(context, body.binder, change)
    new = Body(context, step.right)
    step = chained(context, step, new.becomes(tidy(new.context, new.term))).because("change the variable")  # type: ignore[union-attr]
    reducer.substitutions += 1
    try:
        return reducer.solved(context, step)
    finally:
        reducer.substitutions -= 1
