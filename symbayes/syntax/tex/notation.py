"""What a document's letters stand for, as far as their use shows: numbers, functions, indexed data or matrices."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symbayes.syntax.tex.spelling import DOTS, is_name
from symbayes.syntax.tex.tokens import Token, Unreadable
from symbayes.syntax.tex.tree import BRACKETS, Cursor, Node, Nodes, leaves, tree

SEPARATORS = frozenset({",", ";", "|", r"\mid", r"\|", "=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\cap"})
DIFFERENTIALS = ("d", r"\partial")


@dataclass
class Notation:
    numbers: set[str] = field(default_factory=set)  # seen with no bracket after them
    functions: set[str] = field(default_factory=set)  # seen applied in a way that no product is written
    families: set[str] = field(default_factory=set)  # seen with an index that runs
    sequences: set[str] = field(default_factory=set)  # seen with an index such as n + 1, and so may have an entry 0
    indices: set[str] = field(default_factory=lambda: {"i", "j"})
    variables: list[str] = field(default_factory=list)  # of integration
    matrices: bool = False
    pi_varies: bool = False
    digamma: bool = False  # known to be what psi means
    rising: bool = False  # known to be what (a)_n means

    def survey_tokens(self, tokens: Sequence[Token]) -> None:
        with suppress(Unreadable):
            self.survey(tree(token.text for token in tokens))

    def survey(self, nodes: Nodes, bound: frozenset[str] = frozenset()) -> None:
        if any(node.text == DOTS for node in nodes):  # x_1, ..., x_n
            self.families.update(re.findall(r"(\w+) _ [01] .*\\dots .*\b\1 _ ", " ".join(leaves(nodes))[:2000]))
        cursor = Cursor(nodes)
        while cursor.at < len(nodes):
            before, node = cursor.peek(-1).text if cursor.at else "", cursor.next()
            self.survey(node.inside, bound)
            if node.text in ("_", "^"):
                continue
            start = cursor.at
            below, above, primes = cursor.scripts()
            if is_transpose(above):
                above = ()
                self.matrices |= node.text[0].isupper() or node.text == "("
            self.matrices |= bool(primes) and node.text == "(" and cursor.peek().text in BRACKETS
            if node.text in (r"\sum", r"\prod") and below:
                bound |= {below[0].text}
                if below[0].text in "klmt":
                    self.indices.add(below[0].text)
            elif is_name(node.text):
                self._name(node.text, below, cursor.peek(), bound)
                if node.text == "d" and above and (start > 1 or not above[0].text.isdigit()):
                    self.numbers.add("d")
                if before == "d" and node.text not in self.variables:
                    self.variables.append(node.text)
                if node.text == "pi" and not below and cursor.peek().text != "(":
                    pair = [other.text for other in nodes[max(start - 3, 0) : start - 1]]
                    self.pi_varies |= (
                        pair == ["1", "-"] or before == "d" or cursor.peek().text in ("|", r"\mid", r"\sim")
                    )
                self.matrices |= node.text in ("tr", "det", "trace", "rank", "diag")
            self.survey(above, bound)
            if not is_name(node.text):
                self.survey(below, bound)

    def _name(self, letter: str, below: Nodes, following: Node, bound: frozenset[str]) -> None:
        marks = list(leaves(below))
        if not {"i", "j", "+", "-", *bound}.isdisjoint(marks) and len(marks) > ("+" in marks or "-" in marks):
            self.families.add(letter)
            self.sequences.update([letter] * ("+" in marks or "-" in marks))
        name = spelled(letter, below)
        if name == "d" and (is_name(following.text) or following.text in BRACKETS):
            return  # perhaps a differential
        if following.text not in BRACKETS:
            self.numbers.add(name)
        elif len(following.inside) == 1 or is_list(following.inside) or is_one_name(following.inside):
            self.functions.add(name)


def spelled(letter: str, below: Nodes) -> str:
    """The name of a letter whose subscript is only a label."""
    label = "".join({"+": "plus", "-": "minus", ",": "_"}.get(text, text.lstrip('\\"')) for text in leaves(below))
    return f"{letter}_{label}" if label else letter


def is_transpose(above: Nodes) -> bool:
    return len(above) == 1 and above[0].text == "T"


def is_one_name(nodes: Nodes) -> bool:
    return bool(nodes) and is_name(nodes[0].text) and (len(nodes) == 1 or (len(nodes) == 3 and nodes[1].text == "_"))


def is_list(nodes: Nodes) -> bool:
    """Whether a bracket holds the arguments of a function, or an event, and so cannot be a factor."""
    texts = [node.text for node in nodes if node.text in SEPARATORS]
    return len(texts) % 2 == 1 or any(text != "|" for text in texts)


def mentions(nodes: Nodes, names: Container[str]) -> bool:
    return any(text in names for text in leaves(nodes))
