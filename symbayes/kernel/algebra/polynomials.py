"""Sparse polynomials with integer coefficients.

A polynomial maps monomials to coefficients. A monomial is one integer that holds the exponent of variable i in bits
16i to 16i+15, so monomials multiply by `+` and compare lexicographically. Small products are made here, where they
cost less than a conversion would; large ones, and all factoring, go to FLINT once their size is known to be safe.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import comb
from typing import Any, TypeAlias

from flint import fmpq_mpoly_ctx

from symbayes.kernel.errors import TooLarge

Poly: TypeAlias = dict[int, int]

WIDTH = 16
FIELD = (1 << WIDTH) - 1
MAX_DEGREE = 20_000
MAX_TERMS = 200_000
MAX_BITS = 400_000_000  # of all the coefficients of one polynomial together
_SMALL = 400  # products of terms below which FLINT is not worth the conversion


def exponents(monomial: int) -> list[tuple[int, int]]:
    """The pairs (variable, exponent), highest variable first."""
    pairs = []
    while monomial:
        variable = (monomial.bit_length() - 1) // WIDTH
        exponent = monomial >> variable * WIDTH
        pairs.append((variable, exponent))
        monomial -= exponent << variable * WIDTH
    return pairs


def variables(monomials: Iterable[int]) -> list[int]:
    union = 0
    for monomial in monomials:
        union |= monomial
    return [variable for variable, _ in exponents(union)]


def degree(poly: Poly) -> int:
    return max([monomial % FIELD for monomial in poly])  # 2^16 is 1 modulo FIELD, so this adds the exponents


def collect(poly: Poly, variable: int) -> dict[int, Poly]:
    """The coefficient of each power of one variable."""
    shift = variable * WIDTH
    parts: dict[int, Poly] = {}
    for monomial, coefficient in poly.items():
        exponent = monomial >> shift & FIELD
        parts.setdefault(exponent, {})[monomial - (exponent << shift)] = coefficient
    return parts


def _multiply(left: Poly, right: Poly) -> Poly:
    product: Poly = {}
    for m, a in left.items():
        for n, b in right.items():
            product[m + n] = product.get(m + n, 0) + a * b
    return product


def combine(products: Sequence[tuple[int, int, Sequence[tuple[Poly, int]]]]) -> Poly:
    """The sum of `coefficient * monomial * product of poly^exponent`."""
    work = 0
    for _, _, factors in products:
        terms = 1
        for poly, exponent in factors:
            terms *= len(poly) ** min(exponent, 10)
        work += terms - 1
    if work > _SMALL:
        return _combine_large(products)
    total: Poly = {}
    for coefficient, monomial, factors in products:
        product = {monomial: coefficient}
        for poly, exponent in factors:
            for _ in range(exponent):
                product = _multiply(product, poly)
        for m, a in product.items():
            total[m] = total.get(m, 0) + a
    return {m: a for m, a in total.items() if a}


def _combine_large(products: Sequence[tuple[int, int, Sequence[tuple[Poly, int]]]]) -> Poly:
    distinct = {id(poly): poly for _, _, factors in products for poly, _ in factors}
    sizes = {key: (degree(poly), sum(map(abs, poly.values())).bit_length()) for key, poly in distinct.items()}
    inner = len(variables(m for poly in distinct.values() for m in poly))
    work = 0
    for coefficient, _, factors in products:
        terms, top, bits = 1, 0, coefficient.bit_length()
        for poly, exponent in factors:
            terms *= comb(len(poly) + exponent - 1, exponent)
            top += sizes[id(poly)][0] * exponent
            bits += sizes[id(poly)][1] * exponent
        terms = min(terms, comb(top + inner, inner))
        work += terms * (bits + 64)
        if terms > MAX_TERMS or terms * bits > MAX_BITS or work > 4 * MAX_BITS:
            raise TooLarge("An expansion would pass the limit of size.")
    ring = _Flint(variables([*(m for poly in distinct.values() for m in poly), *(p[1] for p in products)]))
    images = {key: ring.image(poly) for key, poly in distinct.items()}
    total = ring.image({})
    for coefficient, monomial, factors in products:
        product = ring.image({monomial: coefficient})
        for poly, exponent in factors:
            product *= images[id(poly)] ** exponent
        total += product
        if len(total) > MAX_TERMS:
            raise TooLarge("An expansion would pass the limit of size.")
    return ring.preimage(total)


def factorise(poly: Poly) -> list[tuple[Poly, int]]:
    """The factors of a primitive polynomial, each primitive and up to sign. One too large to factor stays whole."""
    if degree(poly) == 1:
        return [(poly, 1)]
    used = variables(poly)
    found = []
    if 0 not in poly:
        shared = [(v, min(m >> v * WIDTH & FIELD for m in poly)) for v in used]
        found = [({1 << v * WIDTH: 1}, exponent) for v, exponent in shared if exponent]
        content = sum(exponent << v * WIDTH for v, exponent in shared)
        poly = {m - content: a for m, a in poly.items()}
    if len(poly) == 1:
        return found
    top = degree(poly)
    if top == 1 or len(poly) > 600 or top * len(used) > 400 or _has_lone_variable(poly, used):
        return [*found, (poly, 1)]
    if max(map(abs, poly.values())).bit_length() > 2000:
        return [*found, (poly, 1)]
    ring = _Flint(used)
    return found + [(ring.preimage(factor), int(count)) for factor, count in ring.image(poly).factor()[1]]


def _has_lone_variable(poly: Poly, used: list[int]) -> bool:
    """A variable that occurs once, to the first power, makes a polynomial with no monomial factor irreducible."""
    return any(sum(m >> v * WIDTH & FIELD for m in poly) == 1 for v in used)


class _Flint:
    """FLINT's polynomial ring in just the variables that are needed."""

    def __init__(self, used: list[int]) -> None:
        self.shifts = [variable * WIDTH for variable in used]
        self.ring = fmpq_mpoly_ctx.get(("x", len(used)))

    def image(self, poly: Poly) -> Any:
        return self.ring.from_dict({tuple([m >> s & FIELD for s in self.shifts]): a for m, a in poly.items()})

    def preimage(self, image: Any) -> Poly:
        if any(a.q != 1 for a in image.coeffs()):
            raise TooLarge("FLINT returned a factor that is not integral.")
        return {
            sum([int(e) << s for e, s in zip(powers, self.shifts, strict=True)]): int(a.p)
            for powers, a in image.terms()
        }
