"""The claims in `tests/cases/claims.jsonl`, from text to verdict, with every step checked.

Each peer gets 3 s for a true claim, and tries cheap strategies before costly ones (`benchmarks/peers.py`). A row
against a peer covers the claims that both it and symbayes prove. Imports and start-up are left out on every side.
The suite takes several minutes, nearly all of it in the peers.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import symbayes as sb
from benchmarks import peers
from benchmarks.timing import Row, cpu_seconds
from symbayes.syntax.inputs import Reader
from tests.soundness.corpus import CLAIMS

TITLE = "Claims"
WARM_UP = [
    "Integral(u^2*exp(-3*u), (u,0,oo)) = 7",
    "Sum(binomial(9,j)/7^j, (j,0,oo)) = 7",
    "Limit(gamma(u+7)/gamma(u)/u^7, u, oo) = 7",
]


class Timing(NamedTuple):
    topic: str
    ours: float | None
    replay: float | None
    sympy: float | None
    maxima: float | None


def _ours(case: dict[str, Any]) -> tuple[float | None, float | None]:
    ask = partial(sb.prove, case["claim"], assume=case["assume"])
    verdict = ask()
    if verdict.status == "undecided":
        return None, None
    if bool(verdict) != case["truth"]:
        raise RuntimeError(f"a wrong verdict on {case['id']}")
    return cpu_seconds(ask, 0.05), cpu_seconds(partial(sb.recheck, verdict.certificate()), 0.05)


def _timing(case: dict[str, Any], cap: int) -> Timing:
    problem = Reader().claim(case["claim"]), Reader().assumptions(case["assume"]), cap
    return Timing(case["topic"], *_ours(case), peers.time_sympy(*problem), peers.time_maxima(*problem))


def _against(
    work: str, timings: list[Timing], summary: Callable[[Iterable[float]], float], *names: str
) -> Iterator[Row]:
    both = [each for each in timings if all(getattr(each, name) for name in ("ours", *names))]
    if both:
        figures = {name: summary(getattr(each, name) for each in both) for name in ("ours", *names)}
        proved = {name: sum(bool(getattr(each, name)) for each in timings) for name in figures}
        counts = ", ".join(f"{name.replace('ours', 'symbayes')} {count}" for name, count in proved.items())
        yield Row(f"{work} over {len(both)}", **figures, note=f"proved of {len(timings)}: {counts}")


def run(quick: bool) -> Iterator[Row]:
    for text in WARM_UP:
        peers.sympy_accepts(Reader().claim(text), ())
    cases = CLAIMS[::12] if quick else CLAIMS
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:  # all three times of a claim come from one worker
        timings = list(pool.map(partial(_timing, cap=1 if quick else 3), [case for case in cases if case["truth"]]))
        false = [seconds for seconds, _ in pool.map(_ours, [case for case in cases if not case["truth"]])]
    for peer in ("maxima", "sympy"):
        yield from _against("True claims, geometric mean", timings, geometric_mean, peer)
        yield from _against("True claims, in total", timings, sum, peer)
    for topic in dict.fromkeys(each.topic for each in timings):
        among = [each for each in timings if each.topic == topic]
        yield from _against(f"Topic {topic}, geometric mean", among, geometric_mean, "maxima")
        yield from _against(f"Topic {topic}, geometric mean", among, geometric_mean, "sympy")
    proofs = [each for each in timings if each.ours]
    refutations = [seconds for seconds in false if seconds]
    yield Row("Proving, median", median(each.ours for each in proofs), note=f"{len(proofs)} of {len(timings)} proved")
    yield Row("Refuting, median", median(refutations), note=f"{len(refutations)} of {len(false)} refuted")
    yield Row("`recheck` of a proof, median", median(each.replay for each in proofs))
    yield Row("Proving, slowest", max(each.ours for each in proofs))
