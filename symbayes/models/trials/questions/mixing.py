"""De Finetti's theorem backwards: the prior behind a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symbayes.kernel.build import integer, le, plus
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import ZERO, Term, Text, bind, fresh, sym
from symbayes.models.distributions import Distribution, Moments
from symbayes.models.trials.base import Trials, capital
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.mixtures import Mixture, knowing, prior_from_data
from symbayes.models.trials.questions import extension, induction, symmetry
from symbayes.models.trials.questions.asking import begin, conclude, put, settled
from symbayes.models.trials.questions.exchangeability import decide_exchangeable, first_look, refuted
from symbayes.models.trials.questions.guess import guess_data
from symbayes.models.trials.questions.mismatch import Mismatch, refutation
from symbayes.models.trials.rules import CountRule, names_in
from symbayes.questions.ledger import DEFAULT_TIMEOUT, Ledger, question
from symbayes.questions.verdict import Verdict

_UNIQUE = " No other prior gives this law, since its moments determine a law on a bounded set (Hausdorff, cited)."


def mixing_measure(model: Trials, *, assume: Any = None, timeout: float | None = DEFAULT_TIMEOUT) -> Verdict:
    """The prior over which the trials are a mixture of iid ones; refuted if there is none.

    The value is a `Beta`, `Atoms`, a `Density`, a `Blend` of these, a `Dirichlet`, or else the exact `Moments`.
    A table fixes only the prior's first moments, and the value is the tuple of those.
    """
    verdict = put("mixing_measure", settled([model], None), assume, timeout)
    if isinstance(verdict.answer, Distribution):
        return replace(verdict, answer=knowing(verdict.answer, verdict.conditions, verdict.symbols))
    return verdict


@question("mixing_measure")
def _mixing_measure(ledger: Ledger, models: Sequence[Any], facts: Sequence[Term]) -> Verdict:
    exact, (model,) = begin(ledger, models, facts, None)

    def decide(exact: Exact) -> Mismatch | Text:
        return decide_exchangeable(exact, model, None, thorough=False)

    def work() -> Verdict:
        if isinstance(model, Mixture) and not model.by_moments:
            return _found(model, model.prior, ("It is given as that mixture.", _UNIQUE))
        if isinstance(model, CountRule) and model.endless:
            look = (
                {}
                if model.symmetric
                else symmetry.scan(exact, model, first_look(model), symmetry.by_counts(model.letters))
            )
            if isinstance(look, Mismatch):
                return refuted(exact, look, None, decide)
            if mixture := proved_mixture(exact, model):
                return _found(model, mixture.prior, ("The rule and the mixture are one law, for every n.", _UNIQUE))
        found = decide_exchangeable(exact, model, None)
        if isinstance(found, Mismatch):
            ledger.say("A mixture of iid trials is exchangeable, and these trials are not.")
            # Only for endless trials do the parameters that make them exchangeable also make them a mixture.
            return refuted(exact, found, None, decide) if model.endless else refutation(exact, found)
        ledger.say(*found)
        if model.length is not None:
            return extension.iid_mixture(exact, model)
        if not isinstance(model, CountRule) or not model.endless or len(model.letters) != 2:
            raise Unproved("The trials are exchangeable, but no prior for their chances was found.")
        return _by_moments(exact, model)

    return conclude(exact, capital((*model.describe(), " is a mixture of iid trials.")), work)


def _found(model: Trials, prior: Distribution, why: Text) -> Verdict:
    of = f" for the chance of {model.letters[1]}" if model.letters[1] != 1 and prior.family != "Dirichlet" else ""
    statement = capital((*model.describe(), f" is the mixture of iid trials whose prior{of} is ", prior.term(), "."))
    return Verdict("proved", why, statement, answer=prior)


def proved_mixture(exact: Exact, rule: CountRule) -> Mixture | None:
    """The mixture that a rule is, if one is guessed, is a law under the facts, and is proved to be the rule."""
    guess = exact.ledger.choose(lambda: guess_data(exact, rule)) if rule.endless else None
    if guess is None:
        return None
    inner = exact.assuming()

    def proof() -> None:
        for need in mixture.conditions(inner.context, None):
            inner.ledger.prove(need, inner.facts)
        mixture.check(inner)
        inner.settle()
        induction.prove_mixture(inner, rule, mixture)

    mark = len(exact.ledger.findings)
    try:
        mixture = Mixture(prior_from_data(guess), letters=rule.letters)
        proof()
    except (InputError, Unproved):  # the guess was no law, or not the rule's
        del exact.ledger.findings[mark:]
        return None
    exact.doubts.clear()  # the rule is a mixture, so it is a law
    return mixture


def _by_moments(exact: Exact, rule: CountRule) -> Verdict:
    ledger, taken = exact.ledger, names_in(exact, rule)
    k = sym(fresh("k", taken))
    j = sym(fresh("j", taken | {k.value}))
    zero, one = rule.letters
    chance = rule.formula(one, {zero: ZERO, one: j}, j)
    ledger.prove(le(0, chance), (*exact.facts, integer(j), le(0, j)))
    moment = bind("Product", j.value, chance, 0, plus(k, -1))
    ledger.say(
        "By de Finetti's theorem (cited) the trials are a mixture of iid ones. The prior's moment of order ", k,
        f" is the probability of a run of that many {one}s, which is ", moment, ".",
    )  # fmt: skip
    prior = Moments.of(moment, *[k] * (k.value != "k"))
    return _found(rule, prior, ("The rule is exchangeable, so by de Finetti's theorem it has a prior.", _UNIQUE))
