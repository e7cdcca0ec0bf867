"""Constructors that drop zeros and ones, and names for the common propositions.

A result equals the plain construction wherever that is defined. It may be defined more widely: `times(0, x)` is 0.
"""

from __future__ import annotations

from fractions import Fraction

from symbayes.kernel.terms import ONE, ZERO, Number, Term, apply, lift, make, num


def plus(*terms: Term | Number) -> Term:
    constant: Number = 0
    rest: list[Term] = []
    for term in map(lift, terms):
        for part in term.args if term.op == "add" else (term,):
            if part.op == "num":
                constant += part.value
            elif part.op == "neg" and part.args[0].op == "num":
                constant -= part.args[0].value
            elif len(rest) < 20 and (opposite := negate(part)) in rest:
                rest.remove(opposite)
            else:
                rest.append(part)
    if not rest:
        return num(constant)
    if constant:
        rest.append(num(constant) if constant > 0 else -num(-constant))
    return rest[0] if len(rest) == 1 else make("add", tuple(rest))


def negate(term: Term | Number) -> Term:
    term = lift(term)
    if term.op == "num":
        return num(-term.value)
    return term.args[0] if term.op == "neg" else -term


def minus(left: Term | Number, right: Term | Number) -> Term:
    right = lift(right)
    return plus(left, *map(negate, right.args if right.op == "add" else (right,)))


def times(*terms: Term | Number) -> Term:
    constant: Number = 1
    rest = []
    for term in map(lift, terms):
        if term.op == "neg":
            constant, term = -constant, term.args[0]
        for part in term.args if term.op == "mul" else (term,):
            if part.op == "num":
                constant *= part.value
            else:
                rest.append(part)
    if not rest or not constant:
        return num(constant)
    if constant not in (1, -1):
        rest.insert(0, num(constant if constant > 0 else -constant))
    product = rest[0] if len(rest) == 1 else make("mul", tuple(rest))
    return product if constant > 0 else -product


def over(top: Term | Number, bottom: Term | Number) -> Term:
    top, bottom = lift(top), lift(bottom)
    if bottom is ONE or top is ZERO:
        return top
    if top.op == bottom.op == "num" and bottom is not ZERO:
        return num(Fraction(top.value) / bottom.value)
    return -(top.args[0] / bottom) if top.op == "neg" else top / bottom


def power(base: Term | Number, exponent: Term | Number) -> Term:
    base, exponent = lift(base), lift(exponent)
    if exponent is ZERO or base is ONE:
        return ONE
    return base if exponent is ONE else base**exponent


def eq(left: Term | Number, right: Term | Number) -> Term:
    return apply("eq", left, right)


def ne(left: Term | Number, right: Term | Number) -> Term:
    return apply("ne", left, right)


def lt(left: Term | Number, right: Term | Number) -> Term:
    return apply("lt", left, right)


def le(left: Term | Number, right: Term | Number) -> Term:
    return apply("le", left, right)


def integer(term: Term) -> Term:
    return apply("integer", term)


def opposite(relation: Term) -> Term:
    """The relation that holds exactly where this one fails, given that both sides are defined."""
    left, right = relation.args
    if relation.op in ("eq", "ne"):
        return apply("ne" if relation.op == "eq" else "eq", left, right)
    return apply("le" if relation.op == "lt" else "lt", right, left)
