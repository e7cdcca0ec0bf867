"""Laws by plain enumeration in fractions, with nothing from symbayes: the tests' second opinion."""

import json
from fractions import Fraction
from itertools import product

import symbayes as sb


def law_of(chances, n, letters=(0, 1)):
    """Every sequence of n trials with its probability. `chances(history)` is asked only where history is possible."""
    law = {(): Fraction(1)}
    for _ in range(n):
        law = {
            (*seen, letter): mass * chance
            for seen, mass in law.items()
            for letter, chance in zip(letters, chances(seen) if mass else [0] * len(letters), strict=True)
        }
    return law


def binary(rule):
    """The chances of 0 and 1, from a function of (n, s) in fractions."""

    def chances(seen):
        p = Fraction(rule(Fraction(len(seen)), Fraction(sum(seen))))
        return 1 - p, p

    return chances


def depends_only_on(law, summary):
    found = {}
    return all(found.setdefault(summary(sequence), mass) == mass for sequence, mass in law.items())


def is_exchangeable(law):
    return depends_only_on(law, lambda sequence: tuple(sorted(sequence)))


def first_failure(chances, limit, letters=(0, 1)):
    return next((n for n in range(1, limit + 1) if not is_exchangeable(law_of(chances, n, letters))), None)


def random_law(random, n, letters, summary=lambda sequence: sequence):
    """A law that depends only on `summary`, with some zeros."""
    weights = {}
    law = {x: weights.setdefault(summary(x), random.choice([0, 1, 1, 2, 5])) for x in product(letters, repeat=n)}
    total = sum(law.values())
    return {x: Fraction(w, total) for x, w in law.items()} if total else random_law(random, n, letters, summary)


def as_fraction(value):
    return Fraction(int(value.p), int(value.q))


def replayed(verdict):
    """The verdict, once its certificate has been through JSON and has given the same answer."""
    again = sb.recheck(json.loads(json.dumps(verdict.certificate())))
    for field in ("status", "statement", "conditions", "sequences", "witness", "provisos"):
        assert getattr(again, field) == getattr(verdict, field), field
    assert str(again.answer) == str(verdict.answer)
    return verdict
