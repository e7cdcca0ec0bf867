"""Hypergeometric terms: their ratio in Gosper's form, and the algorithms of Gosper and Zeilberger."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Factor, Form
from symbayes.kernel.build import plus
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import substitute
from symbayes.provers import forms
from symbayes.provers.reduce import Body

_MAX_DEGREE = 40


class Ratio(NamedTuple):
    """t(k+1)/t(k) = up(k)/down(k) * weight(k+1)/weight(k), with as much as possible in the polynomial weight."""

    up: Form
    down: Form
    weight: Form


def shifted(body: Body, form: Form, by: int) -> Form:
    """A form with k + by for k. Only its own atoms are read again, so no new choice of normal form is made."""
    ring, normal = body.ring, body.context.normal
    inner = forms.moving(form, body.name)
    moved = normal.form(substitute(ring.term(inner), {body.name: plus(body.x, by)}))
    return ring.mul((ring.div(form, inner), moved))


def step_ratio(body: Body, form: Form) -> Form:
    """t(k+1)/t(k), which must be rational in k."""
    ring, k, parts = body.ring, body.atom, []

    def slope(x: Form) -> Form:
        c = forms.coefficients(ring, x, k)
        if c is None or len(c) != 2:
            raise Unproved("The summand of ", body.binder, " is not hypergeometric.")
        return c[1]

    inner = forms.moving(form, body.name)
    for factor, count in inner.factors.items():
        if forms.is_polynomial_in(factor, k):
            parts.append(ring.power(ring.div(shifted(body, forms.single(factor), 1), forms.single(factor)), count))
            continue
        steps = slope(factor.of[0]).whole if getattr(factor, "kind", "") == "gamma" else None  # type: ignore[attr-defined]
        if steps is None:
            raise Unproved("The summand of ", body.binder, " is not hypergeometric.")
        passed = [ring.shift(factor.of[0], j) for j in range(min(steps, 0), max(steps, 0))]  # type: ignore[attr-defined]
        parts.append(ring.power(ring.mul(passed), count if steps > 0 else -count))
    for base, exponent in inner.powers.items():
        if base.is_sign and base.term.op == "pow" and base.term.args[1] is body.x:
            parts.append(body.context.normal.form(base.term.args[0]))
        elif body.name in base.term.free:
            raise Unproved("The summand of ", body.binder, " is not hypergeometric.")
        else:
            parts.append(ring.raised(base, slope(exponent)))
    return ring.mul(parts)


def _distance(body: Body, first: Factor, second: Factor) -> int | None:
    """The h >= 1 for which first(k) is second(k + h)."""
    ring = body.ring
    p, q = (ring.coefficients(factor.poly, body.atom) for factor in (first, second))
    if len(p) != len(q) or not ring.div(p[-1], q[-1]).constant:
        return None
    h = ring.sub(ring.div(p[-2], p[-1]), ring.div(q[-2], q[-1])).scaled(fmpq(1, len(p) - 1)).whole
    if h is None or not 0 < h <= _MAX_DEGREE:
        return None
    return h if len(p) == 2 or first in shifted(body, forms.single(second), h).factors else None


def ratio(body: Body, form: Form) -> Ratio:
    ring, rest, weight = body.ring, step_ratio(body, form), UNITY
    while True:
        inner = forms.moving(rest, body.name).factors
        pairs = [
            (h, second.index, second)
            for first in inner
            for second in inner
            if inner[first] > 0 > inner[second] and (h := _distance(body, first, second))
        ]
        if not pairs:
            down = ring.denominator(Form(fmpq(1), inner))
            return Ratio(ring.mul((rest, down)), down, weight)
        h, _, second = min(pairs)
        run = [shifted(body, forms.single(second), j) for j in range(h + 1)]
        rest, weight = ring.div(ring.mul((rest, run[0])), run[-1]), ring.mul([weight, *run[:-1]])


def antidifference(body: Body, form: Form, others: Sequence[Form] = ()) -> tuple[Form, list[Form]] | None:
    """(F, c) with t(k) = F(k) - F(k-1) + sum of c[j] * others[j], where each other is a rational multiple of t."""
    ring, k = body.ring, body.atom
    quotients = [UNITY, *[ring.div(other, form) for other in others]]
    if not all(forms.is_rational_in(quotient, k) for quotient in quotients):
        return None
    common: dict[Factor, int] = {}
    for quotient in quotients:
        for factor, count in ring.denominator(forms.moving(quotient, body.name)).factors.items():
            common[factor] = max(count, common.get(factor, 0))
    core = ring.div(form, Form(fmpq(1), common))
    up, down, weight = ratio(body, core)
    down = shifted(body, down, -1)
    targets = [ring.mul((quotient, Form(fmpq(1), common), weight)) for quotient in quotients]
    a, b, *sizes = (forms.coefficients(ring, polynomial, k) or [] for polynomial in (up, down, *targets))
    degree = max(map(len, sizes)) - max(len(a), len(b))
    if len(a) == len(b) and a[-1].key == b[-1].key:
        special = ring.div(ring.sub(b[-2], a[-2]), a[-1]).whole if len(a) > 1 else 0
        degree = max(degree + 1, special if special is not None and special <= _MAX_DEGREE else 0)
    if degree > 3 * _MAX_DEGREE:
        return None
    later = [ring.mul((up, ring.power(ring.shift(k.form, 1), j))) for j in range(degree + 1)]
    columns = [ring.sub(part, ring.mul((down, ring.power(k.form, j)))) for j, part in enumerate(later)]
    solution = forms.express(ring, targets[0], [*columns, *targets[1:]], body.name)
    if solution is None:
        return None
    total = ring.add([NOUGHT, *[ring.mul(pair) for pair in zip(solution, later, strict=False)]])
    return ring.div(ring.mul((total, core)), weight), solution[len(columns) :]
