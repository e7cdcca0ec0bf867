"""A model's joint density from SciPy, integrated on a grid. It shares no code with the product, not even a parser."""

import itertools
import re

import numpy as np
from scipy import special, stats

DENSITIES = {
    "Bernoulli": lambda x, p: stats.bernoulli.pmf(x, p),
    "Binomial": lambda x, n, p: stats.binom.pmf(x, n, p),
    "BetaBinomial": lambda x, n, a, b: stats.betabinom.pmf(x, n, a, b),
    "Poisson": lambda x, rate: stats.poisson.pmf(x, rate),
    "Geometric": lambda x, p: stats.geom.pmf(x + 1, p),
    "NegativeBinomial": lambda x, r, p: stats.nbinom.pmf(x, r, p),
    "Beta": lambda x, a, b: stats.beta.pdf(x, a, b),
    "Uniform": lambda x, low, high: stats.uniform.pdf(x, low, high - low),
    "Pareto": lambda x, scale, shape: stats.pareto.pdf(x, shape, scale=scale),
    "Exponential": lambda x, rate: stats.expon.pdf(x, scale=1 / rate),
    "Gamma": lambda x, shape, rate: stats.gamma.pdf(x, shape, scale=1 / rate),
    "InverseGamma": lambda x, shape, scale: stats.invgamma.pdf(x, shape, scale=scale),
    "Normal": lambda x, mean, sd: stats.norm.pdf(x, mean, sd),
    "StudentT": lambda x, df, location, scale: stats.t.pdf(x, df, location, scale),
    "Flat": lambda x: 1.0,
    "HalfFlat": lambda x: 1.0,
    "LogFlat": lambda x: 1 / x,
    "Categorical": lambda x, p: sum((x == j) * p_j for j, p_j in enumerate(p, 1)),
    "Multinomial": lambda x, n, p: (
        special.factorial(n) * _product(q**k / special.factorial(k) for q, k in zip(p, x, strict=True))
    ),
    "Dirichlet": lambda x, a: (
        special.gamma(sum(a)) * _product(q ** (k - 1) / special.gamma(k) for q, k in zip(x, a, strict=True))
    ),
}
DISCRETE = {"Bernoulli", "Binomial", "BetaBinomial", "Poisson", "Geometric", "NegativeBinomial", "Categorical"}


def _product(factors):
    total = 1.0
    for factor in factors:
        total = total * factor
    return total


class Table(dict):
    """Entries by their subscripts, counted from 1."""

    def __iter__(self):
        return iter(self.values())

    def __getitem__(self, index):
        if isinstance(index, tuple):
            return self[index[0]][index[1:] if index[2:] else index[1]]
        return super().__getitem__(index)


def _table(value):
    return Table({j: _table(item) for j, item in enumerate(value, 1)}) if isinstance(value, list) else value


def _store(names, name, at, value):
    if not at:
        names[name] = value
        return
    table = names.setdefault(name, Table())
    for index in at[:-1]:
        table = table.setdefault(index, Table())
    table[at[-1]] = value


def _entries(model, names):
    """Each random entry: its name, its subscripts, its family, and the code and indices of its parameters."""
    for line in re.split("[;\n]", model.replace("^", "**")):
        name, subscripts, family, arguments, ranges = re.fullmatch(
            r"\s*(\w+)(?:\[(.*?)\])? ~ (\w+)\((.*?)\)((?:, \w+ = 1\.\.[^,]+)*)\s*", line
        ).groups()
        rows = [{}]
        for index, high in re.findall(r"(\w+) = 1\.\.([^,]+)", ranges):
            rows = [{**row, index: j + 1} for row in rows for j in range(eval(high, {**names, **row}))]
        for row in rows:
            yield name, tuple(eval(f"[{subscripts or ''}]", {**names, **row})), family, f"[{arguments}]", row


def _nodes(family, size):
    """Points and weights for one unknown."""
    if family in DISCRETE:
        count = 2 if family == "Bernoulli" else 80
        return np.arange(count), np.ones(count)
    t, step = np.linspace(-3.6, 3.6, size, retstep=True)
    u, slope = np.sinh(t), np.cosh(t) * step
    if family in ("Normal", "StudentT", "Flat"):
        return 2 * np.sinh(1.6 * t), 3.2 * np.cosh(1.6 * t) * step
    if family in ("Beta", "Uniform"):
        return special.expit(1.8 * u), 1.8 * special.expit(1.8 * u) * special.expit(-1.8 * u) * slope
    return np.exp(u), np.exp(u) * slope


def marginal(model, known, of=None, value=None):
    """The joint density of what is known, and of the entry `of` at `value`, with all else integrated out."""
    names = {"sqrt": np.sqrt, "exp": np.exp, **{name: _table(item) for name, item in known.items()}}
    entries = list(_entries(model, names))
    if of is not None:
        name, subscripts = re.fullmatch(r"(\w+)(?:\[(.*)\])?", of).groups()
        _store(names, name, tuple(eval(f"[{subscripts or ''}]", names)), _table(value))

    def is_known(name, at):
        try:
            return (names[name][at if at[1:] else at[0]] if at else names[name]) is not None
        except KeyError:
            return False

    unknown = [(name, at, family) for name, at, family, *_ in entries if not is_known(name, at)]
    dimensions = sum(1 + (family == "Dirichlet") for *_, family in unknown)
    size, axes, weight = {0: 0, 1: 20001, 2: 601, 3: 161, 4: 61}[dimensions], itertools.count(), 1.0

    def along(family):
        shape = [1] * dimensions
        shape[next(axes)] = -1
        return [part.reshape(shape) for part in _nodes(family, size)]

    for name, at, family in unknown:
        if family == "Dirichlet":  # three chances, by breaking a stick
            (first, one), (second, two) = along("Beta"), along("Beta")
            points = Table({1: first, 2: (1 - first) * second, 3: (1 - first) * (1 - second)})
            weights = one * two * (1 - first)
        else:
            points, weights = along(family)
        _store(names, name, at, points)
        weight = weight * weights
    for name, at, family, arguments, row in entries:
        x = names[name][at if at[1:] else at[0]] if at else names[name]
        with np.errstate(all="ignore"):
            weight = weight * np.nan_to_num(DENSITIES[family](x, *eval(arguments, {**names, **row})))
    return float(np.sum(weight))
