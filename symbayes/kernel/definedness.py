"""When a term has a value. This is checked on the term as written, before any simplification can hide a gap."""

from __future__ import annotations

from collections.abc import Container
from math import ceil, floor
from typing import TYPE_CHECKING

from symbayes.kernel.analysis import convergence
from symbayes.kernel.build import integer, le, lt, minus, ne, plus
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, NULL, POSITIVE
from symbayes.kernel.terms import FUNCTIONS, MINUS_OO, OO, PROPOSITIONS, ZERO, Term, body_at, outer_args, subterms

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

ANALYTIC = frozenset({"Integral", "Limit", "Derivative", "oo"})
_TOTAL = frozenset({"num", "sym", "pi", "add", "mul", "neg", "call", "exp", "Abs", "erf", "atan", "rgamma"})


def check(context: Context, term: Term, given: Container[Term] = ()) -> None:
    """Raise unless the term is defined at each point of the context where those `given` are."""
    if term.ops <= _TOTAL or term in given:
        return
    known: Context | None = context
    while known is not None:
        if term in known.defined:
            return
        known = known.parent
    try:
        for arg in outer_args(term):
            if arg not in (OO, MINUS_OO) or term.op not in ("Sum", "Integral", "Limit"):
                check(context, arg, given)
        if term.op not in _TOTAL:
            _check_node(context, term)
    except Unproved:
        if not any(fact.op != "forall" and term in subterms(fact, bodies=False) for fact in context.facts):
            raise
    if not given:
        context.defined.add(term)


def _need(context: Context, term: Term, condition: Term) -> None:
    if not context.is_true(condition):
        raise Unproved(term, " is defined if ", condition, ", which was not shown.", condition=condition)


def _check_node(context: Context, term: Term) -> None:
    op, args = term.op, term.args
    if op == "div":
        if args[1].op != "num" or args[1] is ZERO:
            _need(context, term, ne(args[1], 0))
    elif op == "pow":
        _check_power(context, term)
    elif op == "data":
        for index in args:
            _need(context, term, integer(index))
    elif op == "sqrt":
        _need(context, term, le(0, args[0]))
    elif op == "log":
        _need(context, term, lt(0, args[0]))
    elif op in FUNCTIONS:
        try:
            for x in gamma_arguments(context, term):
                _check_no_pole(context, term, x)
        except Unproved:
            if op in ("rf", "ff") and context.integers.has(args[1]) and context.sign(args[1]) & NULL:
                _need(context, term, le(0, args[1]))
            raise
    elif op in ("Sum", "Product") and args[2] is not OO:
        check_range(context, term)
        _check_terms(context, term)
    elif op in ("Sum", "Integral", "Limit", "Derivative"):
        convergence.check_exists(context, term)
    else:
        raise Unproved(term, " is a statement, not a number." if op in PROPOSITIONS else " is not a real number.")


def _check_power(context: Context, term: Term) -> None:
    base, exponent = term.args
    if exponent.op == "num" and type(exponent.value) is int and exponent.value >= 0:
        return
    whole, power = context.integers.has(exponent), context.sign(exponent)
    if whole and not power & NEGATIVE:
        return
    if whole:
        _need(context, term, ne(base, 0))
    else:
        _need(context, term, lt(0, base) if power & NEGATIVE else le(0, base))


def gamma_arguments(context: Context, term: Term) -> list[Term]:
    """The arguments of the gamma functions by which a function is defined here."""
    op, x, k = term.op, term.args[0], term.args[-1]
    polynomial = op in ("binomial", "rf", "ff") and context.integers.has(k)
    if polynomial and (op == "binomial" or not context.sign(k) & NEGATIVE):
        return []
    match op:
        case "binomial":
            return [plus(x, 1), plus(k, 1), plus(minus(x, k), 1)]
        case "rf":
            return [x, plus(x, k)]
        case "ff":
            return [plus(x, 1), plus(minus(x, k), 1)]
        case "beta":
            return [x, k, plus(x, k)]
        case "factorial" | "harmonic":
            return [plus(x, 1)]
        case "polygamma":
            _need(context, term, integer(x))
            _need(context, term, le(0, x))
    return [k]


def _check_no_pole(context: Context, term: Term, x: Term) -> None:
    if not context.sign(x) & ~POSITIVE:
        return
    form = context.rational.form(x)
    offset = context.ring.offset(form)
    if offset.q != 1 and context.integers.has_form(context.ring.shift(form, -offset)):
        return
    low, high = context.signs.bounds(x)
    top = 0 if high is None else min(0, floor(high))
    if low is None or top - low > 12 or any(context.sign(x - pole) & NULL for pole in range(ceil(low), top + 1)):
        _need(context, term, lt(0, x))


def check_range(context: Context, binder: Term) -> None:
    """Raise unless a sum or product has whole bounds, in order."""
    low, high = binder.args[1:]
    for bound in (low,) if high is OO and binder.op == "Sum" else (low, high):
        check(context, bound)
        _need(context, binder, integer(bound))
    if high is not OO:
        _need(context, binder, le(minus(low, 1), high))


def _check_terms(context: Context, binder: Term) -> None:
    inner, _, body = context.inside(binder)
    try:
        check(inner, body)
    except Unproved:
        indices = context.rational.indices(binder)
        if indices is None and not inner.contradictory():
            raise
        for index in indices or ():
            check(context, body_at(binder, index))
