"""Decide whether a predictive rule or a joint table is exchangeable; then find its prior, or how far it extends.

A rule is the chance that the next trial is 1, after s ones in n trials. A table is a CSV file with a sequence and its
probability on each row, such as 011,1/8 or HTH,p^2*(1-p). A sequence that is left out has probability 0.

examples:
  symbayes exchangeable "(s+1)/(n+2)"
  symbayes exchangeable "(a+s)/(a+b+n)" --assume "a > 0, b > 0"
  symbayes exchangeable "(5-s)/(10-n)" -n 10
  symbayes exchangeable table.csv --groups AABB
"""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

import symbayes as sb
from symbayes.cli.report import EXIT, Report
from symbayes.models.trials.base import Trials
from symbayes.render.document import Block, Heading
from symbayes.render.json import fields

OPTIONS = ("assume", "timeout", "certificate", "plot", "detail")
_ENDINGS = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="RULE-OR-CSV", help="a formula in n and s, or the file of a table")
    parser.add_argument("-n", type=int, metavar="N", help="only the first N trials (default: every number of trials)")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--groups", metavar="LABELS", help="one label a trial, such as AABB: permute only within groups")
    kind.add_argument("--markov", action="store_true", help="decide Markov exchangeability instead")


def run(args: Namespace) -> Report:
    is_file = args.model.lower().endswith(_ENDINGS) or os.path.exists(args.model) and not os.path.isdir(args.model)
    model: Trials = sb.JointTable.from_csv(args.model) if is_file else sb.PredictiveRule(args.model)
    options: dict[str, Any] = {"assume": args.assume, "timeout": args.timeout}
    if args.markov:
        verdict = sb.markov_exchangeable(model, args.n, **options)
    else:
        verdict = sb.exchangeable(model, args.n, groups=args.groups, **options)
    blocks: list[Block] = [verdict]
    data, prior = fields(verdict, args.detail), None
    if verdict.status == "proved" and not args.markov and args.groups is None:
        if not is_file and args.n is None:
            data["mixing_measure"] = sequel = sb.mixing_measure(model, **options)
            title, prior = "The prior behind the rule", sequel.answer
        else:
            data["max_extension"] = sequel = sb.max_extension(model, args.n, **options)
            title = "How far it extends"
            if sequel.status == "undecided":
                data["urn_mixture"] = sequel = sb.urn_mixture(model, args.n, **options)
                title = "As a mixture of urns"
        blocks += [Heading(title, 2), sequel]
    return Report(EXIT[verdict.status], blocks, data, certified=verdict, plot=lambda: _plot(model, prior, args.n))


def _plot(model: Trials, prior: Any, n: int | None) -> Any:
    if isinstance(model, sb.JointTable):
        if len(model.letters) != 2:
            raise sb.InputError("--plot draws the law of one count, so it needs a table with two outcomes")
        model = sb.JointTable.of((0, 1), model.rows, model)  # the second letter counts as a one
    length = n or model.length
    return sb.plot_counts(model, prior, sizes=(length,)) if length else sb.plot_counts(model, prior)
