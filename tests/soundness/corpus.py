"""The claims with known answers in tests/cases."""

import json
from pathlib import Path


def _read(name):
    return list(map(json.loads, (Path(__file__).parents[1] / "cases" / name).read_text().splitlines()))


CLAIMS, TRAPS = _read("claims.jsonl"), _read("traps.jsonl")
CASES = CLAIMS + TRAPS
