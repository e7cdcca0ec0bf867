"""The trapezoidal rule after a change of variable, which converges geometrically for a smooth density.

Each hyperparameter's range is mapped to the line, by a logarithm or a logit. The grid is centred at the mode, scaled
by the curvature there, and stretched by sinh, so that it follows even a slowly falling tail to its end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import ndimage, optimize, special

from symbayes.kernel.errors import InputError
from symbayes.models.bayes.numeric.arrays import Array

MAX_POINTS = 300_000
LogDensity = Callable[[Sequence[Array]], Array]


class Axis(NamedTuple):
    low: float
    high: float
    reach: float  # the furthest that the grid goes, on the line to which the range is mapped

    @property
    def is_line(self) -> bool:
        return bool(np.isinf(self.low) and np.isinf(self.high))

    def point(self, u: Array) -> tuple[Array, Array]:
        """The value at u, and the logarithm of its slope there."""
        if self.is_line:
            return u, np.zeros_like(u)
        if np.isinf(self.low) or np.isinf(self.high):
            return (self.low + np.exp(u) if np.isinf(self.high) else self.high - np.exp(-u)), u if np.isinf(
                self.high
            ) else -u
        return self.low + (self.high - self.low) * special.expit(u), special.log_expit(u) + special.log_expit(-u)

    def is_far(self, u: Array) -> Array:
        return np.abs(u) > self.reach * (1e-4 if self.is_line else 0.8)

    def scan(self, count: int) -> Array:
        if self.is_line:
            return np.sinh(np.linspace(-1, 1, count) * np.arcsinh(self.reach * 1e-4))
        return np.linspace(-1, 1, count) * min(self.reach * 0.8, 30)


def axis(low: float, high: float, cancels: bool) -> Axis:
    """`cancels` says that the density loses its digits far out, as a ratio of gamma functions does."""
    if np.isinf(low) and np.isinf(high):
        return Axis(low, high, 1e20)
    return Axis(low, high, 25 if cancels else 100 if {abs(low), abs(high)} == {0, np.inf} else 35)


class Grid(NamedTuple):
    """Points with weights that add up to 1. Those that are `far` show whether a tail has died away."""

    points: list[Array]
    weights: Array
    far: Array
    quantile: Callable[[float], float]  # of the first coordinate


def grids(log_density: LogDensity, axes: Sequence[Axis]) -> Iterator[Grid]:
    """Ever finer grids, each with half the step of the one before."""

    def height(u: Sequence[Array]) -> Array:
        points, slopes = zip(*(own.point(part) for own, part in zip(axes, u, strict=True)), strict=True)
        inside = np.all([np.abs(part) <= own.reach for own, part in zip(axes, u, strict=True)], axis=0)
        found = np.full(len(inside), -np.inf)
        found[inside] = log_density([x[inside] for x in points]) + np.sum(slopes, axis=0)[inside]
        return np.where(np.isfinite(found), found, -np.inf)

    (centre, scale), *rivals = _modes(height, axes)
    spans = [np.arcsinh((own.reach + abs(centre[j])) / scale[j, j]) * np.array([-1, 1]) for j, own in enumerate(axes)]
    finest = min((np.diag(own).min() / np.abs(other - centre).max() for other, own in rivals), default=1.0)
    step = 0.5
    while True:
        lines = [np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step for low, high in spans]
        if np.prod(list(map(len, lines))) > MAX_POINTS:
            return
        t = np.array([part.ravel() for part in np.meshgrid(*lines, indexing="ij")])
        u = centre[:, np.newaxis] + scale @ np.sinh(t)
        logs = height(list(u)) + np.log(np.cosh(t)).sum(axis=0)
        weights = np.exp(logs - logs.max())
        points = [own.point(part)[0] for own, part in zip(axes, u, strict=True)]
        growth = np.exp(2 * np.abs(u - centre[:, np.newaxis]))  # toward either end, as of a scale or of a rate
        sizes = [np.sinh(t[j]) ** 2 if own.is_line else growth[j] for j, own in enumerate(axes)]
        matters = (weights > 0) & (weights * (1 + sum(sizes)) > 1e-22)  # to a second moment, too
        if step <= finest:
            far = np.any([own.is_far(part) for own, part in zip(axes, u, strict=True)], axis=0)
            margin = weights.reshape(len(lines[0]), -1).sum(axis=1) / weights.sum()
            place = partial(_quantile, lines[0], margin, axes[0], centre[0], scale[0, 0])
            yield Grid([x[matters] for x in points], weights[matters] / weights.sum(), far[matters], place)
            spans = [np.array([part[matters].min() - 2 * step, part[matters].max() + 2 * step]) for part in t]
        step /= 2


def _quantile(line: Array, weights: Array, own: Axis, centre: float, scale: float, level: float) -> float:
    """The distribution function of a smooth density on an even grid is a sum of sine integrals."""

    def excess(t: float) -> float:
        turns = np.pi * (t - line) / (line[1] - line[0])
        return float(weights @ (0.5 + special.sici(turns)[0] / np.pi) - level)

    if excess(line[0]) * excess(line[-1]) > 0:
        return float("nan")
    return float(own.point(centre + scale * np.sinh(optimize.brentq(excess, line[0], line[-1], xtol=1e-14)))[0])


def _modes(height: LogDensity, axes: Sequence[Axis]) -> list[tuple[Array, Array]]:
    """Each peak that holds a share of the mass, the heaviest first, with a Cholesky factor of its spread."""
    lines = [own.scan(2001 if len(axes) == 1 else 81) for own in axes]
    mesh = np.array([part.ravel() for part in np.meshgrid(*lines, indexing="ij")])
    heights = height(list(mesh))
    table = heights.reshape([len(line) for line in lines])
    peaks = np.flatnonzero((ndimage.maximum_filter(table, 3, mode="nearest") == table).ravel() & np.isfinite(heights))
    found: list[tuple[float, Array, Array]] = []
    for start in peaks[np.argsort(-heights[peaks])][:6]:
        places = np.unravel_index(start, table.shape)
        steps = np.array([np.gradient(line)[place] for line, place in zip(lines, places, strict=True)])
        top = _climbed(height, mesh[:, start], steps)
        scale = _spread(height, top)
        if all(np.abs(np.linalg.solve(other, top - place)).max() > 1 for _, place, other in found):
            found.append((height(list(top[:, np.newaxis]))[0] + np.log(np.diag(scale)).sum(), top, scale))
    if not found:
        raise InputError("the posterior density could not be evaluated in floating point")
    found.sort(key=lambda mode: -mode[0])
    return [(top, scale) for mass, top, scale in found if mass > found[0][0] - 30]


def _stencil(dimension: int, half: int) -> Array:
    return np.array([part.ravel() for part in np.meshgrid(*[np.arange(-half, half + 1)] * dimension, indexing="ij")])


def _climbed(height: LogDensity, point: Array, steps: Array) -> Array:
    """A pattern search, which needs no slope and no scale."""
    stencil = _stencil(len(point), 4)
    for _ in range(200):
        trials = point[:, np.newaxis] + steps[:, np.newaxis] * stencil / 4
        heights = height(list(trials))
        best, middle = int(np.argmax(heights)), heights[len(heights) // 2]
        point = trials[:, best] if heights[best] > middle else point
        if heights[best] - heights.min() < 1e-3:
            break
        steps = steps * (1.5 if heights[best] > middle + 1e-6 and np.abs(stencil[:, best]).max() == 4 else 0.3)
    return point


def _spread(height: LogDensity, top: Array) -> Array:
    """How far along each axis the density has fallen by a factor of e^(1/2), and in two dimensions, its tilt."""
    level, ladder = height(list(top[:, np.newaxis]))[0], 2.0 ** np.arange(-60, 60, 0.5)
    widths = []
    for direction in np.eye(len(top)):
        drops = [level - height(list(top[:, np.newaxis] + side * np.outer(direction, ladder))) for side in (1, -1)]
        widths.append(ladder[np.argmax(np.maximum(*drops) > 0.5)])
    scale = np.diag(widths)
    if len(top) == 2:
        near = height(list(top[:, np.newaxis] + scale @ _stencil(2, 1) / 4)).reshape(3, 3)
        cross = (near[0, 0] + near[2, 2] - near[0, 2] - near[2, 0]) / 4
        curve = -16 * np.array(
            [[near[0, 1] + near[2, 1] - 2 * level, cross], [cross, near[1, 0] + near[1, 2] - 2 * level]]
        )
        if np.isfinite(curve).all() and np.linalg.eigvalsh(curve).min() > 1e-9:
            scale = scale @ np.linalg.cholesky(np.linalg.inv(curve))
    return scale


def counting_grids(log_density: LogDensity, low: float, high: float) -> Iterator[Grid]:
    """For one whole number: ever longer runs of its values, each past the last peak that a scan finds."""
    offsets = np.unique(np.round(np.geomspace(1, 1e8, 4000))) - 1
    offsets = offsets[low + offsets <= high]
    heights = np.nan_to_num(log_density([low + offsets]), nan=-np.inf, neginf=-np.inf)
    rising = offsets[1:][(heights[1:] > heights[:-1]) & (heights[1:] > heights.max() - 60)]
    size = 1024
    while size < rising.max(initial=0):
        size *= 2
    while size <= MAX_POINTS:
        points = np.arange(low, min(high, low + size) + 1)
        logs = log_density([points])
        weights = np.exp(logs - logs.max())
        weights /= weights.sum()
        far = (points > low + 0.8 * size) & (points[-1] < high)
        yield Grid([points], weights, far, partial(_step_quantile, points, np.cumsum(weights)))
        size *= 2


def _step_quantile(points: Array, below: Array, level: float) -> float:
    return float(points[np.argmax(below >= level)])
