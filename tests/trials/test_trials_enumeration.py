"""Verdicts on random rules and tables agree with enumeration."""

import math
from collections import Counter
from fractions import Fraction as F
from itertools import pairwise, product
from random import Random

import pytest
from brute_force import (
    as_fraction,
    binary,
    depends_only_on,
    first_failure,
    is_exchangeable,
    law_of,
    random_law,
    replayed,
)
from scipy.optimize import linprog

import symbayes as sb


def random_rule(random):
    """A formula and the same as a function. It lies in [0, 1], and is exchangeable about one time in three."""
    a, b, c = (random.randint(0, 3) for _ in range(3))
    b += a + b == 0
    d = random.choice([0, 0, 0, 1, c])
    e = random.choice([c, c, c, 2])
    late, size = random.randint(2, 5), random.choice([0, 0, 1])
    text = f"({a} + {c}*s + {d}*(n-s))/({a + b} + {c + d}*s + {d + e}*(n-s) + {size}*binomial(s, {late}))"

    def function(n, s):
        return (a + c * s + d * (n - s)) / (a + b + (c + d) * s + (d + e) * (n - s) + size * math.comb(int(s), late))

    return text, function


@pytest.mark.parametrize("seed", range(120))
def test_a_random_rule(seed):
    text, function = random_rule(Random(seed))
    rule, failure = sb.PredictiveRule(text), first_failure(binary(function), 8)
    for verdict in (sb.exchangeable(rule), sb.exchangeable(rule, 8), sb.exchangeable(sb.PredictiveRule(function), 8)):
        assert bool(replayed(verdict)) == (failure is None)
        if failure:
            first, second = verdict.sequences
            law = law_of(binary(function), failure)
            assert sorted(first) == sorted(second) and law[first] != law[second]
    if failure:
        assert sb.exchangeable(rule, failure - 1)
    else:
        prior = replayed(sb.mixing_measure(rule)).value
        assert prior.family in ("Beta", "Atoms")
        assert [prior.moment(k) for k in range(6)] == [law_of(binary(function), k)[(1,) * k] for k in range(6)]


@pytest.mark.parametrize("seed", range(60))
def test_two_random_rules(seed):
    random = Random(seed)
    (text, function), (other_text, other) = random_rule(random), random_rule(Random(random.choice([seed, seed + 1])))
    lengths = [n for n in range(1, 8) if law_of(binary(function), n) != law_of(binary(other), n)]
    verdict = replayed(sb.same_law(sb.PredictiveRule(text), sb.PredictiveRule(other_text), 7))
    assert bool(verdict) == (not lengths)
    assert not lengths or len(verdict.sequences[0]) == lengths[0]
    assert sb.same_law(sb.PredictiveRule(text), sb.JointTable(law_of(binary(function), 5)))


def transitions(sequence):
    return sequence[0], frozenset(Counter(pairwise(sequence)).items())


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table(seed):
    random = Random(seed)
    n, letters = random.randint(2, 4), random.choice([(0, 1), ("H", "T"), (0, 1, 2), ("red", "green", "blue")])
    groups = [random.choice("AB") for _ in range(n)]

    def within(sequence):
        return tuple(sorted(zip(groups, sequence, strict=True)))

    law = random_law(random, n, letters, random.choice([lambda x: tuple(sorted(x)), within, transitions, tuple]))
    rows = [(sequence, mass) for sequence, mass in law.items() if mass or random.random() < 0.3]
    random.shuffle(rows)
    table = sb.JointTable(rows)
    for verdict, summary in [
        (sb.exchangeable(table), lambda sequence: tuple(sorted(sequence))),
        (sb.exchangeable(table, groups=groups), within),
        (sb.markov_exchangeable(table), transitions),
    ]:
        assert bool(replayed(verdict)) == depends_only_on(law, summary)
        if not verdict:
            first, second = verdict.sequences
            assert sorted(first, key=str) == sorted(second, key=str) and table.joint(first) != table.joint(second)
    order = random.sample(range(n), n)
    moved = table.permute(order)
    assert all(moved[tuple(x[j] for j in order)] == mass for x, mass in rows)


@pytest.mark.parametrize("seed", range(40))
def test_a_random_rule_of_the_history(seed):
    random, chances = Random(seed), {}
    cut = random.randint(0, 4)

    def chance(seen):
        usual = F(1 + sum(seen), 2 + len(seen))
        return chances.setdefault(seen, random.choice([usual] * 8 + [F(0), F(1)]) if len(seen) >= cut else usual)

    failure = first_failure(lambda seen: (1 - chance(seen), chance(seen)), 4)
    verdict = replayed(sb.exchangeable(sb.PredictiveRule.from_history(chance), 4))
    assert (len(verdict.sequences[0]) if verdict.sequences else None) == failure


def extends(counts, size):
    n = len(counts) - 1
    matrix = [
        [math.comb(k, s) * math.comb(size - k, n - s) / math.comb(size, n) for k in range(size + 1)]
        for s in range(n + 1)
    ]
    return linprog([0] * (size + 1), A_eq=matrix, b_eq=list(map(float, counts))).status == 0


@pytest.mark.parametrize("seed", range(120))
def test_extension_agrees_with_a_linear_program(seed):
    random = Random(seed)
    n = random.randint(1, 6)
    weights = [random.randint(0, 4) + random.choice([0, 1, 3, 3]) * math.comb(n, s) * (seed % 3) for s in range(n + 1)]
    weights[0] += not any(weights)
    counts = [F(weight, sum(weights)) for weight in weights]
    size = replayed(sb.max_extension(sb.JointTable.from_counts(counts))).value
    assert extends(counts, min(size, 60))
    assert size >= 60 or not extends(counts, size + 1)
    assert bool(replayed(sb.mixing_measure(sb.JointTable.from_counts(counts)))) == (size == math.inf)


@pytest.mark.parametrize("seed", range(30))
def test_urns_and_the_distance_from_iid(seed):
    random = Random(seed)
    n, letters = random.randint(2, 5), random.choice([(0, 1), (0, 1, 2)])
    law = random_law(random, n, letters, lambda sequence: tuple(sorted(sequence)))
    table, k = sb.JointTable(law), random.randint(1, n)
    urns = Counter()
    for sequence, mass in law.items():
        urns[tuple(map(sequence.count, letters))] += mass
    assert dict(replayed(sb.urn_mixture(table)).value) == {urn: mass for urn, mass in urns.items() if mass}
    distance = sum(
        abs(sum(mass * ((x[:k] == start) - math.prod(F(x.count(c), n) for c in start)) for x, mass in law.items()))
        for start in product(letters, repeat=k)
    )
    assert replayed(sb.distance_from_iid(table, k)).value == (
        distance,
        min(F(2 * len(letters) * k, n), F(k * (k - 1), n)),
    )


def chain_chances(seen):
    if not seen:
        return F(1, 3), F(2, 3)
    after = [b for a, b in pairwise(seen) if a == seen[-1]]
    p = F(1 + seen[-1] + sum(after), 3 + len(after))
    return 1 - p, p


MODELS = {
    "urn": (sb.PolyaUrn("3/2", 2, reinforcement=3), binary(lambda n, s: (F(3, 2) + 3 * s) / (F(7, 2) + 3 * n))),
    "emptied": (sb.PolyaUrn(4, 2, reinforcement=-1), binary(lambda n, s: (4 - s) / (6 - n))),
    "friedman": (sb.PredictiveRule("(1+n-s)/(3+n)"), binary(lambda n, s: (1 + n - s) / (3 + n))),
    "beta": (sb.Mixture(sb.Beta(2, "1/2")), binary(lambda n, s: (2 + s) / (F(5, 2) + n))),
    "density": (sb.Mixture(sb.Density("2*z")), binary(lambda n, s: (2 + s) / (3 + n))),
    "moments": (sb.Mixture(sb.Moments("1/(k+1)")), binary(lambda n, s: (1 + s) / (2 + n))),
    "coin": (sb.Mixture(sb.Atoms([("1/3", 1)])), binary(lambda n, s: F(1, 3))),
    "counts": (sb.JointTable.from_counts([F(1, 6)] * 6), binary(lambda n, s: (1 + s) / (2 + n))),
    "table": (sb.JointTable(law_of(chain_chances, 5)), chain_chances),
    "chain": (sb.MarkovRule({0: sb.PolyaUrn(1, 2), 1: sb.PolyaUrn(2, 1)}, start={0: 1, 1: 2}), chain_chances),
    "function": (sb.PredictiveRule.from_history(lambda seen: chain_chances(seen)[1]), chain_chances),
}


@pytest.mark.parametrize("name", MODELS)
def test_exact_questions(name):
    model, chances = MODELS[name]
    law = law_of(chances, 5)

    def mean(f, given=lambda x: True):
        return sum(m * f(x) for x, m in law.items() if given(x)) / sum(m for x, m in law.items() if given(x))

    def value(verdict):
        return as_fraction(replayed(verdict).value)

    assert dict(model.table(5)) == law
    assert list(model.counts(5)) == [mean(lambda x, s=s: sum(x) == s) for s in range(6)]
    assert list(model.counts(4, of=0)) == [mean(lambda x, s=s: sum(x[:4]) == 4 - s) for s in range(5)]
    assert model.joint("101") == mean(lambda x: x[:3] == (1, 0, 1))
    assert model.predictive("10") == mean(lambda x: x[2], lambda x: x[:2] == (1, 0))
    assert value(sb.probability(model, "t[2] = 1, t[5] = 0")) == mean(lambda x: x[1] == 1 and x[4] == 0)
    assert value(sb.probability(model, "t[1] = 1", "s >= 3", n=5)) == mean(lambda x: x[0], lambda x: sum(x) >= 3)
    assert value(sb.expectation(model, "(s/n)^2", n=5)) == mean(lambda x: F(sum(x), 5) ** 2)
    assert value(sb.expectation(model, "Sum(i*t[i], (i,2,4))", "0")) == mean(
        lambda x: 2 * x[1] + 3 * x[2] + 4 * x[3], lambda x: not x[0]
    )
    covariance = mean(lambda x: x[1] * x[3]) - mean(lambda x: x[1]) * mean(lambda x: x[3])
    assert value(sb.covariance(model, "t[2]", "t[4]")) == covariance
    assert bool(replayed(sb.independent(model, "t[2]", "t[4]"))) == (covariance == 0)
    assert bool(sb.exchangeable(model, 5)) == is_exchangeable(law)


@pytest.mark.parametrize("step", [-1, 0, 1, F(5, 2)])
def test_three_colours(step):
    balls = {"R": 1, "G": 2, "B": 3}
    urn = sb.Urn(balls, reinforcement=step)
    law = law_of(lambda seen: [F(m + step * seen.count(x), 6 + step * len(seen)) for x, m in balls.items()], 4, "RGB")
    assert dict(urn.table(4)) == law
    assert list(urn.counts(4, of="B")) == [sum(m for x, m in law.items() if x.count("B") == s) for s in range(5)]
    assert urn.counts(4)[1, 1, 2] == sum(m for x, m in law.items() if sorted(x) == list("BBGR"))
    assert replayed(sb.exchangeable(urn)) and replayed(sb.exchangeable(urn, 4))
    assert sb.probability(urn, "t[4] = G", "t[1] in {R, B}, t[2] != B").value == (
        sum(m for x, m in law.items() if x[3] == "G" != x[0] and x[1] != "B")
        / sum(m for x, m in law.items() if x[0] != "G" and x[1] != "B")
    )


@pytest.mark.parametrize(("d", "theta"), [(0, 1), (0, F(1, 2)), (F(1, 2), 0), (F(1, 3), F(-1, 4)), (F(1, 4), 2)])
def test_partitions(d, theta):
    def rising(x, k):
        return math.prod(x + j for j in range(k))

    process = sb.PitmanYor(d, theta)
    table = {x: as_fraction(mass) for x, mass in process.table(5).items()}
    assert len(table) == 52 and sum(table.values()) == 1
    for seats, mass in table.items():
        sizes = list(Counter(seats).values())
        opened = math.prod(theta + i * d for i in range(1, len(sizes)))
        assert mass == F(opened) * math.prod(rising(1 - d, m - 1) for m in sizes) / rising(theta + 1, 4)
        assert process.partition(sizes) == mass
    assert list(process.blocks(5)) == [sum(m for x, m in table.items() if max(x) == k) for k in range(6)]
    assert process.counts(5)[3, 2] == 10 * process.partition([{1, 4}, {2, 3, 5}])
    assert replayed(sb.exchangeable(process, 5)) and replayed(sb.exchangeable(process))
    assert not sb.exchangeable(process.table(3))


def test_long_laws_of_the_count():
    n, a, b = 60, F(3, 2), F(5, 2)
    law = [
        math.comb(n, s)
        * math.prod(a + j for j in range(s))
        * math.prod(b + j for j in range(n - s))
        / math.perm(n + 3, n)
        for s in range(n + 1)
    ]
    for model in (sb.PolyaUrn(a, b), sb.Mixture(sb.Beta(a, b)), sb.PredictiveRule("(s + 3/2)/(n + 4)")):
        assert list(model.counts(n)) == law
        assert model.counts(n, of=0)[-1] == law[0]
    assert sum(sb.PredictiveRule("(1 + n - s)/(2 + n)").counts(40)) == 1
