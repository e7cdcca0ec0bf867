"""Completing the square, so that what is left over is again a sum of squares."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from symbayes.kernel.build import lt, minus, negate, over, plus, times
from symbayes.kernel.signs.sets import NULL
from symbayes.kernel.terms import ONE, TWO, ZERO, Term, apply, substitute, subterms, sym
from symbayes.models.bayes.guess.monomials import Monomial
from symbayes.models.bayes.guess.sums import Guesser, data_names
from symbayes.models.bayes.plates import Plate

_LONG = 22  # nodes, past which a constant is given a name


class Completed(NamedTuple):
    """weight * (x - centre)^2 + rest.

    The names `opaque` may be quotients of long sums. Whatever their values, the quadratic differs from this form by
    (x - centre) * slope, and at their meanings `slope` is zero. Those two claims are far cheaper to prove than one.
    """

    weight: Term
    centre: Term
    rest: Term
    slope: Term = ZERO
    opaque: tuple[Term, ...] = ()

    def square(self, x: Term) -> Term:
        return times(self.weight, minus(x, self.centre) ** 2)


class _Square(NamedTuple):
    """weight * (slope * x - level)^2"""

    weight: Term
    slope: Term
    level: Term


def complete(guess: Guesser, term: Term, x: Term, hint: str = "", stepwise: bool = False) -> Completed | None:
    """If it goes `stepwise`, it may leave some squares in x among the rest."""
    groups = guess.grouped(term, lambda part: x.value in part.free)
    varying = [guess.product([own, guess.monomial(coefficient)]) for own, coefficient in groups if own.powers]
    rest = [coefficient for own, coefficient in groups if not own.powers]
    squares = [square for part in varying if (square := _square(guess, part, x))]
    hint = hint or f"m_{x.value}"
    if len(squares) < len(varying) or not squares:
        found = _by_coefficients(guess, varying, x, hint)
        return found and found._replace(rest=_gathered(guess, plus(*rest, found.rest)))
    first, *others = sorted(
        squares, key=lambda square: (_may_vanish(guess, square), len(squares) > 2 and guess.moves(square.level))
    )
    for other in others:
        if stepwise and guess.coined:  # a proof that sees through several layers of names is slow
            rest.append(times(other.weight, minus(times(other.slope, x), other.level) ** 2))
        else:
            first, left = _pair(guess, first, other, hint)
            rest.append(left)
    weight, slope, level = first
    return Completed(
        guess.neat(times(weight, slope, slope)), guess.neat(over(level, slope)), _gathered(guess, plus(*rest))
    )


def _may_vanish(guess: Guesser, square: _Square) -> bool:
    return bool((guess.context.sign(square.weight) | guess.context.sign(square.slope)) & NULL)


def _square(guess: Guesser, part: Monomial, x: Term) -> _Square | None:
    varying, weight = part.parted(lambda piece: x.value in piece.free)
    (base, exponent), *others = varying.powers.items()
    line = guess.coefficients(base, x) if exponent is TWO and not others else None
    if not line or Fraction(1) not in line or not line.keys() <= {0, 1}:
        return None
    slope, level = line[Fraction(1)], negate(line.get(Fraction(0), ZERO))
    if guess.monomial(slope).scale < 0:
        slope, level = negate(slope), negate(level)
    return _Square(guess.term(weight), guess.neat(slope), guess.neat(level))


def _pair(guess: Guesser, prior: _Square, data: _Square, hint: str) -> tuple[_Square, Term]:
    """Two squares make one about their weighted mean, and one in the gap between them."""
    weight = guess.together(plus(*(times(w, slope, slope) for w, slope, _ in (prior, data))))
    if prior.slope is data.slope is ONE:
        share, other = (guess.together(over(square.weight, weight)) for square in (data, prior))
        if share.free and not guess.moves(share):
            share = guess.name(share, "w", "omega")
            other = minus(1, share)
        centre = _named(guess, plus(times(share, data.level), times(other, prior.level)), hint, 2 * _LONG)
    elif prior.slope is ONE:
        gain = guess.together(over(times(data.weight, data.slope), weight))
        gain = gain if guess.moves(gain) or gain.size < 6 else guess.name(gain, "g")
        centre = plus(prior.level, times(gain, minus(data.level, times(data.slope, prior.level))))
        centre = _named(guess, centre, hint, _LONG)
    else:
        centre = _named(guess, over(plus(times(*prior), times(*data)), weight), hint, _LONG // 2)
    joint = guess.together(over(times(prior.weight, data.weight), weight))
    if not (guess.context.sign(prior.weight) | guess.context.sign(data.weight)) & NULL:
        variance = plus(prior.slope**2 / (2 * data.weight), data.slope**2 / (2 * prior.weight))
        plain = guess.term(guess.monomial(1 / (2 * variance)))
        joint = plain if plain.size < joint.size or prior.slope is not data.slope else joint
    gap = minus(times(prior.slope, data.level), times(data.slope, prior.level))
    gap = _named(guess, gap, "c", _LONG) if gap.size > 2 * _LONG else gap
    return _Square(_short(guess, weight, "A"), ONE, centre), times(_short(guess, joint, "V", 2 * _LONG), gap**2)


def _by_coefficients(guess: Guesser, parts: list[Monomial], x: Term, hint: str) -> Completed | None:
    """What is left is the quadratic at its least point, where each square is still a square."""
    coefficients = guess.coefficients(guess.total(parts), x)
    if coefficients is None or Fraction(2) not in coefficients or not coefficients.keys() <= {0, 1, 2}:
        return None
    weight = _short(guess, guess.with_statistics(coefficients[Fraction(2)]), "A")
    linear, earlier = coefficients.get(Fraction(1), ZERO), len(guess.coined)
    centre = _named(guess, over(linear, times(-2, weight)), hint, _LONG // 2)
    opaque = tuple(name for meaning, name in list(guess.coined.items())[earlier:] if meaning.op != "Sum")
    slope = plus(times(2, weight, centre), linear) if opaque else ZERO
    return Completed(weight, centre, plus(*(_at(guess, part, x, centre) for part in parts)), slope, opaque)


def _short(guess: Guesser, term: Term, hint: str, longest: int = _LONG) -> Term:
    """With a name for each long factor that does not move."""
    whole = guess.monomial(term)
    long = {base for base in whole.powers if base.size > longest and not guess.moves(base)}
    return guess.term(
        Monomial(whole.scale, {guess.name(b, hint) if b in long else b: e for b, e in whole.powers.items()})
    )


def _gathered(guess: Guesser, term: Term) -> Term:
    """A sum in which the parts that move alike are added up, and named if they are long."""
    groups = guess.grouped(term, guess.moves)
    parts = (times(guess.name(c, "R") if c.size > 2 * _LONG else c, guess.term(own)) for own, c in groups)
    return guess.neat(plus(*parts))


def _named(guess: Guesser, term: Term, hint: str, longest: int) -> Term:
    """A term that is linear in the unknowns, with a name for each coefficient that is long or holds a sum."""
    powers = guess.monomial(term).powers.items()
    if any(base.op in ("add", "Sum") and exponent is not ONE and guess.moves(base) for base, exponent in powers):
        return guess.with_statistics(guess.neat(term))
    parts = []
    for own, coefficient in guess.grouped(term, guess.moves):
        value = guess.monomial(coefficient)
        sign = -1 if value.scale < 0 and own.powers else 1
        size = guess.term(value.scaled(sign))
        if "Sum" in size.ops or size.size > longest:
            coefficient = times(sign, guess.name(size, *_as_mean(size), hint))
        parts.append(times(coefficient, guess.term(own)))
    return guess.with_statistics(guess.neat(plus(*parts)))


def _as_mean(term: Term) -> list[str]:
    """The name xbar, if the term is a mean of x."""
    if term.op != "div" or term.args[0].op != "Sum" or term.args[0].args[0].op not in ("data", "div"):
        return []
    name = next(iter(data_names(term)), "")
    return [name + "bar"] if name.isalpha() and not name.endswith("bar") else []


def _at(guess: Guesser, part: Monomial, x: Term, value: Term) -> Term:
    """A summand at x = value, with any sum in it that no longer moves given a name."""
    factors = []
    for base, exponent in part.powers.items():
        at = substitute(base, {x.value: value})
        if at.op == "Sum" and at is not base:
            at = _residual(guess, Plate.of(at).over("Sum", guess.neat(at.args[0])))
        factors.append(guess.raised(guess.monomial(at), exponent))
    return guess.term(guess.product(factors).scaled(part.scale))


def _residual(guess: Guesser, total: Term) -> Term:
    if guess.moves(total):
        return total
    size = Plate.of(total).size
    if total.args[0].op == "pow" and guess.context.holds(lt(0, size)):
        return times(size, guess.name(apply("sqrt", total / size), "s", "d") ** 2)
    return guess.name(total, "Q")


def centred(guess: Guesser, term: Term, x: Term) -> tuple[Term, Completed] | None:
    """A sum of squares in `term` that holds x, and that sum as a square about the best x."""
    for total in subterms(term, bodies=False):
        hat = re.sub(r"^[A-Za-z]+", r"\g<0>hat", x.value)
        if total.op == "Sum" and x.value in total.free and (found := complete(guess, total, x, hat)):
            return total, found
    return None


def linear_unknowns(guess: Guesser, term: Term) -> tuple[Term, ...]:
    """The unknowns in which a sum in `term` is quadratic with a known weight; an intercept comes first."""
    found = []
    for total in subterms(term, bodies=False):
        for name in sorted(guess.moving & total.free) if total.op == "Sum" else ():
            powers = None if name.endswith("]") else guess.coefficients(total, sym(name))
            if powers and Fraction(2) in powers and not guess.moves(powers[Fraction(2)]):
                found.append((powers[Fraction(2)].size, name))
    return tuple(dict.fromkeys(sym(name) for _, name in sorted(found)))


def one_square(guess: Guesser, term: Term, x: Term, is_base: bool) -> Completed | None:
    """A quadratic as its square in x and the rest, if that is news. As the base of a power, its parts get names."""
    varying = [own for own, _ in guess.grouped(term, lambda part: x.value in part.free) if own.powers]
    single = len(varying) == 1 and _square(guess, varying[0], x)
    found = None if single and not is_base else complete(guess, term, x, stepwise=True)
    if found and is_base and x.value not in found.rest.free:
        weight, centre, rest = (
            guess.name(part, hint) if "add" in part.ops and part.size > 8 and not guess.moves(part) else part
            for part, hint in zip(found[:3], ("A", f"m_{x.value}", "R"), strict=True)
        )
        return Completed(weight, centre, rest, *found[3:]) if guess.coined or not single else None
    return found
