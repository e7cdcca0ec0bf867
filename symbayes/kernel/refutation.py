"""The rule that refutes: a point that satisfies the assumptions, at which the claim is false or has no value."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq

from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import PRECISIONS, Evaluator, Undefined, precision, sign_of
from symbayes.kernel.facts import quantified
from symbayes.kernel.signs.sets import ANY
from symbayes.kernel.terms import PROPOSITIONS, Number, Term, body_at, is_data, make, num, replace, subterms
from symbayes.kernel.theorem import Theorem, require, rule

# Rows (name, indices, value). A symbol has no indices; for data `x[]`, the row without any gives every other entry.
Point = tuple[tuple[str, tuple[int, ...], Number], ...]


class Probe(Evaluator):
    """An evaluator at a point, which notes the entries of data that it reads."""

    def __init__(self, point: Point, tick: Callable[[], None]) -> None:
        self.tables: dict[str, dict[tuple[int, ...], fmpq]] = {}
        self.read: dict[str, set[tuple[int, ...]]] = {}
        for name, indices, value in point:
            self.tables.setdefault(name, {})[indices] = fmpq(value.numerator, value.denominator)
        require(all(() in table for table in self.tables.values()), "a name has no value")
        super().__init__(
            {name: self._reader(name) if is_data(name) else t[()] for name, t in self.tables.items()}, tick
        )

    def _reader(self, name: str) -> Callable[[tuple[int, ...]], fmpq]:
        table, read = self.tables[name], self.read.setdefault(name, set())

        def entry(indices: tuple[int, ...]) -> fmpq:
            read.add(indices)
            return table.get(indices, table[()])

        return entry

    def settles(self, claim: Term) -> bool:
        """The claim's truth, by quadrature if nothing cheaper tells."""
        try:
            return self.truth(claim)
        except Unproved:
            if "Integral" not in claim.ops:
                raise
        self.integrates = True
        return self.truth(claim)

    def satisfies(self, fact: Term) -> bool:
        """False if the fact fails, is undefined, or cannot be checked."""
        try:
            return self._at_every_index(fact) if fact.op == "forall" else self.truth(fact, PRECISIONS[1])
        except (Undefined, Unproved):
            return False

    def _at_every_index(self, fact: Term) -> bool:
        """The unlisted entries are all alike, so one unlisted index stands for them, if indices only select data."""
        names, body = quantified(fact)
        for node in subterms(body):
            if node.op != "data" and any(arg.op == "sym" and arg.value in names for arg in node.args):
                return False
        listed = sorted({i for name in body.free for indices in self.tables.get(name, ()) for i in indices})
        before = dict(self.point), {name: set(read) for name, read in self.read.items()}
        try:
            for indices in product([*listed, max(listed, default=0) + 1], repeat=len(names)):
                self.point.update(zip(names, map(fmpq, indices), strict=True))
                if not self.truth(body, PRECISIONS[1]):
                    return False
        finally:
            self.point = before[0]
            for name, read in self.read.items():
                read.intersection_update(before[1][name])
        return True


def _failure(probe: Probe, claim: Term, *steps: Theorem) -> tuple[Term, Term | None]:
    """The claim as it was evaluated, and the undefined subterm if there is one."""
    known = steps[0].claim if steps else claim
    if known.op == "undefined":
        require(known.args[0] in subterms(claim, bodies=False), "the claim does not depend on the undefined term")
        return claim, known.args[0]
    if known.op == "becomes":
        require(known.args[0] is claim, "the step is about another claim")
        same = known.args[1]
    else:
        require(all(step.claim.op == "eq" for step in steps), "a premise is not an equation")
        same = replace(claim, {step.left: step.right for step in steps}.get)
    try:
        require(not probe.settles(same), "the claim holds at the point")
    except Undefined as failure:
        require(known.op != "becomes", "the step says nothing at the point")
        return same, failure.term
    return same, None


@rule
def refute(context: Context, claim: Term, point: Point, *steps: Theorem) -> Term:
    """The claim fails somewhere in this very context: at `point` it is undefined, or false.

    Premises, whose own assumptions the point satisfies too, may rewrite the claim, give the values of parts of it,
    or say that a part is undefined.
    """
    require(claim.op in PROPOSITIONS, claim, " is not a proposition.")
    probe = Probe(point, context.ring.tick)
    require(claim.free | context.names <= probe.tables.keys(), "the point leaves a name without a value")
    require(all(not name.endswith("()") for name in claim.free), "an unknown function has no values")
    for fact in dict.fromkeys(fact for known in (context, *[step.context for step in steps]) for fact in known.facts):
        require(probe.satisfies(fact), "the point does not satisfy ", fact)
    _failure(probe, claim, *steps)
    return make("fails", (claim,))


class Counterexample(NamedTuple):
    witness: dict[str, Any]
    undefined: bool
    values: tuple[str, ...]  # of the two sides, exact or to enough digits to tell them apart
    culprit: Term | None  # the subterm that has no value
    relation: Term  # the part of the claim that fails, as it was evaluated
    theorem: Theorem


def counterexample(theorem: Theorem) -> Counterexample:
    """What a refutation found, for people."""
    claim, point, *steps = theorem.inputs
    probe = Probe(point, theorem.context.ring.tick)
    shown, culprit = _failure(probe, claim, *steps)
    for term in (*theorem.context.facts, *([claim] if steps or culprit else [])):
        _read_entries(probe, term)
    if culprit is None and shown.op == "and":
        shown = next(part for part in shown.args if not probe.truth(part))
    witness = {}
    for name, table in sorted(probe.tables.items()):
        plain = name.removesuffix("[]")
        value = _listed(probe, name, claim) if is_data(name) else _fraction(table[()])
        witness[name if plain != name and plain in probe.tables else plain] = value
    return Counterexample(
        witness, culprit is not None, () if culprit else _values(probe, shown), culprit, shown, theorem
    )


def _read_entries(probe: Probe, term: Term) -> None:
    """Read each entry of data that a term names, though the term itself may have no value."""
    if term.op in ("Sum", "Product") and "data" in term.args[0].ops:
        with suppress(Unproved, Undefined, TypeError):
            low, high = (int(probe.value(end)) for end in term.args[1:])
            for index in range(low, min(high, low + 50) + 1):
                _read_entries(probe, body_at(term, num(index)))
    elif term.op == "data":
        with suppress(Unproved, Undefined):
            probe.value(term)
    for arg in term.args[term.op in ("Sum", "Product") :] if "data" in term.ops else ():
        _read_entries(probe, arg)


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _listed(probe: Probe, name: str, claim: Term) -> Any:
    """Data as lists from index 1; as a mapping from indices if lists would miss an entry or be huge."""
    table = probe.tables[name]
    rank = next((len(node.args) for node in subterms(claim) if node.op == "data" and node.value + "[]" == name), 1)
    used = sorted(probe.read[name]) or [(1,) * rank]
    sizes = [max(column) for column in zip(*used, strict=False)]
    if prod(sizes) > 100_000 or any(len(indices) != len(sizes) or min(indices) < 1 for indices in used):
        return {i[0] if len(i) == 1 else i: _fraction(table.get(i, table[()])) for i in used}

    def block(prefix: tuple[int, ...]) -> Any:
        if len(prefix) == len(sizes):
            return _fraction(table.get(prefix, table[()]))
        return [block((*prefix, i)) for i in range(1, sizes[len(prefix)] + 1)]

    return block(())


def _values(probe: Probe, claim: Term) -> tuple[str, ...]:
    """The two sides to a few digits; or, if those are the same, the first as the second and a small difference."""
    for bits in PRECISIONS[1:]:
        with precision(bits), suppress(Unproved):
            probe.forget()
            values = [probe.value(side) for side in claim.args]
            texts = tuple(map(_text, values))
            if claim.op == "ne" or len(values) != 2 or texts[0] != texts[1]:
                return texts
            gap = values[0] - values[1]
            if sign_of(gap) != ANY:
                return (f"{texts[1]} {'+' if gap > 0 else '-'} {_text(abs(gap))}" if gap else texts[0], texts[1])
    return ()


def _text(value: Any) -> str:
    if type(value) is fmpq and value.height_bits() < 200:
        return str(value)
    return "about 0" if sign_of(value) == ANY else str(arb(value).str(6, radius=False))
