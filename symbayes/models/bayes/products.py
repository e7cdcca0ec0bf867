"""Taking the product over a plate, which leaves the data only in a few statistics."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from symbayes.kernel.build import eq, lt, minus, plus, times
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import ONE, ZERO, Term, replace, subterms, sym
from symbayes.models.bayes.guess.squares import Completed, centred, linear_unknowns
from symbayes.models.bayes.plates import Plate, Plated, Plates, key
from symbayes.models.bayes.scope import Scope


def can_collapse(scope: Scope, factor: Plated, plate: Plate) -> bool:
    """Whether no unknown, and no other range, is indexed by a plate."""
    indexed = (node for node in subterms(factor.term) if node.op == "data" and key(node) in scope.moving)
    ends = (end for other in factor.plates for end in other[1:])
    return all(plate.name not in term.free for term in (*indexed, *ends))


def collapse(scope: Scope, factor: Plated, plate: Plate) -> list[Plated]:
    """Factors with the same product, of which those that hold an unknown are no longer repeated over `plate`."""
    if not can_collapse(scope, factor, plate):
        raise Unproved("The unknowns in ", factor.term, " do not part along ", sym(plate.name), ".")
    outer = tuple(other for other in factor.plates if other != plate)
    fixed, stuck, plain, closed, sums = scope.guess(
        outer, lambda guess: guess.product_over(factor.term, plate), inside=factor.plates
    )
    if scope.moves(fixed) or (plain is ONE and closed is not ONE):
        raise Unproved("A constant factor was misjudged.")
    scope.equate(factor.term, times(fixed, stuck, plain), factor.plates)
    if plain is not ONE:
        title = ("Take the product over ", sym(plate.name), ", leaving out constant factors:")
        scope.equate(plate.over("Product", plain), closed, outer, title)
    for each, total in sums:
        scope.keep_sign(plate.over("Sum", each), total, outer)
    left = ONE if stuck is ONE else plate.over("Product", stuck)
    return [Plated(fixed, factor.plates), Plated(times(left, _centre(scope, closed, outer)), outer)]


def complete_square(scope: Scope, quadratic: Term, form: Completed, x: Term, plates: Plates) -> Term:
    """Prove that a quadratic has the form just guessed, and return that."""
    completed = plus(form.square(x), form.rest)
    if not {x.value}.isdisjoint(form.weight.free | form.centre.free):
        raise Unproved("The square in ", x, " was not completed.")
    scope.equate(form.slope, ZERO, plates)
    scope.equate(quadratic, plus(completed, times(minus(x, form.centre), form.slope)), plates, opaque=form.opaque)
    scope.ledger.say("Complete the square in ", x, ": ", eq(quadratic, completed), ".")
    return completed


def _centre(scope: Scope, term: Term, plates: Plates) -> Term:
    """Write each sum of squares about its least-squares point, where that point certainly exists."""
    if "Sum" not in term.ops:
        return term
    for x in scope.ledger.choose(partial(linear_unknowns, scope.guesser(plates), term)):
        with suppress(Unproved), scope.attempt():
            if found := scope.guess(plates, partial(centred, term=term, x=x)):
                old, form = found[0], Completed(*found[1])
                scope.need(lt(0, form.weight), plates)
                term = replace(term, {old: complete_square(scope, old, form, x, plates)}.get)
    return term
