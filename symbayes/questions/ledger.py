"""The ledger: a question's one procedure both finds a verdict and, later, replays it.

A procedure is a trusted reduction of a question to claims. It takes a ledger and plain data, and gets every
theorem and every guess through the ledger. `Search` finds them and notes them down; `Replay` reads them back from a
certificate and has the kernel check them again.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, TypeVar

from symbayes.kernel import replay
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.kernel.terms import Term, Text
from symbayes.kernel.theorem import Theorem
from symbayes.questions.counterexample import Counterexample, counterexample
from symbayes.questions.verdict import Finding, Verdict

DEFAULT_TIMEOUT = 10.0
Data = TypeVar("Data")  # None, bool, int, str, Fraction, Term, and tuples and str-keyed dicts of these
Procedure = Callable[..., Verdict]
PROCEDURES: dict[str, Procedure] = {}


class Ledger(ABC):
    """What a procedure may ask for. A `title` puts the proof in the derivation; without one it is only checked."""

    def __init__(self, timeout: float | None) -> None:
        if timeout is not None and (not isinstance(timeout, Real) or not timeout > 0):
            raise InputError(f"timeout is a positive number of seconds, or None, not {timeout!r}")
        self.root = Context.empty(timeout)
        self.findings: list[Finding] = []

    @abstractmethod
    def choose(self, search: Callable[[], Data]) -> Data:
        """An untrusted guess, which the procedure must then check. A replay does not run `search`."""

    def context(self, facts: Iterable[Term]) -> Context:
        return self.root.assume(*facts)

    def tick(self) -> None:
        """Keep to the time limit: call this inside any long loop."""
        self.root.ring.tick()

    def say(self, *text: str | Term) -> None:
        self.findings.append(Finding(text))

    def define(self, name: Term, meaning: Term, *text: str | Term) -> None:
        """Have later lines print `name` for `meaning`. Theorems and values keep the meaning."""
        self.findings.append(Finding(text, definition=(name, meaning)))

    def theorem(self, facts: Iterable[Term], search: Callable[[Context], Theorem], title: Text | None) -> Theorem:
        """A theorem under `facts`, from any search. The caller must check that its claim is the one needed."""
        context = self.context(facts)

        def attempt() -> Theorem | tuple[Text, Term | None]:
            try:
                return search(context)
            except Unproved as failure:
                return failure.why, failure.condition

        found = self.choose(attempt)
        if not isinstance(found, Theorem):
            raise Unproved(*found[0], condition=found[1])
        if not (found.context is context if found.claim.op == "fails" else context.extends(found.context)):
            raise InputError("a proof in the certificate rests on other assumptions than the question's")
        if title is not None:
            self.findings.append(Finding(title, found))
        return found

    def prove(self, claim: Term, facts: Iterable[Term], title: Text | None = None) -> Theorem:
        """Prove a proposition, or raise `Unproved`."""
        theorem = self.theorem(facts, lambda context: _provers().prove(context, claim), title)
        _expect(theorem.claim is claim)
        return theorem

    def holds(self, claim: Term, facts: Iterable[Term], title: Text | None = None) -> bool:
        """Whether a proof was found. False says nothing about the claim."""
        try:
            self.prove(claim, facts, title)
        except Unproved:
            return False
        return True

    def evaluate(self, term: Term, facts: Iterable[Term], title: Text | None = None) -> Term:
        """A tidy closed form, proved defined and equal to `term`; or raise `Unproved`. Sums of data may remain."""
        theorem = self.theorem(facts, lambda context: _provers().evaluate(context, term), title)
        _expect(theorem.claim.op == "eq" and theorem.left is term)
        return theorem.right

    def refute(self, claim: Term, facts: Iterable[Term], title: Text | None = None) -> Counterexample:
        """A point that satisfies `facts` and at which the claim is false or undefined; or raise `Unproved`."""
        theorem = self.theorem(facts, lambda context: _provers().refute(context, claim), title)
        _expect(theorem.claim.op == "fails" and theorem.left is claim)
        return counterexample(theorem)

    def decide(self, claim: Term, facts: Iterable[Term], title: Text | None = None) -> Theorem | Counterexample:
        """A proof or a counterexample, whichever there is; or raise `Unproved`."""
        theorem = self.theorem(facts, lambda context: _provers().decide(context, claim), title)
        refuted = theorem.claim.op == "fails"
        _expect((theorem.left if refuted else theorem.claim) is claim)
        return counterexample(theorem) if refuted else theorem


def _provers() -> Any:
    from symbayes.provers import search  # a replay never loads the provers

    return search


def _expect(matches: bool) -> None:
    if not matches:
        raise InputError("a proof in the certificate is of another claim than the question needs")


class Search(Ledger):
    def __init__(self, timeout: float | None = DEFAULT_TIMEOUT) -> None:
        super().__init__(timeout)
        self.entries: list[Any] = []

    def choose(self, search: Callable[[], Data]) -> Data:
        entries, findings = len(self.entries), len(self.findings)
        try:
            found = search()
        finally:  # a search may use the ledger too, but leaves no trace in it
            del self.entries[entries:], self.findings[findings:]
        self.entries.append(found)
        return found


class Replay(Ledger):
    def __init__(self, certificate: Mapping[str, Any], timeout: float | None) -> None:
        super().__init__(timeout)
        self.question, entries = replay.load(self.root, certificate)
        self.entries = iter(entries)

    def choose(self, search: Callable[[], Data]) -> Data:
        for found in self.entries:
            return found  # type: ignore[no-any-return]
        raise InputError("the certificate ends before its proof does")


def question(kind: str) -> Callable[[Procedure], Procedure]:
    """Register `procedure(ledger, **data)` under the name that certificates give it."""

    def register(procedure: Procedure) -> Procedure:
        PROCEDURES[kind] = procedure
        return procedure

    return register


def run(ledger: Ledger, kind: str, data: Mapping[str, Any]) -> Verdict:
    """Run a procedure. A step that it could not prove makes the verdict undecided."""
    try:
        verdict = PROCEDURES[kind](ledger, **data)
    except Unproved as failure:
        verdict = Verdict("undecided", failure.why)
    except OutOfTime:
        verdict = Verdict("undecided", ("The time limit passed before a proof or a counterexample was found.",))
    except RecursionError:
        verdict = Verdict("undecided", ("The expressions grew too deeply nested.",))
    return replace(verdict, findings=tuple(ledger.findings))


def ask(
    kind: str,
    data: Mapping[str, Any],
    timeout: float | None = DEFAULT_TIMEOUT,
    symbols: Mapping[str, Any] | None = None,
) -> Verdict:
    """Find a question's verdict. `symbols` are the caller's own, in which a value comes back."""
    ledger = Search(timeout)
    verdict = run(ledger, kind, data)
    entries = tuple(ledger.entries)

    def record() -> dict[str, Any]:
        return {"kind": kind, "status": verdict.status, **replay.dump(dict(data), entries)}

    return replace(verdict, symbols=symbols or {}, record=record)
