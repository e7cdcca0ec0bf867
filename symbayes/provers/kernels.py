"""A term as a kernel in one variable: powers of polynomials, one exponential, and what is left."""

from __future__ import annotations

from typing import NamedTuple

from symbayes.kernel.algebra.ring import NOUGHT, Atom, Factor, Form, constant
from symbayes.kernel.context import Context
from symbayes.kernel.terms import apply
from symbayes.provers import forms


class Kernel(NamedTuple):
    """A constant * product of |factor|^powers[factor] * exp(exponent) * product of atom^atoms[atom], up to sign."""

    powers: dict[Factor, Form]
    exponent: Form
    atoms: dict[Atom, int]  # logarithms, gamma functions and others that hold the variable


def kernel_of(context: Context, form: Form, name: str) -> Kernel:
    ring, inner = context.ring, forms.moving(form, name)
    atoms = {f: n for f, n in inner.factors.items() if isinstance(f, Atom) and (f.term.op != "sym")}
    powers = {factor: constant(count) for factor, count in inner.factors.items() if factor not in atoms}
    exponents = []
    for base, exponent in inner.powers.items():
        if base.value is None:
            exponents.append(exponent)
        elif forms.depends(exponent, name):
            exponents.append(ring.mul((exponent, context.normal.form(apply("log", base.term)))))
        elif not base.is_sign:
            (factor,) = base.value.factors
            powers[factor] = ring.add((powers.get(factor, NOUGHT), exponent))
    return Kernel(powers, ring.add(exponents), atoms)
