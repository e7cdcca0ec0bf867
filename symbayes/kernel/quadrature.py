"""A rigorous enclosure of an integral over a finite range, by FLINT's quadrature on complex balls."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

from flint import acb, fmpq

from symbayes.kernel.errors import OutOfTime, Unproved
from symbayes.kernel.terms import Term

_OPS = frozenset({"sym", "add", "mul", "neg", "div", "pow", "sqrt", "exp", "log", "erf", "gamma"})
_EVALUATIONS = 3_000


def enclose(integral: Term, value: Callable[[Term], Any], tick: Callable[[], None]) -> Any:
    """A ball around the integral; not finite unless the integrand is analytic, so real and defined, on the range."""
    name, constants = integral.value, dict[Term, Any]()

    def prepare(term: Term) -> None:
        if name not in term.free:
            constants[term] = value(term)
        elif term.op not in _OPS:
            raise Unproved(integral, " has no value without a theorem.")
        else:
            for arg in term.args:
                prepare(arg)

    def at(term: Term, x: Any) -> Any:
        if term in constants:
            return acb(constants[term])
        args = [at(arg, x) for arg in term.args]
        if not all(arg.is_finite() for arg in args):
            return acb("nan")
        match term.op:
            case "sym":
                return x
            case "add" | "mul":
                return reduce(add if term.op == "add" else mul, args)
            case "neg":
                return -args[0]
            case "div":
                return args[0] / args[1]
            case "pow":
                count: Any = constants.get(term.args[1])
                whole = type(count) is fmpq and count.q == 1
                return args[0] ** int(count.p) if whole else (args[1] * args[0].log(analytic=True)).exp()
            case "sqrt" | "log":  # these give nan on the cut, where the real function is undefined
                return getattr(args[0], term.op)(analytic=True)
        return getattr(args[0], term.op)()

    def integrand(x: Any, _: bool) -> Any:
        try:
            tick()
        except OutOfTime:  # an exception may not pass through FLINT
            return acb("nan")
        return at(integral.args[0], x)

    prepare(integral.args[0])
    low, high = (acb(value(end)) for end in integral.args[1:])
    ball = acb.integral(integrand, low, high, eval_limit=_EVALUATIONS).real
    tick()
    return ball
