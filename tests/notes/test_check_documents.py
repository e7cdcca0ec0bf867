"""Whole documents. In `documents/`, a comment at the end of a line gives the status of that line's step."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from scipy.special import gamma

import symbayes as sb

HERE = Path(__file__).parent
LABELLED = [json.loads(line) for line in (HERE / "labelled.jsonl").read_text().splitlines()]


@pytest.fixture
def check(tmp_path):
    def run(text, **options):
        (tmp_path / "notes.md").write_text(text)
        return sb.check(tmp_path / "notes.md", **options)

    return run


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["file"])
def test_labelled_derivations(case):
    report = sb.check(HERE / "labelled" / case["file"])
    assert [step.line for step in report.refuted] == [case["wrong_line"]] * bool(case["wrong_line"])
    assert report.counts["proved"] + report.counts["refuted"] >= case["steps"]


@pytest.mark.parametrize("name", ["lecture.tex", "homework.md"])
def test_each_line_has_the_status_in_its_comment(name):
    path = HERE / "documents" / name
    lines = enumerate(path.read_text().splitlines(), 1)
    wanted = {at: found[1] for at, line in lines if (found := re.search(r"% (\w+)$", line))}
    steps = sb.check(path).steps
    assert {step.line: step.status for step in steps if step.line in wanted} == wanted
    assert all(step.line in wanted for step in steps if step.status == "refuted")


def test_no_false_alarm_on_conventions_conditions_and_roundings():
    report = sb.check(HERE / "documents" / "innocent.md")
    assert report.refuted == []
    assert report.counts["proved"] >= 10


@pytest.mark.parametrize("case", [case for case in LABELLED if not case["wrong_line"]], ids=lambda case: case["file"])
def test_a_planted_slip_is_refuted(case, tmp_path):
    path = HERE / "labelled" / case["file"]
    lines = path.read_text().splitlines()
    for step in sb.check(path).steps:
        left, sign, right = lines[step.line - 1].partition("&=" if "&=" in lines[step.line - 1] else "& = &")
        if step.status == "proved" and sign:
            changed = [*lines[: step.line - 1], left + sign + " 1 + " + right, *lines[step.line :]]
            (tmp_path / path.name).write_text("\n".join(changed))
            assert [s.status for s in sb.check(tmp_path / path.name).steps if s.line == step.line] == ["refuted"]


def test_the_witness_is_a_counterexample_and_the_hint_mends_the_step(check):
    (step,) = check(r"$$m = \frac{\Gamma(a+2)}{\Gamma(a)} = a(a+2)$$").refuted
    a = step.witness["a"]
    assert isinstance(a, Fraction)
    assert gamma(float(a) + 2) / gamma(float(a)) != pytest.approx(float(a * (a + 2)))
    assert step.data()["hint"] == "The right side should probably be a*(a + 1)."


def test_conventional_conditions_are_shown_and_the_proof_replays(check):
    step = check(r"$$L = \log(uv) = \log u + \log v$$").steps[-1]
    assert step.data()["conditions"] == ["u > 0", "v > 0"]
    assert "u > 0" in step.reason
    assert sb.recheck(step.verdict().certificate())


def test_a_stated_domain_overrides_the_conventional_one(check):
    text = r"$$r = \sqrt{\sigma^2} = \sigma$$"
    assert check(text).steps[-1].status == "proved"
    assert check(text, assume="sigma < 0").steps[-1].status == "refuted"
    assert check(r"Let $\sigma < 0$." + text).steps[-1].status == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $S = \mu^2$. $$p(\mu) \propto e^{-S} \mu \propto \mu$$",
        r"Let $S = \mu^2$. $$D = \frac{d}{d\mu}(S \mu) = S$$",
        r"$$q = p(x_1, x_2) = p(x_2, x_1)$$",
        r"$$v = E[X^2] = X E[X]$$",
        r"For a matrix $A^T$, $$C = AB = BA$$",
        r"If $a = 1$, then $$u = a.$$ In general $$w = a^2 b = a b$$",
        r"$$\begin{aligned} z &= 2(x + y) = 2x + 2y \\ x^2 &= 0 \end{aligned}$$",
        r"$$c = \binom{n}{k} = \binom{k}{n}$$",
    ],
)
def test_what_does_not_follow_is_not_proved(check, text):
    assert check(text).steps[-1].status != "proved"


def test_a_definition_that_was_not_read_prevents_a_refutation(check):
    step = check(r"$$c = \max(a, b)$$ $$w = c + a^2 = c^2 + a^2$$").steps[-1]
    assert (step.status, "line 1 could not be read" in step.reason) == ("undecided", True)


def test_a_definition_may_follow_its_use(check):
    assert check(r"$$w = 2a + 2b = 2t$$ where $t = a + b$.").steps[-1].status == "proved"


def test_one_slip_gives_one_alarm_when_the_chain_recovers(check):
    statuses = [step.status for step in check("$$w = (a+b)^2 \n= a^2 - 2ab + b^2 \n= a(a+2b) + b^2$$").steps]
    assert statuses == ["definition", "refuted", "skipped"]


def test_a_slip_in_a_definition_is_not_blamed_on_its_use(check):
    report = check("$$c = (a+b)^2 - b^2 = a^2 + 3ab$$\n\n$$w = c + b^2 = (a+b)^2$$\n\n$$v = c - a^2 = ab$$")
    assert [step.line for step in report.refuted] == [1]


def test_a_later_display_carries_on_the_same_name(check):
    first = r"$$f(t) = \frac{t^2 - 1}{t + 1} + (t+1)^2.$$ This becomes "
    assert check(first + "$$f(t) = t^2 + 3t + 0 t^3$$").steps[-1].status == "proved"
    assert check(first + "$$f(t) = t^2 + 4t + 0 t^3$$").steps[-1].status == "refuted"


def test_the_time_limit_is_for_each_step(check):
    steps = check("$$w = (a+b)^2 = a^2 + 2ab + b^2$$", timeout=1e-9).steps
    assert (steps[-1].status, "time limit" in steps[-1].reason) == ("undecided", True)


@pytest.mark.parametrize("ending", ["tex", "md"])
@pytest.mark.parametrize("name", ["polya-joint", "beta-mixture", "beta-posterior"])
def test_our_own_derivations_pass(name, ending, tmp_path):
    from symbayes.cli.main import main

    assert main(["derive", name, "-o", str(path := tmp_path / f"proof.{ending}")]) == 0
    counts = sb.check(path).counts
    assert counts["proved"] > 0
    assert counts["refuted"] == counts["undecided"] == 0
