"""Proofs for every n. Each reduces a statement about all sequences to claims about one step from a symbolic state."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import combinations

from symbayes.kernel.build import eq, integer, le, lt, ne, plus
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import ZERO, Term, Text, apply, bind, fresh, make, substitute, subterms, sym
from symbayes.models.trials.exact import Exact
from symbayes.models.trials.letters import BINARY
from symbayes.models.trials.mixtures import Mixture
from symbayes.models.trials.partitions import PitmanYor
from symbayes.models.trials.rules import CountRule, States, every_state, names_in, throughout

_MOST_SPLITS = 3


def prove_swaps(exact: Exact, rule: CountRule) -> Text:
    """A rule is exchangeable if it is a law at every state, and the next two trials may be swapped at every state."""
    if not rule.is_sound(exact):
        raise Unproved("It could not be shown that the rule stays in [0, 1] at every state.")

    def proof(states: States) -> None:
        for first, second in combinations(reversed(rule.letters) if rule.letters == BINARY else rule.letters, 2):
            orders = [
                make("mul", (rule.chance(x, states), rule.chance(y, states.then(x))))
                for x, y in ((first, second), (second, first))
            ]
            title = (
                "After ",
                *states.words,
                f", the next two trials are as likely to be {first}, {second} as {second}, {first}.",
            )
            exact.ledger.prove(eq(*orders), (*exact.facts, *states.facts), title)

    exact.ledger.say("At every state that can be reached, the rule gives chances between 0 and 1.")
    throughout(exact, rule.reachable(every_state(rule.letters, names_in(exact, rule)), 2), proof)
    exact.ledger.say("Both orders end at the same counts, so the later trials have the same chances too.")
    return ("Swapping two neighbouring trials never changes a probability, and such swaps make every permutation.",)


def prove_repetition(exact: Exact, rule: CountRule) -> Text:
    """A rule is exchangeable if every trial repeats the first. Other states do not matter."""
    ledger, n = exact.ledger, sym(fresh("n", names_in(exact, rule)))
    start, facts = dict.fromkeys(rule.letters, ZERO), (*exact.facts, integer(n), le(1, n))
    ledger.prove(rule.is_law([rule.formula(letter, start, ZERO) for letter in rule.letters]), exact.facts)
    for letter in reversed(rule.letters) if rule.letters == BINARY else rule.letters:
        if exact.context.holds(eq(rule.formula(letter, start, ZERO), 0)):
            ledger.say(f"The first trial is never {letter}.")
            continue
        title = ("After ", n, f" trials that are all {letter}, the next is surely {letter} again.")
        for following in rule.letters:
            again = following == letter
            chance = rule.formula(following, start | {letter: n}, n)
            ledger.prove(eq(chance, int(again)), facts, title if again else None)
    return ("Every trial repeats the first, so no sequence that can occur is changed by a permutation.",)


def prove_mixture(exact: Exact, rule: CountRule, mixture: Mixture) -> Text:
    """By induction on n, the product of the rule's chances is the mixture's probability, J.

    That needs J = 1 at the start, and J times each chance to be J one step on. Where J is 0, and so is J one step on,
    the state is never reached and the rule is not asked. The mixture is a law, so the rule is one too.
    """
    if mixture.by_moments or not rule.endless:
        raise Unproved("The prior is known only by its moments.")
    ledger = exact.ledger
    general = every_state(rule.letters, names_in(exact, rule, mixture))
    closed = mixture.closed(exact, general.counts, general.facts, _averaging(mixture, general.words))

    positive = mixture.is_positive(exact.context)

    def joint(states: States) -> Term:
        values = {count.value: states.counts[x] for x, count in general.counts.items() if count.op == "sym"}
        return substitute(closed, values | ({general.total.value: states.total} if len(rule.letters) == 2 else {}))

    def proof(states: States) -> None:
        facts, here = (*exact.facts, *states.facts), joint(states)
        nowhere = [eq(term, 0) for term in (here, *(joint(states.then(letter)) for letter in rule.letters))]
        if states is not general and all(map(ledger.context(facts).holds, nowhere)):
            ledger.say("After ", *states.words, " there is nothing to show: the mixture gives that probability 0.")
            return
        if positive:
            facts = _with_divisors(exact, [rule.chance(letter, states) for letter in rule.letters], here, facts)
        for place, letter in enumerate(rule.letters[::-1] if rule.letters == BINARY else rule.letters):
            title = (f"Likewise if the next trial is {letter}:",)
            first = ("After ", *states.words, f", multiply by the rule's chance that the next trial is {letter}:")
            step = eq(make("mul", (here, rule.chance(letter, states))), joint(states.then(letter)))
            if not place or rule.letters != BINARY:
                ledger.prove(step, facts, title if place else first)
            elif not ledger.holds(step, facts, title):
                ledger.say("In both laws, the rest of the sequence's probability goes to a 0.")

    empty = States(dict.fromkeys(rule.letters, ZERO), ZERO, (), ())
    ledger.prove(eq(joint(empty), 1), exact.facts)
    ledger.say(
        "The product of the conditionals is the same, by induction on the number of trials. With none, both are 1."
    )
    if positive:
        throughout(exact, general, proof)
    else:
        for states in general.cases() or [general]:
            proof(states)
    return ("By induction on the number of trials, the product of the conditionals is the mixture's probability.",)


def _with_divisors(exact: Exact, chances: list[Term], joint: Term, facts: tuple[Term, ...]) -> tuple[Term, ...]:
    """The facts, and that each divisor is not 0 which is a nonzero multiple of the joint, since that is positive."""
    ledger = exact.ledger

    def multiple(divisor: Term) -> Term | None:
        inner = Exact(ledger, facts, strict=False)
        with suppress(Unproved):
            if not inner.context.holds(ne(divisor, 0)):
                return inner.term(inner.ring.div(inner.form(divisor), inner.form(joint)))
        return None

    nodes = [node for chance in chances for node in subterms(chance, bodies=False)]
    for divisor in sorted(
        dict.fromkeys(node.args[1] for node in nodes if node.op == "div"), key=lambda term: term.size
    ):
        factor = ledger.choose(partial(multiple, divisor))
        if factor is not None and ledger.holds(make("and", (ne(factor, 0), eq(divisor, factor * joint))), facts):
            facts = (*facts, ne(divisor, 0))
    return facts


def _averaging(mixture: Mixture, counts: Text) -> Text:
    if mixture.prior.family != "Dirichlet":
        return ("Under the mixture, a sequence with ", *counts, " has its iid probability, averaged over the prior.")
    cited = (
        "A Dirichlet vector gives each colour in turn an independent Beta share of the rest (stick-breaking, cited)."
    )
    return (
        cited,
        " So under the mixture, a sequence with ",
        *counts,
        " has as its probability a product of Beta integrals.",
    )


def prove_partition(exact: Exact, process: PitmanYor) -> Text:
    """A partition's probability is V(n, K) times W(size) for each block, which no relabelling changes."""
    ledger, d, theta = exact.ledger, process.discount, process.concentration
    taken = names_in(exact, process)
    names: list[str] = []
    for name in "nKmi":
        names.append(fresh(name, taken.union(names)))
    n, tables, m, i = map(sym, names)
    facts = (*exact.facts, *(fact for x in (n, tables, m) for fact in (integer(x), le(1, x))))

    def shared(n: Term, tables: Term) -> Term:
        opened = (
            theta ** plus(tables, -1) if d is ZERO else bind("Product", i.value, theta + i * d, 1, plus(tables, -1))
        )
        return opened / apply("rf", theta + 1, plus(n, -1))

    def block(size: Term) -> Term:
        return apply("factorial", plus(size, -1)) if d is ZERO else apply("rf", 1 - d, plus(size, -1))

    ledger.say(
        "By induction, a partition of ", n, " customers into ", tables, " blocks has the probability ",
        shared(n, tables), " times a factor ", block(m), " for each block of size ", m,
        ". For the first customer both are 1.",
    )  # fmt: skip
    one = plus(1)
    ledger.prove(eq(shared(one, one) * block(one), 1), exact.facts)
    joins = eq(make("mul", (shared(n, tables), block(m), process.joining(m, n))), shared(n + 1, tables) * block(m + 1))
    ledger.prove(
        joins, facts, ("If the next customer joins a block of size ", m, ", the other blocks keep their factors:")
    )
    opens = eq(make("mul", (shared(n, tables), process.opening(tables, n))), shared(n + 1, tables + 1) * block(one))
    ledger.prove(opens, facts, ("If the next customer opens a block:",))
    return ("A partition's probability depends only on the sizes of its blocks, not on who sits in them.",)


def by_cases(exact: Exact, proof: Callable[[Exact], Text], splits: int = _MOST_SPLITS) -> Text:
    """A proof that holds throughout; or else one for each side of an assumption such as a >= 0, where cases switch."""
    why: list[Text] = []
    try:
        mark = len(exact.ledger.findings)
        return proof(exact)
    except Unproved:
        del exact.ledger.findings[mark:]
        weak = (f for f in exact.facts if f.op == "le")
        fact = next((f for f in weak if not any(exact.context.holds(apply(op, *f.args)) for op in ("lt", "eq"))), None)
        if fact is None or not splits:
            raise
    for case in (lt(*fact.args), eq(*fact.args[:: 1 if fact.args[0].free else -1])):
        part = exact.assuming(case)
        if not part.context.contradictory():
            exact.ledger.say("Suppose that ", case, ".")
            why.append(by_cases(part, proof, splits - 1))
            exact.ledger.say(*why[-1])
            part.settle()
    return ("The statement holds both when ", lt(*fact.args), " and when ", eq(*fact.args), ".")
