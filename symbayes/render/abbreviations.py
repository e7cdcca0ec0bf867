"""Printing a name in place of its meaning."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from symbayes.kernel.terms import BINDERS, ONE, Term, data, make, subterms, sym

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
    indices = {arg.value for arg in name.args if arg.op == "sym"}
    fixed = meaning.free - indices
    if not fixed <= term.free or not bound.isdisjoint(fixed | name.free - indices):
        return term
    found: dict[str, Term] = {}
    if _matches(meaning, term, indices, found, {}):
        return make(name.op, tuple(found.get(arg.value, arg) for arg in name.args), name.value)
    scopes = [bound | {term.value} if term.op in BINDERS and not place else bound for place in range(len(term.args))]
    args = tuple(_replaced(arg, name, meaning, scope) for arg, scope in zip(term.args, scopes, strict=True))
    if term.op == meaning.op and term.op in ("add", "mul") and not indices:  # a + b, within a + b + n
        for start in range(len(args) - len(meaning.args) + 1):
            if args[start : start + len(meaning.args)] == meaning.args:
                args = (*args[:start], name, *args[start + len(meaning.args) :])
    return make(term.op, args, term.value)


def _matches(pattern: Term, term: Term, indices: set[str], found: dict[str, Term], renamed: dict[str, str]) -> bool:
    """Whether the term is the pattern, up to the names that are bound and the values of the indices."""
    if pattern.op == "sym":
        if pattern.value in renamed:
            return term is sym(renamed[pattern.value])
        if not term.free.isdisjoint(renamed.values()):
            return False
        return found.setdefault(pattern.value, term) is term if pattern.value in indices else term is pattern
    if pattern.op != term.op or len(pattern.args) != len(term.args):
        return False
    if pattern.op not in BINDERS and pattern.value != term.value:
        return False
    inner = {**renamed, pattern.value: term.value} if pattern.op in BINDERS else renamed
    return all(
        _matches(part, arg, indices, found, renamed if place else inner)
        for place, (part, arg) in enumerate(zip(pattern.args, term.args, strict=True))
    )


def unused(letters: str, terms: Iterable[Term]) -> str | None:
    """The first of the letters that names nothing in the terms, even with a subscript."""
    taken = {
        re.split(r"[_\d]", node.value)[0] for term in terms for node in subterms(term) if isinstance(node.value, str)
    }
    return next((letter for letter in letters if letter not in taken), None)


def partial_sums(claim: Term, taken: Iterable[Term]) -> Definition | None:
    """A name such as s[n] for the running total of some data, if the claim holds it at several lengths."""
    totals = [
        node
        for node in subterms(claim)
        if node.op == "Sum"
        and node.args[1] is ONE
        and node.args[0].op == "data"
        and node.args[0].args == (sym(node.value),)
    ]
    whole = next((total for total in totals if total.args[2].op == "sym" and total.args[2].value in claim.free), None)
    if whole is None or not any(
        t.args[0].value == whole.args[0].value and t.args[2] is not whole.args[2] for t in totals
    ):
        return None
    letter = unused("sSTU", [claim, *taken])
    return (data(letter, whole.args[2]), whole) if letter else None
