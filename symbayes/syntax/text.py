"""Terms as text in the claim language, in their own order and with the fewest brackets that keep their meaning."""

from __future__ import annotations

from collections.abc import Iterable

from symbayes.kernel.terms import PROPOSITIONS, Term, Text, sym
from symbayes.syntax.layout import (
    ATOM,
    FACTORIAL,
    POWER,
    PRODUCT,
    RELATION,
    chains,
    derivative_order,
    digits,
    level,
    spelled_out,
)

_SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def sentence(text: Text) -> str:
    """Words and mathematics as one string. The words bring their own spaces."""
    return "".join(part if isinstance(part, str) else show(part) for part in text)


def show_conditions(facts: Iterable[Term]) -> list[str]:
    """Each condition, with neighbouring bounds joined: `0 < p < 1`, `n in Z`."""
    return [
        _proposition(chain[0])
        if len(chain) == 1 and isinstance(chain[0], Term)
        else " ".join(_SIGNS[part] if isinstance(part, str) else show(part) for part in chain)
        for chain in chains(facts)
    ]


def show(term: Term, least: int = RELATION) -> str:
    """Text that parses back to the same meaning, in brackets if it binds less tightly than `least`."""
    term = spelled_out(term)
    if level(term) < least:
        return f"({show(term)})"
    args = term.args
    match term.op:
        case "num":
            return digits(term.value)
        case "sym":
            return str(term.value)
        case "pi" | "oo":
            return term.op
        case "data":
            return f"{term.value}[{_listed(args)}]"
        case "add":
            return _sum(term)
        case "neg":
            return "-" + show(args[0], PRODUCT)
        case "mul":
            return "*".join([show(arg, PRODUCT) for arg in args])
        case "div":
            return f"{show(args[0], POWER if spelled_out(args[0]).op == 'div' else PRODUCT)}/{show(args[1], POWER)}"
        case "pow":
            return f"{show(args[0], FACTORIAL)}^{show(args[1], ATOM)}"
        case "factorial":
            return show(args[0], ATOM) + "!"
        case "Sum" | "Product" | "Integral":
            return f"{term.op}({show(args[0])}, ({term.value}, {_listed(args[1:])}))"
        case "Limit":
            return f"Limit({show(args[0])}, {term.value}, {show(args[1])})"
        case "Derivative":
            body, order = derivative_order(term)
            derivative = f"Derivative({show(body)}, {term.value}{f', {order}' if order > 1 else ''})"
            return derivative if args[1] is sym(term.value) else f"Subs({derivative}, {term.value}, {show(args[1])})"
        case "given":
            return f"{show(args[0])} | {_listed(args[1:])}" if args[1:] else show(args[0])
        case "becomes":
            return f"{show(args[0])} = {show(args[1])}"
    if term.op in PROPOSITIONS:
        return " and ".join(show_conditions([term])) or "0 = 0"
    return f"{term.value if term.op == 'call' else term.op}({_listed(args)})"


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(show, terms))


def _proposition(term: Term) -> str:
    if term.op == "member":
        return f"{show(term.args[0])} in {{{_listed(term.args[1:])}}}"
    return f"{show(term.args[0])} in Z" if term.op == "integer" else show(term)


def _sum(term: Term) -> str:
    parts = []
    for arg in map(spelled_out, term.args):
        parts += [" - ", show(arg.args[0], PRODUCT)] if arg.op == "neg" else [" + ", show(arg, PRODUCT)]
    return "-" * (parts[0] == " - ") + "".join(parts[1:])
