"""Real numbers for the independent evaluator: a Fraction for as long as it can be, and then an mpmath interval."""

import math
import operator
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce

from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext

mp, iv = MPContext(), MPIntervalContext()
ZERO, ONE = Fraction(0), Fraction(1)
EXACT_STEPS = 300  # factors in the longest factorial that is kept exact


class Undefined(Exception):
    """The term has no finite real value here."""


class Inconclusive(Exception):
    """The numerical method could not tell."""


@contextmanager
def digits(count):
    before = mp.dps
    mp.dps = iv.dps = count
    try:
        yield
    finally:
        mp.dps = iv.dps = before


def require(condition, why):
    if not condition:
        raise Undefined(why)


def exact(x):
    return type(x) is Fraction


def interval(x):
    return iv.mpf(x.numerator) / x.denominator if exact(x) else x


def ends(x):
    return tuple(map(mp.make_mpf, interval(x)._mpi_))


def middle(x):
    return mp.mpf(x.numerator) / x.denominator if exact(x) else sum(ends(x)) / 2


def radius(x):
    return mp.zero if exact(x) else (ends(x)[1] - ends(x)[0]) / 2


def about(value, error):
    error = abs(error) + abs(value) * mp.eps * 64
    return iv.mpf([value - error, value + error])


def sign(x):
    if exact(x):
        return (x > 0) - (x < 0)
    low, high = ends(x)
    if low > 0 or high < 0:
        return 1 if low > 0 else -1
    raise Inconclusive("a sign")


def whole(x):
    if exact(x):
        return x.denominator == 1
    low, high = ends(x)
    if abs(high) > 1e300 or mp.floor(high) >= low:
        raise Inconclusive("whether a number is an integer")
    return False


def _mixed(operation):
    return lambda x, y: operation(x, y) if exact(x) and exact(y) else operation(interval(x), interval(y))


add, subtract, _multiply = _mixed(operator.add), _mixed(operator.sub), _mixed(operator.mul)


def multiply(x, y):
    if (exact(x) and not x) or (exact(y) and not y):
        return ZERO
    product = _multiply(x, y)
    return interval(product) if exact(product) and _bits(product) > 20_000 else product


def _bits(x):
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def divide(x, y):
    require(sign(y), "division by zero")
    return multiply(x, 1 / y)


def exp(x):
    if exact(x) and not x:
        return ONE
    low, high = ends(x)
    if high < -1e200:
        return iv.mpf([0, mp.mpf(2) ** -(10**200)])
    if high > 1e200 or low < -1e201:
        raise Inconclusive("a huge exponential")
    return iv.exp(interval(x))


def log(x):
    require(sign(x) > 0, "log of a number that is not positive")
    return ZERO if exact(x) and x == 1 else iv.log(interval(x))


def _root(number, order):
    root = math.isqrt(number) if order == 2 else round(number ** (1 / order)) if number < 2**50 else 0
    return root if root**order == number else None


def power(x, y):
    if exact(y) and y.denominator == 1:
        require(y >= 0 or sign(x), "division by zero")
        if y == 0 or (exact(x) and x in (0, 1, -1)):
            return ONE if y == 0 else x ** (2 - y.numerator % 2)
        if abs(y) < 2000:
            return x**y.numerator if exact(x) and _bits(x) * abs(y) < 20_000 else interval(x) ** y.numerator
        size = exp(multiply(y, log(abs(x))))
        return -size if sign(x) < 0 and y.numerator % 2 else size
    if sign(x) == 0:
        require(sign(y) > 0, "division by zero")
        return ZERO
    require(sign(x) > 0 or whole(y), "a negative base with an exponent that is not an integer")
    if exact(x) and exact(y) and y.denominator < 7:
        top, bottom = _root(x.numerator, y.denominator), _root(x.denominator, y.denominator)
        if top and bottom:
            return power(Fraction(top, bottom), Fraction(y.numerator))
    return exp(multiply(y, log(x)))


def is_pole(x):
    return (x <= 0 if exact(x) else ends(x)[0] <= 0) and whole(x)


def _smooth(function, x):
    """A function over a narrow interval that holds none of its poles."""
    low, high = ends(x)
    if max(-low, high) > 1e100 or high - low > 1e-3:
        raise Inconclusive("a huge or vague argument")
    try:
        first = function(low)
        last = first if high == low else function(high)
    except (ValueError, ZeroDivisionError):
        raise Inconclusive("too near a pole") from None
    return about((first + last) / 2, 2 * (last - first))


def gamma(x):
    require(not is_pole(x), "a pole of gamma")
    if exact(x) and x.denominator == 1 and x < EXACT_STEPS:
        return Fraction(math.factorial(x.numerator - 1))
    return _smooth(mp.gamma, x)


def _counts(k):
    return whole(k) and k >= 0


def rising(x, k):
    if not _counts(k):
        return divide(gamma(add(x, k)), gamma(x))
    if k < EXACT_STEPS:
        return reduce(multiply, (add(x, Fraction(j)) for j in range(k.numerator)), ONE)
    if not is_pole(x):
        return divide(gamma(add(x, k)), gamma(x))
    return ZERO if x + k > 0 else multiply(power(-ONE, k), rising(1 - x - k, k))


def falling(x, k):
    return rising(add(subtract(x, k), ONE), k)


def binomial(x, k):
    return ZERO if whole(k) and k < 0 else divide(falling(x, k), gamma(add(k, ONE)))


def polygamma(order, x):
    if not _counts(order) or order > 20 or ends(x)[0] < -1000:
        raise Inconclusive("this polygamma")
    require(not is_pole(x), "a pole of digamma")
    return _smooth(lambda point: mp.psi(order.numerator, point), x)


def harmonic(x):
    if exact(x) and x.denominator == 1 and 0 <= x < EXACT_STEPS:
        return sum((Fraction(1, j) for j in range(1, x.numerator + 1)), ZERO)
    return polygamma(ZERO, add(x, ONE)) + iv.euler


def _odd(function):
    return lambda x: ZERO if exact(x) and not x else _smooth(function, x)


OPERATIONS = {
    "add": lambda *terms: reduce(add, terms, ZERO),
    "mul": lambda *factors: reduce(multiply, factors, ONE),
    "neg": operator.neg,
    "div": divide,
    "pow": power,
    "pi": lambda: +iv.pi,
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "exp": exp,
    "log": log,
    "Abs": abs,
    "erf": _odd(mp.erf),
    "atan": _odd(mp.atan),
    "gamma": gamma,
    "rgamma": lambda x: ZERO if is_pole(x) else divide(ONE, gamma(x)),
    "factorial": lambda x: gamma(add(x, ONE)),
    "beta": lambda a, b: divide(multiply(gamma(a), gamma(b)), gamma(add(a, b))),
    "binomial": binomial,
    "rf": rising,
    "ff": falling,
    "digamma": lambda x: polygamma(ZERO, x),
    "polygamma": polygamma,
    "harmonic": harmonic,
}
