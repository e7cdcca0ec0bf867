"""Each entry of the kernel's table, and each derivative of one, against numerical evaluation."""

import random

import pytest

from symbayes.kernel.context import Context
from symbayes.kernel.rules.calculus import table
from symbayes.kernel.table import TABLE
from symbayes.kernel.terms import apply, num, sym
from tests.soundness.audit import Audit, Wrong
from tests.soundness.points import draw

VARIANTS = [(name, slopes) for name, entry in TABLE.items() for slopes in [(), *[(j,) for j in entry.analytic]]]


@pytest.mark.parametrize(("name", "slopes"), VARIANTS)
def test_entry_agrees_with_numerical_evaluation(name, slopes):
    rng, names = random.Random(name), [f"p{j}" for j in range(TABLE[name].size)]
    symbols = tuple(map(sym, names))
    conditions = TABLE[name].state(sym("x"), *symbols)[2]
    general = table(Context.empty().assume(*conditions), name, symbols, "x", *slopes)
    audit = Audit(rng, points=1, budget=20_000)
    for _ in range(4 if slopes else 10):
        audit.holds(general.claim, conditions)
        point = draw(names, conditions, rng)  # numbers take other branches of an entry than names do
        audit.holds(table(Context.empty(), name, tuple(num(point[each]) for each in names), "x", *slopes).claim, ())
    assert audit.tally["claim", "confirmed"] >= (4 if slopes else 10)


@pytest.mark.parametrize("name", TABLE)
def test_a_wrong_value_would_be_noticed(name):
    symbols = [sym(f"p{j}") for j in range(TABLE[name].size)]
    term, value, conditions = TABLE[name].state(sym("x"), *symbols)
    with pytest.raises(Wrong):
        Audit(random.Random(1), points=60).holds(apply("becomes", term, value * 1001 / 1000), conditions)
