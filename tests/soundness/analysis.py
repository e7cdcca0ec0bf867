"""Numerical series, integrals, limits and derivatives of Python functions.

Their errors are estimated, not proved, and so is divergence: it is read from the values very far out.
"""

import math
from contextlib import suppress
from fractions import Fraction

from tests.soundness.arithmetic import (
    ONE,
    ZERO,
    Inconclusive,
    Undefined,
    about,
    add,
    digits,
    divide,
    exact,
    middle,
    mp,
    radius,
    require,
    sign,
    subtract,
)

ACCURACY = 1e-13
FAR = (10**12, 10**24, 10**48)


def _sharp(value):
    if radius(value) > 1e-6 * abs(middle(value)):
        raise Inconclusive("lost digits")
    return middle(value)


def _never_shrinks(sizes):
    first, second, third = map(abs, sizes)
    return first > 0 and second >= first * (1 - 1e-6) and third >= second * (1 - 1e-6)


def series(term):
    """The sum of term(0), term(1), ..."""
    values = [term(Fraction(k)) for k in range(24)]
    with digits(mp.dps + 70):
        even, odd = ([_sharp(term(Fraction(k + shift))) for k in FAR] for shift in (0, 1))
    require(not (_never_shrinks(even) or _never_shrinks(odd)), "the terms do not tend to zero")
    pairs = [(first + second) * k for first, second, k in zip(even, odd, FAR, strict=True)]
    require(even[-1] * odd[-1] < 0 or not _never_shrinks(pairs), "the series diverges")
    if abs(even[0]) + abs(odd[0]) < mp.mpf(10) ** -1000:  # geometric decay, at least
        while max(abs(middle(value)) for value in values[-4:]) > ACCURACY**1.3 * max(map(abs, map(middle, values))):
            values += [term(Fraction(len(values) + k)) for k in range(8)]
        total = ZERO
        for value in values:
            total = add(total, value)
        if not any(map(middle, values)) and not exact(total):
            raise Inconclusive("a series of vague zeros")
        return add(total, about(mp.zero, 1000 * max(abs(middle(value)) for value in values[-4:])))
    with digits(mp.dps + 40):
        terms = [_sharp(term(Fraction(k))) for k in range(56)]
        if not all(terms[16:]):
            raise Inconclusive("a series with gaps")
        rough, fine = _levin(terms, 16, 22), _levin(terms, 25, 30)
    if abs(rough - fine) > 1e-10 * max(map(abs, terms)):
        raise Inconclusive("a slow series")
    return about(fine, 100 * abs(rough - fine) + ACCURACY * max(map(abs, terms)))


def _levin(terms, start, order):
    weights = {
        start + j: (-1) ** j * math.comb(order, j) * mp.mpf(start + j + 1) ** (order - 2) / terms[start + j]
        for j in range(order + 1)
    }
    total = mp.fsum(weights.values())
    if not total:
        raise Inconclusive("a slow series")
    return mp.fsum(weight * mp.fsum(terms[: n + 1]) for n, weight in weights.items()) / total


def half_line(density):
    """The integral of density(u) over u > 0, by the trapezoid rule after u = exp(t + sinh t)."""
    for generic in (Fraction(3, 701), Fraction(433, 997), Fraction(2311, 1009), Fraction(170011, 1013)):
        density(generic)  # no value here means no value on a whole interval
    with digits(mp.dps + 70):
        for points in ([Fraction(1, k) for k in FAR], list(map(Fraction, FAR))):
            try:
                sizes = [_sharp(density(u)) * middle(u) for u in points]
            except Inconclusive:
                continue
            require(not _never_shrinks(sizes), "the integral diverges")
    # Each halving of the step about squares the error. A first look relies on that, and one with more digits does not.
    tolerance, margin, tail = (1e-5, 0.01, 1e-11) if mp.dps < 40 else (1e-8, 10, ACCURACY / 100)
    total = size = vagueness = previous = 0
    for level in range(1, 8):
        step = 2.0**-level
        for direction in (1, -1):
            t, negligible = (0 if level == 1 and direction == 1 else direction * step), 0
            while negligible < (2 if margin > 1 else 1) or abs(t) < 2:
                if abs(t) > 6.5:
                    raise Inconclusive("a heavy tail")
                u = Fraction(math.exp(t + math.sinh(t)) * 1.0371)
                try:
                    value = density(u)
                except Undefined:
                    raise Inconclusive("no value at one point of an integral") from None
                weight = middle(u) * (1 + math.cosh(t))
                part = middle(value) * weight
                total, size, vagueness = total + part, size + abs(part), vagueness + radius(value) * weight
                negligible = negligible + 1 if abs(part) <= tail * size else 0
                t += direction * step * (1 if level == 1 else 2)
        change = abs(total * step - previous)
        if level > 1 and change <= tolerance * size * step:
            return about(total * step, margin * change + (1000 * tail * size + vagueness) * step)
        previous = total * step
    raise Inconclusive("an integral that does not settle")


def limit(function):
    """The limit of function(n) as n grows: over the reals, or over the integers where only they give a value."""
    with digits(mp.dps + 130):
        tracks = [[function(Fraction(k + shift)) for k in FAR] for shift in (0, 1)]
        with suppress(Undefined):
            tracks.append([function(k + Fraction(3, 7)) for k in FAR])
        if any(radius(value) > 1e-20 * (1 + abs(middle(value))) for track in tracks for value in track):
            raise Inconclusive("lost digits")
        found = []
        for first, second, third in (map(middle, track) for track in tracks):
            early, late = abs(second - first), abs(third - second)
            require(late <= 1.5 * early or late < 1, "the limit is infinite")
            if late > 1e-5 * (1 + abs(third)) or (late > early and late > 1e-20):
                raise Inconclusive("a slow limit")
            found.append((third, late + 1e-20 * (1 + abs(third))))
    (value, error), *others = found
    require(all(abs(other - value) <= 10 * (error + own) for other, own in others), "the limit oscillates")
    return about(value, error)


def derivative(function, x):
    if not exact(x):
        raise Inconclusive("a derivative at an inexact point")
    step = ONE / 10**mp.dps
    with digits(2 * mp.dps + 10):
        before, here, after = (function(x + k * step) for k in (-1, 0, 1))
        left, right = divide(subtract(here, before), step), divide(subtract(after, here), step)
        gap, vagueness = abs(middle(subtract(right, left))), radius(left) + radius(right)
        slope = middle(add(left, right)) / 2
    if vagueness > 1e-6 * (1 + abs(slope)):
        raise Inconclusive("lost digits")
    require(gap < 1e-3 * (1 + abs(slope)), "no derivative")
    return about(slope, 10 * (gap + vagueness) + 1000 * middle(step) * (1 + abs(slope)))


def same_limit(first, second):
    """The two-sided limit, from the one-sided ones."""
    try:
        apart = sign(subtract(first, second))
    except Inconclusive:
        return first
    require(not apart, "the limits from the two sides differ")
    return first
