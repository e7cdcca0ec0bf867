"""Recognising an integrand as a combination of the table's kernels, with polynomial and logarithmic weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import fmpq

from symbayes.kernel.algebra.ring import NOUGHT, Factor, Form, constant
from symbayes.kernel.rules import calculus
from symbayes.kernel.table import TABLE
from symbayes.kernel.terms import MINUS_OO, ONE, OO, ZERO, Term
from symbayes.kernel.theorem import Theorem
from symbayes.provers import forms
from symbayes.provers.kernels import Kernel, kernel_of
from symbayes.provers.reduce import Body, chained, rewritten
from symbayes.provers.tidy import written


class Guess(NamedTuple):
    """The entry whose kernel, times (x - centre)^j, has the given `values(j)` for its parameters."""

    name: str
    centre: Form
    values: Callable[[int], tuple[Form, ...]]
    logs: dict[Factor | None, int]  # the parameter in which to differentiate, for the logarithm of each factor


def close(body: Body) -> Theorem | None:
    context, ring = body.outer, body.ring
    parts: dict[Term, list[Form]] = {}
    cited, square = {}, False
    todo = forms.shapes(ring, body.form, body.atom)
    for _ in range(40):
        if not todo:
            break
        shape = max(todo, key=lambda form: sum(kernel_of(body.context, form, body.name).atoms.values()))
        found = next(filter(None, (_match(body, shape, guess) for guess in _guesses(body, shape))), None)
        if found is None:
            return None
        todo.remove(shape)
        for coefficient, theorem in found:
            cited[theorem.left] = theorem
            parts.setdefault(theorem.left, []).append(coefficient)
            square |= theorem.inputs[0] in ("gaussian", "student") and theorem.inputs[1][-1] is not ZERO
        if kernel_of(body.context, shape, body.name).atoms:  # a logarithm leaves terms of lower degree in it
            used = [ring.mul((c, body.context.normal.form(theorem.left.args[0]))).scaled(-1) for c, theorem in found]
            rest = ring.add([shape, *used, *todo])
            todo = forms.shapes(ring, rest, body.atom) if rest.scale else []
    pairs = [(written(body.context, ring.add(cs)), term.args[0]) for term, cs in parts.items() if ring.add(cs).scale]
    if len(pairs) == 1 and pairs[0][0] is ONE and body.binder in cited:
        return cited[body.binder]
    label = "linearity of the integral" if len(pairs) > 1 else "take out the constant factor"
    split = body.splits(pairs, "complete the square" if square else label)
    return chained(context, split, rewritten(context, split.right, cited.values()))


def _match(body: Body, shape: Form, guess: Guess) -> list[tuple[Form, Theorem]] | None:
    context, ring, entry = body.outer, body.ring, TABLE[guess.name]
    normal, slopes = body.context.normal, list[int]()
    for atom, count in kernel_of(body.context, shape, body.name).atoms.items():
        factor = next(iter(atom.of.value.factors)) if atom.kind == "log" else None
        if factor not in guess.logs or factor is None or not 0 < count <= 4:
            return None
        slopes += [guess.logs[factor]] * count
        shape = ring.div(shape, forms.single(atom, count))

    def arguments(j: int) -> tuple[Term, ...]:
        values = tuple(written(context, value) for value in guess.values(j))
        return (
            values
            + tuple(end for end in (body.low, body.high) if end not in (OO, MINUS_OO))[: entry.size - len(values)]
        )

    kernel = normal.form(entry.state(body.x, *arguments(0))[0].args[0])
    weight = forms.coefficients(ring, ring.div(shape, kernel), body.atom)
    if weight is None:
        return None
    sign = (-1) ** slopes.count(1) if guess.name != "beta" else 1
    return [
        (c.scaled(sign), calculus.table(context, guess.name, arguments(j), body.name, *slopes).because(entry.title))
        for j, c in enumerate(ring.about(weight, guess.centre))
        if c.scale
    ]


def _guesses(body: Body, shape: Form) -> Iterator[Guess]:
    kernel = kernel_of(body.context, shape, body.name)
    if body.low is MINUS_OO:
        if body.high is OO:
            yield from _on_the_line(body, kernel)
        return
    ring = body.ring
    low = body.context.normal.form(body.low)
    start = _vanishing(body, low)
    a = ring.shift(kernel.powers.get(start, NOUGHT), 1)  # type: ignore[arg-type]
    if body.high is not OO:
        stop = _vanishing(body, body.context.normal.form(body.high))
        b = ring.shift(kernel.powers.get(stop, NOUGHT), 1)  # type: ignore[arg-type]
        yield Guess("beta", low, lambda j: (ring.shift(a, j), b), {start: 0, stop: 1})
    elif kernel.exponent.scale:
        terms = _powers_of(body, kernel.exponent, low)
        if len(terms) == 1:
            ((p, rate),) = terms
            yield Guess("gamma", low, lambda j: (ring.shift(a, j), rate.scaled(-1), p), {start: 0})
    else:
        for factor, exponent in _singular(kernel, start):
            terms = _powers_of(body, forms.single(factor), low, with_constant=True)
            if len(terms) == 2 and not terms[0][0].scale:
                values = (exponent.scaled(-1), ring.div(terms[0][1], terms[1][1]), terms[1][0])
                yield Guess("beta_prime", low, lambda j, v=values: (ring.shift(a, j), *v), {start: 0, factor: 1})  # type: ignore[misc]


def _on_the_line(body: Body, kernel: Kernel) -> Iterator[Guess]:
    ring = body.ring
    c = forms.coefficients(ring, kernel.exponent, body.atom) if kernel.exponent.scale else None
    if c and len(c) == 3:
        mean = ring.div(c[1], c[2]).scaled(fmpq(-1, 2))
        yield Guess("gaussian", mean, lambda j: (constant(j), c[2].scaled(-1), mean), {})
    for factor, exponent in () if c else _singular(kernel, None):
        q = forms.coefficients(ring, forms.single(factor), body.atom)
        if q and len(q) == 3:
            centre = ring.div(q[1], q[2]).scaled(fmpq(-1, 2))
            values = (exponent.scaled(-1), ring.div(forms.value(ring, q, centre), q[2]), centre)
            yield Guess("student", centre, lambda j, v=values: (constant(j), *v), {factor: 1})  # type: ignore[misc]


def _singular(kernel: Kernel, known: Factor | None) -> list[tuple[Factor, Form]]:
    """The one factor, if there is just one, that is neither `known` nor part of a polynomial weight."""
    found = [(f, e) for f, e in kernel.powers.items() if f is not known and (e.whole is None or e.whole < 0)]
    return found if len(found) == 1 else []


def _vanishing(body: Body, end: Form) -> Factor | None:
    return next(iter(forms.moving(body.ring.sub(body.atom.form, end), body.name).factors), None)


def _powers_of(body: Body, form: Form, low: Form, with_constant: bool = False) -> list[tuple[Form, Form]]:
    """Pairs (p, c) for which the form is the sum of c * (x - low)^p, the constant first; none if it is not so."""
    ring, u = body.ring, body.ring.sub(body.atom.form, low)
    start = _vanishing(body, low)
    found: list[tuple[Form, Form]] = []
    for shape in forms.shapes(ring, form, body.atom):
        p = kernel_of(body.context, shape, body.name).powers.get(start, NOUGHT)  # type: ignore[arg-type]
        lead = body.context.normal.form(ring.term(u) ** ring.term(p))
        c = forms.coefficients(ring, ring.div(shape, lead), body.atom)
        if c is None:
            return []
        found += [(ring.shift(p, j), part) for j, part in enumerate(ring.about(c, low)) if part.scale]
    return sorted((pair for pair in found if with_constant or pair[0].scale), key=lambda pair: bool(pair[0].scale))


def inverse_gaussian(body: Body) -> Theorem | None:
    """x^(m - 1/2) * exp(-a/x - b*x) on the half line, for a whole m: the entry, differentiated in a or in b."""
    ring, context = body.ring, body.outer
    kernel = kernel_of(body.context, body.form, body.name)
    rates = (
        {p.whole: c.scaled(-1) for p, c in _powers_of(body, kernel.exponent, NOUGHT)} if kernel.exponent.scale else {}
    )
    m = ring.shift(kernel.powers.get(body.atom, NOUGHT), fmpq(1, 2)).whole
    if body.low is not ZERO or body.high is not OO or rates.keys() != {1, -1} or m is None or abs(m) > 6:
        return None
    values = (written(context, rates[-1]), written(context, rates[1]))
    cited = calculus.table(context, "inverse_gaussian", values, body.name, *[int(m > 0)] * abs(m))
    return _multiple(body, cited)


def difference(body: Body) -> Theorem | None:
    """Two terms that diverge apart and converge together: Frullani's integral, or Gauss's for digamma."""
    ring, shapes = body.ring, forms.shapes(body.ring, body.form, body.atom)
    if len(shapes) != 2 or body.low is not ZERO or body.high not in (ONE, OO):
        return None
    kernels = [kernel_of(body.context, shape, body.name) for shape in shapes]
    if body.high is ONE:
        name, values = "digamma", [ring.shift(kernel.powers.get(body.atom, NOUGHT), 1) for kernel in kernels]
    else:
        rates = [_powers_of(body, kernel.exponent, NOUGHT) if kernel.exponent.scale else [] for kernel in kernels]
        name, values = "frullani", [found[0][1].scaled(-1) for found in rates if found]
    if len(values) != 2:
        return None
    return _multiple(body, calculus.table(body.outer, name, tuple(written(body.outer, v) for v in values), body.name))


def _multiple(body: Body, cited: Theorem) -> Theorem | None:
    """The integral as a constant times a cited one, if it is that."""
    scale = body.ring.div(body.form, body.context.normal.form(cited.left.args[0]))
    if forms.depends(scale, body.name):
        return None
    split = body.splits([(written(body.context, scale), cited.left.args[0])], "take out the constant factor")
    return chained(body.outer, split, rewritten(body.outer, split.right, [cited.because(TABLE[cited.inputs[0]].title)]))
