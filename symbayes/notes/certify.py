"""The kernel's word on a trial: a theorem, or a counterexample at an ordinary point. Nothing else decides a step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from symbayes.kernel.build import eq
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import Undefined, value_at
from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import BINDERS, ONE, OO, ZERO, Term, Text, make, num, substitute, subterms
from symbayes.notes import conventions
from symbayes.notes.estimate import Estimator, Point, entry, stand_in
from symbayes.notes.points import ENTRIES, Sampler, satisfies
from symbayes.notes.trial import Pair, Trial
from symbayes.provers import search
from symbayes.questions.counterexample import counterexample
from symbayes.questions.explanation import method
from symbayes.syntax.tex.calls import legible
from symbayes.syntax.text import show


class Proof(NamedTuple):
    claim: Term
    facts: tuple[Term, ...]
    conventional: tuple[Term, ...]  # those of the facts that the author did not state
    method: Text


class Refutation(NamedTuple):
    witness: dict[str, Any]
    values: tuple[str, ...]  # of the two sides; none if one of them diverges


def prove(trial: Trial, pair: Pair) -> Proof:
    """A proof on the stated domain, or else on the conventional one. Each domain is known to hold a point."""
    claim, root = trial.claim(pair), Context.empty(trial.time_left())
    terms = [side[reading] for side, reading in zip(trial.sides, pair, strict=True)]
    possible = trial.sampler.facts
    stated = [fact for fact in possible if fact in trial.firm or fact in trial.stated]
    needed = [fact for fact in trial.conventional(terms) if fact in possible and fact not in stated]
    suggested = [fact for fact in conventions.suggested(terms) if fact in possible and fact not in stated + needed]

    def attempt(extra: Sequence[Term]) -> Proof:
        facts = sorted([*stated, *extra], key=lambda fact: quantified(fact)[1].op not in ("integer", "member"))
        theorem = search.prove(root.assume(*facts), claim)
        return Proof(claim, tuple(facts), tuple(fact for fact in facts if fact in extra), method(theorem))

    for domain in _domains(trial, root.assume(*stated), claim, needed, suggested, terms):
        extra = [fact for fact in domain if not trial.narrows(fact)]
        try:
            proof = attempt(extra)
        except Unproved as error:
            failure = error
            continue
        if fewer := _pruned(root.assume(*stated), extra):
            with suppress(Unproved):
                return attempt(fewer)
        return proof
    raise failure


def prove_stated(trial: Trial, claim: Term) -> Proof:
    """A proof of an inequality from the author's own assumptions, of which it is not itself one."""
    facts = tuple(fact for fact in trial.sampler.facts if fact in trial.firm + trial.stated and fact is not claim)
    if not trial.meaningful or not all(satisfies(estimate, claim) for estimate in trial.estimators):
        raise Unproved()
    return Proof(claim, facts, (), method(search.prove(Context.empty(trial.time_left()).assume(*facts), claim)))


def _domains(
    trial: Trial, stated: Context, claim: Term, needed: list[Term], suggested: list[Term], terms: list[Term]
) -> Iterator[list[Term]]:
    """Extra conditions to try, the fewest first."""
    analytic = not claim.ops.isdisjoint(("Integral", "Limit", "oo"))
    if not analytic or stated.facts:
        yield []
    if needed and not analytic:
        yield needed
    usual = suggested + needed
    if suggested or analytic:
        yield usual
    if claim.ops & {"call", *BINDERS}:
        existing = [eq(part, part) for part in _unsettled(stated.assume(*usual), claim) if _may_exist(trial, part)]
        if existing:
            yield usual + existing
    if trial.looks_equal and (found := list(search.provisos(stated.assume(*usual), claim))):
        facts = [*stated.facts, *usual, *found]
        if Sampler(terms, facts, stated.facts, trial.time_left).facts == facts:
            yield usual + found


def _unsettled(context: Context, claim: Term) -> list[Term]:
    """The outermost integrals, series and the like that are not known to have a value."""
    parts = [node for node in subterms(claim, bodies=False) if node.op in BINDERS]
    return [part for part in parts if not context.is_defined(part)]


def _may_exist(trial: Trial, part: Term) -> bool:
    value = trial.estimators[0](part)
    return value == value or "call" in part.ops


def _pruned(stated: Context, extra: Sequence[Term]) -> list[Term]:
    """The conditions without those that the others imply, if there are any such."""
    kept = list(extra)
    for fact in sorted(extra, key=lambda fact: -fact.size) if len(extra) < 40 else ():
        if fact.op != "eq" and stated.assume(*(other for other in kept if other is not fact)).holds(fact):
            kept.remove(fact)
    return kept if len(kept) < len(extra) else []


def refute(trial: Trial, pair: Pair) -> Refutation:
    """A simple point that satisfies every condition, and at which the sides have unequal values."""
    left, right = (side[reading] for side, reading in zip(trial.sides, pair, strict=True))
    root, tried = Context.empty(trial.time_left()), 0
    divergent: list[dict[str, Any]] = []
    for point in [*(trial.sampler.point(seed, simple=True) for seed in range(4)), trial.sampler.first]:
        if point is None or Estimator(point).agree(left, right):
            continue
        with suppress(Unproved, Undefined):
            if not all(root.holds(_Instance(point).fact(fact)) for fact in trial.sampler.facts if fact in trial.firm):
                continue
            instance, tried = _Instance(point), tried + 1
            claim = eq(instance.term(left, {}), instance.term(right, {}))
            found = counterexample(search.refute(root, claim))
            if not found.undefined:
                return Refutation(instance.witness(), found.values)
            divergent += [instance.witness()] if found.culprit and found.culprit.op in BINDERS else []
        if tried == 3:
            break
    if (
        divergent
        and len(divergent) == tried
        and not search.provisos(root.assume(*trial.sampler.facts), trial.claim(pair))
    ):
        return Refutation(divergent[0], ())
    raise Unproved("The sides differ numerically, but no counterexample could be confirmed exactly.")


class _Instance:
    """Terms with a point's numbers in place of their names. It notes which values were used."""

    def __init__(self, point: Point) -> None:
        self.point = point
        self.used: dict[str, dict[tuple[int, ...], Fraction]] = {}

    def fact(self, fact: Term) -> Term:
        names, body = quantified(fact)
        cases = [substitute(body, dict.fromkeys(names, num(index))) for index in range(1, ENTRIES + 1 if names else 2)]
        return make("and", tuple(self.term(case, {}) for case in cases))

    def term(self, term: Term, bound: Mapping[str, Term | None]) -> Term:
        op, name = term.op, term.value
        if op == "sym" and name in bound:
            return bound[name] or term
        if op in ("sym", "data"):
            given, indices = self.point[name + "[]" * (op == "data")], tuple(self._whole(i, bound) for i in term.args)
            value = entry(given, indices) if isinstance(given, tuple) else given
            self.used.setdefault(name, {})[indices] = value
            return num(value)
        if op == "call":
            closed = _Instance(self.point).term(stand_in(term), bound)
            if closed.free or any(arg.free & bound.keys() for arg in term.args):
                return self.term(stand_in(term), bound)
            if isinstance(exact := value_at(closed), fmpq):  # its own value is shown, and not those of its arguments
                self.used[show(legible(term))] = {(): Fraction(int(exact.p), int(exact.q))}
            return closed
        if op in ("Sum", "Product") and term.args[2] is not OO and term.ops & {"data", "call"}:
            low, high = (self._whole(end, bound) for end in term.args[1:])
            if not 0 <= high - low < 200:
                raise Unproved()
            parts = [self.term(term.args[0], {**bound, name: num(index)}) for index in range(low, high + 1)]
            return make("add" if op == "Sum" else "mul", (*parts, ZERO if op == "Sum" else ONE))
        inner = {**bound, name: None} if op in BINDERS else bound
        return make(op, tuple(self.term(arg, bound if place else inner) for place, arg in enumerate(term.args)), name)

    def _whole(self, term: Term, bound: Mapping[str, Term | None]) -> int:
        value = value_at(self.term(term, bound))
        if not isinstance(value, fmpq) or value.q != 1:
            raise Unproved()
        return int(value.p)

    def witness(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, values in sorted(self.used.items()):
            if entries := {indices: value for indices, value in sorted(values.items()) if indices}:
                listed = list(entries) == [(index + 1,) for index in range(len(entries))]
                table = [*entries.values()] if listed else {",".join(map(str, at)): v for at, v in entries.items()}
                found[name + "[]" * (() in values)] = table
            if () in values:
                found[name] = values[()]
        return found
