"""The gamma family in the normal form: each function moved to one base for all arguments that differ by integers."""

from __future__ import annotations

from collections.abc import Hashable
from math import factorial
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form, constant
from symbayes.kernel.errors import TooLarge, Unproved
from symbayes.kernel.signs.sets import POSITIVE
from symbayes.kernel.terms import ONE, PI, Term, apply

if TYPE_CHECKING:
    from symbayes.kernel.algebra.normal import Normal

MAX_SHIFT = 20_000  # steps of the gamma function's recurrence
_HALF = Form(fmpq(1, 2))
_THIRD, _ROOT_PI, _ROOT_3 = apply("gamma", ONE / 3), apply("sqrt", PI), apply("sqrt", 3)
_KNOWN_GAMMAS = {
    (1, 2): _ROOT_PI,
    (2, 3): 2 * PI / (_ROOT_3 * _THIRD),
    (3, 4): PI * apply("sqrt", 2) / apply("gamma", ONE / 4),
    (1, 6): _ROOT_3 * _THIRD**2 / (2 ** (ONE / 3) * _ROOT_PI),
    (5, 6): 2 * PI / apply("gamma", ONE / 6),
}


class Gammas:
    """`grains` asks for gamma(m * x + c) to be split into gammas of a finer multiple of x."""

    def __init__(self, normal: Normal, grains: dict[Hashable, fmpq]) -> None:
        self.normal, self.context, self.ring, self.grains = normal, normal.context, normal.ring, grains
        self._gammas: dict[Hashable, Form] = {}

    def direction(self, x: Form) -> tuple[Hashable, fmpq]:
        moving = self.ring.shift(x, -self.ring.offset(x))
        return moving.scaled(1 / abs(moving.scale)).key, abs(moving.scale)

    def factorial_power(self, op: str, top: Term, count: Term) -> Form | None:
        """binomial, rf and ff, each a rising factorial of `start`, or (-1)^k times one of `mirror`."""
        ring, context = self.ring, self.context
        x, k = self.normal.form(top), self.normal.form(count)
        start = x if op == "rf" else ring.shift(ring.sub(x, k), 1)
        divisor = self.rgamma(ring.shift(k, 1)) if op == "binomial" else UNITY
        if k.whole is not None and not (x.whole is not None and x.whole >= 0 and start.scale > 0):
            return ring.mul((self._rising(start, k.whole), divisor)) if divisor.scale else NOUGHT
        end = ring.add((start, k))
        direct = self.normal.sign(end) == POSITIVE
        if not direct or self.normal.sign(start) != POSITIVE:
            twist = self.normal.sign_to(constant(-1), k)
            mirror, mirror_end = ring.sub(UNITY, end), ring.sub(UNITY, start)
            if twist is None:
                pass
            elif self.normal.sign(mirror_end) == POSITIVE and (not direct or self.normal.sign(mirror) == POSITIVE):
                start, end, divisor, direct = mirror, mirror_end, ring.mul((divisor, twist)), True
            elif not direct and (slope := self._real_slope(start)):
                direct = True
                if slope < 0:
                    start, end, divisor = mirror, mirror_end, ring.mul((divisor, twist))
        if not divisor.scale:
            return NOUGHT
        if not direct and not context.is_defined(apply("gamma", ring.term(end))):
            return None
        return ring.mul((self.gamma(end), self.rgamma(start), divisor))

    def _real_slope(self, x: Form) -> int:
        """The sign of x's slope in its first real atom. Where that is not 0, the curve takes x off the integers."""
        if not x.plain or len(x.factors) != 1 or sum(x.factors.values()) != 1:
            return 0
        (factor,) = x.factors
        real = [atom for atom in factor.atoms if not self.context.integers.has_atom(atom)]
        if factor.degree != 1 or not real:
            return 0
        return 1 if x.scale * factor.poly[min(real, key=lambda atom: repr(atom.term)).monomial] > 0 else -1

    def _rising(self, x: Form, count: int) -> Form:
        if abs(count) > MAX_SHIFT:
            raise TooLarge("A gamma function would be shifted by too many steps.")
        ring = self.ring
        product = ring.mul([ring.shift(x, j) for j in range(min(count, 0), max(count, 0))])
        return product if count >= 0 else ring.power(product, -1)

    def rgamma(self, x: Form) -> Form:
        if x.plain and not self.normal.sign(x) & POSITIVE and self.context.integers.has_form(x):
            return NOUGHT
        if x.plain or self.normal.sign(x) == POSITIVE:
            return self.ring.power(self.gamma(x), -1)
        return self.ring.atom(apply("rgamma", self.ring.term(x)), "function", (x,), ("rgamma", x.key)).form

    def _steps(self, x: Form) -> int:
        """How far above its group's base an argument lies."""
        steps = int(self.ring.offset(x).floor())
        if x.plain or self.normal.sign(self.ring.shift(x, -max(steps, 0))) == POSITIVE:
            return steps - (x.whole is not None)
        return 0

    def _pieces(self, x: Form) -> list[Form]:
        """The arguments into which the multiplication formula splits x, if that is asked for."""
        if not self.grains or x.constant or not x.plain:
            return []
        direction, multiple = self.direction(x)
        count = multiple / self.grains.get(direction, multiple)
        if count.q != 1 or not 1 < count <= 24:
            return []
        return [self.ring.shift(x, j).scaled(1 / count) for j in range(int(count))]

    def gamma(self, x: Form) -> Form:
        form = self._gammas.get(x.key)
        if form is None:
            self._gammas[x.key] = form = self._new_gamma(x)
        return form

    def _new_gamma(self, x: Form) -> Form:
        ring, whole = self.ring, x.whole
        if whole is not None:
            if whole <= 0:
                raise Unproved("There is a gamma function at a pole.")
            if whole > 5 * MAX_SHIFT:
                raise TooLarge("A factorial would pass the limit of size.")
            return Form(fmpq(fmpz(1).rising(whole - 1)))
        if pieces := self._pieces(x):
            count = len(pieces)
            circle = self.normal.size_to(self.normal.form(PI).scaled(2), Form(fmpq(1 - count, 2)))
            return ring.mul(
                [circle, self.normal.size_to(constant(count), ring.sub(x, _HALF)), *map(self.gamma, pieces)]
            )
        offset = ring.offset(x)
        if offset.q != 1 and not x.constant and (reflected := self._reflected(x, offset)):
            return reflected
        if steps := self._steps(x):
            base = ring.shift(x, -steps)
            return ring.mul((self.gamma(base), self._rising(base, steps)))
        if x.constant and (known := _KNOWN_GAMMAS.get((int(offset.p), int(offset.q)))):
            return self.normal.form(known)
        return ring.atom(apply("gamma", ring.term(x)), "gamma", (x,), ("gamma", x.key)).form

    def _reflected(self, x: Form, offset: fmpq) -> Form | None:
        """gamma(c + n) * gamma(1 - c - n) = (-1)^n * gamma(c) * gamma(1 - c), for a number c and an integer n."""
        ring = self.ring
        twist = self.normal.sign_to(constant(-1), ring.shift(x, -offset))
        if twist is None or self.normal.sign(x) == POSITIVE:
            return None
        mirror = ring.sub(UNITY, x)
        if x.scale > 0 and self.normal.sign(mirror) != POSITIVE:
            return None
        return ring.div(ring.mul((twist, self.gamma(Form(offset)), self.gamma(Form(1 - offset)))), self.gamma(mirror))

    def polygamma(self, order: int, x: Form) -> Form:
        ring = self.ring
        if x.whole is not None and x.whole <= 0:
            raise Unproved("There is a digamma function at a pole.")
        if pieces := self._pieces(x):
            mean = ring.add([self.polygamma(order, piece) for piece in pieces]).scaled(
                fmpq(1, len(pieces) ** (order + 1))
            )
            return mean if order else ring.add((mean, self.normal.log(constant(len(pieces)))))
        if steps := self._steps(x):
            if abs(steps) > MAX_SHIFT:
                raise TooLarge("A digamma function would be shifted by too many steps.")
            base, size = ring.shift(x, -steps), (-1) ** order * factorial(order) * (1 if steps > 0 else -1)
            passed = [ring.power(ring.shift(base, j), -order - 1) for j in range(min(steps, 0), max(steps, 0))]
            return ring.add([self.polygamma(order, base), *[part.scaled(size) for part in passed]])
        if x.key == _HALF.key:
            at_one = self.polygamma(order, UNITY).scaled(2 ** (order + 1) - 1)
            return at_one if order else ring.sub(at_one, self.normal.log(constant(4)))
        if x.whole == 1 and order % 2:
            return ring.power(self.normal.form(PI), order + 1).scaled(
                abs(fmpq.bernoulli(order + 1)) * 2**order / (order + 1)
            )
        term = apply("polygamma", order, ring.term(x)) if order else apply("digamma", ring.term(x))
        return ring.atom(term, "polygamma", (x, order), (order, "polygamma", x.key)).form
