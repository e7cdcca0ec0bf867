"""The search for the longest extension of an exchangeable binary law. Untrusted: `extension.py` checks its answer.

A law of n trials extends to N exactly when the number of ones K among the N has a law on 0..N with the right first
n moments. This is the discrete moment problem, and the dual simplex method solves it with no matrix (Prekopa): a basis
is n + 1 points in adjacent pairs, after the point 0 if one is left over, and its weights come from Lagrange's formula.
Moving a pair straight to its best place makes the number of steps all but independent of N.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import lcm, perm

from flint import fmpz_poly

Points = tuple[int, ...]


class Moments:
    """Expectations of polynomials in K, up to a positive factor, `scale`."""

    def __init__(self, moments: Sequence[Fraction], size: int) -> None:
        self.scale = lcm(*(m.denominator for m in moments))
        row = [int(m * self.scale) * perm(size, j) for j, m in enumerate(moments)]
        self.powers = []
        while row:  # row[j] is E[K^i ff(K, j)], and K ff(K, j) = ff(K, j+1) + j ff(K, j)
            self.powers.append(row[0])
            row = [row[j + 1] + j * row[j] for j in range(len(row) - 1)]

    def of(self, polynomial: fmpz_poly) -> int:
        return int(sum(c * m for c, m in zip(polynomial.coeffs(), self.powers, strict=False)))

    def weights(self, points: Points) -> list[Fraction]:
        whole = _with_roots(points)
        slope = whole.derivative()
        return [Fraction(self.of(whole // _with_roots([k])), int(slope(k)) * self.scale) for k in points]


def _with_roots(roots: Iterable[int]) -> fmpz_poly:
    product = fmpz_poly([1])
    for root in roots:
        product *= fmpz_poly([-root, 1])
    return product


def _solve(moments: Moments, size: int, points: Points, tick: Callable[[], None]) -> tuple[bool, Points]:
    """True and the urns of a mixture, or False and the roots of a polynomial that rules one out."""
    while True:
        tick()
        weights = moments.weights(points)
        place = min(range(len(points)), key=weights.__getitem__)
        if weights[place] >= 0:
            return True, points
        rest = points[:place] + points[place + 1 :]
        step = -1 if (len(rest) - place) % 2 == 0 else 1  # towards the point's partner
        entering = _free(rest, points[place] + step, step)
        if not 0 <= entering <= size:
            return False, rest
        others = tuple(k for k in rest if k != points[place] + step)
        pair = (points[place] + step, entering)
        # Further, if it pays: with h zero at the others, E[h(K) (K-u) (K-v)] is least for u, v around K's mean under h.
        h = _with_roots(others)
        mass = moments.of(h)
        if mass < 0:
            return False, others
        if mass > 0:
            mean = moments.of(h * fmpz_poly([0, 1])) // mass
            low = _free(others, min(mean, _free(others, size, -1) - 1), -1)
            low = max(low, _free(others, 0, 1))
            pair = (low, _free(others, low + 1, 1))
        points = tuple(sorted((*others, *pair)))


def _free(taken: Points, start: int, step: int) -> int:
    while start in taken:
        start += step
    return start


def _rescaled(points: Points, old: int, new: int) -> Points:
    """A basis for a larger urn, with its pairs in the same proportions."""
    moved = [0] * (len(points) % 2)
    for low in points[len(moved) :: 2]:
        start = max(low * new // old, moved[-1] + 1 if moved else 0)
        moved += [start, start + 1]
    return tuple(moved)


def longest_extension(moments: Sequence[Fraction], tick: Callable[[], None]) -> tuple[int, Points, Points]:
    """The largest N, the urns that reach it, and the roots of a polynomial that rules out N + 1.

    The moments must not be those of an iid mixture, or there is no largest N.
    """
    low, urns = len(moments) - 1, tuple(range(len(moments)))
    high, roots = None, urns
    while high != low + 1:
        size = 2 * low if high is None else (low + high) // 2
        reached, points = _solve(Moments(moments, size), size, _rescaled(urns, low, size), tick)
        if reached:
            low, urns = size, points
        else:
            high, roots = size, points
    return low, urns, roots
