"""A verdict, and each theorem behind it, held against the independent evaluator."""

from collections import Counter

from symbayes.kernel.theorem import Theorem
from symbayes.syntax.text import show
from tests.soundness.arithmetic import Inconclusive
from tests.soundness.evaluator import Evaluator, digits, truth_at
from tests.soundness.points import describe, draw, from_witness

ANALYTIC = {"Integral", "Limit", "oo"}  # these cost a thousand evaluations each


class Wrong(AssertionError):
    """The kernel and the evaluator disagree."""


def theorems_in(roots):
    """Each theorem once, premises first."""
    found = {}

    def visit(item):
        if isinstance(item, tuple):
            for part in item:
                visit(part)
        elif isinstance(item, Theorem) and item not in found:
            visit(item.inputs)
            found[item] = None

    visit(tuple(roots))
    return list(found)


class Audit:
    """`tally` counts what was checked, so that a run which could check nothing does not pass for a clean one."""

    def __init__(self, rng, points=6, budget=6000):
        self.rng, self.points, self.budget = rng, points, budget
        self.tally = Counter()

    def outcome(self, claim, point, expected):
        """The claim's truth, or None. An unexpected one is worked out again with more digits."""
        try:
            found = truth_at(claim, point, budget=self.budget)
            return found if found == expected else truth_at(claim, point, precision=70, budget=20 * self.budget)
        except Inconclusive:
            return None

    def holds(self, claim, facts, what="claim", points=None):
        """Raise if the claim fails at some point drawn from the facts."""
        count = points or self.points
        count = 1 if not claim.free and not facts else count if ANALYTIC.isdisjoint(claim.ops) else max(1, count // 3)
        seen, confirmed = set(), False
        for _ in range(count):
            point = draw(claim.free, facts, self.rng)
            if point is None:
                break
            if (key := tuple(sorted(point.items()))) not in seen:
                seen.add(key)
                found = self.outcome(claim, point, True)
                if found is False:
                    given = ", ".join(map(show, facts))
                    raise Wrong(f"the {what} {show(claim)}, given {given or 'nothing'}, fails at {describe(point)}")
                confirmed |= bool(found)
        self.tally[what.split()[0], "confirmed" if confirmed else "inconclusive"] += 1

    def fails(self, claim, facts, witness, undefined):
        """Raise unless the witness could be a counterexample of the stated kind."""
        point = from_witness(witness)
        if missing := claim.free.union(*[fact.free for fact in facts]) - point.keys():
            raise Wrong(f"the witness {witness} lacks {sorted(missing)}")
        for fact in facts:
            if self.outcome(fact, point, True) is False:
                raise Wrong(f"the witness {witness} breaks the assumption {show(fact)}")
        found = self.outcome(claim, point, False)
        if found:
            raise Wrong(f"the claim {show(claim)} holds at its witness {witness}")
        if found is False and claim.op != "forall":
            sides = [side for link in (claim.args if claim.op == "and" else [claim]) for side in link.args]
            try:
                with digits(25):
                    defined = Evaluator(self.budget).values(sides, point) is not None
            except Inconclusive:
                defined = not undefined
            if defined == undefined:
                raise Wrong(f"at {witness} the claim {show(claim)} is {'defined' if defined else 'undefined'}")
        self.tally["witness", "confirmed" if found is False else "inconclusive"] += 1

    def steps(self, roots, most=None):
        """Check the theorems of a proof, or a sample of them, each in its own context."""
        theorems = [theorem for theorem in theorems_in(roots) if theorem.claim.op != "fails"]
        for theorem in theorems if most is None or len(theorems) <= most else self.rng.sample(theorems, most):
            self.holds(theorem.claim, theorem.context.facts, f"step by {theorem.rule}", points=3)

    def no_point(self, facts):
        """Raise if facts that were said to contradict can all hold."""
        for _ in range(3):
            if (point := draw((), facts, self.rng)) is not None:
                raise Wrong(f"the assumptions were said to contradict, but hold at {describe(point)}")
        self.tally["contradiction", "confirmed"] += 1
