"""Limits, and the comparison tests for integrals and series."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from symbayes.kernel.analysis.asymptotics import Asymptotics, Expansion
from symbayes.kernel.analysis.derivatives import check_smooth, check_smooth_at
from symbayes.kernel.build import integer, lt
from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import MINUS_OO, OO, Term, bind, body_at, fresh, subterms, sym

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

Found = TypeVar("Found")
INFINITIES = (OO, MINUS_OO)


def _approach(
    context: Context,
    binder: Term,
    end: Term,
    side: int,
    read: Callable[[Asymptotics, Expansion], Found],
    weighted: bool = False,
) -> Found:
    """Read the expansion of a binder's body as its variable nears `end`, from above if `side` is 1.

    If `weighted`, the body is multiplied by the speed of approach, up to a constant, as in an integral.
    """
    n = sym(fresh("n", context.names | binder.free | end.free))
    failure = Unproved()
    for length, power in ((2, 1), (4, 1), (7, 2)):  # n^2 for n makes square roots whole powers
        far = n if power == 1 else n**power
        body = body_at(binder, far if end is OO else -far if end is MINUS_OO else end + side / far)
        if weighted:
            body = body * n ** (power - 1 if end in INFINITIES else -power - 1)
        engine = Asymptotics(context, n, length, whole=power == 1 and end is OO and binder.op != "Integral")
        try:
            return read(engine, engine.of(body))
        except Unproved as error:
            failure = failure if failure.condition or (failure.why and not error.condition) else error
            if isinstance(error, TooLarge) or (error.condition and length > 2):
                break
    raise failure


def one_sided_limit(context: Context, binder: Term, end: Term, side: int) -> Term:
    """The limit of a binder's body at `end`: a term, OO or MINUS_OO."""

    def read(engine: Asymptotics, x: Expansion) -> Term:
        if engine.trend(x) == POSITIVE:
            return OO if engine.side(x) > 0 else MINUS_OO
        return context.ring.term(engine.finite_limit(x))

    if (binder, end, side) not in context.limits:
        if end not in INFINITIES:
            context.check_defined(end)
        context.limits[binder, end, side] = _approach(context, binder, end, side, read)
    return context.limits[binder, end, side]


def limits(context: Context, term: Term) -> list[Term]:
    """The one-sided limits that make up a Limit."""
    end = term.args[1]
    return [one_sided_limit(context, term, end, side) for side in ((1,) if end in INFINITIES else (1, -1))]


def limit(context: Context, term: Term) -> Term:
    first, *others = limits(context, term)
    if any(found in INFINITIES for found in (first, *others)):
        raise Unproved(term, " is infinite.")
    if not all(context.normal.equal(first, other) for other in others):
        raise Unproved("The limits of ", term.args[0], " from the two sides were not shown equal.")
    return first


def eventually(context: Context, binder: Term, relation: Term) -> bool:
    """Whether a strict inequality in a limit's variable holds for all its values near enough to the end."""
    gap, end = bind("Integral", binder.value, relation.args[1] - relation.args[0], *binder.args[1:] * 2), binder.args[1]
    sides = (1,) if end in INFINITIES else (1, -1)
    return relation.op == "lt" and all(_approach(context, gap, end, side, Asymptotics.side) > 0 for side in sides)


def runs_over_integers(term: Term) -> bool:
    """Whether a limit's variable counts terms or indexes data."""
    return term.args[1] is OO and any(
        term.value in part.free
        for node in subterms(term.args[0], bodies=False)
        for part in (node.args if node.op == "data" else node.args[1:] if node.op in ("Sum", "Product") else ())
    )


def summable(context: Context, binder: Term, end: Term, side: int) -> bool:
    """True if an integral or series certainly converges at one end, and False if it certainly diverges there."""

    def read(engine: Asymptotics, x: Expansion) -> bool:
        total = engine.mul(x, engine.of(engine.n))
        if engine.trend(total) == NEGATIVE and (
            total.rate or total.order.scale or not total.c[0].scale or engine.leading(total.c[0])[1] < -1
        ):
            return True
        engine.side(total)  # of one sign, and no smaller than a multiple of 1/(n log n)
        return False

    return _approach(context, binder, end, side, read, weighted=True)


def check_exists(context: Context, term: Term) -> None:
    """Raise unless a series, integral, limit or derivative has a value."""
    if term.op == "Derivative":
        check_smooth_at(context, term, term.args[1])
    elif term.op == "Limit":
        limit(context, term)
    elif term.op == "Sum":
        context.check(integer(term.args[1]))
        inner, _, body = context.inside(term)
        inner.check_defined(body)
        if not summable(context, term, OO, 1):
            raise Unproved(term, " diverges.")
    else:
        inner, x, body = context.inside(term)
        check_smooth(inner, body, frozenset({x.value}))
        for end, side in zip(term.args[1:], (1, -1), strict=True):
            if not is_regular(context, term, end) and not summable(context, term, end, side):
                raise Unproved(term, " diverges.")


def is_regular(context: Context, binder: Term, end: Term) -> bool:
    """Whether a binder's body is certainly smooth around a finite end."""
    if end in INFINITIES:
        return False
    try:
        check_smooth_at(context, binder, end)
    except Unproved:
        return False
    return True


def check_proper_range(context: Context, integral: Term) -> None:
    """Raise unless an integral's lower bound is certainly below its upper one."""
    low, high = integral.args[1:]
    if low is OO or high is MINUS_OO:
        raise Unproved("The bounds of ", integral, " are reversed.")
    finite = [end for end in (low, high) if end not in INFINITIES]
    for end in finite:
        context.check_defined(end)
    if len(finite) == 2:
        context.check(lt(low, high))
