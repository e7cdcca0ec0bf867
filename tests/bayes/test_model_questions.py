"""Exact answers, improper posteriors, claims about a law, and bad input."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy

import symbayes as sb
from symbayes.syntax.text import show_conditions

COIN = sb.Model("z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n")
SAMPLE = sb.Model("mu ~ Flat(); s ~ LogFlat(); x[i] ~ Normal(mu, s), i = 1..n")
GROUPS = "mu ~ Flat(); theta[i] ~ Normal(mu, tau), i = 1..m; y[i] ~ Normal(theta[i], se[i]), i = 1..m"
RANGE = sb.Model("u ~ Pareto(1, 2); x[i] ~ Uniform(0, u), i = 1..n")


@pytest.mark.parametrize(
    ("model", "of", "data", "law"),
    [
        (COIN, "z", {"t": [1, 0, 1], "a": 1, "b": "1/2"}, sb.Beta(3, Fraction(3, 2))),
        (COIN, "z", {"t": np.array([True, False]), "a": 0.1, "b": 1}, sb.Beta(1.1, 2)),
        (COIN, "z", {"t": [], "a": 2, "b": 3}, sb.Beta(2, 3)),
        (COIN, "t[1]", {"t": [1, 0, 1], "a": 1, "b": 1}, sb.Bernoulli(0.5)),
        (COIN, "t[2]", {"t": [1, 0, 1], "a": 1, "b": 1}, sb.Bernoulli(0.75)),
        (COIN, "t[2]", {"t[1]": 1, "a": 1, "b": 1}, sb.Bernoulli(Fraction(2, 3))),
        (SAMPLE, "mu", {"x": [1, 2]}, sb.StudentT(1, 1.5, 0.5)),
        (RANGE, "u", {"x": [0.5, 3, 2]}, sb.Pareto(3, 5)),
        (RANGE, "u", {"x": [0.5, 0]}, sb.Pareto(1, 4)),
        (sb.Model("u ~ Flat(); x[i] ~ Uniform(u - 1, u + 1), i = 1..n"), "u", {"x": [1, 2.5]}, sb.Uniform(1.5, 2)),
        (sb.Model("p ~ Dirichlet(a); y ~ Multinomial(n, p)"), "p[3]", {"a": [1, 1, 2], "y": [1, 2, 3]}, sb.Beta(5, 5)),
    ],
)
def test_exact_numbers(model, of, data, law):
    assert model.law(of, data=data).value == law


def gaussian_posterior(design, noise, prior_precision, y):
    """By inverting the precision matrix exactly."""
    design, weights = sympy.Matrix(design), sympy.diag(*[1 / sympy.Integer(s) ** 2 for s in noise])
    covariance = (design.T * weights * design + sympy.Matrix(prior_precision)).inv()
    return covariance * design.T * weights * sympy.Matrix(y), covariance


def test_regression_agrees_with_least_squares():
    u, v, y = [1, 2, 3, 4, 5, 6], [1, 0, 0, 1, 2, 2], [1, 3, 2, 5, 7, 1]
    design = sympy.Matrix([[1, *row] for row in zip(u, v, strict=True)])
    fit, covariance = gaussian_posterior(design, [1] * 6, sympy.zeros(3), y)
    variance = sum(r**2 for r in sympy.Matrix(y) - design * fit) / 3
    model = sb.Model(
        "a ~ Flat(); b ~ Flat(); c ~ Flat(); s ~ LogFlat(); line[i] = a + b*u[i] + c*v[i]\n"
        "y[i] ~ Normal(line[i], s), i = 1..n  # with unknown variance\n"
        "z ~ Normal(a + b + c, s)"
    )
    data = {"u": u, "v": v, "y": y}
    for j, name in enumerate("abc"):
        assert model.law(name, data=data).value.parameters == (3, fit[j], sympy.sqrt(variance * covariance[j, j]))
    assert model.law("z", data=data).value.parameters == (3, sum(fit), sympy.sqrt(variance * (1 + sum(covariance))))


def test_crossed_and_looked_up_effects_are_written_out():
    crossed = sb.Model(
        "a[i] ~ Normal(0, 1), i = 1..m; b[j] ~ Normal(0, 1), j = 1..k;"
        "y[i,j] ~ Normal(a[i] + b[j], 1), i = 1..m, j = 1..k"
    )
    design = [[i == 0, i == 1, j == 0, j == 1, j == 2] for i in range(2) for j in range(3)]
    mean, covariance = gaussian_posterior(np.array(design, int), [1] * 6, sympy.eye(5), [1, 2, 3, 2, 2, 5])
    law = crossed.law("a[1]", data={"y": [[1, 2, 3], [2, 2, 5]]}).value
    assert law.parameters == (mean[0], sympy.sqrt(covariance[0, 0]))
    assert crossed.law("a[1]", given="y").status == "undecided"
    looked_up = sb.Model("a[k] ~ Normal(0, 1), k = 1..2; y[i] ~ Normal(a[g[i]], 1), i = 1..n")
    assert looked_up.law("a[2]", data={"y": [1, 2, 4], "g": [2, 1, 2]}).value.parameters[0] == Fraction(5, 3)


def test_an_entry_given_the_others():
    assert COIN.law("t[1]", given="t", equals=sb.Bernoulli("(a + Sum(t[i], (i,2,n)))/(a + b + n - 1)"))
    conditional = sb.Normal("(tau^2*y[2] + se[2]^2*mu)/(tau^2 + se[2]^2)", "1/sqrt(1/tau^2 + 1/se[2]^2)")
    assert sb.Model(GROUPS).law("theta[2]", given=["mu", "theta", "y"], equals=conditional)


@pytest.mark.parametrize(
    ("size", "assume", "scale"),
    [("n", "c < x[1], x[i] <= x[1]", "x[1]"), ("n", "x[i] <= c", "c"), ("3", "x[1] < c < x[3] < x[2]", "x[2]")],
)
def test_the_largest_observation_by_assumption(size, assume, scale):
    model = sb.Model(f"u ~ Pareto(c, a); x[i] ~ Uniform(0, u), i = 1..{size}", assume=assume)
    assert model.law("u", given="x", equals=sb.Pareto(scale, f"a + {size}"))


def test_a_compound_sd_brings_plain_conditions():
    verdict = sb.Model(GROUPS.replace("se[i]", "s/sqrt(n[i])")).law("theta[1]", given="y")
    assert verdict.value.family == "Normal"
    assert {"s > 0", "n[i] > 0"} <= set(show_conditions(verdict.conditions))


def test_a_model_shows_its_own_conditions_and_uses_the_callers_symbols():
    a = sympy.Symbol("a", positive=True)
    verdict = sb.Model("z ~ Beta(a, b); t ~ Bernoulli(z)", assume=a > 1).law("z", given="t")
    assert verdict.value.parameters[0] == a + sympy.Symbol("t")
    assert "b > 0" in verdict.latex()


def test_a_claimed_law_is_refuted_with_a_witness():
    verdict = COIN.law("z", given="t", equals=sb.Beta("a + Sum(t[i], (i,1,n))", "b + n"))
    assert verdict.status == "refuted" and sum(verdict.witness["t"]) > 0
    assert COIN.law("z", given="t", equals=sb.Gamma(1, 1)).status == "undecided"


@pytest.mark.parametrize(
    ("text", "of", "data"),
    [
        ("mu ~ Flat()", "mu", {}),
        ("mu ~ Flat(); z ~ Beta(1, 1)", "z", {}),
        ("mu ~ Flat(); x ~ Normal(mu, 1)", "x", {}),
        ("u ~ HalfFlat(); x ~ Uniform(0, u)", "u", {"x": 1}),
        ("s ~ LogFlat(); x ~ Normal(0, s)", "s", {"x": 0}),
        (SAMPLE.text, "mu", {"x": [1]}),
        (SAMPLE.text, "mu", {"x": [2, 2, 2]}),
        (SAMPLE.text, "s", {"x": []}),
        ("r ~ LogFlat(); k[i] ~ Poisson(r), i = 1..n", "r", {"k": [0, 0]}),
        ("tau ~ HalfFlat(); " + GROUPS, "tau", {"y": [1, 2], "se": [1, 1]}),
        ("tau ~ LogFlat(); " + GROUPS, "theta[1]", {"y": [1, 2, 9, 4], "se": [1, 1, 1, 1]}),
        ("mu ~ Normal(0, 1); s ~ Exponential(1); x[i] ~ Normal(mu, s), i = 1..n", "s", {"x": [1, 1, 1]}),
    ],
)
def test_an_improper_posterior_is_refuted(text, of, data):
    verdict = sb.Model(text).law(of, data=data)
    assert (verdict.status, verdict.value) == ("refuted", None)
    assert "improper" in verdict.reason
    assert sb.recheck(verdict.certificate()).status == "refuted"


def test_the_witness_of_an_improper_posterior():
    witness = SAMPLE.law("mu", given="x", assume="n >= 2").witness
    assert witness["n"] >= 2 and len(set(witness["x"])) == 1
    hierarchy = sb.Model("tau ~ HalfFlat(); " + GROUPS)
    assert hierarchy.law("tau", given="y").witness["m"] <= 2
    assert hierarchy.law("tau", given="y", assume="m >= 3").value.family == "Kernel"


def test_a_kernel_has_a_density():
    law = sb.Model("r ~ Gamma(2, 1); y ~ Exponential(r)").law("y").value
    assert law.family == "Kernel" and law.density(1).doit() == Fraction(1, 4)


def test_a_certificate_holds_for_its_own_model_only():
    certificate = json.loads(json.dumps(COIN.law("z", given="t").certificate()))
    assert sb.recheck(certificate).value == COIN.law("z", given="t").value
    fields = certificate["question"]["fields"]
    fields["model"] = fields["model"].replace("Bernoulli", "Geometric")
    with pytest.raises(sb.InputError):
        sb.recheck(certificate)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ~ Normal(b, 1); b ~ Normal(a, 1)", r'"a ~ Normal\(b, 1\)": the model is cyclic'),
        ("x[i] ~ Normal(x[i-1], 1), i = 1..n", "cyclic"),
        ("a ~ normal(0, 1)", r'"a ~ normal\(0, 1\)": unknown family normal \(did you mean Normal'),
        ("z ~ Flat(); a ~ Normal(0)", r'"a ~ Normal\(0\)": Normal\(mean, sd\) takes 2 parameters, not 1'),
        ("a ~ Normal(0, -1)", "needs sd > 0"),
        ("x[i] ~ Normal(0, 1)", "i has no range"),
        ("x ~ Normal(0, 1), i = 1..n", "each index once"),
        ("a ~ Flat(); a ~ Flat()", "already has a law"),
        ("m[i] ~ Flat(), i = 1..n; y ~ Normal(m, 1)", "m takes 1 subscript"),
        ("m[i] ~ Flat(), i = 1..n; y ~ Normal(m[i], 1)", "no range in this one"),
        ("# nothing", "no statement"),
        ("x ~ Normal(v20, 1); v0 = a;" + ";".join(f"v{j + 1} = v{j} + v{j}*v{j}" for j in range(20)), "more than"),
    ],
)
def test_a_bad_model_is_named(text, message):
    with pytest.raises(sb.InputError, match=message):
        sb.Model(text)


@pytest.mark.parametrize(
    ("model", "of", "options", "message"),
    [
        (COIN, "z", {"data": {"t": [1, 2]}}, r"Bernoulli.*t\[2\] = 2"),
        (COIN, "z", {"data": {"t": [1, 0.5]}}, r"t\[2\] in Z"),
        (COIN, "z", {"data": {"t": [1], "n": 2}}, "length 1, but n = 2"),
        (COIN, "z", {"data": {"t": [1], "a": -1}}, "needs a > 0"),
        (COIN, "z", {"data": {"t": 1}}, "must be a list"),
        (COIN, "z", {"data": {"t": [1], "a": [1]}}, "must be one number"),
        (COIN, "z", {"data": {"t": [1, None]}}, r"t\[2\]"),
        (COIN, "z", {"data": {"T": [1]}}, "does not mention"),
        (COIN, "z", {"data": {"z": 0.5}}, "both asked for and given"),
        (COIN, "q", {}, "not a variable"),
        (COIN, "t[5]", {"data": {"n": 3}}, "outside the range"),
        (COIN, "z", {"assume": "z < 1/2"}, "restricts an unknown"),
        (COIN, "z", {"assume": "a < 0"}, "contradict"),
        (sb.Model("u ~ Uniform(0, 1); x ~ Uniform(0, u)"), "u", {"data": {"x": 3}}, "impossible"),
        (sb.Model("z ~ Beta(1, 1); t ~ Bernoulli(p)"), "z", {"data": {"p": 0, "t": 1}}, "probability 0"),
        (sb.Model("p ~ Dirichlet([1, 1]); y ~ Multinomial(5, p)"), "p", {"data": {"y": [1, 2]}}, "= 5"),
    ],
)
def test_a_bad_question_is_named(model, of, options, message):
    with pytest.raises(sb.InputError, match=message):
        model.law(of, **options)


@pytest.mark.parametrize(
    ("text", "of", "given"),
    [
        ("s ~ Normal(0, 1); x ~ Normal(0, s)", "s", "x"),  # an sd that may be negative
        ("p ~ Dirichlet([1, 1, 1]); x ~ Categorical([p[1], p[1], p[2]])", "p", "x"),  # chances with another total
        ("k ~ Poisson(1); x[i] ~ Normal(0, 1), i = 1..k", "k", "x"),
        ("mu[i] ~ Normal(0, 1), i = 1..n; x ~ Normal(Sum(mu[j], (j,1,n)), 1)", "mu[1]", "x"),
        ("mu[i] ~ Normal(0, 1), i = 1..n; x ~ Normal(mu[k], 1)", "mu[1]", "x"),  # k may be 1, or not
        ("mu[i] ~ Normal(0, 1), i = 1..n; x[i] ~ Normal(mu[i] + mu[1], 1), i = 1..n", "mu[1]", "x"),
    ],
)
def test_what_is_not_derived_is_undecided(text, of, given):
    assert sb.Model(text).law(of, given=given).status == "undecided"
