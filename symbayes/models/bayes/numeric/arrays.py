"""Terms in floating point, at many values of the hyperparameters at once. What does not hold them stays exact."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq
from scipy import special

from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluate import value_at
from symbayes.kernel.terms import Term
from symbayes.models.bayes.plates import Plate
from symbayes.models.bayes.values import ONE_ROW, Rows, Values
from symbayes.syntax.text import show

Array: TypeAlias = Any  # a row for each row of indices, and a column for each point; either may be broadcast

_PLAIN = {
    "neg": np.negative, "div": np.divide, "pow": np.power, "sqrt": np.sqrt, "exp": np.exp, "log": np.log,
    "Abs": np.abs, "erf": special.erf, "atan": np.arctan, "digamma": special.digamma, "binomial": special.binom,
}  # fmt: skip
_LOGARITHMS = {
    "gamma": special.gammaln,
    "factorial": lambda n: special.gammaln(n + 1),
    "beta": special.betaln,
    "binomial": lambda n, k: -np.log1p(n) - special.betaln(k + 1, n - k + 1),
    "rf": lambda x, k: special.gammaln(x + k) - special.gammaln(x),
}


class Arrays:
    def __init__(self, values: Values, names: frozenset[str]) -> None:
        self.values, self.names = values, names
        self.points: Mapping[str, Array] = {}
        self._fixed: dict[tuple[Any, ...], Any] = {}  # what is the same at every point
        self._done: dict[tuple[Term, int], Array] = {}
        self.most_rows = 1
        self._rows: list[Rows] = []  # kept alive, because their identity is a key

    def move_to(self, points: Mapping[str, Array]) -> Arrays:
        self.points, self._done = points, {}
        return self

    def _once(self, key: tuple[Any, ...], rows: Rows, make: Any) -> Any:
        if (*key, id(rows)) not in self._fixed:
            self._rows.append(rows)
            self._fixed[*key, id(rows)] = make()
        return self._fixed[*key, id(rows)]

    def value(self, term: Term, rows: Rows = ONE_ROW) -> Array:
        if term.free.isdisjoint(rows.columns):
            rows = ONE_ROW
        if self.names.isdisjoint(term.free):
            return self._once(
                (term,), rows, lambda: np.array([[_real(x)] for x in self.values.column(term, rows)]).reshape(-1, 1)
            )
        if (term, id(rows)) not in self._done:
            self.values.tick()
            self._done[term, id(rows)] = self._compute(term, rows)
        return self._done[term, id(rows)]

    def _compute(self, term: Term, rows: Rows) -> Array:
        op = term.op
        if op == "sym":
            return self.points[term.value][np.newaxis]
        if op == "Sum":
            return self._total(term, rows, self.value)
        if op in ("add", "mul"):
            return reduce(np.add if op == "add" else np.multiply, (self.value(arg, rows) for arg in term.args))
        if op in _PLAIN:
            return _PLAIN[op](*(self.value(arg, rows) for arg in term.args))
        if op == "Product" or op in _LOGARITHMS:
            return np.exp(self.log(term, rows))
        raise InputError(f"{show(term)[:200]} cannot be evaluated numerically")

    def log(self, term: Term, rows: Rows = ONE_ROW) -> Array:
        """The logarithm of a term's size, without forming the term."""
        op, args = term.op, term.args
        if op == "mul":
            return reduce(np.add, (self.log(arg, rows) for arg in args))
        if op == "div":
            return self.log(args[0], rows) - self.log(args[1], rows)
        if op == "sqrt":
            return self.log(args[0], rows) / 2
        if op == "pow":
            exponent = self.value(args[1], rows)
            return np.where(exponent == 0, 0, exponent * self.log(args[0], rows))
        if op == "exp":
            return self.value(args[0], rows)
        if op == "Product":
            return self._total(term, rows, self.log)
        if op in _LOGARITHMS:
            return _LOGARITHMS[op](*(self.value(arg, rows) for arg in args))
        plain = np.log(np.abs(self.value(term, rows)))
        if op == "add" and "exp" in term.ops and not (np.abs(plain) < 600).all():  # a mixture's cases may underflow
            return np.where(np.abs(plain) < 600, plain, reduce(np.logaddexp, (self.log(arg, rows) for arg in args)))
        return plain

    def _total(self, binder: Term, rows: Rows, of: Any) -> Array:
        if binder.free.isdisjoint(rows.columns):
            rows = ONE_ROW
        inner = self._once(("rows", Plate.of(binder)), rows, lambda: self.values.inside(Plate.of(binder), rows))
        if inner is None:
            raise InputError(f"the data must give the range of {binder.value}")
        self.most_rows = max(self.most_rows, inner[0].size)
        parts, starts = of(binder.args[0], inner[0]), np.array(inner[1])
        if len(parts) != inner[0].size:
            return parts * np.diff(starts)[:, np.newaxis]
        padded = np.concatenate([parts, np.zeros((1, parts.shape[1]))])
        return np.where(np.diff(starts)[:, np.newaxis] > 0, np.add.reduceat(padded, starts)[:-1], 0)


def _real(value: Any) -> float:
    return float(arb(value if type(value) is fmpq else value_at(value)))
