"""Stored certificates must replay in every later release. Add to these files, and never rewrite them."""

import json
from pathlib import Path

import pytest

import symbayes as sb
from symbayes.kernel.theorem import RULES

STORED = [
    json.loads(line) for path in sorted(Path(__file__).parent.glob("*.jsonl")) for line in path.read_text().splitlines()
]


@pytest.mark.parametrize("certificate", STORED, ids=[f"{j}-{each['kind']}" for j, each in enumerate(STORED)])
def test_a_stored_certificate_replays(certificate):
    assert sb.recheck(certificate).status == certificate["status"]


def test_every_rule_is_among_them():
    sb.recheck(STORED[0])
    assert {step[0] for certificate in STORED for step in certificate["steps"]} == set(RULES)
