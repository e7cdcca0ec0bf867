"""Claims of each method's kind, with their known truth. Those out of reach must stay undecided, never wrong."""

import json
import re
from pathlib import Path

import pytest

import symbayes as sb


def cases():
    for line in (Path(__file__).parent / "textbook.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            mark, rest = line.split(" ", 1)
            claim, assume = rest.split(" # ")[0].rsplit("|", 1)
            yield pytest.param(mark, claim, re.sub(r"(\w+):(\d+)", r"\1 in Z, \1 >= \2", assume).strip(), id=claim[:70])


@pytest.mark.parametrize(("mark", "claim", "assume"), list(cases()))
def test_verdict_and_certificate(mark, claim, assume):
    verdict = sb.prove(claim, assume or None, timeout=1 if "?" in mark else 60)
    right = "proved" if mark[0] == "T" else "refuted"
    if "?" in mark:
        assert verdict.status in (right, "undecided")
    else:
        assert verdict.status == right, verdict.reason
        assert sb.recheck(json.loads(json.dumps(verdict.certificate()))).status == right
