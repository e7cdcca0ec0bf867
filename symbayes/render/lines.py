"""From a proof's moves to the few lines that are printed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.errors import OutOfTime, Unproved
from symbayes.kernel.terms import ZERO, Term, apply, make
from symbayes.render.abbreviations import Definition, abbreviate
from symbayes.render.document import Line
from symbayes.render.moves import ALGEBRA, Move
from symbayes.render.polish import Polisher, unfolded
from symbayes.render.prose import typeset
from symbayes.render.reasons import GAMMA, ROUTINE, sharper
from symbayes.syntax.latex import latex

MOST_LINES = 4  # for one side of a claim, unless detail is wanted
LARGEST = 600  # nodes in a line worth polishing
SECONDS = 20  # for checking polished lines; after that they are printed as they came


class Typesetter:
    """Prints terms with the author's names and order. A form that is not the proof's own is checked first."""

    def __init__(self, written: Sequence[Term], detail: bool) -> None:
        self.definitions: list[Definition] = []
        self.cases: set[Term] = set()  # equations such as t[m+1] = 0, whose value is put into each line
        self.detail = detail
        self._polish = Polisher(written)
        self._root = Context.empty(SECONDS)

    def equal(self, facts: Sequence[Term], term: Term, guess: Term) -> bool:
        """Whether the kernel finds the guess equal to the term, and defined if the term is."""
        try:
            context = self._root.assume(*facts)
            return context.normal.equal(term, guess) and (context.is_defined(guess) or not context.is_defined(term))
        except (Unproved, OutOfTime):
            return False

    def neat(self, term: Term, facts: Sequence[Term]) -> Term:
        if term.size > LARGEST:
            return term
        fixed = {fact.args[0]: fact.args[1] for fact in facts if fact in self.cases}
        for guess in dict.fromkeys((self._polish(_put(term, fixed)), self._polish(term))):
            if guess is term or self.equal(facts, term, guess):
                return guess
        return term

    def short(self, term: Term) -> Term:
        return abbreviate(term, self.definitions)

    def kept(self, found: Sequence[Move], closed: bool = True) -> list[Move]:
        """The moves that have reasons, each in the shortest form that routine algebra then gave it.

        If `closed`, the last is where the moves end.
        """
        kept: list[Move] = []
        for move in found:
            if move.label or self.detail:
                kept.append(move._replace(label=move.label or "rearrange"))
            elif kept and move.term.size <= kept[-1].term.size:
                kept[-1] = kept[-1]._replace(term=move.term, asides=kept[-1].asides + move.asides)
        if closed and found and (not kept or kept[-1].term is not found[-1].term):
            kept.append(Move(found[-1].term, ALGEBRA))
        return kept if self.detail else _fewer(kept)

    def lines(self, start: Term, links: Sequence[tuple[Move, str]], facts: Sequence[Term]) -> list[Line]:
        """A line for each move and its relation, but none that reads the same as the one above."""
        before = self.neat(start, facts)
        first, lines = self.short(before), list[Line]()
        for move, relation in links:
            term = self.neat(move.term, facts)
            if relation != "eq" or not alike(self.short(term), self.short(before)):
                reason = typeset(sharper(move.label, before, term, lambda claim: self._holds((), claim)))
                lines.append(Line(None if lines else first, relation, self.short(term), reason))
            before = term
        return lines

    def spelled_out(self, start: Term, move: Move, facts: Sequence[Term]) -> list[Move]:
        """A lone step, by way of a simpler form of both sides, or of the definitions of their special functions."""
        ops = start.ops | move.term.ops
        whole = "gamma" not in ops and "beta" not in ops and "rf" not in ops
        ends = [self.neat(end, facts) for end in (start, move.term)]
        if move.label == "algebra" and (least := min(end.size for end in ends)) > 12:
            form = self._simplest(ends[0], facts)
            return [Move(form, ALGEBRA), move] if form.size < 0.8 * least else [move]
        if move.label != GAMMA or max(end.size for end in ends) > (200 if self.detail else 36):
            return [move]
        down, up = (self._polish(unfolded(end, whole)) for end in ends)
        if not all(self._holds(facts, eq(end, form)) for end, form in zip(ends, (down, up), strict=True)):
            return [move]
        label = "write in factorials" if whole else "write in gamma functions"
        return [Move(down, label), move._replace(term=up), Move(move.term, "by definition")]

    def gap(self, claim: Term, facts: Sequence[Term]) -> list[Line]:
        """For an inequality: the larger side less the smaller, in a form whose sign can be read off."""
        if claim.op not in ("lt", "le") or not all(side.free for side in claim.args):
            return []
        low, high = claim.args
        gap = high + low.args[0] if low.op == "neg" else high - low
        form = self._simplest(gap, facts)
        if form.op == "add" or not self._holds(facts, apply(claim.op, 0, form)):
            return []
        sign = "gt" if claim.op == "lt" else "ge"
        return [Line(self.short(gap), "eq", self.short(self.neat(form, facts)), "algebra"), Line(None, sign, ZERO)]

    def _simplest(self, term: Term, facts: Sequence[Term]) -> Term:
        from symbayes.provers.tidy import tidy

        try:
            form = tidy(self._root.assume(*facts), term) if term.size <= LARGEST else term
        except (Unproved, OutOfTime):
            return term
        return form if self._holds(facts, eq(term, form)) else term

    def _holds(self, facts: Sequence[Term], claim: Term) -> bool:
        try:
            return self._root.assume(*facts).holds(claim)
        except OutOfTime:
            return False


def alike(first: Term, second: Term) -> bool:
    """Whether two terms print the same."""
    return first is second or (abs(first.size - second.size) < 8 and latex(first) == latex(second))


def _put(term: Term, values: dict[Term, Term]) -> Term:
    if not values or term in values:
        return values.get(term, term)
    return make(term.op, tuple(_put(arg, values) for arg in term.args), term.value)


def _fewer(kept: list[Move]) -> list[Move]:
    """Neighbouring moves with one reason become one line. Then routine and long lines go, until few are left."""
    merged = []
    for _, run in groupby(kept, key=lambda move: move.label):
        *earlier, last = run
        merged.append(last._replace(asides=tuple(aside for move in (*earlier, last) for aside in move.asides)))
    while len(merged) > MOST_LINES:
        place = max(range(len(merged) - 1), key=lambda at: (merged[at].label.startswith(ROUTINE), merged[at].term.size))
        dropped, after = merged[place : place + 2]
        labels = [label for move in (dropped, after) for label in move.label.split("; ")]
        main = [label for label in dict.fromkeys(labels) if not label.startswith(ROUTINE)] or labels[-1:]
        merged[place : place + 2] = [Move(after.term, "; ".join(main), dropped.asides + after.asides)]
    return merged
