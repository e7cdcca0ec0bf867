"""Families that a derivation meets on its way, and integrates as it does the named ones."""

from __future__ import annotations

from symbayes.models.distributions.base import Distribution


class GeneralisedGamma(Distribution):
    """A value whose power is Gamma(shape, rate), as a normal law's sd is."""

    names, needs = ("shape", "rate", "power"), "shape > 0, rate > 0, power != 0"
    ends = ("0", "oo")
    pdf = "Abs(power)*rate^shape/gamma(shape)*x^(shape*power-1)*exp(-rate*x^power)"


class BetaPrime(Distribution):
    """`scale` times the odds of a Beta(a, b) chance."""

    names, needs = ("a", "b", "scale"), "a > 0, b > 0, scale > 0"
    ends = ("0", "oo")
    pdf = "scale^b/beta(a,b)*x^(a-1)/(scale+x)^(a+b)"
