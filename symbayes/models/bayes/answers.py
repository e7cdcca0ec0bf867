"""A derived law as the caller gets it: in the model's own names, and at the data."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial

from symbayes.kernel.build import eq, ne
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.terms import ONE, OO, ZERO, Term, Text, data, fresh, num, substitute, subterms, sym
from symbayes.models.bayes.plates import Plate, key, relabel, stems
from symbayes.models.bayes.recognition import values_of
from symbayes.models.bayes.scope import Scope
from symbayes.models.bayes.setting import Question, Setting
from symbayes.models.bayes.values import Rows, as_term
from symbayes.models.distributions import Distribution, Kernel, Support, Vector
from symbayes.questions.counterexample import Counterexample
from symbayes.questions.verdict import Verdict
from symbayes.syntax.text import show

_SHORT = 30  # nodes in a definition that a verdict's one sentence repeats


def at_data(scope: Scope, law: Distribution, asked: Question) -> Distribution | dict[str, Distribution]:
    """For a whole plate with data, each entry's law."""
    values = scope.values
    if asked.data and not scope.generic:
        names = (name for name in _names(scope, law.term()) if name.op == "sym")
        stated = [fact for name in names if (fact := eq(name, values.at(scope.meaning(name)))).size < 8]
        if stated:
            scope.ledger.say("At the data, ", *_listed(stated), ".")
    law = law.mapped(scope.meaning)
    try:
        rows = values.rows(scope.generic) if scope.generic and asked.data else None
    except Unproved:
        rows = None
    if rows is None:
        return law.mapped(values.at)
    column = cache(partial(values.column, rows=rows))

    def entry(row: int, term: Term) -> Term:
        return as_term(column(term)[row])

    return {label: law.mapped(partial(entry, row)) for row, label in enumerate(labels(asked, rows))}


def compared(setting: Setting, verdict: Verdict, subject: Term, claimed: Distribution) -> Verdict:
    """The verdict on a claim that a derived law is another, which is settled by their parameters."""
    scope, law = setting.scope, verdict.answer
    claimed = claimed.mapped(partial(_as_asked, setting))
    verdict = replace(verdict, statement=("Then ", subject, " ~ ", claimed.term(), "."))
    other_form = replace(verdict, status="undecided", why=(*verdict.why, " That is of another form than the claim."))
    if not isinstance(law, Distribution) or law.family != claimed.family:
        return other_form
    place = sym(fresh("j", scope.taken | stems([law.term(), claimed.term()])))
    ours, theirs = _parts(law, place), _parts(claimed, place)
    if len(ours) != len(theirs) or (isinstance(law, Kernel) and ours != theirs):  # a kernel's constant is arbitrary
        return other_form
    if coined := sorted(claimed.term().free & scope.definitions.keys()):
        why: Text = (f" The model does not define {coined[0].removesuffix('[]')}: write it out in the claim.",)
        return replace(verdict, status="undecided", why=(*verdict.why, *why))
    if scope.extremes or any(fact.universal() is None for fact in scope.assumed):
        raise Unproved("The model's conditions could not be stated for the comparison.")
    facts = [scope.values.at(fact) for fact in verdict.conditions]
    vectors = (part for part in law.terms if isinstance(part, Vector) and part.place)
    facts += [fact for vector in vectors for fact in Plate("", ONE, vector.size).holds(place)]
    for found, wanted in zip(ours, theirs, strict=True):
        outcome = None if found is wanted else scope.ledger.decide(eq(found, wanted), facts)
        if isinstance(outcome, Counterexample):
            if identifying := law.identifying():
                try:
                    outcome = scope.ledger.refute(eq(found, wanted), [*facts, *identifying])
                except Unproved:
                    why = (*verdict.why, " The claim has other parameters, which may give the same law.")
                    return replace(verdict, status="undecided", why=why)
            why = (*verdict.why, " So a parameter is ", found, ", which is not always ", wanted, ".")
            why = why if found.free or wanted.free else (*verdict.why, " The claim has ", wanted, " for ", found, ".")
            return replace(verdict, status="refuted", why=why, witness=outcome.witness, undefined=outcome.undefined)
    return replace(verdict, why=(*verdict.why, " Each parameter equals the one claimed."))


def _as_asked(setting: Setting, term: Term) -> Term:
    """A term of the caller's, at the data, and with a plate's own index standing for the entry in question."""
    scope, of = setting.scope, setting.question.of
    if scope.generic and of is not None:
        written = next(s.plates for s in setting.question.statements if s.name == of.value and s.plates)
        plates = zip(written, scope.generic, strict=True)
        term = substitute(term, {own.name: sym(generic.name) for own, generic in plates})
    held = {name.removesuffix("[]") for name in scope.values.known}
    return scope.values.at(relabel(term, {e: alias for e, alias in setting.aliases.items() if alias.value in held}))


def _parts(law: Distribution, place: Term) -> list[Term]:
    """The parameters, with a vector of symbolic length at one place."""
    found: list[Term] = []
    for part in law.terms:
        is_vector = isinstance(part, Vector)
        found += [part.size, *((part.at(place),) if part.place else part.entries)] if is_vector else [part]
    return found


def vanishing(scope: Scope, law: Kernel) -> Unproved | None:
    """Refuse data at which a kernel is zero throughout; otherwise return the doubt about that, if there is one."""
    kernel, (low, high, discrete) = law.terms[0], law.support
    points = values_of(law.support)
    whole = bool(points)
    zeros = any(node.op == "pow" and node.args[0] is ZERO for node in subterms(kernel))
    if zeros and discrete and not points and low.op == "num":
        points = values_of(Support(low, num(low.value + 9), True)) if high is OO else [low, high]
    weights = [scope.values.at(law.kernel_term(point)) for point in points]
    context = scope.context(region=False)
    if kernel is ZERO or (whole and all(context.holds(eq(weight, 0)) for weight in weights)):
        raise InputError("the data have probability 0 in this model")
    if zeros and not any(context.holds(ne(weight, 0)) for weight in weights):
        return Unproved("It was not shown that the data are possible.")
    return None


def labels(asked: Question, rows: Rows) -> list[str]:
    """The entries of the plate that is asked for."""
    name = asked.of.value if asked.of else ""
    return [show(data(name, *row)) for row in zip(*rows.columns.values(), strict=True)]


def explained(scope: Scope, term: Term) -> Text:
    """The end of a sentence about a term: what the names in it stand for."""
    names = _names(scope, term)
    for name in names:
        names += [inner for inner in _names(scope, scope.definitions[key(name)][1]) if inner not in names]
    definitions = [eq(*scope.definitions[key(name)]) for name in names]
    ending: Text = (".",)
    if len(names) > 4 or any(definition.size > _SHORT for definition in definitions):
        ending = (", with the names that the derivation defines.",)
    elif names:
        ending = (", where ", *_listed(definitions), ".")
    extremes = (text for name, text in scope.extremes.items() if name in scope.meaning(term).free)
    return (*ending, *(part for text in extremes for part in (" Here ", *text, ".")))


def _names(scope: Scope, term: Term) -> list[Term]:
    found = (key(node) for node in subterms(term) if node.op in ("sym", "data"))
    return [scope.definitions[own][0] for own in dict.fromkeys(found) if own in scope.definitions]


def _listed(terms: list[Term]) -> Text:
    links = [", "] * (len(terms) - 2) + [" and "] * (len(terms) > 1) + [""]
    return tuple(part for pair in zip(terms, links, strict=True) for part in pair if part)
