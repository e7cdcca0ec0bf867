"""How a term behaves as one real variable n grows, with every condition checked on the way."""

from __future__ import annotations

from math import ceil, factorial
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form, constant
from symbayes.kernel.analysis.derivatives import as_gammas, derivative
from symbayes.kernel.build import integer, lt, ne
from symbayes.kernel.errors import Unproved
from symbayes.kernel.signs.sets import NEGATIVE, NULL, POSITIVE
from symbayes.kernel.terms import HALF, ONE, OO, PI, Term, apply, bind, body_at, substitute, sym

if TYPE_CHECKING:
    from symbayes.kernel.context import Context

LOG = sym("#log")  # stands for log(n) in coefficients
_DIGAMMA = [Form(fmpq(-1, d)) if d else NOUGHT for d in (0, 2, 12, 0)]  # the tails of both series, in powers of 1/x
_STIRLING = [Form(fmpq(1, d)) if d else NOUGHT for d in (0, 12, 0, -360, 0)]


class Expansion(NamedTuple):
    """exp(sum of rate[p] * n^p) * n^order * (c[0] + c[1]/n + ... + c[m]/n^m + O(n^-(m+h))), for some h > 0.

    Rates and coefficients are rational in log(n). Only a lone coefficient may be zero.
    """

    rate: dict[int, Form]
    order: Form
    c: list[Form]


class Asymptotics:
    """Expansions in `n`, a name new to the context, to `length` coefficients. Each is eventually defined."""

    def __init__(self, context: Context, n: Term, length: int, whole: bool = False) -> None:
        self.context, self.ring, self.form = context, context.ring, context.rational.form
        self.n, self.length = n, length
        self.whole = whole  # whether the expansion may be one over the integers alone
        self.log = self.ring.atom(LOG)
        self._done: dict[Term, Expansion] = {}

    def of(self, term: Term) -> Expansion:
        if term not in self._done:
            self.ring.tick()
            self._done[term] = self._expand(term)
        return self._done[term]

    def _expand(self, term: Term) -> Expansion:
        op, args = term.op, term.args
        if self.n.value not in term.free:
            self.context.check_defined(term)
            return self.constant(self.form(term))
        if op == "sym":
            return self.constant(UNITY)._replace(order=UNITY)
        if op == "add":
            return self.add(*map(self.of, args))
        if op == "mul":
            return self.mul(*map(self.of, args))
        if op == "neg":
            return self.scaled(self.of(args[0]), -1)
        if op == "div":
            return self.mul(self.of(args[0]), self.power(self.of(args[1]), constant(-1)))
        if op in ("pow", "sqrt"):
            return self._power(args[0], args[1] if op == "pow" else HALF)
        if op in ("Sum", "Product") and (indices := self.context.rational.indices(term)):
            for end in args[1:]:
                self.context.check(integer(end))
            return (self.add if op == "Sum" else self.mul)(*[self.of(body_at(term, index)) for index in indices])
        if op in ("Sum", "Product") and args[2] is not OO and all(self.n.value not in end.free for end in args[1:]):
            return self._termwise(term)
        if meaning := as_gammas(term):
            for arg in args:  # each must be defined, though the meaning may have cancelled it
                self.of(arg)
            return self.of(meaning)
        if op not in ("exp", "log", "Abs", "gamma", "digamma", "polygamma", "erf", "atan"):
            raise Unproved("No rule gives the limit of ", term, ".")
        x = self.of(args[-1])
        if op == "exp":
            return self.exp(x)
        if op == "log":
            return self.logarithm(x)
        if op == "Abs":
            return self.scaled(x, self.side(x)) if x.c[0].scale else x
        return self._special(term, x)

    def _termwise(self, term: Term) -> Expansion:
        """A finite sum or product whose terms all have one order."""
        context, ring, (low, high) = self.context, self.ring, term.args[1:]
        context.check_defined(bind(term.op, term.value, ONE, low, high))
        inner, i, body = context.inside(term)
        x = Asymptotics(inner, self.n, self.length).of(body)
        order, c = ring.term(x.order), [ring.term(part) for part in x.c[: None if term.op == "Sum" else 1]]
        if x.rate or i.value in order.free or any(LOG.value in part.free for part in c):
            raise Unproved("No rule gives the limit of ", term, ".")
        context.check_defined(order)
        parts = [self.form(bind(term.op, i.value, part, low, high)) for part in c]
        return self._stripped({}, self.form(order if term.op == "Sum" else order * (high - low + 1)), parts)

    def _power(self, base: Term, exponent: Term) -> Expansion:
        context = self.context
        if self.n.value not in exponent.free:
            context.check_defined(exponent)
            return self.power(self.of(base), self.form(exponent))
        if self.n.value in base.free or context.sign(base) == POSITIVE:
            return self.exp(self.mul(self.of(exponent), self.logarithm(self.of(base))))
        context.check_defined(base)
        if context.sign(base) & NEGATIVE:
            if not self.whole or not context.assume(integer(self.n)).integers.has(exponent):
                raise Unproved("The sign of ", base, " is unknown.", condition=lt(0, base))
            if self.form(base).whole == -1:
                self.of(exponent)
                return Expansion({}, Form(fmpq(1, 1000)), [NOUGHT])
        context.check_true(lt(apply("Abs", base), 1))
        bound = self._power((1 + apply("Abs", base)) / 2, exponent)
        if self.trend(bound) != NEGATIVE or not bound.rate:
            raise Unproved("The sign of ", base, " is unknown.", condition=lt(0, base))
        return bound._replace(c=[NOUGHT])

    def _special(self, term: Term, x: Expansion) -> Expansion:
        op, ring = term.op, self.ring
        if op == "polygamma":
            self.context.check_defined(apply(op, term.args[0], 1))
            if self.n.value in term.args[0].free:
                raise Unproved("No rule gives the limit of ", term, ".")
        if self.trend(x) != POSITIVE:
            end = self.finite_limit(x)
            if op == "gamma" and not end.scale:
                return self.of(apply(op, term.args[0] + 1) / term.args[0])
            value = apply(op, *term.args[:-1], ring.term(end))
            self.context.check_defined(value)
            if any(self.log in factor.atoms for factor in x.c[0].factors) and not x.rate and not x.order.scale:
                raise Unproved("No rule gives the limit of ", term, ".")
            gap = self.add(x, self.scaled(self.constant(end), -1))
            if gap.rate or gap.order.whole is None or gap.order.whole >= 0 or not gap.c[0].scale:
                return Expansion({}, NOUGHT, [self.form(value)])
            slopes = [apply(op, *term.args[:-1], self.n)]  # Taylor's series
            while len(slopes) < min(self.length, 4):
                slopes.append(derivative(slopes[-1], self.n.value) / len(slopes))
            return self._series(gap, [self.form(substitute(f, {self.n.value: value.args[-1]})) for f in slopes])
        side = self.side(x)
        if not x.rate and self._sign(x.order) != POSITIVE:
            raise Unproved("No rule gives the limit of ", term, ".")
        if op in ("erf", "atan"):
            return Expansion({}, NOUGHT, [self.form(ONE if op == "erf" else PI / 2).scaled(side)])
        if side < 0 or x.rate or x.order.whole is None:
            raise Unproved("No rule gives the limit of ", term, ".")
        inverse = self.power(x, constant(-1))
        if op == "polygamma":
            order = self.form(term.args[0]).whole
            if not order:
                raise Unproved("No rule gives the limit of ", term, ".")
            lead = self.power(inverse, constant(order))
            return self.scaled(lead._replace(c=lead.c[:1]), (-1) ** (order + 1) * factorial(order - 1))
        log = self.logarithm(x)
        if op == "digamma":
            return self.add(log, self._series(inverse, _DIGAMMA))
        tail = self._series(inverse, _STIRLING)
        root = self.constant(self.form(apply("log", 2 * PI) / 2))
        return self.exp(
            self.add(self.mul(self.add(x, self.constant(Form(fmpq(-1, 2)))), log), self.scaled(x, -1), root, tail)
        )

    # Arithmetic

    def constant(self, value: Form) -> Expansion:
        return self._stripped({}, NOUGHT, [value] + [NOUGHT] * (self.length - 1)) if value.scale else _ZERO

    def scaled(self, x: Expansion, by: int) -> Expansion:
        return x if x is _ZERO else x._replace(c=[part.scaled(by) for part in x.c])

    def _stripped(self, rate: dict[int, Form], order: Form, c: list[Form]) -> Expansion:
        start = 0
        while self._is_zero(c[start]):
            if start == len(c) - 1:
                return Expansion(rate, self.ring.shift(order, -start), [NOUGHT])
            start += 1
        return Expansion(rate, self.ring.shift(order, -start), c[start:])

    def _is_zero(self, form: Form) -> bool:
        if any(atom.term.args for factor in form.factors for atom in factor.atoms):
            return not self.context.normal.form(self.ring.term(form)).scale
        return not form.scale

    def mul(self, x: Expansion, *others: Expansion) -> Expansion:
        ring = self.ring
        for y in others:
            if x is _ZERO or y is _ZERO:
                return _ZERO
            size = min(len(x.c), len(y.c))
            c = [ring.add([ring.mul((x.c[i], y.c[j - i])) for i in range(j + 1)]) for j in range(size)]
            x = Expansion(self._rates(x.rate, y.rate, 1), ring.add((x.order, y.order)), c)
        return x

    def _rates(self, left: dict[int, Form], right: dict[int, Form], sign: int) -> dict[int, Form]:
        total = {p: self.ring.add((left.get(p, NOUGHT), right.get(p, NOUGHT).scaled(sign))) for p in left | right}
        return {p: rate for p, rate in total.items() if not self._is_zero(rate)}

    def add(self, x: Expansion, *others: Expansion) -> Expansion:
        for y in others:
            x = y if x is _ZERO else x if y is _ZERO else self._add(x, y)
        return x

    def _add(self, x: Expansion, y: Expansion) -> Expansion:
        ring = self.ring
        if rates := self._rates(x.rate, y.rate, -1):
            return x if self._strict_sign(rates[max(rates)]) == POSITIVE else y
        gap = ring.sub(x.order, y.order)
        if gap.scale and self._strict_sign(gap) == NEGATIVE:
            x, y, gap = y, x, gap.scaled(-1)
        if (steps := gap.whole) is None:
            return x._replace(c=x.c[: ceil(gap.scale) if gap.constant else 1])
        size = min(len(x.c), len(y.c) + steps)
        return self._stripped(
            x.rate, x.order, [ring.add((x.c[j], y.c[j - steps])) if j >= steps else x.c[j] for j in range(size)]
        )

    def _series(self, u: Expansion, weights: list[Form]) -> Expansion:
        """The sum of weights[j] * u^j, with an error of order u^len(weights), for u of negative whole order."""
        error = self.power(u, constant(len(weights)))
        terms = [self.mul(self.constant(w), self.power(u, constant(j))) for j, w in enumerate(weights) if w.scale]
        return self.add(*terms, Expansion({}, self.ring.shift(error.order, 1), [NOUGHT]))

    def power(self, x: Expansion, exponent: Form) -> Expansion:
        ring, count = self.ring, exponent.whole
        if count is not None and 0 <= count <= 4:
            return self.mul(self.constant(UNITY), *[x] * count)
        side = self.side(x)
        if count is not None:
            lead = ring.power(x.c[0], count)
        elif self.log in [atom for factor in x.c[0].factors for atom in factor.atoms]:
            raise Unproved("No rule gives the limit of a power of a logarithm.")
        else:
            if side < 0:
                self.context.check(integer(ring.term(exponent)))
            lead = self.form(ring.term(x.c[0]) ** ring.term(exponent)) if x.c[0].whole != 1 else UNITY
        c = [lead]
        for j in range(1, len(x.c)):  # from x * (x^e)' = e * x' * x^e
            parts = [ring.mul((ring.shift(exponent.scaled(i), i - j), x.c[i], c[j - i])) for i in range(1, j + 1)]
            c.append(ring.div(ring.add(parts), x.c[0].scaled(j)))
        rate = {p: ring.mul((rate, exponent)) for p, rate in x.rate.items() if exponent.scale}
        return Expansion(rate, ring.mul((x.order, exponent)), c)

    def logarithm(self, x: Expansion) -> Expansion:
        ring, lead = self.ring, x.c[0]
        if self.side(x) < 0 or any(self.log in factor.atoms for factor in lead.factors):
            raise Unproved("No rule gives the limit of this logarithm.")
        top = max(x.rate, default=0)
        level = NOUGHT if lead.whole == 1 else self.form(apply("log", ring.term(lead)))
        c = [ring.add((ring.mul((x.order, self.log.form)), level))]
        for j in range(1, len(x.c)):  # from x * (log x)' = x'
            known = [ring.mul((c[i], x.c[j - i])).scaled(fmpq(-i, j)) for i in range(1, j)]
            c.append(ring.div(ring.add([x.c[j], *known]), lead))
        return self._stripped({}, constant(top), [x.rate.get(p, NOUGHT) for p in range(top, 0, -1)] + c)

    def exp(self, x: Expansion) -> Expansion:
        ring = self.ring
        if x is _ZERO:
            return self.constant(UNITY)
        top = x.order.whole
        if x.rate or top is None:
            if self.trend(x) != NEGATIVE or not (x.rate or self._sign(x.order) == NEGATIVE):
                raise Unproved("No rule gives the limit of this exponential.")
            return self.constant(UNITY) if x.rate else Expansion({}, NOUGHT, [UNITY])
        if len(x.c) <= top:
            raise Unproved("An expansion was too short to give a limit.")
        u = ([NOUGHT] * min(-top, self.length) + x.c)[max(top, 0) :][: self.length]
        if any(count < 0 and self.log in factor.atoms for factor, count in u[0].factors.items()):
            raise Unproved("No rule gives the limit of this exponential.")
        level, order, *higher = [*self._in_log(u[0]), NOUGHT]
        if any(part.scale for part in higher):
            raise Unproved("No rule gives the limit of this exponential.")
        c = [self.form(apply("exp", ring.term(level))) if level.scale else UNITY]
        for j in range(1, len(u)):  # from (exp u)' = u' * exp u
            c.append(ring.add([ring.mul((u[i], c[j - i])).scaled(fmpq(i, j)) for i in range(1, j + 1)]))
        return Expansion(self._rates({top - j: x.c[j] for j in range(top)}, {}, 1), order, c)

    # Reading an expansion

    def _in_log(self, form: Form) -> list[Form]:
        """The coefficients in log(n) of a form that is a polynomial in it."""
        ring = self.ring
        moving = Form(fmpq(1), {f: n for f, n in form.factors.items() if self.log in f.atoms})
        rest = ring.div(form, moving)
        return [ring.mul((part, rest)) for part in ring.coefficients(ring.numerator(moving), self.log)]

    def leading(self, form: Form) -> tuple[Form, int]:
        """(c, q) such that the form is c * log(n)^q * (1 + o(1)), unless c is zero."""
        ring, parts, degree = self.ring, [Form(form.scale)], 0
        for factor, count in form.factors.items():
            *lower, lead = (
                ring.coefficients(factor.poly, self.log) if self.log in factor.atoms else [Form(fmpq(1), {factor: 1})]
            )
            if lower:
                self.context.check_true(ne(ring.term(lead), 0))
            parts.append(ring.power(lead, count))
            degree += count * len(lower)
        return ring.mul(parts), degree

    def _sign(self, form: Form) -> int:
        return self.context.signs.of_form(self.leading(form)[0])

    def _strict_sign(self, form: Form) -> int:
        signs = self._sign(form)
        if signs not in (POSITIVE, NEGATIVE):
            lead = self.ring.term(self.leading(form)[0])
            normal = self.context.normal.form(lead)
            signs &= (
                self.context.sign(self.ring.term(normal)) if self.context.is_defined(self.ring.term(normal)) else signs
            )
            if signs not in (POSITIVE, NEGATIVE):
                wanted = lt(lead, 0) if not signs & POSITIVE else lt(0, lead)
                raise Unproved("The sign of ", lead, " is unknown.", condition=wanted if form.scale else None)
        return signs

    def side(self, x: Expansion) -> int:
        """The eventual sign, which is not zero."""
        return 1 if self._strict_sign(x.c[0]) == POSITIVE else -1

    def trend(self, x: Expansion) -> int:
        """NEGATIVE if x tends to zero, POSITIVE if its scale grows without bound, and NULL if it stays level."""
        if x is _ZERO:
            return NEGATIVE
        if x.rate:
            return self._strict_sign(x.rate[max(x.rate)])
        if not x.c[0].scale and not self._sign(x.order) & POSITIVE:
            return NEGATIVE
        if x.order.scale:
            return self._strict_sign(x.order)
        degree = self.leading(x.c[0])[1]
        return NEGATIVE if degree < 0 else POSITIVE if degree else NULL

    def finite_limit(self, x: Expansion) -> Form:
        trend = self.trend(x)
        if trend == POSITIVE:
            raise Unproved("No finite limit was found.")
        return NOUGHT if trend == NEGATIVE else self.leading(x.c[0])[0]


_ZERO = Expansion({}, NOUGHT, [NOUGHT])  # exactly zero, told from the others by identity
