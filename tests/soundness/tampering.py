"""Alterations of certificates and of single steps, most of them well formed, so that they reach the rules."""

import copy

from symbayes.kernel.terms import BINDERS, PROPOSITIONS, Term, make, num, subterms, sym
from symbayes.kernel.theorem import RULES, Theorem

LOOKALIKES = [
    "add mul", "lt le ne eq", "rf ff binomial beta div pow", "Sum Product Integral", "Limit Derivative", "pi oo",
    "gamma factorial rgamma digamma harmonic sqrt Abs exp log neg",
]  # fmt: skip
JUNK = [None, True, -1, 0, 1, 10**30, 0.5, "", "x", "1/0", "proved", [], [[]], [0], {}, {"term": 0}, {"step": 0}]


def _lookalike(op, rng):
    return rng.choice(next((group.split() for group in LOOKALIKES if op in group.split()), [op]))


def _slots(value):
    """Each (container, key) inside JSON data."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *_slots(value[key])]]


def _alter_term(certificate, rng):
    terms = certificate["terms"]
    row = terms[place := rng.randrange(len(terms))]
    if row[0] == "num":
        row[1] = rng.choice(["0", "1", "-1", "2", "1/2", "3", "-" + row[1].lstrip("-")])
    elif row[1] is not None and rng.random() < 0.7:
        row[1] = rng.choice([other[1] for other in terms if other[1] and other[0] != "num"] + ["#1", "k"])
    elif len(row) > 2 and rng.random() < 0.5:
        row[rng.randrange(2, len(row))] = rng.randrange(place)
    elif len(row) == 4 and rng.random() < 0.4:
        row[2:] = row[:1:-1]
    else:
        row[0] = _lookalike(row[0], rng)


def _drop_assumption(certificate, rng):
    """Drop a fact from the question and from every context at once."""
    facts = [fact for row in certificate["contexts"] for fact in row[1:]]
    if not facts:
        return _alter_term(certificate, rng)
    fact = rng.choice(facts)
    for row in certificate["contexts"]:
        row[1:] = [other for other in row[1:] if other != fact]
    for container, key in _slots(certificate["question"]):
        if isinstance(container, dict) and isinstance(container[key], list):
            container[key] = [item for item in container[key] if item != {"term": fact}]
    return None


def _alter_reference(certificate, rng):
    part = certificate[rng.choice(["steps", "steps", "contexts", "question", "entries"])]
    numbers = [(container, key) for container, key in _slots(part) if type(container[key]) is int]
    if numbers:
        container, key = rng.choice(numbers)
        container[key] = rng.choice([container[key] - 1, container[key] + 1, rng.randrange(abs(container[key]) + 2)])


def _alter_step(certificate, rng):
    if certificate["steps"]:
        row = rng.choice(certificate["steps"])
        if rng.random() < 0.5 or len(row) < 5:
            row[0] = rng.choice(sorted(RULES))
        else:
            del row[rng.randrange(3, len(row))]


def _alter_status(certificate, rng):
    certificate["status"] = "refuted" if certificate["status"] == "proved" else "proved"


def _damage(certificate, rng):
    container, key = rng.choice(_slots(certificate))
    if rng.random() < 0.3:
        del container[key]
    else:
        container[key] = copy.deepcopy(rng.choice(JUNK))


def altered(certificate, rng):
    """A copy that differs in one or a few places."""
    ways = [_alter_term] * 8 + [_drop_assumption] * 3 + [_alter_reference] * 4 + [_alter_step, _alter_status]
    changed = copy.deepcopy(certificate)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2, 3])):
        rng.choice(ways if changed["terms"] else ways[11:])(changed, rng)
    while changed == certificate:
        _damage(changed, rng)
    return changed


def _nearby(node, rng):
    if node.op in BINDERS and rng.random() < 0.3:
        return make(node.op, node.args, rng.choice("knz"))
    if node.op in PROPOSITIONS or "oo" in node.ops or (node.args and rng.random() < 0.5):
        return make(_lookalike(node.op, rng), node.args, node.value)
    return rng.choice([node + 1, node - 1, -node, node / 2, num(0), num(1), num(-1), sym(rng.choice("knza"))])


def misapplied(theorem, rng):
    """A step made again with a fact dropped, or with a subterm changed wherever it occurs.

    Its premises are made again too. This raises `Unproved` if a rule refuses.
    """
    root, terms = theorem.context, [item for item in theorem.inputs if isinstance(item, Term)] + [theorem.claim]
    while root.parent:
        root = root.parent
    facts = theorem.context.facts
    dropped = rng.choice(facts) if facts and rng.random() < 0.35 else None
    nodes = [
        node for node in subterms(rng.choice([*terms, *facts])) if node.op not in ("becomes", "undefined", "fails")
    ]
    target = None if dropped else rng.choice(nodes)
    changes = {target: _nearby(target, rng)} if target else {}

    def change(item):
        if isinstance(item, tuple):
            return tuple(map(change, item))
        if isinstance(item, Term | Theorem) and item not in changes:
            if isinstance(item, Term):
                changes[item] = make(item.op, change(item.args), item.value)
            else:
                context = root.assume(*[change(fact) for fact in item.context.facts if fact is not dropped])
                changes[item] = RULES[item.rule](context, *change(item.inputs))
        return changes[item] if isinstance(item, Term | Theorem) else item

    return change(theorem)
