"""Print the derivation of a bundled exercise. With no name, list the exercises.

examples:
  symbayes derive
  symbayes derive polya-joint
  symbayes derive beta-mixture -o beta.tex
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from symbayes import exercises
from symbayes.cli.options import suggestion
from symbayes.cli.report import Report
from symbayes.cli.verify import record, solution_blocks, status
from symbayes.discovery import bundled
from symbayes.kernel.errors import InputError
from symbayes.render.document import Block, Code, Heading, Table
from symbayes.render.prose import typeset

OPTIONS = ("detail", "certificate")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="such as polya-joint")


def run(args: Namespace) -> Report:
    sheets = exercises.load([bundled()])
    known = {exercise.name: (sheet, exercise) for sheet in sheets for exercise in sheet.exercises}
    if args.name is None:
        titles = {name: exercise.title for name, (_, exercise) in known.items()}
        table = Table([], [[[Code(name)], typeset(title)] for name, title in titles.items()])
        return Report(0, [table], {"exercises": [{"name": name, "title": title} for name, title in titles.items()]})
    name = args.name.lower().replace("_", "-")
    if name not in known:
        raise InputError(f"there is no exercise {args.name!r}{suggestion(name, known)}; `symbayes derive` lists them")
    sheet, exercise = known[name]
    solution = sheet.solve(exercise)
    blocks: list[Block] = [Heading(typeset(exercise.title)), *solution_blocks(solution)]
    return Report(status([solution]), blocks, record(solution), certified=solution.verdicts)
