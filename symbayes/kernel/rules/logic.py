"""Rules of equality and of logic. `l => r` below is the judgement becomes(l, r)."""

from __future__ import annotations

from symbayes.kernel import definedness
from symbayes.kernel.analysis import convergence
from symbayes.kernel.analysis.derivatives import check_smooth_at
from symbayes.kernel.build import eq, integer, le, opposite, plus
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, NONZERO, POSITIVE
from symbayes.kernel.terms import (
    BINDERS,
    MINUS_OO,
    OO,
    PROPOSITIONS,
    RELATIONS,
    Term,
    bind,
    body_at,
    make,
    replace,
    substitute,
    subterms,
    sym,
)
from symbayes.kernel.theorem import Theorem, becomes, premise, require, rule


def step(context: Context, theorem: Theorem) -> tuple[Term, Term]:
    """The two sides of a premise `l => r` or `l = r`; the second is the stronger."""
    claim = premise(context, theorem)
    require(claim.op in ("becomes", "eq"), "a premise is not a step")
    return claim.args[0], claim.args[1]


@rule
def decide(context: Context, claim: Term) -> Term:
    """A proposition whose terms are defined, and which follows by the normal form or by signs."""
    require(claim.op in PROPOSITIONS, claim, " is not a proposition.")
    context.check(claim)
    return claim


@rule
def algebra(context: Context, left: Term, right: Term) -> Term:
    """l => r, if l is defined wherever r is, and the two have one normal form."""
    if not context.normal.equal(left, right):
        raise Unproved("It was not shown that ", eq(left, right), ".")
    if not definedness.ANALYTIC.isdisjoint(left.ops) or not context.is_defined(left):
        definedness.check(context, left, set(subterms(right, bodies=False)))
    return becomes(left, right)


@rule
def chain(context: Context, first: Theorem, *rest: Theorem) -> Term:
    """From a => b and b => c, a => c."""
    start, end = step(context, first)
    for theorem in rest:
        left, right = step(context, theorem)
        require(left is end, "a step begins with ", left, ", but the one before ended with ", end)
        end = right
    return becomes(start, end)


@rule
def rewrite(context: Context, term: Term, *steps: Theorem) -> Term:
    """From steps l => r, t => t with each l replaced by its r, outside the bodies of binders."""
    changes = dict(step(context, theorem) for theorem in steps)
    require(OO not in changes.values() and MINUS_OO not in changes.values(), "infinity is not a value")
    return becomes(term, replace(term, changes.get))


@rule
def under(context: Context, binder: Term, name: str, inner: Theorem, *near: Term) -> Term:
    """From body => new in the binder's range, binder(body) => binder(new).

    For a limit or a derivative the range is given by the strict inequalities `near`, which must hold near its point.
    """
    require(binder.op in BINDERS - {"forall"}, binder, " binds no variable.")
    inside, x, body = context.inside(binder, name)
    for relation in near:
        gap = bind(binder.op, name, relation, *binder.args[1:])
        require(relation.op == "lt" and binder.op in ("Limit", "Derivative"), "only a limit has a neighbourhood")
        if binder.op == "Limit":
            require(convergence.eventually(context, gap, relation), relation, " does not hold eventually.")
        else:
            check_smooth_at(context, bind(binder.op, name, relation.args[1] - relation.args[0], x), binder.args[1])
            context.check(body_at(gap, binder.args[1]))
    whole = binder.op == "Limit" and convergence.runs_over_integers(binder)
    inside = inside.assume(*([integer(x)] if whole else []), *near)
    left, right = step(inside, inner)
    require(left is body, "the step is about ", left, ", not ", body)
    if binder.op == "Limit" and not whole:
        inside.check_defined(right)  # or the new limit might run over the integers alone
    return becomes(binder, bind(binder.op, name, right, *binder.args[1:]))


@rule
def transfer(context: Context, rewriting: Theorem, proof: Theorem) -> Term:
    """From P => Q and Q, P."""
    before, after = step(context, rewriting)
    require(before.op in PROPOSITIONS and after is premise(context, proof), "the proof is of another claim")
    return before


@rule
def symmetric(context: Context, equation: Theorem) -> Term:
    """From l = r, r = l."""
    return make("eq", premise(context, equation, "eq").args[::-1])


@rule
def assumption(context: Context, claim: Term) -> Term:
    """A fact of the context, or a part of one."""
    require(
        any(claim is fact or (fact.op == "and" and claim in fact.args) for fact in context.facts),
        claim,
        " is not assumed.",
    )
    return claim


@rule
def conjunction(context: Context, *parts: Theorem) -> Term:
    """From each part, all of them."""
    claims = tuple(premise(context, part) for part in parts)
    require(all(claim.op in PROPOSITIONS for claim in claims), "a part is not a proposition")
    return make("and", claims)


@rule
def every(context: Context, claim: Term, name: str, proof: Theorem) -> Term:
    """From P at a new integer, P at every index."""
    require(claim.op == "forall", claim, " is not about every index.")
    inside, x, body = context.inside(claim, name)
    require(premise(inside.assume(integer(x)), proof) is body, "the proof is of another claim")
    return claim


@rule
def have(context: Context, lemma: Theorem, proof: Theorem) -> Term:
    """From P, and Q given P, Q."""
    fact = premise(context, lemma)
    require(fact.op in PROPOSITIONS, "a lemma must be a proposition")
    return premise(context.assume(fact), proof)


def _common(branches: list[tuple[Context, Theorem]]) -> Term:
    first, *others = (premise(inside, proof) for inside, proof in branches)
    require(all(claim is first for claim in others), "the cases prove different claims")
    return first


@rule
def split(context: Context, relation: Term, if_so: Theorem, if_not: Theorem) -> Term:
    """From Q given a relation whose sides are defined, and Q given its opposite, Q."""
    require(relation.op in RELATIONS, relation, " is not a relation.")
    for side in relation.args:
        context.check_defined(side)
    return _common([(context.assume(relation), if_so), (context.assume(opposite(relation)), if_not)])


@rule
def cases(context: Context, term: Term, *proofs: Theorem) -> Term:
    """From Q at each value that a fact allows to a term, Q."""
    context.check_defined(term)
    values = context.integers.choices(term)
    require(values and len(values) == len(proofs), "the cases do not cover the values of ", term)
    return _common([(context.assume(eq(term, value)), proof) for value, proof in zip(values, proofs, strict=True)])


@rule
def absurd(context: Context, claim: Term) -> Term:
    """Anything, where there is no point."""
    require(claim.op in PROPOSITIONS or claim.op == "becomes", claim, " is not a claim.")
    require(context.contradictory(), "The assumptions were not shown to contradict.")
    return claim


@rule
def roots(context: Context, claim: Term, squares: Theorem) -> Term:
    """From l^2 = r^2, l = r if the two certainly do not have opposite signs."""
    require(claim.op == "eq" and premise(context, squares) is eq(*[side**2 for side in claim.args]), "not the squares")
    signs = context.sign(claim.args[0]) | context.sign(claim.args[1])
    require(signs & NONZERO in (0, POSITIVE, NEGATIVE), "The signs of the two sides are unknown.")
    return claim


def induction_step(context: Context, claim: Term, n: str, start: Term, m: str, depth: int) -> tuple[Context, Term]:
    """The context and the goal of the step to m + depth."""
    known = tuple(substitute(claim, {n: plus(sym(m), j)}) for j in range(depth))
    after = plus(sym(m), depth)
    facts = (integer(sym(m)), le(start, sym(m)), le(after, sym(n)), make("and", known))
    return context.assume(*facts), substitute(claim, {n: after})


@rule
def induct(context: Context, claim: Term, n: str, start: Term, m: str, advance: Theorem, *bases: Theorem) -> Term:
    """P(n) for an integer n >= start, from P at the first d integers, and P(m + d) given P(m) to P(m + d - 1)."""
    require(claim.op in PROPOSITIONS and bases, "an induction needs a proposition and a base")
    require(m not in context.names | claim.free | start.free | {n}, sym(m), " is not a new name.")
    for condition in (integer(sym(n)), integer(start), le(start, sym(n))):
        context.check(condition)
    for j, base in enumerate(bases):
        require(premise(context, base) is substitute(claim, {n: plus(start, j)}), "the base is of another claim")
    inside, goal = induction_step(context, claim, n, start, m, len(bases))
    require(premise(inside, advance) is goal, "the step is of another claim")
    return claim
