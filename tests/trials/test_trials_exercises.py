"""Each exercise, put slightly wrong, is refuted; and SymPy's own simplification agrees with the right version."""

from fractions import Fraction as F
from itertools import permutations, product

import pytest
import sympy
from brute_force import replayed

import symbayes as sb
from symbayes import discovery, exercises

AB = "a > 0, b > 0"
NS = f"{AB}, n in Z, s in Z, 0 <= s <= n"
BITS = "n in Z, n >= 0, t[i] in {0, 1}"
S, BEFORE = "Sum(t[i], (i,1,n))", "Sum(t[j], (j,1,i-1))"
URN = sb.PolyaUrn("a", "b")


def claim(text, assume):
    return lambda: sb.prove(text, assume=assume)


def rule(text, assume=None):
    return lambda: sb.exchangeable(sb.PredictiveRule(text), assume=assume)


def prior(text, law, assume=None):
    return lambda: sb.same_law(sb.PredictiveRule(text), sb.Mixture(law), assume=assume)


def answer(ask, wrong):
    """That a question's value is `wrong`."""
    return lambda: sb.prove(f"{ask()} = {wrong}")


FALSE = {
    "urn-rule": lambda: sb.same_law(URN, sb.PredictiveRule("(a+s)/(a+b+n+1)")),
    "one-trial": claim("(a + t)/(a + b + 1) - a/(a + b) = (t - a/c)/c", f"{AB}, c = a + b, t in {{0, 1}}"),
    "forecast-and-frequency": claim("(a + s)/(a + b + n) - s/n <= b/(a + b + n)", f"{NS}, n >= 1"),
    "polya-joint": claim(
        f"Product(((a + {BEFORE})/(a + b + i))^t[i]*((b + i - 1 - {BEFORE})/(a + b + i - 1))^(1 - t[i]), (i,1,n))"
        f" = beta(a + {S}, b + n - {S})/beta(a, b)",
        f"{AB}, {BITS}",
    ),
    "factorial-form": claim("Product(i, (i,1,n)) = gamma(n)", "n in Z, n >= 1"),
    "dependence": lambda: sb.covariance(URN, "t[1]", "t[2]", equals="a*b/((a+b)^2*(a+b+2))"),
    "equal-marginals": lambda: sb.exchangeable(sb.JointTable({"00": "1 - p - q - r", "01": "q", "10": "r", "11": "p"})),
    "three-orders": lambda: sb.probability(URN, "01100", equals="rf(a, 3)*rf(b, 2)/rf(a + b, 5)"),
    "only-the-sum": claim(
        "Sum(t[i], (i,1,k-1)) + t[k+1] + t[k] + Sum(t[i], (i,k+1,n)) = Sum(t[i], (i,1,n))", "n in Z, k in Z, 1 <= k < n"
    ),
    "polya-exchangeable": rule("(a+s)/(a+b+n+s)", AB),
    "discrete-mixture": claim(f"Product(z^t[i]*(1-z)^(1-t[i]), (i,1,n)) = z^{S}*(1-z)^(n+1-{S})", f"0 < z < 1, {BITS}"),
    "beta-constant": claim("Integral(gamma(a+b+1)/(gamma(a)*gamma(b))*z^(a-1)*(1-z)^(b-1), (z,0,1)) = 1", AB),
    "beta-mixture": lambda: sb.same_law(URN, sb.Mixture(sb.Beta("a + 1", "b"))),
    "total-probability": claim(
        "Sum(binomial(n, s)*beta(a + s, b + n - s)/beta(a, b), (s,1,n)) = 1", f"{AB}, n in Z, n >= 0"
    ),
    "finite-counterexample": lambda: sb.exchangeable(sb.JointTable({"01": "1/3", "10": "2/3"})),
    "long-run-frequency": claim(
        "Sum((s/n - z)^2*binomial(n, s)*z^s*(1-z)^(n-s), (s,0,n)) = z*(1-z)/(n+1)", "0 < z < 1, n in Z, n >= 1"
    ),
    "ratio-of-joints": claim("beta(a + s + 1, b + n - s)/beta(a + s, b + n - s) = (a + s + 1)/(a + b + n)", NS),
    "beta-posterior": claim(
        "z^(a+s-1)*(1-z)^(b+n-s-1)/Integral(u^(a+s-1)*(1-u)^(b+n-s-1), (u,0,1))"
        " = z^(a+s-1)*(1-z)^(b+n-1)/beta(a + s, b + n)",
        f"{NS}, 0 < z < 1",
    ),
    "posterior-predictive": claim(
        "Integral(z^(a+s)*(1-z)^(b+n-s-1)/beta(a + s, b + n - s), (z,0,1)) = (a + s)/(a + b + n + 1)", NS
    ),
    "friedman-urn": rule("(1 + c*s + (c + 1)*(n - s))/(2 + (2*c + 1)*n)", "c > 0"),
    "unreached-states": rule("1 - ((n - s)^2 + 1)/(n^2 + 3)"),
    "short-memory": lambda: sb.exchangeable(sb.PredictiveRule.from_history(lambda h: F(1 + sum(h[-1:]), 3)), n=2),
    "shrinkage-prior": prior("(k*mu + s)/(k + n)", sb.Beta("k*mu", "k"), "0 < mu < 1, k > 0"),
    "two-coins": prior("(3^(n-s) + 3^(s+1))/(4*(3^(n-s) + 3^s))", sb.Atoms([("1/3", "1/2"), ("2/3", "1/2")])),
    "tilted-prior": prior("(s + 1)*(n + s + 5)/((n + 3)*(n + s + 3))", sb.Density("(2 + z)*2/5")),
    "three-moments": prior("(s + 1)/(n + 2)", sb.Atoms([(0, "1/4"), ("1/2", "1/2"), (1, "1/4")])),
    "longest-extension": answer(
        lambda: sb.max_extension(sb.JointTable.from_counts(["161/200", "19/100", "1/200"])).value, 19
    ),
    "hankel-certificate": lambda: sb.mixing_measure(sb.JointTable.from_counts(["1/5", "1/5", "2/5", 0, "1/5"])),
    "urns-for-a-prior": lambda: sb.urn_mixture(sb.JointTable(dict.fromkeys(["000", "011", "101", "111"], "1/4"))),
    "diaconis-freedman": answer(lambda: sb.distance_from_iid(sb.PolyaUrn(13, 39, reinforcement=-1), 3).value.exact, 0),
    "dirichlet-urn": lambda: sb.same_law(
        sb.Urn(["a1", "a2", "a3"], reinforcement="c"), sb.Mixture(sb.Dirichlet(["a1", "a2", "a3"]))
    ),
    "without-replacement": lambda: sb.same_law(sb.PolyaUrn(3, 2, reinforcement=-1), sb.PolyaUrn(3, 2, reinforcement=0)),
    "chinese-restaurant": lambda: sb.same_law(sb.ChineseRestaurant("theta"), sb.ChineseRestaurant("theta + 1")),
    "pitman-yor": lambda: sb.same_law(sb.PitmanYor("d", "theta"), sb.PitmanYor(0, "theta")),
    "two-groups": lambda: sb.exchangeable(sb.PredictiveRule("1/(n + 2)"), groups="ABAB"),
    "markov-urns": lambda: sb.markov_exchangeable(
        sb.MarkovRule({0: sb.PredictiveRule("1/(n + 2)"), 1: sb.PolyaUrn(1, 1)}, start=0)
    ),
    "exact-questions": lambda: sb.probability(URN, "t[1] = 1", given="t[10] = 1", equals="a/(a+b)"),
}
FILES = [*discovery.bundled().glob("[ac][0-9]_*.py"), discovery.bundled() / "b0_prediction.py"]
EXERCISES = {exercise.name: exercise for sheet in exercises.load(sorted(FILES)) for exercise in sheet.exercises}


@pytest.mark.parametrize("name", EXERCISES)
def test_each_verdict_replays(name):
    solution = EXERCISES[name].solve()
    assert not solution.surprises
    for verdict in solution.verdicts:
        replayed(verdict)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_false_variant_is_refuted(name):
    verdict = replayed(FALSE[name]())
    assert verdict.status == "refuted" and not verdict.undefined
    assert all(isinstance(value, F | list) for value in verdict.witness.values())
    assert verdict.witness or verdict.sequences or not verdict.conditions


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("shrinkage-prior", "Beta(k*mu, k*(1 - mu))"),
        ("two-coins", "Atoms([(1/4, 1/2), (3/4, 1/2)])"),
        ("longest-extension", "16"),
        ("hankel-certificate", "inf"),
        ("urns-for-a-prior", "{(3, 0): 1/4, (1, 2): 3/4}"),
    ],
)
def test_the_values_that_exercises_find(name, value):
    assert str(EXERCISES[name]().value) == value


@pytest.mark.parametrize("n", range(1, 7))
def test_sympy_agrees(n):
    a, b = sympy.symbols("a b", positive=True)
    urn, mixture = sb.PolyaUrn(a, b), sb.Mixture(sb.Beta(a, b))
    by_sum = {}
    for sequence in product((0, 1), repeat=n):
        written = urn.joint(sequence, evaluate=False)
        assert n == 1 or len(written.args) == n
        theirs = sympy.factor(written.doit())
        assert theirs == by_sum.setdefault(sum(sequence), theirs) == sympy.factor(urn.joint(sequence))
    for s, theirs in by_sum.items():
        sequence = (1,) * s + (0,) * (n - s)
        integral = mixture.joint(sequence, evaluate=False)
        assert isinstance(integral, sympy.Integral)
        value = sympy.powsimp(integral.function).integrate(integral.limits[0], meijerg=True)
        assert sympy.cancel(sympy.gammasimp(sympy.hyperexpand(value).rewrite(sympy.gamma)) - theirs) == 0
        assert sympy.factor(mixture.joint(sequence)) == theirs
    table = urn.table(n)
    assert all(sympy.factor(table[row]) == by_sum[sum(row)] for row in table)
    assert all(table.permute(order) == table for order in permutations(range(n)))
    assert sb.exchangeable(urn, n) and sb.exchangeable(table) and sb.same_law(urn, mixture, n)


def test_values_come_back_in_the_callers_symbols():
    a, b = sympy.symbols("a b", positive=True)
    n, s = sympy.symbols("n s", integer=True, positive=True)
    assert sb.mixing_measure(sb.PredictiveRule((a + s) / (a + b + n))).value.parameters == (a, b)
    assert sb.probability(sb.PolyaUrn(a, b), "t[4] = 1").value == a / (a + b)
    assert sb.urn_mixture(sb.PolyaUrn(a, b), 1).value[0, 1] == a / (a + b)
    assert sb.PolyaUrn(1, 0.5).joint("01") == sympy.Rational(2, 15)
    # That SymPy's n is positive must not hide the first trial.
    assert not sb.exchangeable(sb.PredictiveRule((s + 1) / (n + 2 + sympy.binomial(a - a + 1, n + 1, evaluate=False))))
