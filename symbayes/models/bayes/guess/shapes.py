"""Which family a kernel belongs to, read off its powers, exponentials and gamma functions."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from symbayes.kernel.build import eq, minus, negate, over, plus, times
from symbayes.kernel.terms import HALF, MINUS_OO, ONE, OO, ZERO, Term, apply, num, substitute
from symbayes.models import distributions as laws
from symbayes.models.bayes.guess.monomials import UNIT, E, Monomial
from symbayes.models.bayes.guess.squares import complete
from symbayes.models.bayes.guess.sums import Guesser
from symbayes.models.distributions import Distribution, Support
from symbayes.models.distributions.auxiliary import BetaPrime, GeneralisedGamma

Found = tuple[Distribution, Term, Term]  # the law, a convenient point, and the kernel's value there


def recognise(guess: Guesser, term: Term, x: Term, support: Support, prior: str) -> tuple[Distribution, Term] | None:
    """A law, and a constant that its density must be multiplied by to give `term`."""
    varying, constant = guess.monomial(term).parted(lambda part: x.value in part.free)
    shape = _on_integers if support.discrete else _on_line if support[:2] == (MINUS_OO, OO) else _on_interval
    found = shape(guess, varying, x, support)
    if found is None:
        return None
    law, point, value = found
    law = _special_case(law.mapped(guess.neat), prior)
    height = guess.monomial(law.density_term(point))
    if shape is _on_interval:  # its value leaves out the exponential in x
        height = Monomial(height.scale, {base: e for base, e in height.powers.items() if base is not E})
    share = guess.quotient(guess.monomial(value), height)
    return law, guess.term(guess.product([constant, share]))


def _special_case(law: Distribution, prior: str) -> Distribution:
    """Gamma(1, r) is called Exponential(r), and so on, unless the prior was of the wider family."""
    if law.family != prior and law.terms[0] is ONE:
        if law.family == "Gamma":
            return laws.Exponential.of(law.terms[1])
        if law.family == "NegativeBinomial":
            return laws.Geometric.of(law.terms[1])
        if law.family == "Beta" and law.terms[1] is ONE:
            return laws.Uniform.of(ZERO, ONE)
    return law


def _exponent(kernel: Monomial, x: Term) -> tuple[Term, dict[Term, Term]]:
    """The argument of the exponential, which takes in each power of a constant, and the other powers."""
    others = {base: e for base, e in kernel.powers.items() if x.value in base.free}
    parts = (
        e if base is E else times(e, apply("log", base)) for base, e in kernel.powers.items() if base not in others
    )
    return plus(*parts), others


def _on_line(guess: Guesser, kernel: Monomial, x: Term, support: Support) -> Found | None:
    exponent, powers = _exponent(kernel, x)
    if not powers and (square := complete(guess, negate(exponent), x)):
        sd = guess.term(guess.monomial(times(2, square.weight) ** -HALF))
        return laws.Normal.of(square.centre, sd), square.centre, apply("exp", negate(square.rest))
    if exponent is ZERO and len(powers) == 1:
        ((base, power),) = powers.items()
        if square := complete(guess, base, x):
            df = guess.neat(minus(times(-2, power), 1))
            scale = guess.term(guess.monomial(apply("sqrt", square.rest / (square.weight * df))))
            return laws.StudentT.of(df, square.centre, scale), square.centre, square.rest**power
    return None


def _on_interval(guess: Guesser, kernel: Monomial, x: Term, support: Support) -> Found | None:
    exponent, powers = _exponent(kernel, x)
    rates = guess.coefficients(exponent, x)
    if rates is None:
        return None
    level = apply("exp", rates.pop(Fraction(0), ZERO))
    shape, roots = ONE, dict[Term, Term]()  # the kernel is x^(shape-1) times powers of (x + root)
    for base, power in powers.items():
        line = guess.coefficients(base, x)
        if not line or x.value in power.free or max(line) - min(line) != len(line) - 1 or len(line) > 2:
            return None
        shape = plus(shape, times(min(line), power))
        if len(line) == 2:
            root = guess.shortest(over(line[min(line)], line[max(line)]))
            roots[root] = plus(roots.get(root, ZERO), power)
    law = _by_factors(guess, shape, roots, rates, support)
    point = HALF if support[:2] == (ZERO, ONE) else ONE
    return (
        None
        if law is None
        else (law, point, level * substitute(guess.term(Monomial(Fraction(1), powers)), {x.value: point}))
    )


def _by_factors(
    guess: Guesser, shape: Term, roots: dict[Term, Term], rates: dict[Fraction, Term], support: Support
) -> Distribution | None:
    low, high, _ = support
    if rates:
        if roots or len(rates) > 1 or (low, high) != (ZERO, OO):
            return None
        ((degree, rate),) = rates.items()
        terms = over(shape, degree), negate(rate)
        if abs(degree) == 1:
            return (laws.Gamma if degree > 0 else laws.InverseGamma).of(*terms)
        return GeneralisedGamma.of(*terms, num(degree))
    if (low, high) == (ZERO, ONE) and roots.keys() <= {num(-1)}:
        return laws.Beta.of(shape, plus(*roots.values(), 1))
    if (low, high) == (ZERO, OO) and len(roots) == 1:
        ((root, power),) = roots.items()
        return BetaPrime.of(shape, negate(plus(power, shape)), root)
    if roots or low is MINUS_OO:
        return None
    if high is OO:
        return None if low is ZERO else laws.Pareto.of(low, negate(shape))
    return laws.Uniform.of(low, high) if guess.neat(shape) is ONE else None


def gammas(base: Term) -> list[tuple[Term, int]] | None:
    """A function as a product of powers of gamma functions, by their arguments."""
    match base.op, base.args:
        case "gamma", (a,):
            return [(a, 1)]
        case "factorial", (a,):
            return [(a + 1, 1)]
        case "beta", (a, b):
            return [(a, 1), (b, 1), (a + b, -1)]
        case "binomial", (n, k):
            return [(n + 1, 1), (k + 1, -1), (n - k + 1, -1)]
        case "add" | "sym", _:
            return [(base + 1, 1), (base, -1)]
    return None


def _on_integers(guess: Guesser, kernel: Monomial, x: Term, support: Support) -> Found | None:
    ratio, starts = [UNIT], Counter({(1, ONE): 1})  # the kernel is ratio^x/x! times gamma(start + slope*x)^count
    for base, power in kernel.powers.items():
        if x.value not in base.free:
            line = guess.coefficients(power, x)
            if line is None or not line.keys() <= {0, 1}:
                return None
            ratio.append(Monomial(Fraction(1), {base: line.get(Fraction(1), ZERO)}))
            continue
        arguments = gammas(base)
        if arguments is None or power.op != "num":
            return None
        for argument, count in arguments:
            line = guess.coefficients(argument, x)
            if line is None or not line.keys() <= {0, 1} or (slope := line.get(Fraction(1), ZERO)).op != "num":
                return None
            start = guess.term(guess.monomial(line.get(Fraction(0), ZERO)))
            starts[slope.value, start] += count * power.value * bool(slope.value)
    by_kind = {(slope, count): start for (slope, start), count in starts.items() if count}
    if support.low is not ZERO or len(by_kind) != sum(map(bool, starts.values())):
        return None
    law = _by_gammas(guess, by_kind, guess.together(guess.term(guess.product(ratio))), support.high)
    return None if law is None else (law, ZERO, substitute(guess.term(kernel), {x.value: ZERO}))


def _by_gammas(guess: Guesser, starts: dict[tuple[int, int], Term], ratio: Term, n: Term) -> Distribution | None:
    if n is OO:
        if starts.keys() == {(1, 1)}:
            return laws.NegativeBinomial.of(starts[1, 1], simplest(guess, 1 - ratio))
        return None if starts else laws.Poisson.of(ratio)
    if starts.keys() == {(-1, -1)}:
        return laws.Binomial.of(n, simplest(guess, ratio / guess.together(1 + ratio)))
    if (-1, 1) not in starts and (-1, -1) not in starts:  # gamma(n+1-x) has cancelled
        starts = {**starts, (-1, 1): n + 1, (-1, -1): n + 1}
    if starts.keys() == {(1, 1), (-1, 1), (-1, -1)} and guess.context.holds(eq(ratio, 1)):
        return laws.BetaBinomial.of(n, starts[1, 1], minus(starts[-1, 1], n))
    return None


def simplest(guess: Guesser, term: Term) -> Term:
    from symbayes.provers.tidy import tidy

    return min(guess.shortest(term), tidy(guess.context, term), key=lambda form: form.size)


def exponents(guess: Guesser, term: Term, places: tuple[Term, ...]) -> tuple[Term, tuple[Term, ...]] | None:
    """A term as a constant times a power of each of `places`."""
    name = places[0].value + "[]"
    varying, constant = guess.monomial(term).parted(lambda part: name in part.free)
    if not varying.powers.keys() <= set(places) or any(name in power.free for power in varying.powers.values()):
        return None
    return guess.term(constant), tuple(varying.powers.get(place, ZERO) for place in places)


def urn_weights(guess: Guesser, term: Term, places: tuple[Term, ...]) -> tuple[Term, ...] | None:
    """For each count y, the a of a factor gamma(a + y)."""
    bases = [base.args[0] for base, power in guess.monomial(term).powers.items() if base.op == "gamma" and power is ONE]
    starts = [[guess.neat(minus(base, place)) for base in bases] for place in places]
    found = [[start for start in own if places[0].value + "[]" not in start.free] for own in starts]
    return tuple(own[0] for own in found) if all(found) else None
