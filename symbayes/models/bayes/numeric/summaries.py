"""Means, standard deviations and quantiles from a grid: of a hyperparameter, or of a law mixed over them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.optimize import elementwise

from symbayes.models.bayes.numeric.arrays import Array
from symbayes.models.bayes.numeric.quadrature import Grid

# Each family in SciPy's terms: the distribution, and its arguments from our parameters.
SCIPY: dict[str, tuple[Any, Callable[..., tuple[Array, ...]]]] = {
    "Bernoulli": (stats.bernoulli, lambda p: (p,)),
    "Binomial": (stats.binom, lambda n, p: (n, p)),
    "BetaBinomial": (stats.betabinom, lambda n, a, b: (n, a, b)),
    "Poisson": (stats.poisson, lambda rate: (rate,)),
    "Geometric": (stats.nbinom, lambda p: (1, p)),
    "NegativeBinomial": (stats.nbinom, lambda r, p: (r, p)),
    "Beta": (stats.beta, lambda a, b: (a, b)),
    "Uniform": (stats.uniform, lambda low, high: (low, high - low)),
    "Pareto": (stats.pareto, lambda scale, shape: (shape, 0, scale)),
    "Exponential": (stats.expon, lambda rate: (0, 1 / rate)),
    "Gamma": (stats.gamma, lambda shape, rate: (shape, 0, 1 / rate)),
    "InverseGamma": (stats.invgamma, lambda shape, scale: (shape, 0, scale)),
    "Normal": (stats.norm, lambda mean, sd: (mean, sd)),
    "StudentT": (stats.t, lambda df, location, scale: (df, location, scale)),
}
_HEAVY = 1e-4  # a mean does not exist if the far tail gives it this share


class Summary(NamedTuple):
    """A row for each entry: the mean, the sd, then each quantile; and what the far tail adds to them."""

    figures: Array
    tail: Array


def moments(grid: Grid, means: Array, variances: Array, widths: Array = 0) -> Summary:
    """Of a mixture, whose parts have these means and variances, and reach to either side by these widths."""
    mean = means @ grid.weights
    squares = variances + (means - mean[:, np.newaxis]) ** 2
    sizes = np.abs(means) + widths
    variance, size = squares @ grid.weights, sizes @ grid.weights
    far_size, far_variance = (part[:, grid.far] @ grid.weights[grid.far] for part in (sizes, squares))
    no_mean = far_size > _HEAVY * size
    mean = np.where(no_mean, np.where((means >= widths).all(axis=1), np.inf, np.nan), mean)
    sd = np.where(~np.isfinite(mean) | (far_variance > _HEAVY * variance), np.inf, np.sqrt(variance))
    return Summary(np.column_stack([mean, sd]), np.fmax(far_size * np.isfinite(mean), far_variance / sd))


def of_hyperparameter(grid: Grid, levels: Sequence[float]) -> Summary:
    found = moments(grid, grid.points[0][np.newaxis], np.zeros((1, 1)))
    return Summary(np.column_stack([found.figures, [[grid.quantile(level) for level in levels]]]), found.tail)


def of_mixture(grid: Grid, family: str, parameters: Sequence[Array], count: int, levels: Sequence[float]) -> Summary:
    law, convert = SCIPY[family]
    arguments = [np.broadcast_to(part, (count, len(grid.weights))) for part in convert(*parameters)]
    means, variances = law.stats(*arguments, moments="mv")
    two_sided = family in ("Normal", "StudentT")  # their means may be finite, though the mixture has none
    means = np.where(np.isfinite(means), means, np.nan) if two_sided else means
    found = moments(grid, means, variances, arguments[-1] if two_sided else 0)
    heavy = grid.weights > 1e-15
    arguments, weights = [part[:, heavy] for part in arguments], grid.weights[heavy] / grid.weights[heavy].sum()
    quantiles = [_quantile(law, arguments, weights, level) for level in levels]
    return Summary(np.column_stack([found.figures, *quantiles]), found.tail)


def _quantile(law: Any, arguments: list[Array], weights: Array, level: float) -> Array:
    """For each row. The search starts from the quantile of the heaviest part."""

    def excess(x: Array, row: Array) -> Array:
        return law.cdf(x[..., np.newaxis], *(part[row.astype(int)] for part in arguments)) @ weights - level

    rows, main = np.arange(len(arguments[0])), [part[:, np.argmax(weights)] for part in arguments]
    start = law.ppf(level, *main)
    if len(weights) == 1:
        return start
    discrete = isinstance(law, stats.rv_discrete)
    width = law.ppf(0.75, *main) - law.ppf(0.25, *main) + discrete + 1e-300
    bracket = elementwise.bracket_root(excess, start - width, start + width, args=(rows,)).bracket
    root = elementwise.find_root(excess, bracket, args=(rows,), tolerances={"xatol": 1e-3 * discrete, "xrtol": 1e-14}).x
    return np.round(root) if discrete else root
