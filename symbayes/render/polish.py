"""Making a prover's term fit to print. These are guesses: `lines.py` has the kernel check each before it is shown."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction

from symbayes.kernel.build import minus, negate, over, plus, power, times
from symbayes.kernel.terms import BINDERS, ONE, ZERO, Term, apply, make, num, subterms
from symbayes.syntax.layout import spelled_out


class Polisher:
    """Folds trivial arithmetic, and puts terms in the order in which the author wrote them."""

    def __init__(self, written: Iterable[Term]) -> None:
        self._done = {term: term for whole in written for term in subterms(whole)}
        self._orders = {_unordered(term): term for term in reversed(self._done) if term.op in ("add", "mul")}

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            neat = _folded(make(term.op, tuple(map(self, term.args)), term.value))
            self._done[term] = self._orders.get(_unordered(neat), neat) if neat.op in ("add", "mul") else neat
        return self._done[term]


def _unordered(term: Term) -> Hashable:
    return term.op, len(term.args), frozenset(map(spelled_out, term.args))


def _number(term: Term) -> Fraction | None:
    values = [_number(arg) for arg in term.args] if term.op in ("neg", "div") else [None]
    match term.op, values:
        case "num", _:
            return Fraction(term.value)
        case "neg", [Fraction() as value]:
            return -value
        case "div", [Fraction() as top, Fraction() as bottom] if bottom:
            return top / bottom
    return None


def _signed(term: Term) -> tuple[int, Term]:
    """A term as a sign and the rest. A sum of negative terms gives up its sign."""
    term = spelled_out(term)
    if term.op == "neg":
        sign, rest = _signed(term.args[0])
        return -sign, rest
    if term.op == "add" and all(spelled_out(arg).op == "neg" for arg in term.args):
        return -1, make("add", tuple(spelled_out(arg).args[0] for arg in term.args))
    return 1, term


def _folded(term: Term) -> Term:
    args = term.args
    if (value := _number(term)) is not None:
        return num(value)
    match term.op:
        case "add":
            return _sum(args)
        case "neg":
            return negate(args[0])
        case "mul":
            return _product(args)
        case "div":
            (above, top), (below, bottom) = map(_signed, args)
            (a, b), (c, d) = _parts(top), _parts(bottom)
            quotient = over(times(a, d), times(b, c)) if BINDERS.isdisjoint(term.ops) else over(top, bottom)
            return quotient if above == below else negate(quotient)
        case "pow" if _number(args[1]) == -1 and args[0] is not ZERO:
            return _folded(ONE / args[0])
        case "pow":
            base, exponent = map(_number, args)
            small = base is not None and exponent in (2, 3) and abs(base.numerator) + base.denominator < 12
            return num(base ** int(exponent)) if small and base is not None and exponent else power(*args)
        case "Abs" if (value := _number(args[0])) is not None:
            return num(abs(value))
        case "gamma" | "factorial" if args[0] is ONE:
            return ONE
        case "beta" if ONE in args:
            return _folded(ONE / times(*args))
        case "exp" | "factorial" if args[0] is ZERO:
            return ONE
        case "log" if args[0] is ONE:
            return ZERO
        case "rf" | "ff" if args[1] in (ZERO, ONE):
            return power(*args)
    return term


def _sum(args: Iterable[Term]) -> Term:
    parts: list[Term] = []
    for arg in args:
        opened = arg.op == "neg" and arg.args[0].op == "add" and any(x.op == "num" for x in arg.args[0].args)
        parts += map(negate, arg.args[0].args) if opened else arg.args if arg.op == "add" else (arg,)
    counts: dict[tuple[Term, int], Fraction] = {}
    for place, part in enumerate(parts):  # like terms are collected only where they are a bare name
        count, name = _multiple(part)
        key = (name, -1 if name.op in ("sym", "num") else place)
        counts[key] = counts.get(key, Fraction(0)) + count
    total = plus(*[name if count == 1 else times(count, name) for (name, _), count in counts.items()])
    if total.op == "add" and (first := next((x for x in total.args if _signed(x)[0] > 0), None)):  # 1 - z, not -z + 1
        rest = list(total.args)
        rest.remove(first)
        return make("add", (first, *rest))
    return total


def _multiple(term: Term) -> tuple[Fraction, Term]:
    """A number, a name or a whole multiple of one, as that number and the rest. Any other term is once itself."""
    if (value := _number(term)) is not None:
        return value, ONE
    sign, rest = (-1, term.args[0]) if term.op == "neg" else (1, term)
    if rest.op == "mul" and len(rest.args) == 2 and type(rest.args[0].value) is int and rest.args[1].op == "sym":
        return Fraction(sign * rest.args[0].value), rest.args[1]
    return (Fraction(sign), rest) if rest.op == "sym" else (Fraction(1), term)


def _product(args: Iterable[Term]) -> Term:
    """One fraction, where factors such as 1/b would stand beside others."""
    total = times(*args)
    product = total.args[0] if total.op == "neg" else total
    factors = [spelled_out(factor) for factor in product.args] if product.op == "mul" else []
    if not BINDERS.isdisjoint(product.ops) or not any(f.op == "div" and f.args[0] is ONE for f in factors):
        return total
    tops, bottoms = zip(*map(_parts, factors), strict=True)
    quotient = over(times(*tops), times(*bottoms))
    return negate(quotient) if total.op == "neg" else quotient


def _parts(term: Term) -> tuple[Term, ...]:
    term = spelled_out(term)
    return term.args if term.op == "div" else (term, ONE)


def solved(relation: Term) -> Term:
    """`n = 0` for `n - 1 = -1`, and `b > a` for `b - a > 0`: the same term is added to both sides."""
    for side in relation.args:
        if ZERO in relation.args and side.op == "add" and len(side.args) == 2 and side.args[1].op == "neg":
            return make(relation.op, tuple(side.args[0] if x is side else side.args[1].args[0] for x in relation.args))
        if side.op == "add" and (shift := _number(side.args[-1])) and any(not x.free for x in relation.args):
            return make(relation.op, tuple(plus(x, -shift) for x in relation.args))
    return relation


def unfolded(term: Term, whole: bool) -> Term:
    """Beta functions, binomials and rising factorials by their definitions: in factorials if `whole`."""
    if term.op in BINDERS or not term.args:
        return term
    args = tuple(unfolded(arg, whole) for arg in term.args)

    def gamma(x: Term) -> Term:
        return apply("factorial", plus(x, -1)) if whole else apply("gamma", x)

    match term.op, args:
        case "beta", (a, b):
            return gamma(a) * gamma(b) / gamma(plus(a, b))
        case "binomial", (n, k):
            return gamma(plus(n, 1)) / (gamma(plus(k, 1)) * gamma(plus(minus(n, k), 1)))
        case "rf", (x, k):
            return gamma(plus(x, k)) / gamma(x)
        case "div", (top, bottom) if bottom.op == "div":
            return top * (bottom.args[1] / bottom.args[0])
    return make(term.op, args, term.value)
