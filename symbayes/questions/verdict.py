"""The answer to a question."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from symbayes.kernel.terms import Term, Text
from symbayes.kernel.theorem import Theorem
from symbayes.questions.display import Displayed

Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Finding:
    """One paragraph of a derivation: a sentence, then a theorem's proof or a definition, if there is one."""

    text: Text
    theorem: Theorem | None = None
    definition: tuple[Term, Term] | None = None  # a name that later lines print in place of its meaning


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Displayed):
    """Proved, refuted or undecided, with the reason, the derivation and the certificate."""

    status: Status
    why: Text
    statement: Text = ()
    conditions: tuple[Term, ...] = ()
    findings: tuple[Finding, ...] = ()
    answer: Any = None  # `value`, before a term is turned into SymPy
    witness: Mapping[str, Any] | None = None
    undefined: bool = False
    provisos: tuple[Term, ...] = ()
    sequences: tuple[tuple[Any, ...], tuple[Any, ...]] | None = None
    symbols: Mapping[str, Any] = field(default_factory=dict)  # the caller's own SymPy symbols, by name
    record: Callable[[], dict[str, Any]] | None = None

    @cached_property
    def reason(self) -> str:
        from symbayes.syntax.text import sentence

        return sentence(self.why)

    @cached_property
    def value(self) -> Any:
        if not isinstance(self.answer, Term):
            return self.answer
        from symbayes.syntax.to_sympy import to_sympy

        return to_sympy(self.answer, self.symbols)

    @property
    def provided(self) -> tuple[str, ...]:
        from symbayes.syntax.text import show

        return tuple(map(show, self.provisos))

    def certificate(self) -> dict[str, Any]:
        """The proof as JSON data, for `recheck`."""
        if self.record is None or self.status == "undecided":
            raise ValueError(f"there is no proof to certify: {self.reason}")
        return self.record()

    def latex(self, detail: bool = False) -> str:
        """The derivation, as LaTeX for a document that uses amsmath and amssymb. `detail` shows more steps."""
        return self._written("latex", detail)

    def markdown(self, detail: bool = False) -> str:
        """The derivation, as Markdown with dollar mathematics."""
        return self._written("markdown", detail)

    def text(self, detail: bool = False) -> str:
        """The derivation, as a terminal shows it."""
        return self._written("text", detail)

    def __bool__(self) -> bool:
        __tracebackhide__ = True
        if self.status == "undecided":
            raise ValueError(f"the verdict is undecided, so neither true nor false (test .status): {self.reason}")
        return self.status == "proved"

    def __repr__(self) -> str:
        return f"<{self.status}: {self.reason}>"
