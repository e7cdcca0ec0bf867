"""The rational normal form: a term as a quotient of polynomials in its other subterms.

Wherever a term is defined, so is every atom of its form, and the two are equal. Signs are decided on this form.
"""

from __future__ import annotations

from contextlib import suppress

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form, Ring, constant
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import (
    BINDERS,
    FUNCTIONS,
    HALF,
    MINUS_OO,
    OO,
    Term,
    apply,
    body_at,
    make,
    num,
    substitute,
    subterms,
    sym,
)

MAX_WRITTEN_OUT = 2_000  # terms of a sum or product whose bounds differ by a number
_ATOMS = {*FUNCTIONS, "sym", "data", "call", "pi", "pow"}


class Arithmetic:
    """What the two normal forms share: sums, products, quotients, whole powers, and ranges of known length."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self._forms: dict[Term, Form] = {}

    def form(self, term: Term) -> Form:
        form = self._forms.get(term)
        if form is None:
            self._forms[term] = form = self._compute(term)
        return form

    def _compute(self, term: Term) -> Form:
        op, args, ring = term.op, term.args, self.ring
        if op == "num":
            return constant(term.value)
        if op == "add":
            return ring.add([self.form(arg) for arg in args])
        if op == "mul":
            return ring.mul([self.form(arg) for arg in args])
        if op == "neg":
            return self.form(args[0]).scaled(-1)
        if op == "div":
            return ring.div(self.form(args[0]), self.form(args[1]))
        if op == "pow" and (count := self.form(args[1]).whole) is not None:
            return ring.power(self.form(args[0]), count)
        if op in ("Sum", "Product") and (indices := self.indices(term)) is not None:
            parts = [self.form(body_at(term, index)) for index in indices]
            return ring.add(parts) if op == "Sum" else ring.mul(parts)
        return self._other(term)

    def indices(self, binder: Term) -> list[Term] | None:
        """Each value of the index, if the range has a known and modest length."""
        low, high = binder.args[1:]
        if high is OO or self.form(low).constant != self.form(high).constant:
            return None
        gap = self.ring.sub(self.form(high), self.form(low)).whole
        if gap is None or not -1 <= gap < MAX_WRITTEN_OUT or gap * binder.size > 200_000:
            return None
        return [num(low.value + j) if low.op == "num" else low + j if j else low for j in range(gap + 1)]

    def _other(self, term: Term) -> Form:
        raise NotImplementedError


class Rational(Arithmetic):
    """`values` maps atoms, and `families` maps names of data, to the terms that a context equates them to."""

    def __init__(self, ring: Ring, values: dict[Term, Term], families: dict[str, tuple[list[str], Term]]) -> None:
        super().__init__(ring)
        self.values, self.families = values, families
        self._binders: dict[Term, Term] = {}

    def canonical(self, term: Term) -> Term:
        return term if term is OO or term is MINUS_OO else self.ring.term(self.form(term))

    def _other(self, term: Term) -> Form:
        atom = self.atom(term)
        value = self.value(atom)
        if value is not None:
            return self.form(value)
        if atom.op in ("Sum", "Product") and atom.args[0].op == "num" and atom.args[0].value == (atom.op != "Sum"):
            return NOUGHT if atom.op == "Sum" else UNITY
        return self.ring.atom(atom).form

    def value(self, atom: Term) -> Term | None:
        if atom.op == "data" and atom.value in self.families:
            names, meaning = self.families[atom.value]
            if len(names) == len(atom.args):
                return substitute(meaning, dict(zip(names, atom.args, strict=True)))
        return self.values.get(atom)

    def atom(self, term: Term) -> Term:
        """The term with canonical arguments, and a canonical name for what it binds."""
        op = term.op
        if op == "sqrt":
            return self.canonical(term.args[0]) ** HALF
        if op == "factorial":
            return apply("gamma", self.canonical(term.args[0] + 1))
        if op in _ATOMS:
            return make(op, tuple(map(self.canonical, term.args)), term.value) if term.args else term
        if op not in BINDERS or op == "forall":
            raise Unproved(term, " is not a real number.")
        if term not in self._binders:
            self._binders[term] = self._binder(term)
        return self._binders[term]

    def _binder(self, term: Term) -> Term:
        op, name = term.op, f"#{_height(term)}"
        known = [term, *self.values, *self.values.values(), *[meaning for _, meaning in self.families.values()]]
        while any(name in other.free for other in known):
            name += "'"
        body = body_at(term, sym(name))
        if op in ("Sum", "Product", "Integral"):  # the others look at the body beyond where it is known to be defined
            with suppress(Unproved):  # the body may be nowhere defined, if the range is empty
                body = self.canonical(body)
        return make(op, (body, *map(self.canonical, term.args[1:])), name)


def _height(term: Term) -> int:
    if BINDERS.isdisjoint(term.ops):
        return 0
    inner = [_height(node.args[0]) + 1 for node in subterms(term, bodies=False) if node.op in BINDERS]
    return max(inner)
