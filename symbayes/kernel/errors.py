"""The ways in which a call can fail."""

from __future__ import annotations

from symbayes.kernel.terms import Term, Text


class InputError(ValueError):
    """Input that cannot be read or makes no sense. The message names the cause and the place."""


class Unproved(Exception):
    """A step was not shown to hold. That never means that it is false.

    `condition` is the proposition that was missing, if there is one: provers turn it into a case split,
    a witness or a proviso.
    """

    def __init__(self, *why: str | Term, condition: Term | None = None) -> None:
        self.why: Text = why
        self.condition = condition


class TooLarge(Unproved):
    """A computation would pass a limit of size, and was not started."""


class OutOfTime(Exception):
    """The question's time limit has passed."""
