"""The value of a term and the truth of a claim at a point, straight from the claim language's definition.

It reads terms, and uses nothing else of the kernel. A point maps a name to a Fraction, and `x[]` to a function of
the indices. Where it cannot tell, it raises `Inconclusive`.
"""

from fractions import Fraction
from functools import reduce
from itertools import pairwise

from tests.soundness import analysis
from tests.soundness.arithmetic import (
    ONE,
    OPERATIONS,
    ZERO,
    Inconclusive,
    Undefined,
    add,
    digits,
    exact,
    exp,
    log,
    middle,
    multiply,
    radius,
    require,
    sign,
    subtract,
    whole,
)

STATEMENTS = ("eq", "ne", "lt", "le", "integer", "member", "and", "forall")
INDICES = range(-2, 9)  # where `forall` is tried


def value_at(term, point, precision=25, budget=20_000):
    with digits(precision):
        return Evaluator(budget).value(term, point)


def truth_at(claim, point, precision=25, budget=20_000):
    """Whether a proposition, `becomes` or `undefined` holds. Numbers that agree as far as they are known are equal."""
    with digits(precision):
        return Evaluator(budget).truth(claim, point)


def _infinity(term):
    return 1 if term.op == "oo" else -1 if term.op == "neg" and term.args[0].op == "oo" else 0


def _equal(left, right):
    gap = subtract(left, right)
    try:
        return sign(gap) == 0
    except Inconclusive:
        if radius(gap) > 1e-6 * (1 + abs(middle(left))):
            raise
        return True


class Evaluator:
    def __init__(self, budget):
        self.budget = budget
        self.last = {}  # each compound term's latest value, so that what a loop does not change is computed once

    def truth(self, claim, point):
        if claim.op == "and":
            return self.all_true([(link, point) for link in claim.args])
        if claim.op == "forall":
            return self.all_true([(claim.args[0], {**point, claim.value: Fraction(i)}) for i in INDICES])
        if claim.op == "becomes" and claim.args[0].op in STATEMENTS:
            return not self.truth(claim.args[1], point) or self.truth(claim.args[0], point)
        if claim.op == "becomes" and not self.defined(claim.args[1], point):
            return True
        if claim.op == "undefined":
            return not self.defined(claim.args[0], point)
        values = self.values(claim.args, point)
        if values is None:
            return False
        match claim.op:
            case "eq" | "becomes":
                return _equal(*values)
            case "member":
                return any(_equal(values[0], option) for option in values[1:])
            case "integer":
                return whole(values[0])
        return sign(subtract(*values)) in {"ne": (-1, 1), "lt": (-1,), "le": (-1, 0)}[claim.op]

    def all_true(self, parts):
        doubt = None
        for claim, point in parts:
            try:
                if not self.truth(claim, point):
                    return False
            except Inconclusive as error:
                doubt = error
        if doubt:
            raise doubt
        return True

    def defined(self, term, point):
        return self.values([term], point) is not None

    def values(self, terms, point):
        """Every term's value, or None if one is undefined, whatever the others may be."""
        try:
            return self.each(terms, point)
        except Undefined:
            return None

    def each(self, terms, point):
        found, doubt = [], None
        for term in terms:
            try:
                found.append(self.value(term, point))
            except Inconclusive as error:
                doubt = error
        if doubt:
            raise doubt
        return found

    def value(self, term, point):
        if term.op == "num":
            return Fraction(term.value)
        if term.op == "sym":
            return point[term.value]
        key = (analysis.mp.dps, *[point[name] for name in term.free])
        known = self.last.get(term)
        if known and all(
            old is new or (type(old) is int and old == new) for old, new in zip(known[0], key, strict=True)
        ):
            return known[1]
        self.budget -= 1
        if self.budget < 0:
            raise Inconclusive("too much work")
        result = self.compute(term, point)
        self.last[term] = key, result
        return result

    def compute(self, term, point):
        if term.op in OPERATIONS:
            return OPERATIONS[term.op](*self.each(term.args, point))
        if term.op == "data":
            indices = self.each(term.args, point)
            require(all(map(whole, indices)), "an index that is not an integer")
            return point[term.value + "[]"](*map(int, indices))
        if term.op == "call":
            return point[term.value + "()"](*self.each(term.args, point))
        require(term.op != "oo", "infinity is no number")

        def body(x):
            return self.value(term.args[0], {**point, term.value: x})

        outer = term.args[1:]
        ends = [_infinity(end) * float("inf") if _infinity(end) else self.value(end, point) for end in outer]
        match term.op:
            case "Sum" | "Product":
                return self.accumulate(term.op, body, *ends)
            case "Integral":
                return self.integral(body, *ends, self.breaks(term, point))
            case "Derivative":
                return analysis.derivative(body, *ends)
        if isinstance(ends[0], float):
            return analysis.limit(lambda n: body(n if ends[0] > 0 else -n))
        try:
            sides = [analysis.limit(lambda n, side=side: body(add(ends[0], side / n))) for side in (ONE, -ONE)]
        except Undefined as error:
            if "limit" in str(error):
                raise
            raise Inconclusive("a limit at the edge of a domain") from None
        return analysis.same_limit(*sides)

    def accumulate(self, op, body, low, high):
        finite = [end for end in (low, high) if not isinstance(end, float)]
        require(all(map(whole, finite)), "a bound that is not an integer")
        if len(finite) == 2:
            require(high >= low - 1, "a range that runs backwards")
            if high - low > self.budget:
                raise Inconclusive("a long range")
            values = [body(Fraction(k)) for k in range(int(low), int(high) + 1)]
            return reduce(add, values, ZERO) if op == "Sum" else reduce(multiply, values, ONE)
        require(low != float("inf") and high != -float("inf"), "a range that runs backwards")
        if op == "Product":
            if not exact(low):
                raise Inconclusive("a product from minus infinity")
            return _infinite_product(lambda k: body(low + k))
        if not finite:
            return add(analysis.series(body), analysis.series(lambda k: body(-1 - k)))
        return analysis.series((lambda k: body(low + k)) if exact(low) else (lambda k: body(high - k)))

    def breaks(self, integral, point):
        """Where the integrand may have a pole, a kink or a peak: the small rational zeros of its parts."""
        found, parts = set(), [integral.args[0]]
        while parts:
            part = parts.pop()
            if integral.value not in part.free or part.op in ("Sum", "Product", "Integral", "Limit", "Derivative"):
                continue
            parts += part.args
            if part.op in ("add", "sym") and part.ops <= {"add", "neg", "mul", "div", "pow", "num", "sym", "data"}:
                try:
                    one, two = (self.value(part, {**point, integral.value: Fraction(x)}) for x in (1, 2))
                    roots = [1 - one / (two - one)] if exact(one) and exact(two) and one != two else []
                    for x in (*roots, ONE, -ONE):
                        if (at := self.value(part, {**point, integral.value: x})) == 0 and exact(at):
                            found.add(x)
                except (Undefined, Inconclusive):
                    continue
        return sorted(found)

    def integral(self, body, low, high, breaks):
        if not all(exact(end) or isinstance(end, float) for end in (low, high)):
            if any(isinstance(end, float) for end in (low, high)):
                raise Inconclusive("an inexact bound")
            width = subtract(high, low)
            return multiply(width, self.integral(lambda x: body(add(low, multiply(width, x))), ZERO, ONE, []))
        if low == high:
            if exact(low) and _has_value(body, low):
                return ZERO
            raise Inconclusive("an integral over one point, at which there is no value")
        if low > high:
            return -self.integral(body, high, low, breaks)
        inside = [x for x in breaks if low < x < high] or ([] if exact(low) or exact(high) else [ZERO])
        return reduce(add, [_piece(body, *piece) for piece in pairwise([low, *inside, high])])


def _infinite_product(factor):
    """The limit of the partial products, which may be zero."""
    first = reduce(multiply, [factor(Fraction(k)) for k in range(24)])
    far = factor(Fraction(analysis.FAR[0]))
    if exact(first) and not first:
        return ZERO
    try:
        return multiply(first, exp(analysis.series(lambda k: log(factor(k + 24)))))
    except Undefined as error:
        if "log" in str(error) or sign(far) <= 0:
            raise Inconclusive("a product whose factors change sign") from None
        require(sign(subtract(far, ONE)) < 0, "the product diverges")
        return ZERO


def _has_value(body, x):
    try:
        body(x)
    except Undefined:
        return False
    return True


def _piece(body, low, high):
    if not exact(high):
        return analysis.half_line(lambda u: body(low + u))
    if not exact(low):
        return analysis.half_line(lambda u: body(high - u))
    width = high - low
    return analysis.half_line(lambda u: multiply(body(low + width * u / (1 + u)), width / (1 + u) ** 2))
