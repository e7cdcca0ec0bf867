"""Derived laws and marginal likelihoods against numerical integration of the joint density."""

import pytest
import sympy

import symbayes as sb
from tests.bayes.numerical_laws import marginal

POINT = {
    "a": 2.5,
    "b": 1.75,
    "c": 1.25,
    "d": 3.0,
    "k": 1.5,
    "m0": 0.5,
    "tau": 1.5,
    "sigma": 1.25,
    "r": 2.5,
    "v0": 0.75,
    "n": 3,
    "m": 2,
    "N0": 5,
    "nu": 4.5,
    "q": 0.3,
    "f": 0.2,
}
X, U, S = [1.5, -0.5, 2.0], [1.0, 2.5, -0.5], [1.0, 2.0]
SPREAD = "Sum((x[i] - Sum(x[j], (j,1,n))/n)^2, (i,1,n)) > 0, n >= 2"
SAMPLE = "x[i] ~ Normal(mu, s), i = 1..n"
GROUPS = "mu0 ~ Flat(); mu[i] ~ Normal(mu0, tau), i = 1..m; "
RAW = GROUPS + "x[i,j] ~ Normal(mu[i], sigma), i = 1..m, j = 1..size[i]"
NORMAL_GAMMA = "lam ~ Gamma(a, b); mu ~ Normal(m0, 1/sqrt(k*lam)); x[i] ~ Normal(mu, 1/sqrt(lam)), i = 1..n"
LINE = (
    "lam ~ Gamma(a, b); c0 ~ Normal(m0, 1/sqrt(k*lam)); c1 ~ Normal(0, 1/sqrt(k*lam)); "
    "x[i] ~ Normal(c0 + c1*u[i], 1/sqrt(lam)), i = 1..n"
)
SLOPE = "lam ~ Gamma(a, b); c1 ~ Normal(m0, 1/sqrt(k*lam)); x[i] ~ Normal(c1*u[i], 1/sqrt(lam)), i = 1..n"
COLOURS = "p ~ Dirichlet([a, b, c]); "
COINS = "p[i] ~ Beta(a, b), i = 1..m; "
REAL, POSITIVE, CHANCE, COUNT = (-0.5, 0.75, 2.0), (0.5, 1.25, 3.0), (0.2, 0.5, 0.9), (0, 1, 3)

# name: model, target, its family, the data, points at which to compare, and any assumptions
CASES = {
    "binomials": (
        "p ~ Beta(a, b); y[i] ~ Binomial(size[i], p), i = 1..m",
        "p",
        "Beta",
        {"y": [1, 4], "size": [3, 4]},
        CHANCE,
    ),
    "waiting": ("p ~ Uniform(0, 1); y[i] ~ NegativeBinomial(r, p), i = 1..m", "p", "Beta", {"y": [0, 4]}, CHANCE),
    "future count": (
        "p ~ Beta(a, b); t[i] ~ Bernoulli(p), i = 1..n; y ~ Binomial(N0, p)",
        "y",
        "BetaBinomial",
        {"t": [1, 0, 1]},
        COUNT,
    ),
    "beta-geometric": ("p ~ Beta(a, b); y ~ Geometric(p)", "y", "DiscreteKernel", {}, COUNT),
    "geometric": ("lam ~ Exponential(c); y ~ Poisson(lam)", "y", "Geometric", {}, COUNT),
    "exposure": (
        "lam ~ HalfFlat(); y[i] ~ Poisson(e[i]*lam), i = 1..m; z ~ Poisson(c*lam)",
        "z",
        "NegativeBinomial",
        {"y": [0, 3], "e": S},
        COUNT,
    ),
    "lomax": (
        "lam ~ Gamma(a, b); x[i] ~ Exponential(lam), i = 1..m; y ~ Exponential(lam)",
        "y",
        "Kernel",
        {"x": S},
        POSITIVE,
    ),
    "mean life": (
        "th ~ InverseGamma(a, b); x[i] ~ Exponential(1/th), i = 1..m",
        "th",
        "InverseGamma",
        {"x": S},
        POSITIVE,
    ),
    "pareto shape": ("al ~ Gamma(a, b); x[i] ~ Pareto(v0, al), i = 1..m", "al", "Gamma", {"x": S}, POSITIVE),
    "power law": ("al ~ Gamma(a, b); x[i] ~ Beta(al, 1), i = 1..m", "al", "Gamma", {"x": [0.2, 0.7]}, POSITIVE),
    "three kinds": (
        "lam ~ Gamma(a, b); y ~ Poisson(lam); x ~ Exponential(lam); z ~ Normal(0, 1/sqrt(lam))",
        "lam",
        "Gamma",
        {"y": 2, "x": 0.5, "z": -1},
        POSITIVE,
    ),
    "thinning": ("total ~ Poisson(c); y ~ Binomial(total, q)", "y", "Poisson", {}, COUNT, "0 < q < 1"),
    "thinned twice": (
        "total ~ Binomial(N0, f); y ~ Binomial(total, q)",
        "y",
        "Binomial",
        {},
        COUNT,
        "0 < q < 1, 0 < f < 1",
    ),
    "diagnosis": (
        "ill ~ Bernoulli(q); t ~ Bernoulli(f + ill/2)",
        "ill",
        "Bernoulli",
        {"t": 1},
        (0, 1),
        "0 < q < 1, 0 < f < 1/2",
    ),
    "two chances": ("p ~ Beta(a, b); z ~ Beta(c, d); t ~ Bernoulli(p*z)", "t", "Bernoulli", {}, (0, 1)),
    "one trial of many": ("z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..m", "t[2]", "Bernoulli", {}, (0, 1), "m >= 2"),
    "mixture": (
        "w ~ Beta(a, b); z[i] ~ Bernoulli(w), i = 1..m; x[i] ~ Normal(z[i], 1), i = 1..m",
        "w",
        "Kernel",
        {"x": S},
        CHANCE,
    ),
    "variance": (
        "v ~ InverseGamma(a, b); x[i] ~ Normal(m0, sqrt(v)), i = 1..n; y ~ Normal(m0, sqrt(v))",
        "y",
        "StudentT",
        {"x": X},
        REAL,
    ),
    "next entry": (
        "mu ~ Normal(m0, tau); x[i] ~ Normal(mu, sigma), i = 1..n; x[n+1] ~ Normal(mu, sigma)",
        "x[n+1]",
        "Normal",
        {"x": X},
        REAL,
    ),
    "two samples": (
        "mu ~ Normal(m0, tau); x[i] ~ Normal(mu, sigma), i = 1..n; y[j] ~ Normal(mu, e[j]), j = 1..m",
        "mu",
        "Normal",
        {"x": X, "y": [0, 1], "e": S},
        REAL,
    ),
    "chain": (
        "x0 ~ Normal(m0, tau); x1 ~ Normal(c*x0, 1); x2 ~ Normal(x1 - x0, sigma)",
        "x0",
        "Normal",
        {"x2": 1.5},
        REAL,
    ),
    "reference mean": ("mu ~ Flat(); s ~ LogFlat(); " + SAMPLE, "mu", "StudentT", {"x": X}, REAL, SPREAD),
    "reference sd": ("mu ~ Flat(); s ~ LogFlat(); " + SAMPLE, "s", "Kernel", {"x": X}, POSITIVE, SPREAD),
    "reference next": (
        "mu ~ Flat(); s ~ LogFlat(); y ~ Normal(mu, s); " + SAMPLE,
        "y",
        "StudentT",
        {"x": X},
        REAL,
        SPREAD,
    ),
    "difference": (
        "mu ~ Flat(); gap ~ Flat(); s ~ LogFlat(); y[j] ~ Normal(mu + gap, s), j = 1..m; " + SAMPLE,
        "gap",
        "StudentT",
        {"x": X, "y": [0, 2.5]},
        REAL,
        SPREAD,
    ),
    "normal-gamma mean": (NORMAL_GAMMA, "mu", "StudentT", {"x": X}, REAL),
    "normal-gamma next": (NORMAL_GAMMA + "; y ~ Normal(mu, 1/sqrt(lam))", "y", "StudentT", {"x": X}, REAL),
    "independent priors": (
        "mu ~ Normal(m0, tau); lam ~ Gamma(a, b); x[i] ~ Normal(mu, 1/sqrt(lam)), i = 1..n",
        "mu",
        "Kernel",
        {"x": X},
        REAL,
    ),
    "regression slope": (LINE, "c1", "StudentT", {"x": X, "u": U}, REAL),
    "regression intercept": (LINE, "c0", "StudentT", {"x": X, "u": U}, REAL),
    "regression precision": (LINE, "lam", "Gamma", {"x": X, "u": U}, POSITIVE),
    "regression on a constant": (LINE, "c1", "StudentT", {"x": X, "u": [2, 2, 2]}, REAL),
    "regression forecast": (SLOPE + "; y ~ Normal(c1*v0, 1/sqrt(lam))", "y", "StudentT", {"x": X, "u": U}, REAL),
    "trend": ("c1 ~ Normal(0, tau); x[i] ~ Normal(c1*i, sigma), i = 1..n", "c1", "Normal", {"x": X}, REAL),
    "raw group": (RAW, "mu[1]", "Normal", {"x": [X, [0.25]], "size": [3, 1]}, REAL),
    "raw population": (RAW, "mu0", "Normal", {"x": [X, [0.25]], "size": [3, 1]}, REAL),
    "new group": (
        GROUPS + "y[i] ~ Normal(mu[i], e[i]), i = 1..m; z ~ Normal(mu0, tau)",
        "z",
        "Normal",
        {"y": [2, -1], "e": S},
        REAL,
    ),
    "contrast": (
        GROUPS + "y[j] ~ Normal(mu[j], e[j]), j = 1..m; z ~ Normal(mu[1] - mu[2], 1)",
        "z",
        "Normal",
        {"y": [2, -1], "e": S},
        REAL,
    ),
    "pumps": (
        "rate ~ Gamma(c, d); lam[i] ~ Gamma(a, rate), i = 1..m; y[i] ~ Poisson(e[i]*lam[i]), i = 1..m",
        "rate",
        "Kernel",
        {"y": [3, 1], "e": S},
        POSITIVE,
    ),
    "coins": (
        COINS + "t[i,j] ~ Bernoulli(p[i]), i = 1..m, j = 1..size[i]",
        "p[2]",
        "Beta",
        {"t": [[1], [0, 0, 1]], "size": [1, 3]},
        CHANCE,
    ),
    "one coin again": (
        COINS + "y[i] ~ Binomial(N0, p[i]), i = 1..m; t ~ Bernoulli(p[2])",
        "t",
        "Bernoulli",
        {"y": [1, 4]},
        (0, 1),
    ),
    "outlier weight": (
        "w[i] ~ Gamma(nu/2, nu/2), i = 1..m; x[i] ~ Normal(m0, sigma/sqrt(w[i])), i = 1..m",
        "w[2]",
        "Gamma",
        {"x": S},
        POSITIVE,
    ),
    "dirichlet": (
        COLOURS + "y ~ Multinomial(N0, p)",
        "p",
        "Dirichlet",
        {"y": [2, 0, 3]},
        ([0.25, 0.25, 0.5], [0.5, 0.125, 0.375]),
    ),
    "dirichlet-multinomial": (
        COLOURS + "y ~ Multinomial(N0, p)",
        "y",
        "DirichletMultinomial",
        {},
        ([2, 0, 3], [1, 3, 1], [5, 0, 0]),
    ),
    "next colour": (
        COLOURS + "x[i] ~ Categorical(p), i = 1..n; y ~ Categorical(p)",
        "y",
        "Categorical",
        {"x": [1, 3, 3]},
        (1, 2, 3),
    ),
    "count of one colour": (
        COLOURS + "y ~ Multinomial(N0, p); z ~ Binomial(n, p[2])",
        "z",
        "BetaBinomial",
        {"y": [2, 0, 3]},
        COUNT,
    ),
    "uniform range": (
        "u ~ Pareto(c, a); x[i] ~ Uniform(0, u), i = 1..m",
        "u",
        "Pareto",
        {"x": [1, 0.5]},
        (1.5, 2, 4),
        "x[i] < c",
    ),
}


def exact(value):
    return [exact(item) for item in value] if isinstance(value, list) else sympy.Rational(str(value))


def at(expression, known):
    """A SymPy expression's value where its symbols and data take the known values."""
    scalars = {s: exact(known[s.name]) for s in expression.free_symbols if not isinstance(known.get(s.name, []), list)}

    def entry(item):
        table = known[item.base.name]
        for index in item.indices:
            table = table[index - 1]
        return exact(table)

    def written_out(part):
        if isinstance(part, sympy.Sum | sympy.Product) and part.limits[-1][2] != sympy.oo:
            index, low, high = part.limits[-1]
            body = part.func(part.function, *part.limits[:-1]) if part.limits[1:] else part.function
            terms = [written_out(body.subs(index, j)) for j in range(low, written_out(high) + 1)]
            return (sympy.Add if isinstance(part, sympy.Sum) else sympy.Mul)(*terms)
        if isinstance(part, sympy.Indexed):
            return entry(part)
        return part.func(*map(written_out, part.args)) if part.args else part

    return float(written_out(expression.subs(scalars)))


def height(law, x, known):
    """The density, or for a kernel, something in proportion to it."""
    if law.family.endswith("Kernel"):
        return at(law.parameters[0].subs(law.parameters[1], exact(x)), known)
    return at(law.density(exact(x)), known)


def ask(name, with_data):
    text, of, _, data, _, *assume = CASES[name]
    model = sb.Model(text, assume=assume)
    random = {statement.name for statement in model.statements}
    used = {name: value for name, value in POINT.items() if name in _names(text)}
    known = {**used, **data}
    return model, known, {"given": sorted(random & data.keys()), "data": known if with_data else None}, of


def _names(text):
    return set("".join(letter if letter.isalnum() else " " for letter in text).split())


@pytest.mark.parametrize("with_data", [False, True], ids=["symbolic", "with data"])
@pytest.mark.parametrize("name", CASES)
def test_law_is_the_ratio_of_integrals(name, with_data):
    text, _, family, _, points, *_ = CASES[name]
    model, known, options, of = ask(name, with_data)
    verdict = model.law(of, **options, timeout=60)
    assert verdict.status == "proved", verdict.reason
    assert verdict.value.family == family
    ratios = [marginal(text, known, of, x) / height(verdict.value, x, {} if with_data else known) for x in points]
    assert ratios == pytest.approx([ratios[0]] * len(ratios), rel=2e-5)
    assert sb.recheck(verdict.certificate(), timeout=60).status == "proved"


@pytest.mark.parametrize("with_data", [False, True], ids=["symbolic", "with data"])
@pytest.mark.parametrize(
    "name",
    [
        "binomials", "waiting", "exposure", "mean life", "pareto shape", "three kinds", "two samples", "chain",
        "reference mean", "normal-gamma mean", "regression slope", "raw group", "coins", "outlier weight", "dirichlet",
        "next colour", "diagnosis",
    ],
)  # fmt: skip
def test_evidence_is_the_integral(name, with_data):
    model, known, options, _ = ask(name, with_data)
    verdict = model.evidence(**options, timeout=60)
    assert verdict.status == "proved", verdict.reason
    assert at(verdict.value, {} if with_data else known) == pytest.approx(marginal(CASES[name][0], known), rel=1e-4)
    assert sb.recheck(verdict.certificate(), timeout=60).status == "proved"
