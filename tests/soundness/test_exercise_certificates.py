"""Altered certificates of the bundled exercises, which cover the questions about urns, tables and models."""

import json
import random

import pytest

import symbayes as sb
from symbayes import exercises
from symbayes.discovery import bundled
from symbayes.questions.ledger import Replay, ask
from tests.soundness.audit import Audit
from tests.soundness.campaign import proofs_of
from tests.soundness.corpus import EFFORT
from tests.soundness.tampering import altered

EXERCISES = {each.name: (sheet, each) for sheet in exercises.load([bundled()]) for each in sheet.exercises}


@pytest.mark.parametrize("name", EXERCISES)
def test_an_altered_certificate_establishes_only_what_a_search_does(name):
    sheet, exercise = EXERCISES[name]
    rng = random.Random(name)
    for verdict in sheet.solve(exercise).verdicts:
        Audit(rng, budget=1500).steps(proofs_of(verdict), most=2 * EFFORT)
        certificate = json.loads(json.dumps(verdict.certificate()))
        for _ in range(3 * EFFORT):
            forged = altered(certificate, rng)
            try:
                accepted = sb.recheck(forged, timeout=5)
            except sb.InputError:
                continue
            try:
                honest = ask(forged["kind"], Replay(forged, None).question, timeout=2)
            except sb.InputError:  # a search looks further for faults in a model than a counterexample needs
                assert accepted.status == "refuted", accepted
                continue
            assert honest.status in (accepted.status, "undecided"), (accepted, honest)
