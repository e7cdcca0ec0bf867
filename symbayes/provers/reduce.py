"""Rewriting a term, innermost first, until its sums, products, integrals, limits and derivatives are gone or stuck."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from symbayes.kernel.algebra.ring import Atom, Form
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic, ranges
from symbayes.kernel.terms import BINDERS, OO, Term, outer_args
from symbayes.kernel.theorem import Theorem

Method = Callable[["Reducer", Context, Term], Theorem | None]
_MAX_DEPTH = 14


def binders(term: Term) -> list[Term]:
    """The outermost binders of a term."""
    if BINDERS.isdisjoint(term.ops):
        return []
    if term.op in BINDERS:
        return [term]
    return list(dict.fromkeys(found for arg in outer_args(term) for found in binders(arg)))


def _of_data(binder: Term) -> bool:
    return binder.op == "Sum" and "data" in binder.ops and binder.args[2] is not OO


def chained(context: Context, *steps: Theorem | None) -> Theorem | None:
    taken = [step for step in steps if step is not None]
    return logic.chain(context, *taken) if len(taken) > 1 else taken[0] if taken else None


def rewritten(context: Context, term: Term, steps: Iterable[Theorem | None]) -> Theorem | None:
    taken = [step for step in steps if step is not None]
    if len(taken) == 1 and taken[0].left is term and taken[0].claim.op == "becomes":
        return taken[0]
    return logic.rewrite(context, term, *taken) if taken else None


def after(step: Theorem | None, term: Term) -> Term:
    return term if step is None else step.right


class Body:
    """A binder, opened: the context under it, its variable, and its body's normal form."""

    def __init__(self, context: Context, binder: Term) -> None:
        self.outer, self.binder, self.ring = context, binder, context.ring
        self.context, self.x, self.term = context.inside(binder)
        self.name: str = self.x.value
        self.low, self.high = binder.args[1], binder.args[-1]
        self.atom: Atom = self.ring.atom(self.x)

    @property
    def form(self) -> Form:
        return self.context.normal.form(self.term)

    def becomes(self, body: Term, label: str = "") -> Theorem | None:
        """The step that gives the binder an equal body."""
        if body is self.term and self.name == self.binder.value:
            return None
        inner = logic.algebra(self.context, self.term, body).because(label)
        return logic.under(self.outer, self.binder, self.name, inner)

    def splits(self, parts: Sequence[tuple[Term, Term]], label: str, how: str = "") -> Theorem:
        """The step to a combination of binders, from pairs (constant, new body)."""
        first = self.becomes(ranges.combination(tuple(parts)), how)
        second = ranges.linear(self.outer, after(first, self.binder), tuple(parts))
        second = second if second.left is second.right else second.because(label)
        return second if first is None else logic.chain(self.outer, first, second)


class Reducer:
    """`methods` gives the search for each kind of binder, and `equate` proves the equations that a method needs."""

    def __init__(self, methods: dict[str, Method], equate: Callable[[Context, Term], Theorem]) -> None:
        self.methods, self.equate = methods, equate
        self._closed: dict[tuple[Context, Term], Theorem | None] = {}
        self._within: dict[tuple[Context, Term], list[Unproved]] = {}
        self._met: list[Unproved] = []
        self.enclosing: list[str] = []  # the kinds of the binders that are being closed, outermost first
        self.substitutions = 0  # changes of variable under way

    def reduce(self, context: Context, term: Term) -> Theorem | None:
        return rewritten(context, term, [self.close(context, binder) for binder in binders(term)])

    def obstacles(self, context: Context, term: Term) -> tuple[Theorem | None, list[Unproved]]:
        """The reduction, with each failure that was met on the way."""
        start = len(self._met)
        step = self.reduce(context, term)
        return step, self._met[start:]

    def final(self, context: Context, binder: Term) -> None:
        """Mark a binder as being in its simplest form."""
        self._closed.setdefault((context, binder), None)

    def close(self, context: Context, binder: Term) -> Theorem | None:
        key = (context, binder)
        if key in self._closed:
            self._met += self._within.get(key, ())
            return self._closed[key]
        if len(self.enclosing) >= _MAX_DEPTH or binder.op not in self.methods:
            return None
        self._closed[key], start = None, len(self._met)
        self.enclosing.append(binder.op)
        try:
            self._closed[key] = self._close(context, binder)
        finally:
            self.enclosing.pop()
        self._within[key] = self._met[start:]
        return self._closed[key]

    def _close(self, context: Context, binder: Term) -> Theorem | None:
        steps = [rewritten(context, binder, [self.close(context, b) for end in binder.args[1:] for b in binders(end)])]
        try:
            term = after(steps[0], binder)
            running = term.op == "Product" and all(b.args[0].op == "data" for b in binders(term.args[0]))
            if len(term.args) == 3 and not running and not BINDERS.isdisjoint(term.args[0].ops):
                inner, x, body = context.inside(term)
                if step := self.reduce(inner, body):
                    steps.append(logic.under(context, term, x.value, step))
                    term = steps[-1].right  # type: ignore[union-attr]
            if step := self.methods[binder.op](self, context, term):
                steps += [step, self.reduce(context, step.right)]
        except Unproved as failure:
            self._met.append(failure)
        return chained(context, *steps)

    def solved(self, context: Context, step: Theorem) -> Theorem:
        """A step with what follows it, if that leaves no binder of the kind that it began with."""
        rest, failures = self.obstacles(context, step.right)
        kinds = (step.left.op, "Limit")
        left = [b for b in binders(after(rest, step.right)) if b.op in kinds and not _of_data(b)]
        if rest is None or any(b.op != "Sum" or (b.args[2] is OO) == (step.left.args[2] is OO) for b in left):
            raise next((failure for failure in failures if failure.condition), Unproved())
        return logic.chain(context, step, rest)

    def first(self, attempts: Iterable[Callable[[], Theorem | None]], binder: Term) -> Theorem:
        """The first attempt that works. Of the failures, one that names a missing condition is the most useful."""
        needed = None
        for attempt in attempts:
            start = len(self._met)
            try:
                if step := attempt():
                    return step
            except Unproved as error:
                del self._met[start:]
                if needed is None and error.condition and error.condition.op != "eq" and error.condition.free:
                    needed = error.condition
        hint = (
            (": the method that fits needs ", needed, ", which was not shown.")
            if needed and needed.free <= binder.free
            else (".",)
        )
        raise Unproved("No closed form was found for ", binder, *hint, condition=needed)
