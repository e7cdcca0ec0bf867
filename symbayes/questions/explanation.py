"""The sentence that goes with a verdict on a claim."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from symbayes.kernel.build import eq
from symbayes.kernel.terms import BINDERS, Term, Text, num, sym
from symbayes.kernel.theorem import Theorem
from symbayes.questions.counterexample import Counterexample

_ROUTINE = (
    "algebra",
    "simplify",
    "linearity",
    "take ",
    "shift",
    "write the",
    "the induction hypothesis",
    "the empty",
    "the terms",
)


def listed(items: Sequence[str | Term]) -> Text:
    joints = [*[", "] * (len(items) - 2), " and "]
    return tuple(
        part
        for item, joint in zip(items, [*joints[: len(items) - 1], ""], strict=True)
        for part in (item, joint)
        if part
    )


def method(*theorems: Theorem) -> Text:
    """The main reasons in a proof, in the order of their use."""
    labels: dict[str, None] = {}
    stack = list(theorems)
    while stack:
        step = stack.pop()
        if step.label:
            labels[step.label] = None
        if step.rule != "telescope":
            stack += [part for part in reversed(step.inputs) if isinstance(part, Theorem)]
    main = (
        [label for label in labels if not label.startswith(_ROUTINE)] or list(labels) or ["the two sides are the same"]
    )
    return ("Proved: " + "; ".join(main[:4]) + ".",)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {item}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(_value, value)) + "]" if isinstance(value, list) else str(value)


def at(witness: dict[str, Any]) -> Text:
    """'At a = 1 and b = 2, ', or nothing if there are no names."""
    parts = [
        eq(sym(name), num(value)) if isinstance(value, Fraction) else f"{name} = {_value(value)}"
        for name, value in witness.items()
    ]
    return ("At ", *listed(parts), ", ") if parts else ()


def failure(found: Counterexample) -> Text:
    place = at(found.witness)
    if found.culprit is not None:
        diverges = (
            found.culprit.op in BINDERS and len(found.theorem.inputs) > 2 and found.theorem.inputs[2].rule == "diverges"
        )
        return (
            *place,
            found.culprit,
            (" diverges." if found.culprit.op in ("Sum", "Integral") else " does not exist.")
            if diverges
            else " is undefined.",
        )
    if len(found.values) != 2:
        return (*place, "the claim is false." if place else "The claim is false.")
    left, right = (
        num(Fraction(text)) if len(text) < 60 and set(text) <= set("-/0123456789") else text for text in found.values
    )
    claim = found.theorem.left
    if claim.op != "eq":  # its sides may have been written the other way round
        failed = found.relation.op
        sign = {"lt": " is not less than ", "le": " is greater than ", "ne": " equals "}.get(failed, " differs from ")
        return (*place, "the claim fails: " if place else "The claim fails: ", left, sign, right, ".")
    return (*place, "the left side is " if place else "The left side is ", left, " and the right side is ", right, ".")
