"""Exact probabilities under a question's assumptions, held in the kernel's normal form."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from symbayes.kernel.algebra.ring import Form, constant, fraction
from symbayes.kernel.build import eq, lt
from symbayes.kernel.definedness import ANALYTIC
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import Number, Term, Text, num, sym
from symbayes.questions.counterexample import Counterexample
from symbayes.questions.ledger import Ledger

Value = TypeVar("Value")
Point = Mapping[str, Fraction]
_TIDY_FACTORS = 200  # a longer product is left as the normal form has it


class Exact:
    """Arithmetic on forms, each of which stands for a term that is known to be defined.

    What could be neither proved nor refuted about a model goes to `doubts`, and nothing is proved while one stands.
    Unless `strict`, formulas are taken as they are: that serves the methods that return an expression and no verdict.
    A search inside `ledger.choose` must make its own `Exact`, since a replay will not have what that one remembers.
    """

    def __init__(self, ledger: Ledger, facts: Iterable[Term], strict: bool = True, point: Point | None = None) -> None:
        self.ledger, self.facts, self.strict, self.point = ledger, tuple(dict.fromkeys(facts)), strict, point
        self.context = ledger.context(self.facts)
        self.ring = self.context.ring
        self.doubts: list[Unproved] = []
        self._known: dict[Hashable, Any] = {}

    def assuming(self, *facts: Term) -> Exact:
        return Exact(self.ledger, (*self.facts, *facts), self.strict)

    def interior(self) -> Exact:
        """Off the boundary of the assumptions. On it, a state may be unreached and its formula undefined."""
        weak = [lt(*fact.args) for fact in self.facts if fact.op == "le"]
        if not weak:
            raise Unproved("The assumptions have no boundary.")
        return self.assuming(*weak)

    def at(self, witness: Point, names: Iterable[str], strict: bool = True) -> Exact:
        """The same at one point. A witness holds every name in the facts, so any other name is free, and is given 1."""
        point = {**dict.fromkeys(sorted(names), Fraction(1)), **witness}
        values = [eq(sym(name), value) for name, value in point.items() if isinstance(value, Fraction)]
        return Exact(self.ledger, values, strict, point)

    def place(self, names: Container[str]) -> Text:
        """The start of a sentence: `At a = 1 and b = 2, `."""
        values = [eq(sym(name), value) for name, value in sorted((self.point or {}).items()) if name in names]
        return ("At ", *listed(values), ", ") if values else ()

    def once(self, key: Hashable, work: Callable[[], Value]) -> Value:
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]  # type: ignore[no-any-return]

    def form(self, value: Term | Number) -> Form:
        return self.context.normal.form(value) if isinstance(value, Term) else constant(value)

    def solved(self, term: Term) -> Term:
        """The term, with any integral, limit or derivative in it worked out."""
        return (
            term if ANALYTIC.isdisjoint(term.ops) else self.once(term, lambda: self.ledger.evaluate(term, self.facts))
        )

    def term(self, form: Form) -> Term:
        """A readable term for a form. The guess is checked, since a form may have poles that its term had not."""
        if form.constant:
            return num(fraction(form.scale))
        return self.once(("term", form.key), lambda: self._checked_term(form))

    def _checked_term(self, form: Form) -> Term:
        def tidied() -> Term:
            from symbayes.provers.tidy import tidy

            return tidy(self.context, term)

        term = self.ring.term(form)
        if len(form.factors) <= _TIDY_FACTORS and self.same(self.form(guess := self.ledger.choose(tidied)), form):
            term = guess
        if self.strict and not self.context.is_defined(term):
            self.ledger.prove(eq(term, term), self.facts)
        return term

    def same(self, left: Form, right: Form) -> bool:
        """Whether the two are identically equal. False says nothing."""
        if left.scale == right.scale and left.factors == right.factors and not left.powers and not right.powers:
            return True
        return not self.ring.add((left, right.scaled(-1)), False).scale

    def counterexample(self, claim: Term, *facts: Term) -> Point | None:
        """A point at which the claim fails, or None if it holds; `Unproved` if neither is found."""
        if self.context.assume(*facts).holds(claim):
            return None
        found = self.ledger.decide(claim, (*self.facts, *facts))
        return found.witness if isinstance(found, Counterexample) else None

    def difference(self, left: Form, right: Form) -> Point | None:
        """A point at which two values differ, or None if they are equal; `Unproved` if neither is found."""
        if self.same(left, right):
            return None
        return self.counterexample(eq(self.term(left), self.term(right)))

    def require(self, claim: Term, complaint: str, *facts: Term) -> None:
        """Something that a model needs in order to be a law at all. `InputError` if it fails."""
        try:
            point = self.counterexample(claim, *facts) if self.strict or not claim.free else None
        except Unproved:
            self.doubts.append(Unproved("It could not be shown that ", claim, ".", condition=claim))
            return
        if point is not None:
            point = {name: value for name, value in {**(self.point or {}), **point}.items() if name in claim.free}
            raise InputError(complaint + at_point(point))

    def settle(self) -> None:
        """Call this before anything is declared proved."""
        if self.doubts:
            raise self.doubts[0]

    def attempt(self, proof: Callable[[], object]) -> bool:
        """Whether a proof went through. One that did not leaves nothing in the derivation."""
        mark = len(self.ledger.findings)
        try:
            proof()
        except Unproved:
            del self.ledger.findings[mark:]
            return False
        return True

    def quietly(self, work: Callable[[], Value]) -> Value:
        """Do something that is checked, but not shown."""
        mark = len(self.ledger.findings)
        try:
            return work()
        finally:
            del self.ledger.findings[mark:]


def complement(chance: Term) -> Term:
    return num(1 - chance.value) if chance.op == "num" else 1 - chance


def in_pairs(operation: Callable[[Value, Value], Value], items: list[Value]) -> Value:
    """Combine neighbours, round by round, so that large numbers meet only a few times."""
    while len(items) > 1:
        items = [*map(operation, items[::2], items[1::2]), *items[len(items) - len(items) % 2 :]]
    return items[0]


def at_point(point: Point) -> str:
    if not point:
        return ""
    values = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
    return f" when {values}: rule that out with an assumption"


def listed(items: Iterable[str | Term | Text], last: str = " and ") -> Text:
    """The items with commas between them."""
    parts = [item if isinstance(item, tuple) else (item,) for item in items]
    gaps = ["", *[", "] * (len(parts) - 2), last]
    return tuple(piece for gap, part in zip(gaps, parts, strict=False) for piece in (gap, *part) if piece != "")
