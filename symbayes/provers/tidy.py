"""From a normal form back to a term that a person would write, and that is defined as widely as we can make it.

Each piece that is written down is divided out of the form, so a poor choice can only be ugly, not unequal.
"""

from __future__ import annotations

from math import prod

from flint import fmpq

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.normal import Normal
from symbayes.kernel.algebra.ring import Atom, Base, Factor, Form, fraction
from symbayes.kernel.build import negate, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import BINDERS, HALF, MINUS_OO, ONE, OO, Term, apply, bind, body_at, fresh, make, num, sym
from symbayes.provers.forms import single, substituted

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
    return next((option for option in sorted(options[::-1], key=length) if context.is_defined(option)), term)


def length(term: Term) -> int:
    """The number of operations, as a reader would count them."""
    own = 0 if not term.args or term.op == "data" else len(term.args) - 1 if term.op in ("add", "mul") else 1
    return own + sum(length(arg.args[0] if term.op == "add" and arg.op == "neg" else arg) for arg in term.args)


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
            options = []
            for steps in (0, 1, 2, 3, -1):
                x = ring.shift(atom.of[0], steps)
                names = [make(atom.term.op, (*atom.term.args[:-1], ring.term(x)))]
                if euler and not atom.of[1] and self.context.integers.has_form(x):
                    names.append(apply("harmonic", ring.term(ring.shift(x, -1))))
                for name in names if self._positive(x) or not steps else ():
                    value = ring.add((ring.atom(name).form, atom.form, self.normal.form(name).scaled(-1)))
                    moved = substituted(ring, form, atom, value)
                    options.append(
                        (not self._positive(x), sum(len(f.poly) for f in moved.factors), len(options), moved)
                    )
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
            for gather in (self._gammas, self._signs, self._powers):
                found = gather(form)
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
        plain.sort(key=lambda pair: (pair[0].op == "add", bool(pair[0].args), _spelling(pair[0])))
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
            return apply("log", self._base(atom.of))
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

    # Gamma functions

    def _positive(self, x: Form) -> bool:
        return (self.context.signs.of_form(x) if x.plain else self.context.sign(self.ring.term(x))) == POSITIVE

    def _gammas(self, form: Form) -> Sides:
        ring, counts = self.ring, dict(form.factors)
        atoms = [atom for atom in counts if isinstance(atom, Atom) and atom.kind == "gamma"]
        items = [
            [atom.of[0], 1 if counts[atom] > 0 else -1] for atom in atoms for _ in range(min(abs(counts[atom]), 6))
        ]

        raised = {f for base in form.powers if base.value and base.term.op == "add" for f in base.value.factors}

        def move(item: list[Form | int], up: int, dry: bool = False) -> bool:
            """Shift an argument by one; if `dry`, only say whether that uses up a factor."""
            x, side = item[0], item[1]
            passed = x if up > 0 else ring.shift(x, -1)  # type: ignore[arg-type]
            change = {f: n * up * side for f, n in passed.factors.items()}  # type: ignore[union-attr, operator]
            if dry:
                return any(
                    counts.get(f, 0) * n > 0 for f, n in change.items() if passed.factors[f] > 0 and f not in raised
                )  # type: ignore
            counts.update({f: counts.get(f, 0) - n for f, n in change.items()})
            item[0] = ring.shift(x, up)  # type: ignore[arg-type]
            return True

        for item in items:  # first to where each is certainly defined, then over the factors beside it
            steps = next((j for j in range(5) if self._positive(ring.shift(item[0], j))), 0)
            for _ in range(steps):
                move(item, 1)
        for item in items:
            while move(item, 1, dry=True):
                move(item, 1)
            while move(item, -1, dry=True) and (self._positive(ring.shift(item[0], -1)) or not self._positive(item[0])):
                move(item, -1)
        above, below = ([x for x, side in items if side == wanted] for wanted in (1, -1))
        return self._named(above, below)

    def _named(self, above: list[Form], below: list[Form]) -> Sides:
        """Gamma functions of these arguments, as binomials, betas and factorials where they fit."""
        ring, whole = self.ring, self.context.integers.has_form
        found: Sides = ([], [])
        for op, gap in () if self.flat else (("binomial", 1), ("beta", 0)):
            for side, (pairs, totals) in enumerate(((below, above), (above, below))[:: 1 if gap else -1]):
                for total in list(totals):
                    for x, y in [(x, y) for i, x in enumerate(pairs) for y in pairs[:i]]:
                        if ring.add((x, y, total.scaled(-1))).whole != gap or (gap and not (whole(x) or whole(y))):
                            continue
                        if not all(map(self._positive, (total,) if gap and not side else (x, y, total))):
                            continue
                        args = sorted(
                            [x, y],
                            key=lambda z: (
                                bool(gap) and not whole(z),
                                gap * length(self.write(z)),
                                _spelling(self.write(z)),
                            ),
                        )
                        args = [ring.shift(total, -1), ring.shift(args[0], -1)] if gap else args
                        found[side].append(apply(op, *map(self.write, args)))
                        totals.remove(total)
                        pairs.remove(x)
                        pairs.remove(y)
                        break
        for side, (tops, bottoms) in () if self.flat else enumerate(((above, below), (below, above))):
            for top in list(tops):
                for bottom in bottoms:
                    count = ring.sub(top, bottom)
                    fits = not whole(bottom) and whole(count) and not self.context.signs.of_form(count) & NEGATIVE
                    if fits and (not side or self._positive(bottom)):
                        found[side].append(apply("rf", self.write(bottom), self.write(count)))
                        tops.remove(top)
                        bottoms.remove(bottom)
                        break
        for side, arguments in enumerate((above, below)):
            for x in arguments:
                if side and not self._positive(x):
                    found[0].append(apply("rgamma", self.write(x)))
                else:
                    found[side].append(
                        apply("factorial", self.write(ring.shift(x, -1))) if whole(x) else apply("gamma", self.write(x))
                    )
        return found

    # Powers

    def _base(self, base: Base) -> Term:
        if base.value is None:
            return base.term
        signed = Form(base.value.scale, base.value.factors)
        return apply("Abs", self.write(signed)) if base.value.powers else self.write(signed)

    def _absorbed(self, form: Form, base: Base) -> Form:
        """A base's exponent, with the whole powers of it that stand beside."""
        exponent = form.powers[base]
        if base.value is None:
            return exponent
        if base.value.factors:
            return self.ring.shift(exponent, form.factors.get(next(iter(base.value.factors)), 0))
        return exponent

    def _signs(self, form: Form) -> Sides:
        """Whole powers of what may be negative, absolute values, and powers of -1."""
        found, rest = [], form
        for base in form.powers:
            if not base.is_sign and base.value and base.value.powers:
                exponent = self._absorbed(form, base)
                if self.context.integers.has_form(exponent):
                    term = self._base(base).args[0] ** self.write(exponent)
                    quotient = self.ring.div(rest, self.normal.form(term))
                    if len(quotient.powers) < len(rest.powers) - 1 or _even(exponent):
                        found.append(term)
                        rest = quotient
        odd = [base.term.args[1] for base in rest.powers if base.is_sign and base.term.args[0].op == "num"]
        if odd:
            found.append((-ONE) ** self.write(self.ring.add([self.normal.form(count) for count in odd])))
        below = []
        for base in rest.powers:
            if base.is_sign and base.term.op == "div":
                signed = self.normal.form(base.term.args[0])
                size = apply("Abs", self.write(signed))
                if size.args[0].args and not all(b.is_sign or b.term is not base.term.args[1] for b in rest.powers):
                    continue
                (found if rest.factors.get(next(iter(signed.factors)), 0) > 0 else below).append(size)
        return found, below

    def _powers(self, form: Form) -> Sides:
        ring = self.ring
        groups: dict[object, tuple[Form, list[Term], list[Term]]] = {}
        found: Sides = ([], [])
        for base in sorted(
            (b for b in form.powers if not b.is_sign), key=lambda b: (b.term.op == "num", _spelling(b.term))
        ):
            exponent, term = self._absorbed(form, base), self._base(base)
            if base.value is None:
                found[0].append(apply("exp", self.write(exponent)))
                continue
            if term.op == "num":
                term, exponent = self._number_power(
                    term.value, exponent, form.scale, [group[0] for group in groups.values()]
                )
            sign = 1 if self._upright(exponent, term) else -1
            exponent = exponent.scaled(sign)
            key = base if self.flat else exponent.key
            group = groups.setdefault(key, (exponent, [], []))
            (group[1] if sign > 0 else group[2]).append(term)
        for exponent, tops, bottoms in groups.values():
            side = 0 if tops else 1
            term = times(*sorted(tops or bottoms, key=lambda t: (t.op != "pi", t.op == "add")))
            if tops and bottoms:
                term /= times(*sorted(bottoms, key=lambda t: (t.op != "pi", t.op == "add")))
            power = self.write(exponent)
            found[side].insert(0, apply("sqrt", term) if power is HALF else term**power)
        return found

    def _upright(self, exponent: Form, base: Term) -> bool:
        """Whether to write a power above the line. Only there may its base be zero."""
        if exponent.constant:
            return bool(exponent.scale > 0)
        signs = self.context.signs.of_form(exponent) if exponent.plain else NEGATIVE | POSITIVE
        if not (signs & NEGATIVE and signs & POSITIVE):
            return not signs & NEGATIVE
        top = self.ring.numerator(exponent)
        return self.context.sign(base) != POSITIVE or any(a * exponent.scale > 0 for m, a in top.items() if m)

    def _number_power(self, prime: int, exponent: Form, scale: fmpq, others: list[Form]) -> tuple[Term, Form]:
        """A prime's power: joined to another exponent if it is a small multiple of one, or else made short."""
        ring, beside = self.ring, 0
        for whole, side in ((int(scale.p), 1), (int(scale.q), -1)):
            while whole % prime == 0:
                whole //= prime
                beside += side
        full = ring.shift(exponent, beside)
        for other in () if self.flat else others:
            for multiple in (1, -1, 2, -2):
                gap = ring.sub(full, other.scaled(multiple)).whole
                if gap is not None and (
                    not other.constant or abs(multiple) == 1 and (gap == 0 or multiple < 0 or beside >= 0)
                ):
                    if not other.constant or gap == 0 or abs(gap) <= abs(ring.sub(full, other.scaled(-multiple)).scale):
                        return num(prime ** abs(multiple)), other.scaled(1 if multiple > 0 else -1)
        if exponent.constant:
            return num(prime), ring.shift(exponent, -1) if beside < 0 else exponent
        if exponent.scale.q == 1 and 1 < abs(exponent.scale) < 5:
            return num(prime ** abs(int(exponent.scale))), exponent.scaled(1 / abs(exponent.scale))
        return num(prime), full if abs(beside) > 1 else exponent


def _is_simple(factor: Factor) -> bool:
    return all(atom.plain and atom.term.op not in ("digamma", "polygamma", "harmonic") for atom in factor.atoms)


def _terms(form: Form) -> int:
    return prod(len(factor.poly) ** abs(count) for factor, count in form.factors.items())


def _even(exponent: Form) -> bool:
    return bool(exponent.scale.q == 1 and exponent.scale.p % 2 == 0)


def _collected(terms: list[Term]) -> list[Term]:
    return [term if (count := terms.count(term)) == 1 else term**count for term in dict.fromkeys(terms)]


def _spelling(term: Term) -> list[str]:
    return sorted(term.free) or ["" if term.op == "pi" else "~"]


def _place(term: Term) -> tuple[bool, bool, int, list[str]]:
    """Where a term stands in a sum: names in alphabetical order, higher powers first, and numbers last."""
    bare = negate(term) if term.op == "neg" else term
    return not bare.free, not BINDERS.isdisjoint(bare.ops), -(bare.size > 3), _spelling(bare)
