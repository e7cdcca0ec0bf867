"""The truncated Hausdorff problem: whether m_0, ..., m_n are the moments of a law on [0, 1]."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from flint import fmpq, fmpq_poly

Matrix = tuple[tuple[Fraction, ...], ...]


def moments_of_counts(counts: Sequence[Fraction]) -> tuple[Fraction, ...]:
    """m_k, the chance that k given trials are all ones, from the law of the number of ones."""
    n = len(counts) - 1
    # The mean of binomial(S, k) is the coefficient of x^k in the mean of (1 + x)^S.
    means = fmpq_poly([fmpq(q.numerator, q.denominator) for q in counts])(fmpq_poly([1, 1]))
    return tuple(Fraction(int(means[k].p), int(means[k].q) * comb(n, k)) for k in range(n + 1))


@dataclass(frozen=True)
class Hankel:
    """The matrix E[w(Z) Z^(i+j)], for a weight w = z^lower (1-z)^upper, and its exact elimination.

    If it is positive semidefinite, `pivots` are the diagonal of its L D L' form. If not, `direction` holds the
    coefficients of a polynomial v for which E[w(Z) v(Z)^2] is `value`, which is negative.
    """

    lower: int
    upper: int
    entries: Matrix
    pivots: tuple[Fraction, ...]
    direction: tuple[Fraction, ...] | None

    @property
    def value(self) -> Fraction:
        v = self.direction or ()
        return Fraction(sum(x * y * self.entries[i][j] for i, x in enumerate(v) for j, y in enumerate(v)))


def hankel_matrices(moments: Sequence[Fraction], tick: Callable[[], None]) -> tuple[Hankel, ...]:
    """The matrices that are all positive semidefinite exactly when a law on [0, 1] has these moments."""
    n = len(moments) - 1
    found = []
    for lower, upper in ((1, 0), (0, 1)) if n % 2 else ((0, 0), (1, 1)):
        size = (n - lower - upper) // 2 + 1
        weighted = [moments[k + lower] - (moments[k + lower + 1] if upper else 0) for k in range(2 * size - 1)]
        entries = tuple(tuple(weighted[i : i + size]) for i in range(size))
        if entries:
            found.append(Hankel(lower, upper, entries, *_eliminate(entries, tick)))
    return tuple(found)


def _eliminate(matrix: Matrix, tick: Callable[[], None]) -> tuple[tuple[Fraction, ...], tuple[Fraction, ...] | None]:
    """Symmetric elimination. `rest[i][j]` stays the form's value on the vectors `basis[i]` and `basis[j]`."""
    size = len(matrix)
    rest = [list(row) for row in matrix]
    basis = [[Fraction(i == j) for j in range(size)] for i in range(size)]
    for i in range(size):
        pivot = rest[i][i]
        if pivot < 0:
            return (), tuple(basis[i])
        for j in range(i + 1, size):
            tick()
            if not rest[i][j]:
                continue
            if not pivot:  # a zero pivot with a nonzero row: this combination has the value -1
                scale = -(rest[j][j] + 1) / (2 * rest[i][j])
                return (), tuple(scale * x + y for x, y in zip(basis[i], basis[j], strict=True))
            scale = rest[i][j] / pivot
            basis[j] = [y - scale * x for x, y in zip(basis[i], basis[j], strict=True)]
            for k in range(j, size):
                rest[j][k] -= scale * rest[i][k]
    return tuple(rest[i][i] for i in range(size)), None
