"""`check` on a folder of documents, in one process: reading, proving and refuting, all together. The folder is the
one that the environment variable `SYMBAYES_DOCUMENTS` names, or else the derivations in `tests/notes`.

SymPy only parses: its `parse_latex` is timed on 40 evenly spaced sides of the steps, as symbayes prints them, and
that time is scaled to the number of sides that were read. The last rows check one document, and the same document
ten times as long.
"""

import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import symbayes as sb
from benchmarks.timing import Row, cpu_seconds
from symbayes.kernel.terms import Term
from symbayes.notes.steps import Report
from symbayes.syntax.latex import latex
from symbayes.syntax.tex.calls import legible

TITLE = "Checking documents"
NOTES = Path(__file__).parent.parent / "tests" / "notes"


def timed(path: Path) -> tuple[float, Report]:
    reports: list[Report] = []
    return cpu_seconds(lambda: reports.append(sb.check(path))), reports[-1]


def parsing_seconds(sides: Sequence[Term]) -> float | None:
    try:
        from sympy.parsing.latex import LaTeXParsingError, parse_latex

        parse_latex("x")
    except ImportError:
        return None
    sample = [latex(legible(side)) for side in sides[:: max(len(sides) // 40, 1)][:40]]

    def parse() -> None:
        for source in sample:
            with suppress(LaTeXParsingError, TypeError, ValueError, AttributeError):
                parse_latex(source)

    return cpu_seconds(parse) * len(sides) / len(sample)


def run(quick: bool) -> Iterable[Row]:
    folder = Path(os.environ.get("SYMBAYES_DOCUMENTS", NOTES))
    sb.check(NOTES / "labelled" / "beta_mean.tex")  # imports are timed apart
    seconds, report = timed(folder)
    sides = [
        side
        for document in report.documents
        for side in dict.fromkeys(s for step in document.steps for s in step.sides)
    ]
    work = f"{len(report.documents)} files, {len(sides)} distinct sides"
    yield Row(work, seconds, None if quick else parsing_seconds(sides), note=report.summary)

    text = "\n".join(
        path.read_text() for path in sorted((NOTES / "labelled").glob("*.md")) if path.read_text()[0] == "#"
    )
    with tempfile.TemporaryDirectory() as scratch:
        path, counts = Path(scratch) / "long.md", []
        for copies in (1, 10):
            path.write_text((text + "\n") * copies)
            seconds, report = timed(path)
            counts.append(report.counts["refuted"])
            yield Row(f"one document of {len(report.steps)} steps", seconds, note=report.summary)
    if counts[1] != 10 * counts[0]:
        raise RuntimeError(f"ten copies of {counts[0]} refuted steps gave {counts[1]}")
