"""The two basic questions: is this claim true, and what is this expression?"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import BINDERS, PROPOSITIONS, Term, subterms
from symbayes.questions import explanation
from symbayes.questions.advice import advised
from symbayes.questions.counterexample import Counterexample
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, ask, question
from symbayes.questions.verdict import Verdict
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show_conditions


def prove(claim: Any, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT) -> Verdict:
    """Prove or refute that, wherever the assumptions hold, the claim's sides are defined and it is true.

    >>> prove("beta(a+1, b)/beta(a, b) = a/(a+b)", assume="a > 0, b > 0").status
    'proved'
    """
    reader = Reader()
    statement, facts = reader.claim(claim), reader.assumptions(assume)
    _check_indices(facts, statement)
    verdict = ask("prove", {"claim": statement, "facts": (*reader.facts, *facts)}, timeout, reader.symbols)
    return advised(verdict, statement, timeout)


def evaluate(expression: Any, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT) -> Verdict:
    """Find an expression's closed form, with its proof.

    >>> evaluate("Integral(z^a*(1-z)^b, (z,0,1))", assume="a > 0, b > 0").value
    beta(a + 1, b + 1)
    """
    reader = Reader()
    term, facts = reader.expression(expression), reader.assumptions(assume)
    _check_indices(facts, term)
    verdict = ask("evaluate", {"term": term, "facts": (*reader.facts, *facts)}, timeout, reader.symbols)
    return advised(verdict, eq(term, term), timeout)


def _check_indices(facts: tuple[Term, ...], subject: Term) -> None:
    """Refuse `x[i] > 0, 1 <= i <= n` for a running index i: it would be about one entry, where all are surely meant."""
    running = {"i", "j", *[node.value for node in subterms(subject) if node.op in BINDERS]} - subject.free
    for name in sorted(running):
        about = [fact for fact in facts if name in fact.free]
        entries = [node for fact in about for node in subterms(fact) if node.op == "data" and name in node.free]
        if entries and (limits := [fact for fact in about if "data" not in fact.ops]):
            raise InputError(
                f"an assumption with the free index {name} holds at every index: "
                f"leave out {', '.join(show_conditions(limits))}, or give the one index that you mean another name"
            )


def consistent(ledger: Ledger, facts: Iterable[Term]) -> Context:
    """The context of the facts, unless they are found to contradict: then anything would be proved."""
    context = ledger.context(facts)
    if any(fact.op not in PROPOSITIONS for fact in context.facts):
        raise InputError("an assumption is not a proposition")
    if context.contradictory():
        needed = list(context.facts)
        for fact in context.facts:
            if ledger.context(other for other in needed if other is not fact).contradictory():
                needed.remove(fact)
        raise InputError(
            "the assumptions contradict each other: nothing satisfies " + ", ".join(show_conditions(needed))
        )
    return context


@question("prove")
def _prove(ledger: Ledger, claim: Term, facts: tuple[Term, ...]) -> Verdict:
    if claim.op not in PROPOSITIONS:
        raise InputError("the claim is not a proposition")
    consistent(ledger, facts)
    asked = Verdict("undecided", (), (claim,), facts)
    try:
        found = ledger.decide(claim, facts, title=())
    except Unproved as failure:
        return replace(asked, why=failure.why)
    if not isinstance(found, Counterexample):
        return replace(asked, status="proved", why=explanation.method(found))
    return _refuted(asked, found)


@question("evaluate")
def _evaluate(ledger: Ledger, term: Term, facts: tuple[Term, ...]) -> Verdict:
    consistent(ledger, facts)
    asked = Verdict("undecided", (), (term,), facts)
    try:
        value = ledger.evaluate(term, facts, title=())
    except Unproved as failure:
        asked = replace(asked, why=failure.why)
        try:
            found = ledger.refute(eq(term, term), facts, title=())
        except Unproved:
            return asked
        return _refuted(asked, found)
    why = explanation.method(*[finding.theorem for finding in ledger.findings if finding.theorem])
    return replace(asked, status="proved", why=why, statement=(eq(term, value),), answer=value)


def _refuted(asked: Verdict, found: Counterexample) -> Verdict:
    return replace(
        asked, status="refuted", why=explanation.failure(found), witness=found.witness, undefined=found.undefined
    )
