"""The questions that a model answers: a law, and a marginal likelihood."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from symbayes.kernel.build import times
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import Undefined
from symbayes.kernel.terms import Term, Text, data, make, substitute, subterms, sym
from symbayes.kernel.terms import replace as replace_terms
from symbayes.models.bayes import possibility, propriety, simplex, sizes
from symbayes.models.bayes.answers import at_data, compared, explained, vanishing
from symbayes.models.bayes.joint import Joint
from symbayes.models.bayes.recognition import by_cases, factorise, values_of
from symbayes.models.bayes.scope import Scope
from symbayes.models.bayes.setting import Question, Setting
from symbayes.models.bayes.statements import Statement, read_statements, with_definitions
from symbayes.models.bayes.values import Values, as_term
from symbayes.models.distributions import FAMILIES, Distribution, Kernel, from_data
from symbayes.models.distributions.unnamed import DiscreteKernel
from symbayes.questions.display import given as conditional
from symbayes.questions.ledger import Ledger, question
from symbayes.questions.verdict import Verdict
from symbayes.syntax.parse import parse_expression

MAX_WRITTEN_OUT = 400  # entries of all plates together, where they cannot be handled a plate at a time
MAX_RETRIED = 40  # likewise, where only a doubt is left


@question("law")
def law(
    ledger: Ledger, model: str, assume: Any, of: Term, given: Any, data: Mapping[str, Any], equals: Any = None
) -> Verdict:
    asked = Question(read_statements(model), assume, of, given, data)
    return _answer(ledger, asked, partial(_law, claimed=equals and with_definitions(from_data(equals), model)))


@question("evidence")
def evidence(ledger: Ledger, model: str, assume: Any, given: Any, data: Mapping[str, Any]) -> Verdict:
    return _answer(ledger, Question(read_statements(model), assume, None, given, data), _evidence)


def either_way(ledger: Ledger, asked: Question, derive: Callable[[Ledger, Question], Any]) -> Any:
    """Derive a plate at a time, or failing that, with every entry written out."""
    try:
        return derive(ledger, asked)
    except Unproved as failure:
        if (again := _written_out(ledger, asked, MAX_WRITTEN_OUT)) is None:
            raise
        ledger.findings.clear()
        try:
            return derive(ledger, again)
        except Unproved:
            raise failure from None


def _written_out(ledger: Ledger, asked: Question, limit: int) -> Question | None:
    """The question with a statement for each entry, if there are few enough and that is another question."""
    values = Values({name: value for name, value in asked.data.items() if "[" not in name}, ledger.tick)
    sizes.fit(asked.statements, values)
    statements = sizes.unrolled(asked.statements, values, limit)
    whole_plate = any(s.plates and sym(s.name) is asked.of for s in asked.statements)
    if statements is None or whole_plate or not (asked.data or any(s.plates for s in asked.statements)):
        return None
    lengths = {name: as_term(v) for name, v in values.known.items() if "[" not in name and name not in asked.data}
    of = asked.of and sizes.subscripts_at(asked.of, values)
    given = tuple(sizes.subscripts_at(term, values) for term in asked.given)
    assume = tuple(substitute(fact, lengths) for fact in asked.assume)
    statements = [statement.changed(partial(substitute, values=lengths)) for statement in statements]
    held = {name.removesuffix("[]"): _plain(value) for name, value in values.known.items()} | dict(asked.data)
    return Question(statements, assume, of, given, held, written_out=True)


def _settled(ledger: Ledger, asked: Question, derive: Callable[[Ledger, Question], Verdict]) -> Verdict:
    """A doubt about an improper plate may be one about a few of its entries, which writing them out settles."""
    verdict: Verdict = either_way(ledger, asked, derive)
    if verdict.status == "undecided" and any(s.plates and not s.law.proper for s in asked.statements):
        kept = list(ledger.findings)
        ledger.findings.clear()
        with suppress(Unproved):
            again = _written_out(ledger, asked, MAX_RETRIED)
            if again and (second := derive(ledger, again)).status != "undecided":
                return second
        ledger.findings[:] = kept
    return verdict


def _plain(value: Any) -> Any:
    return tuple(map(_plain, value)) if isinstance(value, list) else as_term(value)


def _answer(ledger: Ledger, asked: Question, derive: Callable[[Ledger, Question], Verdict]) -> Verdict:
    try:
        verdict = _settled(ledger, asked, derive)
    except propriety.Improper as failure:
        conditions = tuple(failure.scope.conditions)
        return Verdict(
            "refuted", failure.why, (*_model(asked), *_task(asked)), conditions, witness=failure.witness, undefined=True
        )
    except Undefined:
        raise InputError("the model's formulas have no value at these data") from None
    return replace(verdict, statement=(*_model(asked), *(verdict.statement or _task(asked))))


def _givens(asked: Question) -> list[Term]:
    names = {statement.name for statement in asked.statements}
    held = (parse_expression(name) for name in asked.data if name.partition("[")[0] in names)
    return list(dict.fromkeys((*asked.given, *held)))


def _model(asked: Question) -> Text:
    lines = [part for statement in asked.statements for part in (*statement.display(), "; ")][:-1]
    return ("Let ", *lines, ". ")


def _task(asked: Question) -> Text:
    if asked.of is None:
        return ("Find the marginal likelihood ", make("call", tuple(_givens(asked)), "p"), ".")
    return ("Find the law of ", conditional(asked.of, *_givens(asked)), ".")


def start(ledger: Ledger, asked: Question, whole: bool = False) -> Joint:
    joint = Joint(Setting(ledger, asked, whole))
    statements = joint.setting.statements + joint.setting.dropped
    unresolved = {statement.name + "[]" for statement in asked.statements} - {s.key for s in statements}
    for statement in statements:
        if loose := sorted(unresolved & statement.needs - joint.scope.values.known.keys()):
            raise Unproved(f'"{statement.text}" refers to entries of {loose[0][:-2]} that were not told apart.')
    return joint


def _law(ledger: Ledger, asked: Question, claimed: Distribution | None) -> Verdict:
    joint = start(ledger, asked)
    scope, target = joint.scope, joint.target
    almost_surely = _almost_surely_proper(joint)
    left = joint.eliminate(keep=[target.value])
    found, doubt = None, None
    if not left and not joint.unevaluated:
        if target.value not in joint.unknown:
            raise InputError("the question asks for an entry of a variable that it also gives")
        with suppress(Unproved), scope.attempt(joint):
            found = named_law(joint, joint.unknown[target.value])
    if found is None:
        doubt = None if almost_surely else _check_proper(ledger, asked, joint)
        found = _kernel(joint, left, target)
    answer = at_data(scope, found, asked)
    if joint.setting.pinned:
        laws = answer.values() if isinstance(answer, dict) else [answer]
        doubts = [vanishing(scope, one) for one in laws if isinstance(one, Kernel)]
        doubts += [possibility.check(joint), possibility.check_dropped(joint)]
        doubt = next(filter(None, (doubt, *doubts)), None)
    generic = [sym(plate.name) for plate in scope.generic]
    subject = conditional(
        data(joint.setting.owner(target.value), *generic) if generic else asked.of or target, *_givens(asked)
    )
    if isinstance(found, Kernel):
        why: Text = ("The density of ", subject, " is of no named family. It is proportional to ", found.terms[0])
        why += explained(scope, found.terms[0])
        why += (" The priors are proper, so its total is finite for almost all data.",) * almost_surely
    else:
        shown = answer if asked.data and isinstance(answer, Distribution) else found
        why = (subject, " ~ ", shown.term(), *explained(scope, shown.term()))
    ranges = [fact for plate in scope.generic for fact in plate.holds(sym(plate.name))]
    conditions = (*scope.conditions, *ranges * isinstance(answer, Distribution))
    if doubt is not None:
        return Verdict("undecided", (*why, " ", *doubt.why), conditions=conditions, answer=answer)
    verdict = Verdict("proved", why, conditions=conditions, answer=answer)
    return verdict if claimed is None else compared(joint.setting, verdict, subject, claimed)


def _almost_surely_proper(joint: Joint) -> bool:
    """Proper priors give a proper posterior for almost all data, but data or an equation may pick an exception."""
    asked, unknown = joint.setting.question, joint.unknown.values()
    continuous = {s.key for s in asked.statements if not s.law.discrete}
    pinned = any({"eq", "member"} & fact.ops and continuous & fact.free for fact in asked.assume)
    return not asked.data and not pinned and all(statement.law.proper for statement in unknown)


def named_law(joint: Joint, statement: Statement) -> Distribution:
    """The law of the last unknown, if it is of a family that has a name."""
    scope = joint.scope
    owner = joint.setting.owner(statement.name)
    if statement.vector and any(entry.value in (statement.name, owner) for entry in joint.aliases):
        raise Unproved("The law of the vector ", statement.variable, " given one of its entries was not derived.")
    if statement.vector and statement.name in joint.sealed:
        law = joint.vector_law(statement)[1]
        if any(statement.key in item.term.free for item in joint.factors + scope.limits):
            raise Unproved("The vector ", statement.variable, " has a law of no known family.")
        return law
    if statement.vector:
        factors = [factor.product() for factor in joint.factors if statement.key in factor.term.free]
        if [limit for limit in scope.limits if statement.key in limit.term.free] != statement.support():
            raise Unproved("The vector ", statement.variable, " has a law of no known family.")
        return simplex.counts_law(scope, statement, times(*factors))
    x, kernel, support = joint.kernel(statement)
    if kernel is None:
        return statement.law
    if statement.law.family in ("Bernoulli", "Categorical") and values_of(support):
        return by_cases(scope, kernel, x, support)
    law = factorise(scope, kernel, x, support, (), statement.law.family)[0]
    if law.family not in FAMILIES:
        raise Unproved(law.term(), " is of no named family.")
    return law


def _check_proper(ledger: Ledger, asked: Question, joint: Joint) -> Unproved | None:
    """Raise `Improper` if the posterior is; otherwise return the doubt that remains, if there is one."""
    kept = list(ledger.findings)
    ledger.findings.clear()
    doubt = None
    try:
        other = start(ledger, asked, whole=True)
        propriety.finish(other)
        joint.scope.conditions += [fact for fact in other.scope.conditions if fact not in joint.scope.conditions]
    except Unproved as failure:
        doubt = failure
    ledger.findings[:] = kept
    if doubt is None:
        ledger.say("The joint density has a finite total, so the posterior is proper.")
    return doubt


def _kernel(joint: Joint, left: list[Statement], target: Term) -> Distribution:
    """The exact kernel, in which the unknowns that have no closed form stay under integrals."""
    for statement in left:
        joint.remove(statement, closed=False)
    statement = joint.unknown[target.value]
    if statement.vector:
        raise Unproved("The vector ", target, " has a law of no known family: ask for one entry of it.")
    x, kernel, support = joint.kernel(statement)
    kernel = kernel or statement.law.density_term(x)
    if statement.law.family in ("Bernoulli", "Categorical"):
        with suppress(Unproved), joint.scope.attempt():
            return by_cases(joint.scope, kernel, x, support)
    if joint.scope.values.known:
        kernel = _flattened(joint.scope, kernel)
    return (DiscreteKernel if support.discrete else Kernel).of(kernel, x, support.low, support.high)


def _flattened(scope: Scope, kernel: Term) -> Term:
    """With no sum of unknowns inside another, which at the data would be written out once for each outer term."""
    for total in list(subterms(kernel, bodies=False)):
        if total.op == "Sum" and any(node.op == "Sum" and scope.moves(node) for node in subterms(total.args[0])):
            with suppress(Unproved):
                kernel = replace_terms(kernel, {total: scope.ledger.evaluate(total, scope.premises())}.get)
    return kernel


def _evidence(ledger: Ledger, asked: Question) -> Verdict:
    joint = start(ledger, asked)
    scope = joint.scope
    propriety.finish(joint)
    parts = []
    for factor in joint.constants + joint.factors:
        product = factor.product()
        if factor.plates and "Integral" not in product.ops:
            with suppress(Unproved):
                product = ledger.evaluate(product, scope.premises(), ("The constant factors multiply out.",))
        parts.append(product)
    value = times(*parts)
    if "Integral" not in value.ops:
        with suppress(Unproved):
            neat = scope.guess((), lambda guess: guess.neat(value))
            scope.equate(value, neat, (), ("Collect the factors:",))
            value = neat
    answer = scope.values.at(scope.meaning(value))
    shown = min(answer, value, key=lambda term: term.size)
    why = (make("call", tuple(_givens(asked)), "p"), " = ", shown, *explained(scope, shown))
    if any(not statement.law.proper for statement in joint.setting.statements):
        why += (" An improper prior has no natural constant, so this rests on the one that its family states.",)
    return Verdict("proved", why, conditions=tuple(scope.conditions), answer=answer)
