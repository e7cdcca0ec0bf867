"""What is known at a point of a derivation: the model's conditions, the data, and the names that stand for statistics.

A name is a fresh symbol. Whatever is proved for all values of it that satisfy its facts holds for its meaning, so each
fact about a name is first proved of the meaning, or checked at the data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, TypeVar

from symbayes.kernel.build import eq, le, lt
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined
from symbayes.kernel.facts import quantified
from symbayes.kernel.signs.sets import NEGATIVE, NULL, POSITIVE
from symbayes.kernel.terms import Term, Text, subterms, sym
from symbayes.models.bayes.guess.sums import Guesser, signs_for
from symbayes.models.bayes.plates import Plated, Plates, apart, key, stems, unfold
from symbayes.models.bayes.values import Values
from symbayes.models.distributions import Distribution
from symbayes.models.distributions.base import certainly_false
from symbayes.questions.ledger import Ledger

Found = TypeVar("Found")


class Scope:
    def __init__(self, ledger: Ledger, values: Values, taken: Iterable[str]) -> None:
        self.ledger, self.values, self.taken = ledger, values, set(taken)
        self.conditions: list[Term] = []  # what the verdict assumes
        self.assumed: list[Plated] = []  # the same, with those that the data satisfy
        self.facts: list[Term] = []  # true of everything that does not move
        self.local: list[Plated] = []  # likewise, but only for an index in its range
        self.moving: set[str] = set()  # the unknowns, as they appear in `Term.free`
        self.limits: list[Plated] = []  # where the unknowns lie
        self.lemmas: list[Plated] = []  # true wherever the limits are
        self.definitions: dict[str, tuple[Term, Term]] = {}
        self.homes: dict[str, Plates] = {}  # the plates in which each name was coined
        self.generic: Plates = ()  # the ranges of the indices in the question itself
        self.extremes: dict[str, Text] = {}  # the names for a largest or least entry, which no term can express
        self.normalised: set[Distribution] = set()  # the families whose densities were proved to have total 1
        self._coined: dict[str, tuple[Term, Term]] = {}  # the names in the latest guess

    def moves(self, term: Term) -> bool:
        return not self.moving.isdisjoint(term.free)

    def fresh(self, stem: str) -> str:
        while stem in self.taken:
            stem += "_1" if stem[-1].isdigit() else "1"
        self.taken.add(stem)
        return stem

    @contextmanager
    def attempt(self, *others: Any) -> Iterator[None]:
        """If the block fails, this scope, the derivation and the `others` are left as they were."""
        findings = len(self.ledger.findings)
        saved = [
            (
                holder,
                {name: copy(value) for name, value in vars(holder).items() if isinstance(value, list | set | dict)},
            )
            for holder in (self, *others)
        ]
        try:
            yield
        except Unproved:
            del self.ledger.findings[findings:]
            for holder, state in saved:
                vars(holder).update(state)
            raise

    # Facts

    def premises(self, plates: Plates = (), region: bool = True) -> list[Term]:
        """The facts for a generic entry of the plates; with `region`, those about the unknowns too."""
        facts = [*self.facts, *(fact for plate in plates for fact in plate.holds(sym(plate.name)))]
        for item in (*self.local, *(self.limits + self.lemmas) * region):
            if set(item.plates) <= set(plates):
                facts.append(item.term)
            elif item in self.limits and (universal := item.universal()):
                facts.append(universal)
        return facts

    @property
    def known(self) -> int:
        """A count that grows with each new fact."""
        return len(self.facts) + len(self.local)

    def context(self, plates: Plates = (), region: bool = True) -> Context:
        return self.ledger.context(self.premises(plates, region))

    def record(self, fact: Plated) -> None:
        """Keep a fact that was shown for each index in range. Out of range, a name's entries are ours to choose."""
        others = fact.term.free - {plate.name for plate in fact.plates}
        about_a_name = len(others) == 1 and others <= self.definitions.keys() and others != fact.term.free
        if self.moves(fact.term):
            self.lemmas.append(fact)
        elif not fact.plates:
            self.facts.append(fact.term)
        elif about_a_name and (universal := fact.universal()):
            self.facts.append(universal)
        elif others == fact.term.free and self._is_filled(fact.plates):
            self.facts.append(fact.term)
        else:
            self.local.append(fact)

    def _is_filled(self, plates: Plates) -> bool:
        return all(self.context(plates[:depth], False).holds(le(*plate[1:])) for depth, plate in enumerate(plates))

    def assume(self, fact: Plated) -> None:
        """Make something a condition of the verdict, unless it holds anyway. The data must not contradict it."""
        if fact.plates and not any(plate.name in fact.term.free for plate in fact.plates):
            fact = Plated(fact.term)
        if self.context(fact.plates, region=False).holds(fact.term):
            return
        universal = fact.universal()
        verdict = self.at_data(fact if universal is None else Plated(universal))
        if isinstance(verdict, dict):
            raise Contradicted(fact.term, verdict)
        if not verdict and universal is None:
            self._check_first(fact)
        self.assumed.append(fact)
        if not verdict:
            self.conditions.append(self.meaning(universal or fact.term))
        if universal is None:
            self.local.append(fact)
        else:
            self.facts.append(universal)

    def _check_first(self, fact: Plated) -> None:
        """A condition on the index itself must not fail at the first entry."""
        first = {plate.name: plate.low for plate in fact.plates}
        exists = all(low.op == "num" for low in first.values()) and self._is_filled(fact.plates)
        if exists and certainly_false(self.context(region=False), fact.at(first).term):
            raise Contradicted(fact.term, {name: low.value for name, low in first.items()})

    def at_data(self, fact: Plated) -> bool | dict[str, int]:
        """True if a fact certainly holds at the data; the indices at which it certainly fails; or else False."""
        indices, claim = quantified(unfold(fact.term, self.definitions))
        if claim.free - {plate.name for plate in fact.plates} and claim.free.isdisjoint(self.values.known):
            return False
        try:
            plates = tuple(plate for plate in self.generic if plate.name in claim.free) + fact.plates
            rows = self.values.extent(claim, indices) if indices else self.values.rows(plates)
            outcomes = [] if rows is None else self.values.column(claim, rows)
        except Unproved:
            return False
        except Undefined:
            return {}
        context, certain = self.context(region=False), rows is not None
        for outcome in dict.fromkeys(outcomes):
            if outcome is True or (outcome and context.holds(outcome)):
                continue
            certain = False
            if rows and (outcome is False or certainly_false(context, outcome)):
                return {name: column[outcomes.index(outcome)] for name, column in rows.columns.items()}
        return certain

    def shows(self, claim: Term, plates: Plates = ()) -> bool:
        """Whether a claim is certainly true, by the facts, the data or the caller's assumptions about sums."""
        moves = self.moves(claim)
        if self.context(plates, moves).holds(claim):
            return True
        if not moves and self._shows_of_meaning(Plated(claim, plates)):
            return True
        context = self.context(plates, moves)
        for node in subterms(claim, bodies=False):
            if node.op in ("sym", "data") and not self.moves(node) and context.sign(node) & NULL:
                self._sharpen(node, plates)
        return self.context(plates, moves).holds(claim)

    def _sharpen(self, name: Term, plates: Plates) -> None:
        """Note that a name is positive, if that can be shown."""
        meaning = unfold(name, {own: pair for own, pair in self.definitions.items() if own == key(name)})
        if meaning.op == "add" and self.shows(lt(0, meaning), plates):
            self.record(Plated(lt(0, name), plates))
        else:
            self._shows_of_meaning(Plated(lt(0, name), plates))

    def _shows_of_meaning(self, fact: Plated) -> bool:
        meaning, facts = unfold(fact.term, self.definitions), self.premises(fact.plates, region=False)
        at_data = self.at_data(fact)
        if (
            at_data is True
            and fact.plates
            and (universal := fact.universal())
            and self.at_data(Plated(universal)) is True
        ):
            self.facts.append(universal)
            return True
        if at_data is False and meaning is not fact.term:
            about_sums = any("Sum" in known.term.ops and known.term.op != "eq" for known in self.assumed)
            at_data = self.ledger.context(facts).holds(meaning) or (about_sums and self.ledger.holds(meaning, facts))
        if at_data is True:
            self.record(fact)
        return at_data is True

    def settle(self, action: Callable[[], Found], plates: Plates) -> Found:
        """Run an action, supplying each condition that it stops at if that can be shown."""
        while True:
            try:
                return action()
            except Unproved as failure:
                before = self.known
                if failure.condition is None or not self.shows(failure.condition, plates):
                    raise
                if before == self.known:
                    raise

    def need(self, claim: Term, plates: Plates = ()) -> None:
        """Raise unless a claim can be shown, and keep it."""
        self.settle(lambda: self.context(plates, self.moves(claim)).check(claim), plates)
        if claim.free:
            self.record(Plated(claim, plates))

    # Guesses and their names

    def _names(self, plates: Plates) -> dict[Term, Term]:
        """The name for each meaning that has one here."""
        return {
            meaning: name for own, (name, meaning) in self.definitions.items() if set(self.homes[own]) <= set(plates)
        }

    def guesser(self, plates: Plates, inside: Plates = ()) -> Guesser:
        indices = (plate.name for plate in plates)
        return Guesser(self.context(inside or plates), self.moving, indices, self._names(plates), self.taken)

    def guess(self, plates: Plates, search: Callable[[Guesser], Found], inside: Plates = ()) -> Found:
        """An untrusted guess, with the names that it coins defined. `equate` checks it."""
        known = self._names(plates)

        def run() -> tuple[Found, tuple[tuple[Term, Term], ...]]:
            found = search(guesser := self.guesser(plates, inside))
            return found, tuple((name, meaning) for meaning, name in guesser.coined.items()) if found else ()

        found, coined = self.ledger.choose(run)
        for name, meaning in coined:
            if known.get(meaning) is not name:
                self.define(name, meaning, plates)
        self._coined = {key(name): (name, meaning) for name, meaning in coined}
        return found

    def define(self, name: Term, meaning: Term, plates: Plates = ()) -> None:
        indices = tuple(sym(plate.name) for plate in plates if plate.name in meaning.free)
        is_new = name.op == ("data" if indices else "sym") and name.value not in self.taken | stems([meaning])
        if not is_new or name.args != indices or self.moves(meaning):
            raise InputError("a name in the certificate is not new, or stands for an unknown")
        self.settle(lambda: self.context(plates, False).check_defined(meaning), plates)
        self.taken.add(name.value)
        self.definitions[key(name)], self.homes[key(name)] = (name, meaning), plates
        for fact in signs_for(self.context(plates, region=False), name, meaning):
            self.record(Plated(fact, plates))
        self.ledger.define(*((name**2, meaning.args[0]) if meaning.op == "sqrt" else (name, meaning)))

    def equate(self, old: Term, new: Term, plates: Plates, title: Text = (), opaque: Iterable[Term] = ()) -> None:
        """Prove that a term equals the latest guess. The names just coined have their meanings, unless `opaque`."""
        hidden = set(map(key, opaque))
        coined = {own: pair for own, pair in self._coined.items() if own not in hidden}

        def prove() -> None:
            facts = self.premises(plates)
            facts += [unfold(f, coined) for f in facts if f.op != "forall" and not f.free.isdisjoint(coined)]
            self.ledger.prove(unfold(eq(old, new), coined), facts)

        if old is not new:
            self.settle(prove, plates)
            if title:
                self.ledger.say(*title, " ", eq(old, new), ".")

    def meaning(self, term: Term) -> Term:
        """A term in the model's own names."""
        return apart(unfold(term, self.definitions))

    def keep_sign(self, old: Term, new: Term, plates: Plates) -> None:
        """Note the sign that one term shows plainly, for another that is equal to it."""
        signs = self.context(plates, region=False).sign(old)
        if not (signs & POSITIVE and signs & NEGATIVE):
            with suppress(Unproved):
                self.equate(old, new, plates)
                below = le if signs & NULL else lt
                self.record(Plated(below(new, 0) if signs & NEGATIVE else below(0, new), plates))


class Contradicted(Exception):
    """The data break a condition, at these indices."""

    def __init__(self, fact: Term, indices: dict[str, int]) -> None:
        self.fact, self.indices = fact, indices
