"""Immutable terms. Constructors never simplify, and equal terms are one object, so `is` compares them.

| op | value | args |
|---|---|---|
| num | int or Fraction | |
| sym | name | |
| data | name | indices: `x[i,j]` |
| call | name | arguments of an unknown function that is defined everywhere |
| pi, oo | | (minus infinity is `neg(oo)`) |
| add, mul, and | | any number |
| neg, div, pow, and each of FUNCTIONS | | as many as usual |
| Sum, Product, Integral | bound name | body, low, high |
| Limit, Derivative | bound name | body, the point at which it is taken |
| eq, ne, lt, le | | left, right |
| integer | | the term |
| member | | the term, then the values that it may take |
| forall | bound name | a proposition that holds at every integer index |
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Container, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias
from weakref import ref

# rgamma is 1/gamma continued through the poles; polygamma takes its order first.
FUNCTIONS = {
    "sqrt": 1, "exp": 1, "log": 1, "Abs": 1, "erf": 1, "atan": 1,
    "gamma": 1, "rgamma": 1, "factorial": 1, "beta": 2, "binomial": 2, "rf": 2, "ff": 2,
    "digamma": 1, "harmonic": 1, "polygamma": 2,
}  # fmt: skip
BINDERS = frozenset({"Sum", "Product", "Integral", "Limit", "Derivative", "forall"})
RELATIONS = frozenset({"eq", "ne", "lt", "le"})
PROPOSITIONS = RELATIONS | {"integer", "member", "and", "forall"}

Number: TypeAlias = int | Fraction


class Term:
    """A node of an expression or proposition. Build one with `make`, or with the operators.

    `free` holds the free symbols' names, and `x[]` for data x, `f()` for an unknown function f.
    `ops` holds every op that occurs. Never iterate over a set of terms: its order varies from run to run.
    """

    __slots__ = ("op", "value", "args", "free", "ops", "size", "__weakref__")
    op: str
    value: Any
    args: tuple[Term, ...]
    free: frozenset[str]
    ops: frozenset[str]
    size: int

    def __add__(self, other: Term | Number) -> Term:
        return make("add", (*(self.args if self.op == "add" else (self,)), lift(other)))

    def __radd__(self, other: Number) -> Term:
        return num(other) + self

    def __sub__(self, other: Term | Number) -> Term:
        return self + -lift(other)

    def __rsub__(self, other: Number) -> Term:
        return num(other) - self

    def __neg__(self) -> Term:
        return make("neg", (self,))

    def __mul__(self, other: Term | Number) -> Term:
        return make("mul", (*(self.args if self.op == "mul" else (self,)), lift(other)))

    def __rmul__(self, other: Number) -> Term:
        return num(other) * self

    def __truediv__(self, other: Term | Number) -> Term:
        return make("div", (self, lift(other)))

    def __rtruediv__(self, other: Number) -> Term:
        return num(other) / self

    def __pow__(self, other: Term | Number) -> Term:
        return make("pow", (self, lift(other)))

    def __rpow__(self, other: Number) -> Term:
        return num(other) ** self

    def __reduce__(self) -> tuple[Any, ...]:
        return make, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        parts = [*([] if self.value is None else [str(self.value)]), *map(repr, self.args)]
        return parts[0] if self.op in ("num", "sym") else f"{self.op}({', '.join(parts)})"


Text: TypeAlias = tuple[str | Term, ...]  # a sentence with mathematics in it


class _Entry(ref[Term]):
    """A place in the table of living terms, which leaves it when the term dies."""

    __slots__ = ("key",)
    key: tuple[Any, ...]


_living: dict[tuple[Any, ...], _Entry] = {}
_lock = threading.RLock()
_NONE: frozenset[str] = frozenset()


def _forget(dead: _Entry, living: dict[Any, _Entry] = _living, lock: Any = _lock) -> None:
    with lock:
        if living.get(dead.key) is dead:
            del living[dead.key]


def make(op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
    key = (op, args, value)
    known = _living.get(key)
    if known is not None and (term := known()) is not None:
        return term
    term = Term()
    term.op, term.args, term.value = key
    free, ops, size = _NONE, _NONE, 1
    if len(args) > 8:
        free, ops = free.union(*[arg.free for arg in args]), ops.union(*[arg.ops for arg in args])
    for arg in args:  # a set is shared with an argument where it can be
        size += arg.size
        if not arg.free <= free:
            free = arg.free if free <= arg.free else free | arg.free
        if not arg.ops <= ops:
            ops = arg.ops if ops <= arg.ops else ops | arg.ops
    if value is not None and op != "num":
        if op in BINDERS:
            free = (args[0].free - {value}).union(*[arg.free for arg in args[1:]])
        else:
            free |= {value if op == "sym" else value + ("[]" if op == "data" else "()")}
    term.free, term.ops, term.size = free, ops if op in ops else ops | {op}, size
    entry = _Entry(term, _forget)
    entry.key = key
    if _living.setdefault(key, entry) is not entry:
        with _lock:  # another thread made it first, or the place is a dead term's
            if (rival := _living.setdefault(key, entry)()) is not None:
                return rival
            _living[key] = entry
    return term


_SMALL = {n: make("num", (), n) for n in range(-4, 13)}


def num(value: Number) -> Term:
    if type(value) is int:
        return _SMALL.get(value) or make("num", (), value)
    return make("num", (), value if value.denominator != 1 else int(value))


def sym(name: str) -> Term:
    return make("sym", (), name)


def lift(value: Term | Number) -> Term:
    return value if isinstance(value, Term) else num(value)


def data(name: str, *indices: Term | Number) -> Term:
    return make("data", tuple(map(lift, indices)), name)


def apply(op: str, *args: Term | Number) -> Term:
    """A function or a relation: `apply("gamma", a)`, `apply("lt", 0, a)`."""
    return make(op, tuple(map(lift, args)))


def bind(op: str, name: str, body: Term, *outer: Term | Number) -> Term:
    """A binder: `bind("Sum", "k", body, 0, n)`, `bind("Derivative", "x", body, sym("x"))`."""
    return make(op, (body, *map(lift, outer)), name)


ZERO, ONE, TWO, HALF = num(0), num(1), num(2), num(Fraction(1, 2))
PI, OO = make("pi"), make("oo")
MINUS_OO = -OO


def is_data(name: str) -> bool:
    """Whether a member of `Term.free` names data."""
    return name.endswith("[]")


def is_symbol(name: str) -> bool:
    return not name.endswith(("[]", "()"))


def fresh(name: str, taken: Container[str]) -> str:
    """`name` if it is not taken, or else a name of the same kind that is not."""
    if name not in taken and not name.startswith("#"):
        return name
    letters = "ijklmrhq" if name[0] in "#ijklmn" else "uvwtxyz"
    suffix = 0
    while True:
        for letter in letters:
            if (candidate := f"{letter}{suffix or ''}") not in taken:
                return candidate
        suffix += 1


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace free symbols, all at once, renaming any bound name that would capture."""
    done: dict[Term, Term] = {}

    def walk(node: Term) -> Term:
        if node.free.isdisjoint(values):
            return node
        if node.op == "sym":
            return values[node.value]
        if node not in done:
            if node.op in BINDERS:
                name, body = node.value, node.args[0]
                inner = {key: value for key, value in values.items() if key != name and key in body.free}
                incoming = _NONE.union(*[value.free for value in inner.values()])
                if name in incoming:
                    name = fresh(name, incoming | body.free)
                    inner[node.value] = sym(name)
                done[node] = make(node.op, (substitute(body, inner), *map(walk, node.args[1:])), name)
            else:
                done[node] = make(node.op, tuple(map(walk, node.args)), node.value)
        return done[node]

    return walk(term)


def body_at(binder: Term, value: Term) -> Term:
    """A binder's body, with `value` for the bound name."""
    if value.op == "sym" and value.value == binder.value:
        return binder.args[0]
    return substitute(binder.args[0], {binder.value: value})


def outer_args(term: Term) -> tuple[Term, ...]:
    """The arguments that no binder of `term` covers. A term is undefined wherever one of them is."""
    return term.args[1:] if term.op in BINDERS else term.args


def replace(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """Replace the outermost subterms for which `change` gives a term. The bodies of binders are left alone."""
    changed = change(term)
    if changed is not None:
        return changed
    if not term.args:
        return term
    kept = term.args[:1] if term.op in BINDERS else ()
    args = (*kept, *[replace(arg, change) for arg in outer_args(term)])
    return term if args == term.args else make(term.op, args, term.value)


def subterms(term: Term, *, bodies: bool = True) -> Iterator[Term]:
    """Each distinct subterm once, parents first and from the left; with `bodies`, those under binders too."""
    seen, stack = set(), [term]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            yield node
            stack += reversed(node.args if bodies else outer_args(node))
