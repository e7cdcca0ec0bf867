"""Unknown functions, densities and expectations as `call` terms, named by a template such as `p(#|#)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symbayes.kernel.terms import Term, make, substitute, sym
from symbayes.syntax.text import show

UNSTATED = sym("?")  # each bound of a sum or an integral that is written with none


def call(head: str, arguments: Sequence[Term], separators: Sequence[str] | None = None) -> Term:
    """`head` may have places of its own, which the first arguments fill."""
    between = [","] * (len(arguments) - head.count("#") - 1) if separators is None else separators
    return make("call", tuple(arguments), f"{head}({'#'.join(['', *between, ''])})")


def head_of(term: Term) -> str:
    return str(term.value).rpartition("(")[0] if term.op == "call" else ""


def separators_of(term: Term) -> list[str]:
    return str(term.value).rpartition("(")[2].split("#")[1:-1]


def rewrite(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """Apply `change` from the leaves up, under binders too. A bound name captures, as it does on paper."""
    done: dict[Term, Term] = {}

    def walk(node: Term) -> Term:
        if node not in done:
            rebuilt = make(node.op, tuple(map(walk, node.args)), node.value) if node.args else node
            done[node] = change(rebuilt) or rebuilt
        return done[node]

    return walk(term)


def legible(term: Term) -> Term:
    """A term that is only for printing, in which each call looks as its author wrote it."""

    def fill(node: Term) -> Term | None:
        if node.op == "Derivative" and node.value.endswith("_") and node.args[0].op == "call":
            inner = substitute(node.args[0], {node.value: node.args[1]})
            return make("call", inner.args, inner.value + "'")
        if node.op != "call":
            return None
        if set(separators_of(node)) <= {","} and "#" not in head_of(node):
            return make("call", node.args, head_of(node))
        if "#" not in head_of(node) and separators_of(node)[:1] == ["|"] and set(separators_of(node)[1:]) <= {","}:
            return make("call", (make("given", node.args),), head_of(node))
        parts = str(node.value).replace(",", ", ").replace(";", "; ").split("#")
        return sym("".join(part + text for part, text in zip(parts, [*map(show, node.args), ""], strict=True)))

    return rewrite(term, fill) if "call" in term.ops else term
