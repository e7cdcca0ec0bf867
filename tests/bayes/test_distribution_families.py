"""Each family's density and moments against SciPy."""

from fractions import Fraction

import pytest
import sympy
from scipy import stats

import symbayes as sb
from symbayes.models.distributions import from_data
from tests.bayes.numerical_laws import DENSITIES

LAWS = [
    (sb.Bernoulli(0.3), stats.bernoulli(0.3)),
    (sb.Binomial(5, 0.3), stats.binom(5, 0.3)),
    (sb.BetaBinomial(5, 1.5, 2), stats.betabinom(5, 1.5, 2)),
    (sb.Poisson(2.5), stats.poisson(2.5)),
    (sb.Geometric(0.3), stats.geom(0.3, loc=-1)),
    (sb.NegativeBinomial(2.5, 0.3), stats.nbinom(2.5, 0.3)),
    (sb.Beta(1.5, 2), stats.beta(1.5, 2)),
    (sb.Uniform(-1, 2), stats.uniform(-1, 3)),
    (sb.Pareto(0.5, 4.5), stats.pareto(4.5, scale=0.5)),
    (sb.Exponential(2), stats.expon(scale=0.5)),
    (sb.Gamma(shape=1.5, rate=2), stats.gamma(1.5, scale=0.5)),
    (sb.InverseGamma(4.5, 2), stats.invgamma(4.5, scale=2)),
    (sb.Normal(-1, 2), stats.norm(-1, 2)),
    (sb.StudentT(4.5, -1, 2), stats.t(4.5, -1, 2)),
    (sb.Categorical([0.2, 0.5, 0.3]), stats.rv_discrete(values=([1, 2, 3], [0.2, 0.5, 0.3]))),
    (sb.Atoms([(0, "1/4"), (3, "3/4")]), stats.rv_discrete(values=([0, 3], [0.25, 0.75]))),
    (sb.Density("6*z*(1-z)"), stats.beta(2, 2)),
]


@pytest.mark.parametrize(("law", "reference"), LAWS, ids=[law.family for law, _ in LAWS])
def test_density_and_moments(law, reference):
    density = reference.pmf if law.discrete else reference.pdf
    for x in (-3, 0.75, 1, 3, 7):
        assert float(law.density(x)) == pytest.approx(density(x), abs=1e-14)
    for k in range(5):
        assert float(law.moment(k)) == pytest.approx(reference.moment(k), rel=1e-7)
    assert from_data(law.to_data()) == law


def test_vectors():
    assert float(sb.Dirichlet([1.5, 2, 3]).density([0.2, 0.3, 0.5])) == pytest.approx(
        stats.dirichlet.pdf([0.2, 0.3, 0.5], [1.5, 2, 3])
    )
    counts = sb.Multinomial(4, "[1/2, 1/4, 1/4]")
    assert float(counts.density([2, 0, 2])) == pytest.approx(DENSITIES["Multinomial"]([2, 0, 2], 4, [0.5, 0.25, 0.25]))
    assert counts.density([2, 0, 1]) == 0
    assert counts.moment(1) == (2, 1, 1)
    assert sb.Dirichlet([1, 3]).moment(1) == (Fraction(1, 4), Fraction(3, 4))


def test_results_are_in_the_callers_symbols():
    a, b = sympy.symbols("a b", positive=True)
    assert sb.Beta(a, b).parameters == (a, b)
    assert sb.Beta(a, b).moment(1) == a / (a + b)


def test_a_moment_that_may_not_exist_says_so():
    nu = sympy.Symbol("nu")
    square = sb.StudentT("nu", 0, 1).moment(2)
    assert square.subs(nu, 4) == 2
    assert square.subs(nu, Fraction(3, 2)) is sympy.nan


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sb.Beta(-1, 2), "needs a > 0"),
        (lambda: sb.Binomial(2.5, 0.5), "needs n in Z"),
        (lambda: sb.Normal(0), r"Normal\(mean, sd\) takes 2 parameters"),
        (lambda: sb.Categorical([0.5, 0.4]), "needs"),
        (lambda: sb.Atoms([(0, 0.5)]), "needs"),
        (lambda: sb.Atoms(3), "pairs"),
        (lambda: sb.Pareto(1, 2).moment(2), "no moment of order 2"),
        (lambda: sb.Flat().moment(1), "improper"),
        (lambda: sb.Normal(0, 1).moment(-1), "whole number"),
        (lambda: sb.Moments("1/(k+1)").density(0.5), "no density"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(sb.InputError, match=message):
        make()
