"""Distributions, each described once as terms. `base.Distribution` lists what one offers."""

from symbayes.models.distributions.base import Distribution, Support
from symbayes.models.distributions.catalogue import FAMILIES, from_data
from symbayes.models.distributions.families import (
    Bernoulli,
    Beta,
    BetaBinomial,
    Binomial,
    Exponential,
    Flat,
    Gamma,
    Geometric,
    HalfFlat,
    InverseGamma,
    LogFlat,
    NegativeBinomial,
    Normal,
    Pareto,
    Poisson,
    StudentT,
    Uniform,
)
from symbayes.models.distributions.unnamed import Atoms, Density, Kernel, Moments
from symbayes.models.distributions.vectors import Categorical, Dirichlet, Multinomial, Vector

__all__ = [
    "FAMILIES", "Atoms", "Bernoulli", "Beta", "BetaBinomial", "Binomial", "Categorical", "Density", "Dirichlet",
    "Distribution", "Exponential", "Flat", "Gamma", "Geometric", "HalfFlat", "InverseGamma", "Kernel", "LogFlat",
    "Moments", "Multinomial", "NegativeBinomial", "Normal", "Pareto", "Poisson", "StudentT", "Support", "Uniform",
    "Vector", "from_data",
]  # fmt: skip
