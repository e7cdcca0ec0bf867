"""Completing the square, so that what is left over is again a sum of squares."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from symbayes.kernel.build import minus, negate, over, plus, times
from symbayes.kernel.signs.sets import NULL
from symbayes.kernel.terms import ONE, TWO, ZERO, Term, apply, body_at, substitute, subterms, sym
from symbayes.models.bayes.guess.monomials import Monomial
from symbayes.models.bayes.guess.sums import Guesser, data_names
from symbayes.models.bayes.plates import Plate

_LONG = 24  # nodes, past which a constant is given a name


class Completed(NamedTuple):
    """weight * (x - centre)^2 + rest"""

    weight: Term
    centre: Term
    rest: Term


class _Square(NamedTuple):
    """weight * (slope * x - level)^2"""

    weight: Term
    slope: Term
    level: Term


def complete(guess: Guesser, term: Term, x: Term, *hints: str) -> Completed | None:
    groups = guess.grouped(term, lambda part: x.value in part.free)
    varying = [guess.product([own, guess.monomial(coefficient)]) for own, coefficient in groups if own.powers]
    fixed = plus(*(coefficient for own, coefficient in groups if not own.powers))
    squares = [square for part in varying if (square := _square(guess, part, x))]
    if len(squares) == len(varying) == 1:
        ((weight, slope, level),) = squares
        return Completed(guess.neat(times(weight, slope, slope)), guess.neat(over(level, slope)), fixed)
    if len(squares) == len(varying) == 2:
        weight, centre, rest = _pair(guess, x, *squares)
        return Completed(weight, centre, guess.neat(plus(fixed, rest)))
    coefficients = guess.coefficients(guess.total(varying), x)
    if coefficients is None or Fraction(2) not in coefficients or not coefficients.keys() <= {0, 1, 2}:
        return None
    weight = _short(guess, guess.with_statistics(coefficients[Fraction(2)]), "A")
    centre = _centre(guess, over(coefficients.get(Fraction(1), ZERO), -2), weight, hints or (f"m_{x.value}",))
    rest = plus(fixed, *(_at(guess, part, x, centre) for part in varying))
    return Completed(weight, centre, guess.neat(rest))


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


def _pair(guess: Guesser, x: Term, prior: _Square, data: _Square) -> Completed:
    """Two squares make one about their weighted mean, and one in the gap between them."""
    weight = guess.together(plus(*(times(w, slope, slope) for w, slope, _ in (prior, data))))
    if prior.slope is data.slope is ONE:
        share = guess.together(over(data.weight, weight))
        share = share if guess.moves(share) or not share.free else guess.name(share, "w", "omega")
        centre = plus(times(share, data.level), times(guess.shortest(minus(1, share)), prior.level))
    else:
        weight = _short(guess, weight, "A")
        pull = plus(*(times(*square) for square in (prior, data)))
        centre = _centre(guess, pull, weight, (f"m_{x.value}",))
    joint = guess.together(over(times(prior.weight, data.weight), weight))
    if not any(guess.context.sign(square.weight) & NULL for square in (prior, data)):
        spread = plus(over(prior.slope**2, data.weight), over(data.slope**2, prior.weight))
        other = guess.term(guess.monomial(over(1, spread)))
        joint = other if other.size < joint.size or prior.slope is not data.slope else joint
    gap = minus(times(prior.slope, data.level), times(data.slope, prior.level))
    return Completed(weight, guess.neat(centre), times(joint, gap**2))


def _short(guess: Guesser, term: Term, hint: str) -> Term:
    """With a name for each long factor that does not move."""
    whole = guess.monomial(term)
    powers = {guess.name(b, hint) if b.size > _LONG and not guess.moves(b) else b: e for b, e in whole.powers.items()}
    return guess.term(Monomial(whole.scale, powers))


def _centre(guess: Guesser, top: Term, weight: Term, hints: tuple[str, ...]) -> Term:
    """top / weight, with a name for each coefficient of the other unknowns."""
    moving, fixed = guess.monomial(weight).parted(guess.moves)
    parts = []
    for monomial, coefficient in guess.grouped(guess.term(guess.quotient(guess.monomial(top), moving)), guess.moves):
        value = guess.quotient(guess.monomial(coefficient), fixed)
        size = guess.term(value.scaled(1 if value.scale > 0 else -1))
        if "Sum" in size.ops or size.size > _LONG // 2:
            names = data_names(size)
            is_mean = size.op == "div" and size.args[0].op == "Sum" and names and names[0].isalpha()
            simple = is_mean and size.args[0].args[0].op in ("data", "div") and not names[0].endswith("bar")
            size = guess.name(size, *([names[0] + "bar"] if simple else []), *hints)
        parts.append(times(1 if value.scale > 0 else -1, size, guess.term(monomial)))
    centre = guess.neat(plus(*parts))
    return guess.with_statistics(centre)


def _at(guess: Guesser, part: Monomial, x: Term, value: Term) -> Term:
    """A summand at x = value, with any sum in it that no longer moves given a name."""
    powers = {}
    for base, exponent in part.powers.items():
        at = substitute(base, {x.value: value})
        if at.op == "Sum" and at is not base:
            at = _residual(guess, Plate.of(at).over("Sum", guess.neat(body_at(at, sym(at.value)))))
        powers[at] = exponent
    return guess.term(Monomial(part.scale, powers))


def _residual(guess: Guesser, total: Term) -> Term:
    if guess.moves(total):
        return total
    size = Plate.of(total).size
    if total.args[0].op == "pow" and guess.context.holds(apply("lt", 0, size)):
        return times(size, guess.name(apply("sqrt", total / size), "s", "d") ** 2)
    return guess.name(total, "Q")


def centred(guess: Guesser, term: Term, x: Term) -> tuple[Term, Term, Term] | None:
    """A sum of squares in `term` that holds x; its weight; and the sum as a square about the best x, plus the rest."""
    for total in subterms(term, bodies=False):
        if total.op == "Sum" and x.value in total.free:
            hat = f"{x.value}hat" if x.value.isalpha() else f"{x.value}_hat"
            if found := complete(guess, total, x, hat):
                return total, found.weight, plus(times(found.weight, minus(x, found.centre) ** 2), found.rest)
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
