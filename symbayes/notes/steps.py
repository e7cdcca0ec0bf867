"""What a check gives back: each step with its status, and the report on all of them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from symbayes.kernel.terms import Term, Text
from symbayes.syntax.tex.calls import legible
from symbayes.syntax.text import sentence, show, show_conditions

if TYPE_CHECKING:
    from symbayes.questions.verdict import Verdict

Status = Literal["proved", "refuted", "undecided", "skipped", "definition"]
STATUSES: tuple[Status, ...] = ("proved", "refuted", "undecided", "skipped", "definition")


def readable(text: Text) -> Text:
    """Terms as they were written. One with a name that cannot be typeset becomes plain words."""

    def shown(term: Term) -> str | Term:
        return term if all(re.fullmatch(r"\w+'*(\[\]|\(\))?", name) for name in term.free) else show(term)

    return tuple(shown(legible(part)) if isinstance(part, Term) else part for part in text)


@dataclass(frozen=True, repr=False)
class Step:
    """One relation sign in a document."""

    status: Status
    why: Text
    file: str = ""
    line: int = 0  # of the sign
    cell: int | None = None  # in a notebook
    relation: str = "="
    sides: tuple[Term, ...] = ()  # as they were read
    claim: Term | None = None  # what was proved, with the definitions in place
    conditions: tuple[Term, ...] = ()
    witness: Mapping[str, Any] | None = None
    hint: Text = ()  # for a refuted step: what would make it right
    passage: int = 0

    @property
    def reason(self) -> str:
        return sentence(readable(self.why))

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" + (f" (cell {self.cell})" if self.cell else "")

    def verdict(self) -> Verdict:
        """A proved step's derivation and certificate."""
        from symbayes.questions.claims import prove

        if self.claim is None:
            raise ValueError(f"{self.place}: the step was not proved")
        return prove(self.claim, self.conditions)

    def data(self) -> dict[str, Any]:
        left, right = [show(legible(side)) for side in self.sides] or (None, None)
        return {
            "file": self.file, "line": self.line, **({"cell": self.cell} if self.cell else {}), "status": self.status,
            "reason": self.reason, "relation": self.relation, "left": left, "right": right,
            "conditions": show_conditions(map(legible, self.conditions)), "witness": self.witness,
            "hint": sentence(readable(self.hint)) or None,
        }  # fmt: skip

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.status}: {self.reason}"]
        if self.status == "refuted":
            lines += [
                f"    {name}: {show(legible(side))}" for name, side in zip(("left ", "right"), self.sides, strict=True)
            ]
            lines += [f"    {sentence(readable(self.hint))}"] * bool(self.hint)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<{self.place}: {self.status}: {self.reason}>"


class Piece(NamedTuple):
    """A passage of a document, with its own commands expanded, for a report that shows steps in place."""

    kind: str
    text: str


class Checked(NamedTuple):
    file: str
    steps: Sequence[Step] = ()
    pieces: Sequence[Piece] = ()  # a step's `passage` is an index here
    warnings: Sequence[str] = ()
    error: str = ""  # why the file could not be read at all


@dataclass(frozen=True, repr=False)
class Report:
    """The steps of one or more documents, in order."""

    documents: Sequence[Checked] = field(default_factory=tuple)

    @property
    def steps(self) -> list[Step]:
        return [step for document in self.documents for step in document.steps]

    @property
    def refuted(self) -> list[Step]:
        return [step for step in self.steps if step.status == "refuted"]

    @property
    def errors(self) -> list[str]:
        return [document.error for document in self.documents if document.error]

    @property
    def warnings(self) -> list[str]:
        return [warning for document in self.documents for warning in document.warnings]

    @property
    def counts(self) -> dict[str, int]:
        statuses = [step.status for step in self.steps]
        return {status: statuses.count(status) for status in STATUSES}

    @property
    def summary(self) -> str:
        *counts, (_, defined) = self.counts.items()
        files = len(self.documents) - len(self.errors)
        words = ", ".join(f"{count} {status}" for status, count in counts)
        unread = f"; {len(self.errors)} more could not be read" * bool(self.errors)
        return f"{words}; {defined} definition{'s' * (defined != 1)}; in {files} file{'s' * (files != 1)}{unread}."

    def exit_status(self, strict: bool = False) -> int:
        """1 for a refuted step, 2 for an unread file, 3 if no step was decided or, if `strict`, if any was not."""
        counts = self.counts
        if counts["refuted"] or self.errors:
            return 1 if counts["refuted"] else 2
        return 3 if not counts["proved"] or (strict and counts["undecided"]) else 0

    def __bool__(self) -> bool:
        raise TypeError("a report is neither true nor false: test .refuted, .counts or .exit_status()")

    def __str__(self) -> str:
        return "\n".join([*self.errors, *map(str, self.refuted), self.summary])

    def __repr__(self) -> str:
        return f"<{self.summary}>"
