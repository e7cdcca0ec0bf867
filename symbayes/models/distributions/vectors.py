"""The families that have a vector for a parameter."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from symbayes.kernel.build import eq, integer, le, lt, minus, plus, power, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import ONE, ZERO, Number, Term, apply, bind, data, fresh, lift, make, num, substitute, sym
from symbayes.models.distributions.base import Distribution, Support, certainly_false
from symbayes.models.distributions.families import Beta, BetaBinomial, Binomial
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

LENGTH = "K"  # the length of a vector that is given by its name alone


class Vector(NamedTuple):
    """Its `entries`; or, with an `index`, the one formula for entry number index = 1..size."""

    entries: tuple[Term, ...]
    size: Term
    place: str = ""

    @classmethod
    def listed(cls, entries: Iterable[Term]) -> Vector:
        entries = tuple(entries)
        return cls(entries, num(len(entries)))

    @classmethod
    def named(cls, name: str, size: Term, *indices: Term) -> Vector:
        """The entries name[indices, 1], name[indices, 2] and so on."""
        if size.op == "num":
            return cls.listed(data(name, *indices, j + 1) for j in range(size.value))
        place = fresh("j", size.free.union(*(index.free for index in indices)))
        return cls((data(name, *indices, sym(place)),), size, place)

    def at(self, index: Term) -> Term:
        if self.place:
            return substitute(self.entries[0], {self.place: index})
        if index.op == "num":
            return self.entries[index.value - 1]  # type: ignore[no-any-return]
        return times(*(power(entry, indicator(index, j)) for j, entry in enumerate(self.entries, 1)))

    def fold(self, op: str, body: Callable[[Term], Term]) -> Term:
        """The Sum or Product of `body(j)` over the positions j."""
        if not self.place:
            return (plus if op == "Sum" else times)(*(body(num(j + 1)) for j in range(len(self.entries))))
        place = fresh(self.place, body(ONE).free)
        return bind(op, place, body(sym(place)), ONE, self.size)

    def every(self, fact: Callable[[Term], Term]) -> tuple[Term, ...]:
        """A fact about each entry."""
        facts = tuple(map(fact, self.entries))
        return (integer(self.size), le(2, self.size), bind("forall", self.place, facts[0])) if self.place else facts

    def total(self) -> Term:
        return self.fold("Sum", self.at)

    def others(self, position: Term) -> Term:
        """The total of all entries but one."""
        if self.place or position.op != "num":
            return self.total() - self.at(position)
        return plus(*(entry for j, entry in enumerate(self.entries, 1) if j != position.value))

    def mapped(self, change: Callable[[Term], Term]) -> Vector:
        """With each term changed. A length that becomes a number has its entries written out."""
        size = change(self.size)
        if not self.place or size.op == "num":
            return Vector.listed(change(self.at(num(j + 1))) for j in range(size.value))
        hidden = self.place + "'"  # no text can hold this name, so the change leaves it alone
        entry = change(self.at(sym(hidden)))
        place = fresh(self.place, entry.free)
        return Vector((substitute(entry, {hidden: sym(place)}),), size, place)

    def term(self) -> Term:
        return self.entries[0] if self.place else make("call", self.entries, "")

    def sympy(self, convert: Callable[[Term], Any]) -> Any:
        """A tuple; or, for a symbolic length, the function from a position to its entry."""
        import sympy

        if self.place:
            return sympy.Lambda(convert(sym(self.place)), convert(self.entries[0]))
        return sympy.Tuple(*map(convert, self.entries))

    def __str__(self) -> str:
        entries = ", ".join(map(show, self.entries))
        return f"[{entries}, {self.place} = 1..{show(self.size)}]" if self.place else f"[{entries}]"


def indicator(value: Term, level: Term | Number) -> Term:
    """1 if a whole `value` equals `level`, and otherwise 0."""
    return apply("binomial", 0, minus(value, level))


def split_list(text: str) -> list[str]:
    """The parts between the commas that no bracket encloses."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[][(){},]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()] if text.strip() else []


def read_vector(reader: Reader, value: Any) -> Vector:
    if isinstance(value, str) and re.fullmatch(r"\s*\[.*\]\s*", value, re.DOTALL):
        value = split_list(value.strip()[1:-1])
    if isinstance(value, str) or not (isinstance(value, Iterable) or hasattr(value, "shape") and value.shape):
        name = reader.expression(getattr(value, "label", value))
        if name.op not in ("sym", "data"):
            raise InputError(f"a vector is written [a, b, c], or as the name of one, not {show(name)}")
        return Vector.named(name.value, sym(LENGTH), *name.args)
    vector = Vector.listed(map(reader.expression, value))
    if len(vector.entries) < 2:
        raise InputError("a vector needs two entries or more")
    return vector


class OverCategories(Distribution):
    """A family whose last parameter is a vector."""

    @property
    def vector(self) -> Vector:
        return self.terms[-1]  # type: ignore[no-any-return]

    def _read(self, reader: Reader, name: str, value: Any) -> Any:
        return read_vector(reader, value) if name == self.names[-1] else reader.expression(value)

    def _values(self, **more: Term) -> dict[str, Term]:
        return {**dict(zip(self.names[:-1], self.terms, strict=False)), **more}

    def requirements(self) -> tuple[Term, ...]:
        return *super().requirements(), *self.vector.every(lambda p: le(0, p)), eq(self.vector.total(), 1)


class Categorical(OverCategories):
    """One of the numbers 1, 2, ..., with the probabilities p."""

    names, discrete = ("p",), True

    @property
    def support(self) -> Support:
        return Support(ONE, self.vector.size, True)

    def density_term(self, x: Term) -> Term:
        p = self.vector
        return p.at(x) if x.op == "num" else p.fold("Product", lambda j: p.at(j) ** indicator(x, j))

    def moment_term(self, k: Term | Number) -> Term:
        return self.vector.fold("Sum", lambda j: j**k * self.vector.at(j))


class VectorValued(OverCategories):
    """A family whose value is a vector with a fixed total. `support` is that of one entry."""

    def total(self) -> Term:
        raise NotImplementedError

    def joint_term(self, x: Vector) -> Term:
        """The density of all entries but the last, which the total fixes."""
        raise NotImplementedError

    def marginal(self, position: Term) -> Distribution:
        raise NotImplementedError

    def density(self, x: Any) -> Any:
        reader, context = Reader(), Context.empty(None)
        point = read_vector(reader, x)
        if point.place:
            point = Vector.named(point.entries[0].value, self.vector.size)
        elif not self.vector.place and point.size is not self.vector.size:
            raise InputError(f"a value of {self} has {show(self.vector.size)} entries, not {show(point.size)}")
        facts = [eq(point.total(), self.total()), *point.every(lambda entry: le(0, entry))]
        outside = any(certainly_false(context, fact) for fact in (*facts, *point.every(integer) * self.discrete))
        return self._sympy(ZERO if outside else self.joint_term(point), reader)

    def moment(self, k: Any) -> Any:
        """Each entry's moment of order k."""
        import sympy

        vector = self.vector
        places: Sequence[Term] = [num(j + 1) for j in range(len(vector.entries))]
        moments = [self.marginal(j).moment(k) for j in ([sym(vector.place)] if vector.place else places)]
        return sympy.Lambda(self._sympy(sym(vector.place)), moments[0]) if vector.place else sympy.Tuple(*moments)


class Multinomial(VectorValued):
    """The counts of each category in n independent trials."""

    names, needs = ("n", "p"), "n in Z, n >= 0"
    identified = "n >= 1"
    ends, discrete = ("0", "n"), True

    def total(self) -> Term:
        return lift(self.terms[0])

    def joint_term(self, x: Vector) -> Term:
        p = self.vector
        return apply("factorial", self.total()) * x.fold(
            "Product", lambda j: p.at(j) ** x.at(j) / apply("factorial", x.at(j))
        )

    def marginal(self, position: Term) -> Distribution:
        return Binomial.of(self.total(), self.vector.at(position), symbols=self.symbols)


class Dirichlet(VectorValued):
    """Chances that add up to 1, with means in proportion to a."""

    names, ends = ("a",), ("0", "1")

    def requirements(self) -> tuple[Term, ...]:
        return self.vector.every(lambda a: lt(0, a))

    def total(self) -> Term:
        return ONE

    def constant(self) -> Term:
        """The integral of the product of x[j]^(a[j]-1) over the simplex."""
        a = self.vector
        return a.fold("Product", lambda j: apply("gamma", a.at(j))) / apply("gamma", a.total())

    def joint_term(self, x: Vector) -> Term:
        return x.fold("Product", lambda j: x.at(j) ** (self.vector.at(j) - 1)) / self.constant()

    def marginal(self, position: Term) -> Distribution:
        return Beta.of(self.vector.at(position), self.vector.others(position), symbols=self.symbols)


class DirichletMultinomial(VectorValued):
    """Multinomial counts whose chances are Dirichlet(a)."""

    names, needs = ("n", "a"), "n in Z, n >= 0"
    identified = "n >= 2"
    ends, discrete = ("0", "n"), True

    def requirements(self) -> tuple[Term, ...]:
        return *Distribution.requirements(self), *self.vector.every(lambda a: lt(0, a))

    def total(self) -> Term:
        return lift(self.terms[0])

    def joint_term(self, x: Vector) -> Term:
        n, a = self.total(), self.vector
        ways = x.fold("Product", lambda j: apply("rf", a.at(j), x.at(j)) / apply("factorial", x.at(j)))
        return apply("factorial", n) / apply("rf", a.total(), n) * ways

    def marginal(self, position: Term) -> Distribution:
        a = self.vector
        return BetaBinomial.of(self.total(), a.at(position), a.others(position), symbols=self.symbols)
