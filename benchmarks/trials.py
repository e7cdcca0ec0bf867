"""Each question is asked afresh, model included, and its verdict is checked. The urn has symbolic a, b > 0 unless
numbers are given.

With `n=10` the 1,024 sequences are covered by comparing, length by length, the routes to each count; the row for the
table builds all 1,024 rows and compares each. Maxima multiplies out each sequence's conditionals and compares it with
the first of the same sum by `ratsimp`; for the mixture it integrates for each s and compares with the urn's product.
The law of the counts is timed against the ratio recurrence on `fractions.Fraction`. The large tables are made from
text and checked in a process of their own, whose peak memory includes the dict of rows.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction

import symbayes as sb
from benchmarks.timing import Row, cpu_seconds, maxima_seconds

TITLE = "Urns, rules and tables"

URN = """assume(a > 0, b > 0)$
joint(t) := block([s: 0, p: 1], for i thru length(t) do (
  p: p*(if t[i] = 1 then a + s else b + i - 1 - s)/(a + b + i - 1), s: s + t[i]), p)$
bits(m, n) := makelist(mod(quotient(m, 2^(i - 1)), 2), i, 1, n)$
symmetric(n) := block([first: makelist(false, s, 0, n), ok: true, t, s], for m from 0 thru 2^n - 1 do (
  t: bits(m, n), s: lsum(x, x, t) + 1,
  if first[s] = false then first[s]: joint(t) else ok: ok and is(ratsimp(joint(t) - first[s]) = 0)), ok)$
declare([a, b], noninteger)$
mixed(n) := block([ok: true, gamma_expand: true], for s from 0 thru n do ok: ok and is(ratsimp(
  makegamma(integrate(z^(a + s - 1)*(1 - z)^(b + n - s - 1), z, 0, 1)/beta(a, b))
  - joint(makelist(if i <= s then 1 else 0, i, 1, n))) = 0), ok)$"""

LARGE_TABLE = """
import resource, sys, time
from math import comb
import symbayes as sb

n = int(sys.argv[1])
chances = [f"1/{(n + 1) * comb(n, s)}" for s in range(n + 1)]
rows = {format(row, f"0{n}b"): chances[row.bit_count()] for row in range(2**n)}
start = time.process_time()
status = sb.exchangeable(sb.JointTable(rows)).status
print(status, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def proved(ask: Callable[[], sb.Verdict], value: object = None) -> float:
    def work() -> None:
        verdict = ask()
        if verdict.status != "proved" or value is not None and verdict.value != value:
            raise RuntimeError(f"the verdict is {verdict!r}")

    work()  # imports are timed apart
    return cpu_seconds(work)


def by_recurrence(n: int, a: Fraction, b: Fraction) -> list[Fraction]:
    law = [Fraction(1)]
    for j in range(n):
        law[0] *= (b + j) / (a + b + j)
    for s in range(n):
        law.append(law[-1] * (Fraction(n - s, s + 1) * (a + s) / (b + n - 1 - s)))
    return law


def counts() -> Row:
    n, a, b = 10_000, Fraction(3, 2), Fraction(5, 2)
    ours, theirs = sb.PolyaUrn(a, b).counts(n), by_recurrence(n, a, b)
    if any(ours[s] != theirs[s] for s in range(0, n + 1, 500)):
        raise RuntimeError("the two laws of the counts differ")
    seconds, baseline = cpu_seconds(lambda: sb.PolyaUrn(a, b).counts(n)), cpu_seconds(lambda: by_recurrence(n, a, b), 2)
    note = f"Fraction recurrence: {baseline:.2f} s, {baseline / seconds:.1f}x"
    return Row("Exact law of the counts, n = 10,000, a = 3/2, b = 5/2", seconds, note=note)


def large_table(n: int) -> Row:
    done = subprocess.run([sys.executable, "-c", LARGE_TABLE, str(n)], capture_output=True, text=True, check=True)
    status, seconds, megabytes = done.stdout.split()
    if status != "proved":
        raise RuntimeError(f"the table of 2^{n} rows is {status}")
    note = f"{float(seconds) / 2**n * 1e6:.1f} µs a row; peak at most {megabytes} MB"
    return Row(f"Read and check a table of 2^{n} rows", float(seconds), note=note)


def run(quick: bool) -> Iterator[Row]:
    def urn() -> sb.PolyaUrn:
        return sb.PolyaUrn("a", "b")

    def mixture() -> sb.Mixture:
        return sb.Mixture(sb.Beta("a", "b"))

    def rule(text: str, assume: str | None = None) -> Callable[[], sb.Verdict]:
        return lambda: sb.exchangeable(sb.PredictiveRule(text), assume=assume)

    ten = maxima_seconds("symmetric(10)", URN)
    yield Row("The urn is exchangeable, n = 10", proved(lambda: sb.exchangeable(urn(), n=10)), maxima=ten)
    yield Row("The same from its table of 1,024 rows", proved(lambda: sb.exchangeable(urn().table(10))), maxima=ten)
    fifty = None if quick else maxima_seconds("mixed(50)", URN)
    yield Row("Urn against mixture, each s, n = 50", proved(lambda: sb.same_law(urn(), mixture(), n=50)), maxima=fifty)
    yield Row("Urn against mixture, every n", proved(lambda: sb.same_law(urn(), mixture())))
    for text, assume in [
        ("(a+s)/(a+b+n)", "a > 0, b > 0"),
        ("(a+c*s)/(a+b+c*n)", "a > 0, b > 0, c > 0"),
        ("(s+1)*(n+s+5)/((n+3)*(n+s+3))", None),
    ]:
        yield Row(f"The rule `{text}`, every n", proved(rule(text, assume)), maxima=ten, note="Maxima: the urn, n = 10")
    yield counts()
    pair = ["2499/10000", "2501/5000", "2499/10000"]
    yield Row("A pair extends to N = 2,500", proved(lambda: sb.max_extension(sb.JointTable.from_counts(pair)), 2500))
    for n in (16,) if quick else (16, 18, 20):
        yield large_table(n)
