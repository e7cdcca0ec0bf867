"""SymPy expressions as terms. It is trusted: what has no exact counterpart in the claim language is refused."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import sympy
from sympy.core.relational import Relational

from symbayes.kernel.build import integer, le, lt, ne
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import MINUS_OO, ONE, OO, PI, Term, apply, bind, data, fresh, make, num, sym
from symbayes.syntax.parse import MAX_NESTING, parse_expression
from symbayes.syntax.tokens import MAX_LENGTH, plain_name

_FUNCTIONS = {
    sympy.exp: "exp", sympy.log: "log", sympy.Abs: "Abs", sympy.erf: "erf", sympy.atan: "atan", sympy.gamma: "gamma",
    sympy.factorial: "factorial", sympy.beta: "beta", sympy.binomial: "binomial", sympy.rf: "rf", sympy.ff: "ff",
    sympy.digamma: "digamma", sympy.harmonic: "harmonic", sympy.polygamma: "polygamma",
}  # fmt: skip
_CONSTANTS = {sympy.pi: PI, sympy.E: apply("exp", 1), sympy.EulerGamma: -apply("digamma", 1)}
_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "lt", ">=": "le"}
_PREDICATES = (
    "positive",
    "negative",
    "nonnegative",
    "nonpositive",
    "nonzero",
    "zero",
    "integer",
    "real",
    "even",
    "odd",
)


class Converter:
    """Converts the SymPy inputs of one question, and gathers their symbols and what those symbols assume."""

    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.facts: dict[Term, None] = {}  # an ordered set
        self._free: dict[str, Any] = {}
        self._budget = 0

    def expression(self, value: Any) -> Term:
        self._budget = MAX_LENGTH
        return self._term(value, {}, 0)

    def claim(self, value: Any) -> Term:
        if value in (sympy.true, sympy.false):
            raise InputError(f"SymPy has already turned the claim into {value}: write Eq(left, right, evaluate=False)")
        links = self.assumptions(value)
        if not links:
            raise InputError("there is nothing to prove: every name is real")
        return links[0] if len(links) == 1 else make("and", tuple(links))

    def assumptions(self, value: Any) -> list[Term]:
        if value is sympy.true:
            return []
        if value is sympy.false:
            raise InputError("an assumption is False: it contradicts what its SymPy symbols assume")
        if isinstance(value, sympy.And):
            return [link for arg in value.args for link in self.assumptions(arg)]
        if isinstance(value, Relational):
            sides = self.expression(value.lhs), self.expression(value.rhs)
            return [make(_RELATIONS[value.rel_op], sides[::-1] if ">" in value.rel_op else sides)]
        if isinstance(value, sympy.Contains):
            return self._membership(self.expression(value.args[0]), value.args[1])
        if isinstance(value, sympy.AppliedPredicate) and value.function.name in _PREDICATES:
            return _assumed(sympy.Dummy(**{value.function.name: True}), self.expression(value.arguments[0]))
        raise InputError(f"a relation such as Eq(a, b) or a > 0 is needed, not SymPy's {type(value).__name__}")

    def _membership(self, term: Term, among: Any) -> list[Term]:
        if isinstance(among, sympy.FiniteSet):
            return [make("member", (term, *map(self.expression, among.args)))]
        if isinstance(among, sympy.Interval):
            low, high = (None if end.is_infinite else self.expression(end) for end in (among.start, among.end))
            above = [(lt if among.left_open else le)(low, term)] if low else []
            return above + ([(lt if among.right_open else le)(term, high)] if high else [])
        lowest = {sympy.S.Integers: [], sympy.S.Naturals0: [le(0, term)], sympy.S.Naturals: [le(1, term)]}
        if among not in lowest:
            raise InputError(f"membership of SymPy's {type(among).__name__} cannot be stated")
        return [integer(term), *lowest[among]]

    def _name(self, symbol: Any, dimensions: int = 0) -> str:
        """The name of a free symbol, whose assumptions become facts."""
        name = plain_name(symbol.name)
        if not name or name.startswith("#") or name.endswith(("[]", "()")):
            raise InputError(f"a symbol may not be named {name!r}")
        if name not in self._free:
            self._free[name] = self.symbols[name] = symbol
            self._assume(symbol, name, dimensions)
        elif self._free[name] != symbol:
            raise InputError(f"two different SymPy symbols are named {name}: make it once, and use it throughout")
        return name

    def _assume(self, symbol: Any, name: str, dimensions: int) -> None:
        indices = [f"i{place or ''}" for place in range(dimensions)]
        subject = data(name, *map(sym, indices)) if dimensions else sym(name)
        if isinstance(symbol, sympy.Idx):
            facts = [integer(subject)]
            if symbol.lower is not None and symbol.lower.is_finite is not False:
                facts.append(le(self._term(symbol.lower, {}, 0), subject))
            if symbol.upper is not None and symbol.upper.is_finite is not False:
                facts.append(le(subject, self._term(symbol.upper, {}, 0)))
        else:
            facts = _assumed(symbol, subject)
        for fact in facts:
            for index in reversed(indices):
                fact = bind("forall", index, fact)
            self.facts[fact] = None

    def _term(self, value: Any, bound: dict[Any, str], depth: int) -> Term:
        self._budget -= 1
        if depth > 3 * MAX_NESTING or self._budget < 0:
            raise InputError("the SymPy expression is too large or too deeply nested")
        if not isinstance(value, sympy.Expr) or isinstance(value, sympy.IndexedBase | sympy.MatrixExpr):
            raise InputError(f"an expression is needed, not SymPy's {type(value).__name__}")
        if value.is_Rational:
            return num(Fraction(value.p, value.q))
        if value.is_Float:
            size = parse_expression(str(abs(value)))
            return num(-size.value) if value < 0 else size
        if isinstance(value, sympy.Symbol | sympy.Idx):
            return sym(bound[value] if value in bound else self._name(value))
        if not value.args:
            if value not in _CONSTANTS:
                raise InputError(f"SymPy's {value} is not a finite real number that a claim can hold")
            return _CONSTANTS[value]

        def convert(arg: Any) -> Term:
            return self._term(arg, bound, depth + 1)

        if isinstance(value, sympy.Indexed):
            return data(self._name(value.base, len(value.indices)), *map(convert, value.indices))
        if isinstance(value, sympy.Sum | sympy.Product | sympy.Integral | sympy.Limit | sympy.Derivative | sympy.Subs):
            return self._binders(*_scopes(value), bound, depth + 1)
        if value.is_Add:
            return make("add", tuple(map(convert, value.args[::-1] if value.args[0].is_Number else value.args)))
        if value.is_Mul or value.is_Pow:
            return _product(sympy.Mul.make_args(value), convert)
        return _function(value, tuple(map(convert, value.args)))

    def _binders(self, body: Any, scopes: list[tuple[Any, ...]], bound: dict[Any, str], depth: int) -> Term:
        """`body` under `scopes`, which run from the inside out: each is an op, a variable and its outer arguments."""
        if not scopes:
            return self._term(body, bound, depth)
        if depth + len(scopes) > 3 * MAX_NESTING:
            raise InputError("the SymPy expression is too deeply nested")
        op, variable, *ends = scopes[-1]
        if not isinstance(variable, sympy.Symbol | sympy.Idx):
            raise InputError(f"the variable of a {op} must be a plain symbol, not {variable}")
        infinite = {} if op == "Derivative" else {sympy.oo: OO, -sympy.oo: MINUS_OO}
        outer = [infinite.get(end) or self._term(end, bound, depth) for end in ends]
        # Another symbol of the same name, such as a Dummy, must not be captured.
        inside = sympy.Tuple(body, *[end for scope in scopes[:-1] for end in scope[2:]]).atoms(sympy.Symbol, sympy.Idx)
        others = inside - {variable, getattr(variable, "label", variable)}
        name = fresh(
            plain_name(variable.name).rstrip("[]()") or "u", {bound.get(o, plain_name(o.name)) for o in others}
        )
        if name == variable.name:
            self.symbols.setdefault(name, variable)
        return bind(op, name, self._binders(body, scopes[:-1], {**bound, variable: name}, depth + 1), *outer)


def _scopes(value: Any) -> tuple[Any, list[tuple[Any, ...]]]:
    if isinstance(value, sympy.Subs):
        body, scopes = _scopes(value.expr) if isinstance(value.expr, sympy.Derivative) else (None, [])
        if not scopes or value.variables != scopes[-1][1:2]:
            raise InputError("SymPy's Subs may only give the point of a derivative: call .doit() on it")
        return body, [*scopes[:-1], (*scopes[-1][:2], *value.point)]
    if isinstance(value, sympy.Derivative):
        if not all(sympy.S(count).is_Integer and count <= MAX_NESTING for _, count in value.variable_count):
            raise InputError(f"the order of a derivative must be a whole number, at most {MAX_NESTING}")
        return value.expr, [("Derivative", x, x) for x, count in value.variable_count for _ in range(count)]
    if isinstance(value, sympy.Limit):
        body, variable, point, side = value.args
        if not point.is_infinite and str(side) != "+-":
            raise InputError("SymPy's Limit is one-sided by default, and ours is two-sided: pass dir='+-'")
        return body, [("Limit", variable, point)]
    op = next(kind.__name__ for kind in (sympy.Sum, sympy.Product, sympy.Integral) if isinstance(value, kind))
    if any(len(limit) != 3 for limit in value.limits):
        raise InputError(f"each {op} needs both of its bounds")
    return value.function, [(op, *limit) for limit in value.limits]


def _product(factors: tuple[Any, ...], convert: Any) -> Term:
    """SymPy holds a/b as a*b^-1, -a as -1*a and a root as a power: write them as people do."""
    top: list[Term] = []
    bottom: list[Term] = []
    negative = False
    for factor in factors:
        if factor.is_Rational:
            negative ^= factor.p < 0
            top += [num(abs(factor.p))] * (abs(factor.p) != 1)
            bottom += [num(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational:
            base, size = convert(factor.base), Fraction(abs(factor.exp.p), factor.exp.q)
            power = base if size == 1 else apply("sqrt", base) if 2 * size == 1 else base**size
            (bottom if factor.exp.p < 0 else top).append(power)
        else:
            top.append(convert(factor.base) ** convert(factor.exp) if factor.is_Pow else convert(factor))
    term = _all_of(top) / _all_of(bottom) if bottom else _all_of(top)
    return -term if negative else term


def _all_of(factors: list[Term]) -> Term:
    return make("mul", tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE


def _function(value: Any, args: tuple[Term, ...]) -> Term:
    match value:
        case sympy.polygamma() if value.args[0].is_zero:
            return apply("digamma", args[1])
        case sympy.trigamma():
            return apply("polygamma", 1, *args)
        case sympy.log() if len(args) == 2:
            return apply("log", args[0]) / apply("log", args[1])
        case sympy.beta() if len(args) == 1:
            return apply("beta", *args, *args)
        case sympy.erfc():
            return 1 - apply("erf", *args)
        case sympy.UnevaluatedExpr():
            return args[0]
        case sympy.loggamma() if value.args[0].is_positive:  # elsewhere it is complex, even where gamma is positive
            return apply("log", apply("gamma", *args))
        case sympy.loggamma():
            return apply("log", apply("gamma", args[0] + 1)) - apply("log", *args)
        case sympy.harmonic() if len(args) == 2:
            index = fresh("k", args[0].free | args[1].free)
            return bind("Sum", index, 1 / sym(index) ** args[1], 1, args[0])
    if type(value) not in _FUNCTIONS:
        raise InputError(f"unknown function {type(value).__name__!r}: the claim language has nothing that means it")
    return make(_FUNCTIONS[type(value)], args)


def _assumed(symbol: Any, subject: Term) -> list[Term]:
    """What a symbol assumes, as facts about `subject`. To drop an assumption could refute a true claim."""
    known = {key: held for key, held in symbol.assumptions0.items() if held is not None}
    stated = {"real": True, "commutative": True} | {
        key: known[key] for key in ("positive", "negative", "zero", "integer", "even", "odd") if key in known
    }
    try:
        implied = sympy.Dummy(**stated).assumptions0 if known.get("integer", True) else {"real": True}
    except ValueError:
        implied = {}
    lost = sorted(key for key, held in known.items() if implied.get(key) != held)
    if not known.get("integer") and (known.get("even") is False or known.get("odd") is False):
        lost.append("even")
    if lost:
        first = next((key for key in ("real", "integer", "prime", "rational") if key in lost), lost[0])
        raise InputError(f"the SymPy symbol {symbol} assumes {first}={known.get(first)}, which a claim cannot state")
    facts = [integer(subject)] if known.get("integer") else []
    if known.get("zero"):
        return [*facts, apply("eq", subject, 0)]
    if known.get("even") or known.get("odd"):
        facts.append(integer((subject if known.get("even") else subject - 1) / 2))
    strict = known.get("zero") is False
    if known.get("negative") is False:
        facts.append((lt if strict else le)(0, subject))
    if known.get("positive") is False:
        facts.append((lt if strict else le)(subject, 0))
    if strict and "negative" not in known and "positive" not in known:
        facts.append(ne(subject, 0))
    return facts
