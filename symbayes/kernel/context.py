"""A context: a set of points, given by facts. Ask it only "is this certainly so?", and never negate its answer."""

from __future__ import annotations

from functools import cached_property

from symbayes.kernel import definedness
from symbayes.kernel.algebra.normal import Normal
from symbayes.kernel.algebra.rational import Rational
from symbayes.kernel.algebra.ring import Ring
from symbayes.kernel.build import integer, le, lt
from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import closed_sign
from symbayes.kernel.facts import Integers, quantified, solved
from symbayes.kernel.signs.oracle import Signs
from symbayes.kernel.signs.sets import ANY, NULL, WANTED, settled
from symbayes.kernel.terms import MINUS_OO, ONE, OO, ZERO, Term, body_at, fresh, substitute, sym


class Context:
    """The points at which each of `facts` is defined and true. Contexts with one root share their work."""

    def __init__(self, ring: Ring, parent: Context | None, facts: tuple[Term, ...]) -> None:
        self.ring, self.parent, self.facts = ring, parent, facts
        self.added = facts[len(parent.facts) :] if parent else facts
        self.names: frozenset[str] = frozenset().union(parent.names if parent else (), *[f.free for f in self.added])
        self.defined: set[Term] = set()
        self.limits: dict[tuple[Term, Term, int], Term] = {}
        self._fact_set = frozenset(facts)
        self._family: dict[tuple[Term, ...], Context] = parent._family if parent else {facts: self}
        self.root: Context = parent.root if parent else self
        self._signs: Signs | None = None

    @classmethod
    def empty(cls, timeout: float | None = None) -> Context:
        return cls(Ring(timeout), None, ())

    def assume(self, *facts: Term) -> Context:
        together = (*self.facts, *[fact for fact in dict.fromkeys(facts) if fact not in self._fact_set])
        if together not in self._family:
            self._family[together] = Context(self.ring, self, together)
        return self._family[together]

    def extends(self, other: Context) -> bool:
        return other is self or other._fact_set <= self._fact_set

    def inside(self, binder: Term, name: str | None = None) -> tuple[Context, Term, Term]:
        """The context under a binder, with its variable and its body. The variable is new to this context."""
        taken = self.names | binder.free
        x = sym(fresh(binder.value, taken) if name is None else name)
        if x.value in taken:
            raise Unproved(x, " is not a new name.")
        facts = []
        if binder.op in ("Sum", "Product"):
            low, high = binder.args[1:]
            facts = [integer(x), le(low, x), *([] if high is OO else [le(x, high)])]
        elif binder.op == "Integral":
            low, high = binder.args[1:]
            facts = [*([] if low is MINUS_OO else [lt(low, x)]), *([] if high is OO else [lt(x, high)])]
            if len(facts) == 2:
                self.check(le(low, high))
            elif low is OO or high is MINUS_OO:
                raise Unproved("The bounds of ", binder, " are reversed.")
        return self.assume(*facts), x, body_at(binder, x)

    @cached_property
    def rational(self) -> Rational:
        if self.parent is None:
            return Rational(self.ring, {}, {})
        before, rational, pending = self.parent, self.parent.rational, list[Term]()
        for fact in self.added:
            if quantified(fact)[1].op == "eq":
                before, pending = before.assume(*pending), []
                rational = solved(before, fact)
            pending.append(fact)
        return rational

    @cached_property
    def integers(self) -> Integers:
        parent = self.parent
        if parent and parent.rational is self.rational and all(fact.op in WANTED for fact in self.added):
            return parent.integers
        return Integers(self.rational, self.facts)

    @property
    def signs(self) -> Signs:
        if self._signs is None:
            if self.parent and self.parent.rational is self.rational and self.parent.facts:
                self._signs = Signs(self, self.parent.signs, self.added)
            else:
                self._signs = Signs(self, None, self.facts)
            try:
                self._signs.digest()
            except BaseException:
                self._signs = None
                raise
        return self._signs

    @cached_property
    def normal(self) -> Normal:
        return Normal(self)

    def sign(self, term: Term) -> int:
        """The signs that a term may have where it is defined."""
        return self.signs.of_term(term)

    def check_defined(self, term: Term) -> None:
        definedness.check(self, term)

    def is_defined(self, term: Term) -> bool:
        try:
            definedness.check(self, term)
        except Unproved:
            return False
        return True

    def holds(self, claim: Term) -> bool:
        try:
            self.check(claim)
        except Unproved:
            return False
        return True

    def check(self, claim: Term) -> None:
        """Raise unless a proposition is certainly defined and true."""
        if claim in self._fact_set:
            return
        if claim.op == "and":
            for part in claim.args:
                self.check(part)
        elif claim.op == "forall":
            inner, x, body = self.inside(claim)
            inner.assume(integer(x)).check(body)
        else:
            for side in claim.args:
                definedness.check(self, side)
            self.check_true(claim)

    def check_true(self, claim: Term) -> None:
        """Raise unless a proposition is true wherever its terms are defined."""
        if not self.is_true(claim):
            raise Unproved("It was not shown that ", claim, ".", condition=claim)

    def is_true(self, claim: Term) -> bool:
        if claim.op == "integer":
            return self.integers.has(claim.args[0])
        if claim.op == "member":
            x, *values = claim.args
            return all(any(self.normal.equal(v, w) for w in values) for v in self.integers.choices(x) or (x,))
        if claim.op not in WANTED:
            return False
        left, right = claim.args
        if claim.op == "eq" and self.normal.equal(left, right):
            return True
        gap = right if left is ZERO else -left if right is ZERO else right - left
        signs = ANY if gap.free else closed_sign(gap, self.ring.tick)
        if not settled(signs):
            signs = self.signs.linear_sign(gap) if claim.op == "eq" else self.sign(gap)
        return not signs & ~WANTED[claim.op] or (
            claim.op == "le" and bool(signs & NULL) and self.normal.equal(left, right)
        )

    def contradictory(self) -> bool:
        """Whether there is certainly no point."""
        samples = [substitute(body, dict.fromkeys(names, ONE)) for names, body in map(quantified, self.facts) if names]
        context = self.assume(*samples) if samples else self
        try:
            return context.signs.contradictory() or any(map(context._denies, context.facts))
        except Unproved:
            return False

    def _denies(self, fact: Term) -> bool:
        if fact.op == "integer":
            value = self.rational.form(fact.args[0])
            return value.constant and value.whole is None
        if fact.op == "member":
            return all(not self.sign(fact.args[0] - value) & NULL for value in fact.args[1:])
        if fact.op in ("lt", "le") and fact.size < 5:  # a plain bound, which linear arithmetic has seen
            return False
        return fact.op in WANTED and not self.sign(fact.args[1] - fact.args[0]) & WANTED[fact.op]
