"""Checking files and folders."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.kernel.terms import Term
from symbayes.notes import SUFFIXES, statements
from symbayes.notes.judge import judge
from symbayes.notes.knowledge import EQUALITIES, Knowledge
from symbayes.notes.links import Link
from symbayes.notes.passages import passages
from symbayes.notes.question import Question
from symbayes.notes.sources import Source
from symbayes.notes.statements import Statement
from symbayes.notes.steps import Checked, Piece, Report, Step
from symbayes.questions.ledger import DEFAULT_TIMEOUT
from symbayes.syntax.inputs import Reader

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_PARALLEL_BYTES = 30_000  # less is done sooner than other processes start


def check(
    paths: Paths,
    assume: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    *,
    jobs: int = 1,
    progress: Callable[[str], None] | None = None,
) -> Report:
    """Check each step in LaTeX and Markdown files, notebooks, and folders of these.

    `assume` holds throughout, and `timeout` is for each step. With `jobs` above 1, files are shared among that many
    processes. If no file can be read, that is an `InputError`; otherwise such files are in the report's `errors`.
    """
    reader = Reader()
    facts = reader.assumptions(assume)
    files = _files([paths] if isinstance(paths, str | os.PathLike) else paths)
    one = partial(_check_file, assume=(*reader.facts, *facts), timeout=timeout)
    if min(jobs, len(files)) > 1 and sum(file.stat().st_size for file in files) > _PARALLEL_BYTES:
        documents = list(_in_parallel(one, files, jobs, progress))
    else:
        documents = [one(file, progress=progress) for file in files]
    if all(document.error for document in documents):
        raise InputError(documents[0].error)
    return Report(documents)


def _in_parallel(
    one: Callable[[Path], Checked], files: Sequence[Path], jobs: int, progress: Callable[[str], None] | None
) -> Iterator[Checked]:
    from multiprocessing import get_context
    from signal import SIG_IGN, SIGINT, signal

    with get_context("spawn").Pool(min(jobs, len(files)), signal, (SIGINT, SIG_IGN)) as pool:
        for count, document in enumerate(pool.imap(one, files), 1):
            if progress:
                progress(f"{count} of {len(files)} files: {document.file}")
            yield document


def _files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path}: only {', '.join(SUFFIXES)} files and folders of them can be checked")
        files = _documents_in(path) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: the folder holds no {', '.join(SUFFIXES)} file")
        for file in files:
            found.setdefault(file.resolve(), file)
    if not found:
        raise InputError("no file was given")
    return _without_inputs(found)


def _documents_in(folder: Path) -> list[Path]:
    files = (file for file in sorted(folder.rglob("*")) if file.suffix.lower() in SUFFIXES and file.is_file())
    return [
        file
        for file in files
        if not any(part[0] == "." or part == "node_modules" for part in file.relative_to(folder).parts)
    ]


def _without_inputs(files: dict[Path, Path]) -> list[Path]:
    """A file that another one inputs is checked as a part of that one."""
    parts: set[Path] = set()
    for file in files if len(files) > 1 else ():
        if file.suffix.lower() == ".tex" and file not in parts and os.access(file, os.R_OK):
            names = re.findall(
                r"(?m)^[^%\n]*?\\(?:input|include|subfile)\{([^}\0]{1,200})\}", file.read_text("utf-8", "replace")
            )
            parts |= {(file.parent / (name.removesuffix(".tex") + ".tex")).resolve() for name in names} - {file}
    return [given for file, given in files.items() if file not in parts]


def _check_file(
    path: Path, assume: Sequence[Term], timeout: float | None, progress: Callable[[str], None] | None = None
) -> Checked:
    source = Source(path)
    try:
        document = statements.read(list(passages(source.tokens(), source.is_tex)), assume)
        knowledge = Knowledge(document)
    except InputError as error:
        return Checked(str(path), error=str(error))
    steps = [
        Step("skipped", (f"It could not be read: {why}.",), *place, passage=at) for at, place, why in document.unread
    ]
    for statement in document.statements:
        if statement.display or _is_calculation(statement):
            if progress:
                progress(str(statement.place))
            steps += _steps(knowledge, statement, timeout)
    steps.sort(key=lambda step: step.passage)
    return Checked(
        str(path), steps, [Piece(passage.kind, passage.text) for passage in document.passages], source.warnings
    )


def _is_calculation(statement: Statement) -> bool:
    """Whether inline mathematics works something out, and does not only name it or set it, as `a = b = 1` does."""
    formulas = [side for side in statement.sides if side.readings and side.readings[0].args]
    return bool(formulas) and len(statement.signs) > 1 and all(sign in EQUALITIES for sign in statement.signs)


def _steps(knowledge: Knowledge, statement: Statement, timeout: float | None) -> Iterator[Step]:
    previous = None
    for index, sign in enumerate(statement.chain.signs):
        link = Link(knowledge, statement, index, None if timeout is None else time.monotonic() + timeout)
        try:
            step = judge(link)
            if (
                previous
                and previous.status == "refuted"
                and step.status in ("refuted", "undecided")
                and _recovers(link)
            ):
                why = f"Its left side has the slip of line {previous.line}, and its right side is right again."
                step = Step("skipped", (why,), sides=step.sides)
        except OutOfTime:
            step = Step("undecided", ("The time limit passed before a proof or a counterexample was found.",))
        except Unproved as failure:
            step = Step("undecided", failure.why)
        except RecursionError:
            step = Step("skipped", ("It is nested too deeply.",))
        if step.status == "refuted":
            knowledge.faulty.add(statement)
        file, line, cell = sign.place
        yield (
            previous := replace(step, file=file, line=line, cell=cell, relation=sign.text, passage=statement.passage)
        )


def _recovers(link: Link) -> bool:
    """Whether the right side follows from the side before the left one."""
    sides = link.statement.sides[link.index - 1], link.sides[1]
    signs = link.statement.signs[link.index - 1 : link.index + 1]
    variables = link.variables[0] if r"\propto" in signs and link.variables else ()
    question = Question(link, [side.readings for side in sides], variables)
    return question.proof() is not None or question.looks_equal
