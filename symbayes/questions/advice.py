"""What would mend a claim that was not proved: a missing condition, or the value that the right side should have."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Any

from symbayes.kernel.build import eq
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import BINDERS, ONE, Term, Text, subterms, sym
from symbayes.questions.explanation import listed
from symbayes.questions.ledger import Ledger, ask, question
from symbayes.questions.verdict import Finding, Verdict

_SIMPLE = 6  # operations in a ratio or difference that is worth stating


class Advised(Verdict):
    """A verdict whose advice, which costs a search of its own, is worked out when it is first read."""

    _bare: Verdict
    _request: tuple[dict[str, Any], float | None]

    @cached_property
    def _advice(self) -> Verdict:
        found = ask("advice", *self._request)
        return found if found.status == "proved" else Verdict("undecided", ())

    @cached_property
    def why(self) -> Text:
        return self._bare.why + self._advice.why

    @cached_property
    def provisos(self) -> tuple[Term, ...]:
        return self._advice.provisos

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return self._bare.findings + self._advice.findings


def advised(verdict: Verdict, claim: Term, timeout: float | None) -> Verdict:
    if verdict.status == "proved" or not verdict.statement:
        return verdict
    data = {
        "claim": claim,
        "facts": verdict.conditions,
        "differ": verdict.status == "refuted" and not verdict.undefined,
    }
    lazy = object.__new__(Advised)
    vars(lazy).update(vars(verdict), _bare=verdict, _request=(data, min(timeout or 2.0, 2.0)))
    for name in ("why", "provisos", "findings"):
        del vars(lazy)[name]
    return lazy


@question("advice")
def _advice(ledger: Ledger, claim: Term, facts: tuple[Term, ...], differ: bool) -> Verdict:
    def search() -> tuple[Term, ...]:
        from symbayes.provers.search import provisos

        return provisos(ledger.context(facts), claim)

    if extra := ledger.choose(search):
        ledger.prove(claim, (*facts, *extra))
        verb = "has a value" if claim.args[0] is claim.args[-1] else "holds"
        return Verdict("proved", (f" It {verb} provided that ", *listed(extra), "."), provisos=extra)
    if differ and any(node.op == "pow" and node.args[0] is sym("e") for node in subterms(claim)):
        return Verdict("proved", (" Here e is a free name: write exp(...) for the exponential function.",))
    return Verdict("proved", _mended(ledger, claim, facts) if differ and claim.op == "eq" else ())


def _mended(ledger: Ledger, claim: Term, facts: tuple[Term, ...]) -> Text:
    from symbayes.provers.measures import length
    from symbayes.provers.tidy import tidy

    context, (left, right) = ledger.context(facts), claim.args
    try:
        closes = not BINDERS.isdisjoint(left.ops) and "data" not in left.ops
        value = ledger.evaluate(left, facts, ("In fact,",) if closes else None)
    except Unproved:
        return ()
    said: Text = (" The left side is ", value, ".") if closes and (value.free or value.op != "num") else ()
    with suppress(Unproved):
        other = ledger.evaluate(right, facts)
        ratio, gap = (ledger.choose(lambda t=t: tidy(context, t, always=True)) for t in (value / other, value - other))  # type: ignore[misc]
        if length(ratio) <= min(_SIMPLE, length(gap)) and ratio is not value and value.op != "num":
            ledger.prove(eq(left, ratio * right), facts)
            grows = context.sign(other) == POSITIVE and not context.sign(ratio - ONE) & NEGATIVE
            return (
                *said,
                " The right side is too small by a factor " if grows else " The right side lacks a factor ",
                ratio,
                ".",
            )
        if length(gap) <= _SIMPLE and other.op != "num":
            ledger.prove(eq(left, right + gap), facts)
            return (*said, " The left side less the right is ", gap, ".")
    return said
