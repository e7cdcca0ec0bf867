"""A sharper reason than a prover's label, where the lines on either side of a step leave no doubt."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import permutations

from symbayes.kernel.build import integer
from symbayes.kernel.terms import Term, subterms

ROUTINE = ("take out", "linearity", "simplify", "algebra")
GAMMA = "properties of the gamma function"  # the provers' label for whatever the normal form knows of these:
_FAMILY = frozenset({"gamma", "rgamma", "beta", "factorial", "binomial", "rf", "ff", "digamma"})


def marked(label: str) -> str:
    """The label, with the variable of an induction in backticks."""
    return re.sub(r"(?<=induction on )(\w+)(?=[;.]|$)", r"`\1`", label)


def sharper(label: str, before: Term, after: Term, always: Callable[[Term], bool]) -> str:
    """`always` says whether a proposition holds with no assumptions."""
    if label.startswith(ROUTINE) and "rf" in after.ops - before.ops:
        return "write with rising factorials"
    if label != GAMMA:
        return marked(label)
    above, below = ([node for node in subterms(term) if node.op in _FAMILY] for term in (before, after))
    changed = [node for node in above + below if (node in above) != (node in below)]
    kinds = {node.op for node in changed}
    if not changed or (len(changed) == 1 and all(arg.op == "sym" for arg in changed[0].args)):
        return "algebra" if not kinds - {"beta", "gamma"} else label
    if kinds == {"beta"} or kinds == {"binomial"}:
        return "properties of the Beta function" if "beta" in kinds else "properties of binomial coefficients"
    if not kinds <= {"gamma", "factorial", "digamma"} or len(above + below) > 12:
        return label
    points = dict.fromkeys(n.args[0] for n in above + below if n.op in kinds)
    pairs = [(x, y) for x, y in permutations(points, 2) if x.free and x.free == y.free]
    shifts = [always(integer(x - y)) for x, y in pairs]
    if "digamma" not in kinds and any(always(integer(2 * x - y)) for x, y in pairs):
        return "the duplication formula"
    if not any(shifts) or any("div" in node.args[0].ops for node in changed) or len(kinds) > 1:
        return label
    return {
        "gamma": "`gamma(x + 1) = x*gamma(x)`",
        "factorial": "cancel the factorials",
        "digamma": "`digamma(x + 1) = digamma(x) + 1/x`",
    }[changed[0].op]
