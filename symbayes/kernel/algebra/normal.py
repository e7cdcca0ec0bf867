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
from math import factorial, gcd, lcm
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.rational import Arithmetic
from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Atom, Base, Factor, Form, constant
from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.signs.sets import ANY, NEGATIVE, NONZERO, NULL, POSITIVE
from symbayes.kernel.terms import FUNCTIONS, ONE, PI, Term, apply, num, subterms

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

MAX_SHIFT = 20_000  # steps of the gamma function's recurrence
_SPECIAL = frozenset({*FUNCTIONS, "pow", "Sum", "Product"})
_GAMMAS = FUNCTIONS.keys() - {"sqrt", "exp", "log", "Abs", "erf", "atan"}
_HALF = Form(fmpq(1, 2))
_MINUS_ONE = num(-1)


class Normal(Arithmetic):
    """`grains` asks for gamma(m * x + c) to be split into gammas of a finer multiple of x."""

    def __init__(self, context: Context, grains: dict[Hashable, fmpq] | None = None) -> None:
        super().__init__(context.ring)
        self.context, self.rational, self.grains = context, context.rational, grains or {}
        self.e = self.ring.base("e", apply("exp", 1), None)
        self._bases: dict[Factor, Base] = {}
        self._gammas: dict[Hashable, Form] = {}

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
                direction, multiple = self._direction(atom.of[0])
                if multiple not in multiples.setdefault(direction, []):
                    multiples[direction].append(multiple)
        return {
            direction: fmpq(gcd(*[int(m.p) for m in found]), lcm(*[int(m.q) for m in found]))
            for direction, found in multiples.items()
            if len(found) > 1
        }

    def _direction(self, x: Form) -> tuple[Hashable, fmpq]:
        moving = self.ring.shift(x, -self.ring.offset(x))
        return moving.scaled(1 / abs(moving.scale)).key, abs(moving.scale)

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
            return self._factorial_power(op, *term.args)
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
                return self._log(x)
            case "Abs":
                return self.size_to(x, UNITY)
            case "gamma":
                return self._gamma(x)
            case "factorial":
                return self._gamma(ring.shift(x, 1))
            case "rgamma":
                return self._rgamma(x)
            case "beta":
                y = self.form(term.args[1])
                return ring.div(ring.mul((self._gamma(x), self._gamma(y))), self._gamma(ring.add((x, y))))
            case "digamma":
                return self._polygamma(0, x)
            case "harmonic":
                return ring.sub(self._polygamma(0, ring.shift(x, 1)), self._polygamma(0, UNITY))
            case "polygamma":
                order = x.whole
                return (
                    self._polygamma(order, self.form(term.args[1])) if order is not None and 0 <= order < 50 else None
                )
        if not x.scale:  # erf and atan, both odd
            return NOUGHT
        sign = 1 if x.scale > 0 else -1
        if op == "atan" and x.whole == sign:
            return self.form(PI).scaled(fmpq(sign, 4))
        return ring.atom(apply(op, ring.term(x.scaled(sign))), "function", (x,), (op, x.scaled(sign).key)).form.scaled(
            sign
        )

    def _sign(self, form: Form) -> int:
        if form.plain:
            signs = self.context.signs
            return (
                ANY
                if any(n < 0 and signs.of_factor(f) & NULL for f, n in form.factors.items())
                else signs.of_form(form)
            )
        term = self.ring.term(form)
        return self.context.sign(term) if self.context.is_defined(term) else ANY

    # Powers and logarithms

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
            term, sign = ring.factor_term(factor), self._sign(form)
            if not sign & NEGATIVE:
                base = ring.base((factor, 1), term, form)
            elif not sign & POSITIVE:
                base = ring.base((factor, -1), -term, form.scaled(-1))
            else:
                unknown = self._sign_atom(factor, term / apply("Abs", term))
                base = ring.base((factor, 0), apply("Abs", term), ring.mul((unknown, form)))
            self._bases[factor] = base
        return base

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
            return self._exp(ring.mul((exponent, self._log(x))))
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
        twist = self._sign_to(sign_of_x, y)
        return None if twist is None else self.ring.mul((twist, size))

    def _sign_to(self, sign: Form, exponent: Form) -> Form | None:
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

    def _log(self, x: Form) -> Form:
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

    # The gamma family

    def _factorial_power(self, op: str, top: Term, count: Term) -> Form | None:
        """binomial, rf and ff, each a rising factorial of `start`, or (-1)^k times one of `mirror`."""
        ring, context = self.ring, self.context
        x, k = self.form(top), self.form(count)
        start = x if op == "rf" else ring.shift(ring.sub(x, k), 1)
        divisor = self._rgamma(ring.shift(k, 1)) if op == "binomial" else UNITY
        if k.whole is not None and not (x.whole is not None and x.whole >= 0 and start.scale > 0):
            return ring.mul((self._rising(start, k.whole), divisor)) if divisor.scale else NOUGHT
        end = ring.add((start, k))
        direct = self._sign(end) == POSITIVE
        if not direct or self._sign(start) != POSITIVE:
            twist = self._sign_to(constant(-1), k)
            mirror, mirror_end = ring.sub(UNITY, end), ring.sub(UNITY, start)
            if twist is None:
                pass
            elif self._sign(mirror_end) == POSITIVE and (not direct or self._sign(mirror) == POSITIVE):
                start, end, divisor, direct = mirror, mirror_end, ring.mul((divisor, twist)), True
            elif not direct and (slope := self._real_slope(start)):
                direct = True
                if slope < 0:
                    start, end, divisor = mirror, mirror_end, ring.mul((divisor, twist))
        if not divisor.scale:
            return NOUGHT
        if not direct and not context.is_defined(apply("gamma", ring.term(end))):
            return None
        return ring.mul((self._gamma(end), self._rgamma(start), divisor))

    def _real_slope(self, x: Form) -> int:
        """The sign of x's slope in its first real atom. Where that is not 0, the curve takes x off the integers."""
        if not x.plain or len(x.factors) != 1 or sum(x.factors.values()) != 1:
            return 0
        (factor,) = x.factors
        real = [atom for atom in factor.atoms if not self.context.integers.has_atom(atom)]
        if factor.degree != 1 or not real:
            return 0
        return 1 if x.scale * factor.poly[min(real, key=lambda atom: repr(atom.term)).monomial] > 0 else -1

    def _rising(self, x: Form, count: int) -> Form:
        if abs(count) > MAX_SHIFT:
            raise TooLarge("A gamma function would be shifted by too many steps.")
        ring = self.ring
        product = ring.mul([ring.shift(x, j) for j in range(min(count, 0), max(count, 0))])
        return product if count >= 0 else ring.power(product, -1)

    def _rgamma(self, x: Form) -> Form:
        if x.plain and not self._sign(x) & POSITIVE and self.context.integers.has_form(x):
            return NOUGHT
        if x.plain or self._sign(x) == POSITIVE:
            return self.ring.power(self._gamma(x), -1)
        return self.ring.atom(apply("rgamma", self.ring.term(x)), "function", (x,), ("rgamma", x.key)).form

    def _steps(self, x: Form) -> int:
        """How far above its group's base an argument lies."""
        steps = int(self.ring.offset(x).floor())
        if x.plain or self._sign(self.ring.shift(x, -max(steps, 0))) == POSITIVE:
            return steps - (x.whole is not None)
        return 0

    def _pieces(self, x: Form) -> list[Form]:
        """The arguments into which the multiplication formula splits x, if that is asked for."""
        if not self.grains or x.constant or not x.plain:
            return []
        direction, multiple = self._direction(x)
        count = multiple / self.grains.get(direction, multiple)
        if count.q != 1 or not 1 < count <= 24:
            return []
        return [self.ring.shift(x, j).scaled(1 / count) for j in range(int(count))]

    def _gamma(self, x: Form) -> Form:
        form = self._gammas.get(x.key)
        if form is None:
            self._gammas[x.key] = form = self._new_gamma(x)
        return form

    def _new_gamma(self, x: Form) -> Form:
        ring, whole = self.ring, x.whole
        if whole is not None:
            if whole <= 0:
                raise Unproved("There is a gamma function at a pole.")
            if whole > 5 * MAX_SHIFT:
                raise TooLarge("A factorial would pass the limit of size.")
            return Form(fmpq(fmpz(1).rising(whole - 1)))
        if pieces := self._pieces(x):
            count = len(pieces)
            circle = self.size_to(self.form(PI).scaled(2), Form(fmpq(1 - count, 2)))
            return ring.mul([circle, self.size_to(constant(count), ring.sub(x, _HALF)), *map(self._gamma, pieces)])
        offset = ring.offset(x)
        if offset.q != 1 and not x.constant and (reflected := self._reflected(x, offset)):
            return reflected
        if steps := self._steps(x):
            base = ring.shift(x, -steps)
            return ring.mul((self._gamma(base), self._rising(base, steps)))
        if x.constant and (known := _KNOWN_GAMMAS.get((int(offset.p), int(offset.q)))):
            return self.form(known)
        return ring.atom(apply("gamma", ring.term(x)), "gamma", (x,), ("gamma", x.key)).form

    def _reflected(self, x: Form, offset: fmpq) -> Form | None:
        """gamma(c + n) * gamma(1 - c - n) = (-1)^n * gamma(c) * gamma(1 - c), for a number c and an integer n."""
        ring = self.ring
        twist = self._sign_to(constant(-1), ring.shift(x, -offset))
        if twist is None or self._sign(x) == POSITIVE:
            return None
        mirror = ring.sub(UNITY, x)
        if x.scale > 0 and self._sign(mirror) != POSITIVE:
            return None
        return ring.div(
            ring.mul((twist, self._gamma(Form(offset)), self._gamma(Form(1 - offset)))), self._gamma(mirror)
        )

    def _polygamma(self, order: int, x: Form) -> Form:
        ring = self.ring
        if x.whole is not None and x.whole <= 0:
            raise Unproved("There is a digamma function at a pole.")
        if pieces := self._pieces(x):
            mean = ring.add([self._polygamma(order, piece) for piece in pieces]).scaled(
                fmpq(1, len(pieces) ** (order + 1))
            )
            return mean if order else ring.add((mean, self._log(constant(len(pieces)))))
        if steps := self._steps(x):
            if abs(steps) > MAX_SHIFT:
                raise TooLarge("A digamma function would be shifted by too many steps.")
            base, size = ring.shift(x, -steps), (-1) ** order * factorial(order) * (1 if steps > 0 else -1)
            passed = [ring.power(ring.shift(base, j), -order - 1) for j in range(min(steps, 0), max(steps, 0))]
            return ring.add([self._polygamma(order, base), *[part.scaled(size) for part in passed]])
        if x.key == _HALF.key:
            at_one = self._polygamma(order, UNITY).scaled(2 ** (order + 1) - 1)
            return at_one if order else ring.sub(at_one, self._log(constant(4)))
        if x.whole == 1 and order % 2:
            return ring.power(self.form(PI), order + 1).scaled(abs(fmpq.bernoulli(order + 1)) * 2**order / (order + 1))
        term = apply("polygamma", order, ring.term(x)) if order else apply("digamma", ring.term(x))
        return ring.atom(term, "polygamma", (x, order), (order, "polygamma", x.key)).form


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


_THIRD, _ROOT_PI, _ROOT_3 = apply("gamma", ONE / 3), apply("sqrt", PI), apply("sqrt", 3)
_KNOWN_GAMMAS = {
    (1, 2): _ROOT_PI,
    (2, 3): 2 * PI / (_ROOT_3 * _THIRD),
    (3, 4): PI * apply("sqrt", 2) / apply("gamma", ONE / 4),
    (1, 6): _ROOT_3 * _THIRD**2 / (2 ** (ONE / 3) * _ROOT_PI),
    (5, 6): 2 * PI / apply("gamma", ONE / 6),
}
