"""Derive a posterior or predictive law from a model's text, or from the file that holds it.

With data, the law has exact numbers. Where it is of no named family, a numerical estimate follows.

examples:
  symbayes law "z ~ Beta(a, b); t[i] ~ Bernoulli(z), i = 1..n" --of z --given t
  symbayes law schools.txt --of theta --given y --data schools.csv
  symbayes law schools.txt --of "theta[1]" --given y --data schools.csv --set tau=5
"""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flint import arb

from symbayes.cli.report import EXIT, Report
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import Term, apply
from symbayes.models.bayes.model import Model
from symbayes.models.bayes.observations import Observations, read_mapping, read_table
from symbayes.models.distributions import Distribution, Kernel
from symbayes.models.distributions.vectors import VectorValued, split_list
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
            estimates = found if isinstance(found, dict) else {args.of: found}
            moments = {name: (one.mean, one.sd) for name, one in estimates.items()}
            result = {"status": "numerical", "estimates": [asdict(one) for one in estimates.values()]}
            blocks = _summary(verdict, estimates, data, args.detail)
            return Report(0, blocks, result, certified=verdict, plot=partial(_forest, model, args.of, data, moments))
    plot = partial(_update, model, args.of, data, verdict)
    if named and isinstance(verdict.answer, dict):
        moments = {name: _mean_and_sd(law) for name, law in laws.items()}
        columns = {name: {"mean": f"{mean:.9g}", "sd": f"{sd:.9g}"} for name, (mean, sd) in moments.items()}
        if any(math.isnan(mean) for mean, _ in moments.values()):
            columns = dict.fromkeys(laws, {})
        blocks.append(_table({name: {**columns[name], "exact law": law.term()} for name, law in laws.items()}, data))
        plot = partial(_forest, model, args.of, data, moments)
    return Report(EXIT[verdict.status], blocks, verdict, certified=verdict, plot=plot)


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


def _number(term: Term) -> float:
    try:
        return math.nan if term.free else float(arb(value_at(term)))
    except (Unproved, Undefined):
        return math.nan


def _mean_and_sd(law: Distribution) -> tuple[float, float]:
    if isinstance(law, VectorValued) or not all(map(Context.empty(None).holds, law.moment_conditions(2))):
        return math.nan, math.nan
    mean = law.moment_term(1)
    return _number(mean), _number(apply("sqrt", law.moment_term(2) - mean**2))


def _labels(names: Sequence[str], data: Observations) -> Sequence[str]:
    return data.labels if len(data.labels) == len(names) > 1 else names


def _table(entries: Mapping[str, Mapping[str, str | Term]], data: Observations) -> Table:
    labels, titles = _labels(list(entries), data), list(next(iter(entries.values()), ()))
    labelled = labels is data.labels
    rows: list[list[Words]] = [
        [[parse_expression(name)], *[label] * labelled, *([cell] for cell in cells.values())]
        for (name, cells), label in zip(entries.items(), labels, strict=True)
    ]
    alignment = "".join("l" if title == "exact law" else "r" for title in titles)
    return Table(["", *[""] * labelled, *titles], rows, "l" * (1 + labelled) + alignment)


def _summary(verdict: Verdict, estimates: Mapping[str, Estimate], data: Observations, detail: bool) -> list[Block]:
    over = " and ".join(next(iter(estimates.values())).over)
    method = f"{over} by quadrature, and the rest exactly" if over else "the exact law, in floating point"
    note: Words = [Status("numerical", "Numerical, not proved:"), f" {method}. The last column estimates the error."]
    table = _table({name: one.columns() for name, one in estimates.items()}, data)
    return [*[verdict] * (detail or not over), Paragraph(note), table]


def _forest(model: Model, of: str, data: Observations, moments: Mapping[str, tuple[float, float]]) -> Figure:
    """Each entry's posterior, beside the mean of what its group observed if that is normal about it."""
    from symbayes.render.plots import plot_forest

    labels, observed = _labels(list(moments), data), {}
    for statement in model.statements:
        values, law = data.values.get(statement.name), statement.law
        if (
            law.family == "Normal"
            and law.terms[0].value == of
            and isinstance(values, tuple)
            and len(values) == len(labels)
        ):
            errors = data.values.get(law.terms[1].value)
            for place, (label, value) in enumerate(zip(labels, values, strict=True)):
                error = errors[place] if isinstance(errors, tuple) else errors
                group = value if isinstance(value, tuple) else (value,)
                if group and all(isinstance(x, int | Fraction) for x in (*group, error or 0)):
                    observed[label] = (float(sum(group) / len(group)), float(error or 0) / math.sqrt(len(group)))
    return plot_forest(dict(zip(labels, moments.values(), strict=True)), observed or None)


def _update(model: Model, of: str, data: Observations, verdict: Verdict) -> Figure:
    from symbayes.render.plots import plot_update

    if verdict.status != "proved":
        raise InputError("there is no law to draw")
    random = {statement.name for statement in model.statements}
    prior = model.law(of, data={name: x for name, x in data.values.items() if name.partition("[")[0] not in random})
    drawn = prior.status == "proved" and prior.value.term().free == {prior.value.family + "()"}
    return plot_update(prior.value if drawn else None, verdict.value, of)
