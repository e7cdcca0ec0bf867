"""What is known of each function's sign and size, where it is defined."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbayes.kernel.algebra.ring import UNITY, Atom, Form, constant
from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import enclosure
from symbayes.kernel.signs.linear import Constraint
from symbayes.kernel.signs.sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    flipped,
    of_power,
    of_product,
)
from symbayes.kernel.terms import HALF, MINUS_OO, OO, Term, apply

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

OPENED = "#s"


def sign(context: Context, term: Term) -> int:
    op, args, of = term.op, term.args, context.sign

    def positive(*terms: Term) -> bool:
        return _all_positive(context, *terms)

    def natural(x: Term) -> bool:
        return context.integers.has(x) and not of(x) & NEGATIVE

    match op:
        case "pi" | "exp":
            return POSITIVE
        case "sqrt" | "Abs":
            return of_power(of(args[0]), 2)
        case "erf" | "atan":
            return of(args[0])
        case "log":
            return of(args[0] - 1)
        case "pow":
            return _of_power(context, *args)
        case "gamma" | "beta":
            return POSITIVE if positive(*args) else NONZERO
        case "factorial":
            return POSITIVE if positive(args[0] + 1) else NONZERO
        case "rgamma":
            return POSITIVE if positive(args[0]) else NONNEGATIVE if context.integers.has(args[0]) else ANY
        case "digamma":
            return POSITIVE if positive(args[0] - 3 * HALF) else ANY
        case "harmonic":
            return of(args[0]) if positive(args[0] + 1) else ANY
        case "polygamma" if args[0].op == "num" and args[0].value and positive(args[1]):
            return POSITIVE if args[0].value % 2 else NEGATIVE
        case "rf" | "ff" | "binomial":
            x, k = args
            start, end = (x, x + k) if op == "rf" else (x - k + 1, x + 1)
            if positive(start, end) and (op != "binomial" or positive(k + 1)):
                return POSITIVE
            if natural(k) or (op == "binomial" and context.integers.has(k)):
                if not of(start) & NEGATIVE or (op != "rf" and natural(x)):
                    return NONNEGATIVE
                return NONZERO if natural(k) and positive(1 - end) else ANY
        case "Sum" | "Product" | "Integral" if op != "Product" or args[2] is not OO:
            return _of_binder(context, term)
    return ANY


def _of_power(context: Context, base: Term, exponent: Term) -> int:
    signs, count = context.sign(base), context.rational.form(exponent)
    if count.whole is not None:
        return of_power(signs, count.whole)
    if signs & NULL and not context.sign(exponent) & POSITIVE:  # 0^0 is 1, and 0 to less is undefined
        signs = signs & NONZERO | POSITIVE
    if count.constant or not signs & NEGATIVE or context.integers.has(exponent / 2):
        return signs & NULL | POSITIVE
    return signs & NULL | NONZERO


def _opened(context: Context, binder: Term) -> tuple[Context, Term, Term]:
    """The context under a binder, with a name that marks it as opened for a sign: see `Signs.outside`."""
    return context.inside(binder, f"{OPENED}{len(context.names | binder.free)}")


def _of_binder(context: Context, term: Term) -> int:
    low, high = term.args[1:]
    try:
        inner, _, body = _opened(context, term)
    except Unproved:
        return ANY
    signs = inner.sign(body)
    if term.op == "Product":
        return signs & NULL | (NONZERO if signs & NEGATIVE else POSITIVE)
    if signs & NONZERO == NONZERO:
        return ANY
    infinite = low is MINUS_OO or high is OO
    empty = not infinite and context.sign(high - low + int(term.op == "Sum")) & ~POSITIVE
    return signs | NULL if empty else signs


def bounds(context: Context, atom: Atom) -> Iterator[tuple[Form, int]]:
    """Forms that hold the atom, each with the signs that it may have."""
    ring, form, of = context.ring, context.rational.form, context.sign
    term, x = atom.term, atom.form
    op, args = term.op, term.args
    if not term.free and (found := enclosure(term, ring.tick)):
        yield ring.sub(x, Form(found[0])), NONNEGATIVE
        yield ring.sub(Form(found[1]), x), NONNEGATIVE
    elif op == "exp":
        yield ring.sub(x, UNITY), of(args[0])
        yield ring.sub(x, form(args[0] + 1)), of_power(of(args[0]), 2)
    elif op == "log":
        yield ring.sub(form(args[0] - 1), x), of_power(of(args[0] - 1), 2)
    elif op == "Abs":
        for side, signs in ((1, of(args[0])), (-1, flipped(of(args[0])))):
            yield ring.sub(x, form(args[0]).scaled(side)), NONNEGATIVE if signs & NEGATIVE else NULL
    elif op == "erf":
        yield from ((ring.add((UNITY, x.scaled(side))), POSITIVE) for side in (1, -1))
    elif op == "pow":
        base, exponent = args
        if not of(base) & NEGATIVE or form(exponent).constant:
            yield ring.sub(x, UNITY), of_product(of(exponent), of(base - 1))
        elif not of(1 - base) & NEGATIVE and not of(1 + base) & NEGATIVE and not of(exponent) & NEGATIVE:
            yield from ((ring.add((UNITY, x.scaled(side))), NONNEGATIVE) for side in (1, -1))
    elif op == "Sum" and args[2] is not OO:
        inner, _, body = _opened(context, term)
        count = form(args[2] - args[1] + 1)
        for side, bound in zip((1, -1), inner.signs.bounds(body), strict=True):
            if bound:
                gap = ring.sub(x, ring.mul((constant(bound), count))).scaled(side)
                strict = not inner.sign(body - bound) & NULL and context.signs.of_form(count) == POSITIVE
                yield gap, POSITIVE if strict else NONNEGATIVE
    elif op == "Product" and args[2] is not OO:
        inner, _, body = _opened(context, term)
        if not inner.sign(body) & NEGATIVE and (signs := inner.sign(body - 1)) & NONZERO != NONZERO:
            yield ring.sub(x, UNITY), signs | NULL


def comparisons(context: Context, atom: Atom, others: list[Atom]) -> list[Constraint]:
    """How an atom compares with others that apply the same increasing function."""
    rows, term = [], atom.term
    for other in others:
        if other.term.op != term.op:
            continue
        x, y = term.args[:1], other.term.args[:1]
        if term.op in ("exp", "log", "erf", "atan") or (term.op == "digamma" and _all_positive(context, *x, *y)):
            signs = context.sign(x[0] - y[0])
        elif term.op == "pow" and term.args[1] is other.term.args[1] and _all_positive(context, *x, *y):
            signs = of_product(context.sign(term.args[1]), context.sign(x[0] - y[0]))
        elif term.op == "pow" and x == y and _all_positive(context, *x):
            signs = of_product(context.sign(apply("log", *x)), context.sign(term.args[1] - other.term.args[1]))
        else:
            continue
        rows += context.signs.rows(context.ring.add((atom.form, other.form.scaled(-1))), signs)
    return rows


def _all_positive(context: Context, *terms: Term) -> bool:
    return all(not context.sign(term) & ~POSITIVE for term in terms)
