"""Whether the joint density has a finite total, when some integral of it has no closed form."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from symbayes.kernel.build import eq, lt, opposite
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules.calculus import diverges
from symbayes.kernel.terms import OO, RELATIONS, Term, Text, apply, make
from symbayes.kernel.theorem import Theorem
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
    scope = joint.scope
    left = joint.eliminate()
    integrals = list(joint.unevaluated)
    for statement in left:
        with suppress(Unproved, _Undo), scope.attempt(joint):
            x, kernel, support = joint.kernel(statement)
            if kernel is not None:
                _refute(scope, total(joint.tidied(kernel, x, ()), x, support), ())
            raise _Undo
    for integral, plates in integrals:
        _refute(scope, integral, plates)
    for statement in left:
        joint.remove(statement, closed=False)
    if _certainly_finite(joint):
        return
    for integral, plates in joint.unevaluated:
        scope.settle(lambda integral=integral, plates=plates: _converges(scope, integral, plates), plates)  # type: ignore[misc]


class _Undo(Unproved):
    """Leaves an attempt without keeping it."""


def _certainly_finite(joint: Joint) -> bool:
    """With proper priors, the chance of discrete data is at most 1."""
    setting = joint.setting
    observed = {setting.owner(name) for name in setting.observed}
    return all(s.law.discrete if s.name in observed else s.law.proper for s in setting.statements)


def _converges(scope: Scope, integral: Term, plates: Plates) -> None:
    try:
        scope.context(plates).check_defined(integral)
    except Unproved as failure:
        if failure.condition is None or scope.moves(failure.condition):
            raise Unproved("It was not shown that ", integral, " is finite.") from None
        _learn_sign(scope, failure.condition, plates)
        raise Unproved(
            integral, " was not shown to be finite: that may need ", failure.condition, ".", condition=failure.condition
        ) from None
    scope.ledger.say("By comparison with a power at each end, ", integral, " is finite.")


def _cases(condition: Term) -> list[Term]:
    left, right = condition.args
    return [eq(left, right), lt(left, right), lt(right, left)]


def _learn_sign(scope: Scope, condition: Term, plates: Plates) -> bool:
    """Add what the data say about the two sides of a condition."""
    before = len(scope.facts) + len(scope.local)
    if condition.op in RELATIONS and not scope.moves(condition):
        any(scope.shows(case, plates) for case in _cases(condition))
    return len(scope.facts) + len(scope.local) > before


def _refute(scope: Scope, integral: Term, plates: Plates) -> None:
    """Raise `Improper` if an integral is infinite for every value of the other unknowns, at some allowed point."""
    if (
        integral.op == "Sum"
        and integral.args[2] is not OO
        or not all(scope.shows(*_filled(plates, d)) for d in range(len(plates)))
    ):
        return
    for end, side in ((integral.args[1], 1), (integral.args[2], -1)) if integral.op == "Integral" else ((OO, 1),):
        why: Text = ("The posterior is improper: ", integral, " diverges at ", end)
        condition = _diverges(scope, integral, end, side, plates)
        while isinstance(condition, Term) and _learn_sign(scope, condition, plates):
            condition = _diverges(scope, integral, end, side, plates)
        if condition is True:
            raise Improper(scope, (*why, "."), _witness(scope, None))
        if isinstance(condition, Term) and condition.op in RELATIONS and not scope.moves(condition) and not plates:
            for case in _cases(condition):
                with suppress(Unproved), scope.attempt():
                    if (
                        scope.context().assume(case).contradictory()
                        or _diverges(scope, integral, end, side, (), case) is not True
                    ):
                        raise _Undo
                    shown = scope.guess((), lambda guess, case=case: make(case.op, tuple(map(guess.neat, case.args))))  # type: ignore[misc]
                    raise Improper(scope, (*why, " if ", shown, "."), _witness(scope, case))


def _filled(plates: Plates, depth: int) -> Plated:
    return Plated(apply("le", *plates[depth][1:]), plates[:depth])


def _diverges(scope: Scope, integral: Term, end: Term, side: int, plates: Plates, *case: Term) -> Term | bool:
    """True if it is proved; otherwise the condition that the proof stopped at, if there is one."""

    def search(context: Context) -> Theorem:
        return diverges(context, integral, end, side)

    try:
        theorem = scope.ledger.theorem([*scope.premises(plates), *case], search, None)
    except Unproved as failure:
        return failure.condition or False
    return theorem.claim is apply("undefined", integral)


def _witness(scope: Scope, case: Term | None) -> dict[str, Any]:
    """Values of the free names that satisfy the model's conditions, and the case if there is one."""
    if (
        scope.extremes
        and case is not None
        or any(fact.universal() is None for fact in scope.assumed if scope.at_data(fact) is not True)
    ):
        raise Unproved("No point was found at which the total is infinite.")
    facts: list[Term] = []
    for fact in scope.assumed:
        if scope.at_data(fact) is not True:
            facts += _at_data(scope, fact)
    claim = eq(0, 1) if case is None else opposite(scope.values.at(scope.meaning(case)))
    return scope.ledger.refute(claim, facts).witness if facts or claim.free else {}


def _at_data(scope: Scope, fact: Plated) -> list[Term]:
    universal = scope.meaning(fact.universal() or fact.term)
    if not universal.free.isdisjoint(scope.arrays) and universal.op == "forall":
        raise Unproved("No point was found at which the total is infinite.")
    return [scope.values.at(universal)]
