"""Writing the gamma functions of a form: each at an argument where it is defined, and by its usual name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbayes.kernel.algebra.ring import Atom, Factor, Form
from symbayes.kernel.signs.sets import NEGATIVE
from symbayes.kernel.terms import apply
from symbayes.provers.measures import length, spelling

if TYPE_CHECKING:
    from symbayes.provers.tidy import Sides, Writer


def gammas(writer: Writer, form: Form) -> Sides:
    ring, counts = writer.ring, dict(form.factors)
    atoms = [atom for atom in counts if isinstance(atom, Atom) and atom.kind == "gamma"]
    items = [(atom.of[0], 1 if counts[atom] > 0 else -1) for atom in atoms for _ in range(min(abs(counts[atom]), 6))]
    raised = {f for base in form.powers if base.value and base.term.op == "add" for f in base.value.factors}

    def passed(x: Form, step: int) -> dict[Factor, int]:
        return (x if step > 0 else ring.shift(x, -1)).factors

    def absorbs(x: Form, side: int, step: int) -> bool:
        """Whether a step of the argument would use up a factor that stands beside the function."""
        return any(n > 0 and f not in raised and counts.get(f, 0) * step * side > 0 for f, n in passed(x, step).items())

    def moved(x: Form, side: int, step: int) -> Form:
        counts.update({f: counts.get(f, 0) - n * step * side for f, n in passed(x, step).items()})
        return ring.shift(x, step)

    for place, (x, side) in enumerate(items):  # first to where each is certainly defined
        for _ in range(next((j for j in range(5) if writer.positive(ring.shift(x, j))), 0)):
            x = moved(x, side, 1)
        items[place] = x, side
    arguments: dict[int, list[Form]] = {1: [], -1: []}
    for x, side in items:  # then over the factors beside it
        while absorbs(x, side, 1):
            x = moved(x, side, 1)
        while absorbs(x, side, -1) and (writer.positive(ring.shift(x, -1)) or not writer.positive(x)):
            x = moved(x, side, -1)
        arguments[side].append(x)
    return _named(writer, arguments[1], arguments[-1])


def _named(writer: Writer, above: list[Form], below: list[Form]) -> Sides:
    """Gamma functions of these arguments, as binomials, betas and factorials where they fit."""
    ring, whole = writer.ring, writer.context.integers.has_form
    found: Sides = ([], [])
    for op, gap in () if writer.flat else (("binomial", 1), ("beta", 0)):
        for side, (pairs, totals) in enumerate(((below, above), (above, below))[:: 1 if gap else -1]):
            for total in list(totals):
                for x, y in [(x, y) for i, x in enumerate(pairs) for y in pairs[:i]]:
                    if ring.add((x, y, total.scaled(-1))).whole != gap or (gap and not (whole(x) or whole(y))):
                        continue
                    if not all(map(writer.positive, (total,) if gap and not side else (x, y, total))):
                        continue
                    args = sorted(
                        [x, y],
                        key=lambda z: (
                            bool(gap) and not whole(z),
                            gap * length(writer.write(z)),
                            spelling(writer.write(z)),
                        ),
                    )
                    args = [ring.shift(total, -1), ring.shift(args[0], -1)] if gap else args
                    found[side].append(apply(op, *map(writer.write, args)))
                    totals.remove(total)
                    pairs.remove(x)
                    pairs.remove(y)
                    break
    for side, (tops, bottoms) in () if writer.flat else enumerate(((above, below), (below, above))):
        for top in list(tops):
            for bottom in bottoms:
                count = ring.sub(top, bottom)
                fits = whole(count) and not writer.context.signs.of_form(count) & NEGATIVE
                falling = whole(bottom) and not side and not writer.positive(bottom)
                fits = fits and (falling or not whole(bottom))
                if fits and (not side or writer.positive(bottom)):
                    found[side].append(
                        apply(
                            "ff" if falling else "rf",
                            writer.write(ring.shift(top, -1) if falling else bottom),
                            writer.write(count),
                        )
                    )
                    tops.remove(top)
                    bottoms.remove(bottom)
                    break
    for side, arguments in enumerate((above, below)):
        for x in arguments:
            if side and not writer.positive(x):
                found[0].append(apply("rgamma", writer.write(x)))
            else:
                found[side].append(
                    apply("factorial", writer.write(ring.shift(x, -1))) if whole(x) else apply("gamma", writer.write(x))
                )
    return found
