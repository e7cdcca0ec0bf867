"""What a context says of a random term (its signs, integrality, domain, normal form and value) against its values."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import fmpq

from symbayes.kernel import evaluate
from symbayes.kernel.context import Context
from symbayes.kernel.errors import OutOfTime, Unproved
from symbayes.kernel.signs.sets import NEGATIVE, NULL, POSITIVE
from symbayes.kernel.terms import apply, num
from symbayes.syntax.inputs import Reader
from symbayes.syntax.parse import parse_expression
from symbayes.syntax.text import show
from tests.soundness.arithmetic import Inconclusive, Undefined, sign, whole
from tests.soundness.corpus import EFFORT
from tests.soundness.evaluator import truth_at, value_at
from tests.soundness.generators import assumptions_for, fill
from tests.soundness.points import describe, draw

SHAPES = (
    "X;X;X + X;X - X;X*X - X;X*X + X*X;(X - X)/(X + X);X^2 - X*X + X^2;X^X;X^N - 1;X^A - X^A;sqrt(X) - X;Abs(X) - X;"
    "log(X) - log(X);exp(X) - X;binomial(A, N)*rf(A, N);binomial(N, N) - ff(N, N);gamma(A)*gamma(A)/gamma(A);"
    "A*A - A;A^2 + A*A + A;A^3 - A*A;A*A*A - A*A + A;(X^A)^A;sqrt(X*X);log(X*X);exp(A*log(X));Sum(F, (k, N, N)) - N;"
    "Product(F, (k, N, N)) - 1;N*N/2 + N/2;Sum(F*F, (k, 1, N))/N;digamma(A) - digamma(A);beta(A, A) - 1/A;"
    "Abs(a^(n-1) - b^(n-1));Abs(A^N - A^N);sqrt(A^N + A^N);(A^N - A)^N;log(A^N + A);Abs(rf(A, N) - A);"
    "Abs(binomial(N, N) - A)*A;gamma(A^N + 1);rf(A^N, N);(A^N*A + A)^A;Abs(1/gamma(A) - A);A^(A^N);exp(A^N*log(A))"
).split(";")
FACTS = (
    "A < A;A <= A;A*A <= A;A*A > A;X > X;X >= 0;X != 0;A = A;X = A;A in Z;A in {A, A};b*a^n >= a*b^n;A*A^N >= A*A^N;"
    "A^N = A;A*A = 0;a^n <= a*b"
).split(";")


def filled(shape, rng):
    holes = {"A": lambda: rng.choice(["a", "b", "n", "1", fill("A", rng)]), "N": lambda: fill("N", rng)}
    holes |= {"X": lambda: fill("X", rng), "F": lambda: fill("F", rng)}
    return "".join(holes[letter]() if letter in holes else letter for letter in shape.replace("Abs", "abs"))


def kernel_value(term, point):
    try:
        value = evaluate.value_at(term, point)
    except evaluate.Undefined:
        return None
    middle = (
        value if type(value) is fmpq else value.mid().fmpq() if abs(value) < 10**50 and abs(value) > 1e-50 else None
    )
    if middle is None:
        raise Inconclusive("an extreme value")
    return num(Fraction(int(middle.p), int(middle.q)))


def disagreement(term, context, point):
    try:
        value = value_at(term, point, budget=2000)
    except Undefined:
        value = None
    if "data" not in term.ops:
        theirs = kernel_value(term, point)
        close = theirs and apply("le", apply("Abs", term - theirs), apply("Abs", theirs) / 10**12)
        if (theirs is None) != (value is None) or (theirs and not truth_at(close, point)):
            return "value"
    if value is None:
        return "domain" if context.is_defined(term) else None
    if context.integers.has(term) and not whole(value):
        return "integrality"
    for name, form in (("rational", context.rational), ("normal", context.normal)):
        other = context.ring.term(form.form(term))
        if not truth_at(apply("becomes", *((other, term) if name == "rational" else (term, other))), point):
            return name + " form"
    return None if context.sign(term) & (NULL, POSITIVE, NEGATIVE)[sign(value)] else "sign"


@pytest.mark.parametrize("batch", range(2 * EFFORT))
def test_a_context_is_right_about_random_terms(batch):
    checked, wrong = 0, []
    for seed in range(300 * batch, 300 * batch + 300):
        rng = random.Random(seed)
        term = parse_expression(filled(rng.choice(SHAPES), rng))
        extra = [filled(rng.choice(FACTS), rng) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        facts = Reader().assumptions(rng.sample(every := [*assumptions_for(term, rng), *extra], len(every)))
        context = Context.empty(2).assume(*facts)
        for _ in range(8):
            if (point := draw(term.free, facts, rng)) is None:
                break
            with suppress(Inconclusive, Unproved, OutOfTime):
                if what := "contradiction" if context.contradictory() else disagreement(term, context, point):
                    wrong.append(f"{what} of {show(term)} given {', '.join(map(show, facts))} at {describe(point)}")
                    break
                checked += 1
    assert not wrong, "\n".join(wrong)
    assert checked > 1000
