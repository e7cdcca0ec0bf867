"""Where to split a stuck claim into cases, and on what to induct."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil

from symbayes.kernel.algebra.normal import atoms_within
from symbayes.kernel.build import eq, integer, le, lt, minus, opposite, plus
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NONZERO, NULL
from symbayes.kernel.terms import OO, RELATIONS, TWO, Term, is_symbol, num, subterms, sym
from symbayes.provers.forms import single
from symbayes.provers.reduce import binders
from symbayes.provers.tidy import written


def candidates(context: Context, claim: Term, goal: Term, failures: Sequence[Unproved]) -> list[Term]:
    """Relations that are open here, and whose truth or falsity would let the search go on."""
    found: list[Term] = []
    names = claim.free | context.names
    try:
        for relation in _relations(context, claim, goal, failures):
            usable = relation.free <= names and relation not in found and all(map(context.is_defined, relation.args))
            if usable and not context.is_true(relation) and not context.is_true(opposite(relation)):
                found.append(relation)
            if len(found) == 2:
                break
    except Unproved:
        pass
    return found


def _relations(context: Context, claim: Term, goal: Term, failures: Sequence[Unproved]) -> Iterator[Term]:
    names = claim.free | context.names
    for name in sorted(goal.free & context.names):  # a name that inequalities pin to one value
        if is_symbol(name) and sym(name) not in context.rational.values:
            low, high = context.signs.bounds(sym(name))
            if low is not None and high is not None and context.integers.has(sym(name)) and high - low < 2:
                yield eq(sym(name), low)
    for failure in failures:
        condition = failure.condition
        if condition is goal and goal.op in ("lt", "le", "ne"):  # only a boundary value of an integer can help
            yield from (r for r in _edges(context, goal) if r.op == "eq" and context.integers.has(r.args[0]))
        elif condition and condition.op in RELATIONS - {"eq"} and condition.free <= names:
            yield from _edges(context, condition)
    for node in subterms(goal, bodies=False):
        if node.op in ("data", "sym") and (values := context.integers.choices(node)):
            yield eq(node, values[0])
        elif node.op == "data" and context.integers.has(node) and context.signs.bounds(node) == (0, 1):
            yield eq(node, 0)
    yield from _opaque(context, goal)
    for node in subterms(claim):
        if node.op in ("binomial", "rf", "ff") and node.free <= names | {b.value for b in binders(claim)}:
            x = node.args[0]
            if x.free <= names and context.integers.has(x):
                yield from _edges(context, lt(0, x if node.op == "rf" else plus(x, 1)))
        elif node.op == "pow" and node.args[0].free <= names and node.args[1].op != "num":
            yield from _edges(context, lt(0, node.args[0]))
    for binder in binders(goal):
        if binder.op in ("Sum", "Product") and binder.args[2] is not OO:
            yield from _edges(context, le(*binder.args[1:]))
    for name in sorted(goal.free):
        if is_symbol(name) and context.integers.has(sym(name)):
            low, high = context.signs.bounds(sym(name))
            if low is not None and high is not None and high - low < 6:
                yield eq(sym(name), low)


def _edges(context: Context, condition: Term) -> Iterator[Term]:
    """The cases for a missing condition: best the one boundary value at which it fails."""
    left, right = condition.args
    gap = context.rational.form(right - left)
    for factor in gap.factors:
        term = written(context, single(factor))
        signs = context.signs.of_factor(factor)
        if binders(term):
            for binder in binders(term):
                if binder.op == "Sum" and binder.args[2] is not OO:
                    yield eq(binder.args[2], minus(binder.args[1], 1))
            continue
        if context.integers.has(term) and condition.op != "ne":
            for end in context.signs.bounds(term):
                if end is not None and -3 <= end <= 3 and not context.assume(eq(term, ceil(end))).is_true(condition):
                    yield eq(term, ceil(end))
        if signs & NULL and (signs & NONZERO != NONZERO or condition.op == "ne"):
            if getattr(factor, "term", None) and factor.term.op in ("binomial", "rf", "ff", "pow"):  # type: ignore[union-attr]
                continue
            squares = [node.args[0] for node in subterms(term) if node.op == "pow" and node.args[1] is TWO]
            yield from (eq(base, 0) for base in squares if factor.degree == 2 and signs & NONZERO != NONZERO)
            yield eq(term, 0)
        elif signs & NONZERO == NONZERO:
            yield lt(0, term)


def _opaque(context: Context, goal: Term) -> Iterator[Term]:
    """Cases that let the normal form see into an absolute value, a power of zero, or a binomial."""
    for node in subterms(goal, bodies=False):
        if node.op == "Abs":
            yield le(0, node.args[0])
    if goal.op not in RELATIONS:
        return
    gap = context.ring.add([context.normal.form(goal.args[0]), context.normal.form(goal.args[1]).scaled(-1)], False)
    for atom in atoms_within(gap):
        op, args = atom.term.op, atom.term.args
        if atom.plain and op == "pow":
            yield from _edges(context, lt(0, args[1]))
            yield from _edges(context, lt(0, args[0]))
        elif atom.plain and op in ("binomial", "rf", "ff"):
            yield from _edges(context, lt(0, args[0] + args[1] if op == "rf" else args[0] + 1))
            yield from _edges(context, le(0, args[1]))
    for base in [*gap.powers, *[atom.of[0] for atom in atoms_within(gap) if atom.kind == "power"]]:
        if base.is_sign and base.term.op == "div":
            yield le(0, base.term.args[0])


def inductions(context: Context, goal: Term) -> list[tuple[str, Term]]:
    """Integer names in the upper bounds of stuck sums and products, each with a value to start from."""
    stuck = [binder for binder in binders(goal) if binder.op in ("Sum", "Product") and binder.args[2] is not OO]
    found = []
    holders = [binder.args[2] for binder in stuck] + [binder for binder in binders(goal) if binder.op == "Integral"]
    if goal.op in ("lt", "le"):
        holders += [node.args[1] for node in subterms(goal, bodies=False) if node.op == "pow"]
    for name in dict.fromkeys(name for holder in holders for name in sorted(holder.free)):
        n = sym(name)
        if not is_symbol(name) or n in context.rational.values or not context.holds(integer(n)):
            continue
        starts = [
            f.args[0] if f.op == "le" else plus(f.args[0], 1)
            for f in context.facts
            if f.op in ("le", "lt") and f.args[1] is n
        ]
        starts = [start for start in starts if start.free and name not in start.free and context.holds(integer(start))]
        if (low := context.signs.bounds(n)[0]) is not None:
            starts.append(num(ceil(low)))
        found += [(name, start) for start in starts[:1]]
    return found[:2]


def may_need_two_steps(goal: Term, n: str) -> bool:
    """Only a sum whose terms hold n can have a recurrence of second order."""
    return any(b.op == "Sum" and n in b.args[0].free and "data" not in b.ops for b in binders(goal))
