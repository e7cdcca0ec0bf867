"""Check each step of the derivations in LaTeX and Markdown files, notebooks, and folders of these.

examples:
  symbayes check homework.tex
  symbayes check notes/ --assume "a > 0, b > 0" --all
  symbayes check lecture.md -o lecture.html
"""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from symbayes.cli.progress import progress
from symbayes.cli.report import Report
from symbayes.kernel.errors import InputError
from symbayes.notes.check import check
from symbayes.notes.steps import Checked, Step, readable
from symbayes.render.document import Block, Box, Code, Heading, Inline, Paragraph, Source, Status, Tex

OPTIONS = ("assume", "timeout", "detail")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("--all", action="store_true", help="list proved steps and definitions too")
    parser.add_argument("-q", "--quiet", action="store_true", help="list refuted steps only")
    parser.add_argument("--strict", action="store_true", help="exit with status 3 if any step is undecided")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: one a core)")


def run(args: Namespace) -> Report:
    if args.jobs < 1:
        raise InputError("--jobs must be at least 1")
    with progress() as show:
        report = check(args.paths, args.assume, args.timeout, jobs=args.jobs, progress=show)
    blocks: list[Block] = [Paragraph([Status("refuted", "error"), f": {error}"]) for error in report.errors]
    blocks += [Paragraph([Status("undecided", "warning"), f": {warning}"]) for warning in report.warnings]
    summary = Paragraph(report.summary)
    if args.format == "html":
        slips = [Paragraph(_headline(step)) for step in report.refuted]
        blocks = [summary, *blocks, *slips, *(block for document in report.documents for block in _in_place(document))]
    elif args.format != "json":
        hidden = () if args.all or args.detail else ("proved", "definition", *("undecided", "skipped") * args.quiet)
        steps = sorted(
            (step for step in report.steps if step.status not in hidden), key=lambda step: step.status == "refuted"
        )
        blocks += [*(_box(step, args.detail) for step in steps), summary]
    steps_data = [step.data() for step in report.steps]
    data = {"steps": steps_data, "counts": report.counts, "errors": report.errors, "warnings": report.warnings}
    return Report(report.exit_status(args.strict), blocks, data, "Steps in " + ", ".join(map(str, args.paths[:3])))


def _headline(step: Step, file: str = "") -> list[Inline]:
    """Under the heading of its own file, a step needs only its line."""
    return [
        Code(step.place.replace(f"{file}:", "line ", 1) if step.file == file else step.place),
        ": ",
        Status(step.status),
        ": ",
        *readable(step.why),
    ]


def _box(step: Step, proofs: bool, file: str = "") -> Box:
    inside: list[Block] = []
    if step.status == "refuted":
        inside = [
            Paragraph(readable((name, side))) for name, side in zip(("left: ", "right: "), step.sides, strict=True)
        ]
        inside += [Paragraph(readable(step.hint))] if step.hint else []
    elif proofs and step.claim is not None and "call" not in step.claim.ops:
        inside = [step.verdict()]
    return Box(step.status, _headline(step, file), inside, folded=step.status == "proved")


def _plain(prose: str) -> str:
    """The author's words, without the preamble and the commands that only style them."""
    prose = re.sub(r"\\(documentclass|begin|end|label|[vh]space)\*?(\[[^]\n]*\])?\{[^}\n]*\}", " ", prose)
    return re.sub(r"\\(text..|emph|item|pause|maketitle|noindent|paragraph)\b|^\*(?=\{)|(?<!\\)[{}]|\*\*", "", prose)


def _in_place(document: Checked) -> Iterator[Block]:
    """The author's own text and formulas, with the steps of each formula under it."""
    steps = defaultdict(list)
    for step in document.steps:
        steps[step.passage].append(_box(step, True, document.file))
    yield Heading([Code(document.file)])
    words: list[Inline] = []
    waiting: list[Block] = []
    for at, (kind, text) in enumerate([*document.pieces, ("end", "")]):
        if kind == "prose" and at and document.pieces[at - 1].kind == "heading":
            title, _, text = text.partition("\n")
            if title := _plain(title).strip("# "):
                yield Heading(title, 2)
        parts = re.split(r"\n\s*\n", _plain(text)) if kind == "prose" else [""]
        words.append(Tex(text) if kind == "inline" else re.sub(r"\s+", " ", parts[0]))
        waiting += steps[at]
        for part in parts[1:] or [""] * (kind not in ("prose", "inline")):
            if any(not isinstance(word, str) or word.strip() for word in words):
                yield Paragraph(words)
            if kind in ("display", "unclosed"):
                yield Paragraph([Tex(text.replace(r"\pause", ""))]) if kind == "display" else Source(text)
            yield from waiting
            words, waiting = [re.sub(r"\s+", " ", part)], []
