"""What a command hands back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbayes.questions.verdict import Verdict
    from symbayes.render.document import Block

BAD_INPUT = 2
EXIT = {"proved": 0, "refuted": 1, "undecided": 3}


class Report(NamedTuple):
    """A command's result. A `Verdict` among the blocks or in the data is written out in full."""

    status: int  # the exit status
    blocks: Sequence[Block]
    data: Mapping[str, Any] | Verdict  # for --format json; it may hold terms, fractions and SymPy expressions
    title: str = ""  # heads a whole document: a file, or an HTML page
    certified: Verdict | Sequence[Verdict] | None = None  # what --certificate saves
    plot: Callable[[], Figure] | None = None  # what --plot draws: see render/plots.py

    @classmethod
    def of(cls, verdict: Verdict) -> Report:
        return cls(EXIT[verdict.status], [verdict], verdict, certified=verdict)
