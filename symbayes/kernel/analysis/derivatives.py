"""Derivatives by the rules of calculus, and the conditions under which those rules apply."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from symbayes.kernel.build import eq, lt, minus, ne, negate, over, plus, power, times
from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.terms import BINDERS, ONE, OO, PI, ZERO, Term, apply, bind, body_at, fresh, substitute, sym

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

MAX_SIZE = 20_000  # nodes of a term that is differentiated


def as_gammas(term: Term) -> Term | None:
    """A member of the gamma family by its definition, which is right wherever the result is defined."""
    if not term.args:
        return None
    x, k = term.args[0], term.args[-1]

    def gamma(*parts: Term | int) -> Term:
        return apply("gamma", plus(*parts))

    match term.op:
        case "factorial":
            return gamma(x, 1)
        case "rgamma":
            return 1 / gamma(x)
        case "beta":
            return gamma(x) * gamma(k) / gamma(x, k)
        case "rf":
            return gamma(x, k) / gamma(x)
        case "ff":
            return gamma(x, 1) / gamma(minus(x, k), 1)
        case "binomial":
            return gamma(x, 1) / (gamma(k, 1) * gamma(minus(x, k), 1))
        case "harmonic":
            return apply("digamma", plus(x, 1)) - apply("digamma", 1)
    return None


def _written_out(term: Term) -> Term | None:
    """rf, ff or binomial with a small count, as the polynomial that it is."""
    if term.op not in ("rf", "ff", "binomial") or term.args[1].op != "num" or term.args[1].value not in range(13):
        return None
    x, count = term.args[0], term.args[1].value
    steps = [plus(x, j if term.op == "rf" else -j) for j in range(count)]
    return over(times(*steps), times(*range(1, count + 1)) if term.op == "binomial" else 1)


def derivative(term: Term, name: str) -> Term:
    """The derivative, wherever the term is smooth and the result is defined."""
    if name not in term.free:
        return ZERO
    if term.size > MAX_SIZE:
        raise TooLarge("A derivative would pass the limit of size.")
    op, args = term.op, term.args
    if op == "sym":
        return ONE
    if op in BINDERS:
        return _of_binder(term, name)
    if meaning := _written_out(term) or as_gammas(term):
        return derivative(meaning, name)
    slopes = [derivative(arg, name) for arg in args]
    u, du = args[-1], slopes[-1]
    match op:
        case "add":
            return plus(*slopes)
        case "neg":
            return negate(du)
        case "mul" if len(args) * term.size <= 10 * MAX_SIZE:
            return plus(*[times(*args[:j], slope, *args[j + 1 :]) for j, slope in enumerate(slopes)])
        case "div":
            return minus(over(slopes[0], u), over(times(args[0], du), power(u, 2)))
        case "pow":
            base, exponent = args
            by_base = times(exponent, power(base, plus(exponent, -1)), slopes[0])
            return plus(by_base, times(term, apply("log", base), du))
        case "sqrt":
            return over(du, times(2, term))
        case "exp":
            return times(du, term)
        case "log":
            return over(du, u)
        case "Abs":
            return times(over(u, term), du)
        case "erf":
            return over(times(2, apply("exp", -(u**2)), du), PI ** Fraction(1, 2))
        case "atan":
            return over(du, 1 + u**2)
        case "gamma":
            return times(term, apply("digamma", u), du)
        case "digamma":
            return times(apply("polygamma", 1, u), du)
        case "polygamma" if name not in args[0].free:
            return times(apply("polygamma", plus(args[0], 1), u), du)
    raise Unproved("No rule differentiates ", term, ".")


def _of_binder(term: Term, name: str) -> Term:
    op, outer = term.op, term.args[1:]
    x = sym(fresh(term.value, term.free))
    body = body_at(term, x)
    if op == "Derivative":
        return derivative(substitute(derivative(body, x.value), {x.value: outer[0]}), name)
    if op == "Integral" and name not in body.free:
        return minus(*[times(body_at(term, end), derivative(end, name)) for end in reversed(outer)])
    if op not in ("Sum", "Product") or outer[1] is OO or any(name in end.free for end in outer):
        raise Unproved("No rule differentiates ", term, ".")
    if op == "Sum":
        return bind(op, x.value, derivative(body, name), *outer)
    return term * bind("Sum", x.value, derivative(body, name) / body, *outer)


def check_smooth(context: Context, term: Term, names: frozenset[str]) -> None:
    """Raise unless the term is infinitely differentiable in `names`, around each point of the context.

    Each condition is strict, so it also holds nearby, whatever else the context says of those names.
    """
    context.check_defined(term)
    _check_smooth(context, term, names)


def _check_smooth(context: Context, term: Term, names: frozenset[str]) -> None:
    context.ring.tick()
    if names.isdisjoint(term.free):
        return None
    op, args = term.op, term.args
    if op in BINDERS:
        return _check_binder(context, term, names)
    if op in ("data", "call") or (op == "polygamma" and not names.isdisjoint(args[0].free)):
        raise Unproved("No rule differentiates ", term, ".")
    for arg in args:
        _check_smooth(context, arg, names)
    if meaning := _written_out(term) or as_gammas(term):
        return check_smooth(context, meaning, names)
    if op == "sqrt" or (op == "pow" and not (names.isdisjoint(args[1].free) and context.integers.has(args[1]))):
        context.check_true(lt(0, args[0]))
    elif op == "Abs":
        context.check_true(ne(args[0], 0))
    return None


def _check_binder(context: Context, term: Term, names: frozenset[str]) -> None:
    op, outer = term.op, term.args[1:]
    if op == "Derivative":
        _check_smooth(context, outer[0], names)
        check_smooth_at(context, term, outer[0], names)
    elif op == "Integral" and names.isdisjoint(term.args[0].free - {term.value}):
        for end in outer:
            if not names.isdisjoint(end.free):
                _check_smooth(context, end, names)
                check_smooth_at(context, term, end)
    elif op in ("Sum", "Product") and outer[1] is not OO and all(names.isdisjoint(end.free) for end in outer):
        inner, x, body = context.inside(term)
        _check_smooth(inner, body, names - {x.value})
    else:
        raise Unproved("No rule differentiates ", term, ".")


def check_smooth_at(context: Context, binder: Term, point: Term, names: frozenset[str] = frozenset()) -> None:
    """Raise unless a binder's body is smooth in its variable, and in `names`, around `point`."""
    if point.op == "sym" and point.value == binder.value:
        check_smooth(context, binder.args[0], names | {binder.value})
    else:
        x = sym(fresh(binder.value, context.names | binder.free | point.free | names))
        check_smooth(context.assume(eq(x, point)), body_at(binder, x), names | {x.value})
