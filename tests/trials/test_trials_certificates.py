"""An altered certificate is rejected, or else what it then says is true."""

import copy
import json
from random import Random

import pytest

import symbayes as sb
from symbayes.kernel.replay import dump
from symbayes.models.trials.catalogue import model_from_data
from symbayes.questions.ledger import Replay, ask
from symbayes.syntax.parse import parse_assumptions

PAIR = sb.JointTable.from_counts(["161/200", "19/100", "1/200"])
QUESTIONS = {
    "rule": lambda: sb.exchangeable(sb.PredictiveRule("(a+s)/(a+b+n)"), assume="a > 0, b > 0"),
    "edge": lambda: sb.exchangeable(sb.PredictiveRule("1-(n-s)^2/(n^2+3)")),
    "proviso": lambda: sb.exchangeable(sb.PredictiveRule("(1+a*s)/(2+a*s+b*(n-s))"), assume="a > 0, b > 0"),
    "table": lambda: sb.exchangeable(sb.JointTable({"01": "1/4", "10": "1/4", "11": "1/2"})),
    "function": lambda: sb.exchangeable(sb.PredictiveRule(lambda n, s: (s + 1) / (n + 2)), 3),
    "same": lambda: sb.same_law(sb.PolyaUrn(2, 3), sb.Mixture(sb.Beta(2, 3))),
    "prior": lambda: sb.mixing_measure(sb.PredictiveRule("(s+1)*(n+s+5)/((n+3)*(n+s+3))")),
    "extension": lambda: sb.max_extension(PAIR),
    "partition": lambda: sb.exchangeable(sb.PitmanYor("1/2", 3)),
    "query": lambda: sb.covariance(sb.PolyaUrn("a", 2), "t[1]", "t[3]"),
}


def leaves(node, path=()):
    if isinstance(node, dict | list):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(item, (*path, key))
    else:
        yield path, node


def altered(certificate, path, value):
    certificate = node = copy.deepcopy(certificate)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    return certificate


def other_values(value):
    if isinstance(value, bool) or value is None:
        return [not value, 2]
    if isinstance(value, int):
        return [value + 1, value - 1]
    swaps = {"add": "mul", "mul": "add", "le": "lt", "lt": "le", "proved": "refuted", "refuted": "proved", "n": "s"}
    return [swaps[value]] if value in swaps else ["7", "1/3"]


@pytest.mark.parametrize("name", QUESTIONS)
def test_random_alterations(name):
    certificate = json.loads(json.dumps(QUESTIONS[name]().certificate()))
    changes = [(path, other) for path, value in leaves(certificate) for other in other_values(value)]
    rejected = 0
    for path, value in Random(0).sample(changes, min(len(changes), 120)):
        forged = altered(certificate, path, value)
        try:
            verdict = sb.recheck(forged)
        except sb.InputError:
            rejected += 1
            continue
        fresh = ask(forged["kind"], Replay(forged, None).question)
        assert fresh.status == verdict.status, (path, value)
        if forged["kind"] == "query":
            assert (fresh.value - verdict.value).cancel() == 0, (path, value)
        elif forged["kind"] == "max_extension":
            assert fresh.value == verdict.value, (path, value)
    assert rejected > 0


def test_a_proof_does_not_carry_over_to_another_rule():
    certificate = sb.exchangeable(sb.PredictiveRule("(s+1)/(n+2+binomial(s,0)-1)")).certificate()
    row = certificate["terms"].index(next(term for term in certificate["terms"] if term[0] == "binomial"))
    two = certificate["terms"].index(["num", "2"])
    with pytest.raises(sb.InputError):
        sb.recheck(altered(certificate, ("terms", row, 3), two))


@pytest.mark.parametrize(("place", "value"), [(0, 17), (0, 15), (2, [0, 1]), (2, [1, 3]), (1, [[1, 1]]), (1, [])])
def test_a_wrong_extension_is_rejected(place, value):
    certificate = sb.max_extension(PAIR).certificate()
    with pytest.raises(sb.InputError, match="do not prove this extension"):
        sb.recheck(altered(certificate, ("entries", -1, place), value))


def test_a_wrong_prior_is_rejected():
    certificate = sb.mixing_measure(sb.PredictiveRule("(s+1)/(n+3)")).certificate()
    place, (_, a, b) = next(
        (j, e) for j, e in enumerate(certificate["entries"]) if isinstance(e, list) and e[0] == "Beta"
    )
    with pytest.raises(sb.InputError):
        sb.recheck(altered(certificate, ("entries", place), ["Beta", b, a]))


@pytest.mark.parametrize(
    "data",
    [
        ("table", (0, 1), {"01": 1, "1": 0}),
        ("table", (0, 1), {"02": 1}),
        ("table", (0, 0), {"01": 1}),
        ("table", (0, 1), {"01": 2, "10": -1}),
        ("urn", ((0, 1), (1, -1)), 1),
        ("dice", 6),
    ],
)
def test_data_that_is_no_model(data):
    with pytest.raises(sb.InputError):
        model_from_data(data)


@pytest.mark.parametrize("fact", ["t[1] = 1", "s = 3"])
def test_an_assumption_about_the_trials_is_rejected(fact):
    certificate = sb.probability(sb.PolyaUrn(1, 1), "t[2] = 1", n=3).certificate()
    question = Replay(certificate, None).question | {"facts": parse_assumptions(fact)}
    with pytest.raises(sb.InputError, match="the trials"):
        sb.recheck(certificate | dump(question, ()))
