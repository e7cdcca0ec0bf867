"""The joint density as a product of factors, and the removal of one unknown after another.

A plate of unknowns is removed at once: given the rest, its entries are independent, so their integral is the product
of one generic entry's integral (Tonelli). An entry that something else refers to, such as mu[1], comes back as an
unknown of its own, with its law given the rest.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from symbayes.kernel.build import eq, minus, over, plus, times
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import MINUS_OO, ONE, OO, ZERO, Term, data, substitute, subterms, sym
from symbayes.models.bayes import simplex
from symbayes.models.bayes.bounds import support_of
from symbayes.models.bayes.plates import Plate, Plated, Plates, entries, relabel, separate
from symbayes.models.bayes.products import can_collapse, collapse
from symbayes.models.bayes.recognition import factorise, total, values_of
from symbayes.models.bayes.setting import Setting, distinct
from symbayes.models.bayes.statements import Statement
from symbayes.models.distributions import Distribution, Support
from symbayes.models.distributions.vectors import OverCategories, VectorValued


class Local(NamedTuple):
    """What the joint density says about one unknown, or about a generic entry of a plate."""

    x: Term
    factors: list[Plated]
    limits: list[Plated]


class Joint:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.scope = setting, setting.scope
        self.unknown = {statement.name: statement for statement in setting.unknown}
        self.sealed = set(self.unknown)  # those whose own density is not yet among the factors
        self.aliases = {entry: alias for entry, alias in setting.aliases.items() if entry not in setting.entries}
        self.factors: list[Plated] = []
        self.constants: list[Plated] = []
        self.unevaluated: list[Plated] = []  # integrals that have no closed form, and may be infinite
        self.singled: dict[Plated, int] = {}  # for such an integral over a plate, how many entries came back
        self.conditionals: dict[str, tuple[Distribution, Plates]] = {}  # each law, given what was unknown after it
        self.obstacle = Unproved()  # why the first unknown that stayed could not be removed
        for statement in setting.statements:
            if statement.name in setting.observed:
                self._add_density(statement)
                self._leave_one_out(statement)

    @property
    def target(self) -> Term:
        if self.setting.target is None:
            raise InputError("the question names no variable")
        return self.setting.target

    # Factors

    def add(self, factor: Plated) -> None:
        moving, fixed = separate(factor.term, self.scope.moves)
        for part, pool in ((moving, self.factors), (fixed, self.constants)):
            if part is not ONE:
                pool.append(Plated(part, factor.plates))
        self.setting.check_possible(Plated(fixed, factor.plates))

    def _add_density(self, statement: Statement) -> None:
        density = statement.density()
        if self.setting.question.written_out:
            density = self.scope.values.at(density)
        if isinstance(statement.law, OverCategories) and statement.law.vector.place:
            spread, density = separate(density, lambda part: part.op == "Product" and self.scope.moves(part))
            if spread.op == "Product":
                self.add(Plated(spread.args[0], (*statement.plates, Plate.of(spread))))
            else:
                density = times(spread, density)
        self.add(Plated(density, statement.plates))

    def _leave_one_out(self, statement: Statement) -> None:
        """If the target is an entry of this observed plate, put it in that entry's place in each factor."""
        entry = next((entry for entry in self.aliases if entry.value == statement.name), None)
        if entry is None:
            return
        target, scope = self.aliases.pop(entry), self.scope
        tied = any(statement.key in limit.term.free for limit in scope.limits)
        if statement.vector or tied or statement.key in scope.values.known:
            raise Unproved("The law of ", entry, " given the other entries was not derived.")
        at = {plate.name: index for plate, index in zip(statement.plates, entry.args, strict=True)}
        self.unknown[target.value] = statement._replace(variable=target, plates=())
        scope.limits += [Plated(relabel(fact.at(at).term, {entry: target})) for fact in statement.support()]

        def changed(item: Plated) -> tuple[Plated, Plated] | None:
            generic = self._aligned(item, statement)
            if generic is None:
                if not all(distinct(scope, entry.args, other.args) for other in entries(item.term, statement.name)):
                    raise Unproved(entry, " was not shown to differ from the other entries in question.")
                return None
            old = generic.at(at)
            return old, Plated(relabel(old.term, {entry: target}), old.plates)

        for other in self.setting.statements:
            if any(not {statement.key, target.value}.isdisjoint(e.free) for plate in other.plates for e in plate[1:]):
                raise Unproved("A range depends on ", entry, ".")
            if other is not statement:
                for _, new in filter(None, (changed(Plated(need, other.plates)) for need in other.law.requirements())):
                    scope.need(*new)
                scope.limits += [new for _, new in filter(None, map(changed, other.support()))]
            if pair := changed(Plated(other.density(), other.plates)):
                self.add(pair[1])
                self.add(Plated(over(ONE, pair[0].term), pair[0].plates))

    def _aligned(self, item: Plated, statement: Statement) -> Plated | None:
        """An item with the statement's own indices, if it refers to a generic entry; None if only to fixed ones."""
        rank, names = len(statement.plates), [plate.name for plate in item.plates]
        heads = list(dict.fromkeys(entry.args[:rank] for entry in entries(item.term, statement.name)))
        if all(index.free.isdisjoint(names) for head in heads for index in head):
            return None
        indices = [index.value for index in heads[0] if index.op == "sym" and index.value in names]
        if len(heads) == 1 and len(set(indices)) == rank:
            item = item.renamed({index: plate.name for index, plate in zip(indices, statement.plates, strict=True)})
            if set(statement.plates) <= set(item.plates):
                return Plated(item.term, (*statement.plates, *(p for p in item.plates if p not in statement.plates)))
        raise Unproved("The entries of ", sym(statement.name), " are tied together in ", item.term, ".")

    def _open(self, statement: Statement) -> None:
        if statement.name in self.sealed:
            self.sealed.remove(statement.name)
            self._add_density(statement)

    def _collapsed(self, factors: Sequence[Plated], kept: Plates) -> list[Plated]:
        """The factors, with the product taken over every plate that allows it, but for those `kept`."""
        pending, done = list(factors), []
        for factor in pending:
            loose = [p for p in factor.plates if p not in kept and can_collapse(self.scope, factor, p)]
            if not self.scope.moves(factor.term) or not loose:
                done.append(factor)
            else:
                pending += collapse(self.scope, factor, loose[-1])
        return done

    def gather(self, statement: Statement) -> Local:
        """Take every factor and limit on an unknown out of the pool, but for its own density while that is sealed."""
        scope, plates = self.scope, statement.plates
        for other in list(self.unknown.values()):
            if statement.key in other.needs:
                self._open(other)
        x = statement.variable
        if plates:
            x = sym(scope.fresh("_".join((statement.name, *(plate.name for plate in plates)))))
            scope.moving |= {x.value, x.value + "[]"}
        taken: list[list[Plated]] = []
        for pool in (self.factors, scope.limits):
            items = [(item, statement.key in item.term.free) for item in pool]
            found = [
                (item, self._aligned(item, statement) if plates and has else item if has else None)
                for item, has in items
            ]
            pool[:] = [item for item, generic in found if generic is None]
            local = {statement.variable: x} if plates else {}
            taken.append([Plated(relabel(generic.term, local), generic.plates) for _, generic in found if generic])
        scope.lemmas = [lemma for lemma in scope.lemmas if statement.key not in lemma.term.free]
        return Local(x, *taken)

    def _only(self, local: Local, plates: Plates) -> list[Plated]:
        """The factors that hold the unknown, with their products taken. The rest go back to the pool."""
        found, names = [], {local.x.value, local.x.value + "[]"}
        for factor in self._collapsed(local.factors, plates):
            mine, rest = separate(factor.term, lambda part: not names.isdisjoint(part.free))
            self.add(Plated(rest, factor.plates))
            found += [Plated(mine, factor.plates)] * (mine is not ONE)
        return found

    def kernel(self, statement: Statement) -> tuple[Term, Term | None, Support]:
        """An unknown's symbol, the product of its factors, and its range. None stands for its own density alone."""
        scope, plates = self.scope, statement.plates
        local = self.gather(statement)
        x, alone = local.x, not local.factors and len(local.limits) == len(statement.support())
        support = support_of(scope, x, local.limits, plates, statement.law.discrete)
        scope.lemmas += [Plated(fact, plates) for fact in support.facts(x)]
        if statement.name in self.sealed:
            self.sealed.remove(statement.name)
            if alone and statement.law.proper:
                return x, None, support
            own = statement.law.density_term(x)
            local.factors.insert(0, Plated(scope.values.at(own) if self.setting.question.written_out else own, plates))
        factors = self._only(local, plates)
        for factor in factors:
            if factor.plates != plates:
                raise Unproved("The unknowns in ", factor.term, " do not part along a plate.")
        return x, self._tidied(times(*(factor.term for factor in factors)), x, plates), support

    # Removing unknowns

    def eliminate(self, keep: Sequence[str] = ()) -> list[Statement]:
        """Remove each unknown that has a closed form, and each plate. Return the others that were to go."""
        while True:
            pool, self.factors = self.factors, []
            plated = {statement.key for statement in self.unknown.values() if statement.plates}
            for factor in pool:
                parts = [factor]
                if factor.plates and plated.isdisjoint(factor.term.free):
                    with suppress(Unproved), self.scope.attempt():
                        parts = self._collapsed(parts, ())
                for part in parts:
                    self.add(part)
            waiting = sorted((s for s in reversed(self.unknown.values()) if s.name not in keep), key=self._urgency)
            if not any(self._tries(statement) for statement in waiting):
                if not waiting or not (waiting[0].plates or waiting[0].vector):
                    return waiting
                self.remove(waiting[0], closed=False)

    def _urgency(self, statement: Statement) -> tuple[int, ...]:
        """Plates first, the deepest before the others; then vectors; then what may be Gaussian; sums last.

        Among equals, the unknown in the fewest powers leaves the shortest formulas behind.
        """
        low, high, discrete = statement.law.support
        kind = (0, 0, 0) if statement.vector else (1, discrete, (low, high) != (MINUS_OO, OO))
        nodes = (node for factor in self.factors if statement.key in factor.term.free for node in subterms(factor.term))
        uses = sum(node.op == "pow" and statement.key in node.free for node in nodes)
        uses += sum(statement.key in self.unknown[name].needs for name in self.sealed)
        return -len(statement.plates), *kind, 0 if statement.plates or statement.vector else uses

    def _tries(self, statement: Statement) -> bool:
        try:
            with self.scope.attempt(self):
                self.remove(statement)
        except Unproved as failure:
            self.obstacle = self.obstacle if self.obstacle.why else failure
            return False
        self.obstacle = Unproved()
        return True

    def remove(self, statement: Statement, closed: bool = True) -> None:
        """Integrate or sum out an unknown. Unless it must be `closed`, the integral is left as it stands."""
        scope, plates = self.scope, statement.plates
        law: Distribution | None
        if statement.vector:
            x, law = self.vector_law(statement)
            density, support = ONE, law.support
        else:
            x, kernel, support = self.kernel(statement)
            if kernel is None:
                law, mass = statement.law, ONE
            elif closed:
                law, mass = self._total(kernel, x, support, statement)
            else:
                law, mass = None, total(kernel, x, support)
                self.unevaluated.append(Plated(mass, plates))
            self.add(Plated(mass, plates))
            density = over(kernel or ONE, mass)
        del self.unknown[statement.name]
        if law is not None:
            self.conditionals[statement.name] = law, plates
        lemmas = [
            lemma for lemma in scope.lemmas if x.value not in lemma.term.free and x.value + "[]" not in lemma.term.free
        ]
        scope.lemmas = lemmas
        if plates:
            count = self._single_out(statement, x, law, density, support)
            if not closed and law is None:
                self.singled[self.unevaluated[-1]] = count
        elif statement.vector and isinstance(law, VectorValued):
            self._single_out_share(statement, law)

    def _tidied(self, kernel: Term, x: Term, plates: Plates) -> Term:
        """A kernel with its like factors combined. Whatever does not hold x goes back to the pool."""
        scope = self.scope
        with suppress(Unproved), scope.attempt():
            if "Integral" not in kernel.ops:
                mine, rest = scope.guess(
                    plates, lambda guess: tuple(map(guess.term, guess.split(guess.monomial(kernel), x)))
                )
                if x.value not in rest.free:
                    scope.equate(kernel, times(rest, mine), plates)
                    self.add(Plated(rest, plates))
                    return mine
        return kernel

    def _total(self, kernel: Term, x: Term, support: Support, statement: Statement) -> tuple[Distribution | None, Term]:
        scope, plates = self.scope, statement.plates
        verb = "Sum" if support.discrete else "Integrate"
        scope.ledger.say(f"{verb} out ", statement.variable, *([", one entry at a time"] * bool(plates)), ".")
        whole = total(kernel, x, support)
        if points := values_of(support):
            added = plus(*(substitute(kernel, {x.value: point}) for point in points))
            mass = scope.guess(plates, lambda guess: guess.neat(added))
            scope.equate(whole, mass, plates, ("Add up the cases:",))
            return None, mass
        shifted = support.discrete and support.low is not ZERO
        try:
            with scope.attempt():
                if shifted:
                    kernel = substitute(kernel, {x.value: x + support.low})
                    support = Support(ZERO, OO if support.high is OO else minus(support.high, support.low), True)
                    scope.lemmas = [lemma for lemma in scope.lemmas if x.value not in lemma.term.free]
                    scope.lemmas += [Plated(fact, plates) for fact in support.facts(x)]
                law, moving, fixed = factorise(scope, kernel, x, support, plates, statement.law.family)
                return None if shifted else law, times(fixed, moving)
        except Unproved as failure:
            if (failure.condition is None or support.discrete) and {"Sum", "Product", "Integral"}.isdisjoint(
                kernel.ops
            ):
                with suppress(Unproved):
                    facts = [fact for fact in scope.premises(plates) if x.value not in fact.free]
                    mass = scope.ledger.evaluate(whole, facts, ("Its total has a closed form.",))
                    if {"Sum", "Integral"}.isdisjoint(mass.ops):
                        return None, mass
            raise

    def _single_out(
        self, statement: Statement, x: Term, law: Distribution | None, density: Term, support: Support
    ) -> int:
        """Bring back each entry of a plate that the question or another factor refers to, and count them."""
        scope, rank = self.scope, len(statement.plates)
        wanted = [entry for entry in self.aliases if entry.value == statement.name]
        wanted += [entry for item in self.factors + scope.limits for entry in entries(item.term, statement.name)]
        heads = list(dict.fromkeys(entry.args[:rank] for entry in wanted))
        for place, head in enumerate(heads):
            entry = data(statement.name, *head)
            if not all(distinct(scope, head, other) for other in heads[:place]):
                raise Unproved(entry, " was not shown to differ from the other entries in question.")
            alias = self.aliases.pop(entry, None) or self.setting.symbol_for(entry)
            at = {plate.name: index for plate, index in zip(statement.plates, head, strict=True)}
            for fact in scope.local + scope.lemmas:
                if fact.plates and set(fact.plates) <= set(statement.plates):
                    scope.record(fact.at(at))
            own = (law or statement.law).mapped(partial(substitute, values=at))
            one = Statement(alias, own, (), statement.text)
            self._rename({entry: alias})
            if law is None:
                ends = support.mapped(partial(substitute, values=at))
                self._restore(one, ends.facts(alias), substitute(density, {**at, x.value: alias}))
            else:
                self._restore(one, [fact.term for fact in one.support() if not fact.plates], None)
        return len(heads)

    def _single_out_share(self, statement: Statement, law: VectorValued) -> None:
        """Bring back the one entry of a vector that is still referred to, with its marginal law."""
        wanted = [entry for entry in self.aliases if entry.value == statement.name]
        wanted += [entry for item in self.factors + self.scope.limits for entry in entries(item.term, statement.name)]
        if len(set(wanted)) > 1 or any(self.scope.moves(entry.args[0]) for entry in wanted):
            raise Unproved("Several entries of the vector ", statement.variable, " are tied together.")
        for entry in wanted[:1]:
            alias = self.aliases.pop(entry, None) or self.setting.symbol_for(entry)
            self._rename({entry: alias})
            one = Statement(alias, law.marginal(entry.args[0]), (), statement.text)
            self._restore(one, [fact.term for fact in one.support()], None)

    def _rename(self, aliases: dict[Term, Term]) -> None:
        for pool in (self.factors, self.scope.limits):
            pool[:] = [Plated(relabel(item.term, aliases), item.plates) for item in pool]
        for entry in [entry for entry in self.aliases if relabel(entry, aliases) is not entry]:
            self.aliases[relabel(entry, aliases)] = self.aliases.pop(entry)

    def _restore(self, statement: Statement, limits: Sequence[Term], density: Term | None) -> None:
        scope = self.scope
        observed = statement.name in self.setting.observed
        if not observed:
            scope.moving.add(statement.key)
            self.unknown[statement.name] = statement
        for limit in limits:
            if scope.moves(limit):
                scope.limits.append(Plated(limit))
            else:
                with self.setting.blaming(statement):
                    scope.assume(Plated(limit))
        if density is not None:
            self.add(Plated(density))
        elif observed:
            if statement.vector and isinstance(statement.law, VectorValued):
                with self.setting.blaming(statement):
                    scope.assume(Plated(eq(statement.vector.total(), statement.law.total())))
            self._add_density(statement)
        else:
            self.sealed.add(statement.name)

    def vector_law(self, statement: Statement) -> tuple[Term, Distribution]:
        """A vector's law given the other unknowns. Its total goes back among the factors."""
        scope, plates = self.scope, statement.plates
        if statement.name not in self.sealed:
            raise Unproved("The law of the vector ", statement.variable, " depends on another unknown.")
        own = statement.support()
        scope.limits = [limit for limit in scope.limits if limit not in own]
        local = self.gather(statement)
        self.sealed.remove(statement.name)
        inner = statement._replace(variable=local.x)
        scope.lemmas += inner.support()
        law, masses, others = simplex.update(scope, inner, self._only(local, plates))
        for factor in masses:
            self.add(factor)
        if plates and (others or local.limits):
            raise Unproved("The entries of ", statement.variable, " are used one by one.")
        self.factors += others
        scope.limits += local.limits
        return local.x, law
