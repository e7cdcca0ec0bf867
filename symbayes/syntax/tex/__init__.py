"""The LaTeX grammar. `parse_claim` and `parse_expression` take one formula, which must have one reading.

A document's formulas go the same way, but keep all their readings: `tokens`, `macros`, `spelling`, `chains`, `tree`,
and then `grammar`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import ONE, Term, make, subterms, sym
from symbayes.syntax.tex.calls import UNSTATED, legible, rewrite
from symbayes.syntax.tex.chains import chains
from symbayes.syntax.tex.conditions import conditions
from symbayes.syntax.tex.grammar import end_readings
from symbayes.syntax.tex.macros import expanded
from symbayes.syntax.tex.notation import Notation
from symbayes.syntax.tex.spelling import is_prose, respell
from symbayes.syntax.tex.tokens import Token, Unreadable
from symbayes.syntax.tex.tree import Nodes, tree
from symbayes.syntax.text import show
from symbayes.syntax.tokens import MAX_LENGTH


def parse_expression(text: str) -> Term:
    with _refusing(text):
        tokens = _tokens(text)
        term = _only_reading(tree(token.text for token in tokens), _notation(tokens))
        if term.ops <= {"oo", "neg"}:
            raise Unreadable("infinity is not a value")
        return term


def parse_claim(text: str) -> Term:
    """A relation. A chain, or several relations, come as an `and`."""
    with _refusing(text):
        tokens = _tokens(text)
        if any(is_prose(token.text) and token.text[1:].strip() != "and" for token in tokens):
            raise Unreadable("it has words in it")
        notation = _notation(tokens)
        facts = []
        for chain in chains(tokens):
            if not chain.signs or chain.implied:
                raise Unreadable("it must be a relation, such as an equation")
            for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
                facts += conditions(left, sign.text, right, lambda nodes: _only_reading(nodes, notation))
        return facts[0] if len(facts) == 1 else make("and", tuple(facts))


@contextmanager
def _refusing(text: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        shown = text if len(text) < 70 else text[:60] + "..."
        raise InputError(f"cannot read the LaTeX {shown}: {error}") from None


def _tokens(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    tokens = respell(expanded(re.sub(r"^(\$\$?|\\[\[(])|(\$\$?|\\[\])])$", "", text.strip())))
    if not tokens:
        raise Unreadable("it is empty")
    return tokens


def _notation(tokens: Sequence[Token]) -> Notation:
    notation = Notation(digamma=True, rising=True)
    notation.survey_tokens(tokens)
    return notation


def _only_reading(nodes: Nodes, notation: Notation) -> Term:
    found = end_readings(nodes, notation, notation)
    known = [term for term in found if "call" not in term.ops]
    if not known:
        unknown = next(node for node in subterms(found[0]) if node.op == "call")
        raise Unreadable(f"{show(legible(unknown))} is not a known function; for a product, write \\cdot")
    if len(known) > 1:
        raise Unreadable(f"it could mean {show(known[0])} or {show(known[1])}; add brackets")
    return rewrite(known[0], _with_range)


def _with_range(term: Term) -> Term | None:
    if UNSTATED not in term.args[1:]:
        return None
    if term.op == "Integral" or "data" not in term.ops:
        raise Unreadable("a sum or an integral needs its bounds")
    return make(term.op, (term.args[0], ONE, sym("n")), term.value)
