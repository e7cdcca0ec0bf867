"""Random partitions: customers who join a table or open a new one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import le, lt, minus, negate, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import ZERO, Number, Term, Text
from symbayes.models.trials.base import MAX_ROWS, CountLaw, Move, Trials, needs
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.letters import Counts, Path, bumped, read_size
from symbayes.syntax.inputs import Reader


class PitmanYor(Trials):
    """After n customers at K tables, the next joins a table of m with chance (m - d)/(theta + n), or opens one.

    A sequence gives each customer's table, numbered from 1 in the order of opening.
    """

    letters = ()
    conditional = True

    def __init__(self, discount: Any, concentration: Any) -> None:
        reader = Reader()
        self.discount, self.concentration = plus(reader.expression(discount)), reader.expression(concentration)
        self._accept(reader, (self.discount, self.concentration))
        needs("the process", self._requirements(), self.facts)

    def _requirements(self) -> tuple[Term, ...]:
        return le(0, self.discount), lt(self.discount, 1), lt(negate(self.discount), self.concentration)

    def conditions(self, context: Context, n: int | None) -> tuple[Term, ...]:
        return tuple(need for need in self._requirements() if not context.holds(need))

    def joining(self, size: Term | Number, n: Term | Number) -> Term:
        return minus(size, self.discount) / plus(self.concentration, n)

    def opening(self, tables: Term | Number, n: Term | Number) -> Term:
        return plus(self.concentration, times(tables, self.discount)) / plus(self.concentration, n)

    @property
    def start(self) -> Counts:
        return ()

    def moves(self, exact: Exact, state: Counts) -> Sequence[Move]:
        if not state:  # the formula would be 0/0 at theta = 0
            return [(1, UNITY, (1,))]
        n, tables = sum(state), len(state)
        joins: list[Move] = [(j + 1, exact.form(self.joining(m, n)), bumped(state, j)) for j, m in enumerate(state)]
        return [*joins, (tables + 1, exact.form(self.opening(tables, n)), (*state, 1))]

    def letters_for(self, n: int) -> Path:
        return tuple(range(1, max(n, 2) + 1))

    def rows_for(self, n: int) -> int:
        row = [1]  # Bell's triangle
        while len(row) < n and row[-1] <= MAX_ROWS:
            row = list(accumulate(row, initial=row[-1]))
        return row[-1]

    def compositions(self, exact: Exact, n: int) -> dict[Counts, Form]:
        """The law of the blocks' sizes, largest first."""
        layer: dict[Counts, Form] = {(): UNITY}
        for _ in range(n):
            parts: dict[Counts, list[Form]] = {}
            for sizes, mass in layer.items():
                for _, chance, after in self.moves(exact, sizes):
                    parts.setdefault(tuple(sorted(after, reverse=True)), []).append(exact.ring.mul((mass, chance)))
            layer = {sizes: exact.ring.add(forms) for sizes, forms in parts.items()}
        return layer

    def partition(self, blocks: Iterable[Any]) -> Any:
        """The probability of one partition, given by its blocks of customers or by their sizes."""
        items = list(blocks) if isinstance(blocks, Iterable) else [blocks]
        members = [member for block in items if isinstance(block, Iterable) for member in block]
        if len(set(members)) < len(members):
            raise InputError("a customer is in two blocks of the partition")
        sizes = [read_size(len(b) if hasattr(b, "__len__") else b, "a block's size") for b in items]
        return self.joint([table for table, size in enumerate(sizes, 1) for _ in range(size)])

    def blocks(self, n: int) -> Sequence[Any]:
        """The law of the number of tables after n customers, from 0 to n."""
        _, exact = self._begin(read_size(n))
        ring, law = exact.ring, [NOUGHT, UNITY]
        for seated in range(1, n):
            opened = [ring.mul((mass, exact.form(self.opening(tables, seated)))) for tables, mass in enumerate(law)]
            changes = zip([*law, NOUGHT], [*opened, NOUGHT], [NOUGHT, *opened], strict=True)
            law = [ring.add((mass, leaving.scaled(-1), coming)) for mass, leaving, coming in changes]
        return CountLaw(n, lambda tables: self.sympy(exact.term(law[tables])))

    def describe(self) -> Text:
        if self.discount is ZERO:
            return ("the Chinese restaurant process with concentration ", self.concentration)
        return ("the Pitman-Yor process with discount ", self.discount, " and concentration ", self.concentration)

    def to_data(self) -> tuple[Any, ...]:
        return "partition", self.discount, self.concentration


class ChineseRestaurant(PitmanYor):
    """A customer joins a table in proportion to its size, or opens one in proportion to `concentration`."""

    def __init__(self, concentration: Any) -> None:
        super().__init__(0, concentration)
