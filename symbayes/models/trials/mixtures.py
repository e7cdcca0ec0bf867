"""Trials that are iid given their chances, which are drawn once from a prior."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.build import eq, le, lt, plus, power, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import Term, Text, apply, bind, fresh, num, substitute, sym
from symbayes.models.distributions import Atoms, Beta, Dirichlet, Distribution, Moments, Uniform, from_data
from symbayes.models.distributions.vectors import OverCategories
from symbayes.models.trials.base import Trials, needs
from symbayes.models.trials.exact import Exact, complement
from symbayes.models.trials.letters import BINARY, Counts, Letter, Path, arrangements, read_letters
from symbayes.models.trials.rules import every_state, names_in
from symbayes.models.trials.urns import Urn
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show


class Blend(Distribution):
    """A weighted sum of laws, from (law, weight) pairs. Its terms are law, weight, law, weight, ..."""

    ends = ("0", "1")

    def __init__(self, parts: Iterable[tuple[Distribution, Any]]) -> None:
        pairs, reader = list(parts), Reader()
        if not pairs or not all(
            isinstance(p, Sequence) and len(p) == 2 and isinstance(p[0], Distribution) for p in pairs
        ):
            raise InputError(
                'Blend takes a list of (law, weight) pairs, such as [(Beta(1, 2), "1/3"), (Beta(2, 1), "2/3")]'
            )
        self._accept(reader, [item for law, weight in pairs for item in (law, reader.expression(weight))])
        self.symbols = {name: symbol for law, _ in pairs for name, symbol in law.symbols.items()} | reader.symbols
        self.facts += tuple(fact for law, _ in pairs for fact in law.facts)

    @property
    def parts(self) -> tuple[tuple[Distribution, Term], ...]:
        return tuple(zip(self.terms[::2], self.terms[1::2], strict=True))

    @property
    def parameters(self) -> tuple[Any, ...]:
        return tuple((law, self._sympy(weight)) for law, weight in self.parts)

    def requirements(self) -> tuple[Term, ...]:
        inner = [need for law, _ in self.parts for need in law.requirements()]
        return *inner, *(le(0, weight) for _, weight in self.parts), eq(plus(*self.terms[1::2]), 1)

    def density_term(self, x: Term) -> Term:
        if any(law.discrete for law, _ in self.parts):
            raise InputError(f"{self} has atoms, so it has no density")
        return plus(*(times(weight, law.density_term(x)) for law, weight in self.parts))

    def moment_term(self, k: Any) -> Term:
        return plus(*(times(weight, law.moment_term(k)) for law, weight in self.parts))

    def moment(self, k: Any) -> Any:
        return sum(weight * law.moment(k) for law, weight in self.parameters)

    def term(self) -> Term:
        return plus(*(times(weight, law.term()) for law, weight in self.parts))

    def to_data(self) -> tuple[Any, ...]:
        return "Blend", *((law.to_data(), weight) for law, weight in self.parts)

    def __repr__(self) -> str:
        return f"Blend([{', '.join(f'({law!r}, {show(weight)})' for law, weight in self.parts)}])"


def prior_from_data(data: Any) -> Distribution:
    if data[0] == "Blend":
        return Blend([(prior_from_data(law), weight) for law, weight in data[1:]])
    return from_data(data)


def knowing(prior: Distribution, facts: Sequence[Term], symbols: Mapping[str, Any]) -> Distribution:
    """The same law in the caller's symbols, with the assumptions under which it was found: its moments need them."""
    terms = [knowing(term, facts, symbols) if isinstance(term, Distribution) else term for term in prior.terms]
    law = prior.of(*terms, symbols=symbols)
    law.facts = tuple(facts)
    return law


def pieces(prior: Distribution, weight: Term | int = 1) -> list[tuple[Distribution, Term]]:
    """The prior as a weighted sum of laws that are not blends."""
    if isinstance(prior, Blend):
        return [piece for law, share in prior.parts for piece in pieces(law, times(weight, share))]
    return [(prior, times(weight))]


class Mixture(Trials):
    """Given Z = z the trials are iid with chance z of a one; or, for a Dirichlet prior, with z for their chances."""

    symmetric = True

    def __init__(self, prior: Distribution, *, letters: Iterable[Any] | None = None) -> None:
        if not isinstance(prior, Distribution):
            raise InputError(f"a mixture takes a prior, such as Beta(1, 1), not {type(prior).__name__}")
        self.prior, self.pieces, size = prior, pieces(prior), 2
        if isinstance(prior, Dirichlet) and not prior.vector.place:
            size = len(prior.vector.entries)
            self.letters, terms = tuple(range(1, size + 1)), list(prior.vector.entries)
        else:
            terms = [term for law, weight in self.pieces for term in (weight, _mean(law))]
        if letters is not None:
            self.letters = read_letters(letters)
        if len(self.letters) != size:
            raise InputError(f"a mixture over {prior} has {size} outcomes, not {len(self.letters)}")
        self._accept(Reader(), terms)
        self.symbols = prior.symbols
        self.facts = tuple(fact for fact in prior.facts if fact.free <= self.parameters)
        needs(f"a mixture over {prior}", self._requirements(), self.facts)

    @property
    def by_moments(self) -> bool:
        """Whether part of the prior is given only by moments, which are taken on trust to be those of a law."""
        return any(isinstance(law, Moments) for law, _ in self.pieces)

    def is_positive(self, context: Context) -> bool:
        """Whether the prior certainly has weight strictly between 0 and 1, so that every sequence is possible."""
        claims = [
            (lt(0, weight), *inside)
            for law, weight in self.pieces
            for inside in ([(lt(0, w), lt(0, z), lt(z, 1)) for z, w in law.atoms] if isinstance(law, Atoms) else [()])
        ]
        return not self.by_moments and any(all(map(context.holds, claim)) for claim in claims)

    def _requirements(self) -> list[Term]:
        found = list(self.prior.requirements())
        for law, _ in self.pieces:
            ends = [(x, x) for x, _ in law.atoms] if isinstance(law, Atoms) else [law.support[:2]]
            found += [need for low, high in ends for need in (le(0, low), le(high, 1))]
        return list(dict.fromkeys(found))

    def conditions(self, context: Context, n: int | None) -> tuple[Term, ...]:
        return tuple(need for need in self._requirements() if not context.holds(need))

    def check(self, exact: Exact) -> None:
        for law, _ in self.pieces:
            if isinstance(law, Moments):
                exact.require(eq(law.moment_term(0), 1), f"the moment of order 0 in {law} is not 1")
            elif not isinstance(law, Atoms | Beta | Dirichlet | Uniform):
                z = sym(fresh("z", self.parameters.union(*(fact.free for fact in exact.facts))))
                density, (low, high, _) = law.density_term(z), law.support
                exact.require(eq(bind("Integral", z.value, density, low, high), 1), f"the integral of {law} is not 1")
                exact.require(le(0, density), f"{law} is negative or undefined", lt(low, z), lt(z, high))

    def formula(self, counts: Mapping[Letter, Term]) -> Term:
        """The probability of one sequence with these counts, as an integral or a sum over the prior."""
        ordered = [counts[letter] for letter in self.letters]
        taken = self.parameters.union(*(count.free for count in ordered))
        if isinstance(self.prior, Dirichlet):
            sticks = zip(_sticks(self.prior.vector.entries), _sticks(ordered), strict=True)
            return times(*(_averaged(Beta.of(*shapes), s, f, taken) for shapes, (s, f) in sticks))
        return plus(*(times(weight, _averaged(law, ordered[1], ordered[0], taken)) for law, weight in self.pieces))

    def closed(self, exact: Exact, counts: Mapping[Letter, Term], facts: Sequence[Term], title: Text | None) -> Term:
        """The same in closed form, proved."""
        formula, facts = self.formula(counts), (*exact.facts, *facts)
        ordered = [counts[letter] for letter in self.letters]
        if isinstance(self.prior, Beta):
            a, b = self.prior.terms
            value = apply("beta", plus(a, ordered[1]), plus(b, ordered[0])) / apply("beta", a, b)
        elif isinstance(self.prior, Dirichlet):
            shapes = self.prior.vector.entries
            value = times(*(apply("rf", a, x) for a, x in zip(shapes, ordered, strict=True)))
            value /= apply("rf", plus(*shapes), plus(*ordered))
        elif "Integral" in formula.ops:
            return exact.ledger.evaluate(formula, facts, title)
        else:
            if title:
                exact.ledger.say(*title, " It is ", formula, ".")
            return formula
        exact.ledger.prove(eq(formula, value), facts, title)
        return value

    def closing(self, exact: Exact, state: Counts) -> Form:
        return exact.once((self.token, state), lambda: self._probability(exact, state))

    def _probability(self, exact: Exact, state: Counts) -> Form:
        ring = exact.ring
        if isinstance(self.prior, Beta | Dirichlet):
            states = exact.once((self.token, "states"), lambda: every_state(self.letters, names_in(exact, self)))
            closed = exact.once((self.token, "closed"), lambda: self.closed(exact, states.counts, states.facts, None))
            values = {
                count.value: num(x) for count, x in zip(states.counts.values(), state, strict=True) if count.op == "sym"
            }
            return exact.form(
                substitute(closed, values | {states.total.value: num(sum(state))} if len(state) == 2 else values)
            )
        f, s = state
        if all(isinstance(law, Atoms) for law, _ in self.pieces):
            return exact.form(self.formula(dict(zip(self.letters, map(num, state), strict=True))))
        moments = [self._moment(exact, s + j).scaled((-1) ** j * arrangements((j, f - j))) for j in range(f + 1)]
        probability = ring.add(moments)
        if self.by_moments:
            exact.require(
                le(0, exact.term(probability)), f"{self.prior} gives {s} ones and {f} zeros a negative chance"
            )
        return probability

    def _moment(self, exact: Exact, k: int) -> Form:
        def work() -> Form:
            term = self.prior.moment_term(k)
            try:
                return exact.form(exact.ledger.evaluate(term, exact.facts))
            except Unproved:
                if exact.strict:
                    raise
                return exact.form(term)

        return exact.once((self.token, "moment", k), work)

    def written(self, exact: Exact, sequence: Path) -> Term:
        return self.formula({letter: num(sequence.count(letter)) for letter in self.letters})

    def weight(self, exact: Exact, sequence: Path) -> Form:
        state = tuple(map(sequence.count, self.letters))
        return self.closing(exact, state) if sum(state) == len(sequence) else exact.form(0)

    def tally(self, exact: Exact, n: int, of: Letter) -> Callable[[int], Form]:
        if isinstance(self.prior, Beta | Dirichlet):  # the same law as the urn's, whose counts have a recurrence
            shapes = self.prior.terms[::-1] if isinstance(self.prior, Beta) else self.prior.vector.entries
            return Urn(dict(zip(self.letters, shapes, strict=True))).tally(exact, n, of)
        order = 1 if of == self.letters[1] else -1
        return lambda s: self.closing(exact, (n - s, s)[::order]).scaled(arrangements((s, n - s)))

    def describe(self) -> Text:
        chance = "" if self.letters == BINARY or isinstance(self.prior, Dirichlet) else f" for {self.letters[1]}"
        return ("the mixture of iid trials over ", self.prior.term(), *[chance] * bool(chance))

    def to_data(self) -> tuple[Any, ...]:
        return "mixture", self.prior.to_data(), self.letters


def _mean(law: Distribution) -> Term:
    """A term that holds each parameter of a law that can be a prior for a chance."""
    if isinstance(law, Atoms):
        return sum(law.terms[1:], law.terms[0])  # type: ignore[no-any-return]
    if (
        law.discrete
        or isinstance(law, OverCategories)
        or not (law.support.low.op != "neg" and law.support.high.op != "oo")
    ):
        raise InputError(
            f"a prior for a chance is Atoms or a law on [0, 1], or a Dirichlet with its entries listed, not {law}"
        )
    if isinstance(law, Moments):
        return bind("Sum", "#", law.moment_term(sym("#")), 0, 1)
    return bind("Integral", "#", law.density_term(sym("#")), *law.support[:2])


def _sticks(entries: Sequence[Term]) -> list[tuple[Term, Term]]:
    """Each entry with the sum of those after it. A Dirichlet vector breaks off independent Beta shares in turn."""
    return [(entry, plus(*entries[j + 1 :])) for j, entry in enumerate(entries[:-1])]


def _averaged(law: Distribution, s: Term, f: Term, taken: frozenset[str]) -> Term:
    """E[Z^s (1-Z)^f]."""
    if isinstance(law, Atoms):
        return plus(*(times(weight, power(z, s), power(complement(z), f)) for z, weight in law.atoms))
    if isinstance(law, Moments):
        j = sym(fresh("j", taken))
        return bind("Sum", j.value, num(-1) ** j * apply("binomial", f, j) * law.moment_term(s + j), 0, f)
    z = sym(fresh("z", taken))
    return bind("Integral", z.value, times(power(z, s), power(1 - z, f), law.density_term(z)), *law.support[:2])
