"""One unfolding of a step, on its domain: the claim that it makes, and whether its sides look equal."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product

from symbayes.kernel.build import eq
from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import Term, substitute, subterms, sym
from symbayes.notes import conventions, densities
from symbayes.notes.estimate import Estimator
from symbayes.notes.meanings import renamed_data
from symbayes.notes.points import Sampler
from symbayes.notes.statements import Statement
from symbayes.notes.unfolding import Unfolding

Pair = tuple[int, int]  # a reading of the left side, and one of the right


class Trial:
    """With `variables`, the sides are to be proportional in those. With `constrained`, the constraints are assumed."""

    def __init__(self, unfolding: Unfolding, variables: Sequence[Term] = (), constrained: bool = False) -> None:
        self.unfolding, self.constrained = unfolding, constrained
        self.knowledge, self.at = unfolding.meanings.knowledge, unfolding.meanings.at
        self.time_left = unfolding.meanings.time_left
        self.moving = sorted({variable.value for variable in variables})
        self.sides = [list(map(self.compared, side)) for side in unfolding.sides]
        self.free = frozenset().union(*[term.free for term in unfolding.terms])

    def moved(self, term: Term) -> Term:
        """The term at a second value of each variable."""
        names = {name: name + "'" for name in self.moving}
        return renamed_data(substitute(term, {name: sym(other) for name, other in names.items()}), names)

    def compared(self, term: Term) -> Term:
        """What must be the same for both sides. Proportional sides change by one ratio."""
        return term / self.moved(term) if self.moving else term

    def claim(self, pair: Pair) -> Term:
        left, right = (side[reading] for side, reading in zip(self.unfolding.sides, pair, strict=True))
        return eq(left * self.moved(right), self.moved(left) * right) if self.moving else eq(left, right)

    @cached_property
    def meaningful(self) -> bool:
        """False if the terms hide a dependence, or lack one that the author has in mind."""
        if "?" in self.free or self.unfolding.hidden:
            return False
        for term in self.unfolding.terms + [
            term for side in self.unfolding.written for term in side if "call" in term.ops
        ]:
            for node in subterms(term) if "Derivative" in term.ops else ():
                body = node.args[0] if node.op == "Derivative" else None
                if body is not None and node.value not in body.free and body.op in ("sym", "data", "call", "log"):
                    return False
        return not self.moving or any({name, name + "[]"} & self.free for name in self.moving)

    @cached_property
    def constraints(self) -> list[tuple[Statement, Term]]:
        """The document's equations among these names."""
        sides = {term for side in self.unfolding.written for term in side}
        found = self.knowledge.constraints.in_force(self.free | self._written_names, self.at)
        unfolded = [(source, self.unfolding.apply(fact)) for source, fact in found if not sides >= {*fact.args}]
        return [item for item in dict.fromkeys(unfolded) if item[1].free and len(item[1].free - self.free) <= 1][:4]

    @cached_property
    def _written_names(self) -> frozenset[str]:
        return frozenset().union(*[term.free for side in self.unfolding.written for term in side])

    def _adapted(self, facts: Sequence[Term]) -> list[Term]:
        unfolded = [self.unfolding.apply(fact) for fact in facts]
        kept = [fact for fact in unfolded if fact.free and "call" not in fact.ops and fact.size < 200]
        return list(dict.fromkeys([*kept, *map(self.moved, kept)]))

    @cached_property
    def firm(self) -> list[Term]:
        """What the author asks of this very step."""
        names = self.free | self._written_names
        directives = self.knowledge.stated(names, self.at)
        directives = self.knowledge.stated(names.union(*[fact.free for fact in directives]), self.at)
        close = [fact for source, fact in self._prose if self._is_close(source)]
        return self._adapted([*directives, *close, *(fact for _, fact in self.constraints if self.constrained)])

    def _is_close(self, source: Statement) -> bool:
        return abs(source.paragraph - self.at.paragraph) <= (source.position > self.at.position)

    def narrows(self, fact: Term) -> bool:
        """Whether a condition bounds a name for which the author claims the step at every real value."""
        said = self.knowledge.reals.in_force(fact.free, self.at) if fact.op in ("lt", "le") else []
        return any(self._is_close(source) and fact.free == {name} for source, name in said)

    @cached_property
    def _prose(self) -> list[tuple[Statement, Term]]:
        names = self.free | self._written_names
        return [item for item in self.knowledge.conditions.in_force(names, self.at) if item[1].free <= names]

    @cached_property
    def stated(self) -> list[Term]:
        """The rest of what the document says: conditions in earlier prose, and what its laws need."""
        facts = [fact for _, fact in self._prose]
        for node in self.unfolding.chosen:
            for law in densities.laws(node, True)[:1] if densities.family_of(node) else ():
                facts += law.distribution.requirements()
        return [fact for fact in self._adapted(facts) if fact not in self.firm]

    def conventional(self, terms: Sequence[Term]) -> list[Term]:
        return [
            fact for fact in conventions.needed(terms) if "call" not in fact.ops or quantified(fact)[1].op != "integer"
        ]

    @cached_property
    def sampler(self) -> Sampler:
        terms = [term for side in self.sides for term in side]
        facts = [*self.firm, *self.conventional(terms), *self.stated, *conventions.suggested(terms)]
        return Sampler(terms, list(dict.fromkeys(facts)), [*self.firm, *self.stated], self.time_left)

    @cached_property
    def estimators(self) -> list[Estimator]:
        second = self.sampler.point(1)
        return [Estimator(point) for point in (self.sampler.first, second) if point is not None]

    def alike(self, left: Term, right: Term) -> bool | None:
        """Whether two compared terms agree at each ordinary point; None if that could not be computed."""
        self.time_left()
        result = None
        for estimate in self.estimators:
            same = estimate.agree(left, right)
            if same is False:
                return False
            result = result or same
        return result

    @cached_property
    def looks(self) -> dict[Pair, bool | None]:
        left, right = self.sides
        pairs = sorted(product(range(len(left)), range(len(right))), key=sum)
        return {(i, j): self.alike(left[i], right[j]) for i, j in pairs}

    @property
    def looks_equal(self) -> bool:
        return any(self.looks.values())
