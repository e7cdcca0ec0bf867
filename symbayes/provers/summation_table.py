"""Recognising a hypergeometric sum or series as a polynomial weight times an entry of the table."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from symbayes.kernel.algebra.normal import Normal
from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import le, plus
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import calculus, logic, ranges
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.table import TABLE
from symbayes.kernel.terms import FUNCTIONS, ONE, OO, ZERO, Term, apply, bind, subterms
from symbayes.kernel.theorem import Theorem, require
from symbayes.provers import forms, hypergeometric
from symbayes.provers.reduce import Body, Reducer, binders, chained, rewritten
from symbayes.provers.tidy import written

Guess = tuple[str, tuple[Form, ...]]  # an entry, and its parameters after the order of the moment


class Series:
    """A summand whose ratio, but for a polynomial weight, is z * product of (k + a) / product of (k + b)."""

    def __init__(self, body: Body) -> None:
        self.body, self.ring, self.context = body, body.ring, body.outer
        ring = self.ring
        up, down, _ = hypergeometric.ratio(body, body.form)
        self.z, self.a, self.b = ring.div(up, down), list[Form](), list[Form]()
        for factor, count in forms.moving(self.z, body.name).factors.items():
            root = forms.root(ring, factor, body.atom)
            if root is None:
                raise Unproved("The summand's ratio has a factor that is not linear.")
            (self.a if count > 0 else self.b).extend([root.scaled(-1)] * abs(count))
            self.z = ring.div(self.z, ring.power(ring.sub(body.atom.form, root), count))
        if (
            len(self.a) == len(self.b) == 1
            and ring.sub(self.b[0], self.a[0]).whole == 1
            and self.a[0].whole is not None
        ):
            self.a, self.b = self.a * 2, self.b + self.a
        self.low = self.context.normal.form(body.low)

    def natural(self, ends: list[Form], bound: Form) -> list[Form]:
        """The whole ones among the indices at which the terms start or stop, those nearest to a bound first."""
        whole = [end for end in ends if self.context.integers.has_form(end)]
        gaps = [self.ring.sub(end, bound) for end in whole]
        order = sorted(
            range(len(whole)), key=lambda j: (not gaps[j].constant, abs(gaps[j].scale), repr(self.ring.term(whole[j])))
        )
        return [whole[j] for j in order]


def close(reducer: Reducer, body: Body) -> Theorem:
    series, ring = Series(body), body.ring
    starts = series.natural([ring.sub(UNITY, b) for b in series.b], series.low)
    if body.high is OO:
        for stop in series.natural([a.scaled(-1) for a in series.a], series.low):
            with suppress(Unproved):  # a series whose terms end
                return _drop_zeros(body, written(body.outer, stop), last=True)
        plans = [(start, None) for start in [*starts, None]]
    else:
        stops = series.natural([a.scaled(-1) for a in series.a], body.outer.normal.form(body.high))
        plans = [(start, stop) for start in [*starts, None] for stop in [*stops, None]]  # type: ignore[misc]
    return reducer.first([lambda plan=plan: _between(reducer, series, *plan) for plan in plans[:9]], body.binder)


def _without(items: list[Form], item: Form) -> list[Form]:
    place = [other.key for other in items].index(item.key)
    return items[:place] + items[place + 1 :]


def _between(reducer: Reducer, series: Series, start: Form | None, stop: Form | None) -> Theorem | None:
    """Sum from the natural start to the natural stop. Where there is none, a cancelled factor makes the bound one."""
    ring, body, context = series.ring, series.body, series.context
    high = None if body.high is OO else context.normal.form(body.high)
    a, b = series.a, series.b
    if start is None:
        start, a = series.low, [*a, ring.sub(UNITY, series.low)]
    else:
        b = _without(b, ring.sub(UNITY, start))
    if high is not None and stop is None:
        stop, b = high, [*b, high.scaled(-1)]
    elif stop is not None:
        a = _without(a, stop.scaled(-1))
    shapes = ((0, 0), (1, 0), (0, 1), (2, 1)) if high is None else ((0, 0), (1, 1))[: 1 + (series.z.whole == 1)]
    if (len(a), len(b)) not in shapes:
        return None
    lead = ring.sub(start, series.low)
    tail = NOUGHT if high is None or stop is None else ring.sub(high, stop)
    if high is None and not lead.constant and not context.signs.of_form(lead) & POSITIVE:  # the tail of a series
        return reducer.solved(context, _widened(body, written(context, start), OO))
    if (
        not lead.constant
        and context.signs.of_form(lead) & NEGATIVE
        or not tail.constant
        and context.signs.of_form(tail) & NEGATIVE
    ):
        return None
    if not tail.constant:
        return _drop_zeros(body, written(context, stop), last=True)  # type: ignore[arg-type]
    if not lead.constant and context.holds(le(written(context, start), plus(body.high, 1)) if high else le(0, 1)):
        return _drop_zeros(body, written(context, ring.shift(start, -1)), last=False)
    if (lead.constant and lead.scale < 0) or tail.scale < 0:
        low = written(context, start) if lead.constant and lead.scale < 0 else body.low
        top = written(context, stop) if stop is not None and tail.scale < 0 else body.high
        return reducer.solved(context, _widened(body, low, top))
    origin = series.low
    a, b = ([ring.add((x, origin)) for x in group] for group in (a, b))
    count = None if high is None else ring.sub(high, origin)
    order = NOUGHT if lead.constant else lead
    for name, values in _guesses(series, count, a, b):
        if step := _cite(body, name, order, values):
            return step
    return None


def _widened(body: Body, low: Term, high: Term) -> Theorem:
    """Extend the range over a few more terms, with the summand first written so that it is defined there."""
    wide = Body(body.outer, bind("Sum", body.name, body.term, low, high))
    step = body.becomes(written(wide.context, body.form)) if not wide.context.is_defined(wide.term) else None
    wider = ranges.widen(body.outer, step.right if step else body.binder, low, high)
    wide = Body(body.outer, binders(wider.right)[0])
    require(wide.context.is_defined(wide.term), "The summand is undefined on the wider range.")
    return chained(body.outer, step, wider.because("complete the range"))  # type: ignore[return-value]


def _drop_zeros(body: Body, middle: Term, last: bool) -> Theorem:
    context = body.outer
    for condition in (le(plus(body.low, -1), middle), *([] if body.high is OO else [le(middle, body.high)])):
        context.check(condition)
    step = ranges.cut(context, body.binder, middle)
    zeros = Body(context, step.right.args[last]).splits([], "")
    return logic.chain(context, step, logic.rewrite(context, step.right, zeros).because("the other terms are zero"))


def _guesses(series: Series, n: Form | None, a: list[Form], b: list[Form]) -> Iterator[Guess]:
    ring, z, signs = series.ring, series.z, series.context.signs
    if n is not None and not a:
        below = ring.denominator(z).scaled(int(z.scale.q))
        roots = {
            base: e for base, e in z.powers.items() if base.value and base.value.factors.keys() & below.factors.keys()
        }
        y = ring.div(below, Form(fmpq(1), {}, roots))
        y = y.scaled(-1) if y.plain and not signs.of_form(y) & POSITIVE else y
        yield "binomial", (n, ring.mul((z, y)).scaled(-1), y)
    elif n is not None:
        rest = ring.sub(ring.sub(UNITY, n), b[0])  # from rf(rest, n - k)
        guesses: list[Guess] = [
            ("chu", (n, a[0], rest)),
            ("vandermonde", (n, a[0].scaled(-1), rest.scaled(-1))),
            ("chu_ratio", (n, a[0], b[0])),
        ]
        falling = a[0].plain and not signs.of_form(a[0]) & POSITIVE
        first = 1 if falling else 2 if b[0].plain and signs.of_form(b[0]) == POSITIVE else 0
        yield from guesses[first:] + guesses[:first]
    elif not b:
        yield ("binomial_series", (a[0], z)) if a else ("exponential", (z,))
    elif a:
        if z.whole == 1:
            yield "gauss", (*a, b[0])
        elif any(x.whole == 1 for x in a) and b[0].whole is not None:
            yield "logarithmic", (z,)
        else:
            side = 1 if signs.of_form(z) & POSITIVE else -1
            yield (
                "artanh" if side > 0 else "arctan",
                (series.context.normal.form(apply("sqrt", ring.term(z.scaled(side)))),),
            )
    elif b[0].constant and b[0].scale.q == 2:
        size = series.context.normal.form(apply("sqrt", ring.term(z.scaled(4))))
        yield "hyperbolic", (UNITY if b[0].scale > 1 else NOUGHT, size)


def _functions(term: Term) -> set[Term]:
    return {node for node in subterms(term) if node.op in FUNCTIONS}


def _cite(body: Body, name: str, order: Form, values: tuple[Form, ...]) -> Theorem | None:
    """Expand the weight in falling factorials, and cite the entry's moment for each."""
    context, ring, entry = body.outer, body.ring, TABLE[name]
    shift = None
    if body.low is not ZERO:
        shift = ranges.reindex(context, body.binder, body.low, 1).because("shift the index")
        body = Body(context, shift.right)
    parameters = tuple(written(context, value) for value in values)
    moments = entry.size > len(values)

    def arguments(j: int) -> tuple[Term, ...]:
        return parameters if not moments else (written(context, ring.shift(order, j)), *parameters)

    def summand(j: int) -> Term:
        return entry.state(body.x, *arguments(j))[0].args[0]

    base = body.context.normal.form(summand(0))
    weight = ring.div(body.form, base) if base.scale else NOUGHT
    if not forms.is_rational_in(weight, body.atom) and (grains := body.context.normal.common_grains(weight)):
        finer = Normal(body.context, grains)
        weight = ring.div(finer.form(body.term), finer.form(summand(0)))
    c = forms.coefficients(ring, weight, body.atom) if weight.scale else None
    if c is None or (len(c) > 1 and not moments):
        return None
    parts, cited = [], []
    title = "the geometric series" if name == "binomial_series" and parameters[0] is ONE else entry.title
    for j in range(len(c)):  # Newton's divided differences, at the zeros of the falling factorials
        node, slope = ring.shift(order, j), 2 if name == "hyperbolic" else 1
        if name == "hyperbolic":
            node = ring.sub(node, values[0]).scaled(fmpq(1, 2))
        c, (constant,) = forms.divide(ring, c, [node.scaled(-slope), UNITY.scaled(slope)])
        if constant.scale:
            cited.append(calculus.table(context, name, arguments(j), body.name).because(title))
            parts.append((written(body.context, constant), cited[-1].left.args[0]))
    if len(parts) == 1 and parts[0] == (ONE, body.term) and cited[0].left is body.binder:
        return chained(context, shift, cited[0])
    plain = any(_functions(body.term) >= _functions(part) for _, part in parts)
    label = "take out the constant factor" if plain else "write the terms in the standard form"
    split = body.splits(parts, "linearity of the sum" if len(parts) > 1 else label)
    return chained(context, shift, split, rewritten(context, split.right, cited))
