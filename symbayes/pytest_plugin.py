"""The pytest plugin: it collects exercises and documents, and explains a failed verdict.

pytest loads it in every run, so it imports the rest of symbayes only once a test needs it.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from symbayes.discovery import holds_exercises

if TYPE_CHECKING:
    from symbayes.exercises import Exercise

PACKAGE = Path(__file__).parent


def pytest_addoption(parser: pytest.Parser) -> None:
    group, about = parser.getgroup("symbayes"), "check the steps in LaTeX and Markdown documents"
    group.addoption("--symbayes-documents", action="store_true", help=about)
    group.addoption("--symbayes-strict", action="store_true", help="also fail a document with an undecided step")
    parser.addini("symbayes_documents", about, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    if file_path.suffix == ".py":
        # pytest itself collects a file that is named on its command line, or named as a test file.
        taken = parent.session.isinitpath(file_path) or any(map(file_path.match, config.getini("python_files")))
        return None if taken or not holds_exercises(file_path) else pytest.Module.from_parent(parent, path=file_path)
    if config.option.symbayes_documents or config.option.symbayes_strict or config.getini("symbayes_documents"):
        from symbayes.notes import SUFFIXES

        if file_path.suffix.lower() in SUFFIXES:
            return Document.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, name: str, obj: object) -> Any:
    exercises = sys.modules.get("symbayes.exercises")
    if exercises is None or type(obj) is not exercises.Exercise:
        return None
    found: Any = obj
    if found.function.__module__ != collector.module.__name__:  # imported from another file, which runs it
        return []
    return ExerciseItem.from_parent(collector, name=found.name, exercise=found)


class ExerciseItem(pytest.Item):
    def __init__(self, *, exercise: Exercise, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.exercise = exercise

    def runtest(self) -> None:
        surprises = self.exercise.solve().surprises
        if surprises:
            reports = [
                f"expected {expected}, but it is {verdict.status}\n\n{verdict.text()}"
                for verdict, expected in surprises
            ]
            pytest.fail("\n".join(reports), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if excinfo.typename == "InputError" and all(entry.path != self.path for entry in excinfo.traceback):
            return f"{self.path.name}: {excinfo.value}"  # no line of the exercise is at fault
        excinfo.traceback = excinfo.traceback.cut(path=self.path)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.exercise.function.__code__.co_firstlineno - 1, self.exercise.title


class Document(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield DocumentItem.from_parent(self, name="steps")


class DocumentItem(pytest.Item):
    def runtest(self) -> None:
        import symbayes

        try:
            report = symbayes.check(self.path)
        except symbayes.InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        failing = ("refuted", "undecided") if self.config.option.symbayes_strict else ("refuted",)
        if faults := [str(step) for step in report.steps if step.status in failing]:
            pytest.fail("\n".join([*faults, report.summary]), pytrace=False)
        if not any(step.status == "proved" for step in report.steps):
            pytest.skip(f"no step was decided in {self.path.name}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    failure, errors = call.excinfo, sys.modules.get("symbayes.kernel.errors")
    if failure is None or errors is None:
        return (yield)
    if isinstance(failure.value, errors.InputError) and not item.config.option.fulltrace:
        _end_at_the_caller(failure)
    report = yield
    add_section = getattr(report.longrepr, "addsection", None)
    if add_section and isinstance(failure.value, AssertionError | ValueError):
        for verdict in _asserted(failure):
            add_section("symbayes", verdict.text().rstrip())
    return report


def _end_at_the_caller(failure: pytest.ExceptionInfo[BaseException]) -> None:
    """Bad input is the caller's mistake, so our own frames tell them nothing."""
    entry, caller = failure.value.__traceback__, None
    while entry:
        caller = caller if _is_ours(Path(entry.tb_frame.f_code.co_filename)) else entry
        entry = entry.tb_next
    if caller:
        caller.tb_next = None
    failure.traceback = failure.traceback.filter(lambda entry: not _is_ours(Path(entry.path)))
    failure.value.__cause__, failure.value.__suppress_context__ = None, True


def _is_ours(file: Path) -> bool:
    return file.is_relative_to(PACKAGE) and not file.is_relative_to(PACKAGE / "proofs")


def _asserted(failure: pytest.ExceptionInfo[BaseException]) -> list[Any]:
    """The verdicts in the statement that failed. pytest cuts their reprs short, and with them the witness."""
    verdicts = sys.modules.get("symbayes.questions.verdict")
    frames = [entry for entry in failure.traceback if not _is_ours(Path(entry.path))]
    if verdicts is None or not frames or frames[-1].frame.code.fullsource is None:
        return []
    names = re.findall(r"\w+", str(frames[-1].statement))
    values = [value for name, value in frames[-1].locals.items() if name in names or name.startswith("@py_assert")]
    return list(dict.fromkeys(value for value in values if isinstance(value, verdicts.Verdict)))
