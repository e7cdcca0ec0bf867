"""Joint laws of finitely many trials, given row by row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice, product
from math import comb
from operator import add, itemgetter
from os import PathLike
from typing import Any, TypeAlias

from flint import fmpq

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form, fraction
from symbayes.kernel.build import eq, le, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.terms import Term, Text, lift, num
from symbayes.models.distributions.base import certainly_false
from symbayes.models.trials.base import MAX_ROWS, Move, Trials
from symbayes.models.trials.exact import Exact, in_pairs
from symbayes.models.trials.letters import (
    BINARY,
    SEPARATORS,
    Counts,
    Letter,
    Path,
    read_letter,
    read_letters,
    read_sequence,
    spelled,
)
from symbayes.questions.display import Grid
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

Entry: TypeAlias = int | Fraction | Term  # a rational number is never held as a term, which would cost far more
_FIRST = ord("0")  # a row's key has one character for each trial: "0" for the first letter, and so on
_PLAIN = re.compile(r"[0-9]{1,999}(/[1-9][0-9]{0,999}|\.[0-9]{1,999})?")
_SHOWN_ROWS = 64
UNSEEN = ("other", "another")  # names for the second outcome of a table that shows only one


def read_entry(reader: Reader, value: Any) -> Entry:
    if type(value) is Fraction or type(value) is int:
        return value
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return Fraction(value)
    term = reader.expression(value)
    try:
        number = None if term.free else value_at(term)
    except Undefined:
        raise InputError(f"{show(term)} is undefined") from None
    return fraction(number) if isinstance(number, fmpq) else term


class JointTable(Trials, Mapping[Path, Any]):
    """The probability of each sequence, as a dict or as pairs. A sequence that is left out has probability 0.

    A formula among the entries is assumed not to be negative, and verdicts show that. It reads like a dict.
    """

    endless = False
    length: int
    rows: Mapping[str, Entry]

    def __init__(self, rows: Any, *, assume: Any = None, place: Callable[[int], str] = lambda _: "") -> None:
        if isinstance(rows, str) or not isinstance(rows, Iterable):
            raise InputError('a table takes a dict of rows, such as {"01": "1/2", "10": "1/2"}')
        pairs = rows.items() if isinstance(rows, Mapping) else rows
        reader, entries, known = Reader(), dict[Any, Entry](), dict[str, Entry]()
        for number, pair in enumerate(pairs):
            try:
                self._add(entries, known, reader, pair)
            except InputError as error:
                raise InputError(f"{place(number)}{error}") from None
        letters, coded = _coded(entries)
        self._fill(letters, coded, reader, reader.assumptions(assume))

    @staticmethod
    def _add(entries: dict[Any, Entry], known: dict[str, Entry], reader: Reader, pair: Any) -> None:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"a table's row is a sequence and its probability, not {pair!r}")
        key, value = pair
        if not isinstance(key, str) or SEPARATORS.search(key):
            key = tuple(map(str, read_sequence(key)))
            key = "".join(key) if all(len(word) == 1 for word in key) else key
        try:
            entry = known.get(value) if isinstance(value, str) else None
            if entry is None:
                entry = read_entry(reader, value)
                if isinstance(value, str) and len(known) < 4096:
                    known[value] = entry
        except InputError as error:
            raise InputError(f"in the row {spelled(tuple(key))}: {error}") from None
        if key in entries:
            raise InputError(f"the row {spelled(tuple(key))} is given twice")
        if entries and len(key) != len(first := next(iter(entries))) or not key:
            lengths = f"length {len(key)}, but {spelled(tuple(first))} has {len(first)}" if entries else "no trials"
            raise InputError(f"the row {spelled(tuple(key))} has {lengths}")
        if not isinstance(entry, Term) and entry.numerator < 0:
            raise InputError(f"the row {spelled(tuple(key))} has the negative probability {entry}")
        if len(entries) >= MAX_ROWS:
            raise InputError(f"a table has at most {MAX_ROWS:,} rows")
        entries[key] = entry

    @classmethod
    def of(cls, letters: Path, rows: Mapping[str, Entry], like: Trials | None = None) -> JointTable:
        """From coded rows, with the symbols and assumptions of `like`."""
        table = object.__new__(JointTable)
        table._fill(read_letters(letters), rows, Reader(), ())
        codes = "".join(chr(_FIRST + place) for place in range(len(table.letters)))
        if any(len(key) != table.length or key.strip(codes) or not key for key in rows):
            raise InputError("the table's rows do not fit its outcomes")
        if like is not None:
            table.symbols, table.facts = like.symbols, like.facts
        return table

    def _fill(self, letters: Path, rows: Mapping[str, Entry], reader: Reader, assumed: tuple[Term, ...]) -> None:
        if not rows:
            raise InputError("the table has no rows")
        self.letters, self.rows, self.length = letters, rows, len(next(iter(rows)))
        self._weigh(((key, entry, 1) for key, entry in rows.items()), reader, assumed)

    def _weigh(self, entries: Iterable[tuple[str, Entry, int]], reader: Reader, assumed: tuple[Term, ...]) -> None:
        """Find the formulas and the total, from each entry's key and the number of rows that share it."""
        numerators, uses = Counter[int](), Counter[Term]()
        self.formulas: dict[Term, str] = {}
        for key, entry, repeats in entries:
            if isinstance(entry, Term):
                uses[entry] += repeats
                self.formulas.setdefault(entry, key)
            elif entry.numerator < 0:
                raise InputError(f"the row {spelled(self.decoded(key))} has the negative probability {entry}")
            else:
                numerators[entry.denominator] += entry.numerator * repeats
        numbers = in_pairs(add, [fmpq(0), *(fmpq(top, bottom) for bottom, top in numerators.items())])
        self.total = plus(*(times(repeats, term) for term, repeats in uses.items()), fraction(numbers))
        self._accept(reader, list(uses))
        self.facts += assumed
        if not uses and self.total.value != 1:
            raise InputError(_wrong_total(numbers))

    @staticmethod
    def from_counts(counts: Iterable[Any], *, assume: Any = None) -> JointTable:
        """The exchangeable law of 0s and 1s under which `counts[s]` is the chance of s ones."""
        return CountTable(counts, assume=assume)

    @staticmethod
    def from_csv(path: str | PathLike[str], *, assume: Any = None) -> JointTable:
        """From a file with a row for each sequence: the sequence, in one cell or several, then its probability."""
        from symbayes.models.trials.table_file import read_table

        return read_table(path, assume)

    # For questions

    def encoded(self, sequence: Path) -> str:
        return "".join(chr(_FIRST + self.letters.index(letter)) for letter in sequence)

    def decoded(self, key: str) -> Path:
        return tuple(self.letters[ord(code) - _FIRST] for code in key)

    def conditions(self, context: Context, n: int | None) -> tuple[Term, ...]:
        for term, key in self.formulas.items():
            if certainly_false(context, le(0, term)):
                raise InputError(f"the row {spelled(self.decoded(key))} has the negative probability {show(term)}")
        return tuple(le(0, term) for term in self.formulas if not context.holds(le(0, term)))

    def check(self, exact: Exact) -> None:
        for term, key in self.formulas.items():
            exact.require(le(0, term), f"the row {spelled(self.decoded(key))} is negative or undefined")
        if self.formulas and (total := exact.form(self.total)).key != UNITY.key:
            if total.constant:
                raise InputError(_wrong_total(total.scale))
            exact.require(
                eq(exact.term(total), 1), f"the probabilities sum to {show(exact.term(total))}, which is not 1"
            )

    @property
    def start(self) -> Any:
        return ""

    def prefixes(self, exact: Exact, length: int) -> Mapping[str, Form]:
        """The law of the first trials."""

        def work() -> dict[str, Form]:
            parts: dict[str, list[Form]] = {}
            for key, entry in self.rows.items():
                parts.setdefault(key[:length], []).append(exact.form(entry))
            exact.ring.tick()
            return {key: total for key, forms in parts.items() if (total := exact.ring.add(forms)).scale}

        return exact.once((self.token, length), work)

    def moves(self, exact: Exact, state: Any) -> Sequence[Move]:
        law, keys = self.prefixes(exact, len(state) + 1), [state + self.encoded((x,)) for x in self.letters]
        return [(letter, UNITY if key in law else NOUGHT, key) for letter, key in zip(self.letters, keys, strict=True)]

    def closing(self, exact: Exact, state: Any) -> Form:
        return self.prefixes(exact, len(state)).get(state, NOUGHT)

    def weight(self, exact: Exact, sequence: Path) -> Form:
        if not set(sequence) <= set(self.letters):
            return NOUGHT
        key = self.encoded(sequence)
        return exact.form(self.rows.get(key, 0)) if len(key) == self.length else self.closing(exact, key)

    def compositions(self, exact: Exact, n: int) -> dict[Counts, Form]:
        entries = {id(entry): entry for entry in self.rows.values()}  # by identity, since a fraction is slow to hash
        uses = Counter(("".join(sorted(key[:n])), id(entry)) for key, entry in self.rows.items())
        parts: dict[Counts, list[Form]] = {}
        codes = self.encoded(self.letters)
        for (ordered, entry), repeats in uses.items():
            parts.setdefault(tuple(map(ordered.count, codes)), []).append(exact.form(entries[entry]).scaled(repeats))
        return {counts: total for counts, forms in parts.items() if (total := exact.ring.add(forms)).scale}

    def describe(self) -> Text:
        return (f"the table of {self.length} trial{'s' * (self.length > 1)}",)

    def to_data(self) -> tuple[Any, ...]:
        return "table", self.letters, dict(self.rows)

    # For callers

    def permute(self, order: Iterable[int]) -> JointTable:
        """The table with its trials relabelled: position i holds what position `order[i]` held, counting from 0."""
        places = list(order) if isinstance(order, Iterable) else []
        if sorted(places, key=str) != sorted(range(self.length), key=str) or not all(type(p) is int for p in places):
            raise InputError(f"a permutation lists each of 0 to {self.length - 1} once, unlike {order!r}")
        pick = itemgetter(*places)
        return JointTable.of(self.letters, dict(sorted(("".join(pick(k)), e) for k, e in self.rows.items())), self)

    def __getitem__(self, sequence: Any) -> Any:
        path = self._read(sequence)
        if len(path) != self.length:
            raise InputError(
                f"a row has {self.length} trials, unlike {spelled(path)}: joint() takes a shorter sequence"
            )
        return self.sympy(lift(self.entry(self.encoded(path))))

    def entry(self, key: str) -> Entry:
        return self.rows.get(key, 0)

    def __contains__(self, sequence: object) -> bool:
        path = read_sequence(sequence)
        return set(path) <= set(self.letters) and self.encoded(path) in self.rows

    def __iter__(self) -> Iterator[Path]:
        return map(self.decoded, self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __eq__(self, other: object) -> bool:
        """Whether two tables are written alike. To ask whether they are one law, use `same_law`."""
        if not isinstance(other, JointTable):
            return NotImplemented
        ours, theirs = ({t.decoded(key): entry for key, entry in t.rows.items() if entry != 0} for t in (self, other))
        return ours == theirs

    def display(self) -> Grid:
        rows: list[list[Text]] = [
            [(spelled(self.decoded(key)),), (lift(entry),)] for key, entry in islice(self.rows.items(), _SHOWN_ROWS)
        ]
        more: list[list[Text]] = [[("...",), (f"{len(self) - _SHOWN_ROWS:,} more rows",)]]
        return Grid([("sequence",), ("probability",)], rows + more * (len(self) > _SHOWN_ROWS))

    def __repr__(self) -> str:
        if len(self) > _SHOWN_ROWS:
            return super().__repr__()
        return f"JointTable({ {spelled(self.decoded(key)): show(lift(entry)) for key, entry in self.rows.items()} })"


class CountTable(JointTable):
    """An exchangeable table of 0s and 1s, held as the law of its number of ones."""

    symmetric = True

    def __init__(self, counts: Iterable[Any], *, assume: Any = None) -> None:
        if isinstance(counts, str | Mapping) or not isinstance(counts, Iterable):
            raise InputError("from_counts takes a list of the chances of 0, 1, ..., n ones")
        reader = Reader()
        self.chances = tuple(read_entry(reader, chance) for chance in counts)
        self.length = n = len(self.chances) - 1
        if n < 1:
            raise InputError("from_counts takes the chances of 0, 1, ..., n ones, so at least two")
        entries = (("1" * s + "0" * (n - s), chance, 1) for s, chance in enumerate(self.chances))
        self._weigh(entries, reader, reader.assumptions(assume))

    @cached_property
    def rows(self) -> Mapping[str, Entry]:  # type: ignore[override]
        _limit(self.rows_for(self.length))
        return {key: self.entry(key) for key in map("".join, product("01", repeat=self.length))}

    def entry(self, key: str) -> Entry:
        chance, ways = self.chances[key.count("1")], comb(self.length, key.count("1"))
        return chance if ways == 1 else chance / ways if isinstance(chance, Term) else Fraction(chance, ways)

    @property
    def start(self) -> Any:
        return (0, 0)

    def moves(self, exact: Exact, state: Any) -> Sequence[Move]:
        return Trials.moves(self, exact, state)

    def closing(self, exact: Exact, state: Any) -> Form:
        s, rest = state[1], self.length - sum(state)
        shares = [(self.chances[s + j], fmpq(comb(rest, j), comb(self.length, s + j))) for j in range(rest + 1)]
        return exact.ring.add([exact.form(chance).scaled(share) for chance, share in shares])

    def weight(self, exact: Exact, sequence: Path) -> Form:
        return self.closing(exact, (sequence.count(0), sequence.count(1))) if set(sequence) <= {0, 1} else NOUGHT

    def compositions(self, exact: Exact, n: int) -> dict[Counts, Form]:
        law = {(n - s, s): self.closing(exact, (n - s, s)).scaled(comb(n, s)) for s in range(n + 1)}
        return {counts: chance for counts, chance in law.items() if chance.scale}

    def tally(self, exact: Exact, n: int, of: Letter) -> Callable[[int], Form]:
        return lambda s: self.closing(exact, (n - s, s) if of == 1 else (s, n - s)).scaled(comb(n, s))

    def to_data(self) -> tuple[Any, ...]:
        return "counts", self.chances

    def display(self) -> Grid:
        rows: list[list[Text]] = [[(num(s),), (lift(chance),)] for s, chance in enumerate(self.chances)]
        return Grid([("ones",), ("probability",)], rows)

    def __repr__(self) -> str:
        return f"JointTable.from_counts({[show(lift(chance)) for chance in self.chances]})"


def tabulate(model: Trials, exact: Exact, n: int) -> JointTable:
    """Every sequence of n trials. Sequences that share a state and a weight share the work."""
    _limit(model.rows_for(n))
    layer: dict[Any, tuple[Form, list[str]]] = {(model.start, None): (UNITY, [""])}
    letters = model.letters_for(n)
    codes = {letter: chr(_FIRST + place) for place, letter in enumerate(letters)}
    for _ in range(n):
        following: dict[Any, tuple[Form, list[str]]] = {}
        for (state, _), (mass, keys) in layer.items():
            for letter, weight, after in (
                model.moves(exact, state) if mass.scale else [(x, NOUGHT, None) for x in letters]
            ):
                form = exact.ring.mul((mass, weight))
                following.setdefault((after, form.key), (form, []))[1].extend([key + codes[letter] for key in keys])
        layer = following
    rows: dict[str, Entry] = {}
    for (state, _), (mass, keys) in layer.items():
        form = exact.ring.mul((mass, model.closing(exact, state))) if mass.scale else mass
        rows.update(dict.fromkeys(keys, fraction(form.scale) if form.constant else exact.term(form)))
    table = JointTable.of(letters, {key: rows[key] for key in sorted(rows)}, model)
    table.facts = exact.facts
    return table


def _limit(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"a table has at most {MAX_ROWS:,} rows: counts() gives the law of the counts instead")


def _wrong_total(total: fmpq) -> str:
    if total.height_bits() > 200:
        return "the probabilities do not sum to 1"
    advice = ": decimals are read exactly, so write 1/3 for a third" if abs(total - 1) < fmpq(1, 50) else ""
    return f"the probabilities sum to {total}, not 1{advice}"


def _coded(entries: dict[Any, Entry]) -> tuple[Path, dict[str, Entry]]:
    """The letters in order, and the rows by their codes."""
    found = {read_letter(letter) for letter in set[Any]().union(*entries)}
    letters = BINARY if found <= {0, 1} else tuple(sorted(found, key=lambda x: (isinstance(x, str), x)))
    if letters == BINARY:
        return letters, entries
    letters = (*letters, UNSEEN[letters[0] == UNSEEN[0]]) if len(letters) == 1 else letters
    codes = {str(letter): chr(_FIRST + place) for place, letter in enumerate(letters)}
    return letters, {"".join([codes[str(letter)] for letter in key]): entry for key, entry in entries.items()}
