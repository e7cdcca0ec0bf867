"""Floating-point code against exact formulas, and the plots."""

import math
import statistics
from pathlib import Path

import numpy
import pytest
from scipy import stats

import symbayes as sb

BINOMIAL = sb.Binomial("n", "p")


@pytest.mark.parametrize(
    ("code", "exact", "options"),
    [
        (stats.binom.pmf, BINOMIAL, {"arguments": "k, n, p"}),
        (lambda k, n, p: stats.binom.logpmf(k, n, p), BINOMIAL, {"log": True}),
        (lambda x, *, m, s: stats.norm.pdf(x, m, s), sb.Normal("m", "s"), {}),
        (lambda x, a, r: stats.gamma.pdf(x, a, scale=1 / r), sb.Gamma("a", "r"), {}),
        (math.gamma, "Integral(t^(x-1)*exp(-t), (t,0,oo))", {"assume": "x > 0"}),
        (lambda x: statistics.fmean(x), "Sum(x[i], (i,1,n))/n", {"assume": "n in Z, n >= 1, x[i] > 0"}),
        (lambda t: sum(t), "Sum(t[i]^2, (i,1,5))", {"assume": "t[i] in {0, 1}"}),
        (lambda p, q: 1 - q, "p", {"assume": "p + q = 1, 0 <= p <= 1, 0 <= q <= 1"}),
    ],
)
def test_right_code_passes(code, exact, options):
    assert sb.assert_matches(code, exact, **options).points >= 32


@pytest.mark.parametrize("code", [str, lambda x: numpy.complex128(x, 1)])
def test_a_result_that_is_not_a_real_number_fails(code):
    assert sb.compare(code, "x", arguments="x").failures == 300


@pytest.mark.parametrize("facts", ["w[i] > 0, Sum(w[i], (i,1,n)) = 1", "w[i] in Z, w[i] >= 0, Sum(w[i], (i,1,n)) = 20"])
def test_data_are_drawn_with_a_given_total(facts):
    exact, options = "Sum(w[i]^2, (i,1,n))", {"assume": f"n in Z, 1 <= n <= 6, {facts}", "arguments": "w"}
    assert sb.assert_matches(lambda w: sum(x * x for x in w), exact, **options).points == 300
    assert not sb.compare(lambda w: max(w) * sum(w), exact, **options)


def test_a_few_special_points_are_not_a_pass():
    with pytest.raises(sb.InputError, match="only special points"):
        sb.compare(lambda x, y: x * y, "0", assume="x^2 + y^2 = 1", points=30)


@pytest.mark.parametrize(
    "at",
    [
        lambda k, n, p: p == 0,
        lambda k, n, p: p == 1,
        lambda k, n, p: n == 0,
        lambda k, n, p: k == n > 5,
        lambda k, n, p: k == 0 < n,
    ],
)
def test_a_fault_on_one_boundary_is_found(at):
    comparison = sb.compare(lambda k, n, p: stats.binom.pmf(k, n, p) + 1e-3 * at(k, n, p), BINOMIAL)
    assert not comparison and at(**comparison.arguments)


def test_the_worst_point_is_reported():
    comparison = sb.compare(lambda x: x * (1 + x / 1000), "x", assume="0 < x <= 7")
    assert (comparison.arguments, comparison.exact) == ({"x": 7.0}, 7.0)
    assert comparison.error == pytest.approx(0.007)


@pytest.mark.parametrize("code", [lambda x: x / x, lambda x: 1 if x else math.nan, lambda x: 1 if x else math.inf])
def test_an_exception_or_a_nan_fails(code):
    with pytest.raises(AssertionError, match="the worst is x=0.0"):
        sb.assert_matches(code, "1", assume="0 <= x <= 1")


@pytest.mark.parametrize(
    ("code", "exact", "options", "said"),
    [
        (lambda x: x, "x + y", {}, "depends on y"),
        (lambda x, y: x, "x", {}, "takes y"),
        (lambda x: x, "log(x)", {}, "add an assumption"),
        (lambda x: x, "x", {"assume": "x > 1, x < 0"}, "no point"),
        (lambda x: x, "x", {"points": 0}, "at least one"),
        (stats.binom.pmf, BINOMIAL, {}, "arguments="),
        (lambda n, p: 0, BINOMIAL, {}, "one value"),
    ],
)
def test_a_comparison_that_makes_no_sense_is_refused(code, exact, options, said):
    with pytest.raises(sb.InputError, match=said):
        sb.compare(code, exact, **options)


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (sb.Beta("1/2", 3), stats.beta(0.5, 3)),
        (sb.Beta(7000, 3000), stats.beta(7000, 3000)),
        (sb.Normal(10**6, "1/100"), stats.norm(10**6, 0.01)),
        (sb.StudentT(3, 5, 2), stats.t(3, 5, 2)),
        (sb.InverseGamma(2, 300), stats.invgamma(2, scale=300)),
        (sb.Poisson(40), stats.poisson(40)),
    ],
    ids=lambda law: getattr(law, "family", ""),
)
def test_a_plotted_law_is_right_and_in_view(law, reference):
    ((points, heights),) = (line.get_data() for line in sb.plot_update(sb.Flat(), law).axes[0].lines)
    assert heights == pytest.approx((reference.pmf if law.discrete else reference.pdf)(points), rel=1e-6)
    assert reference.cdf(max(points)) - reference.cdf(min(points)) > 0.9
    assert sum(reference.ppf(0.01) < x < reference.ppf(0.99) for x in points) > len(points) / 5


def test_counts_are_drawn_on_the_prior_s_scale():
    axes = sb.plot_counts(sb.PolyaUrn(2, 3), sizes=[10]).axes[0]
    assert axes.patches[0].get_data().values == pytest.approx(11 * stats.betabinom.pmf(range(11), 10, 2, 3))
    assert axes.lines[0].get_label() == "Beta(2, 3)"


def test_a_forest_pairs_each_estimate_with_its_datum():
    axes = sb.plot_forest({"A": (10, 6), "$B": (7, 5)}, {"$B": (-3, 16), "A": 28}).axes[0]
    assert [list(bars[0].get_xdata()) for bars in axes.containers] == [[28, -3], [10, 7]]


def test_a_plot_needs_numbers():
    with pytest.raises(sb.InputError, match="no value was given for a"):
        sb.plot_update(None, sb.Beta("a", 1))
    with pytest.raises(sb.InputError, match="no value was given for a"):
        sb.plot_counts(sb.PolyaUrn("a", 1))


def test_the_plot_option_writes_a_picture(cli):
    assert cli("exchangeable", "(s+2)/(n+5)", "--plot", "counts.png").status == 0
    assert Path("counts.png").read_bytes().startswith(b"\x89PNG")
