"""The families by name."""

from __future__ import annotations

from typing import Any

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term
from symbayes.models.distributions import auxiliary, families, unnamed, vectors
from symbayes.models.distributions.base import Distribution
from symbayes.models.distributions.vectors import Vector

# Those that a model's text may name.
FAMILIES: dict[str, type[Distribution]] = {
    family.__name__: family
    for family in (*vars(families).values(), vectors.Categorical, vectors.Multinomial, vectors.Dirichlet)
    if isinstance(family, type) and family is not Distribution
}
_OTHERS = (
    *(unnamed.Atoms, unnamed.Density, unnamed.Moments, unnamed.Kernel, unnamed.DiscreteKernel),
    *(auxiliary.BetaPrime, auxiliary.GeneralisedGamma, vectors.DirichletMultinomial),
)


def from_data(description: Any) -> Distribution:
    """The law that `to_data` described. It may come from a certificate, so its shape is checked."""
    name, *terms = description
    family = FAMILIES.get(name) or {family.__name__: family for family in _OTHERS}.get(name)
    if family is not None and issubclass(family, vectors.OverCategories) and terms:
        vector = Vector(*terms.pop())
        sound = len(vector.entries) == 1 if vector.place else vector == Vector.listed(vector.entries)
        if sound and len(terms) == len(family.names) - 1:
            return family.of(*terms, vector)
    elif family is not None and all(isinstance(term, Term) for term in terms) and _fits(family, terms):
        return family.of(*terms)
    raise InputError(f"{name!r} with these parameters is not a distribution")


def _fits(family: type[Distribution], terms: list[Term]) -> bool:
    if family is unnamed.Atoms:
        return len(terms) % 2 == 0 < len(terms)
    names_variable = issubclass(family, unnamed.ByFormula) and len(terms) == 2 and terms[1].op == "sym"
    return names_variable or len(terms) == len(family.names)
