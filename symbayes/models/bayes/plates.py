"""Plates, the ranges over which a statement repeats, and terms that are indexed by them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from symbayes.kernel.build import integer, le, minus, over, plus, power, times
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import BINDERS, ONE, Term, bind, body_at, data, fresh, make, substitute, subterms, sym


class Plate(NamedTuple):
    name: str
    low: Term
    high: Term

    @classmethod
    def of(cls, binder: Term) -> Plate:
        return cls(binder.value, *binder.args[1:])

    @property
    def size(self) -> Term:
        return plus(minus(self.high, self.low), 1)

    def holds(self, index: Term) -> tuple[Term, ...]:
        """That an index lies in the range."""
        return integer(index), le(self.low, index), le(index, self.high)

    def over(self, op: str, body: Term) -> Term:
        return bind(op, self.name, body, self.low, self.high)


Plates = tuple[Plate, ...]


class Plated(NamedTuple):
    """A factor of a density, or a fact, that is repeated over plates."""

    term: Term
    plates: Plates = ()

    def renamed(self, names: Mapping[str, str]) -> Plated:
        """With other names for some indices. Any other index that has such a name makes way."""
        names, taken = dict(names), {*self.term.free, *names.values(), *(plate.name for plate in self.plates)}
        for plate in self.plates:
            if plate.name not in names and plate.name in names.values():
                names[plate.name] = fresh(plate.name, taken)
                taken.add(names[plate.name])
        values = {old: sym(new) for old, new in names.items()}
        plates = (
            Plate(names.get(name, name), *(substitute(end, values) for end in ends)) for name, *ends in self.plates
        )
        return Plated(substitute(self.term, values), tuple(plates))

    def at(self, values: Mapping[str, Term]) -> Plated:
        """With some indices fixed."""
        rest = (plate for plate in self.plates if plate.name not in values)
        plates = tuple(Plate(name, *(substitute(end, values) for end in ends)) for name, *ends in rest)
        return Plated(substitute(self.term, values), plates)

    def product(self) -> Term:
        term = self.term
        for plate in reversed(self.plates):
            term = plate.over("Product", term)
        return term

    def universal(self) -> Term | None:
        """The fact for every index, if its indices only select data, so that it says nothing beyond its range."""
        names = [plate.name for plate in self.plates if plate.name in self.term.free]
        for node in subterms(self.term):
            if node.op != "data" and any(arg.op == "sym" and arg.value in names for arg in node.args):
                return None
        fact = self.term
        for name in reversed(names):
            fact = bind("forall", name, fact)
        return fact


def key(variable: Term) -> str:
    """How a symbol or an entry of data appears in `Term.free`."""
    return str(variable.value) + "[]" * (variable.op == "data")


def stems(terms: Iterable[Term]) -> set[str]:
    """Every name that occurs, free or bound."""
    return {node.value for term in terms for node in subterms(term) if isinstance(node.value, str)}


def entries(term: Term, name: str) -> list[Term]:
    """The distinct entries of the data `name` that occur. One whose index is bound is refused."""
    if name + "[]" not in term.free:
        return []
    bound = {node.value for node in subterms(term) if node.op in BINDERS}
    found = [node for node in subterms(term) if node.op == "data" and node.value == name]
    if any(not bound.isdisjoint(entry.free) for entry in found):
        raise Unproved("The entries of ", sym(name), " are tied together in ", term, ".")
    return found


def rewrite(term: Term, change: Callable[[Term], Term | None], keys: Iterable[str], avoid: Iterable[str] = ()) -> Term:
    """Replace the outermost subterms for which `change` gives a term, also under binders.

    Only subterms that mention one of `keys` are visited. The replacements may bring in the names `avoid`.
    """
    keys, avoid, done = frozenset(keys), frozenset(avoid), dict[Term, Term]()

    def walk(node: Term) -> Term:
        if keys.isdisjoint(node.free):
            return node
        if node not in done:
            if (changed := change(node)) is not None:
                done[node] = changed
            elif node.op in BINDERS and node.value in avoid:
                name = fresh(node.value, avoid | node.args[0].free)
                done[node] = make(node.op, (walk(body_at(node, sym(name))), *map(walk, node.args[1:])), name)
            else:
                done[node] = make(node.op, tuple(map(walk, node.args)), node.value)
        return done[node]

    return walk(term)


def relabel(term: Term, aliases: Mapping[Term, Term]) -> Term:
    """Put a fresh symbol for some entries. If p[1] is a vector called q, then p[1,j] becomes q[j]."""

    def alias(node: Term) -> Term | None:
        if node.op != "data" or node in aliases:
            return aliases.get(node)
        vector = aliases.get(data(node.value, *node.args[:-1])) if node.args[1:] else None
        return vector and aliases.get(entry := data(vector.value, node.args[-1]), entry)

    return rewrite(term, alias, map(key, aliases), (name for entry in aliases for name in entry.free))


Definitions = Mapping[str, tuple[Term, Term]]  # by key: the name, with its indices, and its meaning


def unfold(term: Term, definitions: Definitions) -> Term:
    """Put each name's meaning in its place. A name for a square root is squared as it goes."""
    free = {own for name, body in definitions.values() for own in body.free - name.free}

    @cache
    def unfolded(part: Term) -> Term:
        return rewrite(part, meaning, definitions, free)

    def meaning(node: Term) -> Term | None:
        if node.op == "pow" and node.args[1].op == "num" and node.args[1].value % 2 == 0:
            root, half = meaning(node.args[0]), node.args[1].value // 2
            return None if root is None or root.op != "sqrt" else power(root.args[0], half)
        if node.op not in ("sym", "data") or key(node) not in definitions:
            return None
        name, body = definitions[key(node)]
        indices = {index.value: unfolded(arg) for index, arg in zip(name.args, node.args, strict=True)}
        return substitute(unfolded(body), indices)

    return term if term.free.isdisjoint(definitions) else unfolded(term)


def apart(term: Term, outer: frozenset[str] = frozenset()) -> Term:
    """With no binder that hides another's name, which readers and SymPy both find hard to follow."""
    done: dict[Term, Term] = {}

    def walk(node: Term) -> Term:
        if BINDERS.isdisjoint(node.ops):
            return node
        if node not in done:
            if node.op in BINDERS:
                name = fresh(node.value, outer | node.free)
                body = apart(body_at(node, sym(name)), outer | {name})
                done[node] = make(node.op, (body, *map(walk, node.args[1:])), name)
            else:
                done[node] = make(node.op, tuple(map(walk, node.args)), node.value)
        return done[node]

    return walk(term)


def separate(term: Term, test: Callable[[Term], bool]) -> tuple[Term, Term]:
    """The product of the factors that pass a test, and the product of the others."""
    if term.op == "mul":
        chosen, rest = zip(*(separate(arg, test) for arg in term.args), strict=True)
        return times(*chosen), times(*rest)
    if term.op == "div":
        top, bottom = (separate(arg, test) for arg in term.args)
        return over(top[0], bottom[0]), over(top[1], bottom[1])
    return (term, ONE) if test(term) else (ONE, term)
