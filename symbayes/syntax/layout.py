"""What the text and LaTeX printers share: how tightly a term binds, and how relations line up."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from flint import fmpz

from symbayes.kernel.terms import ONE, PROPOSITIONS, Term, make, num, sym

RELATION, SUM, PRODUCT, POWER, FACTORIAL, ATOM = range(6)
_LEVELS = {"add": SUM, "neg": SUM, "mul": PRODUCT, "div": PRODUCT, "pow": POWER, "factorial": FACTORIAL}
_ORDER = {"lt": "gt", "le": "ge"}


def digits(number: int) -> str:
    return str(fmpz(number))  # `str` refuses an int of over 4,300 digits


def spelled_out(term: Term) -> Term:
    """The term as it is written: a sign and a fraction bar are nodes, and rgamma is 1/gamma."""
    if term.op == "num":
        value: Fraction = term.value
        if value < 0:
            return -num(-value)
        return term if value.denominator == 1 else num(value.numerator) / value.denominator
    if term.op == "rgamma":
        return ONE / make("gamma", term.args)
    if term.op in ("add", "mul") and len(term.args) < 2:
        return spelled_out(term.args[0]) if term.args else num(int(term.op == "mul"))
    return term


def level(term: Term) -> int:
    """How tightly a term that has been spelled out binds."""
    return RELATION if term.op in PROPOSITIONS else _LEVELS.get(term.op, ATOM)


def derivative_order(term: Term) -> tuple[Term, int]:
    """The function and the order of a repeated derivative in one variable."""
    body, order = term.args[0], 1
    while body.op == "Derivative" and body.value == term.value and body.args[1] is sym(term.value):
        body, order = body.args[0], order + 1
    return body, order


Chain = list[Term | str]  # a lone proposition, or terms with eq, ne, lt, le, gt or ge between them


def chains(propositions: Iterable[Term]) -> list[Chain]:
    """Neighbouring links joined as in `0 < p < 1`, and a lone bound turned to read `a > 0`."""
    found: list[Chain] = []
    for link in _links(propositions):
        if link.op not in ("eq", "ne", "lt", "le"):
            found.append([link])
            continue
        left, right = link.args
        last = found[-1] if found else []
        alike = len(last) > 1 and link.op != "ne" and (last[1] == link.op or {last[1], link.op} == set(_ORDER))
        if alike and last[-1] is left and left.free:
            last += [link.op, right]
        elif alike and link.op != "eq" and last[0] is right and right.free:
            last[:0] = [left, link.op]
        else:
            found.append([left, link.op, right])
    return list(map(_subject_first, found))


def _links(propositions: Iterable[Term]) -> list[Term]:
    """The conjuncts. `forall` is dropped, since a free index stands for every index."""
    return [link for each in propositions for link in (_links(each.args) if each.op in ("and", "forall") else (each,))]


def _subject_first(chain: Chain) -> Chain:
    match chain:
        case [Term() as left, "lt" | "le" as op, Term() as right] if _prominence(right) > _prominence(left):
            return [right, _ORDER[op], left]
    return chain


def _prominence(term: Term) -> tuple[bool, bool]:
    return bool(term.free) or term.size > 4, term.op in ("sym", "data")
