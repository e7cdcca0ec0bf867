"""Questions on which a verdict could go wrong: degenerate laws, impossible data, and guesses that lie."""

import math

import pytest
import sympy
from scipy.integrate import quad

import symbayes as sb
from symbayes.kernel.terms import ONE
from symbayes.models.bayes.guess.sums import Guesser
from symbayes.syntax.parse import parse_expression

SAMPLE = "q ~ Normal(0, 1); x[i] ~ Normal(q, 1), i = 1..n"
TIED = "q[i] ~ Normal(0, 1), i = 1..n; y[i] ~ Normal(q[i] + q[1], 1), i = 1..n"
PAIRS = "q[i] ~ Normal(0, 1), i = 1..n; y[i] ~ Normal(q[i], 1), i = 1..n"
TWICE = "y ~ Bernoulli(q); w ~ Bernoulli(q)"


def test_a_forged_product_is_not_believed(monkeypatch):
    """A certificate supplies this guess, and a replay runs the same checks on it."""
    lie = parse_expression("z^7")
    monkeypatch.setattr(Guesser, "product_over", lambda self, term, plate: (ONE, term, ONE, lie, ()))
    verdict = sb.Model("z ~ Beta(1, 1); t[i] ~ Bernoulli(z), i = 1..n").law("z", given="t")
    assert (verdict.status, verdict.value) == ("undecided", None)


@pytest.mark.parametrize(
    ("law", "same"),
    [
        ("Binomial(0, 1/2)", sb.Binomial(0, "1/3")),
        ("Binomial(n, 0)", sb.Binomial("n + 1", 0)),
        ("BetaBinomial(1, 1, 1)", sb.BetaBinomial(1, 2, 2)),
        ("NegativeBinomial(2, 1)", sb.NegativeBinomial(3, 1)),
        ("Multinomial(0, [1/2, 1/2])", sb.Multinomial(0, ["1/3", "2/3"])),
    ],
)
def test_one_law_under_other_parameters_is_not_refuted(law, same):
    assert sb.Model(f"q ~ {law}").law("q", equals=same).status == "undecided"


def test_the_witness_against_a_law_is_where_the_laws_differ():
    verdict = sb.Model("q ~ Binomial(n, 1/2)").law("q", equals=sb.Binomial("n", "1/3"))
    assert (verdict.status, verdict.witness) == ("refuted", {"n": 1})


def test_a_multiple_of_a_kernel_is_not_refuted():
    model = sb.Model("rate ~ Gamma(1, 1); y ~ Exponential(rate)")
    found = model.law("y").value
    double = found.of(2 * found.terms[0], *found.terms[1:])
    assert model.law("y", equals=double).status == "undecided"


@pytest.mark.parametrize(
    ("model", "of", "asked", "mean", "sd"),
    [
        (SAMPLE, "q", {"data": {"x[1]": 2}}, "x[1]/2", "1/sqrt(2)"),
        (TIED, "q[1]", {"data": {"y": [0, 0]}}, "0", "1/sqrt(5 + (n - 1)/2)"),
        ("q ~ Normal(0, 1); d = 2*c; y ~ Normal(q + d, 1)", "y", {}, "d", "sqrt(2)"),
        (PAIRS, "q", {"given": "y"}, "y[i]/2", "1/sqrt(2)"),
        (PAIRS, "q", {"given": "y"}, "y[k]/2", "1/sqrt(2)"),
    ],
)
def test_a_claim_is_read_in_the_names_of_the_model(model, of, asked, mean, sd):
    assert sb.Model(model).law(of, equals=sb.Normal(mean, sd), **asked).status == "proved"
    assert sb.Model(model).law(of, equals=sb.Normal(f"{mean} + 1", sd), **asked).status == "refuted"


@pytest.mark.parametrize(
    ("model", "of"),
    [
        (f"q ~ Bernoulli(1/2); {TWICE}", "q"),
        (f"z ~ Beta(1, 1); q ~ Bernoulli(z); {TWICE}", "z"),
    ],
)
def test_data_that_cannot_occur_together_are_refused(model, of):
    with pytest.raises(sb.InputError, match="probability 0"):
        sb.Model(model).law(of, data={"y": 1, "w": 0})
    assert sb.Model(model).law(of, data={"y": 1, "w": 1}).status == "proved"


def test_a_kernel_that_may_vanish_is_undecided():
    model = sb.Model("q ~ Poisson(2); y ~ Binomial(q, 1); w ~ Binomial(q, 1)")
    assert model.law("q", data={"y": 1, "w": 2}).status == "undecided"
    assert model.law("q", data={"y": 2, "w": 2}).status == "proved"


def test_an_assumption_may_pick_the_data_at_which_a_posterior_is_improper():
    model = sb.Model("s ~ Gamma(1/4, 1); x ~ Normal(0, s)")
    assert model.law("s", given="x", assume="x = 0").status == "refuted"


def test_an_equation_does_not_observe_a_variable():
    with pytest.raises(sb.InputError, match="not given"):
        sb.Model("z ~ Beta(a, b); u ~ Bernoulli(z)").law("z", assume="u = 1")


@pytest.mark.parametrize(
    ("model", "family", "parameters"),
    [
        ("q ~ Beta(1, 2); x[i] ~ Bernoulli(q), i = 1..n", "Bernoulli", ["1/2"]),
        ("q ~ Gamma(1, 2); x[i] ~ Poisson(q), i = 1..n", "NegativeBinomial", ["3", "5/6"]),
        (SAMPLE, "Normal", ["1/2", "sqrt(5)/2"]),
    ],
)
@pytest.mark.parametrize("entry", ["x[2]", "x[k]"])
def test_an_inner_entry_given_the_others(model, family, parameters, entry):
    law = sb.Model(model).law(entry, given="x").value
    assert law.family == family
    for found, wanted in zip(law.parameters, parameters, strict=True):
        found = found.subs({s: {"n": 4, "k": 2}[s.name] for s in found.free_symbols if s.name in ("n", "k")}).doit()
        found = found.xreplace({x: (1, 99, 0, 1)[x.indices[0] - 1] for x in found.atoms(sympy.Indexed)})
        assert sympy.simplify(found - sympy.S(wanted)) == 0


def test_a_density_at_awkward_points():
    assert sb.Poisson(2).density("sqrt(4)") == sb.Poisson(2).density("log(exp(2))") == 2 * sympy.exp(-2)
    assert sb.Poisson(2).density("sqrt(2)") == sb.Poisson(2).density("1/2") == 0
    assert sb.InverseGamma(2, 1).density(0) == 0
    assert sb.Gamma("1/2", 1).density(0) == sympy.oo


def test_a_law_with_two_heavy_tails_has_no_mean():
    assert math.isnan(sb.Model("q ~ StudentT(1, 3, 1)").estimate("q").mean)
    assert sb.Model("q ~ StudentT(2, 3, 1)").estimate("q").mean == pytest.approx(3)
    groups = sb.Model("mu ~ Flat(); tau ~ HalfFlat(); y[i] ~ Normal(mu, sqrt(1 + tau^2)), i = 1..m")
    assert math.isnan(groups.estimate("mu", data={"y": [1, 2, 5]}).mean)
    assert groups.estimate("mu", data={"y": [1, 2, 5, 0]}).mean == pytest.approx(2)


def test_a_column_for_the_index_orders_the_rows(tmp_path):
    path = tmp_path / "counts.csv"
    model = sb.Model("r[i] ~ Gamma(2, 1), i = 1..n; k[i] ~ Poisson(r[i]), i = 1..n")
    path.write_text("i,k\n2,5\n1,0\n")
    assert model.law("r[1]", data=path).value == sb.Gamma(2, 2)
    path.write_text("i,k\n2,-5\n1,0\n")
    with pytest.raises(sb.InputError, match="line 2"):
        model.law("r[1]", data=path)


def test_a_misnamed_column_does_not_give_the_prior(tmp_path):
    path = tmp_path / "counts.csv"
    model = sb.Model("r ~ Gamma(2, 1); k[i] ~ Poisson(r*e[i]), i = 1..n")
    path.write_text("count,e\n4,1\n0,2\n")
    with pytest.raises(sb.InputError, match="'count' would be ignored"):
        model.law("r", data=path)
    path.write_text("pump,e\n1,1\n2,2\n")
    assert model.law("k[2]", data=path).value.family == "NegativeBinomial"


def test_a_flat_plate_is_improper_only_if_an_entry_goes_unobserved():
    model = sb.Model("m[i] ~ Flat(), i = 1..n; y ~ Normal(m[1], 1); w ~ Normal(m[2], 1)")
    assert model.law("m[1]", data={"y": 2, "w": 0, "n": 2}).value == sb.Normal(2, 1)
    assert model.evidence(data={"y": 2, "w": 0, "n": 2}).value == 1
    assert model.estimate("m[1]", data={"y": 2, "w": 0, "n": 2}).mean == pytest.approx(2)
    assert model.law("m[1]", data={"y": 2, "w": 0, "n": 3}).status == "refuted"
    assert model.law("m[1]", given="y, w").witness["n"] == 3
    assert model.law("m[1]", given="y, w", assume="n = 2").status != "refuted"


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("m[i] ~ LogFlat(), i = 1..n; y[i] ~ Poisson(m[i]), i = 1..n", {"y": [2, 0]}),
        ("m[i] ~ Flat(), i = 1..n; y[i,j] ~ Normal(m[i], 1), i = 1..n, j = 1..r[i]", {"y": [[1, 2], []]}),
    ],
)
def test_one_group_may_make_the_posterior_improper(model, data):
    verdict = sb.Model(model).law("m[1]", data=data)
    assert verdict.status == sb.recheck(verdict.certificate()).status == "refuted"


def test_an_entry_beyond_its_plate_is_named():
    with pytest.raises(sb.InputError, match="outside the range"):
        sb.Model(SAMPLE.replace("..n", "..3")).law("x[7]", given="x")


def test_a_full_conditional_keeps_the_supports_of_its_children():
    model = sb.Model("m[i] ~ Pareto(1, 2), i = 1..n; y[i] ~ Uniform(0, m[i]), i = 1..n")
    law = model.law("m[1]", given="m, y").value
    scale, shape = law.parameters
    assert (law.family, shape) == ("Pareto", 3)
    assert [scale.xreplace(dict.fromkeys(scale.atoms(sympy.Indexed), y)) for y in (sympy.S.Half, 5)] == [1, 5]


def test_a_full_conditional_keeps_to_what_its_children_need():
    model = sb.Model("m[i] ~ Normal(0, 1), i = 1..n; y[i] ~ Poisson(m[i]), i = 1..n")
    assert model.law("m[1]", given="m, y").status == "undecided"


def test_a_full_conditional_tells_entries_apart():
    model = sb.Model("m[i] ~ Normal(0, 1), i = 1..n; w ~ Normal(m[k], 1)")
    assert model.law("m[1]", given="m, w").status == "undecided"
    assert model.law("m[1]", given="m, w", assume="k >= 2").value == sb.Normal(0, 1)


def test_a_full_conditional_under_a_flat_prior():
    model = sb.Model("m[i] ~ Flat(), i = 1..n; y[i] ~ Normal(m[i], 1), i = 1..n; w ~ StudentT(3, m[1], 1)")
    assert model.law("m[1]", given="m").status == "refuted"
    assert model.law("m[1]", given="m, y, w").status != "refuted"


EACH_TWICE = "q[i] ~ Bernoulli(1/2), i = 1..n; y[i] ~ Bernoulli(q[i]), i = 1..n; w[i] ~ Bernoulli(q[i]), i = 1..n"


@pytest.mark.parametrize(
    ("model", "of", "impossible", "possible"),
    [
        (f"v ~ Normal(0, 1); q ~ Bernoulli(1/2); {TWICE}", "v", {"y": 1, "w": 0}, {"y": 1, "w": 1}),
        ("v ~ Normal(0, 1); z ~ Uniform(0, 1); y ~ Uniform(0, z)", "v", {"y": 2}, {"y": 0.5}),
        ("v ~ Normal(0, 1); x[i] ~ Poisson(1), i = 1..n", "v", {"x[2]": -1}, {"x[2]": 1}),
        (EACH_TWICE, "q[1]", {"y": [1, 1], "w": [1, 0]}, {"y": [1, 0], "w": [1, 0]}),
    ],
)
def test_a_constant_factor_of_zero_is_noticed(model, of, impossible, possible):
    for ask in (sb.Model(model).law, sb.Model(model).estimate):
        with pytest.raises(sb.InputError, match=r"probability 0|impossible|>= 0"):
            ask(of, data=impossible)
    verdict = sb.Model(model).law(of, data=possible)
    assert verdict.status == sb.recheck(verdict.certificate()).status == "proved"


def test_impossible_data_do_not_make_a_posterior_improper():
    with pytest.raises(sb.InputError, match="probability 0"):
        sb.Model(f"m ~ Flat(); q ~ Bernoulli(1/2); {TWICE}").law("m", data={"y": 1, "w": 0})


def test_a_constant_series_that_may_vanish_is_undecided():
    model = sb.Model("v ~ Normal(0, 1); q ~ Poisson(2); y ~ Binomial(q, 1); w ~ Binomial(q, 1)")
    assert model.law("v", data={"y": 1, "w": 2}).status == "undecided"


def test_equations_may_pick_impossible_values():
    with pytest.raises(sb.InputError, match="probability 0"):
        sb.Model(f"q ~ Bernoulli(1/2); {TWICE}").law("q", given="y, w", assume="y = 1, w = 0")
    with pytest.raises(sb.InputError, match="probability 0"):
        sb.Model("q ~ Normal(0, 1); y ~ Bernoulli(p)").law("q", given="y", assume="y = 1, p = 0")


def test_a_condition_on_the_index_alone_is_checked():
    model = sb.Model("x[i] ~ Bernoulli(i/2), i = 1..n")
    assert model.evidence(data={"x": [1, 1]}).value == sympy.S.Half
    with pytest.raises(sb.InputError, match="3/2 <= 1"):
        model.evidence(data={"x": [1, 1, 1]})
    with pytest.raises(sb.InputError, match="needs"):
        sb.Model("m ~ Gamma(2, 1); x[i] ~ Poisson(m*(i - 1)), i = 1..n").law("m", given="x")


@pytest.mark.parametrize("given", ["y", "q, y"])
@pytest.mark.parametrize("index", ["i", "k"])
def test_a_question_may_use_the_name_of_an_index(index, given):
    claim = sb.Normal(f"y[{index}]/2", "1/sqrt(2)")
    assert sb.Model(PAIRS).law(f"q[{index}]", given=given, equals=claim).status == "proved"


def test_a_subscript_may_have_the_name_of_a_statistic():
    assert sb.Model("z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n").law("t[s]", given="t").value.family == "Bernoulli"


@pytest.mark.parametrize("plate", ["i", "j"])
@pytest.mark.parametrize("index", ["i", "j"])
def test_a_subscript_is_not_the_place_in_a_vector(plate, index):
    model = sb.Model("p[#] ~ Dirichlet(a), # = 1..n; y[#] ~ Multinomial(r, p[#]), # = 1..n".replace("#", plate))
    (entry,) = model.law(f"p[{index}]", given="y").value.parameters
    assert str(entry(2)) == f"a[2] + y[{index}, 2]"


def test_a_claim_in_the_names_of_the_derivation_is_not_refuted():
    model = sb.Model("z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n")
    assert model.law("z", given="t", equals=sb.Beta("a + s", "b + n - s")).status == "undecided"


def test_a_plate_may_read_entries_that_have_their_own_statements():
    model = sb.Model("x[1] ~ Normal(0, 1); x[2] ~ Normal(x[1], 1); y[i] ~ Normal(x[i], 1), i = 1..2")
    # The precisions are 1 from the prior, 1 from y[1] and 1/2 from y[2].
    assert model.law("x[1]", data={"y": [1, 2]}, equals=sb.Normal("4/5", "sqrt(2/5)")).status == "proved"


def test_an_entry_is_not_cut_off_from_a_statement_that_may_read_it():
    model = sb.Model("x[1] ~ Normal(0, 1); u ~ Normal(0, 1); y ~ Normal(x[k] + u, 1)")
    assert model.law("x[1]", given="y").status == "undecided"
    model = sb.Model("x[1] ~ Normal(0, 1); x[i] ~ Normal(0, 2), i = 2..n; y[i] ~ Normal(x[i], 1), i = 1..n")
    with pytest.raises(sb.InputError, match="needs"):
        model.law("x[1]", given="y")


def test_the_largest_of_the_other_entries_states_its_range():
    verdict = sb.Model("h ~ Gamma(2, 1); x[i] ~ Uniform(0, h), i = 1..n").law("x[1]", given="x")
    assert "for i = 2..n" in verdict.reason


@pytest.mark.parametrize("law", ["Dirichlet([1, 2, 3])", "Multinomial(3, [1/2, 1/4, 1/4])"])
def test_a_given_entry_of_a_vector_is_not_ignored(law):
    assert sb.Model(f"p ~ {law}").law("p", given="p[1]").status == "undecided"


def test_a_moment_may_diverge_at_the_low_end_of_a_range():
    """The mean given r is 1/r, and near 0 the posterior of r is like r^(a - 1)."""
    model = sb.Model("r ~ Gamma(a, 1); w ~ StudentT(3, r, 1); y ~ Exponential(r)")
    one, two, three = (model.estimate("y", data={"w": 1, "a": a}) for a in (1, 2, 3))
    assert one.mean == two.sd == math.inf

    def total(power):
        return quad(lambda r: r**power * math.exp(-r) / (3 + (r - 1) ** 2) ** 2, 0, math.inf)[0]

    assert two.mean == pytest.approx(total(0) / total(1))
    assert three.sd == pytest.approx(math.sqrt(2 * total(0) / total(2) - (total(1) / total(2)) ** 2))


def test_a_heavy_tail_on_the_negative_side():
    found = sb.Model("h ~ Pareto(1, 2); y ~ Uniform(-h, 0)").estimate("y")
    assert (found.mean, found.sd) == (pytest.approx(-1), math.inf)


def test_a_count_may_have_a_second_peak_far_out():
    model = "z ~ Bernoulli(1/2); q ~ Poisson(1 + {}*z)"
    assert sb.Model(model.format(5000)).estimate("q").mean == pytest.approx(2501)
    with pytest.raises(sb.InputError, match="did not converge"):
        sb.Model(model.format(10**6)).estimate("q")


@pytest.mark.parametrize(
    ("model", "of", "data", "message"),
    [
        ("p[i] ~ Dirichlet([1,2,3]), i = 1..2", "p[1,1]", {"p[1]": ["1/2", "1/4", "1/4"]}, "also gives"),
        ("p[1] ~ Dirichlet([1,2,3])", "p[1]", {"p[1,1]": "1/2"}, "whole vector"),
    ],
)
def test_a_vector_and_its_part_in_one_question_are_refused(model, of, data, message):
    with pytest.raises(sb.InputError, match=message):
        sb.Model(model).law(of, data=data)
