"""Rules for derivatives, limits and integrals."""

from __future__ import annotations

from symbayes.kernel.analysis import convergence
from symbayes.kernel.analysis.convergence import INFINITIES, check_proper_range, is_regular, one_sided_limit
from symbayes.kernel.analysis.derivatives import check_smooth, check_smooth_at, derivative
from symbayes.kernel.build import eq, le, lt, ne, negate
from symbayes.kernel.context import Context
from symbayes.kernel.rules.logic import step
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.table import TABLE
from symbayes.kernel.terms import OO, Term, apply, bind, body_at, fresh, substitute, subterms, sym
from symbayes.kernel.theorem import Theorem, becomes, premise, require, rule


@rule
def table(context: Context, name: str, values: tuple[Term, ...], variable: str, *slopes: int) -> Term:
    """An entry of the table, whose conditions hold, differentiated in each of the parameters numbered in `slopes`."""
    require(name in TABLE and len(values) == TABLE[name].size, "the table has no such entry")
    entry, taken = TABLE[name], frozenset().union(*[value.free for value in values])
    require(all(j in entry.analytic for j in slopes), "the entry may not be differentiated in that parameter")
    x, marks = sym(variable), {j: sym(f"#p{j}") for j in slopes}
    require(variable not in taken and not any(n.startswith("#p") for n in (variable, *taken)), "a name is not new")
    for value in values:
        context.check_defined(value)
    for condition in entry.state(x, *values)[2]:
        context.check(condition)
    term, value, _ = entry.state(x, *[marks.get(j, given) for j, given in enumerate(values)])
    for j in slopes:
        term = bind(term.op, x.value, derivative(term.args[0], marks[j].value), *term.args[1:])
        value = derivative(value, marks[j].value)
    return substitute(becomes(term, value), {mark.value: values[j] for j, mark in marks.items()})


@rule
def differentiate(context: Context, term: Term) -> Term:
    """The derivative of a smooth term => what the rules of calculus give."""
    require(term.op == "Derivative", term, " is not a derivative.")
    context.check_defined(term.args[1])
    check_smooth_at(context, term, term.args[1])
    return becomes(term, substitute(derivative(term.args[0], term.value), {term.value: term.args[1]}))


@rule
def limit(context: Context, term: Term, value: Term) -> Term:
    """A limit => a value that equals the level term of its body's expansion."""
    require(term.op == "Limit", term, " is not a limit.")
    context.check_true(eq(convergence.limit(context, term), value))
    return becomes(term, value)


def end_value(context: Context, function: Term, end: Term, side: int) -> Term:
    return (
        body_at(function, end) if is_regular(context, function, end) else one_sided_limit(context, function, end, side)
    )


@rule
def antiderivative(context: Context, integral: Term, name: str, function: Term, value: Term) -> Term:
    """An integral => F(high) - F(low), taken as limits, if F is smooth inside the range with the integrand as slope."""
    require(integral.op == "Integral", integral, " is not an integral.")
    low, high = integral.args[1:]
    inside, _, body = context.inside(integral, name)
    check_smooth(inside, function, frozenset({name}))
    inside.check(eq(body, derivative(function, name)))
    whole = bind("Integral", name, function, low, high)
    if not (is_regular(context, whole, low) and is_regular(context, whole, high)):
        check_proper_range(context, integral)
    top, bottom = end_value(context, whole, high, -1), end_value(context, whole, low, 1)
    require(top not in INFINITIES and bottom not in INFINITIES, integral, " diverges.")
    context.check_true(eq(top - bottom, value))
    return becomes(integral, value)


@rule
def reverse(context: Context, integral: Term) -> Term:
    """An integral => minus the one with its bounds swapped."""
    require(integral.op == "Integral", integral, " is not an integral.")
    return becomes(integral, -bind("Integral", integral.value, integral.args[0], integral.args[2], integral.args[1]))


@rule
def empty(context: Context, integral: Term) -> Term:
    """An integral between equal finite bounds => 0."""
    require(integral.op == "Integral", integral, " is not an integral.")
    context.check(eq(*integral.args[1:]))
    return becomes(integral, integral.args[1] - integral.args[2])


@rule
def change_variable(context: Context, integral: Term, change: Term) -> Term:
    """An integral over x => the one over u, where x is the body of `change`, an integral that gives u's range.

    The body must be smooth and strictly monotone there, and tend to x's bounds at the ends.
    """
    require(integral.op == change.op == "Integral" and change.value not in integral.free, "not a change of variable")
    check_proper_range(context, change)
    inside, u, x = context.inside(change, fresh(change.value, context.names | integral.free | change.free))
    check_smooth(inside, x, frozenset({u.value}))
    slope = derivative(x, u.value)
    inside.check_defined(slope)
    sign = inside.sign(slope)
    require(sign in (POSITIVE, NEGATIVE), x, " was not shown to be monotone.")
    ends = [end_value(context, change, end, side) for end, side in zip(change.args[1:], (1, -1), strict=True)]
    for found, wanted in zip(ends if sign == POSITIVE else ends[::-1], integral.args[1:], strict=True):
        if found in INFINITIES or wanted in INFINITIES:
            require(found is wanted, "the change of variable does not reach ", wanted)
        else:
            context.check(eq(found, wanted))
    body = body_at(integral, x) * (slope if sign == POSITIVE else negate(slope))
    return becomes(integral, bind("Integral", u.value, body, *change.args[1:]))


@rule
def nowhere(context: Context, binder: Term, inner: Theorem) -> Term:
    """A sum or integral over a range that is not empty is undefined, if a part of its body is so throughout."""
    require(binder.op in ("Sum", "Product", "Integral"), binder, " has no range.")
    if binder.op == "Integral":
        check_proper_range(context, binder)
    elif binder.args[2] is not OO:
        context.check(le(*binder.args[1:]))
    inside, _, body = context.inside(binder)
    require(premise(inside, inner, "undefined").args[0] in subterms(body, bodies=False), "the body may be defined")
    return apply("undefined", binder)


@rule
def diverges(context: Context, term: Term, end: Term, side: int, *rewriting: Theorem) -> Term:
    """A limit, derivative, series or integral is undefined, by its body's behaviour on one side of `end`.

    A premise may first give the body another form: a step for the body, in the context `inside` the binder.
    """
    require(term.op in ("Sum", "Integral", "Limit", "Derivative") and side in (1, -1), term, " cannot diverge.")
    subject = term
    if term.op == "Derivative":
        _, x, body = context.inside(term)
        point = term.args[1]
        subject = bind("Limit", x.value, (body - body_at(term, point)) / (x - point), point)
    for theorem in rewriting[:1]:
        require(subject.op != "Limit", "a limit is rewritten by a step of its own")
        inside, x, body = context.inside(term)
        left, right = step(inside, theorem)
        require(left is body or (term.op == "Sum" and left is apply("Abs", body)), "the step is about another term")
        inside.check_defined(right)
        subject = bind(term.op, x.value, right, *term.args[1:])
        if left is not body:  # the terms do not tend to zero
            found = one_sided_limit(context, subject, OO, 1)
            require(term.args[2] is OO and (found is OO or context.holds(lt(0, found))), "the terms may tend to zero")
            return apply("undefined", term)
    if subject.op == "Limit":
        found_limits = convergence.limits(context, subject)
        apart = len(found_limits) == 2 and context.holds(ne(*found_limits))
        require(apart or any(found in INFINITIES for found in found_limits), term, " may exist.")
        return apply("undefined", term)
    low, high = term.args[1:]
    if term.op == "Sum":
        require(end is OO and high is OO, term, " is not a series.")
    else:
        check_proper_range(context, term)
        if end is not (low if side == 1 else high):
            check_proper_range(context, bind("Integral", term.value, term.args[0], low, end))
            check_proper_range(context, bind("Integral", term.value, term.args[0], end, high))
    require(not convergence.summable(context, subject, end, side), term, " converges there.")
    return apply("undefined", term)
