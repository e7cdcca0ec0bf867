"""A row of results, and the clocks that fill it."""

import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Seconds for one piece of work. A peer that was not run, or failed, is None."""

    work: str
    ours: float | None
    sympy: float | None = None
    maxima: float | None = None
    note: str = ""


def cpu_seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    """The median CPU time of `work`, run up to nine times or until `budget` is spent. SymPy's cache starts empty."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < budget:
        if cache := sys.modules.get("sympy.core.cache"):
            cache.clear_cache()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def process_seconds(arguments: Sequence[str], runs: int = 5, status: int = 0) -> float:
    """The median CPU time of `python ARGUMENTS` as a whole process, which must exit with `status`.

    Bytecode is cached, as it is in an installed package.
    """
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    times = []
    for _ in range(runs):
        before = _children_seconds()
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=environment)
        times.append(_children_seconds() - before)
        if done.returncode != status:
            raise RuntimeError(f"{arguments} exited with {done.returncode}:\n{done.stdout[-500:]}{done.stderr[-500:]}")
    return statistics.median(times)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def maxima_seconds(test: str, setup: str = "", cap: int = 60) -> float | None:
    """Maxima's CPU time for the expression `test`, after the statements in `setup`; start-up is left out.

    None unless Maxima is installed and `test` comes out true within `cap` seconds. A quick test is repeated for 0.15 s.
    """
    if shutil.which("maxima") is None:
        return None
    program = f"""display2d: false$
{setup}
timed_attempt() := is({test})$
timed_start: elapsed_run_time()$ timed_runs: 1$ timed_ok: is(errcatch(timed_attempt()) = [true])$
while timed_ok and elapsed_run_time() - timed_start < 0.15 do (timed_attempt(), timed_runs: timed_runs + 1)$
print("RESULT", timed_ok, (elapsed_run_time() - timed_start)/timed_runs)$
"""
    done = subprocess.run(
        ["maxima", "--very-quiet"],
        input=program,
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "GCL_MEM_MULTIPLE": "0.1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cap + 2, cap + 2)),
    )
    found = re.search(r"RESULT true (\S+)", done.stdout)
    return float(found[1]) if found else None
