"""Laws of no named family: given by their points, a formula or their moments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from symbayes.kernel.build import eq, le, plus, power, times
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Number, Term, bind, fresh, lift, make, substitute, sym
from symbayes.models.distributions.base import Distribution, Support
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show


class Atoms(Distribution):
    """Finitely many points, as (location, weight) pairs. Its terms are location, weight, location, weight, ..."""

    discrete = True

    def __init__(self, atoms: Iterable[tuple[Any, Any]] | Mapping[Any, Any]) -> None:
        items = atoms.items() if isinstance(atoms, Mapping) else atoms
        pairs: list[Any] = list(items) if isinstance(items, Iterable) else []
        if not pairs or any(isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in pairs):
            raise InputError('Atoms takes a list of (location, weight) pairs, such as [("1/4", "1/3"), (1, "2/3")]')
        reader = Reader()
        self._accept(reader, [reader.expression(value) for pair in pairs for value in pair])

    @property
    def atoms(self) -> tuple[tuple[Term, Term], ...]:
        return tuple(zip(self.terms[::2], self.terms[1::2], strict=True))

    @property
    def parameters(self) -> tuple[Any, ...]:
        return tuple((self._sympy(location), self._sympy(weight)) for location, weight in self.atoms)

    def requirements(self) -> tuple[Term, ...]:
        weights = self.terms[1::2]
        return *(le(0, weight) for weight in weights), eq(plus(*weights), 1)

    def density(self, x: Any) -> Any:
        """The probability of the point x."""
        import sympy

        reader = Reader()
        point = self._sympy(reader.expression(x), reader)
        return sympy.Add(*(sympy.Piecewise((w, sympy.Eq(point, z)), (0, True)) for z, w in self.parameters))

    def moment_term(self, k: Term | Number) -> Term:
        return plus(*(times(weight, power(location, k)) for location, weight in self.atoms))

    def term(self) -> Term:
        return make("call", tuple(make("call", atom, "") for atom in self.atoms), self.family)

    def __repr__(self) -> str:
        return f"Atoms([{', '.join(f'({show(location)}, {show(weight)})' for location, weight in self.atoms)}])"


class ByFormula(Distribution):
    """A law of a chance, given by one formula. A second term may give its variable another name."""

    names, ends = ("formula",), ("0", "1")
    usual: ClassVar[str]

    @property
    def variable(self) -> str:
        return str(self.terms[1].value) if len(self.terms) > 1 else self.usual

    def _values(self, **more: Term) -> dict[str, Term]:
        return more


class Density(ByFormula):
    """A law on 0 < z < 1, by its density in z. A question that uses it proves that it is one."""

    usual = "z"

    def density_term(self, x: Term) -> Term:
        return substitute(self.terms[0], {self.variable: x})

    def moment_term(self, k: Term | Number) -> Term:
        z = sym(fresh(self.variable, lift(k).free | self.terms[0].free - {self.variable}))
        return bind("Integral", z.value, times(power(z, k), self.density_term(z)), 0, 1)

    def moment(self, k: Any) -> Any:
        """E[Z^k]: in closed form where one is proved, and otherwise as an integral."""
        from symbayes.questions.claims import evaluate

        reader = Reader()
        term = self.moment_term(self._order(reader, k))
        facts = [fact for fact in (*self.facts, *reader.facts) if self.variable not in fact.free]
        verdict = evaluate(term, assume=facts)
        return self._sympy(verdict.answer if verdict.status == "proved" else term, reader)


class Moments(ByFormula):
    """A law on 0 <= z <= 1 that is known only by its moments: a formula in the order k."""

    usual = "k"

    def moment_term(self, k: Term | Number) -> Term:
        return substitute(self.terms[0], {self.variable: lift(k)})


class Kernel(Distribution):
    """A posterior of no named family: its density is in proportion to `kernel`, a formula in `variable`."""

    names = ("kernel", "variable", "low", "high")

    def _values(self, **more: Term) -> dict[str, Term]:
        return more

    @property
    def support(self) -> Support:
        return Support(self.terms[2], self.terms[3], self.discrete)

    def kernel_term(self, x: Term) -> Term:
        return substitute(self.terms[0], {self.terms[1].value: x})

    def _total(self, k: Term) -> Term:
        x = sym(fresh(self.terms[1].value, k.free | self.terms[0].free - self.terms[1].free))
        return bind(
            "Sum" if self.discrete else "Integral", x.value, times(power(x, k), self.kernel_term(x)), *self.terms[2:]
        )

    def density_term(self, x: Term) -> Term:
        return self.kernel_term(x) / self._total(lift(0))

    def moment_term(self, k: Term | Number) -> Term:
        return self._total(lift(k)) / self._total(lift(0))


class DiscreteKernel(Kernel):
    """The same, on the integers."""

    discrete = True
