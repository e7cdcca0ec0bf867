"""What a context's facts say: which atoms they define, which are integers, and what holds at each index."""

from __future__ import annotations

from itertools import product
from math import prod
from typing import TYPE_CHECKING

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.rational import Rational
from symbayes.kernel.algebra.ring import Atom, Form
from symbayes.kernel.build import integer
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NULL
from symbayes.kernel.terms import OO, Term, body_at, substitute, subterms, sym

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

_SOLVABLE = ("sym", "data", "call", "Sum", "Product", "Integral")


def quantified(fact: Term) -> tuple[list[str], Term]:
    """The names over which a fact holds, and the proposition under them."""
    names = []
    while fact.op == "forall":
        names.append(fact.value)
        fact = fact.args[0]
    return names, fact


def solved(before: Context, fact: Term) -> Rational:
    """The normal form that also uses an equation, if that can be solved for an atom."""
    rational = before.rational
    names, equation = quantified(fact)
    if equation.op != "eq":
        return rational
    ring, values, families = rational.ring, rational.values, rational.families
    try:
        if names:
            left, right = equation.args
            indices = [index.value for index in left.args if index.op == "sym"]
            defines = left.op == "data" and len(indices) == len(left.args) and sorted(indices) == sorted(set(names))
            if (
                not defines
                or left.value in families
                or left.value + "[]" in right.free | rational.canonical(right).free
            ):
                return rational
            return Rational(ring, values, {**families, left.value: (indices, right)})
        for unknown, value in _solutions(before, equation):
            within = (value, rational.canonical(value))
            hidden = unknown.op == "data" and any({"Sum", "Product"} & t.ops and unknown.free <= t.free for t in within)
            if not hidden and not any(unknown in subterms(term) for term in within):
                return Rational(ring, {**values, unknown: value}, families)
    except Unproved:  # a fact that is nowhere defined is left to the check for contradiction
        pass
    return rational


def _solutions(before: Context, equation: Term) -> list[tuple[Term, Term]]:
    """Atoms with the values that an equation gives them; a real symbol is the best one to lose."""
    rational, ring = before.rational, before.ring
    found = [
        (rational.atom(left), right)
        for left, right in (equation.args, equation.args[::-1])
        if left.op in _SOLVABLE and rational.canonical(left) is rational.atom(left)
    ]
    gap = ring.sub(*map(rational.form, equation.args))
    above = [factor for factor, count in gap.factors.items() if count > 0]
    if len(above) > 1:
        above = [factor for factor in above if before.signs.of_factor(factor) & NULL]
    for atom in sorted(above[0].atoms, key=lambda atom: repr(atom.term)) if len(above) == 1 else ():
        rest, slope, *higher = ring.coefficients(above[0].poly, atom)
        if not higher and atom.term.op in _SOLVABLE and (slope.constant or not before.signs.of_form(slope) & NULL):
            found.append((atom.term, ring.term(ring.div(rest, slope).scaled(-1))))
    return sorted(found, key=lambda pair: (pair[0].op != "sym", integer(pair[0]) in before.facts))


class Integers:
    """Which terms are certainly integers, wherever they are defined."""

    def __init__(self, rational: Rational, facts: tuple[Term, ...]) -> None:
        self.rational, self.ring = rational, rational.ring
        self.universal = [quantified(fact) for fact in facts if fact.op == "forall"]
        self.stated = [fact for fact in facts if fact.op in ("integer", "member")]
        self._terms = {fact.args[0] for fact in self.stated if _says_integer(fact)}
        self._forms = [rational.form(fact.args[0]) for fact in self.stated if _says_integer(fact)]
        self._atoms: dict[Atom, bool] = {}
        self._instances: dict[Term, list[Term]] = {}

    def instances(self, atom: Term) -> list[Term]:
        """The facts for every index, at the indices that occur in an atom."""
        if not self.universal or "data" not in atom.ops:
            return []
        found = self._instances.get(atom)
        if found is None:
            self._instances[atom] = found = []
            entries = [node for node in subterms(atom) if node.op == "data"]
            for (names, fact), entry in product(self.universal, entries):
                for pattern in subterms(fact) if entry.value + "[]" in fact.free else ():
                    if pattern.op != "data" or pattern.value != entry.value:
                        continue
                    pairs = zip(pattern.args, entry.args, strict=False)
                    at = {name.value: index for name, index in pairs if name.op == "sym" and name.value in names}
                    usable = all((entry is atom or not index.args) and self.has(index) for index in at.values())
                    if usable and len(at) == len(set(names)) and (instance := substitute(fact, at)) not in found:
                        found.append(instance)
        return found

    def choices(self, term: Term) -> tuple[Term, ...]:
        """The finitely many values that a fact allows to a term, or () if no fact lists them."""
        atom = self.rational.canonical(term)
        for fact in [*self.stated, *self.instances(atom)]:
            if fact.op == "member" and self.rational.canonical(fact.args[0]) is atom:
                return fact.args[1:]
        return ()

    def has(self, term: Term) -> bool:
        op = term.op
        if op == "num":
            return type(term.value) is int
        if not self.stated and not self.universal and term.op in ("sym", "data") and not self.rational.values:
            return False
        if term in self._terms or (op in ("add", "mul", "neg") and all(map(self.has, term.args))):
            return True
        form = self.rational.form(term)
        return self.has_form(form) or any(
            self.has_form(self.ring.add((form, known.scaled(side)))) for known in self._forms for side in (1, -1)
            if not self.has_form(known)
        )  # fmt: skip

    def has_form(self, form: Form) -> bool:
        atoms = list({atom: None for factor in form.factors for atom in factor.atoms})
        if form.powers or not form.polynomial or not all(map(self.has_atom, atoms)):
            return False
        modulus = int(form.scale.q)
        if modulus == 1 or modulus ** len(atoms) > 1000:
            return modulus == 1
        terms = [(a, polynomials.exponents(m)) for m, a in self.ring.numerator(form).items()]
        for residues in product(range(modulus), repeat=len(atoms)):
            at = {atom.variable: residue for atom, residue in zip(atoms, residues, strict=True)}
            if sum(a * prod(pow(at[v], n, modulus) for v, n in powers) for a, powers in terms) % modulus:
                return False
        return True

    def has_monomial(self, monomial: int) -> bool:
        return all(self.has_atom(self.ring.atoms[v]) for v, _ in polynomials.exponents(monomial))

    def has_atom(self, atom: Atom) -> bool:
        known = self._atoms.get(atom)
        if known is None:
            self._atoms[atom] = False
            self._atoms[atom] = known = atom.plain and self._atom_is_integer(atom)
        return known

    def _atom_is_integer(self, atom: Atom) -> bool:
        term = atom.term
        stated = [self.rational.form(fact.args[0]) for fact in self.instances(term) if _says_integer(fact)]
        for form in [*self._forms, *stated]:  # an integer that is the atom, up to sign and an integer
            poly = self.ring.numerator(form) if form.polynomial else {}
            if (
                poly.keys() - {0} == {atom.monomial}
                and abs(form.scale * poly[atom.monomial]) == 1
                and form.scale.q == 1
            ):
                return True
        if term.op in ("gamma", "binomial", "Abs"):
            return all(map(self.has, term.args))
        if term.op in ("Sum", "Product") and term.args[2] is not OO and (self.universal or "data" not in term.ops):
            index = sym(term.value + "'")
            if not any(index.value in fact.free for fact in (term, *self.stated, *self.rational.values)):
                inner = Integers(self.rational, (*self.stated, integer(index)))
                inner.universal = self.universal
                try:
                    return inner.has(body_at(term, index))
                except Unproved:
                    return False
        return False


def _says_integer(fact: Term) -> bool:
    if fact.op == "member":
        return all(value.op == "num" and type(value.value) is int for value in map(_unsigned, fact.args[1:]))
    return fact.op == "integer"


def _unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term
