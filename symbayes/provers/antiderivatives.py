"""Antiderivatives by undetermined coefficients: differentiate the likely terms, and solve for their weights."""

from __future__ import annotations

from itertools import product

from flint import fmpq

from symbayes.kernel.algebra.ring import Form
from symbayes.kernel.analysis.convergence import INFINITIES
from symbayes.kernel.analysis.derivatives import derivative
from symbayes.kernel.build import lt
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import calculus
from symbayes.kernel.signs.sets import NEGATIVE, POSITIVE
from symbayes.kernel.terms import Term, apply, bind
from symbayes.kernel.theorem import Theorem
from symbayes.provers import forms
from symbayes.provers.kernels import kernel_of
from symbayes.provers.reduce import Body
from symbayes.provers.tidy import tidy, written

_MAX_TERMS = 80


def close(body: Body) -> Theorem | None:
    ring, normal = body.ring, body.context.normal
    terms = list(dict.fromkeys(t for shape in forms.shapes(ring, body.form, body.atom) for t in likely(body, shape)))
    if len(terms) > _MAX_TERMS:
        return None
    weights = forms.express(ring, body.form, [normal.form(derivative(t, body.name)) for t in terms], body.name)
    if weights is None:
        return None
    total = ring.add([ring.mul((c, normal.form(term))) for c, term in zip(weights, terms, strict=True) if c.scale])
    function = written(body.context, total)
    whole = bind("Integral", body.name, function, body.low, body.high)
    ends = [calculus.end_value(body.outer, whole, end, side) for end, side in ((body.high, -1), (body.low, 1))]
    if any(end in INFINITIES for end in ends):
        raise Unproved(body.binder, " diverges.")
    step = calculus.antiderivative(
        body.outer, body.binder, body.name, function, tidy(body.outer, ends[0] - ends[1], always=True)
    )
    return step.because("the fundamental theorem of calculus")


def likely(body: Body, shape: Form) -> list[Term]:
    """Terms of which an antiderivative of one shape may be a combination."""
    ring, x, context = body.ring, body.atom, body.context
    kernel, inner = kernel_of(context, shape, body.name), forms.moving(shape, body.name)
    degrees = {f: len(ring.coefficients(f.poly, x)) - 1 for f in kernel.powers}
    above = sum(degrees[f] * n for f, n in inner.factors.items() if f in degrees and n > 0)
    below = {f: n for f, n in inner.factors.items() if f in degrees and n < 0}
    if inner.powers:  # integrating raises each base by one
        core, top, extras = Form(fmpq(1), below, inner.powers), above + 1 + sum(degrees.values()), []
    else:  # integrating lowers each pole by one, or leaves a logarithm
        core, top = Form(fmpq(1), {f: n + 1 for f, n in below.items() if n < -1}), above + 1
        top -= sum(degrees[f] * n for f, n in core.factors.items())
        extras = [term for factor in below for term in _logarithmic(body, forms.single(factor))]
    if top > _MAX_TERMS or any(abs(n) > 8 for n in kernel.atoms.values()):
        return []
    q = forms.coefficients(ring, kernel.exponent, x) if kernel.exponent.scale else None
    if q and len(q) == 3:
        centred = ring.add((x.form, ring.div(q[1], q[2]).scaled(fmpq(1, 2))))
        extras.append(apply("erf", apply("sqrt", written(context, q[2].scaled(-1))) * written(context, centred)))
    for atom, count in kernel.atoms.items():
        extras.append(atom.term ** (count + 1))
        if atom.kind == "function" and count == 1:  # by parts, which brings in its derivative
            slope = ring.mul(
                (context.normal.form(derivative(atom.term, body.name)), ring.div(inner, atom.form), x.form)
            )
            if atom not in slope.factors:
                extras += likely(body, slope)
    weights = [
        ring.mul([ring.power(atom.form, n) for atom, n in zip(kernel.atoms, counts, strict=True)])
        for counts in product(*[range(min(n, 0), max(n, 0) + 1) for n in kernel.atoms.values()])
    ]
    return [ring.term(ring.mul((core, ring.power(x.form, j), w))) for w in weights for j in range(top + 1)] + extras


def _logarithmic(body: Body, factor: Form) -> list[Term]:
    """The logarithm of a factor below the line, and the arctangent if it is a quadratic without roots."""
    ring, context = body.ring, body.context
    term = written(context, factor)
    signs = context.sign(term)
    if signs not in (POSITIVE, NEGATIVE):
        context.check(lt(0, term))
    found = [apply("log", term if signs == POSITIVE else written(context, factor.scaled(-1)))]
    q = forms.coefficients(ring, factor, body.atom)
    if q and len(q) == 3:
        centre = ring.div(q[1], q[2]).scaled(fmpq(-1, 2))
        width = written(context, ring.div(forms.value(ring, q, centre), q[2]))
        if context.holds(lt(0, width)):
            found.append(apply("atan", written(context, ring.sub(body.atom.form, centre)) / apply("sqrt", width)))
    return found
