"""Symmetry of finitely many trials: sequences with the same summary must be equally likely."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.terms import Term
from symbayes.models.trials.base import Trials
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.letters import Letter, Path, arrangements, bumped
from symbayes.models.trials.questions.mismatch import Comparer, Mismatch, Side
from symbayes.models.trials.tables import JointTable


class Symmetry(NamedTuple):
    """A summary of a sequence, kept up to date by `advance(summary, position, letter)`, and its class."""

    start: Any
    advance: Callable[[Any, int, Letter], Any]
    classify: Callable[[Any], Hashable] = lambda summary: summary  # noqa: E731


def by_counts(letters: Path, groups: Path | None = None) -> Symmetry:
    """How often each letter occurs; with `groups`, within each group of positions."""
    places = {letter: place for place, letter in enumerate(letters)}
    if groups is None:
        return Symmetry((0,) * len(letters), lambda counts, _, letter: bumped(counts, places[letter]))
    names = list(dict.fromkeys(groups))
    offsets = [names.index(group) * len(letters) for group in groups]
    return Symmetry((0,) * (len(names) * len(letters)), lambda counts, i, x: bumped(counts, offsets[i] + places[x]))


def by_transitions(letters: Path) -> Symmetry:
    """The first letter, the last, and how often each follows each."""
    places = {letter: place for place, letter in enumerate(letters)}

    def advance(summary: Any, position: int, letter: Letter) -> Any:
        first, last, counts = summary
        if not position:
            return letter, letter, counts
        return first, letter, bumped(counts, places[last] * len(letters) + places[letter])

    return Symmetry((None, None, (0,) * len(letters) ** 2), advance)


def by_block_sizes() -> Symmetry:
    def advance(sizes: tuple[int, ...], _: int, table: Any) -> tuple[int, ...]:
        return bumped(sizes, table - 1) if table <= len(sizes) else (*sizes, 1)

    return Symmetry((), advance, lambda sizes: tuple(sorted(sizes, reverse=True)))


def scan(exact: Exact, model: Trials, n: int, symmetry: Symmetry) -> Mismatch | dict[Any, Side]:
    """A shortest pair of one class and two probabilities; or else a sequence of n trials from each class.

    Once all sequences of some length pass, those with one summary and one state are equally likely and have the same
    future. So one of them stands for all, and a rule in the counts needs only about n^2 steps for its 2^n sequences.
    """
    ring, compare = exact.ring, Comparer(exact)
    layer: dict[tuple[Any, Any], tuple[Form, Path]] = {(symmetry.start, model.start): (UNITY, ())}
    classes: dict[Any, Side] = {}
    impossible = [(letter, NOUGHT, None) for letter in model.letters]
    for position in range(n):
        following: dict[tuple[Any, Any], tuple[Form, Path]] = {}
        classes = {}
        for (summary, state), (mass, path) in layer.items():
            ring.tick()
            for letter, weight, after in model.moves(exact, state) if mass.scale else impossible:
                form = mass if weight is UNITY else ring.mul((mass, weight))
                closing = model.closing(exact, after) if form.scale else UNITY
                side = Side(model, (*path, letter), form if closing is UNITY else ring.mul((form, closing)))
                later = symmetry.advance(summary, position, letter)
                known = classes.setdefault(symmetry.classify(later), side)
                if known is not side and (mismatch := compare(known, side)):
                    return mismatch
                following.setdefault((later, after if form.scale else None), (form, side.sequence))
        layer = following
    compare.finish()
    return classes


def scan_rows(exact: Exact, table: JointTable) -> Mismatch | dict[Any, Side]:
    """The same for all the rows of a table and their counts, in time linear in its size."""
    compare, rows, codes = Comparer(exact), table.rows, table.encoded(table.letters)

    def side(key: str) -> Side:
        return Side(table, table.decoded(key), exact.form(rows.get(key, 0)))

    def differ(first: str, second: str) -> Mismatch | None:
        found = compare(*map(side, sorted((first, second))))
        return found and found._replace(shortest=False)

    classes: dict[str, list[str]] = {}
    for number, (key, entry) in enumerate(rows.items()):
        if not number % 4096:
            exact.ledger.tick()
        members = classes.setdefault("".join(sorted(key)), [])
        members.append(key)
        known = rows[members[0]]
        if entry is not known and entry != known and (mismatch := differ(members[0], key)):
            return mismatch
    for ordered, members in classes.items():
        entry = rows[members[0]]
        if (isinstance(entry, Term) or entry) and len(members) < arrangements(map(ordered.count, set(ordered))):
            # Swaps of neighbours connect a class, so one of them leads to a missing row.
            swaps = ((k, k[:j] + k[j + 1] + k[j] + k[j + 2 :]) for k in members for j in range(len(k) - 1))
            if mismatch := differ(*next(pair for pair in swaps if pair[1] not in rows)):
                return mismatch
    compare.finish()
    return {tuple(map(ordered.count, codes)): side(members[0]) for ordered, members in classes.items()}
