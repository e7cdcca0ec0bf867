"""Whether the joint density has a finite total, when some integral of it has no closed form.

The kernel compares the integrand with a power at each end. If an integral over one unknown diverges for every value
of the others, the total is infinite.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from symbayes.kernel.build import eq, le, lt, opposite
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules.calculus import diverges
from symbayes.kernel.terms import OO, RELATIONS, Term, Text, apply, make
from symbayes.models.bayes import possibility
from symbayes.models.bayes.joint import Joint
from symbayes.models.bayes.plates import Plated, Plates
from symbayes.models.bayes.recognition import total
from symbayes.models.bayes.scope import Scope


class Improper(Exception):
    """The total is infinite, for the reason given, at the `witness`."""

    def __init__(self, scope: Scope, why: Text, witness: dict[str, Any]) -> None:
        self.scope, self.why, self.witness = scope, why, witness


def finish(joint: Joint) -> None:
    """Remove every unknown. Raise `Improper` if the total is infinite, and `Unproved` unless it is certainly finite."""
    try:
        _finish(joint)
    except Improper:
        if doubt := possibility.check(joint) or possibility.check_dropped(joint):
            raise doubt from None
        raise


def _finish(joint: Joint) -> None:
    scope = joint.scope
    left = joint.eliminate()
    for integral, plates in joint.unevaluated:
        if singled := joint.singled.get(Plated(integral, plates)):
            # Other factors may tame the entries that came back, so only a further entry shows a divergence.
            if len(plates) == 1:
                with suppress(Unproved):
                    _refute(scope, integral, plates, lt(singled, plates[0].size))
        elif all(scope.shows(le(*plate[1:]), plates[:depth]) for depth, plate in enumerate(plates)):
            _refute(scope, integral, plates)
    for statement in left:
        with suppress(Unproved), scope.attempt(joint):
            x, kernel, support = joint.kernel(statement)
            _refute(scope, total(kernel or statement.law.density_term(x), x, support), ())
            raise Unproved()  # so that the factors go back for the next unknown
    for statement in left:
        joint.remove(statement, closed=False)
    observed = {joint.setting.owner(name) for name in joint.setting.observed}
    if all(s.law.discrete if s.name in observed else s.law.proper for s in joint.setting.statements):
        return  # with proper priors, the chance of discrete data is at most 1
    for integral, plates in joint.unevaluated:
        try:
            scope.settle(partial(_check_finite, scope, integral, plates), plates)
        except Unproved:
            raise Unproved("It was not shown that the total is finite.") from None


def _check_finite(scope: Scope, integral: Term, plates: Plates) -> None:
    while True:
        try:
            scope.context(plates).check_defined(integral)
        except Unproved as failure:
            if not _learn_sign(scope, failure.condition, plates):
                raise
        else:
            scope.ledger.say("By comparison with a power at each end, ", integral, " is finite.")
            return


def _cases(scope: Scope, condition: Term | None) -> list[Term]:
    """The ways in which the two sides of a condition on known quantities may compare."""
    if condition is None or condition.op not in RELATIONS or scope.moves(condition):
        return []
    left, right = condition.args
    return [eq(left, right), lt(left, right), lt(right, left)]


def _learn_sign(scope: Scope, condition: Term | None, plates: Plates) -> bool:
    """Add what the data say about a condition, and tell whether that was news."""
    before = scope.known
    any(scope.shows(case, plates) for case in _cases(scope, condition))
    return scope.known > before


def _refute(scope: Scope, integral: Term, plates: Plates, where: Term | None = None) -> None:
    """Raise `Improper` if an integral is infinite for every value of the other unknowns, at some allowed point.

    Over plates, `where` is a condition that the point must meet.
    """
    ends = list(zip(integral.args[1:], (1, -1), strict=True)) if integral.op == "Integral" else [(OO, 1)]
    for end, side in ends if integral.op == "Integral" or integral.args[2] is OO else ():
        why: Text = ("The posterior is improper: ", integral, " diverges at ", end)
        failure = _obstacle(scope, integral, end, side, plates)
        while failure and _learn_sign(scope, failure.condition, plates):
            failure = _obstacle(scope, integral, end, side, plates)
        if failure is None:
            raise Improper(scope, (*why, "."), _witness(scope, where))
        for case in [] if plates else _cases(scope, failure.condition):
            if not scope.context().assume(case).contradictory() and not _obstacle(scope, integral, end, side, (), case):
                with suppress(Unproved):
                    raise Improper(scope, (*why, " if ", _plainly(scope, case), "."), _witness(scope, case))


def _plainly(scope: Scope, case: Term) -> Term:
    sides = scope.guess((), lambda guess: tuple(map(guess.neat, case.args)))
    same = all(scope.context().holds(eq(*pair)) for pair in zip(sides, case.args, strict=True))
    return make(case.op, sides) if same else case


def _obstacle(scope: Scope, integral: Term, end: Term, side: int, plates: Plates, *case: Term) -> Unproved | None:
    """What stopped the proof that an integral diverges at an end; None if it was proved."""
    try:
        facts = [*scope.premises(plates), *case]
        theorem = scope.ledger.theorem(facts, lambda context: diverges(context, integral, end, side), None)
    except Unproved as failure:
        return failure
    return None if theorem.claim is apply("undefined", integral) else Unproved()


def _witness(scope: Scope, case: Term | None) -> dict[str, Any]:
    """Values of the free names that satisfy the model's conditions, and the case if there is one."""
    facts = [fact.universal() for fact in scope.assumed if scope.at_data(fact) is not True]
    stated = [scope.values.at(scope.meaning(fact)) for fact in facts if fact is not None]
    claim = (
        eq(0, 1)
        if case is None
        else opposite(make(case.op, tuple(scope.values.at(scope.meaning(side)) for side in case.args)))
    )
    if len(stated) < len(facts) or any(not term.free.isdisjoint(scope.extremes) for term in (claim, *stated)):
        raise Unproved("No point was found at which the total is infinite.")
    return scope.ledger.refute(claim, stated).witness if stated or case else {}
