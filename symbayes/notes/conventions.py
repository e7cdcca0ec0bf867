"""The domain that a reader takes for granted: what each part of a formula needs, and what letters suggest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symbayes.kernel.build import integer, le, lt, ne
from symbayes.kernel.terms import BINDERS, ONE, OO, ZERO, Term, body_at, make, subterms, sym
from symbayes.syntax.tex.names import letter_of

COUNTS = frozenset("n N k K i j J l".split())
POSITIVE = frozenset("sigma tau lambda alpha beta nu kappa a b n N".split())
CHANCES = frozenset("p q theta phi varphi varpi pi rho".split())
_NEVER_ZERO = frozenset({"exp", "gamma", "beta", "factorial", "binomial"})


def needed(terms: Iterable[Term]) -> list[Term]:
    """Conditions under which the terms are defined, each factor on its own."""
    found = [fact for term in terms for fact in _needs(term, (), set())]
    return sorted(dict.fromkeys(found), key=lambda fact: _innermost(fact).op != "integer")


def suggested(terms: Iterable[Term]) -> list[Term]:
    """What the letters suggest: a scale or a shape is positive, and p in `1 - p` is a chance."""
    found: list[Term] = []
    for term in terms:
        for node in subterms(term):
            if node.op in ("sym", "data") and node.free & term.free and letter_of(node.value) in POSITIVE:
                found += _general(lt(ZERO, node), tuple(sorted(node.free - term.free)))
            elif (chance := complemented(node)) and letter_of(chance.value) in CHANCES and chance.free <= term.free:
                found += [lt(ZERO, chance), lt(chance, ONE)]
    return list(dict.fromkeys(found))


def complemented(term: Term) -> Term | None:
    """p, if this is 1 - p."""
    if term.op == "add" and len(term.args) == 2 and term.args[0] is ONE and term.args[1].op == "neg":
        chance = term.args[1].args[0]
        return chance if chance.op in ("sym", "data") else None
    return None


def _innermost(fact: Term) -> Term:
    return _innermost(fact.args[0]) if fact.op == "forall" else fact


def _needs(term: Term, bound: tuple[str, ...], seen: set[tuple[Term, tuple[str, ...]]]) -> Iterator[Term]:
    if not term.args or (term, bound) in seen:
        return
    seen.add((term, bound))
    for place, arg in enumerate(term.args):
        yield from _needs(arg, (*bound, term.value) if term.op in BINDERS and not place else bound, seen)
    if term.op == "Derivative" and term.args[1] is sym(term.value):
        yield from _needs(term.args[0], bound, seen)
    for end in term.args[1:] if term.op in ("Sum", "Product") and "data" not in term.ops else ():
        yield from _needs(body_at(term, end), bound, seen) if end is not OO and len(bound) < 2 else ()
    for fact in _own_needs(term):
        if fact.free:
            yield from _general(fact, bound)


def _own_needs(term: Term) -> Iterator[Term]:
    op, first, last = term.op, term.args[0], term.args[-1]
    if op == "div":
        yield from _nonzero(last)
    elif op in ("log", "sqrt", "gamma", "digamma", "polygamma"):
        yield from _positive(last)
    elif op == "beta":
        yield from (*_positive(first), *_positive(last))
    elif op == "pow":
        exponent = last.args[0] if last.op == "neg" else last
        if exponent.op == "num" and isinstance(exponent.value, int):
            yield from _nonzero(first) if last.op == "neg" or exponent.value < 0 else ()
        elif not first.free and first.op == "neg":
            yield from _whole(last)
        else:
            yield from _positive(first)
    elif op in ("factorial", "binomial", "rf", "ff"):
        yield from (*_whole(last), le(ZERO, last))
        if op == "binomial" and first.op != "neg" and all(letter_of(n) in {*COUNTS, "m"} for n in first.free):
            yield from (*_whole(first), le(last, first))
    elif op in ("Sum", "Product"):
        yield from (*_whole(term.args[1]), *_whole(last))
        if last is not OO:
            yield le(term.args[1], last)
    elif op == "Integral" and "oo" not in term.args[1].ops | last.ops:
        yield lt(term.args[1], last)
    elif op == "data":
        yield from (fact for index in term.args for fact in _whole(index))


def _whole(term: Term) -> Iterator[Term]:
    if term.op in ("add", "neg", "mul", "Sum"):
        for part in term.args[: 1 if term.op == "Sum" else None]:
            for fact in _whole(part):
                yield from _general(fact, (term.value,)) if term.op == "Sum" else (fact,)
    elif term.free:
        yield integer(term)


def _factors(term: Term, positive: bool) -> Iterator[Term]:
    """That each factor is positive, or that it is not zero."""
    if term.op in ("mul", "div", "sqrt") or (term.op == "neg" and not positive):
        for part in term.args:
            yield from _factors(part, positive)
    elif term.op == "pow":
        base, exponent = term.args
        even = exponent.op == "num" and exponent.value % 2 == 0
        scale = base.op in ("sym", "data") and letter_of(base.value) in {*POSITIVE, *CHANCES, "s"}
        yield from _factors(base, positive and (scale or not even))
    elif term.op == "Product":
        for fact in _factors(term.args[0], positive):
            yield from _general(fact, (term.value,))
    elif term.free and term.op not in _NEVER_ZERO:
        chance = complemented(term) if positive else None
        yield lt(chance, ONE) if chance else lt(ZERO, term) if positive else ne(term, ZERO)


def _positive(term: Term) -> Iterator[Term]:
    return _factors(term, True)


def _nonzero(term: Term) -> Iterator[Term]:
    return _factors(term, False)


def _general(fact: Term, bound: tuple[str, ...]) -> Iterator[Term]:
    """The fact at every index, if the bound names only select data. Any other is the kernel's to prove."""
    for name in reversed(bound):
        if name in fact.free:
            if any(node.op != "data" and sym(name) in node.args for node in subterms(fact)):
                return
            fact = make("forall", (fact,), name)
    yield fact
