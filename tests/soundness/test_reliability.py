"""Huge input, time limits, threads, hash seeds and memory: the caller's process survives, and verdicts do not vary."""

import gc
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import pytest

import symbayes as sb
from tests.soundness.corpus import CASES, EFFORT

ROOT = Path(__file__).parents[2]
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from functools import partial
import symbayes as sb
sb.prove, sb.evaluate = partial(sb.prove, timeout={timeout}), partial(sb.evaluate, timeout={timeout})
try:
    answer = {call}
    assert str(answer) and str(getattr(answer, "reason", "-"))
    print(getattr(answer, "status", "done"))
except sb.InputError as error:
    assert len(str(error)) < 2000
    print("refused")
assert sb.prove("x + x = 2*x")
"""
TRUE, FALSE, NONE = ("proved", "undecided"), ("refuted", "undecided"), ("refused",)
ANY = ("proved", "undecided", "refused", "done")
HUGE = {
    "prove('2^(10^12) = 4^(5*10^11)')": TRUE,
    "prove('2^(10^12) = 3')": FALSE,
    "prove('9^9^9^9 < 1')": FALSE,
    "prove('factorial(10^9) = 10^9*factorial(10^9 - 1)')": TRUE,
    "prove('binomial(10^9, 5*10^8) = 1')": FALSE,
    "prove('(a+b+c+d)^5000 = (a+b+c+d)^4999*a + (a+b+c+d)^4999*(b+c+d)')": TRUE,
    "prove('(a+b+c+d)^5000 = a^5000 + 1')": FALSE,
    "prove('x^(10^9) + 1 = (x+1)^(10^9)')": FALSE,
    "prove('rf(x, 10^8) = gamma(x + 10^8)/gamma(x)', 'x > 0')": TRUE,
    "prove('Sum(k, (k, 1, 10^12)) = 10^12*(10^12 + 1)/2')": TRUE,
    "prove('Sum(1/k^3, (k, 1, 10^12)) = 1')": FALSE,
    "prove('Sum(factorial(k), (k, 1, 40000)) = 1')": FALSE,
    "prove('digamma(x + 19000) = digamma(x)', 'x > 0')": FALSE,
    "prove('x[9999, 9999, 9999] = 1')": FALSE,
    "prove('sqrt(10^3999 + 7)*log(7^4000 + 2) = 1')": FALSE,
    "prove('+'.join(f'x{i}' for i in range(14_000)) + ' = 0')": FALSE,
    "prove('(' * 100_000 + 'x' + ')' * 100_000 + ' = x')": NONE,
    "prove('(' * 40_000 + 'x' + ')' * 40_000 + ' = x')": NONE,
    r"prove('\\frac{1}{' * 9000 + 'x' + '}' * 9000 + ' = x')": NONE,
    "evaluate('2^(10^12)').value": ANY,
    "evaluate('factorial(10^9)').value": ANY,
    "evaluate('Sum(k^5000, (k, 1, n))', 'n in Z, n >= 0')": ANY,
    "evaluate('Integral((1+z)^5000*(2+z^3)^5000, (z, 0, 1))')": ANY,
    "evaluate('Derivative(exp(exp(x))*gamma(x)/log(x), x, 40)', 'x > 1')": ANY,
    "exchangeable(sb.PolyaUrn(1, 1), n=10**9)": ANY,
    "PolyaUrn(1, 1).table(200)": NONE,
    "Model('z ~ Beta(1,1); t[i] ~ Bernoulli(z), i = 1..10^12').law('z', given=['t'])": ANY,
    "recheck('[' * 10**6)": NONE,
}


def run(program, *options, **environment):
    command = [sys.executable, *options, "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env={**os.environ, **environment})
    assert done.returncode == 0, done.stderr[-600:]
    return done.stdout.strip()


@pytest.mark.skipif(sys.platform != "linux", reason="the caps on memory and time are Linux's")
@pytest.mark.parametrize("call", HUGE)
def test_huge_input_gets_a_verdict_or_a_refusal(call):
    assert run(CAPPED.format(call="sb." + call, timeout=min(EFFORT, 10))) in HUGE[call]


@pytest.mark.skipif(sys.platform != "linux", reason="the caps on memory and time are Linux's")
def test_a_huge_document_is_refused(tmp_path):
    with (path := tmp_path / "huge.tex").open("w") as file:
        file.writelines(["$x = x$ \n" * 111_112] * 100)
    assert run(CAPPED.format(call=f"sb.check({str(path)!r})", timeout=1)) == "refused"
    path.unlink()


SLOW = "Sum(Sum(Sum(1/(i + j*x + k*y)^2, (i, 1, 40)), (j, 1, 40)), (k, 1, n)) > n*z"


def test_the_time_limit_holds_in_threads():
    def attempt(_):
        start = time.thread_time()  # the wall clock would also count the machine's other work
        verdict = sb.prove(SLOW, "x > 0, y > 0, z < 0, n in Z, n > 50", timeout=0.3)
        return verdict.status, time.thread_time() - start

    with ThreadPoolExecutor(3) as pool:
        for status, seconds in pool.map(attempt, range(3)):
            assert status != "refuted" and seconds < 1.3
    assert "time limit" in sb.prove(SLOW, "x > 0, y > 0, n in Z, n > 50", timeout=1e-4).reason


def outcome(case):
    verdict = sb.prove(case["claim"], case["assume"], timeout=None)
    return verdict.status, verdict.reason


def test_verdicts_do_not_depend_on_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, CASES[::4])) == list(map(outcome, CASES[::4]))


def test_verdicts_do_not_depend_on_hash_seed_order_or_optimisation():
    program = """
import json, random, symbayes as sb
from tests.soundness.corpus import CASES
cases = random.Random({}).sample(CASES[::2], len(CASES[::2]))
verdicts = {{case["id"]: sb.prove(case["claim"], case["assume"], timeout=None) for case in cases}}
print(json.dumps({{name: [verdict.status, verdict.reason] for name, verdict in verdicts.items()}}))
"""
    first = json.loads(run(program.format(1), PYTHONHASHSEED="1"))
    assert json.loads(run(program.format(2), "-O", PYTHONHASHSEED="2")) == first


def test_memory_stays_flat():
    def blocks_after(numbers):
        for j in numbers:
            verdict = sb.prove(f"gamma(a{j} + 2)/gamma(a{j}) = (a{j} + {1 + j % 2})*a{j}", f"a{j} > {j}")
            assert verdict.status == ("proved", "refuted")[j % 2]
        gc.collect()
        return sys.getallocatedblocks()

    warm = blocks_after(range(100))
    assert blocks_after(range(100, 100 + 500 * EFFORT)) - warm < 400


def test_the_documented_limits_are_the_real_ones():
    rows = re.findall(r"\| ([\d,]+) \| `([\w.]+)\.(\w+)` \|", (ROOT / "docs" / "limits.md").read_text())
    assert len(rows) > 10
    for figure, module, name in rows:
        assert f"{getattr(import_module(f'symbayes.{module}'), name):,}" == figure, name
