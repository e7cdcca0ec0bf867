"""Guessing the prior behind a rule. Untrusted: `mixing.py` proves the guess or drops it.

The rule of a mixture is (sum of J_i p_i)/(sum of J_i), where p_i is the rule of part i. In the normal form the J_i
differ by their powers and gamma functions of n and s, so sorting both sums by those gives each p_i. A constant is an
atom, and a rational function belongs to a polynomial times a Beta density. The weights then follow from the moments.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from symbayes.kernel.algebra.ring import NOUGHT, UNITY, Form
from symbayes.kernel.build import eq, integer, le, lt, power, times
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import ONE, ZERO, Term, apply, fresh, replace, sym
from symbayes.models.distributions import Atoms, Beta, Density, Dirichlet, Distribution, Vector
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.letters import BINARY, bumped
from symbayes.models.trials.mixtures import Blend
from symbayes.models.trials.rules import CountRule, names_in
from symbayes.models.trials.urns import Urn

_MOST_UNKNOWNS = 40
_SPARE_MOMENTS = 3


class Kernel(NamedTuple):
    """The Beta(a, b) density times a polynomial of this degree; with `logs`, also times log(z) and log(1 - z)."""

    a: Form
    b: Form
    degree: int
    logs: bool


def guess_prior(exact: Exact, rule: CountRule) -> Distribution | None:
    if isinstance(rule, Urn) and rule.step is not ZERO:
        return _dirichlet(rule, [count if rule.step is ONE else count / rule.step for count in rule.balls.values()])
    if shapes := _urn_shapes(exact, rule):
        return _dirichlet(rule, list(map(exact.term, shapes)))
    if len(rule.letters) != 2:
        return None
    first = rule.moves(exact, rule.start)[1][1]
    if not rule.weight(exact, rule.letters).scale:
        return _atoms(exact, [(NOUGHT, exact.ring.sub(UNITY, first)), (UNITY, first)])
    atoms, kernels = [NOUGHT, UNITY], []
    for logs, chance, s, f in _part_rules(exact, rule):
        if not _depends(chance, {s.value, f.value}):
            atoms += [] if any(exact.same(chance, atom) for atom in atoms) else [chance]
        elif kernel := _kernel(exact, chance, s, f, logs):
            kernels.append(kernel)
    return _weighed(exact, rule, atoms, kernels)


def _dirichlet(rule: CountRule, shapes: Sequence[Term]) -> Distribution:
    return Beta.of(shapes[1], shapes[0]) if rule.letters == BINARY else Dirichlet.of(Vector.listed(shapes))


def _urn_shapes(exact: Exact, rule: CountRule) -> list[Form] | None:
    """The only urn that has the rule's first two trials, if it also has the next few."""
    ring, place = exact.ring, len(rule.letters) - 1
    chances = [chance for _, chance, _ in rule.moves(exact, rule.start)]
    if not all(chance.scale for chance in chances):
        return None
    state = bumped(rule.start, place)
    again = rule.moves(exact, state)[place][1]
    if exact.same(again, chances[place]) or exact.same(again, UNITY):
        return None
    size = ring.div(ring.sub(UNITY, again), ring.sub(again, chances[place]))
    shapes = [ring.mul((size, chance)) for chance in chances]
    for j in range(2, 6):
        state = bumped(state, place)
        if not exact.same(
            ring.mul((rule.moves(exact, state)[place][1], ring.shift(size, j))), ring.shift(shapes[-1], j)
        ):
            return None
    return shapes


def _depends(form: Form, names: set[str]) -> bool:
    return any(factor.free & names for factor in form.factors) or any(
        base.term.free & names or _depends(exponent, names) for base, exponent in form.powers.items()
    )


def _part_rules(exact: Exact, rule: CountRule) -> Iterator[tuple[bool, Form, Term, Term]]:
    """Each part's rule in s ones and f zeros, once both have been seen, and whether it came with a digamma function."""
    taken = names_in(exact, rule)
    s, f = sym(fresh("s", taken)), sym(fresh("f", taken | {fresh("s", taken)}))
    inner, ring, names = exact.assuming(integer(s), integer(f), le(1, s), le(1, f)), exact.ring, {s.value, f.value}
    formula = inner.solved(rule.formula(rule.letters[1], dict(zip(rule.letters, (f, s), strict=True)), s + f))
    vanishing = ("binomial", "pow", "rf", "ff", "rgamma")
    chance = inner.form(
        replace(formula, lambda t: ZERO if t.op in vanishing and inner.context.holds(eq(t, 0)) else None)
    )

    def sorted_terms(form: Form) -> dict[Hashable, list[Form]]:
        classes: dict[Hashable, list[Form]] = {}
        for monomial, coefficient in ring.numerator(form).items():
            term = ring.from_monomial(monomial).scaled(coefficient * form.scale)
            special = [(x, count) for x, count in term.factors.items() if not x.plain and x.free & names]
            powers = [
                (base, ring.shift(e, -ring.offset(e)).key) for base, e in term.powers.items() if _depends(e, names)
            ]
            logs = any(atom.kind == "polygamma" for x, _ in special for atom in x.atoms)
            classes.setdefault((logs, frozenset(special), frozenset(powers)), []).append(term)
        return classes

    above, below = sorted_terms(chance), sorted_terms(ring.denominator(chance))
    with_logs = any(key[0] for key in below)  # type: ignore[index]
    for key, terms in below.items():
        if key[0] == with_logs:  # type: ignore[index]
            yield with_logs, ring.div(ring.add(above.get(key, [])), ring.add(terms)), s, f


def _kernel(exact: Exact, chance: Form, s: Term, f: Term, logs: bool) -> Kernel | None:
    """The rule is (a + s) R(s + 1, f)/((a + b + degree + s + f) R(s, f)), and likewise with b + f for a zero."""
    ring = exact.ring

    def offset(form: Form, side: int, count: Term) -> Form | None:
        for factor, exponent in form.factors.items():
            used = [x for x in (s, f) if x.value in factor.free]
            if exponent * side > 0 and used and factor.plain:
                parts = ring.coefficients(factor.poly, ring.atom(used[0]))
                if len(parts) == 2 and not _depends(parts[1], {s.value, f.value}):
                    rest = ring.sub(ring.div(Form(UNITY.scale, {factor: 1}), parts[1]), exact.form(count))
                    if not _depends(rest, {s.value, f.value}):
                        return rest
        return None

    a, b, total = offset(chance, 1, s), offset(ring.sub(UNITY, chance), 1, f), offset(chance, -1, s + f)
    degree = a and b and total and ring.sub(total, ring.add((a, b))).whole
    return Kernel(a, b, degree, logs) if a and b and isinstance(degree, int) and degree >= 0 else None


def _weighed(exact: Exact, rule: CountRule, atoms: list[Form], kernels: list[Kernel]) -> Distribution | None:
    ring, z = exact.ring, sym(fresh("z", names_in(exact, rule)))
    inner = exact.assuming(lt(0, z), lt(z, 1))
    shapes = [list(_shapes(exact, kernel, z)) for kernel in kernels]
    columns: list[Callable[[int], Form]] = [lambda k, x=atom: ring.power(x, k) for atom in atoms]  # type: ignore[misc]
    columns += [moment for group in shapes for _, moment in group]
    if len(columns) > _MOST_UNKNOWNS:
        return None
    orders = range(len(columns) + _SPARE_MOMENTS)
    weights = _solve(exact, [[*(c(k) for c in columns), rule.weight(exact, (rule.letters[1],) * k)] for k in orders])
    if weights is None:
        return None
    found = iter(weights)
    points = [(atom, weight) for atom, weight in zip(atoms, found, strict=False) if weight.scale]
    parts: list[tuple[Distribution, Form]] = []
    if points:
        mass = ring.add([weight for _, weight in points])
        parts.append((_atoms(exact, [(atom, ring.div(weight, mass)) for atom, weight in points]), mass))
    for kernel, group in zip(kernels, shapes, strict=True):
        shares = [
            (shape, moment(0), share) for (shape, moment), share in zip(group, found, strict=False) if share.scale
        ]
        if mass_of_part := ring.add([ring.mul((total, share)) for _, total, share in shares]) if shares else None:
            shape = ring.add([ring.mul((inner.form(shape), share)) for shape, _, share in shares])
            parts.append((_density(inner, kernel, ring.div(shape, mass_of_part), z), mass_of_part))
    if len(parts) == 1:
        return parts[0][0]
    return Blend.of(*(item for law, mass in parts for item in (law, exact.term(mass))))


def _shapes(exact: Exact, kernel: Kernel, z: Term) -> Iterator[tuple[Term, Callable[[int], Form]]]:
    """The functions g by which the Beta density may be multiplied, each with k -> E[Z^k g(Z)]."""
    a, b = exact.term(kernel.a), exact.term(kernel.b)
    logs: list[tuple[Term, Callable[[int], Term]]] = [
        (ONE, lambda k: ONE),
        (apply("log", z), lambda k: apply("digamma", a + k) - apply("digamma", a + b + k)),
        (apply("log", 1 - z), lambda k: apply("digamma", b) - apply("digamma", a + b + k)),
    ]
    for factor, mean in logs[: 3 if kernel.logs else 1]:
        for j in range(kernel.degree + 1):

            def moment(k: int, j: int = j, mean: Callable[[int], Term] = mean) -> Form:
                return exact.form(apply("rf", a, k + j) / apply("rf", a + b, k + j) * mean(k + j))

            yield times(power(z, j), factor), moment


def _density(exact: Exact, kernel: Kernel, shape: Form, z: Term) -> Distribution:
    a, b = exact.term(kernel.a), exact.term(kernel.b)
    if not _depends(shape, {z.value}):
        return Beta.of(a, b)
    constant = apply("beta", a, b)
    if exact.form(constant).constant:
        formula = exact.term(exact.ring.div(shape, exact.form(constant)))
    else:
        formula = exact.term(shape)
    lower = [exact.term(exact.ring.shift(x, -1)) for x in (kernel.a, kernel.b)]
    formula = times(formula, power(z, lower[0]), power(1 - z, lower[1]))
    formula = formula if exact.form(constant).constant else formula / constant
    return Density.of(formula, *[z] * (z.value != "z"))


def _atoms(exact: Exact, points: Sequence[tuple[Form, Form]]) -> Distribution:
    kept = [(exact.term(atom), exact.term(weight)) for atom, weight in points if weight.scale]
    kept.sort(key=lambda pair: (pair[0].value, "") if pair[0].op == "num" else (0.5, repr(pair[0])))
    return Atoms.of(*(term for pair in kept for term in pair))


def _solve(exact: Exact, rows: list[list[Form]]) -> list[Form] | None:
    """A solution of linear equations, each with its right side last."""
    ring, pivots = exact.ring, dict[int, list[Form]]()
    for row in rows:
        for column, pivot in pivots.items():
            row = [ring.sub(x, ring.mul((row[column], y))) for x, y in zip(row, pivot, strict=True)]
        column = next((j for j, x in enumerate(row) if x.scale), -1)
        if column == len(row) - 1:
            return None
        if column >= 0:
            pivots[column] = [ring.div(x, row[column]) for x in row]
    solution = [NOUGHT] * (len(rows[0]) - 1)
    for column, row in reversed(pivots.items()):
        solution[column] = ring.sub(row[-1], ring.add([ring.mul(pair) for pair in zip(row, solution, strict=False)]))
    return solution


def guess_data(exact: Exact, rule: CountRule) -> tuple[object, ...] | None:
    """The guess as plain data, or None."""
    try:
        prior = guess_prior(Exact(exact.ledger, exact.facts, strict=False), rule)
    except Unproved:
        return None
    return None if prior is None else prior.to_data()
