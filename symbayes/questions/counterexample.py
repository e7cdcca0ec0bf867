"""A refutation as people read it: the witness, and the values of the two sides."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq

from symbayes.kernel.errors import Unproved
from symbayes.kernel.evaluate import PRECISIONS, Undefined, precision
from symbayes.kernel.refutation import Probe, failure
from symbayes.kernel.signs.sets import ANY
from symbayes.kernel.terms import Term, body_at, is_data, num, subterms
from symbayes.kernel.theorem import Theorem
from symbayes.kernel.values import sign_of


class Counterexample(NamedTuple):
    witness: dict[str, Any]
    undefined: bool
    values: tuple[str, ...]  # of the two sides, exact or to enough digits to tell them apart
    culprit: Term | None  # the subterm that has no value
    relation: Term  # the part of the claim that fails, as it was evaluated
    theorem: Theorem


def counterexample(theorem: Theorem) -> Counterexample:
    """What a refutation found, for people."""
    claim, point, *steps = theorem.inputs
    probe = Probe(point, theorem.context.ring.tick)
    shown, culprit = failure(probe, claim, *steps)
    for term in (*theorem.context.facts, *([claim] if steps or culprit else [])):
        _read_entries(probe, term)
    if culprit is None and shown.op == "and":
        shown = next(part for part in shown.args if not probe.truth(part))
    witness = {}
    for name, table in sorted(probe.tables.items()):
        plain = name.removesuffix("[]")
        value = _listed(probe, name, claim) if is_data(name) else _fraction(table[()])
        witness[name if plain != name and plain in probe.tables else plain] = value
    return Counterexample(
        witness, culprit is not None, () if culprit else _values(probe, shown), culprit, shown, theorem
    )


def _read_entries(probe: Probe, term: Term) -> None:
    """Read each entry of data that a term names, though the term itself may have no value."""
    if term.op in ("Sum", "Product") and "data" in term.args[0].ops:
        with suppress(Unproved, Undefined, TypeError):
            low, high = (int(probe.value(end)) for end in term.args[1:])
            for index in range(low, min(high, low + 50) + 1):
                _read_entries(probe, body_at(term, num(index)))
    elif term.op == "data":
        with suppress(Unproved, Undefined):
            probe.value(term)
    for arg in term.args[term.op in ("Sum", "Product") :] if "data" in term.ops else ():
        _read_entries(probe, arg)


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _listed(probe: Probe, name: str, claim: Term) -> Any:
    """Data as lists from index 1; as a mapping from indices if lists would miss an entry or be huge."""
    table = probe.tables[name]
    rank = next((len(node.args) for node in subterms(claim) if node.op == "data" and node.value + "[]" == name), 1)
    used = sorted(probe.read[name]) or [(1,) * rank]
    sizes = [max(column) for column in zip(*used, strict=False)]
    if prod(sizes) > 100_000 or any(len(indices) != len(sizes) or min(indices) < 1 for indices in used):
        return {i[0] if len(i) == 1 else i: _fraction(table.get(i, table[()])) for i in used}

    def block(prefix: tuple[int, ...]) -> Any:
        if len(prefix) == len(sizes):
            return _fraction(table.get(prefix, table[()]))
        return [block((*prefix, i)) for i in range(1, sizes[len(prefix)] + 1)]

    return block(())


def _values(probe: Probe, claim: Term) -> tuple[str, ...]:
    """The two sides to a few digits; or, if those are the same, the first as the second and a small difference."""
    for bits in PRECISIONS:
        with precision(bits), suppress(Unproved):
            probe.forget()
            values = [probe.value(side) for side in claim.args]
            texts = tuple(map(_text, values))
            if bits == PRECISIONS[0] and any(type(x) is arb and x.rel_accuracy_bits() < 30 for x in values):
                continue
            if claim.op == "ne" or len(values) != 2 or texts[0] != texts[1]:
                return texts
            gap = values[0] - values[1]
            if sign_of(gap) != ANY:
                return (f"{texts[1]} {'+' if gap > 0 else '-'} {_text(abs(gap))}" if gap else texts[0], texts[1])
    return ()


def _text(value: Any) -> str:
    if type(value) is fmpq and value.height_bits() < 200:
        return str(value)
    return "about 0" if sign_of(value) == ANY else str(arb(value).str(6, radius=False))
