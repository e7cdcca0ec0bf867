"""Terms as sums of products of powers. Nothing is multiplied out, so a square stays a square and shows its sign."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from math import gcd, isqrt, lcm
from typing import NamedTuple

from symbayes.kernel.build import negate, over, plus, power, times
from symbayes.kernel.context import Context
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import BINDERS, HALF, ONE, ZERO, Term, apply, make, num

E = apply("exp", 1)  # the base under which a monomial keeps its exponentials


class Monomial(NamedTuple):
    scale: Fraction
    powers: dict[Term, Term]

    @property
    def shape(self) -> Hashable:
        return frozenset(self.powers.items())

    def scaled(self, by: Fraction | int) -> Monomial:
        return Monomial(self.scale * by, self.powers)

    def parted(self, test: Callable[[Term], bool]) -> tuple[Monomial, Monomial]:
        """The powers whose base or exponent passes a test, and the rest with the scale."""
        chosen = {base: e for base, e in self.powers.items() if test(base) or test(e)}
        rest = {base: e for base, e in self.powers.items() if base not in chosen}
        return Monomial(Fraction(1), chosen), Monomial(self.scale, rest)


UNIT = Monomial(Fraction(1), {})


class Algebra:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._monomials: dict[Term, Monomial] = {}
        self._summands: dict[Term, list[Monomial]] = {}
        self._sums: dict[Hashable, Term] = {}  # one spelling for sums that differ only in their order

    def neat(self, term: Term) -> Term:
        return term if not term.args else self.total(self.summands(term))

    def summands(self, term: Term) -> list[Monomial]:
        if term not in self._summands:
            self._summands[term] = self._parts(term)
        return list(self._summands[term])

    def _parts(self, term: Term) -> list[Monomial]:
        if term.op == "add":
            return merged(part for arg in term.args for part in self.summands(arg))
        if term.op == "neg":
            return [part.scaled(-1) for part in self.summands(term.args[0])]
        if term.op == "div" and term.args[1].op == "num" and term.args[1].value:
            return [part.scaled(1 / Fraction(term.args[1].value)) for part in self.summands(term.args[0])]
        if term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num":
            return merged(part.scaled(term.args[0].value) for part in self.summands(term.args[1]))
        return self.spread(self.monomial(term))

    def spread(self, monomial: Monomial) -> list[Monomial]:
        """A number times a sum, as that sum's parts."""
        if len(monomial.powers) == 1:
            ((base, exponent),) = monomial.powers.items()
            if base.op == "add" and exponent is ONE:
                return merged(part.scaled(monomial.scale) for part in self.summands(base))
        return [monomial] if monomial.scale else []

    def monomial(self, term: Term) -> Monomial:
        if term not in self._monomials:
            self.context.ring.tick()
            self._monomials[term] = self._monomial(term)
        return self._monomials[term]

    def _monomial(self, term: Term) -> Monomial:
        op, args = term.op, term.args
        if op == "num":
            return UNIT.scaled(term.value)
        if op == "neg":
            return self.monomial(args[0]).scaled(-1)
        if op == "mul":
            return self.product(map(self.monomial, args))
        if op == "div":
            return self.quotient(self.monomial(args[0]), self.monomial(args[1]))
        if op in ("pow", "sqrt"):
            return self.raised(self.monomial(args[0]), self.neat(args[1]) if op == "pow" else HALF)
        if op == "exp":
            return self.product([Monomial(Fraction(1), {E: self.neat(args[0])})])
        if op == "add":
            return self.factored(self.summands(term))
        if op == "beta" and ONE in args:
            return self.monomial(1 / args[args[0] is ONE])
        if op == "Abs" and args[0].op == "num":
            return UNIT.scaled(abs(args[0].value))
        if op == "log" and self.neat(args[0]) is ONE:
            return UNIT.scaled(0)
        atom = term if op in BINDERS or op == "data" else make(op, tuple(map(self.neat, args)), term.value)
        return Monomial(Fraction(1), {atom: ONE})

    def factored(self, parts: list[Monomial], clear: bool = False) -> Monomial:
        """A sum, with what its parts share taken out; with `clear`, over one denominator too."""
        if len(parts) < 2:
            return parts[0] if parts else UNIT.scaled(0)
        shared = {}
        for base in dict.fromkeys(base for part in parts for base in part.powers):
            exponents = [part.powers.get(base, ZERO) for part in parts]
            if len(set(exponents)) == 1:
                shared[base] = exponents[0]
            elif base is not E and all(exponent.op == "num" for exponent in exponents):
                least, most = (pick(exponent.value for exponent in exponents) for pick in (min, max))
                shared[base] = num(least if clear or least > 0 else min(most, 0))
        sizes = {abs(part.scale) for part in parts}
        content = Fraction(gcd(*(size.numerator for size in sizes)), lcm(*(size.denominator for size in sizes)))
        common = self.product([Monomial(content if clear or len(sizes) == 1 else Fraction(1), shared)])
        rest = merged(piece for part in parts for piece in self.spread(self.quotient(part, common)))
        return self.product([common, self._base(rest) if len(rest) > 1 else self.factored(rest)])

    def _base(self, parts: list[Monomial]) -> Monomial:
        """A sum as a base: the positive way round if there is one, and otherwise with its data first."""
        signs = self.context.sign(self.total(parts)) if len({part.scale > 0 for part in parts}) > 1 else 0
        spellings = {side: frozenset((part.shape, side * part.scale) for part in parts) for side in (1, -1)}
        if signs & POSITIVE and signs & NEGATIVE:
            lead = next((part for part in parts if any(base.op == "data" for base in part.powers)), parts[0])
            side = next((side for side in (1, -1) if spellings[side] in self._sums), 1 if lead.scale > 0 else -1)
        else:
            side = -1 if signs & NEGATIVE or all(part.scale < 0 for part in parts) else 1
        base = self._sums.setdefault(spellings[side], self.total([part.scaled(side) for part in parts]))
        return Monomial(Fraction(side), {base: ONE})

    def together(self, term: Term) -> Term:
        """With each sum over one denominator."""
        monomial = self.factored(self.summands(term), clear=True)
        parts = [UNIT.scaled(monomial.scale)]
        for base, exponent in monomial.powers.items():
            inner = self.factored(self.summands(base), clear=True) if base.op == "add" else None
            parts.append(self.raised(inner, exponent) if inner else Monomial(Fraction(1), {base: exponent}))
        return self.term(self.product(parts))

    def shortest(self, term: Term) -> Term:
        return min(self.neat(term), self.together(term), key=lambda form: form.size)

    def product(self, monomials: Iterable[Monomial]) -> Monomial:
        scale, exponents = Fraction(1), dict[Term, list[Term]]()
        for monomial in monomials:
            scale *= monomial.scale
            for base, exponent in monomial.powers.items():
                exponents.setdefault(base, []).append(exponent)
        powers = {}
        for base, found in exponents.items():
            exponent = found[0] if len(found) == 1 else self.neat(plus(*found))
            if base.op == exponent.op == "num" and base.value and exponent.value in range(-63, 64):
                scale *= Fraction(base.value) ** exponent.value
            elif exponent is not ZERO:
                powers[base] = exponent
        return Monomial(scale, powers)

    def quotient(self, top: Monomial, bottom: Monomial) -> Monomial:
        return self.product([top, self.raised(bottom, num(-1))])

    def raised(self, monomial: Monomial, exponent: Term) -> Monomial:
        scale, powers = monomial
        if not scale:
            vanishes = exponent.op == "num" and exponent.value > 0
            return monomial if vanishes else self.product([Monomial(Fraction(1), {ZERO: exponent})])
        if exponent.op == "num" and isinstance(exponent.value, int) and abs(exponent.value) < 64:
            kept, scale, loose = powers, scale**exponent.value, {}
        else:  # a base that may be negative keeps its own exponent inside
            kept = {b: e for b, e in powers.items() if b is E or not self.context.sign(b) & NEGATIVE}
            doubtful = Monomial(Fraction(1 if scale > 0 else -1), {b: e for b, e in powers.items() if b not in kept})
            loose = {} if doubtful == UNIT else {self.term(doubtful): exponent}
            for whole, side in ((abs(scale.numerator), 1), (scale.denominator, -1)):
                root = isqrt(whole)
                if whole > 1:
                    base, times_over = (root, 2) if root**2 == whole else (whole, 1)
                    loose[num(base)] = self.neat(times(side * times_over, exponent))
            scale = Fraction(1)
        raised = {base: self.neat(times(own, exponent)) for base, own in kept.items()}
        return self.product([Monomial(scale, loose), Monomial(Fraction(1), raised)])

    def term(self, monomial: Monomial) -> Term:
        scale, powers = monomial
        sides: tuple[list[Term], list[Term]] = ([num(abs(scale.numerator))], [num(scale.denominator)])
        roots: tuple[list[Term], list[Term]] = ([], [])
        for base, exponent in powers.items():
            below = exponent.op == "neg" or (exponent.op == "num" and exponent.value < 0)
            size = negate(exponent) if below else exponent
            if base is not E:
                (roots if size is HALF else sides)[below].append(base if size is HALF else power(base, size))
        top, bottom = (
            times(*side, *[apply("sqrt", times(*root))] * bool(root)) for side, root in zip(sides, roots, strict=True)
        )
        if E in powers:
            return times(-1 if scale < 0 else 1, over(top, bottom), apply("exp", powers[E]))
        return negate(over(top, bottom)) if scale < 0 else over(top, bottom)

    def total(self, parts: list[Monomial]) -> Term:
        """A sum that starts with a positive part, if it has one."""
        first = next((place for place, part in enumerate(parts) if part.scale > 0), 0)
        terms = list(map(self.term, parts[first : first + 1] + parts[:first] + parts[first + 1 :]))
        return make("add", tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO

    def grouped(self, term: Term, moves: Callable[[Term], bool]) -> list[tuple[Monomial, Term]]:
        """A term as a sum of distinct monomials in what moves, each with its coefficient."""
        groups: dict[Hashable, tuple[Monomial, list[Monomial]]] = {}
        pending = self.summands(term)
        for part in pending:
            moving, fixed = part.parted(moves)
            sum_ = next((b for b, e in moving.powers.items() if b.op == "add" and e is ONE), None)
            if sum_ is None:
                groups.setdefault(moving.shape, (moving, []))[1].extend(self.spread(fixed))
                continue
            rest = Monomial(part.scale, {base: e for base, e in part.powers.items() if base is not sum_})
            pending += [self.product([rest, inner, self.monomial(c)]) for inner, c in self.grouped(sum_, moves)]
        totals = ((moving, self.total(merged(fixed))) for moving, fixed in groups.values())
        return [(moving, coefficient) for moving, coefficient in totals if coefficient is not ZERO]


def merged(parts: Iterable[Monomial]) -> list[Monomial]:
    """Like terms added up."""
    found: dict[Hashable, Monomial] = {}
    for part in parts:
        known = found.get(part.shape)
        found[part.shape] = part if known is None else Monomial(known.scale + part.scale, known.powers)
    return [part for part in found.values() if part.scale]
