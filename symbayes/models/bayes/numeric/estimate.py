"""`estimate`: whatever has a closed form is integrated exactly, and one or two hyperparameters by quadrature."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from symbayes.kernel.build import times
from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.kernel.evaluate import Undefined
from symbayes.kernel.terms import MINUS_OO, OO, Term, substitute, sym
from symbayes.models.bayes import answers, possibility, propriety, questions
from symbayes.models.bayes.joint import Joint
from symbayes.models.bayes.numeric import quadrature, summaries
from symbayes.models.bayes.numeric.arrays import Array, Arrays
from symbayes.models.bayes.setting import Question
from symbayes.models.bayes.statements import Statement
from symbayes.models.bayes.values import ONE_ROW, Values
from symbayes.models.distributions import Distribution, Support
from symbayes.questions.display import Displayed, Grid
from symbayes.questions.ledger import Ledger, Search
from symbayes.syntax.text import sentence, show

MAX_HYPERPARAMETERS = 2
_TOLERANCE = {0: 0.0, 1: 1e-9, 2: 1e-7}  # the change between two grids, in sds, at which refining stops
_CHUNK = 2_000_000  # numbers in one array


@dataclass(frozen=True, repr=False)
class Estimate(Displayed):
    """A numerical summary of a posterior. It is not proved: `error` estimates the largest error in its figures.

    `weight` is the posterior mean of the share that a group's own data have in its mean, as against the prior's.
    A mean or sd that does not exist is infinite or nan. `over` names what was integrated by quadrature.
    """

    name: str
    mean: float
    sd: float
    quantiles: Mapping[float, float]
    weight: float | None
    error: float
    over: tuple[str, ...]
    label: str = "numerical"

    def columns(self) -> dict[str, str]:
        """Each figure by its title, to as many of nine digits as the error allows."""
        figures = {"mean": self.mean, "sd": self.sd} | {f"{100 * p:g}%": x for p, x in self.quantiles.items()}
        figures |= {} if self.weight is None else {"weight": self.weight}
        return {title: _rounded(x, self.error) for title, x in figures.items()} | {"error": f"{self.error:.0e}"}

    def display(self) -> Grid:
        columns = self.columns()
        return Grid(
            [(self.label,), *((title,) for title in columns)], [[(self.name,), *((x,) for x in columns.values())]]
        )

    def __repr__(self) -> str:
        return f"<{self.label}: {self.name}, {', '.join(map(' '.join, self.columns().items()))}>"


def _rounded(x: float, error: float) -> str:
    sure = math.floor(math.log10(abs(x) / error)) + 1 if x and error and math.isfinite(x / error) else 9
    return f"{x:.{min(max(sure, 2), 9)}g}"


class _Plan(NamedTuple):
    """The hyperparameters' joint kernel, and the target's law given them; without a law, the target is the first."""

    values: Values
    names: tuple[str, ...]
    supports: tuple[Support, ...]
    kernel: Term
    target: Joint
    law: Distribution | None
    weight: Term | None


def estimate(asked: Question, levels: Sequence[float], timeout: float | None) -> Estimate | dict[str, Estimate]:
    if not all(isinstance(level, int | float) and 0 < level < 1 for level in levels):
        raise InputError(f"the levels of quantiles lie between 0 and 1, but these are {levels}")
    try:
        plan = questions.either_way(Search(timeout), asked, _plan)
        with np.errstate(all="ignore"):
            return _run(plan, asked, levels)
    except propriety.Improper as failure:
        raise InputError(f"there is nothing to estimate. {sentence(failure.why)}") from None
    except Unproved as failure:
        raise InputError(f"no estimate was made. {sentence(failure.why)}") from None
    except Undefined:
        raise InputError("the model's formulas have no value at these data") from None
    except OutOfTime:
        raise InputError("the time limit passed before an estimate was made") from None


def _plan(ledger: Ledger, asked: Question) -> _Plan:
    with suppress(Unproved):
        propriety.finish(questions.start(ledger, asked, whole=True))
    whole = questions.start(ledger, asked, whole=True)
    left = whole.eliminate()
    if doubt := possibility.check(whole) or possibility.check_dropped(whole):
        raise doubt
    entries = {alias: entry for entry, alias in whole.setting.aliases.items()}
    hyper = tuple(entries.get(statement.variable, statement.variable) for statement in left)
    if asked.of not in hyper and not whole.unevaluated and len(left) <= MAX_HYPERPARAMETERS:
        with suppress(Unproved):
            given = questions.start(ledger, asked._replace(given=asked.given + hyper))
            name = given.target.value
            if not given.eliminate(keep=[name]) and not given.unevaluated:
                law = questions.named_law(given, given.unknown[name])
                if law.family in summaries.SCIPY and all(term.op == "sym" for term in hyper):
                    return _planned(whole, left, given, law.mapped(given.scope.meaning))
    joint = questions.start(ledger, asked)
    left = joint.eliminate(keep=[joint.target.value])
    target = joint.unknown[joint.target.value]
    if joint.scope.generic or target.vector:
        raise InputError(f"the entries of {show(asked.of or joint.target)} can be estimated only one at a time")
    return _planned(joint, [target, *left], joint, None)


def _planned(joint: Joint, hyper: list[Statement], target: Joint, law: Distribution | None) -> _Plan:
    for integral, _ in joint.unevaluated:
        raise Unproved("A plate has no closed form: ", integral, ". Only single hyperparameters go to quadrature.")
    names = tuple(statement.name for statement in hyper)
    if len(names) > MAX_HYPERPARAMETERS:
        raise Unproved(f"{', '.join(names)} have no closed form, and quadrature takes at most {MAX_HYPERPARAMETERS}.")
    parts = [(statement, *joint.kernel(statement)) for statement in hyper]
    kernel = times(*(found or own.law.density_term(x) for own, x, found, _ in parts))
    supports = tuple(support.mapped(joint.scope.meaning) for *_, support in parts)
    values = target.scope.values
    for name, value in joint.scope.values.known.items():
        values.known.setdefault(name, value)
    return _Plan(values, names, supports, joint.scope.meaning(kernel), target, law, _weight(joint, target, names))


# How much a prior counts for, up to a constant. The data's weight is 1 - (the prior's) / (the posterior's).
_STRENGTH: dict[str, Callable[..., Term]] = {
    "Normal": lambda mean, sd: 1 / sd**2,
    "Beta": lambda a, b: a + b,
    "Gamma": lambda shape, rate: rate,
}


def _weight(joint: Joint, target: Joint, names: tuple[str, ...]) -> Term | None:
    entry = next((entry for entry, alias in target.setting.aliases.items() if alias is target.target), None)
    if entry is None or entry.value not in joint.conditionals:
        return None
    prior, (posterior, plates) = joint.setting.by_name[entry.value].law, joint.conditionals[entry.value]
    if prior.family != posterior.family or prior.family not in _STRENGTH:
        return None
    before, after = (_STRENGTH[law.family](*law.terms) for law in (prior, posterior))
    weight = joint.scope.meaning(1 - before / after)
    if not (weight.free & joint.scope.moving) <= set(names):
        return None
    return substitute(weight, {plate.name: index for plate, index in zip(plates, entry.args, strict=True)})


def _run(plan: _Plan, asked: Question, levels: Sequence[float]) -> Estimate | dict[str, Estimate]:
    values, generic = plan.values, plan.target.scope.generic
    terms = [plan.kernel, *(plan.law.terms if plan.law else ()), *(end for s in plan.supports for end in s[:2])]
    bound = {*plan.names, *values.known, *(plate.name for plate in generic)}
    if missing := sorted({name.removesuffix("[]") for term in terms for name in term.free - bound}):
        raise InputError(f"an estimate needs a value in the data for {', '.join(missing)}")
    rows = values.rows(generic) if generic else ONE_ROW
    arrays = Arrays(values, frozenset(plan.names))
    before, error = None, np.full(rows.size, np.inf)
    for grid in _grids(plan, arrays):
        if grid.weights[grid.far].sum() > 1e-4:
            before, error = None, np.full(rows.size, np.inf)
            if plan.supports[0].discrete:
                continue
            break
        arrays.move_to(dict(zip(plan.names, grid.points, strict=True)))
        if plan.law is None:
            figures, tail = summaries.of_hyperparameter(grid, levels)
        else:
            parameters = [arrays.value(term, rows) for term in plan.law.terms]
            figures, tail = summaries.of_mixture(grid, plan.law.family, parameters, rows.size, levels)
        if plan.weight is not None:
            shares = np.broadcast_to(arrays.value(plan.weight, rows), (rows.size, len(grid.weights)))
            figures = np.column_stack([figures, np.nan_to_num(shares) @ grid.weights])
        sizes = np.where(np.isfinite(figures), np.abs(figures), 0).max(axis=1)
        spread = np.where(np.isfinite(figures[:, 1]), figures[:, 1], sizes)
        if before is not None or not plan.names:
            change = np.nan_to_num(np.abs(figures - (figures if before is None else before)), posinf=np.inf).max(axis=1)
            error = change + np.nan_to_num(tail) + 1e-13 * sizes + 1e-11 * spread * bool(plan.names)
            if (change <= _TOLERANCE[len(plan.names)] * spread + 1e-13 * sizes).all():
                break
        before = figures
    if not np.isfinite(error).all():
        raise InputError(
            f"the quadrature over {' and '.join(plan.names)} did not converge: the posterior may be improper"
        )
    labels = answers.labels(asked, rows) if generic else [show(asked.of or sym(""))]
    found = {
        label: Estimate(
            label,
            row[0],
            row[1],
            dict(zip(levels, row[2:], strict=False)),
            None if plan.weight is None else row[-1],
            gap,
            plan.names,
        )
        for label, row, gap in zip(labels, figures.tolist(), error.tolist(), strict=True)
    }
    return found if generic else found[labels[0]]


def _grids(plan: _Plan, arrays: Arrays) -> Iterator[quadrature.Grid]:
    if not plan.names:
        return iter([quadrature.Grid([], np.ones(1), np.zeros(1, bool), float)])
    if any(name in end.free for name in plan.names for support in plan.supports for end in support[:2]):
        raise InputError(
            f"the ranges of {' and '.join(plan.names)} depend on each other, which quadrature does not allow"
        )
    infinite = {OO: np.inf, MINUS_OO: -np.inf}
    ends = [[infinite.get(end) or float(arrays.value(end)[0, 0]) for end in support[:2]] for support in plan.supports]
    density = partial(_log_density, plan, arrays)
    if any(support.discrete for support in plan.supports):
        if len(ends) > 1:
            raise InputError(f"quadrature takes a whole number only alone, but {' and '.join(plan.names)} remain")
        return quadrature.counting_grids(density, *ends[0])
    cancels = not plan.kernel.ops.isdisjoint({"gamma", "beta", "binomial", "factorial", "rf"})
    return quadrature.grids(density, [quadrature.axis(low, high, cancels) for low, high in ends])


def _log_density(plan: _Plan, arrays: Arrays, points: Sequence[Array]) -> Array:
    found, start = [np.zeros(0)], 0
    while start < len(points[0]):
        size = max(_CHUNK // arrays.most_rows, 1) if start or arrays.most_rows > 1 else 8
        chunk = {name: x[start : start + size] for name, x in zip(plan.names, points, strict=True)}
        found.append(np.broadcast_to(arrays.move_to(chunk).log(plan.kernel)[0], len(chunk[plan.names[0]])))
        start += size
    return np.concatenate(found)
