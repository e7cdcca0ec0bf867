"""Looking at a normal form as a function of one variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import fmpq

from symbayes.kernel.algebra import polynomials
from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Atom, Base, Factor, Form, Ring

Coefficients = list[Form]  # of a polynomial in one variable, from the constant one up


def single(factor: Factor, count: int = 1) -> Form:
    return Form(fmpq(1), {factor: count})


def depends(form: Form, name: str) -> bool:
    return any(name in factor.free for factor in form.factors) or any(
        name in base.term.free or depends(exponent, name) for base, exponent in form.powers.items()
    )


def moving(form: Form, name: str) -> Form:
    """The factors and powers that hold the variable."""
    factors = {factor: count for factor, count in form.factors.items() if name in factor.free}
    powers = {base: e for base, e in form.powers.items() if name in base.term.free or depends(e, name)}
    return Form(fmpq(1), factors, powers)


def separate(ring: Ring, form: Form, name: str) -> tuple[Form, Form]:
    """(constant, rest), where the constant also takes what it can from the exponents."""
    rest = moving(form, name)
    powers: dict[Base, Form] = {}
    for base, exponent in rest.powers.items():
        if name not in base.term.free:
            exponent = ring.add([ring.mul(pair) for pair in expand(ring, exponent, name) if not pair[1].constant])
        powers[base] = exponent
    rest = ring.mul([Form(fmpq(1), rest.factors), *[ring.raised(base, e) for base, e in powers.items()]])
    return ring.div(form, rest), rest


def expand(ring: Ring, form: Form, name: str, pick: Callable[[Atom], bool] | None = None) -> list[tuple[Form, Form]]:
    """Pairs (coefficient, monomial) that add up to the form, for the chosen atoms among those that hold the variable.

    Powers and denominators that hold such an atom go with the monomial.
    """

    def chosen(atom: Atom) -> bool:
        return name in atom.free and (pick is None or pick(atom))

    inner = moving(form, name)
    mixed = {factor: count for factor, count in inner.factors.items() if any(map(chosen, factor.atoms))}
    above = Form(fmpq(1), {factor: count for factor, count in mixed.items() if count > 0})
    below = Form(fmpq(1), {factor: count for factor, count in mixed.items() if count < 0}, inner.powers)
    outside = ring.div(form, ring.mul((above, below)))
    mask = 0
    for atom in [atom for factor in above.factors for atom in factor.atoms if chosen(atom)]:
        mask |= atom.monomial * polynomials.FIELD
    groups: dict[int, polynomials.Poly] = {}
    for monomial, coefficient in ring.numerator(above).items():
        groups.setdefault(monomial & mask, {})[monomial & ~mask] = coefficient
    return [
        (ring.mul((ring.from_poly(groups[monomial]), outside)), ring.mul((ring.from_monomial(monomial), below)))
        for monomial in sorted(groups, key=lambda m: (-(m % polynomials.FIELD), m))
    ]


def shapes(ring: Ring, form: Form, x: Atom) -> list[Form]:
    """The form as a sum of terms, each a rational function of x times a product of other functions of it."""
    name = x.term.value
    merged: dict[object, list[Form]] = {}
    for pair in expand(ring, form, name, lambda atom: atom is not x):
        term = ring.mul(pair)
        rest = separate(ring, term, name)[1]
        special = Form(fmpq(1), {f: n for f, n in rest.factors.items() if not is_polynomial_in(f, x)}, rest.powers)
        merged.setdefault(special.key, []).append(term)
    return [total for terms in merged.values() if (total := ring.add(terms)).scale]


def is_polynomial_in(factor: Factor, x: Atom) -> bool:
    return all(atom is x or x.term.value not in atom.free for atom in factor.atoms)


def is_rational_in(form: Form, x: Atom) -> bool:
    inner = moving(form, x.term.value)
    return not inner.powers and all(is_polynomial_in(factor, x) for factor in inner.factors)


def coefficients(ring: Ring, form: Form, x: Atom) -> Coefficients | None:
    """None unless the form is a polynomial in x."""
    inner = moving(form, x.term.value)
    if not inner.polynomial or not is_rational_in(inner, x):
        return None
    outside = ring.div(form, inner)
    return [ring.mul((part, outside)) for part in ring.coefficients(ring.numerator(inner), x)]


def root(ring: Ring, factor: Factor, x: Atom) -> Form | None:
    """Where a factor that is linear in x vanishes."""
    if x not in factor.atoms or not is_polynomial_in(factor, x):
        return None
    rest, slope, *higher = ring.coefficients(factor.poly, x)
    return None if higher else ring.div(rest, slope).scaled(-1)


def value(ring: Ring, c: Sequence[Form], at: Form) -> Form:
    return ring.add([ring.mul((part, ring.power(at, j))) for j, part in enumerate(c)])


def substituted(ring: Ring, form: Form, atom: Atom, by: Form) -> Form:
    parts = [
        ring.power(
            value(ring, ring.coefficients(factor.poly, atom), by) if atom in factor.atoms else single(factor), count
        )
        for factor, count in form.factors.items()
    ]
    return ring.mul([Form(form.scale, {}, form.powers), *parts])


def divide(ring: Ring, top: Sequence[Form], bottom: Sequence[Form]) -> tuple[Coefficients, Coefficients]:
    """Quotient and remainder."""
    rest, quotient = list(top), list[Form]()
    while len(rest) >= len(bottom):
        quotient.insert(0, ring.div(rest.pop(), bottom[-1]))
        for j, part in enumerate(reversed(bottom[:-1]), 1):
            rest[-j] = ring.sub(rest[-j], ring.mul((quotient[0], part)))
    return quotient, rest


def express(ring: Ring, target: Form, basis: Sequence[Form], name: str) -> list[Form] | None:
    """Constants c with target = sum of c[j] * basis[j], if there are any. Later members are the first left out."""
    clearing: dict[Factor, int] = {}
    for form in (target, *basis):
        for factor, count in form.factors.items():
            if name in factor.free and -count > clearing.get(factor, 0):
                clearing[factor] = -count
    rows: dict[object, dict[int, Form]] = {}
    for column, form in enumerate((*basis, target)):
        for coefficient, monomial in (
            expand(ring, ring.mul((form, Form(fmpq(1), clearing))), name) if form.scale else ()
        ):
            constant, rest = separate(ring, monomial, name)
            row = rows.setdefault(rest.key, {})
            row[column] = ring.add((row.get(column, NOUGHT), ring.mul((coefficient, constant))))
    return _solve(ring, [{j: entry for j, entry in row.items() if entry.scale} for row in rows.values()], len(basis))


def _solve(ring: Ring, rows: list[dict[int, Form]], size: int) -> list[Form] | None:
    """Gaussian elimination on sparse rows, whose column `size` is the right side."""
    pivots = []
    for column in range(size):
        candidates = [row for row in rows if column in row]
        if not candidates:
            continue
        pivot = min(candidates, key=lambda row: (len(row), sum(len(f.poly) for f in row[column].factors)))
        rows = [row for row in rows if row is not pivot]
        pivots.append((column, pivot))
        for row in candidates:
            if row is not pivot:
                ratio = ring.div(row[column], pivot[column])
                for j, entry in pivot.items():
                    row[j] = NOUGHT if j == column else ring.sub(row.get(j, NOUGHT), ring.mul((ratio, entry)))
                    if not row[j].scale:
                        del row[j]
    if any(rows):
        return None
    solution = [NOUGHT] * size + [UNITY.scaled(-1)]
    for column, pivot in reversed(pivots):
        known = ring.add([ring.mul((entry, solution[j])) for j, entry in pivot.items() if j != column])
        solution[column] = ring.div(known, pivot[column]).scaled(-1)
    return solution[:size]
