"""Dirichlet's integral, which the kernel's table lacks because it has several dimensions.

Over the simplex, the product of p[j]^(a[j] - 1) integrates to the product of gamma(a[j]) over gamma(sum of a[j]),
if every a[j] > 0.
"""

from __future__ import annotations

from symbayes.kernel.build import eq, over, plus, power, times
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import ONE, ZERO, Term, sym
from symbayes.models.bayes.guess import shapes
from symbayes.models.bayes.plates import Plate, Plated, Plates, entries, relabel
from symbayes.models.bayes.scope import Scope
from symbayes.models.bayes.statements import Statement
from symbayes.models.distributions import Dirichlet, Distribution, Vector
from symbayes.models.distributions.vectors import DirichletMultinomial


def update(
    scope: Scope, statement: Statement, factors: list[Plated]
) -> tuple[Distribution, list[Plated], list[Plated]]:
    """A vector's law once it takes in the factors that are powers of its entries; their total; and the rest."""
    law, plates, p = statement.law, statement.plates, statement.vector
    if not isinstance(law, Dirichlet) or p is None:
        return law, [], factors
    a, masses, others = law.vector, [], []
    for factor in factors:
        found = _powers(scope, factor, p, plates)
        if found is None:
            others.append(factor)
        else:
            masses.append(found[0])
            a = _added(a, found[1])
    if a == law.vector:
        return law, masses, others
    posterior = Dirichlet.of(a)
    inner = (Plate(a.place, ONE, a.size),) if a.place else ()
    for entry in a.entries:
        scope.need(Dirichlet.of(Vector.listed([entry])).requirements()[0], plates + inner)
    scope.ledger.say("By Dirichlet's integral, these powers make the kernel of ", posterior.term(), ".")
    return posterior, [*masses, Plated(over(posterior.constant(), law.constant()), plates)], others


def _added(a: Vector, counts: Vector) -> Vector:
    if a.place:
        place = counts.place if counts.place not in a.total().free else a.place
        return Vector((plus(a.at(sym(place)), counts.at(sym(place))),), a.size, place)
    return Vector.listed(plus(*pair) for pair in zip(a.entries, counts.entries, strict=True))


def _powers(scope: Scope, factor: Plated, p: Vector, plates: Plates) -> tuple[Plated, Vector] | None:
    """A factor as a constant and the exponent of each entry of p."""
    name, extra = p.entries[0].value, factor.plates[len(plates) :]
    if p.place and [plate[1:] for plate in extra] == [(ONE, p.size)]:
        places: tuple[Term, ...] = (p.at(sym(extra[0].name)),)
    elif not extra and not p.place:
        places = p.entries
    elif extra:
        raise Unproved("The entries of ", sym(name), " are tied together in ", factor.term, ".")
    else:
        return None
    found = scope.guess(factor.plates, lambda guess: shapes.exponents(guess, factor.term, places))
    if found is None and not extra:
        return None
    if found is None or len(found[1]) != len(places) or any(entries(term, name) for term in (found[0], *found[1])):
        raise Unproved("The entries of ", sym(name), " are tied together in ", factor.term, ".")
    scope.equate(factor.term, times(found[0], *map(power, places, found[1])), factor.plates)
    return Plated(found[0], factor.plates), Vector(found[1], p.size, extra[0].name if extra else "")


def counts_law(scope: Scope, statement: Statement, kernel: Term) -> Distribution:
    """The Dirichlet-multinomial law of counts, whose total is 1 by Dirichlet's integral and the multinomial theorem."""
    y = statement.vector
    weights = (
        None if y is None or y.place else scope.guess((), lambda guess: shapes.urn_weights(guess, kernel, y.entries))
    )
    if y is None or statement.law.family != "Multinomial" or weights is None or len(weights) != len(y.entries):
        raise Unproved("The vector ", statement.variable, " has a law of no known family: ask for one entry of it.")
    law = DirichletMultinomial.of(statement.law.terms[0], Vector.listed(weights))
    if scope.moves(law.term()):
        raise Unproved("The guess ", law.term(), " holds an unknown.")
    for need in law.requirements():
        scope.need(need)
    corner = dict(zip(y.entries, (law.total(), *[ZERO] * len(y.entries)), strict=False))
    scope.lemmas += [Plated(eq(y.total(), law.total()))]
    ratio = kernel / law.joint_term(y)
    title = ("Its ratio to the probabilities of ", law.term(), " is the same for all counts:")
    scope.equate(ratio, relabel(ratio, corner), (), title)
    return law
