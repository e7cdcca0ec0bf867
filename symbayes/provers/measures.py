"""Measures by which one way to write a term is preferred to another."""

from symbayes.kernel.terms import Term


def length(term: Term) -> int:
    """The number of operations, as a reader would count them."""
    own = 0 if not term.args or term.op == "data" else len(term.args) - 1 if term.op in ("add", "mul") else 1
    return own + sum(length(arg.args[0] if term.op == "add" and arg.op == "neg" else arg) for arg in term.args)


def spelling(term: Term) -> list[str]:
    return sorted(term.free) or ["" if term.op == "pi" else "~"]
