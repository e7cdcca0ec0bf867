"""Factored rational functions, with powers to any exponent: the arithmetic under both normal forms."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from math import comb, gcd, lcm
from time import monotonic
from typing import Any

from flint import fmpq

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.polynomials import MAX_DEGREE, MAX_TERMS, WIDTH, Poly
from symbayes.kernel.errors import OutOfTime, TooLarge, Unproved
from symbayes.kernel.terms import ONE, Number, Term, apply, make, num

MAX_NUMBER_BITS = 4_000_000


class Factor:
    """A primitive polynomial in atoms, with a positive leading coefficient, irreducible unless it is very large.

    It is `plain` if its atoms are independent variables: nothing is known of them but what a context says.
    """

    __slots__ = ("poly", "atoms", "degree", "plain", "index", "term", "free")

    def __init__(self, poly: Poly, atoms: tuple[Atom, ...], index: int) -> None:
        self.poly, self.atoms, self.index = poly, atoms, index
        self.degree = polynomials.degree(poly)
        self.plain: bool = all(atom.plain for atom in atoms)
        self.free: frozenset[str] = frozenset().union(*[atom.free for atom in atoms])
        self.term: Term | None = None


class Atom(Factor):
    """A variable. Its `kind` is plain, power, gamma, log or function, and `of` holds what it is a function of."""

    __slots__ = ("kind", "of", "variable", "monomial", "form")
    term: Term

    def __init__(self, term: Term, kind: str, of: Any, variable: int, index: int) -> None:
        self.term, self.kind, self.of, self.variable, self.index = term, kind, of, variable, index
        self.monomial = 1 << variable * WIDTH
        self.poly, self.atoms, self.degree = {self.monomial: 1}, (self,), 1
        self.plain, self.free = kind == "plain", term.free
        self.form = Form(_UNIT, {}, dict([of])) if kind == "power" else Form(_UNIT, {self: 1})


class Base:
    """A nonnegative quantity that is raised to powers: `value` is its first power, and None for e.

    A sign is held as the square root of a base whose value is 1, with the sign itself as its `term`.
    """

    __slots__ = ("term", "value", "is_sign", "index")

    def __init__(self, term: Term, value: Form | None, index: int, is_sign: bool) -> None:
        self.term, self.value, self.index, self.is_sign = term, value, index, is_sign


_UNIT = fmpq(1)
_EMPTY: dict[Any, Any] = {}
_ONE: Poly = {0: 1}


class Form:
    """`scale * product of factor^n * product of base^exponent`. An exponent's constant part lies in [0, 1)."""

    __slots__ = ("scale", "factors", "powers", "_key", "top", "term")

    def __init__(self, scale: fmpq, factors: dict[Factor, int] = _EMPTY, powers: dict[Base, Form] = _EMPTY) -> None:
        self.scale, self.factors, self.powers = scale, factors, powers
        self._key: Hashable = None
        self.top: Poly | None = None
        self.term: Term | None = None

    @property
    def key(self) -> Hashable:
        if self._key is None:
            powers = frozenset([(base, exponent.key) for base, exponent in self.powers.items()])
            self._key = (int(self.scale.p), int(self.scale.q), frozenset(self.factors.items()), powers)
        return self._key

    @property
    def constant(self) -> bool:
        return not self.factors and not self.powers

    @property
    def whole(self) -> int | None:
        """The value, if this is an integer constant."""
        return int(self.scale.p) if not self.factors and not self.powers and self.scale.q == 1 else None

    @property
    def plain(self) -> bool:
        return not self.powers and all(factor.plain for factor in self.factors)

    @property
    def polynomial(self) -> bool:
        return all(count > 0 for count in self.factors.values())

    def scaled(self, by: fmpq | int) -> Form:
        return self if by == 1 else Form(self.scale * by, self.factors, self.powers) if by else NOUGHT


NOUGHT, UNITY = Form(fmpq(0)), Form(_UNIT)


def constant(value: Number) -> Form:
    return Form(fmpq(value) if isinstance(value, int) else fmpq(value.numerator, value.denominator))


def fraction(value: fmpq) -> Number:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


class Ring:
    """One question's atoms, factors and clock."""

    def __init__(self, timeout: float | None) -> None:
        self.deadline = float("inf") if timeout is None else monotonic() + timeout
        self.atoms: list[Atom] = []
        self._named: dict[Hashable, Any] = {}
        self._factorisations: dict[frozenset[tuple[int, int]], Form] = {}
        self._shifts: dict[Hashable, Form] = {}
        self._power_fields = 0

    def tick(self) -> None:
        if monotonic() > self.deadline:
            raise OutOfTime

    def atom(self, term: Term, kind: str = "plain", of: Any = None, key: Hashable = None) -> Atom:
        """The atom for a term; `key` names it where the term alone does not."""
        atom: Atom | None = self._named.get(key or term)
        if atom is None:
            self._named[key or term] = atom = Atom(term, kind, of, len(self.atoms), len(self._named))
            self._named[frozenset(atom.poly.items())] = atom
            self.atoms.append(atom)
            if kind == "power":
                self._power_fields |= atom.monomial * polynomials.FIELD
        return atom

    def base(self, key: Hashable, term: Term, value: Form | None, is_sign: bool = False) -> Base:
        base: Base | None = self._named.get(("base", key))
        if base is None:
            self._named["base", key] = base = Base(term, value, len(self._named), is_sign)
        return base

    def mul(self, forms: Iterable[Form]) -> Form:
        scale = _UNIT
        factors: dict[Factor, int] = {}
        exponents: dict[Base, list[Form]] = {}
        for form in forms:
            if form.scale is not _UNIT:
                scale *= form.scale
                if scale.height_bits() > MAX_NUMBER_BITS:
                    raise TooLarge("A number would pass the limit of size.")
            for factor, count in form.factors.items():
                if total := factors.get(factor, 0) + count:
                    factors[factor] = total
                else:
                    del factors[factor]
            if form.powers:
                for base, exponent in form.powers.items():
                    exponents.setdefault(base, []).append(exponent)
        if not scale:
            return NOUGHT
        if not exponents:
            return Form(scale, factors)
        product = Form(scale, factors, {base: found[0] for base, found in exponents.items() if len(found) == 1})
        merged = [self.raised(base, self.add(found)) for base, found in exponents.items() if len(found) > 1]
        return self.mul([product, *merged]) if merged else product

    def power(self, form: Form, count: int) -> Form:
        if count == 1:
            return form
        if count == 0:
            return UNITY
        if form.scale is _UNIT and not form.powers:
            return Form(_UNIT, {factor: n * count for factor, n in form.factors.items()})
        if not form.scale and count < 0:
            raise Unproved("There is a division by zero.")
        if (form.scale.height_bits() - 1) * abs(count) > MAX_NUMBER_BITS:
            raise TooLarge("A number would pass the limit of size.")
        scale = form.scale ** (count if form.scale.height_bits() > 1 else 2 + count % 2)
        result = Form(scale, {factor: n * count for factor, n in form.factors.items()})
        if not form.powers:
            return result
        return self.mul([result, *[self.raised(base, e.scaled(count)) for base, e in form.powers.items()]])

    def div(self, top: Form, bottom: Form) -> Form:
        return self.mul((top, self.power(bottom, -1)))

    def sub(self, left: Form, right: Form) -> Form:
        return self.add((left, right.scaled(-1)))

    def shift(self, form: Form, by: fmpq | int) -> Form:
        if not by or form.constant:
            return Form(form.scale + by) if by else form
        key = (form.key, by if type(by) is int else str(by))
        shifted = self._shifts.get(key)
        if shifted is None:
            self._shifts[key] = shifted = self.add((form, Form(fmpq(by))))
        return shifted

    def raised(self, base: Base, exponent: Form) -> Form:
        """base^exponent, with the exponent's whole part taken out."""
        whole = 0 if base.value is None else int(self.offset(exponent).floor())
        exponent = self.shift(exponent, -whole)
        rest = Form(_UNIT, _EMPTY, {base: exponent}) if exponent.scale else UNITY
        return self.mul((self.power(base.value, whole), rest)) if whole and base.value else rest

    def offset(self, form: Form) -> fmpq:
        """The constant part, chosen so that adding a number to the form adds the same to it."""
        if form.constant:
            return form.scale
        lead, size = 0, 1
        top = self.numerator(form)
        for factor, count in form.factors.items():
            if count < 0:
                if -count * factor.degree > MAX_DEGREE:
                    raise TooLarge("A degree would pass the limit of size.")
                monomial = max(factor.poly)
                lead, size = lead - count * monomial, size * factor.poly[monomial] ** -count
        return form.scale * top.get(lead, 0) / size

    def numerator(self, form: Form) -> Poly:
        """The expanded product of everything but the scale and the denominator."""
        if form.top is None and not form.powers and list(form.factors.values()) == [1]:
            form.top = next(iter(form.factors)).poly
        if form.top is None:
            above = [(factor, count) for factor, count in form.factors.items() if count > 0]
            form.top = polynomials.combine([self._product(1, above, form.powers)])
        return form.top

    def denominator(self, form: Form) -> Form:
        return Form(_UNIT, {factor: -count for factor, count in form.factors.items() if count < 0})

    def _product(
        self, coefficient: int, factors: Iterable[tuple[Factor, int]], powers: dict[Base, Form]
    ) -> tuple[int, int, list[tuple[Poly, int]]]:
        monomial, degree, polys = 0, 0, []
        for factor, count in factors:
            degree += factor.degree * count
            if type(factor) is Atom:
                monomial += factor.monomial * count
            elif count:
                polys.append((factor.poly, count))
        if degree > MAX_DEGREE:
            raise TooLarge("A degree would pass the limit of size.")
        for base, exponent in powers.items():
            monomial += self._power_atom(base, exponent).monomial
        return coefficient, monomial, polys

    def _power_atom(self, base: Base, exponent: Form) -> Atom:
        key = (base, exponent.key)
        return self._named.get(key) or self.atom(self._power_term(base, exponent), "power", (base, exponent), key)

    def add(self, forms: Sequence[Form], factored: bool = True) -> Form:
        forms = [form for form in forms if form.scale]
        if len(forms) < 2:
            return forms[0] if forms else NOUGHT
        self.tick()
        if simple := self._add_simple(forms, factored):
            return simple
        shared = self._shared_powers(forms) if any(form.powers for form in forms) else _EMPTY
        if shared:
            forms = [self._without(form, shared) for form in forms]
        common = dict(forms[0].factors)
        for form in forms[1:]:
            self.tick()
            for factor, count in common.items():
                if count > 0 and factor not in form.factors:
                    common[factor] = 0
            for factor, count in form.factors.items():
                if count < common.get(factor, 0):
                    common[factor] = count
        common = {factor: count for factor, count in common.items() if count}
        if len(common) * len(forms) > MAX_TERMS:
            raise TooLarge("A sum has too many denominators to bring together.")
        below = lcm(*[int(form.scale.q) for form in forms])
        products = []
        for form in forms:
            left = form.factors
            if common:
                left = dict(left)
                for factor, count in common.items():
                    left[factor] = left.get(factor, 0) - count
            products.append(self._product(int((form.scale * below).p), left.items(), form.powers))
        total = self.from_poly(polynomials.combine(products), factored)
        if not common and not shared:
            return total if below == 1 else Form(total.scale / below, total.factors, total.powers)
        return self.mul((total, Form(fmpq(1, below), common, shared)))

    def _add_simple(self, forms: Sequence[Form], factored: bool) -> Form | None:
        """The commonest sum: whole multiples of single polynomials, with nothing to take out or multiply."""
        total: Poly = {}
        for form in forms:
            if form.powers or len(form.factors) > 1 or form.scale.q != 1:
                return None
            poly = _ONE
            for factor, count in form.factors.items():
                if count != 1:
                    return None
                poly = factor.poly
            scale = int(form.scale)
            for monomial, coefficient in poly.items():
                if value := total.get(monomial, 0) + scale * coefficient:
                    total[monomial] = value
                else:
                    del total[monomial]
        return self.from_poly(total, factored)

    def _shared_powers(self, forms: Sequence[Form]) -> dict[Base, Form]:
        """Each base's lowest exponent, in an order that multiplying all the forms by one power preserves."""
        shared = {}
        for base in dict.fromkeys([base for form in forms for base in form.powers]):
            exponents = {e.key: e for form in forms for e in [form.powers.get(base, NOUGHT)]}
            lowest, *others = exponents.values()
            for other in others:
                if self.add((other, lowest.scaled(-1)), False).scale < 0:
                    lowest = other
            if lowest.scale:
                shared[base] = lowest
        return shared

    def _without(self, form: Form, shared: dict[Base, Form]) -> Form:
        kept = Form(form.scale, form.factors, {b: e for b, e in form.powers.items() if b not in shared})
        gaps = [
            self.raised(base, self.sub(exponent, lowest))
            for base, lowest in shared.items()
            if (exponent := form.powers.get(base, NOUGHT)).key != lowest.key
        ]
        return self.mul([kept, *gaps]) if gaps else kept

    def from_poly(self, poly: Poly, factored: bool = True) -> Form:
        if not poly:
            return NOUGHT
        fields = self._power_fields
        if fields and not all(map(self._is_reduced, {monomial & fields for monomial in poly})):
            return self.add([self.from_monomial(m).scaled(a) for m, a in poly.items()], factored)
        if len(poly) == 1:
            ((monomial, coefficient),) = poly.items()
            return self.from_monomial(monomial).scaled(coefficient)
        content, poly = _primitive(poly)
        key = frozenset(poly.items())
        form = self._factorisations.get(key)
        if form is None:
            parts = polynomials.factorise(poly) if factored else [(poly, 1)]
            if len(parts) == 1 and parts[0][1] == 1:
                form = self._irreducible(poly)
            else:
                form = self.mul([self.power(self._irreducible(part), count) for part, count in parts])
            if factored:
                self._factorisations[key] = form
        return form if content == 1 else form.scaled(content)

    def _is_reduced(self, monomial: int) -> bool:
        """Whether no base occurs twice in a product of power atoms."""
        pairs = polynomials.exponents(monomial)
        return len({self.atoms[v].of[0] for v, _ in pairs}) == sum([count for _, count in pairs])

    def from_monomial(self, monomial: int) -> Form:
        parts = [self.power(self.atoms[v].form, count) for v, count in polynomials.exponents(monomial)]
        return parts[0] if len(parts) == 1 else self.mul(parts)

    def _irreducible(self, poly: Poly) -> Form:
        poly = _primitive(poly)[1]
        key = frozenset(poly.items())
        factor = self._named.get(key)
        if factor is None:
            atoms = tuple([self.atoms[v] for v in polynomials.variables(poly)])
            self._named[key] = factor = Factor(poly, atoms, len(self._named))
        return factor.form if type(factor) is Atom else Form(_UNIT, {factor: 1})

    def coefficients(self, poly: Poly, atom: Atom) -> list[Form]:
        """A polynomial's coefficients in one atom, from the constant one up."""
        parts = polynomials.collect(poly, atom.variable)
        return [self.from_poly(parts.get(j, {})) for j in range(max(parts) + 1)]

    def about(self, c: Sequence[Form], centre: Form) -> list[Form]:
        """The coefficients of p(x + centre), from those of p(x)."""
        if not centre.scale:
            return list(c)
        return [
            self.add([self.mul((c[i], self.power(centre, i - j))).scaled(comb(i, j)) for i in range(j, len(c))])
            for j in range(len(c))
        ]

    def term(self, form: Form) -> Term:
        """The one term that stands for a form. It is not meant to be read."""
        if form.term is None:
            parts = [] if form.scale == 1 else [num(fraction(form.scale))]
            for factor in sorted(form.factors, key=_index):
                count = form.factors[factor]
                parts.append(self.factor_term(factor) if count == 1 else self.factor_term(factor) ** count)
            parts += [self._power_term(base, form.powers[base]) for base in sorted(form.powers, key=_index)]
            form.term = _joined("mul", parts)
        return form.term

    def _power_term(self, base: Base, exponent: Form) -> Term:
        if base.is_sign:
            return base.term
        return apply("exp", self.term(exponent)) if base.value is None else base.term ** self.term(exponent)

    def factor_term(self, factor: Factor) -> Term:
        if factor.term is None:
            terms = []
            for monomial, coefficient in sorted(factor.poly.items(), reverse=True):
                parts = [] if coefficient == 1 else [num(coefficient)]
                for variable, count in polynomials.exponents(monomial):
                    parts.append(self.atoms[variable].term if count == 1 else self.atoms[variable].term ** count)
                terms.append(_joined("mul", parts))
            factor.term = _joined("add", terms)
        return factor.term


def _index(item: Factor | Base) -> int:
    return item.index


def _joined(op: str, parts: list[Term]) -> Term:
    return make(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else ONE


def _primitive(poly: Poly) -> tuple[int, Poly]:
    content = gcd(*poly.values())
    if poly[max(poly)] < 0:
        content = -content
    return content, poly if content == 1 else {monomial: a // content for monomial, a in poly.items()}
