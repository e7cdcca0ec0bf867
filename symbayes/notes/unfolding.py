"""The ways to put meanings in place of names, from the fewest replacements to all of them."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from symbayes.kernel.terms import BINDERS, Term, make, subterms, sym
from symbayes.notes import probability
from symbayes.notes.meanings import Meaning, Meanings
from symbayes.syntax.tex.calls import head_of
from symbayes.syntax.tex.names import letter_of

MAX_STATES = 48
MAX_SIZE = 4000  # nodes in a side, once unfolded
LINEARITY, PRODUCT_RULE = sym("linearity of expectation"), sym("the product rule")
_LAWS = {LINEARITY: probability.is_moment, PRODUCT_RULE: probability.is_conditional}
_NONE: frozenset[str] = frozenset()
_OFTEN_RANDOM = frozenset("x y z e u theta epsilon varepsilon".split())
_RANDOM_LETTERS = frozenset("XYZWUV")


class Unfolding:
    """Two sides, each in all its readings, with the `chosen` meanings in place."""

    def __init__(
        self,
        meanings: Meanings,
        written: Sequence[Sequence[Term]],
        chosen: Mapping[Term, Meaning],
        kept: tuple[Term, ...] = (),
    ) -> None:
        self.meanings, self.written, self.chosen, self.kept = meanings, written, chosen, kept
        self._done: dict[tuple[Term, frozenset[str], tuple[Term, ...]], Term] = {}
        self.sides = [[self.apply(term) for term in side] for side in written]
        self.terms = [term for side in self.sides for term in side]

    def apply(self, term: Term, bound: frozenset[str] = frozenset(), inside: tuple[Term, ...] = ()) -> Term:
        """`inside` holds the names whose meanings are being unfolded, so that a cycle ends."""
        if not self.chosen or not term.free or (term.op == "sym" and term.value in bound):
            return term
        key = term, bound, inside
        if key not in self._done:
            node = term
            if node not in self.chosen and node.args:
                inner = bound | {node.value} if node.op in BINDERS else bound
                args = [self.apply(arg, bound if place else inner, inside) for place, arg in enumerate(node.args)]
                node = make(node.op, tuple(args), node.value)
            value = None if node in inside else self._value(node, bound)
            self._done[key] = node if value is None or value is node else self.apply(value, bound, (*inside, node))
        return self._done[key]

    def _value(self, node: Term, bound: frozenset[str]) -> Term | None:
        if node in self.chosen:
            meaning = self.chosen[node]  # a solution holds at one point, and not for all values of a bound variable
            return None if meaning.weak and meaning.value and meaning.value.free & bound else meaning.value
        if LINEARITY in self.chosen and probability.is_moment(node):
            return probability.linear(node, self._constants)
        if PRODUCT_RULE in self.chosen and probability.is_density(node):
            return probability.by_joints(node)
        return None

    @cached_property
    def _constants(self) -> frozenset[str]:
        """What an author takes out of an expectation, or uses to define a moment, is a constant."""
        values = [meaning.value for node, meaning in self.chosen.items() if probability.is_moment(node)]
        terms = [side[0] for side in self.written] + [value for value in values if value is not None]
        outside = frozenset().union(*map(probability.outside_moments, terms))
        random = {name.lower() for name in self.meanings.knowledge.random if name.rstrip("[]") in _RANDOM_LETTERS}
        inside = frozenset().union(*[term.free for term in terms]) - outside
        usual = {
            name for name in inside if name[0].islower() and name[-1] != ")" and letter_of(name) not in _OFTEN_RANDOM
        }
        if any(letter_of(name) in _RANDOM_LETTERS or name in random for name in inside):
            outside |= usual - self.meanings.knowledge.random
        outside -= {
            n.args[0].value for term in terms for n in subterms(term) if head_of(n) == "Var" and n.args[0].op == "sym"
        }
        return frozenset(name for name in outside if letter_of(name) not in _RANDOM_LETTERS)

    @cached_property
    def nodes(self) -> list[list[Term]]:
        """For each side, the parts that could have a meaning."""
        wanted = ("sym", "data", "call", "Derivative", "Sum", "Product", "Integral")
        return [
            list(
                dict.fromkeys(
                    n for t in side for n in subterms(t) if n.op in wanted and (n.op != "sym" or n.value in t.free)
                )
            )
            for side in self.sides
        ]

    @cached_property
    def hidden(self) -> list[Term]:
        """Names that hide a variable of a sum, an integral, a derivative or a proportionality."""
        moving = {
            node.value for term in self.terms for node in subterms(term) if node.op in BINDERS and node.op != "Sum"
        }
        if self.meanings.proportional:
            moving.update(*[variable.free for variable in self.meanings.variables])
        names = frozenset(moving)
        parts = [node for side in self.nodes for node in side if node not in self.chosen]
        return [node for node in parts if names and self.meanings.depends_on(node, names)]

    @cached_property
    def choice(self) -> tuple[Term, list[Meaning]] | None:
        """What to unfold next: calls before symbols, and what is on one side before what is on both."""
        left, right = self.nodes
        alone = set(left) ^ set(right)
        free = frozenset().union(*[term.free for term in self.terms])
        ranked: list[tuple[int, Term, list[Meaning]]] = []
        for node in dict.fromkeys(left + right):
            if node not in self.chosen and node not in self.kept:
                usable = [
                    m
                    for m in self.meanings.of(node)
                    if m.value and (not m.weak or node in alone or free >= m.value.free > _NONE)
                ]
                rank = 0 if node.op in ("call", "Derivative") else 2 if node.op in ("sym", "data") else 7
                if usable:
                    standard = (
                        probability.is_moment(node)
                        and usable[0].source is None
                        and node.args[0].op not in ("sym", "pow")
                    )
                    ranked.append((rank + 3 * (node not in alone) + 2 * standard - (node in self.hidden), node, usable))
        for rank, (law, applies) in zip((1, 6), _LAWS.items(), strict=True):
            if law not in self.chosen and law not in self.kept and any(map(applies, left + right)):
                ranked.append((rank, law, [_as_meaning(law)]))
        return min(ranked, key=lambda item: item[0])[1:] if ranked else None

    @property
    def complete(self) -> bool:
        return self.choice is None and not self.kept

    def with_meaning(self, node: Term, meaning: Meaning) -> Unfolding:
        return Unfolding(self.meanings, self.written, {**self.chosen, node: meaning}, self.kept)


def _as_meaning(law: Term) -> Meaning:
    return Meaning(law, None, law.value)


class Search:
    """Unfoldings in the order to try them. Afterwards, `exhausted` says whether every complete one was given."""

    def __init__(self, start: Unfolding) -> None:
        self.start, self.exhausted = start, False

    def __iter__(self) -> Iterator[Unfolding]:
        start, order = self.start, count(0, -1)
        for law, applies in _LAWS.items():
            if any(map(applies, start.nodes[0] + start.nodes[1])):
                yield Unfolding(start.meanings, start.written, {**start.chosen, law: _as_meaning(law)}, tuple(_LAWS))
        waiting = [(0, 0, start, True)]
        too_large = False
        for _ in range(MAX_STATES):
            _, _, state, new = heapq.heappop(waiting)
            if any(term.size > MAX_SIZE for term in state.terms):
                too_large = True
            else:
                if new:
                    yield state
                if state.choice:
                    node, meanings = state.choice
                    for meaning in meanings[::-1]:
                        heapq.heappush(waiting, (len(state.kept), next(order), state.with_meaning(node, meaning), True))
                    kept = Unfolding(state.meanings, state.written, state.chosen, (*state.kept, node))
                    heapq.heappush(waiting, (len(kept.kept), next(order), kept, False))
            self.exhausted = not too_large and (not waiting or waiting[0][0] > 0)
            if not waiting or (self.exhausted and waiting[0][0] > 1):
                return
