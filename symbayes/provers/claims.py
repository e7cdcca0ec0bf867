"""Proving a claim: reduce it and let the kernel decide; failing that, align, induct, add a lemma, or split cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from symbayes.kernel.build import eq, integer, opposite, plus
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import logic
from symbayes.kernel.terms import BINDERS, ONE, RELATIONS, Term, fresh, substitute, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.provers import alignment, cases, integrals, lemmas, limits, products, sums
from symbayes.provers.reduce import Method, Reducer, after, binders, chained, rewritten

_METHODS: dict[str, Method] = {
    "Sum": sums.close,
    "Product": products.close,
    "Integral": integrals.close,
    "Limit": limits.limit,
    "Derivative": limits.derivative,
}
_ATTEMPTS, _SPLITS = 120, 6  # counted, not timed, so that verdicts repeat


class Stuck(Unproved):
    """A failed attempt: how far the claim was reduced, and every failure on the way."""

    def __init__(self, step: Theorem | None, failures: list[Unproved]) -> None:
        super().__init__(*failures[0].why, condition=next((f.condition for f in failures if f.condition), None))
        self.step, self.failures = step, failures


class Prover:
    def __init__(self) -> None:
        self.reducer = Reducer(_METHODS, lambda context, claim: self.prove(context, claim, 2, induct=False))
        self._attempts = _ATTEMPTS
        self._stuck: dict[tuple[Context, Term], Stuck] = {}

    def direct(self, context: Context, claim: Term) -> Theorem:
        """Reduce the claim, and have the kernel decide what is left."""
        if (context, claim) in self._stuck:
            raise self._stuck[context, claim]
        step, failures = self.reducer.obstacles(context, claim)
        try:
            return self._conclude(context, claim, step)
        except Unproved as failure:
            self._stuck[context, claim] = stuck = Stuck(step, [*failures, failure])
            raise stuck from None

    def _conclude(self, context: Context, claim: Term, step: Theorem | None) -> Theorem:
        proof = logic.decide(context, after(step, claim))
        proof = proof.because(_reason(proof.claim))
        return logic.transfer(context, step, proof) if step else proof

    def equation(self, context: Context, step: Theorem) -> Theorem:
        """l = r, from the step l => r."""
        claim = eq(step.left, step.right)
        rewriting = logic.rewrite(context, claim, step)
        return logic.transfer(context, rewriting, logic.decide(context, rewriting.right))

    def prove(
        self, context: Context, claim: Term, splits: int = _SPLITS, induct: bool = True, known: Sequence[Term] = ()
    ) -> Theorem:
        if claim.op == "and":
            return logic.conjunction(context, *[self.prove(context, part, splits, induct) for part in claim.args])
        if claim.op == "forall":
            inner, x, body = context.inside(claim)
            return logic.every(context, claim, x.value, self.prove(inner.assume(integer(x)), body, splits, induct))
        for binder in known:
            self.reducer.final(context, binder)
        try:
            return self.direct(context, claim)
        except Stuck as stuck:
            self._attempts -= 1
            for attempt in self._remedies(context, claim, stuck, splits, induct, known) if self._attempts > 0 else ():
                try:
                    return attempt()
                except Unproved:
                    continue
            raise

    def _remedies(
        self, context: Context, claim: Term, stuck: Stuck, splits: int, induct: bool, known: Sequence[Term]
    ) -> Iterator[Callable[[], Theorem]]:
        def again(inside: Context, goal: Term = claim, left: int = splits) -> Theorem:
            return self.prove(inside, goal, left, induct, known)

        def by(step: Theorem | None, proof: Theorem) -> Theorem:
            return logic.transfer(context, step, proof) if step else proof

        def inductively(n: str, start: Term, depth: int) -> Theorem:
            return by(step, self._induct(context, goal, n, start, depth))

        if context.contradictory():
            yield lambda: logic.absurd(context, claim).because("this case cannot occur")
            return
        if lemma := next(lemmas.candidates(self, context, stuck.failures, claim, after(stuck.step, claim)), None):
            yield lambda: logic.have(context, lemma, again(context.assume(lemma.claim)))
            return
        step, goal = stuck.step, after(stuck.step, claim)
        if aligned := alignment.align(self.reducer, context, goal, known):
            step, goal = chained(context, step, aligned), aligned.right
            if hypotheses := self._hypotheses(context, goal):
                step, goal = chained(context, step, hypotheses), hypotheses.right
            yield partial(self._conclude, context, claim, step)
            stuck = Stuck(step, [*stuck.failures, *_gaps(context, goal)])
        defined = claim.op in RELATIONS and not _gaps(context, goal)
        if defined and claim.op in ("lt", "le") and (parted := _powers_parted(context, goal)):
            yield partial(self._conclude, context, claim, chained(context, step, parted))
        inductions = cases.inductions(context, goal) if induct and defined else []
        for (n, start), depth in product(inductions, (1, 2)):
            yield partial(inductively, n, start, depth)
        for relation in cases.candidates(context, claim, goal, stuck.failures) if splits else ():
            reduced = step if defined and not (induct and binders(goal)) else None
            yield partial(self._split, context, claim, reduced, relation, splits, again)
        if claim.op == "eq" and defined and splits > 3 and ("sqrt" in goal.ops or "Abs" in goal.ops):
            squares = eq(*[side**2 for side in goal.args])
            yield lambda: by(
                step, logic.roots(context, goal, again(context, squares, 3)).because("compare the squares")
            )

    def _hypotheses(self, context: Context, goal: Term) -> Theorem | None:
        """Replace each binder that an induction hypothesis gives outright."""
        given = [part for fact in context.facts if fact.op == "and" for part in fact.args if part.op == "eq"]
        usable = [part for part in given if part.args[0] in binders(goal)]
        return rewritten(
            context, goal, [logic.assumption(context, part).because("the induction hypothesis") for part in usable]
        )

    def _split(
        self,
        context: Context,
        claim: Term,
        step: Theorem | None,
        relation: Term,
        splits: int,
        again: Callable[[Context, Term, int], Theorem],
    ) -> Theorem:
        """With a `step`, the cases are those of the reduced claim."""
        goal = after(step, claim)

        def case(fact: Term) -> Theorem:
            inside = context.assume(fact)
            if inside.contradictory():
                return logic.absurd(inside, goal).because("this case cannot occur")
            return again(inside, goal, splits - 1)

        values = context.integers.choices(relation.args[0]) if relation.op == "eq" else ()
        if values:
            proof = logic.cases(context, relation.args[0], *[case(eq(relation.args[0], value)) for value in values])
        else:
            proof = logic.split(context, relation, case(relation), case(opposite(relation)))
        return logic.transfer(context, step, proof.because("by cases")) if step else proof.because("by cases")

    def _induct(self, context: Context, claim: Term, n: str, start: Term, depth: int) -> Theorem:
        if depth > 1 and not cases.may_need_two_steps(claim, n):
            raise Unproved()
        bases = [self.prove(context, substitute(claim, {n: plus(start, j)}), 3, induct=False) for j in range(depth)]
        m = fresh("m", context.names | claim.free | start.free | _bound_names(claim))
        inside, goal = logic.induction_step(context, claim, n, start, m, depth)
        hypotheses = inside.facts[-1].args
        known = [binder for hypothesis in hypotheses for binder in binders(hypothesis)]
        hidden = [
            h for h in hypotheses if h.op == "eq" and (h.args[0].op not in BINDERS or n in claim.args[0].args[0].free)
        ]
        contexts = [inside.assume(*hidden[:j]) for j in range(len(hidden) + 1)]
        advance = self.prove(contexts[-1], goal, 4, induct=False, known=known)
        for hypothesis, before in zip(hidden[::-1], contexts[-2::-1], strict=True):
            advance = logic.have(
                before, logic.assumption(before, hypothesis).because("the induction hypothesis"), advance
            )
        return logic.induct(context, claim, n, start, m, advance, *bases).because(f"by induction on {n}")

    def with_lemmas(
        self, context: Context, term: Term, attempt: Callable[[Context], Theorem], left: int = 5
    ) -> Theorem:
        """An attempt, made again with each lemma that its failure suggests."""
        try:
            return attempt(context)
        except Unproved as failure:
            step, failures = self.reducer.obstacles(context, term)
            lemma = (
                next(lemmas.candidates(self, context, [*failures, failure], term, after(step, term)), None)
                if left
                else None
            )
            if lemma is None:
                raise
            return logic.have(context, lemma, self.with_lemmas(context.assume(lemma.claim), term, attempt, left - 1))


def _gaps(context: Context, claim: Term) -> list[Unproved]:
    """Why a claim was not shown to be defined, if it was not."""
    try:
        for side in claim.args:
            context.check_defined(side)
    except Unproved as failure:
        return [failure]
    return []


def _powers_parted(context: Context, claim: Term) -> Theorem | None:
    """The step from b^(m + 1) to b * b^m, which the sign rules can compare with b^m."""
    steps = []
    for node in subterms(claim, bodies=False):
        if node.op == "pow" and node.args[1].op == "add" and node.args[1].args[-1] is ONE:
            parted = node.args[0] * node.args[0] ** plus(node.args[1], -1)
            with suppress(Unproved):
                steps.append(logic.algebra(context, node, parted))
    return rewritten(context, claim, steps)


def _bound_names(term: Term) -> set[str]:
    return {name for binder in binders(term) for name in (binder.value, *_bound_names(binder.args[0]))}


def _reason(claim: Term) -> str:
    """What a reader would call the step that the kernel decided."""
    if claim.op != "eq":
        return "by the sign of the difference"
    if claim.args[0] is claim.args[1]:
        return ""
    if claim.ops & {"gamma", "beta", "factorial", "binomial", "rf", "ff", "digamma"}:
        return "properties of the gamma function"
    return "rules of logarithms" if "log" in claim.ops else "algebra"
