"""Exact proofs and counterexamples for exchangeability, de Finetti's theorem and Bayesian models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symbayes.exercises import exercise as exercise
    from symbayes.kernel.errors import InputError as InputError
    from symbayes.models.bayes.model import Model as Model
    from symbayes.models.distributions import Atoms as Atoms
    from symbayes.models.distributions import Bernoulli as Bernoulli
    from symbayes.models.distributions import Beta as Beta
    from symbayes.models.distributions import BetaBinomial as BetaBinomial
    from symbayes.models.distributions import Binomial as Binomial
    from symbayes.models.distributions import Categorical as Categorical
    from symbayes.models.distributions import Density as Density
    from symbayes.models.distributions import Dirichlet as Dirichlet
    from symbayes.models.distributions import Distribution as Distribution
    from symbayes.models.distributions import Exponential as Exponential
    from symbayes.models.distributions import Flat as Flat
    from symbayes.models.distributions import Gamma as Gamma
    from symbayes.models.distributions import Geometric as Geometric
    from symbayes.models.distributions import HalfFlat as HalfFlat
    from symbayes.models.distributions import InverseGamma as InverseGamma
    from symbayes.models.distributions import LogFlat as LogFlat
    from symbayes.models.distributions import Moments as Moments
    from symbayes.models.distributions import Multinomial as Multinomial
    from symbayes.models.distributions import NegativeBinomial as NegativeBinomial
    from symbayes.models.distributions import Normal as Normal
    from symbayes.models.distributions import Pareto as Pareto
    from symbayes.models.distributions import Poisson as Poisson
    from symbayes.models.distributions import StudentT as StudentT
    from symbayes.models.distributions import Uniform as Uniform
    from symbayes.models.trials.chains import MarkovRule as MarkovRule
    from symbayes.models.trials.mixtures import Blend as Blend
    from symbayes.models.trials.mixtures import Mixture as Mixture
    from symbayes.models.trials.partitions import ChineseRestaurant as ChineseRestaurant
    from symbayes.models.trials.partitions import PitmanYor as PitmanYor
    from symbayes.models.trials.questions.equality import same_law as same_law
    from symbayes.models.trials.questions.exchangeability import exchangeable as exchangeable
    from symbayes.models.trials.questions.exchangeability import markov_exchangeable as markov_exchangeable
    from symbayes.models.trials.questions.extension import max_extension as max_extension
    from symbayes.models.trials.questions.finite import distance_from_iid as distance_from_iid
    from symbayes.models.trials.questions.finite import urn_mixture as urn_mixture
    from symbayes.models.trials.questions.mixing import mixing_measure as mixing_measure
    from symbayes.models.trials.questions.queries import covariance as covariance
    from symbayes.models.trials.questions.queries import expectation as expectation
    from symbayes.models.trials.questions.queries import independent as independent
    from symbayes.models.trials.questions.queries import probability as probability
    from symbayes.models.trials.rules import PredictiveRule as PredictiveRule
    from symbayes.models.trials.tables import JointTable as JointTable
    from symbayes.models.trials.urns import PolyaUrn as PolyaUrn
    from symbayes.models.trials.urns import Urn as Urn
    from symbayes.notes.check import check as check
    from symbayes.questions.claims import evaluate as evaluate
    from symbayes.questions.claims import prove as prove
    from symbayes.questions.verdict import Verdict as Verdict
    from symbayes.recheck_certificate import recheck as recheck
    from symbayes.render.plots import plot_counts as plot_counts
    from symbayes.render.plots import plot_forest as plot_forest
    from symbayes.render.plots import plot_update as plot_update
    from symbayes.testing import assert_matches as assert_matches
    from symbayes.testing import compare as compare

# Each name is imported on first use, so that the command line and the pytest plugin start quickly.
_HOMES = {
    "render.plots": "plot_counts plot_forest plot_update",
    "testing": "assert_matches compare",
    "exercises": "exercise",
    "kernel.errors": "InputError",
    "models.bayes.model": "Model",
    "models.distributions": "Atoms Bernoulli Beta BetaBinomial Binomial Categorical Density Dirichlet Distribution "
    "Exponential Flat Gamma Geometric HalfFlat InverseGamma LogFlat Moments Multinomial NegativeBinomial Normal "
    "Pareto Poisson StudentT Uniform",
    "models.trials.chains": "MarkovRule",
    "models.trials.mixtures": "Blend Mixture",
    "models.trials.partitions": "ChineseRestaurant PitmanYor",
    "models.trials.questions.equality": "same_law",
    "models.trials.questions.exchangeability": "exchangeable markov_exchangeable",
    "models.trials.questions.extension": "max_extension",
    "models.trials.questions.finite": "distance_from_iid urn_mixture",
    "models.trials.questions.mixing": "mixing_measure",
    "models.trials.questions.queries": "covariance expectation independent probability",
    "models.trials.rules": "PredictiveRule",
    "models.trials.tables": "JointTable",
    "models.trials.urns": "PolyaUrn Urn",
    "notes.check": "check",
    "questions.claims": "evaluate prove",
    "questions.verdict": "Verdict",
    "recheck_certificate": "recheck",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"symbayes.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
