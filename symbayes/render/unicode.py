"""Terms for a terminal: the claim language's own layout, with the usual symbols in place of its words."""

from __future__ import annotations

import re

from symbayes.kernel.terms import Term, make, sym
from symbayes.syntax.layout import ATOM, POWER, PRODUCT, derivative_order, spelled_out
from symbayes.syntax.text import show
from symbayes.syntax.tokens import GREEK

_LETTERS = {name: letter for letter, name in reversed(GREEK.items())} | {"lam": "λ"}
_FUNCTIONS = {"gamma": "Γ", "beta": "B", "binomial": "C", "sqrt": "√", "digamma": "ψ"}
_OPEN_ENDED = {"Sum": "∑", "Product": "∏", "Limit": "lim", "Derivative": "d"}
_GONE = "\0"  # a factor that keeps a product's brackets, and is then taken out
_SIGNS = {"*" + _GONE: "", "*": "·", " <= ": " ≤ ", " >= ": " ≥ ", " != ": " ≠ ", " in Z": " ∈ ℤ", " in {": " ∈ {"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def pretty(term: Term) -> str:
    text = show(_symbolic(term, last=True))
    for plain, symbol in _SIGNS.items():
        text = text.replace(plain, symbol)
    return re.sub(r"\^(\d+)", lambda power: power[1].translate(_RAISED), text)


def _name(name: str) -> str:
    parts = re.fullmatch(r"([A-Za-z]+)(?:_?(\d+)|(_\w+))?", name)
    return _LETTERS.get(parts[1], parts[1]) + (parts[2] or "").translate(_LOWERED) + (parts[3] or "") if parts else name


def _shown(term: Term, least: int = 0, last: bool = True) -> str:
    return show(_symbolic(term, last), least)


def _tight(term: Term, least: int = 0, last: bool = True) -> str:
    return (
        re.sub(r"(?<! ) ([-+]) ", r"\1", _shown(term, least, last))
        if term.ops.isdisjoint(_OPEN_ENDED)
        else _shown(term, least, last)
    )


def _symbolic(term: Term, last: bool) -> Term:
    """A term whose names are the symbols to print. `last` says that no factor follows it."""
    term = spelled_out(term)
    op, args = term.op, term.args
    if op in ("sym", "pi", "oo"):
        return sym(_name(term.value) if op == "sym" else "π" if op == "pi" else "∞")
    if op == "data":
        return sym(f"{_name(term.value)}[{','.join(map(_tight, args))}]")
    if op == "pow":
        base = sym(f"({_shown(args[0])})") if args[0].op == "sqrt" else _symbolic(args[0], last=False)
        return base ** sym(_tight(args[1], ATOM, last=False))
    if op in _OPEN_ENDED or op == "Integral":
        return sym(_operator(term) if last else f"({_operator(term)})")
    if op == "Abs":
        return sym(f"|{_shown(args[0])}|")
    closed = op not in ("mul", "div", "factorial", "neg")
    final = len(args) - 1 if last and op in ("mul", "neg") else None
    inner = tuple(_symbolic(arg, closed or place == final) for place, arg in enumerate(args))
    if op == "mul" and any(factor.op == "div" for factor in inner[:-1]):  # a/b · c, set apart from a/(b·c)
        return make("mul", (sym(" · ".join(show(factor, PRODUCT) for factor in inner)), sym(_GONE)))
    if op == "call":
        return make("call", inner, _name(term.value) if len(term.value) < 2 or term.value.islower() else term.value)
    return make("call", inner, _FUNCTIONS[op]) if op in _FUNCTIONS else make(op, inner, term.value)


def _operator(term: Term) -> str:
    name, body, ends = _name(term.value), _shown(term.args[0], PRODUCT), list(map(_tight, term.args[1:]))
    if term.op == "Integral":
        return f"∫[{ends[0]}..{ends[1]}] {body} d{name}"
    if term.op == "Limit":
        return f"lim[{name}→{ends[0]}] {body}"
    if term.op == "Derivative":
        function, order = derivative_order(term)
        power, point = f"^{order}" * (order > 1), "" if ends[0] == name else f"[{name}={ends[0]}]"
        return f"d{power}/d{name}{power}{point} {_shown(function, POWER)}"
    return f"{_OPEN_ENDED[term.op]}[{name}={ends[0]}..{ends[1]}] {body}"
