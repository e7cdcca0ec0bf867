"""Whether the data can occur at all. A constant factor drops out of a law, unless it is zero."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from symbayes.kernel.build import ne
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NULL
from symbayes.kernel.terms import ONE, ZERO, Term, subterms
from symbayes.models.bayes.joint import Joint
from symbayes.models.bayes.plates import Plated, Plates, separate
from symbayes.models.bayes.scope import Scope
from symbayes.models.bayes.setting import BadData, Setting
from symbayes.models.bayes.values import as_term


def check(joint: Joint) -> Unproved | None:
    """Refuse data at which a constant factor is zero; otherwise return the doubt about that, if there is one."""
    scope, doubt = joint.scope, None
    if not joint.setting.question.data or not any(s.law.discrete for s in joint.setting.statements):
        return None
    for term, plates in joint.constants:
        part = separate(term, partial(_may_vanish, scope, plates))[0]
        outcome = part is ONE or scope.at_data(Plated(ne(part, 0), plates))
        if isinstance(outcome, dict):
            raise BadData("the data have probability 0 in this model", tuple(outcome.values()))
        if not outcome and _holds_zero(scope, part, plates):
            doubt = Unproved("It was not shown that the data are possible.")
    return doubt


def check_dropped(joint: Joint) -> Unproved | None:
    """Likewise for the parts of the model that were left out because they share no unknown with the question."""
    setting, ledger = joint.setting, joint.scope.ledger
    if not setting.question.data or not setting.dropped:
        return None
    kept, doubt = list(ledger.findings), None
    with suppress(Unproved):
        whole = Joint(Setting(ledger, setting.question, whole=True, parts=True))
        for statement in whole.eliminate():
            whole.remove(statement, closed=False)
        doubt = check(whole)
    ledger.findings[:] = kept
    return doubt


def _may_vanish(scope: Scope, plates: Plates, factor: Term) -> bool:
    """Whether a factor is zero, or holds a chance that may be, to the power of a count."""
    powers = (node for node in subterms(factor) if node.op == "pow" and node.args[1].op != "num")
    return factor is ZERO or any(scope.context(plates, region=False).sign(node.args[0]) & NULL for node in powers)


def _holds_zero(scope: Scope, factor: Term, plates: Plates) -> bool:
    """Whether a power of zero is left under a sum or an integral at the data."""
    try:
        values = scope.values.column(scope.meaning(factor), scope.values.rows(plates))
    except Unproved:
        return False
    terms = (term for term in map(as_term, dict.fromkeys(values)) if {"Sum", "Integral"} & term.ops)
    return any(node.op == "pow" and node.args[0] is ZERO for term in terms for node in subterms(term))
