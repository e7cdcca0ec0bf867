"""The full normal form: powers, exponentials, logarithms and the gamma family, reduced to independent atoms.

If two terms have the same form, they are equal wherever both are defined. A form may have poles that its term
has not: gamma(n+1) becomes n * gamma(n), and p^(k-1) becomes p^k / p. That is sound by continuity. Move the plain
atoms off the point along a curve, the real ones first and the integer ones much more slowly, and hold every sign at
its value. Each step below is exact on that curve, and each defined term is continuous along it. Three guards keep this
true: only a plain argument, which the curve moves, is shifted across a pole or a zero; signs are read only off what
is defined at the point; and a size is split into factors only where no zero hides a pole (`_splits`).
"""

from __future__ import annotations

from collections.abc import Hashable
from math import gcd, lcm
from typing import TYPE_CHECKING

from flint import fmpq

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.gammas import Gammas
from symbayes.kernel.algebra.rational import Arithmetic
from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Atom, Base, Factor, Form, constant
from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.signs.sets import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from symbayes.kernel.terms import FUNCTIONS, PI, Term, apply, num, subterms

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

_SPECIAL = frozenset({*FUNCTIONS, "pow", "Sum", "Product"})
_GAMMAS = FUNCTIONS.keys() - {"sqrt", "exp", "log", "Abs", "erf", "atan"}
_HALF = Form(fmpq(1, 2))
_MINUS_ONE = num(-1)


class Normal(Arithmetic):
    """The forms of terms in one context. With `grains`, gamma functions go through the multiplication formula."""

    def __init__(self, context: Context, grains: dict[Hashable, fmpq] | None = None) -> None:
        super().__init__(context.ring)
        self.context, self.rational, self.grains = context, context.rational, grains or {}
        self.e = self.ring.base("e", apply("exp", 1), None)
        self._bases: dict[Factor, Base] = {}
        self.gammas = Gammas(self, self.grains)

    def equal(self, left: Term, right: Term) -> bool:
        ring = self.ring
        first, second = self.form(left), self.form(right)
        if first.key == second.key:
            return True
        gap = ring.add((first, second.scaled(-1)), False)
        if not gap.scale or not self._reduced(gap).scale:
            return True
        grains = {} if self.grains else self.common_grains(gap)
        return bool(grains) and Normal(self.context, grains).equal(left, right)

    def _reduced(self, form: Form) -> Form:
        """The product of the factors that hold roots or signs, which can be zero though none of them is."""
        mixed = {f: n for f, n in form.factors.items() if n > 0 and any(atom.kind == "power" for atom in f.atoms)}
        return self.ring.from_poly(self.ring.numerator(Form(fmpq(1), mixed)), False) if len(mixed) > 1 else UNITY

    def common_grains(self, form: Form) -> dict[Hashable, fmpq]:
        """For each x that occurs in gamma functions with several multiples, the multiples' common measure."""
        multiples: dict[Hashable, list[fmpq]] = {}
        for atom in atoms_within(form):
            if atom.kind in ("gamma", "polygamma") and not atom.of[0].constant and atom.of[0].plain:
                direction, multiple = self.gammas.direction(atom.of[0])
                if multiple not in multiples.setdefault(direction, []):
                    multiples[direction].append(multiple)
        return {
            direction: fmpq(gcd(*[int(m.p) for m in found]), lcm(*[int(m.q) for m in found]))
            for direction, found in multiples.items()
            if len(found) > 1
        }

    def _compute(self, term: Term) -> Form:
        if _SPECIAL.isdisjoint(term.ops) and not self.rational.values and not self.rational.families:
            return self.rational.form(term)
        return super()._compute(term)

    def _other(self, term: Term) -> Form:
        if term.op in FUNCTIONS or term.op == "pow":
            form = self._special(term)
            return self.rational.form(term) if form is None else form
        value = self.rational.value(self.rational.atom(term))
        return self.rational.form(term) if value is None else self.form(value)

    def _special(self, term: Term) -> Form | None:
        """None leaves the term as an atom."""
        ring, op = self.ring, term.op
        if op in ("binomial", "rf", "ff"):
            return self.gammas.factorial_power(op, *term.args)
        x = self.form(term.args[0])
        if op == "Abs" and (sign := self.context.sign(term.args[0])) & NONZERO != NONZERO:
            return x.scaled(-1) if sign & NEGATIVE else x
        if op in ("pow", "sqrt", "log", "Abs") and not self._splits(term.args[0]):
            return None
        match op:
            case "pow":
                return self._pow(term.args[0], x, term.args[1])
            case "sqrt":
                return self.size_to(x, _HALF) if x.scale else NOUGHT
            case "exp":
                return self._exp(x)
            case "log":
                return self.log(x)
            case "Abs":
                return self.size_to(x, UNITY)
            case "gamma":
                return self.gammas.gamma(x)
            case "factorial":
                return self.gammas.gamma(ring.shift(x, 1))
            case "rgamma":
                return self.gammas.rgamma(x)
            case "beta":
                y = self.form(term.args[1])
                return ring.div(
                    ring.mul((self.gammas.gamma(x), self.gammas.gamma(y))), self.gammas.gamma(ring.add((x, y)))
                )
            case "digamma":
                return self.gammas.polygamma(0, x)
            case "harmonic":
                return ring.sub(self.gammas.polygamma(0, ring.shift(x, 1)), self.gammas.polygamma(0, UNITY))
            case "polygamma":
                order = x.whole
                return (
                    self.gammas.polygamma(order, self.form(term.args[1]))
                    if order is not None and 0 <= order < 50
                    else None
                )
        if not x.scale:  # erf and atan, both odd
            return NOUGHT
        sign = 1 if x.scale > 0 else -1
        if op == "atan" and x.whole == sign:
            return self.form(PI).scaled(fmpq(sign, 4))
        return ring.atom(apply(op, ring.term(x.scaled(sign))), "function", (x,), (op, x.scaled(sign).key)).form.scaled(
            sign
        )

    def sign(self, form: Form) -> int:
        if form.plain:
            signs = self.context.signs
            return (
                ANY
                if any(n < 0 and signs.of_factor(f) & NULL for f, n in form.factors.items())
                else signs.of_form(form)
            )
        term = self.ring.term(form)
        return self.context.sign(term) if self.context.is_defined(term) else ANY

    def _splits(self, term: Term) -> bool:
        """Whether a term's size may be taken factor by factor, with each factor's sign held.

        A factor that is zero has no sign to hold. That does harm only where its zero cancels a pole of the form. The
        pole of a lone gamma function or power is the exception: its own atom makes up for the sign.
        """
        op, args = term.op, term.args
        if op in ("mul", "div", "neg", "sqrt", "Abs", "pow"):
            return all(map(self._splits, args[:1] if op == "pow" else args))
        if op in ("gamma", "rgamma", "factorial", "beta"):
            return all(map(self._has_no_pole, args))
        if op in ("binomial", "rf", "ff") and self.context.sign(args[0] + (args[1] if op == "rf" else 1)) == POSITIVE:
            return all(map(self._has_no_pole, args))
        return op == "exp" or self._has_no_pole(term)

    def _has_no_pole(self, term: Term) -> bool:
        """Whether a term's form is defined wherever the term is."""
        rewritten = self.rational.values or self.rational.families
        if not rewritten and not any(_may_be_shifted(node) for node in subterms(term)):
            return True
        form = self.form(term)
        return (form.plain and form.polynomial) or self.context.is_defined(self.ring.term(form))

    def _size(self, factor: Factor) -> Base:
        """The base |factor|."""
        base = self._bases.get(factor)
        if base is None:
            ring, form = self.ring, Form(fmpq(1), {factor: 1})
            term, sign = ring.factor_term(factor), self.sign(form)
            if not sign & NEGATIVE or self._is_gamma_from_zero(factor):
                base = ring.base((factor, 1), term, form)
            elif not sign & POSITIVE:
                base = ring.base((factor, -1), -term, form.scaled(-1))
            else:
                unknown = self._sign_atom(factor, term / apply("Abs", term))
                base = ring.base((factor, 0), apply("Abs", term), ring.mul((unknown, form)))
            self._bases[factor] = base
        return base

    def _is_gamma_from_zero(self, factor: Factor) -> bool:
        """Whether this is gamma(x) with x >= 0. Near 0 it is gamma(x + 1)/x, so it has the sign held for x."""
        if not isinstance(factor, Atom) or factor.kind != "gamma":
            return False
        x = factor.of[0]
        return x.plain and list(x.factors.values()) == [1] and self.sign(x) == NONNEGATIVE

    def _sign_atom(self, key: Hashable, term: Term) -> Form:
        return Form(fmpq(1), {}, {self.ring.base(("sign", key), term, UNITY, True): _HALF})

    def sizes(self, x: Form) -> list[tuple[Base, Form]]:
        """|x| as a product of powers of bases."""
        found = [(self._size(factor), constant(count)) for factor, count in x.factors.items()]
        found += [(base, exponent) for base, exponent in x.powers.items() if not base.is_sign]
        for whole, side in ((abs(x.scale.p), 1), (x.scale.q, -1)):
            if whole != 1:
                if whole.bit_length() > 20_000:
                    raise TooLarge("A number is too large to take apart.")
                for prime, count in whole.factor() if whole.bit_length() < 80 else whole.factor_smooth(12, 0):
                    base = self.ring.base(int(prime), num(int(prime)), Form(fmpq(prime)))
                    found.append((base, constant(side * int(count))))
        return found

    def size_to(self, x: Form, exponent: Form) -> Form:
        """|x|^exponent."""
        if not x.scale:
            return NOUGHT
        ring = self.ring
        if any(atom.kind == "log" for factor in exponent.factors for atom in factor.atoms):
            return self._exp(ring.mul((exponent, self.log(x))))
        return ring.mul([ring.raised(base, ring.mul((count, exponent))) for base, count in self.sizes(x)])

    def _pow(self, base: Term, x: Form, exponent: Term) -> Form | None:
        y = self.form(exponent)
        if y.constant:
            return self.size_to(x, y)
        if not x.scale:
            return NOUGHT if self.context.sign(exponent) == POSITIVE else None
        sign = self.context.sign(base)
        if sign & NULL and not x.plain:
            return None
        size = self.size_to(x, y)
        if not sign & NEGATIVE:
            return size
        sign_of_x = self.ring.div(x, self.size_to(x, UNITY)) if sign & POSITIVE else constant(-1)
        twist = self.sign_to(sign_of_x, y)
        return None if twist is None else self.ring.mul((twist, size))

    def sign_to(self, sign: Form, exponent: Form) -> Form | None:
        """A product of signs, raised to a polynomial in integers."""
        if sign.factors or exponent.scale.q != 1 or not exponent.plain or not exponent.polynomial:
            return None
        ring, parts = self.ring, []
        if not all(self.context.integers.has_atom(atom) for factor in exponent.factors for atom in factor.atoms):
            return None
        for monomial, coefficient in ring.numerator(exponent).items():
            if coefficient * exponent.scale.p % 2 == 0:
                continue
            if not monomial:
                parts.append(sign)
                continue
            odd = sum(1 << v * polynomials.WIDTH for v, _ in polynomials.exponents(monomial))
            count = ring.term(ring.from_monomial(odd))
            parts += [self._sign_atom((base, odd), base.term**count) for base in sign.powers]
            if sign.scale < 0:
                parts.append(self._sign_atom(odd, _MINUS_ONE**count))
        return ring.mul(parts)

    def log(self, x: Form) -> Form:
        if not x.scale:
            raise Unproved("There is a logarithm of zero.")
        ring = self.ring
        parts = []
        for base, count in self.sizes(x):
            log = UNITY if base is self.e else ring.atom(apply("log", base.term), "log", base, (base,)).form
            parts.append(ring.mul((count, log)))
        return ring.add(parts)

    def _exp(self, x: Form) -> Form:
        ring = self.ring
        logs = {a.index: a for f, count in x.factors.items() if count > 0 for a in f.atoms if a.kind == "log"}
        if not logs:
            return ring.raised(self.e, x)
        rest, parts = ring.numerator(x), []
        outside = ring.power(ring.denominator(x), -1).scaled(x.scale)
        for _, atom in sorted(logs.items()):
            if linear := polynomials.collect(rest, atom.variable).get(1):
                parts.append(ring.raised(atom.of, ring.mul((ring.from_poly(linear), outside))))
                rest = {m: a for m, a in rest.items() if m - atom.monomial not in linear}
        return ring.mul([*parts, ring.raised(self.e, ring.mul((ring.from_poly(rest), outside)))])


def _may_be_shifted(node: Term) -> bool:
    return node.op in _GAMMAS or (node.op == "pow" and bool(node.args[1].free))


def atoms_within(form: Form) -> list[Atom]:
    """A form's atoms, with those inside its logarithms, bases and exponents."""
    found: dict[Atom, None] = {}
    forms = [form]
    for current in forms:
        powers = list(current.powers.items())
        for atom in [atom for factor in current.factors for atom in factor.atoms if atom not in found]:
            found[atom] = None
            powers += [atom.of] if atom.kind == "power" else [(atom.of, UNITY)] if atom.kind == "log" else []
        forms += [part for base, exponent in powers if not base.is_sign for part in (base.value, exponent) if part]
    return list(found)
