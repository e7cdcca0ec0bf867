"""Terms as SymPy expressions, in the caller's own symbols."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from symbayes.kernel.terms import BINDERS, Term, sym

_FUNCTIONS = {
    "add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "sqrt": sympy.sqrt, "exp": sympy.exp, "log": sympy.log,
    "Abs": sympy.Abs, "erf": sympy.erf, "atan": sympy.atan, "gamma": sympy.gamma, "factorial": sympy.factorial,
    "beta": sympy.beta, "binomial": sympy.binomial, "rf": sympy.rf, "ff": sympy.ff, "digamma": sympy.digamma,
    "harmonic": sympy.harmonic, "polygamma": sympy.polygamma,
    "eq": sympy.Eq, "becomes": sympy.Eq, "ne": sympy.Ne, "lt": sympy.Lt, "le": sympy.Le,
}  # fmt: skip
# SymPy works these out at once, with no limit, so beyond these arguments they are left as written.
_LARGEST = {
    "gamma": 10**5, "rgamma": 10**5, "factorial": 10**5, "beta": 10**5, "binomial": 10**5, "rf": 10**3, "ff": 10**3,
    "digamma": 10**3, "harmonic": 10**3, "polygamma": 10**3,
}  # fmt: skip
_MAX_POWER_BITS = 10**7
_MAX_ROOT_BITS = 400  # it factors what is under a root


def to_sympy(term: Term, symbols: Mapping[str, Any] | None = None, evaluate: bool = True) -> Any:
    """A name that `symbols` lacks is a plain Symbol. Without `evaluate`, SymPy cancels and works out nothing."""
    return _Builder(symbols or {}, evaluate).build(term)


class _Builder:
    def __init__(self, symbols: Mapping[str, Any], evaluate: bool) -> None:
        self.symbols, self.evaluate = symbols, evaluate
        self.done: dict[Term, Any] = {}
        self.held: set[Term] = set()  # left as written, with all that holds them: a product would work its factors out

    def build(self, term: Term) -> Any:
        if term not in self.done:
            self.done[term] = self.binder(term) if term.op in BINDERS else self.node(term, *map(self.build, term.args))
        return self.done[term]

    def symbol(self, name: str) -> Any:
        own = self.symbols.get(name)
        return own if isinstance(own, sympy.Symbol | sympy.Idx) else sympy.Symbol(name)

    def node(self, term: Term, *args: Any) -> Any:
        if not self.held.isdisjoint(term.args) or _is_costly(term.op, args):
            self.held.add(term)
        evaluate = self.evaluate and term not in self.held
        match term.op:
            case "num":
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case "sym":
                return self.symbol(term.value)
            case "pi" | "oo":
                return getattr(sympy, term.op)
            case "data":
                own = self.symbols.get(term.value)
                return (own if isinstance(own, sympy.IndexedBase) else sympy.IndexedBase(term.value))[args]
            case "call":
                return sympy.Function(term.value)(*args)
            case "neg":
                return -args[0] if evaluate or args[0].is_Atom else sympy.Mul(-1, args[0], evaluate=False)
            case "div":
                return _quotient(args[0], args[1], evaluate)
            case "rgamma":
                return _quotient(sympy.S.One, sympy.gamma(args[0], evaluate=evaluate), evaluate)
            case "and":
                return sympy.And(*args)
            case "integer":
                return sympy.Contains(args[0], sympy.S.Integers, evaluate=False)
            case "member":
                return sympy.Contains(args[0], sympy.FiniteSet(*args[1:]), evaluate=False)
            case "eq" | "becomes" | "ne" | "lt" | "le":
                evaluate = False
        return _FUNCTIONS[term.op](*args, evaluate=evaluate)

    def binder(self, term: Term) -> Any:
        name, outer = term.value, list(map(self.build, term.args[1:]))
        variable, inner = self.symbol(name), self
        in_place = term.op == "Derivative" and term.args[1] is sym(name)
        if not in_place and not _covers(variable, term.op, outer):
            variable = sympy.Symbol(name)
            inner = _Builder({**self.symbols, name: variable}, self.evaluate)
        body = inner.build(term.args[0])
        match term.op:
            case "forall":
                return body
            case "Derivative":
                derivative = sympy.Derivative(body, variable)
                return derivative if in_place else sympy.Subs(derivative, variable, outer[0])
            case "Limit":
                return sympy.Limit(body, variable, outer[0], *([] if outer[0].is_infinite else ["+-"]))
        return getattr(sympy, term.op)(body, (variable, *outer))


def _quotient(top: Any, bottom: Any, evaluate: bool) -> Any:
    if evaluate:
        return top / bottom
    inverse = sympy.Pow(bottom, -1, evaluate=False)
    return inverse if top is sympy.S.One else sympy.Mul(top, inverse, evaluate=False)


def _covers(variable: Any, op: str, ends: list[Any]) -> bool:
    """Whether the assumptions on the caller's symbol hold over a binder's range. SymPy simplifies the body by them."""
    if not isinstance(variable, sympy.Symbol) or variable.is_even is not None or variable.is_nonpositive:
        return False
    if op == "Integral":
        return not variable.is_integer and (
            not (variable.is_nonnegative or variable.is_nonzero) or all(end.is_extended_nonnegative for end in ends)
        )
    if op in ("Sum", "Product"):
        positive = variable.is_positive or variable.is_nonzero
        return bool(ends[0].is_positive if positive else not variable.is_nonnegative or ends[0].is_nonnegative)
    return not (variable.is_integer or variable.is_nonnegative or variable.is_nonzero) or ends == [sympy.oo]


def _is_costly(op: str, args: tuple[Any, ...]) -> bool:
    if op in ("pow", "sqrt"):
        base, exponent = args if op == "pow" else (args[0], sympy.S.Half)
        if not exponent.is_Rational:
            return False
        bits = max([max(abs(each.p), each.q).bit_length() - 1 for each in base.atoms(sympy.Rational)], default=0)
        return bool(bits * abs(exponent) > _MAX_POWER_BITS or (exponent.q > 1 and bits > _MAX_ROOT_BITS))
    counted = args[1:] if op in ("binomial", "rf", "ff") else args
    return op in _LARGEST and any(arg.is_Rational and abs(arg) > _LARGEST[op] for arg in counted)
