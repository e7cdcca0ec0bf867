"""Sets of signs, as bit masks, and their arithmetic."""

from __future__ import annotations

from flint import fmpq

from symbayes.kernel.signs.linear import Range
from symbayes.kernel.terms import Number

NEGATIVE, NULL, POSITIVE = 1, 2, 4
ANY, NONZERO, NONNEGATIVE, NONPOSITIVE = 7, 5, 6, 3
WANTED = {"lt": POSITIVE, "le": NONNEGATIVE, "ne": NONZERO, "eq": NULL}  # of right - left


def flipped(signs: int) -> int:
    return signs & NULL | (signs & 1) << 2 | signs >> 2


def of_number(value: Number | fmpq) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


def of_product(left: int, right: int) -> int:
    return (right if left & POSITIVE else 0) | (flipped(right) if left & NEGATIVE else 0) | left & NULL


def of_sum(left: int, right: int) -> int:
    either = left | right
    return ANY if either & NONZERO == NONZERO else either & NONZERO | left & right & NULL


def of_power(signs: int, count: int) -> int:
    if count <= 0:
        signs = signs & NONZERO or NONZERO if count else POSITIVE
    return signs if count % 2 else signs & NULL | (POSITIVE if signs & NONZERO else 0)


def of_range(found: Range, offset: Number = 0) -> int:
    signs = ANY
    if found.low is not None and (low := found.low + offset) >= 0:
        signs &= POSITIVE if low or found.low_strict else NONNEGATIVE
    if found.high is not None and (high := found.high + offset) <= 0:
        signs &= NEGATIVE if high or found.high_strict else NONPOSITIVE
    return 0 if found.empty else signs


def settled(signs: int) -> bool:
    return signs & (signs - 1) == 0
