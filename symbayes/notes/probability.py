"""The laws of probability, as rewritings of calls: linearity of expectation, and the product rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from functools import reduce

from symbayes.kernel.build import plus, power, times
from symbayes.kernel.terms import ONE, ZERO, Term, make
from symbayes.syntax.tex.calls import call, head_of, separators_of
from symbayes.syntax.tex.names import letter_of

MAX_TERMS = 200  # in one expansion
_Monomial = tuple[Term, tuple[Term, ...]]  # a constant, and the random factors that it multiplies


def is_moment(term: Term) -> bool:
    """Whether this is an expectation, a variance or a covariance."""
    return term.op == "call" and letter_of(head_of(term)) in ("E", "Var", "Cov")


def is_density(term: Term) -> bool:
    """Whether a call's arguments say which function it is, as in p(y) and p(theta | y)."""
    if term.op != "call" or is_moment(term):
        return False
    head = head_of(term)
    return head in ("p", "P", "pi", "q") or (head in ("f", "g", "h", "m") and "|" in separators_of(term))


def is_conditional(term: Term) -> bool:
    return is_density(term) and "|" in separators_of(term)


def outside_moments(term: Term) -> frozenset[str]:
    """The names that occur outside every expectation, and so are constants."""
    if is_moment(term) or "call" not in term.ops:
        return frozenset() if is_moment(term) else term.free
    return frozenset().union(*map(outside_moments, term.args))


def linear(term: Term, constants: Container[str]) -> Term:
    """A moment of sums and multiples, in terms of the moments of products of what is random."""
    head, separators = head_of(term), separators_of(term)
    count = 1 + (letter_of(head) == "Cov")
    if (
        "#" in head
        or separators[: count - 1] != [","] * (count - 1)
        or separators[count - 1 : count] not in ([], ["|"])
    ):
        return term
    given = term.args[count:]

    def moment(name: str, *products: tuple[Term, ...]) -> Term:
        between = [","] * (len(products) - 1) + separators[count - 1 :]
        return call(name + head.removeprefix(letter_of(head)), [*map(_product, products), *given], between)

    def is_constant(part: Term) -> bool:
        if is_moment(part):
            same = head_of(part).partition("_")[2] in ("", head.partition("_")[2])
            return same and (
                part.args[-len(given) :] == given
                if "|" in separators_of(part) and given
                else "|" not in separators_of(part)
            )
        if "call" in part.ops and part.op != "call" and part.value is None:
            return all(map(is_constant, part.args))
        return all(name in constants for name in part.free)

    def expand(part: Term) -> list[_Monomial]:
        if is_constant(part):
            return [(part, ())]
        op, args = part.op, part.args
        if op == "add":
            return [monomial for arg in args for monomial in expand(arg)]
        if op == "neg" or (op == "div" and is_constant(args[1])):
            return [(-size if op == "neg" else size / args[1], factors) for size, factors in expand(args[0])]
        if op == "mul" or (op == "pow" and args[1].op == "num" and args[1].value in (2, 3, 4)):
            parts = list(map(expand, args)) if op == "mul" else [expand(args[0])] * args[1].value
            if reduce(lambda size, monomials: size * len(monomials), parts, 1) <= MAX_TERMS:
                return reduce(lambda a, b: [(times(c, d), f + g) for c, f in a for d, g in b], parts)
        return [(ONE, (part,))]

    def mean(factors: tuple[Term, ...]) -> Term:
        if len(factors) == 1 and (total := factors[0]).op == "Sum" and "oo" not in total.ops:
            body = linear(make("call", (total.args[0], *given), term.value), constants)
            return make("Sum", (body, *total.args[1:]), total.value)
        return moment("E", factors) if factors else ONE

    if letter_of(head) == "E":
        return plus(*(times(size, mean(factors)) for size, factors in expand(term.args[0])))
    pairs = [(a * b, f, g) for a, f in expand(term.args[0]) for b, g in expand(term.args[count - 1]) if f and g]
    parts = [
        times(size, moment("Var", f) if f == g else moment("Cov", *sorted((f, g), key=repr))) for size, f, g in pairs
    ]
    return plus(*(ZERO, *parts)) if pairs != [(ONE * ONE, (term.args[0],), (term.args[count - 1],))] else term


def _product(factors: tuple[Term, ...]) -> Term:
    return times(*(power(factor, count) for factor, count in Counter(sorted(factors, key=repr)).items()))


def by_means(term: Term) -> Term | None:
    """A variance or a covariance, in terms of expectations."""
    head, separators = head_of(term), separators_of(term)
    count = {"Var": 1, "Cov": 2}.get(letter_of(head), 0)
    if not count or len(term.args) < count or "#" in head or separators[count - 1 : count] not in ([], ["|"]):
        return None
    x, y = term.args[0], term.args[count - 1]
    both, first, second = (
        call("E" + head[3:], [part, *term.args[count:]], separators[count - 1 :]) for part in (_product((x, y)), x, y)
    )
    return both - first * second


def by_joints(term: Term) -> Term:
    """p(A | B) as p(A, B)/p(B), with each joint's events in one order. Bayes' rule follows."""
    events: list[list[tuple[str, tuple[Term, ...]]]] = [[]]
    for separator, argument in zip([",", *separators_of(term)], term.args, strict=True):
        if separator == "|":
            events.append([])
        if separator in ("|", ","):
            events[-1].append(("#", (argument,)))
        elif separator in (";", "||") or len(events) > 2:
            return term
        else:
            events[-1][-1] = (f"{events[-1][-1][0]}{separator}#", (*events[-1][-1][1], argument))

    def joint(parts: list[tuple[str, tuple[Term, ...]]]) -> Term:
        ordered = sorted(dict.fromkeys(parts), key=lambda part: repr(part[1]))
        arguments = tuple(argument for _, terms in ordered for argument in terms)
        return make(
            "call", arguments, f"{'P' if head_of(term) == 'P' else 'p'}({','.join(shape for shape, _ in ordered)})"
        )

    positional = any(not terms[0].free for part in events for _, terms in part)  # as in P(0, 1)
    if len(events) > 2 or positional or head_of(term) == "q":
        return term
    return joint(events[0] + events[1]) / joint(events[1]) if events[1:] else joint(events[0])
