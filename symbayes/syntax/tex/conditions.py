r"""Conditions as people write them: `a, b > 0`, `p \in (0, 1)`, `n \in \mathbb{N}`, `i = 1, \dots, n`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from symbayes.kernel.build import eq, integer, le, lt, ne
from symbayes.kernel.terms import ONE, ZERO, Term, make
from symbayes.syntax.tex.spelling import DEFINED, DOTS
from symbayes.syntax.tex.tokens import Token, Unreadable
from symbayes.syntax.tex.tree import Nodes, leaves, split, tree

Read = Callable[[Nodes], Term]  # one expression, which may be infinite
_RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "=": eq, DEFINED: eq, r"\ne": ne, "<": lt, r"\le": le, ">": lambda a, b: lt(b, a), r"\ge": lambda a, b: le(b, a),
}  # fmt: skip


def conditions(left: Sequence[Token], sign: str, right: Sequence[Token], read: Read) -> list[Term]:
    """What one relation says."""
    subjects = [read(part) for part in _listed(left) if [*leaves(part)] != [DOTS]]
    texts = [token.text for token in right]
    if sign == r"\in" or (sign == "=" and "," in [node.text for node in tree(texts)]):
        return [fact for subject in subjects for fact in _membership(subject, right, read)]
    if sign not in _RELATIONS:
        raise Unreadable(f"{sign} is not a relation that can be checked")
    others = [read(part) for part in _listed(right) if [*leaves(part)] != [DOTS]]
    facts = [_RELATIONS[sign](subject, other) for subject in subjects for other in others]
    if any(fact.op != "lt" and _is_infinite(*fact.args) for fact in facts):
        raise Unreadable("infinity is not a value")
    return [fact for fact in facts if not _is_infinite(*fact.args)]


def _is_infinite(*ends: Term) -> bool:
    return any(end.ops <= {"oo", "neg"} for end in ends)


def _listed(tokens: Sequence[Token]) -> list[Nodes]:
    return split(tree(token.text for token in tokens), ",")[0]


def _membership(subject: Term, tokens: Sequence[Token], read: Read) -> list[Term]:
    texts = [token.text for token in tokens]
    if numbers := re.fullmatch(r"([RZN])bb[_^]?(\+|\+\+|>0|\\ge0|0)?", re.sub("[{}]", "", "".join(texts))):
        kind, part = numbers.groups()
        whole = [] if kind == "R" else [integer(subject)]
        if part in ("+", "++", ">0"):
            return [*whole, lt(ZERO, subject) if kind == "R" else le(ONE, subject)]
        return [*whole, le(ZERO, subject)] if part or kind == "N" else whole
    if texts and texts[0] in ("(", "[") and texts[-1] in (")", "]") and len(ends := _listed(tokens[1:-1])) == 2:
        low, high = map(read, ends)
        facts = [(lt if texts[0] == "(" else le)(low, subject), (lt if texts[-1] == ")" else le)(subject, high)]
        return [fact for fact in facts if not _is_infinite(*fact.args)]
    members = _listed(tokens[1:-1] if texts[:1] == [r"\{"] else tokens)
    spelt = ["".join(leaves(member)) for member in members]
    if len(members) < 2:
        raise Unreadable("the set is not understood")
    if DOTS not in spelt:
        return [make("member", (subject, *map(read, members)))]
    if not spelt[0].isdigit() or spelt[1] not in (DOTS, str(int(spelt[0]) + 1)):
        raise Unreadable("the set is not understood")
    top = [] if spelt[-1] == DOTS else [le(subject, read(members[-1]))]
    return [integer(subject), le(read(members[0]), subject), *top]
