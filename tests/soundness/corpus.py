"""The claims with known answers in tests/cases, and how hard the random tests try."""

import json
import os
from pathlib import Path


def _read(name):
    return list(map(json.loads, (Path(__file__).parents[1] / "cases" / name).read_text().splitlines()))


CLAIMS, TRAPS = _read("claims.jsonl"), _read("traps.jsonl")
CASES = CLAIMS + TRAPS
EFFORT = int(os.environ.get("SYMBAYES_TEST_EFFORT", "1"))  # multiplies the number of random examples
