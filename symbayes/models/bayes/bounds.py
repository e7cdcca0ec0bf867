"""The range of one unknown, when supports depend on parameters: the largest lower limit and the least upper one.

The limits are a system of linear inequalities, and removing an unknown from it is Fourier-Motzkin elimination: what is
left is that its lower limit lies below its upper one.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from symbayes.kernel.build import eq, integer, le, lt, negate, over
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import MINUS_OO, ONE, OO, ZERO, Term, apply, sym
from symbayes.models.bayes.guess.sums import Guesser, data_names
from symbayes.models.bayes.plates import Plated, Plates, unfold
from symbayes.models.bayes.recognition import values_of
from symbayes.models.bayes.scope import Contradicted, Scope
from symbayes.models.bayes.values import as_term
from symbayes.models.distributions import Support
from symbayes.syntax.text import show


def support_of(scope: Scope, x: Term, limits: Sequence[Plated], plates: Plates, discrete: bool) -> Support:
    """The range that `limits` allow to x. They are no longer in the scope, which gets what they imply for the rest."""
    lemmas, scope.lemmas = scope.lemmas, []  # they may rest on these very limits
    sides: dict[bool, list[Plated]] = {True: [], False: []}
    for limit in limits:
        if limit.term is not integer(x):
            is_lower, bound = _solved(scope, x, limit, discrete)
            sides[is_lower].append(bound)
    low, high = (_tightest(scope, sides[is_lower], plates, is_lower) for is_lower in (True, False))
    if low is not MINUS_OO and high is not OO:
        _keep_nonempty(scope, Plated((le if discrete else lt)(low, high), plates), x)
    scope.lemmas += lemmas
    return Support(low, high, discrete)


def _solved(scope: Scope, x: Term, limit: Plated, discrete: bool) -> tuple[bool, Plated]:
    """Whether a limit bounds x from below, and by what."""
    fact, plates = limit
    if fact.op not in (("le",) if discrete else ("lt", "le")):
        raise Unproved("The limit ", fact, " on ", x, " was not solved.")
    left, right = fact.args
    if x in fact.args and x.value not in (other := right if left is x else left).free:
        is_lower, bound = right is x, other
    else:
        slope, bound = scope.guess(plates, lambda guess: _line(guess, right - left, x))
        context = scope.context(plates)
        is_lower = context.holds(lt(0, slope))
        linear = x.value not in slope.free | bound.free and context.holds(eq(right - left, slope * (x - bound)))
        if not linear or not (is_lower or context.holds(lt(slope, 0))):
            raise Unproved("The limit ", fact, " on ", x, " was not solved.")
    if discrete:
        scope.context(plates).check(integer(bound))
    return is_lower, Plated(bound, plates)


def _line(guess: Guesser, gap: Term, x: Term) -> tuple[Term, Term]:
    line = guess.coefficients(gap, x) or {}
    slope = line.get(Fraction(1), ZERO)
    return slope, ZERO if slope is ZERO else guess.neat(over(negate(line.get(Fraction(0), ZERO)), slope))


def _tightest(scope: Scope, bounds: list[Plated], plates: Plates, is_lower: bool) -> Term:
    def within(loose: Term, tight: Term) -> Term:
        return le(loose, tight) if is_lower else le(tight, loose)

    best: Term | None = None
    for bound in sorted(bounds, key=lambda bound: len(bound.plates)):
        if best is not None and scope.shows(within(bound.term, best), bound.plates):
            continue
        if best is None or bound.plates == plates:
            passes = best is None or scope.shows(within(best, bound.term), plates)
        else:
            passes = scope.shows(within(best, bound.term), bound.plates)
        term = bound.term if bound.plates == plates else _extreme(scope, bound, plates, is_lower)
        if best is not None and not passes and not scope.shows(within(best, term), plates):
            gap = apply("Abs", best - term)
            both = (best + term + (gap if is_lower else -gap)) / 2
            for one in (best, term):
                scope.record(Plated(within(one, both), plates))
            term = both
        elif best is not None:
            scope.record(Plated(within(best, term), plates))
        best = term
    return best or (MINUS_OO if is_lower else OO)


def _extreme(scope: Scope, bound: Plated, plates: Plates, is_lower: bool) -> Term:
    """The largest or the least of a bound over a plate, which must not be empty. It is a name of its own."""
    extra = [plate for plate in bound.plates if plate not in plates]
    for plate in extra:
        scope.need(le(plate.low, plate.high), bound.plates[: bound.plates.index(plate)])
    if all(plate.name not in bound.term.free for plate in extra):
        return bound.term
    few = len(extra) == 1 and not scope.values.known and values_of(Support(extra[0].low, extra[0].high, True))
    for index in extra[0][1:] if len(extra) == 1 else ():  # an assumption may say that the first or last is it
        entry = bound.at({extra[0].name: index}).term
        if scope.shows(le(bound.term, entry) if is_lower else le(entry, bound.term), bound.plates):
            return entry
    if plates or few or scope.moves(bound.term):  # a plate of known length is then written out
        raise Unproved("The range of an unknown depends on each ", bound.term, ".")
    stem = f"{[*data_names(bound.term), 'x'][0]}_{'max' if is_lower else 'min'}"
    scope.taken |= scope.values.known.keys()  # an attempt that failed may have left a value under this name
    name = sym(scope.fresh(stem))
    meaning = unfold(bound.term, scope.definitions)
    if meaning.free - {plate.name for plate in extra} <= scope.values.known.keys():
        found = scope.values.column(meaning, scope.values.rows(bound.plates))
        if all(type(value) is fmpq for value in found):
            scope.values.learn(name.value, max(found) if is_lower else min(found))
    scope.extremes[name.value] = (name, f" is the {'largest' if is_lower else 'least'} of the ", bound.term)
    for plate in extra:
        if plate.low is not ONE or plate.high.op == "add":  # a part of a plate, as when one entry is left out
            scope.extremes[name.value] += (" for ", sym(plate.name), " = ", plate.low, "..", plate.high)
    scope.ledger.say("Here ", *scope.extremes[name.value], ".")
    for fact, own in ((lt(0, bound.term), lt(0, name)), (integer(bound.term), integer(name))):
        if scope.context(bound.plates, region=False).holds(fact):
            scope.record(Plated(own))
    return name


def _keep_nonempty(scope: Scope, fact: Plated, x: Term) -> None:
    if scope.shows(*fact):
        return
    if scope.moves(fact.term):
        scope.limits.append(fact)
        return
    try:
        scope.assume(fact)  # given values lie in their support
    except Contradicted:
        sides = " and ".join(show(as_term(scope.values.column(scope.meaning(side))[0])) for side in fact.term.args)
        raise InputError(f"the data are impossible in this model: {show(x)} would lie between {sides}") from None
    if scope.context(region=False).contradictory():
        raise InputError(f"the given values are impossible in this model, which needs {show(fact.term)}")
