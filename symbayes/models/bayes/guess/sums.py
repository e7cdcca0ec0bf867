"""Products over a plate as powers of sums, and those sums in terms of statistics."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import count

from symbayes.kernel.build import le, lt, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.signs.sets import NEGATIVE, NULL, POSITIVE
from symbayes.kernel.terms import ONE, ZERO, Term, apply, data, subterms, sym
from symbayes.models.bayes.guess.monomials import UNIT, Algebra, E, Monomial
from symbayes.models.bayes.plates import Plate, rewrite, stems


class Guesser(Algebra):
    """Algebra that knows which names move (the unknowns), and coins names for what does not."""

    def __init__(
        self,
        context: Context,
        moving: Iterable[str],
        indices: Iterable[str],
        names: Mapping[Term, Term],
        taken: set[str],
    ) -> None:
        super().__init__(context)
        self.moving, self.indices, self.known, self.taken = frozenset(moving), tuple(indices), names, set(taken)
        self.coined: dict[Term, Term] = {}  # from meaning to name

    def moves(self, term: Term) -> bool:
        return not self.moving.isdisjoint(term.free)

    def name(self, meaning: Term, *hints: str) -> Term:
        if meaning not in self.coined:
            choices = (hint + str(number or "") for number in count() for hint in hints)
            stem = next(choice for choice in choices if choice not in self.taken)
            indices = [sym(index) for index in self.indices if index in meaning.free]
            self.coined[meaning] = self.known.get(meaning) or (data(stem, *indices) if indices else sym(stem))
            self.taken.add(self.coined[meaning].value)
            self.context = self.context.assume(*signs_for(self.context, self.coined[meaning], meaning))
        return self.coined[meaning]

    def with_statistics(self, term: Term) -> Term:
        """With a name for each sum over the data."""

        def named(node: Term) -> Term | None:
            if node.op != "Sum" or self.moves(node) or not bound.isdisjoint(node.free):
                return None
            return self.name(node, *_hints(node))

        bound = {node.value for node in subterms(term) if node.op in ("Sum", "Product")} - set(self.indices)
        return rewrite(term, named, term.free) if "Sum" in term.ops else term

    def summed(self, term: Term, plate: Plate) -> Term:
        """A sum over a plate, with each monomial in the unknowns apart, and constants taken out."""
        parts = []
        for moving, coefficient in self.grouped(term, self.moves):
            inside, outside = moving.parted(lambda part: plate.name in part.free)
            if inside.powers:
                parts.append(self._sum(self.product([moving, self.monomial(coefficient)]), plate))
            else:
                parts.append(times(self.term(outside), self.statistic(coefficient, plate)))
        return self.neat(plus(*parts))

    def statistic(self, term: Term, plate: Plate) -> Term:
        """Split by linearity, unless it is for one group: then a single name for it keeps its sign."""
        whole = self.monomial(term)
        inside, outside = whole.parted(lambda part: plate.name in part.free)
        parts = [inside] if self.indices else self.spread(inside)
        return times(self.term(outside), plus(*(self._sum(part, plate) for part in parts)))

    def _sum(self, monomial: Monomial, plate: Plate) -> Term:
        inside, outside = monomial.parted(lambda part: plate.name in part.free)
        return times(self.term(outside), plate.over("Sum", self.term(inside)) if inside.powers else plate.size)

    def split(self, monomial: Monomial, x: Term | None = None) -> tuple[Monomial, Monomial]:
        """The part that holds x, or else any unknown, and the other part. They may share an exponential."""
        moves = self.moves if x is None else lambda term: x.value in term.free
        plain = Monomial(monomial.scale, {base: e for base, e in monomial.powers.items() if base is not E})
        summands = self.summands(monomial.powers.get(E, ZERO))
        varying, constant = plain.parted(moves)
        sign = -1 if x is not None and constant.scale < 0 else 1  # a kernel should stay positive
        return tuple(  # type: ignore[return-value]
            self.product(
                [part, Monomial(Fraction(1), {E: self.total([s for s in summands if moves(self.term(s)) == side])})]
            )
            for part, side in zip((varying.scaled(sign), constant.scaled(sign)), (True, False), strict=True)
        )

    def product_over(self, term: Term, plate: Plate) -> tuple[Term, Term, Term, Term, tuple[tuple[Term, Term], ...]]:
        """A factor as fixed * stuck * plain; the product of the plain part; and some summands, each with its sum."""
        moving, fixed = self.split(self.monomial(term))
        stuck, plain, closed, exponent, sums = [UNIT], [UNIT], [UNIT], [], []
        for base, power in moving.powers.items():
            piece = Monomial(Fraction(1), {base: power})
            if plate.name in base.free and self.moves(base):
                stuck.append(piece)
            elif base is E or not self.moves(base):
                exponent.append(power if base is E else times(power, apply("log", base)))
                plain.append(piece)
            else:
                sums.append((power, self.summed(power, plate)))
                closed.append(Monomial(Fraction(1), {base: sums[-1][1]}))
                plain.append(piece)
        closed.append(Monomial(Fraction(1), {E: self.summed(plus(*exponent), plate)}))
        sums += [(c, self.summed(c, plate)) for _, c in self.grouped(plus(*exponent), self.moves)]
        signed = tuple(
            (each, self.with_statistics(total))
            for each, total in sums
            if not self.moves(each) and plate.name in each.free and "add" in each.ops and not self.indices
        )
        stuck_term, plain_term, closed_term = (self.term(self.product(parts)) for parts in (stuck, plain, closed))
        return self.term(fixed), stuck_term, plain_term, self.with_statistics(closed_term), signed

    def coefficients(self, term: Term, x: Term) -> dict[Fraction, Term] | None:
        """A term as a sum of constant powers of x, if it is one."""
        found: dict[Fraction, list[Term]] = {}
        for part in self.summands(term):
            varying, rest = part.parted(lambda piece: x.value in piece.free)
            product = {Fraction(0): [self.term(rest)]}
            for base, exponent in varying.powers.items():
                factors = self._factors(base, exponent, x)
                if factors is None:
                    return None
                for factor in factors:
                    earlier, product = product, {}
                    for (p, left), (q, right) in ((a, b) for a in earlier.items() for b in factor.items()):
                        product.setdefault(p + q, []).append(times(self.neat(plus(*left)), right))
            for degree, parts in product.items():
                found.setdefault(degree, []).extend(parts)
        totals = {degree: self.neat(plus(*parts)) for degree, parts in found.items()}
        return {degree: total for degree, total in totals.items() if self.summands(total)}

    def _factors(self, base: Term, exponent: Term, x: Term) -> list[dict[Fraction, Term]] | None:
        if exponent.op != "num":
            return None
        if base is x:
            return [{Fraction(exponent.value): ONE}]
        if base.op not in ("add", "Sum") or exponent.value not in (1, 2):
            return None
        inner = self.coefficients(base if base.op == "add" else base.args[0], x)
        if inner is not None and base.op == "Sum":
            inner = {degree: self.summed(coefficient, Plate.of(base)) for degree, coefficient in inner.items()}
        return None if inner is None else [inner] * exponent.value


def signs_for(context: Context, name: Term, meaning: Term) -> list[Term]:
    """What a name may be taken to satisfy, because its meaning does."""
    signs = context.sign(meaning)
    below = le if signs & NULL else lt
    facts = [below(0, name)] * (not signs & NEGATIVE) + [below(name, 0)] * (not signs & POSITIVE)
    is_share = (
        signs == POSITIVE and meaning.op == "div" and "Sum" not in meaning.ops and context.is_true(lt(meaning, 1))
    )
    return facts + [lt(name, 1)] * is_share


def data_names(term: Term) -> list[str]:
    return list(dict.fromkeys(node.value for node in subterms(term) if node.op == "data"))


def _hints(total: Term) -> tuple[str, ...]:
    """Names that a person might give a sum."""
    body, names = total.args[0], data_names(total)
    if body.op == "data":
        return "s", f"S_{body.value}" if body.value.isalnum() else "S"
    if body.op == "binomial" and (level := [node.value for node in subterms(body.args[1]) if node.op == "num"]):
        return f"n_{abs(level[0])}", f"c_{abs(level[0])}"
    if "log" in body.ops:
        return ("L",)
    if body.op == "div" and body.args[0] is ONE or any(name.startswith("w") for name in stems([body])):
        return ("W",)
    letters = "".join(names) if len(names) > 1 else "".join(names * 2)
    return (f"S_{letters}",) if len(letters) == 2 else ("S", "T", "U")
