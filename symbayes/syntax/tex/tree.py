"""Respelled tokens as a tree of brackets, and the small searches that the grammar makes in one."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from symbayes.syntax.tex.spelling import MAX_DEPTH, is_name, is_prose
from symbayes.syntax.tex.tokens import Unreadable

CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", r"\langle": r"\rangle"}
BRACKETS = ("(", "[", r"\{")
SIGNS = ("+", "-")


class Node(NamedTuple):
    """A token, or an opening bracket with all that it encloses. `at` tells one occurrence from another."""

    text: str
    at: int
    inside: tuple[Node, ...] = ()

    @property
    def argument(self) -> tuple[Node, ...]:
        """This node as the argument of a command or of a script."""
        return self.inside if self.text == "{" else (self,)


Nodes = Sequence[Node]
END = Node("\0", -1)


def tree(texts: Iterable[str]) -> tuple[Node, ...]:
    level: list[Node] = []
    outer: list[tuple[str, int, list[Node]]] = []
    for at, text in enumerate(texts):
        if text in CLOSERS:
            if len(outer) == MAX_DEPTH:
                raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")
            outer.append((text, at, level))
            level = []
        elif text in CLOSERS.values():
            if not outer or CLOSERS[outer[-1][0]] != text:
                raise Unreadable("its brackets do not match")
            inside = tuple(level)
            opener, start, level = outer.pop()
            lone_name = opener == "{" and len(inside) == 1 and is_name(inside[0].text)
            level.append(inside[0] if lone_name else Node(opener, start, inside))
        else:
            level.append(Node(text, at))
    if outer:
        raise Unreadable("its brackets do not match")
    return tuple(level)


def leaves(nodes: Nodes) -> Iterator[str]:
    """The tokens again, without the braces."""
    for node in nodes:
        if node.text != "{":
            yield node.text
        yield from leaves(node.inside)
        if node.text in CLOSERS and node.text != "{":
            yield CLOSERS[node.text]


def split(nodes: Nodes, separators: Container[str]) -> tuple[list[Nodes], list[str]]:
    """The parts between separators that no bracket encloses, and those separators."""
    cuts = [at for at, node in enumerate(nodes) if node.text in separators]
    parts = [nodes[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(nodes)], strict=True)]
    return parts, [nodes[at].text for at in cuts]


class Cursor:
    """A position among the nodes of one bracket."""

    def __init__(self, nodes: Nodes, at: int = 0) -> None:
        self.nodes, self.at = nodes, at

    def peek(self, offset: int = 0) -> Node:
        at = self.at + offset
        return self.nodes[at] if at < len(self.nodes) else END

    def next(self) -> Node:
        if self.at >= len(self.nodes):
            raise Unreadable("it ends too soon")
        self.at += 1
        return self.nodes[self.at - 1]

    def take(self, text: str) -> bool:
        found = self.peek().text == text
        self.at += found
        return found

    def scripts(self) -> tuple[Nodes, Nodes, int]:
        """What is written below and above the node just passed, in either order, and the number of primes."""
        found: dict[str, Nodes] = {}
        primes = 0
        while (mark := self.peek().text) == "'" or (mark in ("_", "^") and mark not in found):
            self.at += 1
            script = (self.peek(-1),) if mark == "'" else self.next().argument
            if mark != "_" and script and all(node.text == "'" for node in script):
                primes += len(script)
            else:
                found[mark] = script
        return found.get("_", ()), found.get("^", ()), primes


def unknown(node: Node) -> Unreadable:
    if node is END:
        return Unreadable("it ends too soon")
    if is_prose(node.text):
        return Unreadable("it has words in it")
    return Unreadable(f"{node.text} is not understood here")
