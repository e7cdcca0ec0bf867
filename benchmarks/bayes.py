"""Each law is derived afresh from the model's text, with no hint, and its verdict is checked.

SymPy derives the two Student t laws with an expert's hints: the sum of squares is already reduced to n, xbar and s,
each square is completed for it, the order of integration is chosen, and the degrees of freedom are a positive symbol.
It then normalises each kernel and compares it with the t density by `simplify`.

Data are seeded decimals, passed as Python floats. For groups, the note gives the digits of the exact answer, which grow
with the number of distinct standard errors.
"""

import random
from collections.abc import Callable, Iterator
from typing import Any

import symbayes as sb
from benchmarks.timing import Row, cpu_seconds

TITLE = "Bayesian models"

SAMPLE = "mu ~ Flat(); sigma ~ LogFlat(); x[i] ~ Normal(mu, sigma), i = 1..n; y ~ Normal(mu, sigma)"
SPREAD = "n >= 2, Sum((x[i] - Sum(x[j], (j,1,n))/n)^2, (i,1,n)) > 0"
GROUPS = "mu ~ Flat(); theta[i] ~ Normal(mu, tau), i = 1..m; y[i] ~ Normal(theta[i], se[i]), i = 1..m"
LINE = "a ~ Flat(); b ~ Flat(); sigma ~ LogFlat(); x[i] ~ Normal(a + b*u[i], sigma), i = 1..n"


def derived(family: str, text: str, of: str, **options: Any) -> Any:
    law = sb.Model(text).law(of, timeout=None, **options).value
    if law is None or law.family != family:
        raise RuntimeError(f"{of} in {text} was not derived as {family}")
    return law


def student_laws() -> None:
    for name in ("mu", "y"):
        derived("StudentT", SAMPLE, name, given="x", assume=SPREAD)


def with_shrinkage() -> None:
    student_laws()
    derived("Normal", GROUPS, "theta[1]", given="y")


def student_laws_by_sympy() -> None:
    from sympy import exp, gamma, integrate, oo, pi, simplify, sqrt, symbols

    nu, s, sigma, q = symbols("nu s sigma q", positive=True)
    u, v = symbols("u v", real=True)  # the target less xbar, and mu less its conditional mean
    n = nu + 1
    over_mu = integrate(exp(-(n + 1) * v**2 / (2 * sigma**2)), (v, -oo, oo))
    cases = (
        (sigma ** (-n - 1), n * (s**2 + u**2), s / sqrt(nu)),
        (sigma ** (-n - 2) * over_mu, n * (s**2 + u**2 / (n + 1)), s * sqrt((n + 1) / nu)),
    )
    for factor, squares, scale in cases:
        kernel = integrate(factor * exp(-q / (2 * sigma**2)), (sigma, 0, oo)).subs(q, squares)
        density = gamma(n / 2) / (gamma(nu / 2) * sqrt(nu * pi) * scale) * (1 + (u / scale) ** 2 / nu) ** (-n / 2)
        if simplify(kernel / (2 * integrate(kernel, (u, 0, oo))) / density) != 1:
            raise RuntimeError("SymPy did not reach the t density")


def decimals(count: int, low: float, high: float, seed: int) -> list[float]:
    generator = random.Random(seed)
    return [round(generator.uniform(low, high), 2) for _ in range(count)]


def timed(work: str, task: Callable[[], object], note: str = "") -> Row:
    return Row(work, cpu_seconds(task), note=note)


def groups(count: int) -> Iterator[Row]:
    data = {"y": decimals(count, -30, 30, 1), "se": decimals(count, 5, 20, 2)}
    fixed, model = {**data, "tau": 5}, sb.Model(GROUPS + "; tau ~ HalfFlat()")
    mean = derived("Normal", GROUPS, "theta[1]", data=fixed).parameters[0]
    digits = round(0.30103 * (mean.p.bit_length() + mean.q.bit_length()))
    yield timed(
        f"{count:,} groups, one exact law",
        lambda: derived("Normal", GROUPS, "theta[1]", data=fixed).parameters,
        f"{digits:,} digits in the mean",
    )
    yield timed(f"{count:,} groups, every exact law", lambda: len(model.law("theta", data=fixed, timeout=None).value))
    yield timed(f"{count:,} groups, every estimate", lambda: model.estimate("theta", data=data), "tau by quadrature")


def observations(count: int) -> Iterator[Row]:
    x, u = decimals(count, -30, 30, 3), decimals(count, 0, 10, 4)
    yield timed(f"{count:,} observations, the mean", lambda: derived("StudentT", SAMPLE, "mu", data={"x": x}))
    yield timed(f"{count:,} observations, a slope", lambda: derived("StudentT", LINE, "b", data={"x": x, "u": u}))


def run(quick: bool) -> Iterator[Row]:
    with_shrinkage()  # imports are timed apart
    sb.Model("z ~ Beta(1, 1)").estimate("z")
    peer = None if quick else cpu_seconds(student_laws_by_sympy, budget=6)
    yield Row("both Student t laws", cpu_seconds(student_laws), peer)
    yield Row("those and the shrinkage formula", cpu_seconds(with_shrinkage), peer, note="SymPy does the t laws only")
    for count in (100,) if quick else (100, 1000):
        yield from groups(count)
    for count in (10_000,) if quick else (10_000, 100_000):
        yield from observations(count)
