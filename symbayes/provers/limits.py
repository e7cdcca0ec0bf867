"""Limits and derivatives. The kernel computes these; the search only prepares their bodies."""

from __future__ import annotations

from symbayes.kernel.analysis import convergence
from symbayes.kernel.build import integer, lt, plus
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import calculus, logic
from symbayes.kernel.terms import MINUS_OO, OO, Term, bind, body_at, substitute, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.provers.reduce import Reducer, after, binders, chained
from symbayes.provers.tidy import tidy


def derivative(reducer: Reducer, context: Context, term: Term) -> Theorem | None:
    try:
        return calculus.differentiate(context, term).because("differentiate")
    except Unproved:
        _, x, _ = context.inside(term)
        point = term.args[1]
        near = [
            substitute(f, {point.value: x})
            for f in context.facts
            if f.op == "lt" and point.op == "sym" and point.value in f.free
        ]
        step = _prepared(reducer, context, term, near)
        if step is None:
            raise
        return logic.chain(context, step, calculus.differentiate(context, step.right).because("differentiate"))


def limit(reducer: Reducer, context: Context, term: Term) -> Theorem | None:
    step = None
    _, x, body = context.inside(term)
    if inner := [found for found in binders(body) if x.value in found.free]:
        end = term.args[1]
        near = [lt(2, x)] if end is OO else [lt(x, -2)] if end is MINUS_OO else []
        near += [
            lt(plus(found.args[1], 1), x)
            for found in inner
            if end is OO and found.args[1].free and x.value not in found.args[1].free
        ]
        step = _prepared(reducer, context, term, near)
    term = after(step, term)
    try:
        return chained(context, step, _taken(context, term))
    except Unproved:
        if step := step or _prepared(reducer, context, term, [lt(2, x)] if term.args[1] is OO else [], simplify=True):
            return chained(context, step, _taken(context, step.right))
        raise


def _taken(context: Context, term: Term) -> Theorem:
    moving = {node.op for node in subterms(term.args[0]) if term.value in node.free}
    stirling = term.args[1] is OO and moving & {"gamma", "factorial", "beta", "binomial", "rf", "ff"}
    label = "Stirling's formula" if stirling else "compare the leading terms"
    return calculus.limit(context, term, tidy(context, convergence.limit(context, term), always=True)).because(label)


def _prepared(
    reducer: Reducer, context: Context, term: Term, near: list[Term], simplify: bool = False
) -> Theorem | None:
    """The step that closes what is inside, adding to `near` each missing condition that holds near the point."""
    _, x, body = context.inside(term)
    whole = [integer(x)] if term.op == "Limit" and convergence.runs_over_integers(term) else []
    for _ in range(4):
        inner = context.assume(*whole, *near)
        step, failures = reducer.obstacles(inner, body)
        try:
            inner.check_defined(after(step, body))
        except Unproved as failure:
            failures.append(failure)
        wanted = [lt(*f.condition.args) for f in failures if f.condition and f.condition.op in ("lt", "le", "ne")]
        wanted += [lt(*relation.args[::-1]) for relation in wanted]
        new = [
            r
            for r in wanted
            if x.value in r.free
            and r not in near
            and r.free <= inner.names | term.free | {x.value}
            and _holds_near(context, term, x, r)
        ]
        if not new:
            break
        near = [*near, new[0]]
    shorter = tidy(inner, after(step, body))
    if shorter is not after(step, body) and (step or simplify):
        step = chained(inner, step, logic.algebra(inner, after(step, body), shorter))
    return step and logic.under(context, term, x.value, step, *near)


def _holds_near(context: Context, term: Term, x: Term, relation: Term) -> bool:
    at = bind(term.op, x.value, relation, term.args[1])
    try:
        return (
            convergence.eventually(context, at, relation)
            if term.op == "Limit"
            else context.holds(body_at(at, term.args[1]))
        )
    except Unproved:
        return False
