"""How far a finite exchangeable law of two letters extends, with a certificate for each side of the answer."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from math import comb
from typing import Any

from symbayes.kernel.algebra.ring import fraction
from symbayes.kernel.build import eq, lt, minus, plus, power, times
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import Number, Term, Text, apply, make, num, sym
from symbayes.models.trials.base import Trials, capital
from symbayes.models.trials.exact import Exact, listed
from symbayes.models.trials.letters import BINARY
from symbayes.models.trials.questions.asking import put
from symbayes.models.trials.questions.finite import exchangeable_first, finite_model, subject
from symbayes.models.trials.questions.hausdorff import Hankel, hankel_matrices, moments_of_counts
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict

_SHOWN = 9  # entries of a vector


def max_extension(
    table: Trials, n: int | None = None, *, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT
) -> Verdict:
    """The largest N for which the trials begin an exchangeable sequence of N; `math.inf` for an iid mixture."""
    model, n = finite_model(table, n)
    return put("max_extension", [model], assume, timeout, n=n)


@question("max_extension")
def _max_extension(ledger: Ledger, models: Sequence[Any], facts: Sequence[Term], n: int) -> Verdict:
    def work(exact: Exact, model: Trials) -> Verdict:
        counts = _counts(exact, model, n)
        moments = moments_of_counts(counts)
        if _hausdorff(ledger, model, moments) is None:
            why = "It is a mixture of iid trials, by the Hankel criterion for moments on [0, 1] (cited)."
            return Verdict("proved", (why,), _about(model, n, " extends to every length."), answer=math.inf)
        size, urns, roots = ledger.choose(lambda: _search(ledger, moments))
        _reach(ledger, model, counts, size, urns)
        _exceed(ledger, counts, size + 1, roots)
        why = f"A mixture of urns of {size} balls gives these trials, and a Farkas vector rules out {size + 1}."
        statement = _about(model, n, f" extends to {size} exchangeable trials, and no further.")
        return Verdict("proved", (why,), statement, answer=size)

    return exchangeable_first(ledger, models, facts, n, " extends to a longer exchangeable sequence.", work)


def _about(model: Trials, n: int, words: str) -> Text:
    return capital((*subject(model, n), words))


def _search(
    ledger: Ledger, moments: Sequence[Fraction]
) -> tuple[int, tuple[tuple[int, Fraction], ...], tuple[int, ...]]:
    from symbayes.models.trials.questions.simplex import Moments, longest_extension

    size, points, roots = longest_extension(moments, ledger.tick)
    urns = zip(points, Moments(moments, size).weights(points), strict=True)
    return size, tuple((k, weight) for k, weight in urns if weight), roots


def _counts(exact: Exact, model: Trials, n: int) -> list[Fraction]:
    if len(model.letters) != 2:
        raise Unproved("The trials are exchangeable, but extension is decided only for two outcomes.")
    law = model.compositions(exact, n)
    if not all(chance.constant for chance in law.values()):
        raise Unproved("The trials are exchangeable, but extension is decided only for rational probabilities.")
    return [Fraction(fraction(law[n - s, s].scale)) if (n - s, s) in law else Fraction(0) for s in range(n + 1)]


def iid_mixture(exact: Exact, model: Trials) -> Verdict:
    """Whether an exchangeable model of finite length is a mixture of iid trials. The value is the prior's moments."""
    n = model.length or 1
    lengths = [2, n] if n > 2 else [n]  # a negative correlation settles it at once
    for length in lengths:
        moments = moments_of_counts(_counts(exact, model, length))
        if length < n and moments[2] >= moments[1] ** 2:
            continue
        if failure := _hausdorff(exact.ledger, model, moments):
            witness = exact.ledger.refute(eq(0, 1), exact.facts).witness if exact.facts else {}
            return Verdict("refuted", failure, witness=witness)
    why = "Its moments are those of a law on [0, 1], by the Hankel criterion (cited). They need not determine it."
    return Verdict("proved", (why,), answer=moments)


def _hausdorff(ledger: Ledger, model: Trials, moments: Sequence[Fraction]) -> Text | None:
    """Why no prior has these moments; or None if one has."""
    z, what = sym("Z"), "ones" if model.letters == BINARY else model.letters[1]
    values = [(_mean(power(z, k)), " = ", num(m)) for k, m in enumerate(moments[:_SHOWN]) if k]
    ledger.say(
        f"If the trials were iid given a chance Z, its moments would be the probabilities of runs of {what}: ",
        *listed([*values, *["so on"] * (len(moments) > _SHOWN)]), ".",
    )  # fmt: skip
    matrices = hankel_matrices(moments, ledger.tick)
    if len(moments) > 2 and (variance := moments[2] - moments[1] ** 2) < 0:
        spread = _mean(power(z, 2)) - _mean(z) ** 2
        why: Text = ("A mixing variable would have the variance ", spread, " = ", num(variance), ", which is negative.")
    elif failing := next((matrix for matrix in matrices if matrix.direction and matrix.value < 0), None):
        square = power(plus(*(times(c, power(z, j)) for j, c in enumerate(failing.direction or ()))), 2)
        mean = _mean(times(_weight(failing), square))
        why = (
            "A mixing variable would have ",
            mean,
            " = ",
            num(failing.value),
            ", the mean of something never negative.",
        )
    elif any(matrix.direction for matrix in matrices):
        raise Unproved("A Hankel matrix was not shown to be positive semidefinite.")
    else:
        for matrix in matrices:
            entry = _mean(times(_weight(matrix), z ** (sym("i") + sym("j"))))
            rows = [_vector(row) for row in matrix.entries] if len(matrix.entries) < 5 else []
            ledger.say(
                "The Hankel matrix ", entry, *([", with the rows ", *listed(rows), ","] if rows else []),
                " is positive semidefinite: exact elimination leaves the pivots ", _vector(matrix.pivots), ".",
            )  # fmt: skip
        return None
    ledger.say(*why, " So they are no mixture of iid trials.")
    return why


def _weight(matrix: Hankel) -> Term:
    return times(power(sym("Z"), matrix.lower), power(1 - sym("Z"), matrix.upper))


def _mean(term: Term) -> Term:
    return make("call", (term,), "E")


def _vector(entries: Sequence[Number]) -> Term | str:
    return make("call", tuple(map(num, entries)), "") if len(entries) <= _SHOWN else f"({len(entries)} entries)"


def _drawn(size: int, ones: int, n: int, s: int) -> Fraction:
    """H[s, k]: the chance of s ones in n draws, without replacement, from an urn with k ones."""
    return Fraction(comb(ones, s) * comb(size - ones, n - s), comb(size, n))


def _reach(ledger: Ledger, model: Trials, counts: Sequence[Fraction], size: int, urns: Sequence[Any]) -> None:
    n = len(counts) - 1
    _expect(type(size) is int and size >= n and all(type(k) is int and 0 <= k <= size and w >= 0 for k, w in urns))
    _expect(all(sum(w * _drawn(size, k, n, s) for k, w in urns) == q for s, q in enumerate(counts)))
    what = "ones" if model.letters == BINARY else f"balls marked {model.letters[1]}"
    choices = listed((f"{k} with probability ", num(weight)) for k, weight in urns)
    ledger.say(
        f"Empty an urn of {size} balls in random order, where the number of {what} in it is ", *choices, ". "
        f"That is exchangeable, and its first {n} draws have exactly the given law of the count, ",
        sym("q"), " = ", _vector(counts), ".",
    )  # fmt: skip


def _exceed(ledger: Ledger, counts: Sequence[Fraction], size: int, roots: Sequence[int]) -> None:
    """Check the Farkas vector y whose mean under the urn with k ones is g(k), the polynomial with these roots."""
    n = len(counts) - 1
    _expect(len(roots) <= n and all(type(root) is int for root in roots))
    # g keeps its sign between roots, so the ends and the roots' neighbours stand for every k.
    tested = {k for k in (0, size, *(root + step for root in roots for step in (-1, 1))) if 0 <= k <= size}
    sign = 1 if all(math.prod(k - root for root in roots) >= 0 for k in tested) else -1

    def g(k: int) -> int:
        return sign * math.prod(k - root for root in roots)

    steps = [sum((-1) ** (j - i) * comb(j, i) * g(i) for i in range(j + 1)) for j in range(n + 1)]
    y = [sum(Fraction(c * comb(size, j) * comb(s, j), comb(n, j)) for j, c in enumerate(steps)) for s in range(n + 1)]
    value = sum(a * b for a, b in zip(y, counts, strict=True))
    _expect(all(g(k) >= 0 for k in tested) and value < 0)
    # Both sides have degree at most n in k, so n + 1 points suffice.
    _expect(all(sum(y[s] * _drawn(size, k, n, s) for s in range(n + 1)) == g(k) for k in range(n + 1)))
    k, s = sym("k"), sym("s")
    entry, polynomial = make("data", (s,), "y"), times(sign, *(minus(k, root) for root in roots))
    drawn = apply("binomial", k, s) * apply("binomial", size - k, n - s) / apply("binomial", size, n)
    ledger.say(
        f"Any exchangeable law of {size} trials is a mixture of urns of {size} balls. Take ",
        sym("y"), " = ", _vector(y), ". For the urn with ", k, " ones, ",
        make("Sum", (entry * drawn, num(0), num(n)), "s"), " = ", polynomial,
        f", which is not negative for any whole k from 0 to {size}. But the given law has ",
        make("Sum", (entry * make("data", (s,), "q"), num(0), num(n)), "s"), " = ", lt(value, 0), ".",
    )  # fmt: skip


def _expect(sound: bool) -> None:
    if not sound:
        raise InputError("the urns or the Farkas vector in the certificate do not prove this extension")
