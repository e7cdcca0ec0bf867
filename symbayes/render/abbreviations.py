"""Printing a name in place of its meaning."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import permutations

from symbayes.kernel.terms import BINDERS, ONE, Term, data, make, substitute, subterms, sym

Definition = tuple[Term, Term]  # a name such as s or w[i], and its meaning


def abbreviate(term: Term, definitions: Sequence[Definition]) -> Term:
    """The term with each meaning replaced by its name. A later definition may be made of earlier ones."""
    for place, (name, meaning) in enumerate(definitions):
        # A line that already uses the letter for something else is left as it is.
        if name.op != "sym" or name.value not in term.free or name.value in meaning.free:
            term = _replaced(
                term, name, abbreviate(meaning, definitions[:place]) if place < 12 else meaning, frozenset()
            )
    return term


def _replaced(term: Term, name: Term, meaning: Term, bound: frozenset[str]) -> Term:
    indices = {arg.value for arg in name.args if arg.op == "sym" and name.op != "pow"}
    fixed = meaning.free - indices
    if not fixed <= term.free or not bound.isdisjoint(fixed | name.free - indices):
        return term
    found: dict[str, Term] = {}
    if _matches(meaning, term, indices, found, {}):
        return substitute(name, found)
    scopes = [bound | {term.value} if term.op in BINDERS and not place else bound for place in range(len(term.args))]
    args = tuple(_replaced(arg, name, meaning, scope) for arg, scope in zip(term.args, scopes, strict=True))
    if term.op == meaning.op and term.op in ("add", "mul") and not indices:  # a + b, within a + b + n
        for start in range(len(args) - len(meaning.args) + 1):
            if args[start : start + len(meaning.args)] == meaning.args:
                args = (*args[:start], name, *args[start + len(meaning.args) :])
    if term.op == "sqrt" and args[0] is name and name.op == "pow":  # naming s^2 names its root
        return name.args[0]
    return make(term.op, args, term.value)


def _matches(pattern: Term, term: Term, indices: set[str], found: dict[str, Term], renamed: dict[str, str]) -> bool:
    """Whether the term is the pattern, up to order, bound names and the values of the indices."""
    if pattern.op == "sym":
        if pattern.value in renamed:
            return term is sym(renamed[pattern.value])
        if not term.free.isdisjoint(renamed.values()):
            return False
        return found.setdefault(pattern.value, term) is term if pattern.value in indices else term is pattern
    if pattern.op != term.op or pattern.size > term.size or len(pattern.args) != len(term.args):
        return False
    if pattern.op not in BINDERS and pattern.value != term.value:
        return False
    inner = {**renamed, pattern.value: term.value} if pattern.op in BINDERS else renamed
    orders = permutations(term.args) if term.op in ("add", "mul") and len(term.args) < 4 else [term.args]
    for args in orders:
        trial, pairs = dict(found), enumerate(zip(pattern.args, args, strict=True))
        if all(_matches(part, arg, indices, trial, renamed if place else inner) for place, (part, arg) in pairs):
            found |= trial
            return True
    return False


def unused(letters: str, terms: Iterable[Term]) -> str | None:
    """The first of the letters that names nothing in the terms, even with a subscript."""
    taken = {
        re.split(r"[_\d]", node.value)[0] for term in terms for node in subterms(term) if isinstance(node.value, str)
    }
    return next((letter for letter in letters if letter not in taken), None)


def means(terms: Sequence[Term]) -> list[Definition]:
    """xbar for the mean of the data x, where that stands inside another sum."""
    taken = {node.value for term in terms for node in subterms(term) if isinstance(node.value, str)}
    found: dict[str, Term] = {}
    for outer in (node for term in terms for node in subterms(term) if node.op == "Sum"):
        for node in subterms(outer.args[0]):
            if node.op == "div" and _is_total(total := node.args[0]) and total.args[2] is node.args[1]:
                name = f"{total.args[0].value}bar"
                if len(name) == 4 and name not in taken and node.free <= outer.free:
                    found.setdefault(name, node)
    return [(sym(name), meaning) for name, meaning in found.items()]


def _is_total(term: Term) -> bool:
    return (
        term.op == "Sum"
        and term.args[1] is ONE
        and term.args[0].op == "data"
        and term.args[0].args == (sym(term.value),)
    )


def partial_sums(claim: Term, taken: Iterable[Term]) -> Definition | None:
    """A name such as s[n] for the running total of some data, if the claim holds it at several lengths."""
    totals = list(filter(_is_total, subterms(claim)))
    whole = next((total for total in totals if total.args[2].op == "sym" and total.args[2].value in claim.free), None)
    if whole is None or not any(
        t.args[0].value == whole.args[0].value and t.args[2] is not whole.args[2] for t in totals
    ):
        return None
    letter = unused("sSTU", [claim, *taken])
    return (data(letter, whole.args[2]), whole) if letter else None
