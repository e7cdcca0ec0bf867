"""Signs. Each answer is the set of signs that a quantity may have, at the points of the context where it is defined."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from math import gcd
from typing import TYPE_CHECKING

from flint import fmpq

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.polynomials import Poly
from symbayes.kernel.algebra.ring import Atom, Factor, Form, fraction
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs import functions, linear, nonlinear
from symbayes.kernel.signs.linear import Constraint, Range
from symbayes.kernel.signs.sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    WANTED,
    flipped,
    of_number,
    of_power,
    of_product,
    of_range,
    of_sum,
    settled,
)
from symbayes.kernel.terms import BINDERS, Number, Term

if TYPE_CHECKING:
    from symbayes.kernel.context import Context


class Signs:
    """The facts of a context as constraints on polynomials, and the signs that follow."""

    def __init__(self, context: Context, parent: Signs | None, facts: Iterable[Term]) -> None:
        self.context, self.ring, self.rational = context, context.ring, context.rational
        self.constraints: list[Constraint] = list(parent.constraints) if parent else []
        self.nonzero: set[Factor] = set(parent.nonzero) if parent else set()
        self.absurd: bool = parent.absurd if parent else False
        self._factors: dict[Factor, int] = {}
        self._searched: dict[Factor, int] = {}
        self._ranges: dict[frozenset[tuple[int, int]], Range] = {}
        self._local: dict[Atom, list[Constraint]] = {}
        self._terms: dict[Term, int] = {}
        self._pending = facts
        new = context.names - context.parent.names if context.parent else ()
        self._opened = [name for name in new if name.startswith(functions.OPENED)]

    def digest(self) -> None:
        for fact in self._pending:
            self.constraints += self._read(fact)
            for cache in (self._factors, self._searched, self._ranges, self._local, self._terms):
                cache.clear()
        # A fact that ties a function to its own argument makes their signs depend on each other. They are worked out
        # now, in a fixed order, so that no later answer depends on which question came first.
        if all(fact.size <= 3 for fact in self.context.facts):
            return
        tied = polynomials.variables(m for poly, _ in self.constraints if len(poly) > 2 or 0 not in poly for m in poly)
        atoms = [self.ring.atoms[v] for v in tied]
        names = {atom.term.value for atom in atoms if atom.term.op == "sym"}
        functions_of_names = [atom for atom in atoms if atom.term.args and not names.isdisjoint(atom.free)]
        for atom in sorted(functions_of_names, key=lambda atom: repr(atom.term)):
            if BINDERS.isdisjoint(atom.term.ops):
                self.about(atom)
                for cache in (self._factors, self._searched, self._ranges, self._terms):
                    cache.clear()

    def _read(self, fact: Term) -> list[Constraint]:
        form, ring = self.rational.form, self.ring
        if fact.size == 3 and fact.op in ("lt", "le") and not self.rational.values and (row := self._plain(fact)):
            return [row]
        try:
            if fact.op == "and":
                return [row for part in fact.args for row in self._read(part)]
            if fact.op == "member":
                x, *values = map(form, fact.args)
                if all(value.constant for value in values):
                    low, high = (Form(pick(value.scale for value in values)) for pick in (min, max))
                    return self.rows(ring.sub(x, low), NONNEGATIVE) + self.rows(ring.sub(high, x), NONNEGATIVE)
            if fact.op in WANTED:
                gap = ring.sub(form(fact.args[1]), form(fact.args[0]))
                self.nonzero.update(f for f, n in gap.factors.items() if n < 0 or not WANTED[fact.op] & NULL)
                if gap.constant and not of_number(gap.scale) & WANTED[fact.op]:
                    self.absurd = True
                return self.rows(gap, WANTED[fact.op])
        except Unproved:  # a fact that cannot be used is no danger
            pass
        return []

    def _plain(self, fact: Term) -> Constraint | None:
        """The commonest fact, which compares a name with a name or an integer, needs no normal form."""
        poly: Poly = {}
        for side, term in zip((-1, 1), fact.args, strict=True):
            if term.op == "sym":
                poly[self.ring.atom(term).monomial] = side
            elif type(term.value) is int:
                poly[0] = side * term.value
        if len(poly) != 2:
            return None
        return linear.tightened(
            {m: a for m, a in poly.items() if a}, fact.op == "lt", self.context.integers.has_monomial
        )

    def rows(self, form: Form, signs: int) -> list[Constraint]:
        """Constraints which say that a form has one of the given signs."""
        if signs & NONZERO == NONZERO or form.constant:
            return []
        side = 1 if form.scale > 0 else -1
        kept = {}
        for factor, count in form.factors.items():
            known = self.of_factor(factor) if len(form.factors) > 1 else ANY
            if count % 2 == 0 and (count < 0 or not signs & NULL or not known & NULL):
                continue
            if known in (POSITIVE, NEGATIVE):
                side *= 1 if known == POSITIVE else -1
            else:
                kept[factor] = 2 - count % 2
        if signs == NULL and len(kept) == 1:
            kept = dict.fromkeys(kept, 1)
        poly, whole = self.ring.numerator(Form(fmpq(1), kept)), self.context.integers.has_monomial
        return [
            linear.tightened({m: a * side * direction for m, a in poly.items()}, not signs & NULL, whole)
            for direction, barred in ((1, NEGATIVE), (-1, POSITIVE))
            if not signs & barred
        ]

    def of_term(self, term: Term) -> int:
        if term.op == "num":
            return of_number(term.value)
        signs = self._terms.get(term)
        if signs is None:
            signs = self._structural(term)
            if not settled(signs) and (
                term.op not in ("neg", "mul", "div") or signs & NONZERO == NONZERO or self.nonzero
            ):
                with suppress(Unproved):  # too large to expand, or nowhere defined
                    signs &= self.of_form(self.rational.form(term))
            self._terms[term] = signs
        return signs

    def linear_sign(self, term: Term) -> int:
        """The sign as far as linear arithmetic tells, which is all that can show an equation."""
        try:
            return self.of_form(self.rational.form(term), nonlinear.Search(self, budget=0))
        except Unproved:
            return ANY

    def _structural(self, term: Term) -> int:
        op, args = term.op, term.args
        if op == "neg":
            return flipped(self.of_term(args[0]))
        if op == "mul":
            return reduce(of_product, map(self.of_term, args))
        if op == "div":
            return of_product(self.of_term(args[0]), of_power(self.of_term(args[1]), -1))
        if op == "add":
            signs = NULL
            for arg in args:
                if (signs := of_sum(signs, self.of_term(arg))) == ANY:
                    break
            return signs
        return ANY if op in ("sym", "data", "call") else functions.sign(self.context, term)

    def of_form(self, form: Form, search: nonlinear.Search | None = None) -> int:
        signs, unknown = of_number(form.scale), {}
        doubt = POSITIVE
        for factor, count in form.factors.items():
            found = of_power(self.of_factor(factor, search), count)
            if found & NONZERO == NONZERO:
                unknown[factor], doubt = 1, of_product(doubt, found)
            else:
                signs = of_product(signs, found)
        if len(unknown) > 1 and any(m % polynomials.FIELD > 1 for poly, _ in self.constraints for m in poly):
            doubt &= self._linear(self.ring.numerator(Form(fmpq(1), unknown)))
        return of_product(signs, doubt)

    def of_factor(self, factor: Factor, search: nonlinear.Search | None = None) -> int:
        signs = self._factors.get(factor)
        if signs is None:
            self._factors[factor] = ANY  # a question that leads back to itself learns nothing
            signs = ANY if type(factor) is Atom else self._termwise(factor.poly)
            if not settled(signs):
                signs &= self._linear(factor.poly)
            if signs & NULL and self._is_nonzero(factor):
                signs &= NONZERO
            self._factors[factor] = signs
        if settled(signs) or type(factor) is Atom:
            return signs
        if search:
            return search.sign(factor, signs)
        if factor not in self._searched:
            self._searched[factor] = signs
            self._searched[factor] = nonlinear.Search(self).sign(factor, signs)
        return self._searched[factor]

    def _is_nonzero(self, factor: Factor) -> bool:
        if factor in self.nonzero:
            return True
        if type(factor) is Atom:
            return not self.atom_sign(factor) & NULL
        moving = [monomial for monomial in factor.poly if monomial]  # a primitive multiple of d, plus a remainder
        return gcd(*[factor.poly[m] for m in moving]) > 1 and all(map(self.context.integers.has_monomial, moving))

    def atom_sign(self, atom: Atom) -> int:
        outside = self.outside(atom)
        return outside.atom_sign(atom) if outside else self._structural(atom.term)

    def outside(self, atom: Atom) -> Signs | None:
        """Where to ask about a sum that is not under the binder opened here. Opening it again might never end."""
        parent = self.context.parent
        if parent is None or not self._opened or BINDERS.isdisjoint(atom.term.ops):
            return None
        return parent.signs if atom.free.isdisjoint(self._opened) else None

    def _of_monomial(self, monomial: int) -> int:
        signs = POSITIVE
        for variable, count in polynomials.exponents(monomial):
            signs = of_product(signs, of_power(self.of_factor(self.ring.atoms[variable]), count))
        return signs

    def _termwise(self, poly: Poly) -> int:
        signs = NULL
        for monomial, coefficient in poly.items():
            found = self._of_monomial(monomial)
            if (signs := of_sum(signs, found if coefficient > 0 else flipped(found))) == ANY:
                break
        return signs

    def _linear(self, poly: Poly) -> int:
        return of_range(self.range({m: a for m, a in poly.items() if m}), poly.get(0, 0))

    def range(self, target: Poly) -> Range:
        key = frozenset(target.items())
        found = self._ranges.get(key)
        if found is None:
            self.ring.tick()
            found = self._ranges[key] = linear.bounds(target, self.near(target), self.context.integers.has_monomial)
        return found

    def bounds(self, term: Term) -> tuple[Number | None, Number | None]:
        """Numbers between which a term lies, ends included."""
        form = self.rational.form(term)
        if form.constant:
            return fraction(form.scale), fraction(form.scale)
        if not form.polynomial:
            signs = self.of_form(form)
            return None if signs & NEGATIVE else 0, None if signs & POSITIVE else 0
        poly = self.ring.numerator(form)
        found = self.range({m: a for m, a in poly.items() if m})
        low, high = (None if end is None else (end + poly.get(0, 0)) * fraction(form.scale) for end in found[0:3:2])
        return (low, high) if form.scale > 0 else (high, low)

    def near(self, target: Iterable[int]) -> list[Constraint]:
        """The constraints that a chain of shared monomials ties to these, with what is known of their atoms."""
        reached, rows, unused = [m for m in target if m], [], self.constraints
        seen, atoms = set(reached), list[Atom]()
        for monomial in reached:
            new = [row for row in unused if monomial in row[0]]
            if new:
                unused = [row for row in unused if monomial not in row[0]]
            if monomial % polynomials.FIELD > 1:
                signs = self._of_monomial(monomial)
                new += [
                    ({monomial: side}, not signs & NULL)
                    for side, no in ((1, NEGATIVE), (-1, POSITIVE))
                    if not signs & no
                ]
            elif len(atoms) < 40:
                atom = self.ring.atoms[monomial.bit_length() // polynomials.WIDTH]
                if atom.term.op != "sym":
                    new += self.about(atom)
                    new += functions.comparisons(self.context, atom, atoms)
                    atoms.append(atom)
            rows += new
            for poly, _ in new:
                reached += [m for m in poly if m and m not in seen]
                seen.update(poly)
        holes = [f.poly for f in self.nonzero if f.degree == 1 and f.poly.keys() - {0} <= seen]
        while holes:  # until nothing changes, so that their order does not matter
            before = rows
            for hole in holes:
                rows = [self._sharpened(row, hole) for row in rows]
            if rows == before:
                break
        return rows

    def _sharpened(self, row: Constraint, nonzero: Poly) -> Constraint:
        poly = {m: a for m, a in row[0].items() if a}
        if row[1] or (poly != nonzero and poly != {m: -a for m, a in nonzero.items()}):
            return row
        return linear.tightened(poly, True, self.context.integers.has_monomial)

    def about(self, atom: Atom) -> list[Constraint]:
        """What holds of an atom where it is defined."""
        if outside := self.outside(atom):
            return outside.about(atom)
        rows = self._local.get(atom)
        if rows is None:
            self._local[atom] = []
            rows = [row for fact in self.context.integers.instances(atom.term) for row in self._read(fact)]
            if atom.term.op not in ("sym", "data", "call"):
                rows += self.rows(atom.form, self.atom_sign(atom))
                rows += [row for form, signs in functions.bounds(self.context, atom) for row in self.rows(form, signs)]
            self._local[atom] = rows
        return rows

    def contradictory(self) -> bool:
        rows = self.near(dict.fromkeys(m for poly, _ in self.constraints for m in poly))
        rows += [row for row in self.constraints if not any(row[0])]
        return self.absurd or linear.bounds({}, rows, self.context.integers.has_monomial).empty
