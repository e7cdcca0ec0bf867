"""Writing the powers of a form, with bases of one exponent gathered."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from symbayes.kernel.algebra.ring import Base, Form
from symbayes.kernel.build import times
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import HALF, ONE, Term, apply, num
from symbayes.provers.measures import spelling

if TYPE_CHECKING:
    from symbayes.provers.tidy import Sides, Writer


def base_term(writer: Writer, base: Base) -> Term:
    if base.value is None:
        return base.term
    signed = Form(base.value.scale, base.value.factors)
    return apply("Abs", writer.write(signed)) if base.value.powers else writer.write(signed)


def _absorbed(writer: Writer, form: Form, base: Base) -> Form:
    """A base's exponent, with the whole powers of it that stand beside."""
    exponent = form.powers[base]
    if base.value is None:
        return exponent
    if base.value.factors:
        return writer.ring.shift(exponent, form.factors.get(next(iter(base.value.factors)), 0))
    return exponent


def signs(writer: Writer, form: Form) -> Sides:
    """Whole powers of what may be negative, absolute values, and powers of -1."""
    found, rest = [], form
    for base in form.powers:
        if not base.is_sign and base.value and base.value.powers:
            exponent = _absorbed(writer, form, base)
            if writer.context.integers.has_form(exponent):
                term = base_term(writer, base).args[0] ** writer.write(exponent)
                quotient = writer.ring.div(rest, writer.normal.form(term))
                if len(quotient.powers) < len(rest.powers) - 1 or _even(exponent):
                    found.append(term)
                    rest = quotient
    odd = [base.term.args[1] for base in rest.powers if base.is_sign and base.term.args[0].op == "num"]
    if odd:
        found.append((-ONE) ** writer.write(writer.ring.add([writer.normal.form(count) for count in odd])))
    below: list[Term] = []
    for base in rest.powers:
        if base.is_sign and base.term.op == "div":
            signed = writer.normal.form(base.term.args[0])
            size = apply("Abs", writer.write(signed))
            if size.args[0].args and not all(b.is_sign or b.term is not base.term.args[1] for b in rest.powers):
                continue
            (found if rest.factors.get(next(iter(signed.factors)), 0) > 0 else below).append(size)
    return found, below


def powers(writer: Writer, form: Form) -> Sides:
    groups: dict[object, tuple[Form, list[Term], list[Term]]] = {}
    found: Sides = ([], [])
    for base in sorted((b for b in form.powers if not b.is_sign), key=lambda b: (b.term.op == "num", spelling(b.term))):
        exponent, term = _absorbed(writer, form, base), base_term(writer, base)
        if base.value is None:
            found[0].append(apply("exp", writer.write(exponent)))
            continue
        if term.op == "num":
            term, exponent = _number_power(
                writer, term.value, exponent, form.scale, [group[0] for group in groups.values()]
            )
        sign = 1 if _upright(writer, exponent, term) else -1
        exponent = exponent.scaled(sign)
        key = base if writer.flat else exponent.key
        group = groups.setdefault(key, (exponent, [], []))
        (group[1] if sign > 0 else group[2]).append(term)
    for exponent, tops, bottoms in groups.values():
        side = 0 if tops else 1
        term = times(*sorted(tops or bottoms, key=lambda t: (t.op != "pi", t.op == "add")))
        if tops and bottoms:
            term /= times(*sorted(bottoms, key=lambda t: (t.op != "pi", t.op == "add")))
        power = writer.write(exponent)
        found[side].insert(0, apply("sqrt", term) if power is HALF else term**power)
    return found


def _upright(writer: Writer, exponent: Form, base: Term) -> bool:
    """Whether to write a power above the line. Only there may its base be zero."""
    if exponent.constant:
        return bool(exponent.scale > 0)
    possible = writer.context.signs.of_form(exponent) if exponent.plain else NEGATIVE | POSITIVE
    if not (possible & NEGATIVE and possible & POSITIVE):
        return not possible & NEGATIVE
    top = writer.ring.numerator(exponent)
    return writer.context.sign(base) != POSITIVE or any(a * exponent.scale > 0 for m, a in top.items() if m)


def _number_power(writer: Writer, prime: int, exponent: Form, scale: fmpq, others: list[Form]) -> tuple[Term, Form]:
    """A prime's power: joined to another exponent if it is a small multiple of one, or else made short."""
    ring, beside = writer.ring, 0
    for whole, side in ((int(scale.p), 1), (int(scale.q), -1)):
        while whole % prime == 0 and abs(beside) < 64:  # more would not make anything shorter
            whole //= prime
            beside += side
    full = ring.shift(exponent, beside)
    for other in () if writer.flat else others:
        for multiple in (1, -1, 2, -2):
            gap = ring.sub(full, other.scaled(multiple)).whole
            if gap is None:
                continue
            mirrored = abs(ring.sub(full, other.scaled(-multiple)).scale)
            if not other.constant or (abs(multiple) == 1 and (multiple < 0 or beside >= 0) and abs(gap) <= mirrored):
                return num(prime ** abs(multiple)), other.scaled(1 if multiple > 0 else -1)
    if exponent.constant:
        return num(prime), ring.shift(exponent, -1) if beside < 0 else exponent
    if exponent.scale.q == 1 and 1 < abs(exponent.scale) < 5:
        return num(prime ** abs(int(exponent.scale))), exponent.scaled(1 / abs(exponent.scale))
    return num(prime), full if abs(beside) > 1 else exponent


def _even(exponent: Form) -> bool:
    return bool(exponent.scale.q == 1 and exponent.scale.p % 2 == 0)
