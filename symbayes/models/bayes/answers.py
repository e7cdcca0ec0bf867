"""A derived law as the caller gets it: in the model's own names, and at the data."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial

from symbayes.kernel.build import eq
from symbayes.kernel.errors import Unproved
from symbayes.kernel.terms import Term, Text, data, subterms
from symbayes.models.bayes.plates import key
from symbayes.models.bayes.scope import Scope
from symbayes.models.bayes.setting import Question
from symbayes.models.bayes.values import Rows, as_term
from symbayes.models.distributions import Distribution, Vector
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


def compared(scope: Scope, verdict: Verdict, subject: Term, claimed: Distribution) -> Verdict:
    """The verdict on a claim that a derived law has the family and the parameters of another."""
    law, claimed = verdict.answer, claimed.mapped(scope.values.at)
    verdict = replace(verdict, statement=("Then ", subject, " ~ ", claimed.term(), "."))
    if not isinstance(law, Distribution) or law.family != claimed.family or len(_parts(law)) != len(_parts(claimed)):
        return replace(verdict, status="undecided", why=(*verdict.why, " That is of another form than the claim."))
    if scope.extremes or any(fact.universal() is None for fact in scope.assumed):
        raise Unproved("The model's conditions could not be stated for the comparison.")
    facts = [scope.values.at(fact) for fact in verdict.conditions]
    for found, wanted in zip(_parts(law), _parts(claimed), strict=True):
        outcome = None if found is wanted else scope.ledger.decide(eq(found, wanted), facts)
        if isinstance(outcome, Counterexample):
            why = (*verdict.why, " So a parameter is ", found, ", which is not always ", wanted, ".")
            why = why if found.free or wanted.free else (*verdict.why, " The claim has ", wanted, " for ", found, ".")
            return replace(verdict, status="refuted", why=why, witness=outcome.witness, undefined=outcome.undefined)
    return replace(verdict, why=(*verdict.why, " Each parameter equals the one claimed."))


def _parts(law: Distribution) -> list[Term]:
    parts = ((part.size, *part.entries) if isinstance(part, Vector) else (part,) for part in law.terms)
    return [term for terms in parts for term in terms]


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
