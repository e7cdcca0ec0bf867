"""From a normal form back to a term that a person would write, and that is defined as widely as we can make it.

Each piece that is written down is divided out of the form, so a poor choice can only be ugly, not unequal.
"""

from __future__ import annotations

from math import prod

from flint import fmpq

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.normal import Normal
from symbayes.kernel.algebra.ring import Atom, Factor, Form, fraction
from symbayes.kernel.build import negate, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import BINDERS, HALF, MINUS_OO, ONE, OO, Term, apply, bind, body_at, fresh, make, num, sym
from symbayes.provers import tidy_gammas, tidy_powers
from symbayes.provers.forms import single, substituted
from symbayes.provers.measures import length, spelling

Sides = tuple[list[Term], list[Term]]  # above and below the line


def tidy(context: Context, term: Term, always: bool = False) -> Term:
    """The shortest form found that is defined here, or else the term itself: a last resort only, if `always`."""
    options = [] if always else [term]
    try:
        form = context.normal.form(term)
        options.append(Writer(context).write(form))
        if grains := context.normal.common_grains(form):
            finer = Normal(context, grains)
            options.append(Writer(context, finer).write(finer.form(term)))
    except Unproved:
        pass
    options.reverse()  # of two that are as long, the newly written one
    return next((option for option in sorted(options, key=length) if context.is_defined(option)), term)


def written(context: Context, form: Form) -> Term:
    return Writer(context).write(form)


class Writer:
    """If `flat`, factors are not gathered into beta functions, binomials or common powers."""

    def __init__(self, context: Context, normal: Normal | None = None, flat: bool = False) -> None:
        self.context, self.ring, self.normal, self.flat = context, context.ring, normal or context.normal, flat

    def write(self, form: Form) -> Term:
        if form.constant:
            value = fraction(form.scale)
            return num(value) if value >= 0 else -num(-value)
        if not form.plain:
            form = self._digammas(form)
        sums = [f for f, n in form.factors.items() if n == 1 and len(f.poly) > 1]
        if len(sums) == len(form.factors) == 1 and not form.powers and (sums[0].degree == 1 or form.scale.q == 1):
            spread = self._sum(self._groups(form, sums[0]))
            if form.scale.q == 1 and (abs(form.scale) == 1 or sums[0].degree == 1):
                return spread
            return min(self._product(form), spread, key=length)
        product = self._product(form)
        special = [factor for factor in sums if not _is_simple(factor)]
        if len(special) != 1 or self.flat:
            return product
        spread = self._sum(self._groups(form, special[0]))
        return min(product, spread, key=lambda term: (not self.context.is_defined(term), length(term)))

    def _digammas(self, form: Form) -> Form:
        """The form with each polygamma function moved to the nearby argument that leaves the least beside it."""
        ring = self.ring
        atoms = {a: None for f in form.factors for a in f.atoms if a.kind == "polygamma" and not a.of[0].constant}
        euler = any(
            a.kind == "polygamma" and a.of[1] == 0 and a.of[0].whole == 1 for f in form.factors for a in f.atoms
        )
        for atom in atoms:
            options: list[tuple[bool, int, int, Form]] = []
            for steps in (0, 1, 2, 3, -1):
                x = ring.shift(atom.of[0], steps)
                names = [make(atom.term.op, (*atom.term.args[:-1], ring.term(x)))]
                if euler and not atom.of[1] and self.context.integers.has_form(x):
                    names.append(apply("harmonic", ring.term(ring.shift(x, -1))))
                for name in names if self.positive(x) or not steps else ():
                    value = ring.add((ring.atom(name).form, atom.form, self.normal.form(name).scaled(-1)))
                    moved = substituted(ring, form, atom, value)
                    options.append((not self.positive(x), sum(len(f.poly) for f in moved.factors), len(options), moved))
            form = min(options)[-1]
        return form

    def _groups(self, form: Form, factor: Factor) -> list[Form]:
        """The form multiplied out over one factor: by monomials, or by products of functions if it has any."""
        ring, mask = self.ring, 0
        for atom in factor.atoms:
            if _is_simple(factor) or not _is_simple(atom):
                mask |= atom.monomial * polynomials.FIELD
        groups: dict[int, polynomials.Poly] = {}
        for monomial, coefficient in factor.poly.items():
            groups.setdefault(monomial & mask, {})[monomial] = coefficient
        outside = ring.div(form, single(factor))
        return [ring.mul((ring.from_poly(group), outside)) for group in groups.values()]

    def _sum(self, forms: list[Form]) -> Term:
        terms = [part for term in map(self.write, forms) for part in (term.args if term.op == "add" else (term,))]
        terms.sort(key=_place)
        if terms[0].op == "neg" and (first := next((term for term in terms if term.op != "neg"), None)):
            terms.remove(first)
            terms.insert(0, first)
        return make("add", tuple(terms)) if len(terms) > 1 else terms[0]

    def _polynomial(self, form: Form, factor: Factor) -> Term:
        """One factor, with a sign. A long one is also tried with one atom taken out of the terms that hold it."""
        ring, best = self.ring, self._sum(self._groups(form, factor))
        if factor.plain and 3 < len(factor.poly) < 40 and factor.degree > 1:
            for atom in sorted(factor.atoms, key=lambda atom: repr(atom.term))[:6]:
                parts = self.ring.coefficients(factor.poly, atom)
                if len(parts) <= 3 and all(all(len(f.poly) <= 3 for f in part.factors) for part in parts):
                    forms = [self.ring.mul((c, self.ring.power(atom.form, j))) for j, c in enumerate(parts) if c.scale]
                    best = min(best, self._sum([f.scaled(form.scale) for f in forms]), key=length)
                if (
                    len(parts) == 3
                    and parts[1].scale
                    and (centre := ring.div(parts[1], parts[2]).scaled(fmpq(1, 2))).polynomial
                ):
                    square = ring.mul((parts[2], ring.power(ring.add((atom.form, centre)), 2)))
                    forms = [part.scaled(form.scale) for part in (square, ring.sub(single(factor), square))]
                    best = (
                        min(best, self._sum(forms), key=length)
                        if len(factor.poly) < 12 and _terms(forms[1]) < len(factor.poly) - 1
                        else best
                    )
        return best

    def _product(self, form: Form) -> Term:
        above: list[Term] = []
        below: list[Term] = []
        if not form.plain:
            for gather in (tidy_gammas.gammas, tidy_powers.signs, tidy_powers.powers):
                found = gather(self, form)
                for terms, side, direction in zip(found, (above, below), (-1, 1), strict=True):
                    form = self.ring.mul([form, *[self.ring.power(self.normal.form(t), direction) for t in terms]])
                    side[:0] = _collected(terms)
        scale, plain = form.scale, list[tuple[Term, int]]()
        odd = [f for f, n in form.factors.items() if n % 2 and len(f.poly) > 1]
        turned = {factor: self._prefers_negative(factor) for factor in form.factors if len(factor.poly) > 1}
        if (scale < 0) != (sum(turned[factor] is True for factor in odd) % 2 == 1):
            turned.update([(factor, True) for factor in odd if turned[factor] is None][:1])
        for factor, count in form.factors.items():
            if isinstance(factor, Atom):
                plain.append((self.atom(factor), count))
            else:
                sign = -1 if turned[factor] else 1
                plain.append((self._polynomial(single(factor).scaled(sign), factor), count))
                scale *= sign ** (count % 2)
        plain.sort(key=lambda pair: (pair[0].op == "add", bool(pair[0].args), spelling(pair[0])))
        top, bottom = ([t if n * side == 1 else t ** (n * side) for t, n in plain if n * side > 0] for side in (1, -1))
        left_over = [self.ring.term(Form(fmpq(1), {}, form.powers))] if form.powers else []
        term = times(abs(int(scale.p)), *top, *above, *left_over)
        if (divisor := times(int(scale.q), *bottom, *below)) is not ONE:
            term /= divisor
        return term if scale > 0 else -term

    def _prefers_negative(self, factor: Factor) -> bool | None:
        """Whether to write a factor negated; None if either way will do."""
        negatives = sum(coefficient < 0 for coefficient in factor.poly.values())
        if not negatives:
            return False
        signs = self.context.signs.of_factor(factor) if factor.plain else NEGATIVE | POSITIVE
        if not (signs & NEGATIVE and signs & POSITIVE):
            return bool(signs & NEGATIVE)
        return True if 2 * negatives > len(factor.poly) + 1 else None

    def atom(self, atom: Atom) -> Term:
        if atom.kind == "plain":
            return self.spell(atom.term)
        if atom.kind == "log":
            return apply("log", tidy_powers.base_term(self, atom.of))
        x = atom.of[0]
        if atom.kind == "function" and atom.term.op != "rgamma":
            x = x if x.scale > 0 else x.scaled(-1)
        return make(atom.term.op, (*atom.term.args[:-1], self.write(x)))

    def spell(self, term: Term) -> Term:
        """An atom of the rational form, with readable arguments."""
        if not term.args or term is MINUS_OO:
            return term

        def argument(arg: Term) -> Term:
            return arg if arg in (OO, MINUS_OO) else self.write(self.context.rational.form(arg))

        if term.op in BINDERS:
            letter = "ijklm"[min(int(term.value.strip("#'")), 5) - 1] if term.op in ("Sum", "Product") else "u"
            x = sym(fresh(letter, term.free | self.context.names))
            body = body_at(term, x)
            return bind(
                term.op, x.value, argument(body) if len(term.args) == 3 else body, *map(argument, term.args[1:])
            )
        args = tuple(map(argument, term.args))
        if term.op == "gamma" and self.context.integers.has(args[0]):
            return apply("factorial", argument(args[0] - 1))
        return apply("sqrt", args[0]) if term.op == "pow" and args[1] is HALF else make(term.op, args, term.value)

    def positive(self, x: Form) -> bool:
        return (self.context.signs.of_form(x) if x.plain else self.context.sign(self.ring.term(x))) == POSITIVE


def _is_simple(factor: Factor) -> bool:
    return all(atom.plain and atom.term.op not in ("digamma", "polygamma", "harmonic") for atom in factor.atoms)


def _terms(form: Form) -> int:
    return prod(len(factor.poly) ** abs(count) for factor, count in form.factors.items())


def _collected(terms: list[Term]) -> list[Term]:
    return [term if (count := terms.count(term)) == 1 else term**count for term in dict.fromkeys(terms)]


def _place(term: Term) -> tuple[bool, bool, int, list[str]]:
    """Where a term stands in a sum: names in alphabetical order, higher powers first, and numbers last."""
    bare = negate(term) if term.op == "neg" else term
    return not bare.free, not BINDERS.isdisjoint(bare.ops), -(bare.size > 3), spelling(bare)
