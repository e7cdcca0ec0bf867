"""Exercises: functions that return verdicts, with the statement that a solutions booklet prints above them."""

from __future__ import annotations

import inspect
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from traceback import extract_tb

from symbayes.discovery import exercise_files
from symbayes.kernel.errors import InputError
from symbayes.questions.verdict import Verdict

Solver = Callable[[], Verdict | Iterable[Verdict | str]]


@dataclass(frozen=True)
class Exercise:
    """A function marked with `@exercise`. Calling it calls the function."""

    title: str
    expect: str | tuple[str, ...]
    function: Solver
    hides: bool = False  # it took the name of an earlier exercise, which would then never be run

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def statement(self) -> str:
        return inspect.getdoc(self.function) or ""

    def __call__(self) -> Verdict | Iterable[Verdict | str]:
        return self.function()

    def solve(self) -> Solution:
        __tracebackhide__ = True
        if self.hides:
            raise InputError(f"two exercises are named {self.function.__name__}, so only the last would be run")
        result = self.function()
        parts = tuple(result) if isinstance(result, Iterable) and not isinstance(result, str) else (result,)
        for part in parts:
            if not isinstance(part, Verdict | str):
                raise InputError(f"{self.name} gave {part!r}: an exercise returns a verdict, or yields several")
        solution = Solution(self, parts)
        if not solution.verdicts:
            raise InputError(f"{self.name} gave no verdict")
        if len(solution.expected) != len(solution.verdicts):
            raise InputError(f"{self.name} expects {len(solution.expected)} verdicts but gave {len(solution.verdicts)}")
        return solution


@dataclass(frozen=True)
class Solution:
    """What an exercise gave: its verdicts, and the remarks between them."""

    exercise: Exercise
    parts: tuple[Verdict | str, ...]

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(part for part in self.parts if isinstance(part, Verdict))

    @property
    def expected(self) -> tuple[str, ...]:
        expect = self.exercise.expect
        return (expect,) * len(self.verdicts) if isinstance(expect, str) else expect

    @property
    def surprises(self) -> list[tuple[Verdict, str]]:
        """Each verdict that did not end as expected, with the status that was expected."""
        pairs = zip(self.verdicts, self.expected, strict=True)
        return [(verdict, expected) for verdict, expected in pairs if verdict.status != expected]


@dataclass(frozen=True)
class Sheet:
    """A file of exercises. The first line of its docstring heads its part of a booklet."""

    file: Path
    about: str
    exercises: tuple[Exercise, ...]

    def solve(self, exercise: Exercise) -> Solution:
        with running(self.file):
            return exercise.solve()


def exercise(title: str, *, expect: str | Sequence[str] = "proved") -> Callable[[Solver], Exercise]:
    """Mark a function that returns a verdict, or yields several, as an exercise.

    Its docstring is the statement, and a string that it yields is a remark between two derivations. In both,
    claim-language text in backticks is typeset. `expect` is the status of every verdict, or one status for each.
    """
    if not isinstance(title, str):
        raise InputError('an exercise needs a title: write @exercise("Its title")')
    for status in [expect] if isinstance(expect, str) else expect:
        if status not in ("proved", "refuted"):
            raise InputError(f'an exercise expects "proved" or "refuted", not {status!r}')

    def mark(function: Solver) -> Exercise:
        earlier = getattr(function, "__globals__", {}).get(getattr(function, "__qualname__", ""))
        hides = isinstance(earlier, Exercise) and earlier.function.__module__ == function.__module__
        return Exercise(title, expect if isinstance(expect, str) else tuple(expect), function, hides)

    return mark


def load(paths: Iterable[Path]) -> list[Sheet]:
    """Run each file once, and collect the exercises that it defines."""
    sheets: dict[Path, Sheet] = {}
    for path in paths:
        files = {file.resolve(): file for file in (exercise_files(path) if path.is_dir() else [path])}
        sheets |= {place: _sheet(file) for place, file in files.items() if place not in sheets}
        if not any(sheets[place].exercises for place in files):
            raise InputError(f"there is no function marked @sb.exercise in {path}")
    return list(sheets.values())


def _sheet(file: Path) -> Sheet:
    if not file.exists():
        raise InputError(f"{file}: no such file or folder")
    if file.suffix != ".py":
        raise InputError(f"{file}: an exercise file is Python code, ending in .py (`symbayes check` reads documents)")
    module = f"symbayes_exercises_{file.stem}"  # its own name could hide a module that it imports
    with running(file):
        names = runpy.run_path(str(file), run_name=module)
    found = [value for value in names.values() if isinstance(value, Exercise) and value.function.__module__ == module]
    return Sheet(file, inspect.cleandoc(names["__doc__"] or ""), tuple(dict.fromkeys(found)))


@contextmanager
def running(file: Path) -> Iterator[None]:
    """Let a user's file import its neighbours, and turn what it raises into a message that names its line."""
    folder = str(file.parent.resolve())
    sys.path.append(folder)
    known = set(sys.modules)
    try:
        with redirect_stdout(sys.stderr):  # what it prints must not land inside the report
            yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        cause = getattr(error, "msg", None) or str(error)
        kind = "" if isinstance(error, InputError) else type(error).__name__ + (": " if cause else "")
        raise InputError(f"{file}{f':{line}' if line else ''}: {kind}{cause}") from error
    finally:
        sys.path.remove(folder)
        # Another folder's file may have neighbours of the same names, and must not get these.
        added = sorted(sys.modules.keys() - known)
        neighbours = {name for name in added if "." not in name and _is_in(sys.modules[name], Path(folder))}
        for name in added:
            if name.partition(".")[0] in neighbours:
                del sys.modules[name]


def _is_in(module: object, folder: Path) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    return any(Path(place).parent == folder for place in places)
