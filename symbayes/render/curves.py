"""A law with numerical parameters as points to plot."""

from __future__ import annotations

from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil, floor, inf, isfinite, sqrt
from typing import Any

from flint import arb

from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import MINUS_OO, OO, Term, sym
from symbayes.models.distributions import Atoms, Distribution, Kernel, StudentT, Vector

POINTS = 400
X = sym("#x")


def bulk(law: Distribution) -> tuple[float, float]:
    """An interval that holds nearly all of a law."""
    if isinstance(law, Atoms):
        places = [_number(place) for place, _ in law.atoms]
        return min(places), max(places)
    low, high = _ends(law)
    try:
        middle, spread = _moments(law)
    except (Unproved, Undefined):  # heavy tails, or no formula: weigh the density instead
        points, weights = _weighed(law)
        totals = list(accumulate(weights))
        start, end = (points[bisect_left(totals, share * totals[-1])] for share in (0.002, 0.98))
        middle, spread = (start + end) / 2, (end - start) / 8
    if not law.discrete and isfinite(high - low) and spread > (high - low) / 30:
        return low, high
    return max(low, middle - 4.5 * spread), min(high, middle + 4.5 * spread)


def curve(law: Distribution, low: float, high: float) -> tuple[list[float], list[float]]:
    """Points from `low` to `high`, and the density or the probability at each."""
    start, end = _ends(law)
    if law.discrete:
        first, last = floor(max(low, start)), ceil(min(high, end))
        points: list[float] = list(range(first, last + 1, 1 + (last - first) // POINTS))
    else:
        points = [low + (high - low) * (step + 0.5) / POINTS for step in range(POINTS)]
    scale, density = sum(_weighed(law)[1]) if isinstance(law, Kernel) else 1, _density(law)
    return points, [float(_at(density, x) / scale) if start <= x <= end else 0.0 for x in points]


def _number(term: Term) -> float:
    if term.free:
        raise InputError(f"a plot needs numbers, but no value was given for {', '.join(sorted(term.free))}")
    return inf if term is OO else -inf if term is MINUS_OO else float(arb(value_at(term)))


def _ends(law: Distribution) -> tuple[float, float]:
    if any(isinstance(term, Vector) for term in law.terms):
        raise InputError(f"a plot needs a law of one number, and {law.family} is not one")
    return _number(law.support.low), _number(law.support.high)


def _moments(law: Distribution) -> tuple[float, float]:
    """The mean and the standard deviation, or stand-ins for them."""
    if isinstance(law, StudentT):
        freedom, middle, scale = map(_number, law.terms)
        return middle, scale * (1 + 1 / max(freedom, 1))
    if not all(_number(need.args[1] - need.args[0]) > 0 for need in law.moment_conditions(3)):
        raise Unproved("The tails are heavy.")
    mean = law.moment_term(1)
    return _number(mean), sqrt(max(_number(law.moment_term(2) - mean**2), 0))


def _density(law: Distribution) -> Term:
    density = law.kernel_term(X) if isinstance(law, Kernel) else law.density_term(X)
    if unknown := sorted(density.free - X.free):
        raise InputError(f"a plot needs numbers, but no value was given for {', '.join(unknown)}")
    return density


def _at(density: Term, x: float) -> Any:
    """A ball, whose range is wider than a float's: a likelihood is often below 1e-308."""
    try:
        return arb(value_at(density, {X.value: Fraction(x)}, bits=100)).mid()
    except (Unproved, Undefined):
        return arb(0)


def _weighed(law: Distribution) -> tuple[list[float], list[Any]]:
    """Cells that cover the support, each as its middle and its mass. They are finest where the mass is."""
    (low, high), density = _ends(law), _density(law)
    if law.discrete:
        start = low if isfinite(low) else -5 * POINTS
        counts: list[float] = list(range(int(start), int(min(high, start + 10 * POINTS)) + 1))
        return counts, [_at(density, x) for x in counts]
    anchors = [end for end in (low, high) if isfinite(end)] or [0.0]
    spaced = {anchor + side * 1.2**k for anchor in anchors for side in (-1, 1) for k in range(-120, 120)}
    edges = sorted(x for x in spaced | set(anchors) if low <= x <= high)
    for _ in range(8):
        cells = list(pairwise(edges))
        masses = [(_at(density, (left + right) / 2) * (right - left)).mid() for left, right in cells]
        most = sum(masses) / 200
        heavy = {near for place, mass in enumerate(masses) if mass > most for near in (place - 1, place, place + 1)}
        if not heavy:
            break
        cuts = [a + (b - a) * k / 4 for place, (a, b) in enumerate(cells) if place in heavy for k in (1, 2, 3)]
        edges = sorted({*edges, *cuts})
    return [(left + right) / 2 for left, right in cells], masses
