"""Recognising a kernel: a guess at its law is checked by proving that the kernel is a constant times that density."""

from __future__ import annotations

from functools import partial

from symbayes.kernel.build import eq, lt, minus, negate, over, plus, times
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Term,
    apply,
    bind,
    num,
    replace,
    substitute,
    subterms,
    sym,
)
from symbayes.models.bayes.guess import shapes
from symbayes.models.bayes.guess.squares import Completed, one_square
from symbayes.models.bayes.guess.sums import Guesser
from symbayes.models.bayes.plates import Plates, separate
from symbayes.models.bayes.products import complete_square
from symbayes.models.bayes.scope import Scope
from symbayes.models.distributions import Bernoulli, Categorical, Distribution, Support, Vector, from_data

MAX_VALUES = 64  # of a discrete unknown that is summed out term by term


def total(kernel: Term, x: Term, support: Support) -> Term:
    return bind("Sum" if support.discrete else "Integral", x.value, kernel, support.low, support.high)


def factorise(
    scope: Scope, kernel: Term, x: Term, support: Support, plates: Plates, prior: str
) -> tuple[Distribution, Term, Term]:
    """A law, and the kernel's total as two factors, of which only the first holds other unknowns."""

    def search(guess: Guesser) -> tuple[tuple[object, ...], Term, Term] | None:
        found = shapes.recognise(guess, kernel, x, support, prior)
        if found is None:
            return None
        moving, fixed = guess.split(guess.monomial(found[1]))
        return found[0].to_data(), guess.term(moving), guess.term(fixed)

    left = ONE
    if support[:2] == (MINUS_OO, OO):
        kernel, left = _complete_square(scope, kernel, x, plates)
    found = scope.guess(plates, search)
    if found is None:
        raise Unproved("As a function of ", x, ", ", kernel, " is the kernel of no known family.")
    law, moving, fixed = from_data(found[0]), *found[1:]
    context = scope.context(plates)
    same = all(
        a is b or ({a, b}.isdisjoint((OO, MINUS_OO)) and context.holds(eq(a, b)))
        for a, b in zip(law.support[:2], support[:2], strict=True)
    )
    constant = x.value not in moving.free | fixed.free | law.term().free
    if not (same and constant and law.proper and law.pdf and law.discrete == support.discrete):
        raise Unproved("The guess ", law.term(), " does not fit the range of ", x, ".")
    for need in law.requirements():
        scope.need(need, plates)
    scope.equate(kernel, times(fixed, moving, law.density_term(x)), plates)
    mass = times(fixed, moving)
    scope.ledger.say(
        "As a function of ",
        x,
        ", ",
        kernel,
        " is ",
        *(mass, " times ") * (mass is not ONE),
        "the density of ",
        law.term(),
        ".",
    )
    _prove_normalised(scope, law)
    return law, times(moving, left), fixed


def _complete_square(scope: Scope, kernel: Term, x: Term, plates: Plates) -> tuple[Term, Term]:
    """The kernel with x in a single square, and a factor that this leaves over."""
    exponentials, others = separate(kernel, lambda part: part.op == "exp")
    parts = exponentials.args if exponentials.op == "mul" else (exponentials,)
    if x.value not in others.free and all(part.op == "exp" for part in parts):
        quadratics = [minus(0, plus(*(part.args[0] for part in parts)))]
    else:
        quadratics = [node for node in subterms(kernel, bodies=False) if node.op == "add" and x.value in node.free]
        bases = {node.args[0] for node in subterms(kernel, bodies=False) if node.op in ("pow", "sqrt")}
        quadratics = [node for node in quadratics if node in bases and exponentials is ONE][:1]
    for old in quadratics:
        new, form, is_base = old, None, exponentials is ONE
        while (form is None or x.value in form.rest.free) and (
            found := scope.guess(plates, partial(one_square, term=new, x=x, is_base=is_base))
        ):
            form = Completed(*found)
            new = complete_square(scope, new, form, x, plates)
        if is_base:
            return replace(kernel, {old: new}.get), ONE
        if form is not None and x.value not in form.rest.free:
            left = ONE if form.rest is ZERO else apply("exp", negate(form.rest))
            return times(others, apply("exp", negate(form.square(x)))), left
    return kernel, ONE


def _prove_normalised(scope: Scope, law: Distribution) -> None:
    """For the whole family at once, in symbols of its own."""
    parts = zip(law.names, law.terms, strict=True)
    general = law.of(*(term if name == "power" and term.op == "num" else sym(name) for name, term in parts))
    if general not in scope.normalised:
        x = sym("x")
        scope.ledger.prove(eq(total(general.density_term(x), x, general.support), 1), general.requirements())
        scope.normalised.add(general)


def values_of(support: Support) -> list[Term]:
    """Each value of a short range of integers; or none."""
    low, high, discrete = support
    short = discrete and low.op == high.op == "num" and high.value - low.value < MAX_VALUES
    return [num(value) for value in range(low.value, high.value + 1)] if short else []


def by_cases(scope: Scope, kernel: Term, x: Term, support: Support) -> Distribution:
    """A law on {0, 1} or on {1, ..., K}, from the kernel's value at each point."""
    weights = [substitute(kernel, {x.value: value}) for value in values_of(support)]
    if len(weights) < 2 or not (support[:2] == (ZERO, ONE) or support.low is ONE):
        raise Unproved("The range of ", x, " is not that of a Bernoulli or Categorical law.")
    facts = scope.premises(region=False)
    weights = [scope.ledger.evaluate(weight, facts) if "Integral" in weight.ops else weight for weight in weights]
    scope.need(lt(0, plus(*weights)))
    chances = []
    for value, weight in list(zip(values_of(support), weights, strict=True))[support.low is ZERO :]:
        title = ("The chance that ", eq(x, value), " is its share of the total:")
        share = over(weight, plus(*weights))
        chance = scope.guess((), partial(shapes.simplest, term=share))
        scope.equate(share, chance, (), title)
        chances.append(chance)
    return Bernoulli.of(chances[0]) if support.low is ZERO else Categorical.of(Vector.listed(chances))
