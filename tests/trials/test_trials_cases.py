"""Rules, tables and priors with known answers. Each verdict is also replayed from its certificate."""

import json
import math
from fractions import Fraction as F
from pathlib import Path

import pytest
import sympy
from brute_force import replayed

import symbayes as sb

CASES = [json.loads(line) for line in Path(__file__).with_name("models.jsonl").read_text().splitlines()]
POINT = {"a": F(5, 2), "b": F(7, 3), "c": 3, "k": F(7, 2), "mu": F(2, 7), "rho": F(1, 5), "p": F(1, 3), "q": F(3, 5)}
POINT |= {"t": F(3, 2), "w": F(1, 4), "z": F(2, 3)}


def cases(kind):
    return pytest.mark.parametrize("case", [c for c in CASES if c["kind"] == kind], ids=lambda case: case["id"])


def chance(rule, sequence, point):
    """By SymPy alone."""
    names = {name: sympy.Rational(value) for name, value in point.items()}
    total = sympy.Integer(1)
    for n, outcome in enumerate(sequence):
        p = sympy.sympify(rule, {**names, "n": sympy.Integer(n), "s": sympy.Integer(sum(sequence[:n]))}).doit()
        total *= p if outcome else 1 - p
        if total == 0:
            break
    return total


def check_prior(rule, assume, family):
    prior = replayed(sb.mixing_measure(sb.PredictiveRule(rule), assume=assume)).value
    assert prior.family in family
    for k in range(5):
        moment = sympy.sympify(prior.moment(k))
        moment = moment.subs({symbol: POINT[symbol.name] for symbol in moment.free_symbols})
        assert abs((moment - chance(rule, (1,) * k, POINT)).evalf(40)) < 1e-30


@cases("rule")
def test_rule(case):
    verdict = replayed(sb.exchangeable(sb.PredictiveRule(case["rule"]), assume=case["assume"]))
    assert bool(verdict) == case["exchangeable"]
    if verdict:
        named = case["mixing"] != "other"
        check_prior(
            case["rule"], case["assume"], [next(iter(case["mixing"])).title()] if named else ["Density", "Blend"]
        )
    else:
        first, second = verdict.sequences
        assert len(first) == case["first_failure"] and sorted(first) == sorted(second)
        assert chance(case["rule"], first, verdict.witness) != chance(case["rule"], second, verdict.witness)


@cases("table")
def test_table(case):
    assert bool(replayed(sb.exchangeable(sb.JointTable(case["table"]), assume=case["assume"]))) == case["exchangeable"]


@cases("extend")
def test_extension(case):
    size = replayed(sb.max_extension(sb.JointTable.from_counts(case["counts"]))).value
    assert size == (math.inf if case["max_extension"] == "oo" else case["max_extension"])


@cases("same")
def test_same_law(case):
    ((kind, given),) = case["prior"].items()
    prior = sb.Beta(*given) if kind == "beta" else sb.Atoms(given) if kind == "atoms" else sb.Density(given)
    verdict = sb.same_law(sb.PredictiveRule(case["rule"]), sb.Mixture(prior), assume=case["assume"])
    assert bool(replayed(verdict)) == case["same"]


def ratio(joint):
    """The rule whose joint law is this formula in S ones and F zeros."""
    return f"({joint.replace('S', '(s+1)').replace('F', '(n-s)')})/({joint.replace('S', 's').replace('F', '(n-s)')})"


@pytest.mark.parametrize(
    ("rule", "assume", "family"),
    [
        ("p", "0 < p < 1", "Atoms"),
        ("p", "0 <= p <= 1", "Atoms"),
        ("0", "", "Atoms"),
        ("s/(n+1)", "", "Atoms"),
        ("1/sqrt(2)", "", "Atoms"),
        ("(s + pi)/(n + 2*pi)", "", "Beta"),
        ("(s + sqrt(2))/(n + 3)", "", "Beta"),
        ("(exp(a) + s)/(exp(a) + 1 + n)", "", "Beta"),
        ("(exp(s+1) + exp(n-s))/((1 + exp(1))*(exp(s) + exp(n-s)))", "", "Atoms"),
        (ratio("Integral(u^S*(1-u)^F*(1+u), (u,0,1))"), "", "Density"),
        ("(z + s)/(z + k + n)", "z > 0, k > 0", "Beta"),
        ("(s + 0^n/3)/(n + 0^n)", "", "Atoms"),
        ("(s + a*0^n)/(n + (a + b)*0^n)", "a > 0, b > 0", "Atoms"),
        ("(a + s)/(a + b + n)", "a >= 0, b > 0", "Moments"),
        ("(a + k*s)/(a + b + k*n)", "a > 0, b > 0, k >= 0", "Moments"),
        (ratio("0^S + 0^F + (1/3)^S*(2/3)^F"), "", "Atoms"),
        (ratio("(1/5)^S*(4/5)^F + 2*(2/5)^S*(3/5)^F + (3/5)^S*(2/5)^F + 3*(4/5)^S*(1/5)^F"), "", "Atoms"),
        (ratio("p^S*(1-p)^F + (1-p)^S*p^F"), "0 < p < 1/2", "Atoms"),
        (ratio("w*0^F + (1-w)*p^S*(1-p)^F"), "0 < p < 1, 0 < w < 1", "Atoms"),
        (ratio("0^S + beta(S + 1, F + 1)"), "", "Blend"),
        (ratio("w*0^F + (1-w)*beta(a + S, b + F)/beta(a, b)"), "a > 0, b > 0, 0 < w < 1", "Blend"),
        (ratio("beta(S + 1/2, F + 1/2)/pi + beta(S + 1, F + 1)"), "", "Blend"),
        (ratio("rf(1/3, S)*rf(2/3, F)/rf(1, S + F) + 2*(3/4)^S*(1/4)^F"), "", "Blend"),
        (ratio("beta(S + 5, F + 1) + beta(S + 1, F + 5)"), "", "Density"),
        (ratio("beta(S + 1/2, F + 5/2) + 3*beta(S + 5/2, F + 3/2)"), "", "Density"),
        (ratio("beta(S + 1, F + 1) - beta(S + 2, F + 2)"), "", "Density"),
        (ratio("w*beta(a + S + 2, b + F) + beta(a + S, b + F + 1)"), "a > 0, b > 0, w > 0", "Density"),
        (ratio("beta(S + 1, F + 1)*(digamma(S + F + 2) - digamma(F + 1))"), "", "Density"),
        (ratio("beta(S + a, F + 1)*(digamma(S + F + a + 1) - digamma(S + a))"), "a > 0", "Density"),
    ],
)
def test_fresh_priors(rule, assume, family):
    assert replayed(sb.exchangeable(sb.PredictiveRule(rule), assume=assume or None))
    check_prior(rule, assume or None, [family])


@pytest.mark.parametrize(
    ("rule", "assume", "provided"),
    [
        ("(1+a*s)/(2+a*s+b*(n-s))", "a > 0, b > 0", ("a = b",)),
        ("(s^2+a)/(n^2+a+1)", "a >= 0", ("a = 0",)),
        ("(a+c*s+d*(n-s))/(a+b+(c+d)*n)", "a > 0, b > 0, c > 0, d > 0", ("a = b", "c = d")),
        ("(s+1)/(c*n+2)", "c >= 1", ("c = 1",)),
        ("(s+1)/(c*n+2)", "c > 1", ()),
    ],
)
def test_the_parameters_for_which_it_holds(rule, assume, provided):
    verdict = replayed(sb.exchangeable(sb.PredictiveRule(rule), assume=assume))
    assert not verdict and verdict.provided == provided
    assert not provided or sb.exchangeable(sb.PredictiveRule(rule), assume=[assume, *provided])


def test_provisos_for_tables_and_for_two_laws():
    table = sb.JointTable({"00": "(1-p)*(1-q)", "01": "(1-p)*q", "10": "p*(1-q)", "11": "p*q"})
    verdict = sb.exchangeable(table, assume="0 < p < 1, 0 < q < 1")
    assert verdict.provided == ("p = q",) and "exactly when" in verdict.reason
    assert sb.same_law(sb.PolyaUrn("a", "b"), sb.Mixture(sb.Beta("b", "a"))).provided == ("a = b",)


def test_a_verdict_for_some_n_says_so():
    rule = sb.PredictiveRule("(s+1)/(n+2+binomial(s,6))")
    assert "first 6 trials" in sb.exchangeable(rule, 6).latex() and sb.exchangeable(rule, 6)
    assert not sb.exchangeable(rule, 7) and not sb.exchangeable(rule, 1000)
    assert sb.exchangeable(sb.PolyaUrn("a", "b"), 10**6)
    assert sb.exchangeable(sb.PredictiveRule("(5-s)/(10-n)"), 10)


@pytest.mark.parametrize("n", [64, 65, 70, 71])
def test_a_failure_past_n_does_not_count(n):
    rule = sb.PredictiveRule("(s+1)/(n+2+binomial(s,70))")
    assert bool(sb.exchangeable(rule, n)) == bool(sb.same_law(rule, sb.PolyaUrn(1, 1), n)) == (n <= 70)
    assert sb.exchangeable(sb.PredictiveRule("(40-s)/(71-n)"), n)


def test_a_late_failure_at_a_computed_number():
    assert len(sb.exchangeable(sb.PredictiveRule("(s+1)/(2*n + 2 - 2^6 + Abs(n - 2^6))")).sequences[0]) == 66


def test_a_state_that_only_some_parameters_reach():
    """At a = b = 0 the rule is 0/0 after a one, but then no one is ever drawn."""
    verdict = sb.exchangeable(sb.PredictiveRule("(b + b*s)/(b + b*s + a + 2*0^s)"), assume="0 <= a <= 1, b >= 0")
    assert replayed(verdict).sequences == ((0, 1), (1, 0))


def test_a_long_sequence_as_an_event():
    assert sb.probability(sb.PolyaUrn(1, 1), "01" * 50, equals=F(1, 101 * math.comb(100, 50)))


def test_a_function_is_never_proved_for_every_n():
    laplace = sb.PredictiveRule(lambda n, s: (s + 1) / (n + 2))
    for verdict in (sb.exchangeable(laplace), sb.mixing_measure(laplace), sb.same_law(laplace, sb.PolyaUrn(1, 1))):
        assert verdict.status == "undecided" and "first 40 trials" in verdict.reason
    assert sb.exchangeable(laplace, 12) and sb.same_law(laplace, sb.PolyaUrn(1, 1), 12)
    assert not sb.exchangeable(sb.PredictiveRule(lambda n, s: F(s + 1, n + 2 + (n == 30))))


def test_a_difference_in_the_suffix_is_found():
    """Every swap of the last two trials is harmless here."""
    table = sb.JointTable({"0100": "1/4", "0101": "1/8", "0110": "1/8", "0111": "1/2"})
    assert not sb.exchangeable(table)


def test_a_signed_mixture_is_no_law():
    """Its swaps are harmless at every state, but its chances leave [0, 1]."""
    with pytest.raises(sb.InputError, match=r"outside \[0, 1\], at n = \d+, s = \d+"):
        sb.exchangeable(sb.PredictiveRule(ratio("beta(S + 1, F + 1) - (1/2)^(S + F)/5")))
    with pytest.raises(sb.InputError, match="outside|undefined"):
        sb.exchangeable(sb.PredictiveRule("(15/2 - s)/(15 - n)"))


def test_parameters_may_have_the_names_of_counts():
    assert replayed(sb.same_law(sb.PolyaUrn("n", "s"), sb.Mixture(sb.Beta("n", "s"))))
    assert not sb.same_law(sb.PolyaUrn("s", "n"), sb.PredictiveRule("(1+s)/(2+n)"))
    assert sb.same_law(sb.PolyaUrn("z", "k"), sb.Mixture(sb.Beta("z", "k")))
    assert sb.exchangeable(sb.Urn(["x1", "x2", "y3"])) and sb.exchangeable(sb.PitmanYor("m", "K"))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (sb.Mixture(sb.Beta(1, 1)), sb.Mixture(sb.Uniform(0, 1)), True),
        (sb.Mixture(sb.Beta(2, 2)), sb.Mixture(sb.Density("6*z*(1-z)")), True),
        (sb.Mixture(sb.Beta(1, 1)), sb.Mixture(sb.Blend([(sb.Beta(1, 2), "1/2"), (sb.Beta(2, 1), "1/2")])), True),
        (sb.Mixture(sb.Beta(1, 1)), sb.Mixture(sb.Beta(2, 2)), False),
        (sb.PolyaUrn(1, 1), sb.Mixture(sb.Moments("1/(k+1)")), True),
        (sb.PolyaUrn(2, 1), sb.Mixture(sb.Moments("1/(k+1)")), False),
        (sb.PolyaUrn("a", "b", reinforcement="c"), sb.PolyaUrn("a/c", "b/c"), True),
        (sb.PolyaUrn(1, 2, reinforcement=0), sb.Mixture(sb.Atoms([("1/3", 1)])), True),
        (sb.PredictiveRule("s/(n+1)"), sb.PredictiveRule("0"), True),
        (sb.PredictiveRule("1/(n+2)"), sb.PredictiveRule("2/(2*n+4)"), True),
        (sb.Urn({"R": 1, "G": 2, "B": 3}), sb.Mixture(sb.Dirichlet([3, 2, 1]), letters="BGR"), True),
        (sb.Urn({"R": 1, "G": 2, "B": 3}), sb.Mixture(sb.Dirichlet([3, 2, 1]), letters="RGB"), False),
        (sb.Urn([1, 2]), sb.Mixture(sb.Dirichlet([1, 2])), True),
        (sb.Urn([1, 2, 3], reinforcement=2), sb.Mixture(sb.Dirichlet([1, 2, 3])), False),
        (sb.PolyaUrn(1, 1, reinforcement=-1), sb.JointTable({"01": "1/2", "10": "1/2"}), True),
        (sb.ChineseRestaurant("t"), sb.PitmanYor(0, "t"), True),
        (sb.ChineseRestaurant(1), sb.PitmanYor("1/3", "1/3"), False),
    ],
)
def test_pairs_of_models(first, second, same):
    assert bool(replayed(sb.same_law(first, second))) == bool(sb.same_law(second, first)) == same


def test_rules_with_three_outcomes():
    rule = sb.PredictiveRule({"R": "(1 + 2*R)/(6 + 2*n)", "G": "(1 + G)/(3 + n)", "B": "(3/2 + B)/(3 + n)"})
    assert replayed(sb.exchangeable(rule))
    assert replayed(sb.mixing_measure(rule)).value.parameters == ((F(1, 2), 1, F(3, 2)),)
    rotating = sb.PredictiveRule({"R": "(1 + B)/(3 + n)", "G": "(1 + R)/(3 + n)", "B": "(1 + G)/(3 + n)"})
    assert replayed(sb.exchangeable(rotating)).sequences == (("R", "G"), ("G", "R"))


def test_an_extension_of_thirty_digits():
    tiny = F(1, 10**30)
    table = sb.JointTable.from_counts([F(1, 4) - tiny, F(1, 2) + 2 * tiny, F(1, 4) - tiny])
    assert replayed(sb.max_extension(table)).value == 10**30 // 4


def test_exchangeable_parameters_do_not_make_a_table_a_mixture():
    verdict = sb.mixing_measure(sb.JointTable({"01": "p", "10": "1 - p"}))
    assert not verdict and not verdict.provided


def test_large_questions():
    assert sb.exchangeable(sb.Mixture(sb.Beta(1, 2)), 10**6) and sb.exchangeable(sb.PitmanYor("d", "t"), 1000)
    assert sb.markov_exchangeable(sb.PolyaUrn("a", "b", reinforcement=-1))
    assert sb.distance_from_iid(sb.PolyaUrn(5000, 5000, reinforcement=-1), 2).value.exact == F(1, 9999)
    assert sb.PolyaUrn(1, 1).counts(50_000)[7] == F(1, 50_001)
    assert sb.max_extension(sb.JointTable.from_counts([F(1, 601)] * 601), timeout=0.2).status == "undecided"


def test_what_is_not_decided_is_not_guessed():
    symbolic = sb.JointTable.from_counts(["p", "1 - 2*p", "p"])
    assert sb.max_extension(symbolic).status == "undecided"
    assert sb.max_extension(symbolic, assume="p = 1/6").value == 4
    assert sb.max_extension(sb.Urn([1, 1, 1]), 2).status == "undecided"
    assert not sb.max_extension(sb.JointTable({"01": 1}))


@pytest.mark.parametrize("ones", range(6))
def test_an_urn_of_known_size_and_unknown_counts(ones):
    weights = replayed(sb.urn_mixture(sb.PolyaUrn("a", "5 - a", reinforcement=-1))).value
    found = {counts: weight.subs("a", ones) for counts, weight in weights.items()}
    assert found == {(5 - s, s): int(s == ones) for s in range(6)}


def test_outcomes_may_have_the_names_of_counts():
    assert replayed(sb.probability(sb.Urn({"y": 1, "n": 2}), "yn")).value == F(1, 6)
    assert replayed(sb.probability(sb.Urn({"s": 1, "f": 2}), "t[2] = s", given="t[1] = f", n=3)).value == F(1, 4)


def test_the_callers_own_symbols_for_the_counts():
    n, s = sympy.symbols("n s", positive=True, integer=True)
    verdict = replayed(sb.expectation(sb.PolyaUrn(1, 2), s / n, n=4))
    assert (verdict.value, verdict.conditions) == (F(1, 3), ())


def test_events_and_quantities_of_every_kind():
    uniform = sb.PolyaUrn(1, 1)  # each count is equally likely
    assert replayed(sb.probability(uniform, "s/2 in Z", n=4)).value == F(3, 5)
    assert replayed(sb.expectation(uniform, "Integral(z^s, (z, 0, 1))", n=2)).value == F(11, 18)
    assert replayed(sb.expectation(uniform, "Sum(k, (k, 1, t[1] + 1))")).value == 2


def test_independence_of_quantities_that_are_not_rational():
    coin = sb.PredictiveRule("1/3")
    assert replayed(sb.independent(coin, "sqrt(2)*t[1]", "exp(t[2])"))
    assert not replayed(sb.independent(coin, "a*t[1]", "t[1] + t[2]", assume="a > 0"))
    assert sb.independent(coin, "a*t[1]", "t[1]", assume="a^2 <= 0").status != "refuted"


def test_three_outcomes_that_repeat_the_first():
    rule = {x: f"({x}^2 + 0^n/3)/(n^2 + 0^n)" for x in "RGB"}
    assert replayed(sb.exchangeable(sb.PredictiveRule(rule)))
    rule["G"] += " + binomial(G, 5)/2^n"
    rule["B"] += " - binomial(G, 5)/2^n"
    with pytest.raises(sb.InputError, match="G = 5"):
        sb.exchangeable(sb.PredictiveRule(rule))


def test_a_late_failure_of_markov_exchangeability():
    rule = sb.PredictiveRule("(s+1)/(n+2+binomial(n,12))")
    assert len(replayed(sb.markov_exchangeable(rule)).sequences[0]) == 14
    assert sb.markov_exchangeable(rule, 13)


def test_a_failure_at_a_place_that_a_parameter_gives():
    verdict = replayed(sb.exchangeable(sb.PredictiveRule("(s+1)/(n+2+binomial(n,m))"), assume="m in Z, m >= 5"))
    at_witness = sb.PredictiveRule(f"(s+1)/(n+2+binomial(n,{verdict.witness['m']}))")
    assert len(set(map(at_witness.joint, verdict.sequences))) == 2


def test_a_table_that_shows_one_outcome():
    heads = sb.JointTable({"HH": 1})
    assert replayed(sb.same_law(heads, sb.JointTable({"HH": 1, "TT": 0})))
    assert not replayed(sb.same_law(heads, sb.Urn({"H": 1, "T": 1})))
