"""The rule that refutes: a point that satisfies the assumptions, at which the claim is false or has no value."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from flint import fmpq

from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import PRECISIONS, Evaluator, Undefined
from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import PROPOSITIONS, Number, Term, is_data, make, replace, subterms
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


def failure(probe: Probe, claim: Term, *steps: Theorem) -> tuple[Term, Term | None]:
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
    except Undefined as gap:
        require(known.op != "becomes", "the step says nothing at the point")
        return same, gap.term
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
    failure(probe, claim, *steps)
    return make("fails", (claim,))
