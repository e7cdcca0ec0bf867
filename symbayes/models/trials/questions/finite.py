"""Finite exchangeability: every such law is a mixture of urns, and so is close to a mixture of iid trials."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import perm, prod
from typing import Any, NamedTuple

from symbayes.kernel.algebra.ring import fraction
from symbayes.kernel.build import le
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import Term, num
from symbayes.models.trials.base import Trials, capital
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.functions import ListedRule
from symbayes.models.trials.letters import Counts, arrangements, compositions, counted, read_size
from symbayes.models.trials.partitions import PitmanYor
from symbayes.models.trials.questions.asking import begin, conclude, model_of, put
from symbayes.models.trials.questions.exchangeability import decide_exchangeable
from symbayes.models.trials.questions.mismatch import Mismatch, refutation
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict
from symbayes.syntax.text import show

_SHOWN_URNS = 12


class Urns(Mapping[Counts, Any]):
    """The weight of each urn, by its number of balls of each letter. A weight becomes SymPy as it is read."""

    def __init__(self, weights: Mapping[Counts, Term], symbols: Mapping[str, Any]) -> None:
        self.weights, self.symbols = weights, symbols

    def __getitem__(self, counts: Counts) -> Any:
        from symbayes.syntax.to_sympy import to_sympy

        return to_sympy(self.weights[counts], self.symbols)

    def __iter__(self) -> Iterator[Counts]:
        return iter(self.weights)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{counts}: {show(weight)}" for counts, weight in self.weights.items()) + "}"


class Distance(NamedTuple):
    """The sum of |P(x) - Q(x)| over the sequences x, and the lesser of the two Diaconis-Freedman bounds on it."""

    exact: Fraction
    bound: Fraction


def finite_model(model: Any, n: int | None) -> tuple[Trials, int]:
    length = model_of(model).length if n is None else read_size(n)
    if length is None:
        raise InputError("this question is about finitely many trials: give n, or a table")
    return model.first(length), length


def exchangeable_first(
    ledger: Ledger,
    models: Sequence[Any],
    facts: Sequence[Term],
    n: int,
    claim: str,
    work: Callable[[Exact, Trials], Verdict],
) -> Verdict:
    """Answer a question about n exchangeable trials; refute it if they are not exchangeable."""
    exact, (model,) = begin(ledger, models, facts, read_size(n))
    if isinstance(model, PitmanYor):
        raise InputError("this question needs outcomes that are fixed letters, which a partition has not")

    def checked() -> Verdict:
        if not model.symmetric:
            found = exact.quietly(lambda: decide_exchangeable(exact, model, n))
            if isinstance(found, Mismatch):
                ledger.say("The trials are not exchangeable to begin with.")
                return refutation(exact, found)
            ledger.say(*found)
        exact.settle()
        return work(exact, model)

    return conclude(exact, capital((*subject(model, n), claim)), checked)


def subject(model: Trials, n: int) -> tuple[str | Term, ...]:
    whole = n == model.length and not isinstance(model, ListedRule)
    return (*[f"the law of {n} trials of "] * (not whole), *model.describe())


def urn_mixture(
    table: Trials, n: int | None = None, *, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT
) -> Verdict:
    """Exchangeable trials as a mixture of urns that are emptied in random order. The value is each urn's weight."""
    model, n = finite_model(table, n)
    verdict = put("urn_mixture", [model], assume, timeout, n=n)
    return replace(verdict, answer=Urns(verdict.answer.weights, verdict.symbols)) if verdict.answer else verdict


@question("urn_mixture")
def _urn_mixture(ledger: Ledger, models: Sequence[Any], facts: Sequence[Term], n: int) -> Verdict:
    def work(exact: Exact, model: Trials) -> Verdict:
        law = model.compositions(exact, n)
        weights = {counts: exact.term(law[counts]) for counts in sorted(law, reverse=True)}
        for counts, weight in list(weights.items())[:_SHOWN_URNS]:
            ledger.say(
                f"The urn with {counted(counts, model.letters)} among its {n} balls has the weight ", weight, "."
            )
        if len(weights) > _SHOWN_URNS:
            ledger.say(f"There are {len(weights) - _SHOWN_URNS} more urns.")
        why = "Given the counts, every order is equally likely, as when an urn with those counts is emptied at random."
        return Verdict("proved", (why,), answer=Urns(weights, {}))

    return exchangeable_first(ledger, models, facts, n, " is a mixture of urns drawn without replacement.", work)


def distance_from_iid(
    table: Trials, k: int, n: int | None = None, *, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT
) -> Verdict:
    """How far the first k of n exchangeable trials are from the iid mixture over the frequencies of all n."""
    model, n = finite_model(table, n)
    return put("distance_from_iid", [model], assume, timeout, n=n, k=read_size(k, "k"))


@question("distance_from_iid")
def _distance_from_iid(ledger: Ledger, models: Sequence[Any], facts: Sequence[Term], n: int, k: int) -> Verdict:
    if read_size(k, "k") > n:
        raise InputError(f"k is {k}, but there are only {n} trials")

    def work(exact: Exact, model: Trials) -> Verdict:
        law, colours = model.compositions(exact, n), len(model.letters)
        if not all(weight.constant for weight in law.values()):
            raise Unproved("The trials are exchangeable, but the distance is found only for rational probabilities.")
        ledger.say(
            "The trials are a mixture of urns drawn without replacement. Draw from the same urns with replacement."
        )
        total = Fraction(0)
        for number, drawn in enumerate(compositions(k, colours)):
            ledger.tick()
            without, replaced = (
                Fraction(arrangements(drawn), ways(n, k))
                * sum(fraction(w.scale) * prod(map(ways, urn, drawn)) for urn, w in law.items())
                for ways in (perm, pow)
            )
            total += abs(without - replaced)
            if number < _SHOWN_URNS:
                which = f"The chance of {counted(drawn, model.letters)} in {k} draws is "
                ledger.say(which, num(without), " without replacement and ", num(replaced), " with it.")
        bounds = Fraction(2 * colours * k, n), Fraction(k * (k - 1), n)
        if total > min(bounds):
            raise Unproved("The distance exceeds a bound that is known to hold.")
        ledger.say(
            "The absolute differences add up to ", num(total), ". "
            f"For k = {k} of N = {n} trials on c = {colours} letters, "
            "Diaconis and Freedman's bounds are 2ck/N = ", num(bounds[0]), " and k(k - 1)/N = ", num(bounds[1]), ".",
        )  # fmt: skip
        statement = (
            f"The first {k} trials in ",
            *subject(model, n),
            " lie at distance ",
            num(total),
            " from an iid mixture.",
        )
        why = (
            "The sum of the absolute differences is within the Diaconis-Freedman bound: ",
            le(total, min(bounds)),
            ".",
        )
        return Verdict("proved", why, statement, answer=Distance(total, min(bounds)))

    return exchangeable_first(ledger, models, facts, n, " is exchangeable, and so close to an iid mixture.", work)
