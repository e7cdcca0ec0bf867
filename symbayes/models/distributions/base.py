"""What every distribution offers: terms for the models, and SymPy for the caller."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple, Self

from flint import fmpq

from symbayes.kernel.build import integer, le, lt, opposite
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import MINUS_OO, OO, RELATIONS, ZERO, Number, Term, Text, lift, make, substitute
from symbayes.questions.display import Displayed
from symbayes.syntax.inputs import Reader
from symbayes.syntax.parse import parse_assumptions, parse_expression
from symbayes.syntax.text import show

formula = cache(parse_expression)
relations = cache(parse_assumptions)


class Support(NamedTuple):
    """The integers from `low` to `high`, or else the open interval between them."""

    low: Term
    high: Term
    discrete: bool = False

    def mapped(self, change: Callable[[Term], Term]) -> Support:
        return Support(change(self.low), change(self.high), self.discrete)

    def facts(self, x: Term, closed: bool = False) -> tuple[Term, ...]:
        """That `x` lies in the support, or if it is `closed`, perhaps at one of its ends."""
        below = le if self.discrete or closed else lt
        links = [below(self.low, x)] * (self.low is not MINUS_OO) + [below(x, self.high)] * (self.high is not OO)
        return (integer(x), *links) if self.discrete else tuple(links)


class Distribution(Displayed):
    """A law. Callers use `family`, `parameters`, `density(x)` and `moment(k)`, which give SymPy.

    Models use the terms behind them: `terms`, `conditions`, `support`, `density_term`, `moment_term` and `to_data`.
    A family states them in the claim language, in its parameters' `names`, the value x and the order k.
    """

    names: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[str] = ""
    ends: ClassVar[tuple[str, str]] = ("-oo", "oo")
    discrete: ClassVar[bool] = False
    proper: ClassVar[bool] = True
    closed: ClassVar[bool] = False  # whether the density is positive and finite at the ends, so that data may lie there
    pdf: ClassVar[str] = ""
    raw_moment: ClassVar[str] = ""
    moment_needs: ClassVar[str] = ""
    identified: ClassVar[str] = ""  # where no other parameters give the same law, if that is not everywhere

    terms: tuple[Any, ...]  # the parameters: each a Term, or a Vector
    symbols: Mapping[str, Any]  # the caller's own SymPy symbols, by name
    facts: tuple[Term, ...]  # the assumptions that those symbols bring

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) + len(named) != len(self.names) or set(named) != set(self.names[len(values) :]):
            given = f"{len(values)}" + "".join(f" and {name}=" for name in named)
            raise InputError(f"{self.signature()} takes {count(len(self.names), 'parameter')}, not {given}")
        reader, ordered = Reader(), (*values, *(named[name] for name in self.names[len(values) :]))
        self._accept(reader, [self._read(reader, name, value) for name, value in zip(self.names, ordered, strict=True)])

    def _read(self, reader: Reader, name: str, value: Any) -> Any:
        return reader.expression(value)

    def _accept(self, reader: Reader, terms: Sequence[Any]) -> None:
        self.terms, self.symbols, self.facts = tuple(terms), reader.symbols, reader.facts
        context = Context.empty(None).assume(*self.facts)
        for condition in self.conditions:
            if not condition.free or certainly_false(context, condition):
                stated = (show(need) for need in relations(self.needs) if substitute(need, self._values()) is condition)
                raise InputError(f"{self} needs {next(stated, show(condition))}")

    @classmethod
    def of(cls, *terms: Any, symbols: Mapping[str, Any] | None = None) -> Self:
        """The law with these terms as its parameters. Nothing is checked: see `conditions`."""
        law = object.__new__(cls)
        law.terms, law.symbols, law.facts = terms, symbols or {}, ()
        return law

    @classmethod
    def signature(cls) -> str:
        return f"{cls.__name__}({', '.join(cls.names)})"

    def with_symbols(self, symbols: Mapping[str, Any]) -> Self:
        """The same law, whose SymPy expressions use the caller's symbols."""
        return self.of(*self.terms, symbols={**self.symbols, **symbols})

    def mapped(self, change: Callable[[Term], Term]) -> Self:
        """The same family, with each term of the parameters changed."""
        terms = (change(term) if isinstance(term, Term) else term.mapped(change) for term in self.terms)
        return self.of(*terms, symbols=self.symbols)

    def to_data(self) -> tuple[Any, ...]:
        """Plain data for a certificate, which `from_data` reads."""
        return (self.family, *(term if isinstance(term, Term) else tuple(term) for term in self.terms))

    # As terms

    def _values(self, **more: Term) -> dict[str, Term]:
        return {**dict(zip(self.names, self.terms, strict=True)), **more}

    def requirements(self) -> tuple[Term, ...]:
        """All that the family asks of its parameters."""
        return tuple(substitute(need, self._values()) for need in relations(self.needs))

    def identifying(self) -> tuple[Term, ...]:
        """Conditions under which other parameters of this family give another law."""
        return tuple(substitute(need, self._values()) for need in relations(self.identified))

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """The requirements that do not hold of themselves: a model assumes them."""
        context = Context.empty(None)
        return tuple(need for need in dict.fromkeys(self.requirements()) if not context.holds(need))

    @property
    def support(self) -> Support:
        infinite = {"-oo": MINUS_OO, "oo": OO}
        low, high = (infinite.get(end) or substitute(formula(end), self._values()) for end in self.ends)
        return Support(low, high, self.discrete)

    def density_term(self, x: Term) -> Term:
        """The density, or the probability, at a point of the support."""
        if not self.pdf:
            raise InputError(f"{self} is given with no density")
        return substitute(formula(self.pdf), self._values(x=x))

    def moment_term(self, k: Term | Number) -> Term:
        """E[X^k] for an integer k >= 0, wherever `moment_conditions(k)` hold."""
        if not self.raw_moment:
            raise InputError(f"{self} is improper, so it has no moments")
        return substitute(formula(self.raw_moment), self._values(k=lift(k)))

    def moment_conditions(self, k: Term | Number) -> tuple[Term, ...]:
        return tuple(substitute(need, self._values(k=lift(k))) for need in relations(self.moment_needs))

    def term(self) -> Term:
        """The law as it is printed, such as `Beta(a, b)`."""
        return make("call", tuple(term if isinstance(term, Term) else term.term() for term in self.terms), self.family)

    def display(self) -> Sequence[Text]:
        return [(self.term(),)]

    # As SymPy

    @property
    def family(self) -> str:
        return type(self).__name__

    @property
    def parameters(self) -> tuple[Any, ...]:
        return tuple(self._sympy(term) if isinstance(term, Term) else term.sympy(self._sympy) for term in self.terms)

    def density(self, x: Any) -> Any:
        """The density or probability at x: zero outside the support, and for a symbol, its formula on the support."""
        import sympy

        reader = Reader()
        point = reader.expression(x)
        outside = any(certainly_false(Context.empty(None), fact) for fact in self.support.facts(point, closed=True))
        value = self._sympy(ZERO if outside else self.density_term(point), reader)
        if not self.discrete and point in self.support[:2]:  # an open end, where the formula may have no value
            return sympy.S.Zero if value.has(sympy.nan) else sympy.oo if value is sympy.zoo else value
        return value

    def moment(self, k: Any) -> Any:
        """E[X^k]. Where it exists only for some values of the parameters, it is a `Piecewise`."""
        import sympy

        reader = Reader()
        order = self._order(reader, k)
        value = self._sympy(self.moment_term(order), reader)
        if order.op == "num":
            for _ in range(2):  # an inner range may depend on the outer index
                value = value.replace(lambda part: _is_short(part, sympy), lambda part: part.doit(deep=False))
            value = sympy.expand_func(value) if value.has(sympy.gamma) else value
        context = Context.empty(None).assume(*self.facts)
        for need in self.moment_conditions(order):
            if certainly_false(context, need):
                raise InputError(f"{self} has no moment of order {show(order)}")
            if not context.holds(need):
                value = sympy.Piecewise((value, sympy.Lt(*(self._sympy(side, reader) for side in need.args))))
        return value

    def _order(self, reader: Reader, k: Any) -> Term:
        order = reader.expression(k)
        if any(certainly_false(Context.empty(None), need) for need in (integer(order), le(0, order))):
            raise InputError(f"the order of a moment is a whole number, not {show(order)}")
        return order

    def _sympy(self, term: Term, reader: Reader | None = None) -> Any:
        from symbayes.syntax.to_sympy import to_sympy

        return to_sympy(term, {**self.symbols, **(reader.symbols if reader else {})})

    def __eq__(self, other: object) -> bool:
        """Whether two laws are written alike. To ask whether they are equal, prove it."""
        return isinstance(other, Distribution) and self.to_data() == other.to_data()

    def __hash__(self) -> int:
        return hash(self.to_data())

    def __repr__(self) -> str:
        return f"{self.family}({', '.join(show(t) if isinstance(t, Term) else str(t) for t in self.terms)})"


def certainly_false(context: Context, fact: Term) -> bool:
    if fact.op == "integer":
        return not fact.free and not context.holds(fact) and _is_fractional(fact.args[0])
    return fact.op in RELATIONS and context.holds(opposite(fact))


def _is_fractional(number: Term) -> bool:
    try:
        value = value_at(number)
    except (Undefined, Unproved):
        return False
    return bool(value.q != 1 if type(value) is fmpq else not value.contains_integer())


def count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def _is_short(part: Any, sympy: Any) -> bool:
    """Whether this is a sum or product that a moment's order has given a definite length."""
    return isinstance(part, sympy.Sum | sympy.Product) and all(end.is_Integer for end in part.limits[-1][1:])
