"""Whatever a caller passes for an expression, a claim or assumptions, as terms."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import BINDERS, PROPOSITIONS, Term, bind, num, subterms
from symbayes.syntax import parse

if TYPE_CHECKING:
    from symbayes.syntax.from_sympy import Converter


class Reader:
    """Reads the inputs of one question, and remembers the SymPy symbols in them."""

    def __init__(self) -> None:
        self._converter: Converter | None = None
        self._dimensions: dict[str, int] = {}
        self._typed: set[str] = set()  # the names in expressions and claims that came as text

    @property
    def symbols(self) -> dict[str, Any]:
        """The caller's own SymPy symbols, by name."""
        return dict(self._converter.symbols) if self._converter else {}

    @property
    def facts(self) -> tuple[Term, ...]:
        """The assumptions that the SymPy symbols read so far bring with them."""
        return tuple(self._converter.facts) if self._converter else ()

    def expression(self, value: Any) -> Term:
        if isinstance(value, str):
            term = _grammar(value).parse_expression(value)
            self._typed |= term.free
        elif isinstance(value, Term):
            term = value
        elif _is_sympy(value):
            term = self._sympy().expression(value)
        else:
            term = num(exact_number(value))
        if term.op in PROPOSITIONS:
            raise InputError("an expression is needed here, not a relation")
        return self._checked(term)

    def claim(self, value: Any) -> Term:
        if isinstance(value, str):
            term: Term = _grammar(value).parse_claim(value)
            self._typed |= term.free
        elif isinstance(value, Term) and value.op in PROPOSITIONS:
            term = value
        elif _is_sympy(value):
            term = self._sympy().claim(value)
        else:
            raise _not_a_relation("a claim", value)
        for name in sorted(term.free):
            if name + "[]" in term.free:
                raise InputError(f"{name} is used both as a number and as data, {name}[...]: rename one of them")
        return self._checked(term)

    def assumptions(self, value: Any) -> tuple[Term, ...]:
        """The facts, each once. One with a free index holds at every index, unless another fact is about that index."""
        facts = list(dict.fromkeys(map(self._checked, self._facts(value))))
        indices = list(map(_indices, facts))
        fixed = {name for fact, own in zip(facts, indices, strict=True) for name in fact.free - own}
        for place, own in enumerate(indices):
            for name in sorted(own - fixed, reverse=True):
                facts[place] = bind("forall", name, facts[place])
        return tuple(facts)

    def _facts(self, value: Any) -> Iterator[Term]:
        if isinstance(value, str):
            yield from (
                _conjuncts(_grammar(value).parse_claim(value)) if "\\" in value else parse.parse_assumptions(value)
            )
        elif isinstance(value, Term) and value.op in PROPOSITIONS:
            yield from _conjuncts(value)
        elif _is_sympy(value):
            facts = self._sympy().assumptions(value)
            # With a positive symbol, `a > 0` arrives as True. A name in text would then lack that fact.
            if not facts and any(name.rstrip("[]") not in self.symbols for name in self._typed):
                raise InputError(
                    "SymPy has already turned an assumption into True, so its content is lost: "
                    "write it as text, since a name in text does not take on a SymPy symbol's assumptions"
                )
            yield from facts
        elif isinstance(value, list | tuple | Iterator | set | frozenset):
            for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
                yield from self._facts(item)
        elif value is not None:
            raise _not_a_relation("an assumption", value)

    def _sympy(self) -> Converter:
        if self._converter is None:
            from symbayes.syntax.from_sympy import Converter

            self._converter = Converter()
        return self._converter

    def _checked(self, term: Term) -> Term:
        if "data" in term.ops:
            for node in subterms(term):
                count = len(node.args)
                if node.op == "data" and (known := self._dimensions.setdefault(node.value, count)) != count:
                    raise InputError(f"{node.value} is used with both {known} and {count} indices")
        return term


def exact_number(value: Any) -> Fraction:
    """A Python or NumPy number, exactly. A float is the decimal that it prints as."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputError(f"an expression must be text, a number or SymPy, not {type(value).__name__}")
    if not (value.is_finite() if isinstance(value, Decimal) else math.isfinite(value)):
        raise InputError(f"{value} is not a finite number")
    size: Fraction = parse.parse_expression(str(value).lstrip("-")).value
    return Fraction(-size if value < 0 else size)


def _is_sympy(value: Any) -> bool:
    return hasattr(value, "free_symbols") and not isinstance(value, type)


def _grammar(text: str) -> Any:
    if "\\" not in text:
        return parse
    import symbayes.syntax.tex as tex

    return tex


def _not_a_relation(role: str, value: Any) -> InputError:
    if isinstance(value, bool):
        return InputError(f"{role} came as Python's {value}, so == has already compared it: use sympy.Eq, or text")
    return InputError(f"{role} must be a relation, as text or SymPy, not {type(value).__name__}")


def _conjuncts(term: Term) -> list[Term]:
    return [link for arg in term.args for link in _conjuncts(arg)] if term.op == "and" else [term]


def _indices(term: Term) -> frozenset[str]:
    """The free symbols that occur in a subscript."""
    if "data" not in term.ops:
        return frozenset()
    if term.op == "data":
        return frozenset(name for name in term.free if not name.endswith(("[]", "()")))
    inner = list(map(_indices, term.args))
    if term.op in BINDERS:
        inner[0] -= {term.value}
    return frozenset().union(*inner)
