"""Named laws, such as `N(x | mu, sigma^2)` and `Gam(a, b)`, in each parametrisation that is in common use."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from symbayes.kernel.terms import ONE, TWO, Term, apply, num
from symbayes.models.distributions import FAMILIES, Distribution
from symbayes.syntax.tex.calls import head_of, separators_of
from symbayes.syntax.tex.names import letter_of

_SPELLINGS = {
    "Normal": "N Norm Normal Gauss Gaussian", "Gamma": "Gam Gamma Ga Gcal", "Beta": "Bet Beta Be",
    "Binomial": "Bin Binom Binomial Bi", "Bernoulli": "Bern Ber Bernoulli", "Poisson": "Poiss Pois Poi Po Poisson",
    "Exponential": "Exp Expo Expon Exponential", "InverseGamma": "IG InvGamma InvGam InverseGamma IGcal",
    "BetaBinomial": "BetBin BetaBin BetaBinom BetaBinomial BB", "Geometric": "Geom Geo Geometric",
    "Uniform": "Unif Uniform Ucal",
}  # fmt: skip
_FAMILY = {spelling.lower(): family for family, spellings in _SPELLINGS.items() for spelling in spellings.split()}


class Law(NamedTuple):
    distribution: Distribution
    words: str  # its name, and what its parameters were taken to be
    shift: int = 0  # of its values from the distribution's own

    def density(self, x: Term) -> Term:
        return self.distribution.density_term(x - self.shift if self.shift else x)


def family_of(term: Term) -> str:
    """The family that a call names, if it has the right number of arguments, with or without a point."""
    head = head_of(term)
    family = _FAMILY.get(head.lower(), "") if head != "n" else ""
    if family and set(separators_of(term)) <= {",", ";", "|"}:
        return family if len(term.args) - len(FAMILIES[family].names) in (0, 1) else ""
    return ""


def point_of(term: Term) -> Term | None:
    return term.args[0] if len(term.args) > len(FAMILIES[family_of(term)].names) else None


def by_variance(calls: Iterable[Term]) -> bool:
    """Whether a document shows, by a square or an inverse, that it gives normal laws their variance."""
    return any(family_of(call) == "Normal" and "pow" in call.args[-1].ops for call in calls)


def laws(term: Term, variances: bool) -> list[Law]:
    family = family_of(term)
    *first, last = term.args[point_of(term) is not None :]

    def law(words: str, parameter: Term, shift: int = 0) -> Law:
        return Law(FAMILIES[family].of(*first, parameter), f"the {family} law{words}", shift)

    if family == "Normal":
        found = [law(" by its variance", apply("sqrt", last))]
        if last.op == "pow" and last.args[1] is TWO and last.args[0].op in ("sym", "data"):
            return [law(" by its variance", last.args[0])]
        if not variances:
            found.append(law(" by its standard deviation", last))
            if any(letter_of(name) in ("tau", "lambda", "h", "kappa") for name in last.free):
                found.append(law(" by its precision", last ** num(Fraction(-1, 2))))
        return found
    if family in ("Gamma", "Exponential"):
        return [law(" by its rate", last), law(" by its scale", ONE / last)]
    if family == "InverseGamma":
        return [law(" by its scale", last), law(" by its inverse scale", ONE / last)]
    if family == "Geometric":
        return [law(" from 0", last), law(" from 1", last, 1)]
    return [law("", last)]
