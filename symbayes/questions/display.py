"""How a model, a table or a law shows itself as mathematics, in a notebook or a document."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symbayes.kernel.terms import Term, Text, make


class Grid(NamedTuple):
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


def given(event: Term, *conditions: Term) -> Term:
    """`event | conditions`, for display only."""
    return make("given", (event, *conditions)) if conditions else event


class Displayed:
    """A base for whatever can `display` itself. The writers are imported only when it is shown."""

    __slots__ = ()

    def display(self) -> Sequence[Text] | Grid:
        """Lines of words and terms, or a table of them. Between two terms, " = ", " ~ " and " | " are mathematics."""
        raise NotImplementedError

    def latex(self) -> str:
        """LaTeX to paste into a document that uses amsmath and amssymb."""
        return self._written("latex")

    def _repr_latex_(self) -> str:
        return self._written("latex")

    def _repr_markdown_(self) -> str:
        return self._written("markdown")

    def _written(self, format: str, detail: bool = False) -> str:
        from symbayes.render.formats import Style, write

        return write([self], format, Style(detail=detail))
