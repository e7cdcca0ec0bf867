"""Derive a posterior or predictive law from a model's text, or from the file that holds it.

With data, the law has exact numbers. Where it is of no named family, a numerical estimate follows.

examples:
  symbayes law "z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n" --of z --given t
  symbayes law schools.txt --of theta --given y --data schools.csv
  symbayes law schools.txt --of "theta[1]" --given y --data schools.csv --set tau=5
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbayes.cli.report import EXIT, Report
from symbayes.kernel.errors import InputError
from symbayes.models.bayes.model import Model
from symbayes.models.bayes.observations import Observations, read_mapping, read_table
from symbayes.models.distributions import Kernel
from symbayes.models.distributions.vectors import split_list
from symbayes.questions.verdict import Verdict
from symbayes.render.document import Block, Paragraph, Status, Table, Words
from symbayes.syntax.parse import parse_expression

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symbayes.models.bayes.numeric.estimate import Estimate

OPTIONS = ("assume", "timeout", "certificate", "plot", "detail")
MAX_MODEL_BYTES = 100_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="statements such as 'z ~ Beta(a, b); t ~ Bernoulli(z)', or a file of them")
    parser.add_argument("--of", required=True, metavar="NAME", help="a variable, or an entry such as mu[1]")
    parser.add_argument("--given", nargs="+", action="extend", default=[], metavar="NAMES", help="observed variables")
    parser.add_argument("--data", type=Path, metavar="CSV", help="a column for each name")
    parser.add_argument("--set", action="append", default=[], metavar="VALUES", help='such as "a=1, t=[1,0,1]"')
    parser.add_argument("--estimate", action="store_true", help="give a numerical summary even of a named law")


def run(args: Namespace) -> Report:
    model = Model(_text(args.model), assume=args.assume)
    given = [name for names in args.given for name in split_list(names)]
    data = _data(args, model, given)
    verdict = model.law(args.of, given, data=data, timeout=args.timeout)
    laws = verdict.answer if isinstance(verdict.answer, dict) else {args.of: verdict.answer}
    named = verdict.status == "proved" and not any(isinstance(law, Kernel) for law in laws.values())
    blocks: list[Block] = [verdict]
    if verdict.status != "refuted" and (args.estimate or (data.values and not named)):
        try:
            found = model.estimate(args.of, given, data=data, timeout=max(args.timeout, 60))
        except InputError as error:
            if args.estimate:
                raise
            blocks.append(Paragraph([f"There is no numerical summary: {error}"]))
        else:
            return _estimated(args, verdict, found if isinstance(found, dict) else {args.of: found}, data.labels)
    if named and isinstance(verdict.answer, dict):
        blocks.append(Table(["", "law"], [[[parse_expression(name)], [law.term()]] for name, law in laws.items()]))
    return Report(
        EXIT[verdict.status], blocks, verdict, certified=verdict, plot=lambda: _plot_law(model, args, data, verdict)
    )


def _text(source: str) -> str:
    if "~" in source[1:] and not source.endswith((".txt", ".model")):
        return source
    try:
        with open(source, "rb") as file:
            content = file.read(MAX_MODEL_BYTES + 1)
        if len(content) > MAX_MODEL_BYTES:
            raise InputError(f"{source}: a model's file may have at most {MAX_MODEL_BYTES:,} bytes")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        raise InputError(f"{source}: no such file, and no model either, which would have a ~ in it") from None
    except UnicodeDecodeError:
        raise InputError(f"{source}: the file is not UTF-8 text") from None


def _data(args: Namespace, model: Model, given: Sequence[str]) -> Observations:
    stated = {}
    for setting in (part for text in args.set for part in split_list(text)):
        name, sign, value = setting.partition("=")
        if not sign:
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}")
        stated[name.strip()] = _listed(value.strip(), 0)
    data = read_mapping(stated)
    if args.data is None:
        return data
    table = read_table(
        args.data, model.statements, list(map(parse_expression, given)), parse_expression(args.of), data.values
    )
    if both := sorted(table.values.keys() & data.values.keys()):
        raise InputError(f"{both[0]} is both a column of {args.data} and in --set")
    return table._replace(values={**table.values, **data.values})


def _listed(text: str, depth: int) -> Any:
    is_list = text.startswith("[") and text.endswith("]") and depth < 5
    return [_listed(part, depth + 1) for part in split_list(text[1:-1])] if is_list else text


def _estimated(args: Namespace, verdict: Verdict, found: Mapping[str, Estimate], labels: Sequence[str]) -> Report:
    first = next(iter(found.values()))
    labelled = len(labels) == len(found) > 1
    names = list(labels if labelled else found)
    rows: list[list[Words]] = [
        [[parse_expression(name)], *[label] * labelled, *one.columns().values()]
        for (name, one), label in zip(found.items(), names, strict=True)
    ]
    header = ["", *[""] * labelled, *first.columns()]
    method = (
        f"{' and '.join(first.over)} by quadrature, and the rest exactly"
        if first.over
        else "the exact law, in floating point"
    )
    blocks: list[Block] = [verdict] * (args.detail or not first.over)
    blocks += [
        Paragraph([Status("numerical", "Numerical, not proved:"), f" {method}. The last column estimates the error."]),
        Table(header, rows, "l" * (1 + labelled) + "r" * len(first.columns())),
    ]
    data = {"status": "numerical", "estimates": [asdict(one) for one in found.values()]}

    def plot() -> Figure:
        from symbayes.render.plots import plot_forest

        return plot_forest({name: (one.mean, one.sd) for name, one in zip(names, found.values(), strict=True)})

    return Report(0, blocks, data, certified=verdict, plot=plot)


def _plot_law(model: Model, args: Namespace, data: Observations, verdict: Verdict) -> Figure:
    from symbayes.render.plots import plot_forest, plot_update

    if verdict.status != "proved":
        raise InputError("there is no law to draw")
    if isinstance(verdict.value, dict):
        moments = {name: (law.moment(1), law.moment(2)) for name, law in verdict.value.items()}
        return plot_forest({name: (mean, (square - mean**2) ** 0.5) for name, (mean, square) in moments.items()})
    random = {statement.name for statement in model.statements}
    prior = model.law(
        args.of, data={name: x for name, x in data.values.items() if name not in random and not isinstance(x, tuple)}
    )
    drawn = prior.status == "proved" and not prior.value.term().free - {prior.value.family + "()"}
    return plot_update(prior.value if drawn else None, verdict.value, args.of)
