"""Whole processes, from start to exit: the median of five runs. The SymPy column is `import sympy` and nothing more."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, process_seconds

TITLE = "Command line and pytest"
CLAIM = ["gamma(a+1) = a*gamma(a)", "--assume", "a > 0"]
TEST = """import pytest
import symbayes as sb

@pytest.mark.parametrize("n", range({count}))
def test_moment(n):
    assert sb.prove(f"beta(a+{{n}},b)/beta(a,b) = rf(a,{{n}})/rf(a+b,{{n}})", assume="a > 0, b > 0")
"""


def run(quick: bool) -> Iterator[Row]:
    runs = 3 if quick else 5
    sympy = process_seconds(["-c", "import sympy"], runs)
    yield Row("Python alone", process_seconds(["-c", "pass"], runs))
    yield Row("`symbayes prove`, a gamma identity", process_seconds(["-m", "symbayes", "prove", *CLAIM], runs), sympy)
    yield Row("`symbayes verify`, every exercise", process_seconds(["-m", "symbayes", "verify"], runs), sympy)
    with tempfile.TemporaryDirectory() as folder:
        certificate, tests = str(Path(folder, "proof.json")), Path(folder, "test_moments.py")
        process_seconds(["-m", "symbayes", "prove", *CLAIM, "--certificate", certificate], 1)
        yield Row("`symbayes recheck`", process_seconds(["-m", "symbayes", "recheck", certificate], runs), sympy)
        for count in (1, 100):
            tests.write_text(TEST.format(count=count))
            seconds = process_seconds(["-m", "pytest", "-q", "--rootdir", folder, str(tests)], runs)
            yield Row(f"`pytest`, {count} proof{'s' * (count > 1)}", seconds)
