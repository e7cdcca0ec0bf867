"""Urns: a ball is drawn, and goes back with more of its colour, alone, or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from operator import mul
from typing import Any

from flint import fmpq

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import integer, le, lt, over, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import ONE, ZERO, Term, Text, num
from symbayes.models.trials.base import needs
from symbayes.models.trials.exact import Exact, in_pairs, listed
from symbayes.models.trials.letters import BINARY, Counts, Letter, Path, arrangements, read_letters
from symbayes.models.trials.rules import MAX_COUNTED, CountRule, States, by_ratios
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show

_TAKEN_OUT = num(-1)


class Urn(CountRule):
    """Balls by colour, as a dict, or as a list for the colours 1, 2, ...

    After each draw the ball goes back with `reinforcement` more of its colour: 0 is drawing with replacement, and
    -1 is drawing without.
    """

    symmetric = True

    def __init__(self, balls: Mapping[Any, Any] | Iterable[Any], *, reinforcement: Any = 1) -> None:
        if isinstance(balls, str) or not isinstance(balls, Iterable):
            raise InputError('an urn takes its balls as a list or a dict, such as {"R": 2, "G": 1}')
        given, reader = balls if isinstance(balls, Mapping) else dict(enumerate(balls, 1)), Reader()
        pairs = list(zip(read_letters(given), map(reader.expression, given.values()), strict=True))
        self.balls = dict(sorted(pairs) if {letter for letter, _ in pairs} == {0, 1} else pairs)
        self.letters = tuple(self.balls)
        self.size = plus(*(reversed(self.balls.values()) if self.letters == BINARY else self.balls.values()))
        self.step = plus(reader.expression(reinforcement))
        self._accept(reader, [*self.balls.values(), self.step])
        if self.step is _TAKEN_OUT:
            self.endless = False
        elif self.step.op == "num" and self.step.value < 0:
            raise InputError(f"an urn's reinforcement is positive, 0, or -1 for no replacement, not {show(self.step)}")
        needs("an urn", self._requirements(), self.facts)
        if not self.endless and not self.size.free:
            self.length = Context.empty(None).normal.form(self.size).whole

    def _requirements(self) -> list[Term]:
        counts = list(self.balls.values())[:: -1 if self.letters == BINARY else 1]
        if not self.endless:
            return [*(fact for count in counts for fact in (integer(count), le(0, count))), lt(0, self.size)]
        return [lt(0, term) for term in (*counts, self.step) if term is not ZERO or term in counts]

    def conditions(self, context: Context, n: int | None) -> tuple[Term, ...]:
        enough = [le(n, self.size)] if n and not self.endless else []
        return tuple(need for need in (*self._requirements(), *enough) if not context.holds(need))

    def formula(self, letter: Letter, counts: Mapping[Letter, Term], total: Term) -> Term:
        return over(
            plus(self.balls[letter], times(self.step, counts[letter])), plus(self.size, times(self.step, total))
        )

    def reachable(self, states: States, trials: int) -> States:
        if self.endless:
            return states
        within = [le(count, self.balls[letter]) for letter, count in states.counts.items()]
        return states._replace(facts=(*states.facts, *within, le(plus(states.total, trials), self.size)))

    def is_sound(self, exact: Exact) -> bool:
        return True  # a colour that has run out has chance 0, so no count of balls is ever negative

    def _run(self, exact: Exact, balls: Term, length: int) -> Form:
        """balls * (balls + step) * ..., with this many factors."""
        factors, step = exact.once((self.token, balls), lambda: [exact.form(balls)]), exact.form(self.step)
        while len(factors) < length:
            factors.append(exact.ring.add((factors[-1], step)))
        if factors[0].constant and step.constant:
            return Form(in_pairs(mul, [fmpq(1), *(factor.scale for factor in factors[:length])]))
        return exact.ring.mul(factors[:length])

    def weight(self, exact: Exact, sequence: Path) -> Form:
        """The product of the conditionals, with the numerators of each colour gathered."""
        exact.ring.tick()
        if not set(sequence) <= set(self.letters):
            return NOUGHT
        runs = [self._run(exact, balls, sequence.count(letter)) for letter, balls in self.balls.items()]
        return exact.ring.div(exact.ring.mul(runs), self._run(exact, self.size, len(sequence)))

    def tally(self, exact: Exact, n: int, of: Letter) -> Callable[[int], Form]:
        others = plus(*(balls for letter, balls in self.balls.items() if letter != of))
        forms = [exact.form(term) for term in (self.balls[of], others, self.step)]
        if n > MAX_COUNTED or not all(form.constant for form in forms):  # each is worked out when it is wanted
            two = Urn({1: self.balls[of], 0: others}, reinforcement=self.step)
            return lambda s: two.weight(exact, (1,) * s + (0,) * (n - s)).scaled(arrangements((s, n - s)))
        a, b, c = (form.scale for form in forms)
        least = max(n - int(b), 0) if c < 0 else 0  # the other colours may run out
        draws = [a + c * j for j in range(least)] + [b + c * j for j in range(n - least)]
        first = in_pairs(
            mul, [fmpq(arrangements((least, n - least))), *(x / (a + b + c * j) for j, x in enumerate(draws))]
        )
        law = by_ratios(first, [(a + c * s) / (b + c * (n - 1 - s)) for s in range(least, n)], least)
        return lambda s: Form(law[s - least]) if s >= least else NOUGHT

    def compositions(self, exact: Exact, n: int) -> dict[Counts, Form]:
        counts = tuple(whole for balls in self.balls.values() if (whole := exact.form(balls).whole) is not None)
        if n == self.length and len(counts) == len(self.letters):  # a known size does not make each count known
            return {counts: UNITY}
        return super().compositions(exact, n)

    def describe(self) -> Text:
        balls = listed((count, f" of colour {letter}") for letter, count in self.balls.items())
        if self.letters == BINARY:
            named = ((self.balls[1], "one"), (self.balls[0], "zero"))
            balls = listed(f"a single {name}" if count is ONE else (count, f" {name}s") for count, name in named)
        if self.step is ONE:
            return ("the Polya urn with ", *balls)
        if self.step is ZERO or not self.endless:
            return (f"drawing with{'' if self.endless else 'out'} replacement from ", *balls)
        return ("the Polya urn with reinforcement ", self.step, " and with ", *balls)

    def to_data(self) -> tuple[Any, ...]:
        return "urn", tuple(self.balls.items()), self.step


class PolyaUrn(Urn):
    """An urn of a ones and b zeros. After s ones in n trials, the chance of a one is (a + s)/(a + b + n)."""

    def __init__(self, a: Any, b: Any, *, reinforcement: Any = 1) -> None:
        super().__init__({1: a, 0: b}, reinforcement=reinforcement)
