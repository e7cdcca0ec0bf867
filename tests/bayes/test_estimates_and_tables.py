"""Quadrature, data from CSV files, and the `law` command."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, special, stats

import symbayes as sb
from symbayes.cli.main import main
from tests.bayes.numerical_laws import marginal

SCHOOLS = (
    "mu ~ Flat(); tau ~ HalfFlat(); theta[i] ~ Normal(mu, tau), i = 1..m; y[i] ~ Normal(theta[i], se[i]), i = 1..m"
)
CSV = "school,y,se\nA,28,15\nB,8,10\nC,-3,16\nD,7,11\nE,-1,9\nF,1,11\nG,18,10\nH,12,18\n"
EXACT = [
    "92755225517/9401612360", "9261512573/1175201545", "1618391969/235040309", "1057652218521/137263540456",
    "10837214477/1880322472", "916628033121/137263540456", "11611915663/1175201545", "1915153269/235040309",
]  # fmt: skip
MEANS = [11.40026087, 7.89455228, 6.13074686, 7.64467862, 5.12642411, 6.13853624, 10.66698333, 8.45681783]
SDS = [8.34141624, 6.27483543, 7.76516739, 6.54626115, 6.35741974, 6.71029497, 6.78558662, 7.88819829]


@pytest.fixture
def table(tmp_path):
    def write(text=CSV):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode())
        return path

    return write


def test_eight_schools_exactly(table):
    model, path = sb.Model(SCHOOLS), table(CSV.replace("se\nA,28,15", "se,tau\nA,28,15,5"))
    assert [law.parameters[0] for law in model.law("theta", data=path).value.values()] == list(map(Fraction, EXACT))
    mean, sd = model.law("mu", data=path).value.parameters
    assert (mean, sd**2) == (Fraction(7381190101, 940161236), Fraction(9485724025, 470080618))
    assert model.estimate("theta[3]", data=path).weight == pytest.approx(25 / 281)


def test_the_exact_kernel_of_the_spread():
    data = {"m": 2, "y": [2, -1], "se": [1, 2]}
    text = SCHOOLS.replace("HalfFlat()", "Exponential(1)")
    kernel, tau, *_ = sb.Model(text).law("tau", data=data).value.parameters
    ratios = [marginal(text, data, "tau", x) / float(kernel.subs(tau, x)) for x in (1, 1.5, 3)]
    assert ratios == pytest.approx([ratios[0]] * 3, rel=1e-4)


def test_eight_schools_by_quadrature(table):
    model, path = sb.Model(SCHOOLS), table()
    schools, mu, tau = (model.estimate(name, data=path) for name in ("theta", "mu", "tau"))
    assert [school.mean for school in schools.values()] == pytest.approx(MEANS, abs=1e-8)
    assert [school.sd for school in schools.values()] == pytest.approx(SDS, abs=1e-8)
    assert (mu.mean, mu.sd, tau.mean, tau.sd) == pytest.approx(
        (7.93237502, 5.17839478, 6.57548335, 5.65037934), abs=1e-8
    )
    assert [tau.quantiles[p] for p in (0.025, 0.5, 0.975)] == pytest.approx(
        [0.24269612, 5.23851472, 20.75245613], abs=1e-8
    )
    assert 0 < tau.error < 1e-7 and tau.label == "numerical" and tau.over == ("tau",)


@pytest.mark.parametrize("shift", [0, 10**6])
@pytest.mark.parametrize("size", [2, 3, 4, 2000])
def test_an_sd_against_its_chi_law(size, shift):
    x = [shift + Fraction((j * j) % 17, 1000) for j in range(size)]
    found = sb.Model("mu ~ Flat(); s ~ LogFlat(); x[i] ~ Normal(mu, s), i = 1..n").estimate("s", data={"x": x})
    squares = float(sum((value - sum(x[:1])) ** 2 for value in x) - (sum(x) - size * x[0]) ** 2 / size)
    for level, quantile in found.quantiles.items():
        assert abs(quantile - math.sqrt(squares / stats.chi2.ppf(1 - level, size - 1))) <= found.error
    mean = math.sqrt(squares / 2) * special.poch((size - 1) / 2, -0.5) if size > 2 else math.inf
    assert found.mean == pytest.approx(mean, abs=found.error)
    assert math.isinf(found.sd) == (size <= 3)


def test_two_hyperparameters():
    y, n = np.array([0, 1, 5, 9]), np.array([20, 20, 19, 24])
    text = (
        "a ~ Exponential(1); b ~ Exponential(1/4); p[i] ~ Beta(a, b), i = 1..m; y[i] ~ Binomial(n[i], p[i]), i = 1..m"
    )
    u = np.linspace(-12, 7, 500)
    a, b = np.exp(u)[:, None], np.exp(u)[None, :]
    weights = (
        a * b * np.exp(-a - b / 4) * np.prod([stats.betabinom.pmf(k, m, a, b) for k, m in zip(y, n, strict=True)], 0)
    )
    weights /= weights.sum()
    first, second = (sb.Model(text).estimate(name, data={"y": y, "n": n}) for name in ("p[3]", "b"))
    assert first.mean == pytest.approx((weights * (a + 5) / (a + b + 19)).sum(), rel=1e-8)
    assert first.weight == pytest.approx((weights * 19 / (a + b + 19)).sum(), rel=1e-8)
    assert (weights * special.betainc(a + 5, b + 14, first.quantiles[0.25])).sum() == pytest.approx(0.25)
    assert second.mean == pytest.approx((weights * b).sum(), rel=1e-8)


def test_a_count_mixed_over_a_hyperparameter():
    text = "r ~ Gamma(2, 1); lam[i] ~ Gamma(2, r), i = 1..m; y[i] ~ Poisson(lam[i]), i = 1..m; z ~ Poisson(lam[1])"
    known = {"m": 2, "y": [7, 1]}
    chances = np.array([marginal(text, known, "z", z) for z in range(14)]) / marginal(text.rpartition(";")[0], known)
    found = sb.Model(text).estimate("z", data=known, levels=[0.1, 0.5, 0.9])
    assert list(found.quantiles.values()) == [np.argmax(chances.cumsum() >= level) for level in (0.1, 0.5, 0.9)]


def test_a_distant_second_peak_is_not_missed():
    x = [-20, -20.5, 20, 21]
    found = sb.Model("mu ~ Normal(0, 10); x[i] ~ StudentT(1, mu, 1), i = 1..n").estimate("mu", data={"x": x})

    def moment(k):
        def height(mu):
            return mu**k * stats.norm.pdf(mu, 0, 10) * stats.cauchy.pdf(x, mu).prod()

        return integrate.quad(height, -100, 100, points=x, epsabs=0, epsrel=1e-10, limit=200)[0]

    assert found.mean == pytest.approx(moment(1) / moment(0), rel=1e-7)


def test_an_unknown_count():
    found = sb.Model("total ~ Poisson(10); y ~ Binomial(total, 1/2)").estimate("total", data={"y": 3})
    assert (found.mean, found.sd, found.quantiles[0.5]) == pytest.approx((8, math.sqrt(5), 8))


@pytest.mark.parametrize(
    ("text", "data", "message"),
    [
        (SCHOOLS.replace("HalfFlat", "LogFlat"), {"y": [1, 5, 2], "se": [1, 1, 1]}, "improper"),
        (SCHOOLS, {"y": [1, 5], "se": [1, 1]}, "improper"),
        (SCHOOLS, {"y": [1, 5, 2]}, "needs a value in the data for se"),
        (
            "mu ~ Flat(); e[i] ~ Normal(mu, 1), i = 1..n; y[i] ~ Poisson(exp(e[i])), i = 1..n",
            {"y": [1, 2]},
            "no closed",
        ),
    ],
)
def test_no_estimate(text, data, message):
    with pytest.raises(sb.InputError, match=message):
        sb.Model(text).estimate("mu", data=data)


PLAIN = sb.Model("mu ~ Flat(); y[i] ~ Normal(mu, se[i]), i = 1..m")


@pytest.mark.parametrize(
    "text",
    [
        "y,se\n1.5,1\n-2,2\n",
        "\ufeffEffects of coaching\r\n\r\nSE;Y;note\r\n1;1,5;\r\n\r\n2;−2;late\r\n",
        "study\ty (points)\tse\nA\t15e-1\t1\nB\t-2.0\t2",
    ],
)
def test_a_file_as_people_save_it(table, text):
    assert PLAIN.law("mu", data=table(text)).value.parameters[0] == Fraction(4, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,se\n1,1\n\n2,0\n", r"line 4: .*se\[2\] > 0"),
        ("y,se\n1,1\nn/a,2\n", "line 3: y is 'n/a'"),
        ("y,se\n1,1\n2\n", "line 3: se is empty"),
        ("y,se\n1,5,1\n", "line 2: the row has 3 cells"),
        ("y;se\n1,234;1\n", "decimal point"),
        ("y,sd\n1,1\n", "no column is named se"),
        ("y,y,se\n1,2,1\n", "which column is y"),
        ("study,y,se\nA,1,1\nB,2,1\nTotal,3,2\n", "line 4: the row 'Total'"),
        ("y,se\n", "no row"),
    ],
)
def test_a_bad_file_is_named_by_its_line(table, text, message):
    with pytest.raises(sb.InputError, match=message):
        PLAIN.law("mu", given="y", data=table(text))


def test_groups_in_long_form(table):
    model = sb.Model("mu[i] ~ Normal(0, 1), i = 1..m; x[i,j] ~ Normal(mu[i], s[i]), i = 1..m, j = 1..n[i]")
    laws = model.law("mu", data=table("group,x,s\n2,4,1\n1,1,2\n2,5,1\n")).value
    assert laws == model.law("mu", data={"x": [[1], [4, 5]], "s": [2, 1]}).value
    assert laws["mu[2]"].parameters[0] == 3
    with pytest.raises(sb.InputError, match="line 4: s is one number"):
        model.law("mu", data=table("group,x,s\nb,4,1\na,1,2\nb,5,3\n"))


def test_the_command(table, tmp_path, capsys):
    def run(*arguments):
        status = main(["law", *map(str, arguments), "--format", "json"])
        output = capsys.readouterr().out
        return status, json.loads(output) if output else None

    model = tmp_path / "schools.txt"
    model.write_text(SCHOOLS.replace("; ", "\n"))
    status, found = run(model, "--of", "theta", "--given", "y", "--data", table())
    assert (status, found["status"]) == (0, "numerical")
    assert [school["mean"] for school in found["estimates"]] == pytest.approx(MEANS, abs=1e-8)
    status, found = run(model, "--of", "theta[1]", "--given", "y", "--data", table(), "--set", "tau=5")
    assert (status, found["status"]) == (0, "proved") and EXACT[0] in found["value"]
    assert run("mu ~ Flat()", "--of", "mu")[0] == 1
    assert run(tmp_path / "absent.txt", "--of", "mu")[0] == 2
    assert run("s ~ Normal(0, 1); x ~ Normal(0, s)", "--of", "s", "--given", "x")[0] == 3
