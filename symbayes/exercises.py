"""Exercises: functions that return verdicts, with the statement that a solutions booklet prints above them."""

from __future__ import annotations

import inspect
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from traceback import extract_tb

from symbayes.kernel.errors import InputError
from symbayes.questions.verdict import Verdict

Solver = Callable[[], Verdict | Iterable[Verdict | str]]


@dataclass(frozen=True)
class Exercise:
    """A function marked with `@exercise`. Calling it calls the function."""

    title: str
    expect: str | tuple[str, ...]
    function: Solver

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
    return lambda function: Exercise(title, expect if isinstance(expect, str) else tuple(expect), function)


def bundled() -> Path:
    """The folder of bundled exercises: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


def files(path: Path) -> list[Path]:
    """The file itself, or the exercise files under a folder, with `a2` before `a10`."""
    from symbayes.pytest_plugin import holds_exercises

    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*.py") if not any(p[0] == "." for p in file.relative_to(path).parts))
    return sorted(
        filter(holds_exercises, visible),
        key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(9), file.as_posix()),
    )


def load(file: Path) -> list[Exercise]:
    """Run a file, and return the exercises that it defines, in their order."""
    if file.suffix != ".py":
        raise InputError(f"{file}: an exercise file is Python code, ending in .py (`symbayes check` reads documents)")
    with running(file):
        names = runpy.run_path(str(file), run_name=file.stem)
    found = [value for value in names.values() if isinstance(value, Exercise)]
    return [value for value in found if value.function.__module__ == file.stem]


@contextmanager
def running(file: Path) -> Iterator[None]:
    """Let a user's file import its neighbours, and turn what it raises into a message that names its line."""
    folder = str(file.parent.resolve())
    sys.path.append(folder)
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        cause = getattr(error, "msg", None) or str(error)
        kind = "" if isinstance(error, InputError) else type(error).__name__ + (": " if cause else "")
        raise InputError(f"{file}{f':{line}' if line else ''}: {kind}{cause}") from error
    finally:
        sys.path.remove(folder)
