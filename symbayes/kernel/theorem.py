"""Theorems, and the register of the rules that can make one."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import Term, make

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

Inputs = ParamSpec("Inputs")


class Theorem:
    """`claim` holds at every point of `context`, by `rule` from `inputs` (terms, numbers and earlier theorems).

    A claim is a proposition, which includes that its terms are defined, or one of two judgements:

    - `becomes(l, r)`: wherever r is defined, l is defined and equal to it. Such steps chain with no side
      conditions, and definedness is checked once, at the chain's end.
    - `undefined(t)`: t has no value.
    - `fails(p)`: there is a point of the context at which p does not hold.

    `label` is the reason that a derivation prints beside the step. It has no logical force.
    """

    __slots__ = ("context", "claim", "rule", "inputs", "label")
    context: Context
    claim: Term
    rule: str
    inputs: tuple[Any, ...]
    label: str

    def __init__(self) -> None:
        raise TypeError("only a rule of the kernel makes a theorem")

    @property
    def left(self) -> Term:
        return self.claim.args[0]

    @property
    def right(self) -> Term:
        return self.claim.args[1]

    def because(self, label: str) -> Theorem:
        return _theorem(self.context, self.claim, self.rule, self.inputs, label)


RULES: dict[str, Callable[..., Theorem]] = {}


def _theorem(context: Context, claim: Term, name: str, inputs: tuple[Any, ...], label: str) -> Theorem:
    theorem = object.__new__(Theorem)
    theorem.context, theorem.claim, theorem.rule, theorem.inputs, theorem.label = context, claim, name, inputs, label
    return theorem


def rule(check: Callable[Concatenate[Context, Inputs], Term]) -> Callable[Concatenate[Context, Inputs], Theorem]:
    """Turn a function that checks its inputs and returns a claim into a rule that returns the theorem."""

    @wraps(check)
    def checked(context: Context, /, *inputs: Any, **_: Any) -> Theorem:
        context.ring.tick()
        return _theorem(context, check(context, *inputs, **_), check.__name__, inputs, "")

    RULES[check.__name__] = checked
    return checked


def becomes(left: Term, right: Term) -> Term:
    return make("becomes", (left, right))


def require(condition: object, *why: str | Term) -> None:
    if not condition:
        raise Unproved(*why)


def premise(context: Context, theorem: Theorem, op: str | None = None) -> Term:
    """The claim of an earlier theorem, once it is known to hold throughout `context`."""
    require(context.extends(theorem.context), "a premise rests on other assumptions")
    require(theorem.claim.op == op if op else theorem.claim.op != "fails", "a premise is of the wrong kind")
    return theorem.claim
