"""The verdict on one link of a chain. Its part in the text decides how much evidence a refutation needs."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import BINDERS, FUNCTIONS, ZERO, Term, apply, bind, make, subterms, sym
from symbayes.notes import certify, doubts, wording
from symbayes.notes.knowledge import is_defining, is_listing
from symbayes.notes.links import Link
from symbayes.notes.meanings import Meaning, Meanings
from symbayes.notes.probability import is_moment
from symbayes.notes.question import Question
from symbayes.notes.solving import solved, unknowns
from symbayes.notes.steps import Step
from symbayes.notes.trial import Trial
from symbayes.notes.unfolding import Search, Unfolding
from symbayes.syntax.tex.calls import UNSTATED
from symbayes.syntax.tex.spelling import DEFINED, PROPORTIONAL

_CONDITION = Step("skipped", ("It is not an identity as it was read, and may be a condition or an equation to solve.",))


def judge(link: Link) -> Step:
    left, right = link.sides
    if link.statement.skipped:
        return Step("skipped", ("A directive asks for it to be skipped.",))
    if link.sign not in ("=", DEFINED, PROPORTIONAL):
        return _other_relation(link)
    if link.opens and link.subject and not right.readings and is_listing(right):
        return Step("definition", ("It lists the values of ", link.subject, "."))
    if left.trouble or right.trouble:
        which, trouble = ("left", left.trouble) if left.trouble else ("right", right.trouble)
        return Step("skipped", (f"The {which} side could not be read: {trouble}.",))
    if doubts.has_matrices(link):
        return Step("skipped", ("Vectors and matrices are not checked.",))
    step = _equality(link)
    return replace(step, sides=step.sides or (left.readings[0], right.readings[0]))


def _equality(link: Link) -> Step:
    written = _without_antiderivatives([side.readings for side in link.sides])
    variables, *others = (link.variables or [[]]) if link.sign == PROPORTIONAL else [[]]
    if link.sign == PROPORTIONAL and not variables:
        return Step("skipped", ("The variable of the proportionality is not clear.",))
    if variables and link.is_logarithmic and not link.subject:
        exponentials = [[apply("exp", term) for term in side] for side in written]
        if step := Question(link, exponentials, variables).proof():
            return step
    if link.is_alone and written[0][0].op in ("sym", "data") and not link.subject and written[1][0].size < 8:
        return Question(link, written).proof() or _CONDITION  # an update, or a fixed point
    rearranged = _rearrangements(link)
    for question in rearranged:
        if step := question.proof():
            return step
    question = Question(link, written, variables)
    if link.is_set_to_zero:
        return _CONDITION
    if rearranged and link.surely_follows and not any(other.looks_equal for other in rearranged):
        if not link.subject and (step := question.proof()):
            return step
        if (step := rearranged[0].refutation("repair")).status == "refuted" or not link.subject:
            return step if step.status == "refuted" else _CONDITION
    if link.subject and link.opens:
        return _head(link, question, link.subject)
    if step := question.proof():
        return step
    for variables in others:
        other = Question(link, written, variables)
        if step := other.proof():
            refuted = question.refutation("repair") if link.has_head else step
            return refuted if refuted.status == "refuted" else step
        if other.looks_equal:
            return other.refutation("never")
    return _unproved(link, question)


def _head(link: Link, question: Question, name: Term) -> Step:
    """`name = formula` defines the name, unless it carries on from an earlier formula for it, or a standard one."""
    known = [meaning for meaning in question.meanings.of(name) if meaning.value]
    defines = Step("definition", ("It defines ", name, "."))
    if not known and name.op in ("sym", "data"):
        return defines
    source, right = known[0].source if known else None, question.written[1]
    if source and question.written[0][0] is name and any(meaning.value in right for meaning in known):
        return Step(
            "definition",
            (f"It repeats line {next(m.source or source for m in known if m.value in right).place.line}.",),
        )
    claimed = not source or (link.carries_on and source.section == link.statement.section and right[0].size > 8)
    step = question.proof()
    if step and question.proved:
        used = question.proved.unfolding.chosen.get(name)
        if claimed or not (used and used.source):
            return step
        return Step("definition", ("It gives ", name, f" a formula that agrees with line {used.source.place.line}."))
    step = question.refutation("repair" if claimed else "never", (1,))
    if step.status == "refuted" or question.looks_equal or (claimed and source) or _is_law(name, right[0]):
        return step
    return Step("definition", ("It defines ", name, f" anew, after line {source.place.line}.")) if source else defines


def _is_law(name: Term, value: Term) -> bool:
    """Whether this relates one moment to others, as Var(X + Y) = Var(X) + Var(Y) does, and so defines nothing."""
    return is_moment(name) and name.args[0].op in ("add", "mul") and any(map(is_moment, subterms(value)))


def _unproved(link: Link, question: Question) -> Step:
    left, right = (side[0] for side in question.written)
    name = link.subject or (right if link.names_result else None)
    if link.sign == DEFINED or question.looks_equal:
        return question.refutation("never")
    if name and not any(meaning.value for meaning in question.meanings.of(name)):
        step = question.refutation("repair")
        return step if step.status == "refuted" else Step("definition", ("It gives the value of ", name, "."))
    numeral = bool(left.free) != bool(right.free)
    if not (link.is_alone or numeral):
        return question.refutation("repair" if link.subject else "usual")
    computed = not (left.free | right.free) or not BINDERS.isdisjoint(left.ops | right.ops)
    special = not (left.ops.isdisjoint(FUNCTIONS) or right.ops.isdisjoint(FUNCTIONS))
    tiny = link.is_alone and (numeral or (left.size + right.size < 8 and not special))
    if not computed and (link.may_be_condition or tiny) and min(left.size, right.size) < 14:
        step = question.refutation("never")
    else:
        substantial = min(left.size, right.size) > 4 or not left.free | right.free
        plain = (link.is_asserted or computed) and substantial and not (link.earlier or link.may_be_condition)
        step = question.refutation("usual" if plain or not link.is_alone else "repair")
    return (
        _CONDITION if step.status == "undecided" and not question.stuck and (link.is_alone or right is ZERO) else step
    )


def _rearrangements(link: Link) -> list[Question]:
    """This equation, with one unknown of the equation before it replaced by its solution."""
    earlier, written = link.earlier, [side.readings for side in link.sides]
    if (
        earlier is None
        or not earlier.sides[-1].readings
        or (is_defining(earlier) and link.subject and not link.surely_follows)
    ):
        return []
    if any(side[0].ops & {"Derivative", "Integral", "Limit"} for side in written):
        return []  # an equation at one point cannot be differentiated
    last = earlier.sides[-1].readings[0]
    present = set(unknowns(written[0][0] - written[1][0]))
    questions = []
    for side in dict.fromkeys((earlier.sides[-2], earlier.head)):
        for first in side.readings[:1]:
            wanted = unknowns(first - last)
            shared = [part for part in wanted if part in present]
            if len(shared) < len(present) - (len(present) > 2) or "Derivative" in first.ops:
                continue
            values = [(part, value) for part in shared if (value := solved(first, last, part)) is not None]
            for part, value in sorted(values, key=lambda item: (item[0] is not first, item[1].size))[:2]:
                given = {part: Meaning(value, earlier, f"the equation on line {earlier.chain.signs[-1].place.line}")}
                questions.append(Question(link, written, given=given))
    return questions[:3]


def _without_antiderivatives(written: list[list[Term]]) -> list[list[Term]]:
    """If an integral has no bounds and its variable outlives it, the sides are compared by their derivatives."""
    terms = [side[0] for side in written]
    open_ended = [
        node
        for term in terms
        for node in subterms(term, bodies=False)
        if node.op == "Integral" and UNSTATED in node.args
    ]
    if not open_ended or not any(open_ended[0].value in term.free for term in terms):
        return written
    x = open_ended[0].value

    def slope(term: Term) -> Term:
        varying = [arg for arg in term.args if x in arg.free or "?" in arg.free]
        if term.op == "Integral" and term.value == x and UNSTATED in term.args:
            return term.args[0]
        if "?" in term.free and term.op in ("add", "neg"):
            return make(term.op, tuple(map(slope, term.args)))
        if "?" in term.free and term.op == "mul" and len(varying) == 1:
            return make("mul", tuple(slope(arg) if arg in varying else arg for arg in term.args))
        return bind("Derivative", x, term, sym(x)) if x in term.free else ZERO

    return [list(map(slope, side)) for side in written]


def _other_relation(link: Link) -> Step:
    """An inequality is proved if it follows from what the author states. It is never refuted: it may be a condition."""
    ops = {"<": "lt", r"\le": "le", ">": "lt", r"\ge": "le", r"\ne": "ne"}
    if link.sign in ops and all(len(side.readings) == 1 for side in link.sides):
        written = [side.readings for side in link.sides][:: -1 if link.sign in (">", r"\ge") else 1]
        for unfolding in islice(Search(Unfolding(Meanings(link), written, {})), 6):
            trial, claim = Trial(unfolding), make(ops[link.sign], tuple(side[0] for side in unfolding.sides))
            try:
                proof = certify.prove_stated(trial, claim)
            except Unproved:
                continue
            sides = tuple(side.readings[0] for side in link.sides)
            return Step(
                "proved", wording.proved(trial, proof, ()), sides=sides, claim=proof.claim, conditions=proof.facts
            )
    kind = (
        "An inequality that may be a condition"
        if link.sign in ops
        else wording.RELATIONS.get(link.sign, "This relation")
    )
    return Step("skipped", (f"{kind} is not checked.",))
