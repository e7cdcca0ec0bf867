"""A short seeded stretch of the campaign, and proof that the campaign notices an unsound kernel."""

import random

import pytest

import symbayes as sb
from symbayes.kernel import definedness
from symbayes.kernel.signs import functions
from symbayes.kernel.signs.sets import POSITIVE
from tests.soundness.audit import Audit
from tests.soundness.campaign import audit_verdict, proofs_of, trial
from tests.soundness.corpus import CASES, EFFORT


@pytest.mark.parametrize("first", [0, 100, 200])
def test_generated_questions_and_their_altered_certificates(first):
    audit = Audit(None)
    assert [failure for seed in range(first, first + 100) if (failure := trial(audit, seed))] == []
    for kind in ("claim", "witness", "step", "altered-step"):
        assert audit.tally[kind, "confirmed"] >= 10
    assert audit.tally["altered certificate", "refused"] >= 40


def test_every_step_of_known_cases():
    audit = Audit(random.Random(0), points=3, budget=2500)
    for case in CASES[:: 1 if EFFORT > 1 else 3]:
        verdict = sb.prove(case["claim"], case["assume"])
        if verdict.status == "proved":
            audit_verdict(audit, verdict)
            audit.steps(proofs_of(verdict))
    assert audit.tally["step", "confirmed"] > 3 * audit.tally["step", "inconclusive"] > 0


@pytest.mark.parametrize(
    ("module", "name", "broken"),
    [(definedness, "_check_no_pole", lambda *_: None), (functions, "_of_power", lambda *_: POSITIVE)],
    ids=["poles are ignored", "every power is positive"],
)
def test_an_unsound_kernel_is_caught(monkeypatch, module, name, broken):
    monkeypatch.setattr(module, name, broken)
    audit = Audit(None)
    assert any("WRONG" in (trial(audit, seed) or "") for seed in range(1000))
