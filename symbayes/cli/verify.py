"""Run exercises, and say whether each ends as it expects. With no path, run the bundled ones.

As text, the result is a line for each exercise. In a file or another format, it is a whole booklet of solutions.

examples:
  symbayes verify
  symbayes verify -o solutions.tex
  symbayes verify homework/ -o solutions.html
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from symbayes import exercises
from symbayes.cli.progress import progress
from symbayes.cli.report import EXIT, Report
from symbayes.discovery import bundled
from symbayes.exercises import Sheet, Solution
from symbayes.render.document import Block, Box, Heading, Paragraph, Status, Strong, Table, Words
from symbayes.render.prose import remarks, typeset

OPTIONS = ("detail",)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="an exercise file, or a folder of them")
    parser.add_argument("--title", default="Solutions", help="the booklet's title")


def run(args: Namespace) -> Report:
    sheets = exercises.load(args.paths or [bundled()])
    waiting = [(sheet, exercise) for sheet in sheets for exercise in sheet.exercises]
    solved: list[tuple[Sheet, Solution]] = []
    with progress() as show:
        for place, (sheet, exercise) in enumerate(waiting, 1):
            show(f"{place}/{len(waiting)} {exercise.name}")
            solved.append((sheet, sheet.solve(exercise)))
    solutions = [solution for _, solution in solved]
    brief = args.format in (None, "text") and not args.output and not args.detail
    blocks = [
        *(summary(solutions) if brief else booklet(solved)),
        *([tally(solutions)] * (brief or bool(status(solutions)))),
    ]
    data = {"exercises": list(map(record, solutions))}
    return Report(status(solutions), blocks, data, args.title)


def status(solutions: list[Solution]) -> int:
    """0 if all end as expected, 1 if one ends the other way, and otherwise 3."""
    surprises = {verdict.status for solution in solutions for verdict, _ in solution.surprises}
    return EXIT["refuted" if surprises - {"undecided"} else "undecided" if surprises else "proved"]


def outcome(solution: Solution) -> str:
    statuses = [verdict.status for verdict, _ in solution.surprises] or [v.status for v in solution.verdicts]
    return "refuted" if "refuted" in statuses else statuses[0]


def record(solution: Solution) -> dict[str, Any]:
    return {
        "name": solution.exercise.name,
        "title": solution.exercise.title,
        "status": outcome(solution),
        "expected": solution.expected,
        "passed": not solution.surprises,
        "verdicts": solution.verdicts,
    }


def mark(solution: Solution) -> Status:
    if not solution.surprises:
        return Status("proved", outcome(solution))
    return Status("undecided") if outcome(solution) == "undecided" else Status("refuted", "FAILED")


def summary(solutions: list[Solution]) -> Iterator[Block]:
    yield Table([], [[[mark(each)], each.exercise.name, typeset(each.exercise.title)] for each in solutions])
    for solution in solutions:
        for verdict, expected in solution.surprises:
            words: Words = [Strong(solution.exercise.name), f" should be {expected}, but is {verdict.status}:"]
            yield Box(verdict.status, words, [verdict])


def tally(solutions: list[Solution]) -> Block:
    passed = [solution for solution in solutions if not solution.surprises]
    refuting = sum(outcome(solution) == "refuted" for solution in passed)
    kinds = f": {len(passed) - refuting} proved, {refuting} with a counterexample" * bool(refuting)
    return Paragraph(f"{len(passed)} of {len(solutions)} exercises ended as expected{kinds}.")


def booklet(solved: list[tuple[Sheet, Solution]]) -> Iterator[Block]:
    for sheet, solution in solved:
        if solution.exercise is sheet.exercises[0] and sheet.about:
            heading, _, introduction = sheet.about.partition("\n")
            yield Heading(typeset(heading.removesuffix(".")))
            yield from remarks(introduction)
        yield Heading(typeset(solution.exercise.title), level=2)
        yield from solution_blocks(solution)


def solution_blocks(solution: Solution) -> Iterator[Block]:
    for part in (solution.exercise.statement, *solution.parts):
        yield from remarks(part) if isinstance(part, str) else [part]
