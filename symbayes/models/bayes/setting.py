"""A question about a model: which variables are observed, which are unknown, and under what conditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from symbayes.kernel.build import eq, integer, le, lt, minus, ne, plus, times
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.facts import quantified
from symbayes.kernel.signs.sets import NULL
from symbayes.kernel.terms import ONE, ZERO, Term, data, fresh, num, substitute, subterms, sym
from symbayes.models.bayes import sizes
from symbayes.models.bayes.plates import Plate, Plated, key, relabel, separate, stems
from symbayes.models.bayes.scope import Contradicted, Scope
from symbayes.models.bayes.statements import Statement, apart_from, blaming
from symbayes.models.bayes.values import Values, exact
from symbayes.models.distributions import Dirichlet, Vector
from symbayes.models.distributions.base import certainly_false
from symbayes.models.distributions.vectors import OverCategories, VectorValued
from symbayes.questions.ledger import Ledger
from symbayes.syntax.parse import parse_expression
from symbayes.syntax.text import show


class Question(NamedTuple):
    statements: Sequence[Statement]
    assume: tuple[Term, ...]
    of: Term | None
    given: tuple[Term, ...]
    data: Mapping[str, Any]
    written_out: bool = False  # whether plates were unrolled, so that the data go straight into the densities


class BadData(InputError):
    """Data that the model does not allow. `rows` are the subscripts of the entry at fault."""

    def __init__(self, message: str, rows: tuple[int, ...]) -> None:
        super().__init__(message)
        self.rows = rows


class Setting:
    """The statements that matter to a question, and a scope that holds their conditions.

    With `whole`, the target is an unknown like any other, so that what remains is the density's total mass.
    With `parts`, what shares no unknown with the target is kept too.
    """

    def __init__(self, ledger: Ledger, question: Question, whole: bool = False, parts: bool = False) -> None:
        self.question = question
        everything = [term for s in question.statements for term in (s.variable, *s.inputs)]
        named = [*question.assume, *question.given, *(parse_expression(name) for name in question.data if "[" in name)]
        named += [question.of] if question.of else []
        statements = apart_from(question.statements, {name for term in named for name in term.free}, stems(named))
        taken = stems([*everything, *named]) | {p.name for s in statements for p in s.plates}
        values = Values({name: value for name, value in question.data.items() if "[" not in name}, ledger.tick)
        self.scope = Scope(ledger, values, taken)
        if not question.written_out:
            _check_names(values, [*everything, *question.assume], question.statements)
        sizes.fit(question.statements, values)
        self.statements = [self._with_lengths(statement) for statement in statements]
        sizes.fit_totals(self.statements, values)
        self.aliases: dict[Term, Term] = {}  # an entry that the question singles out, and its own symbol
        self.observed: set[str] = set()  # the names of statements and of aliases
        self.dropped: list[Statement] = []
        self._inside: tuple[Term, ...] = ()  # that the target lies in the plate from which it was split off
        self._split_off_target()
        self._name_entries()
        self._observe()
        self.target = None if question.of is None else self._target(question.of)
        own = {
            entry: alias
            for entry, alias in self.aliases.items()
            if entry in self.entries or entry.value in self.observed
        }
        self.statements = [statement.changed(partial(relabel, aliases=own)) for statement in self.statements]
        self._prune()
        if self.target is not None and not parts:
            self._keep_connected(self.target)
        left_out = self._target_keys() if self.target and self.owner(self.target.value) in self.observed else set()
        if whole:
            self.target = None
            self._prune()
        self.unknown = [statement for statement in self.statements if statement.name not in self.observed]
        self.scope.moving = {statement.key for statement in self.unknown} | self._target_keys() | left_out
        self._assume()

    def _with_lengths(self, statement: Statement) -> Statement:
        law = statement.law
        if not isinstance(law, OverCategories) or not law.vector.place:
            return statement
        size = self.scope.values.at(law.vector.size)
        if size.op == "num" and (type(size.value) is not int or not 2 <= size.value <= 1000):
            raise InputError(f'in "{statement.text}": a vector has from 2 to 1,000 entries, not {show(size)}')
        return statement._replace(law=law.mapped(lambda term: size if term is law.vector.size else term))

    # Names

    def symbol_for(self, entry: Term) -> Term:
        parts = (show(index) if show(index).isalnum() else "new" for index in entry.args)
        return sym(self.scope.fresh("_".join((entry.value, *parts))))

    def _alias(self, entry: Term) -> Term:
        if entry not in self.aliases:
            self.aliases[entry] = self.symbol_for(entry)
        return self.aliases[entry]

    def _split_off_target(self) -> None:
        """If an entry of a plate is asked for given the others, give it a statement of its own."""
        of = self.question.of
        for place, statement in enumerate(self.statements):
            if of is None or statement.name != of.value or len(of.args) != 1 or len(statement.plates) != 1:
                continue
            ((name, low, high),) = statement.plates
            plated = {other.key for other in self.statements if other.plates}
            alone = plated.isdisjoint(statement.needs) and all(statement.key not in s.needs for s in self.statements)
            index = of.args[0]
            inner = index not in (low, high)
            shared = sum(other.name == statement.name for other in self.statements) > 1
            inside = statement.plates[0].holds(index) * inner
            outside = any(certainly_false(self.scope.context(), fact) for fact in inside)
            if inner and (shared or outside or statement.key in self.scope.values.known or name in index.free):
                continue
            if alone and sym(of.value) in self.question.given:
                before, after = Plate(name, low, minus(index, 1)), Plate(name, plus(index, 1), high)
                rest = (before, after) if inner else (after,) if index is low else (before,)
                self._inside = inside
                law = statement.law.mapped(partial(substitute, values={name: index}))
                self.statements[place : place + 1] = (
                    *(statement._replace(plates=(plate,)) for plate in rest),
                    Statement(of, law, (), statement.text),
                )
                return

    def _name_entries(self) -> None:
        """Make a statement about one entry, such as x[n+1], a statement about a symbol."""
        self.entries = {s.variable: s for s in self.statements if s.variable.op == "data" and not s.plates}
        for place, statement in enumerate(self.statements):
            if statement.variable in self.entries:
                self.statements[place] = statement._replace(variable=self._alias(statement.variable))
        self.by_name = {statement.name: statement for statement in self.statements}

    def _variable(self, name: Term, role: str) -> Term:
        """The symbol for a variable or one of its entries."""
        if name in self.aliases or (name.op == "sym" and name.value in self.by_name):
            return self.aliases.get(name, name)
        statement = self.by_name.get(name.value) if name.op == "data" else None
        head = next((e for e in self.entries if e.value == name.value and e.args == name.args[:-1]), None)
        if head is not None and self.entries[head].vector:
            return self._alias(data(self.aliases[head].value, name.args[-1]))
        if statement is None:
            known = ", ".join(dict.fromkeys(s.name for s in self.question.statements))
            raise InputError(f"{role} {show(name)}, which is not a variable of the model: those are {known}")
        if len(name.args) not in (len(statement.plates), len(statement.plates) + bool(statement.vector)):
            raise InputError(f"{role} {show(name)}, but the model has {show(statement.variable)}")
        return self._alias(name)

    def _observe(self) -> None:
        """A variable is observed if it is given, or if the data hold it."""
        question, known = self.question, self.scope.values.known
        plain = {name.removesuffix("[]") for name in known}
        loose = {parse_expression(name): value for name, value in question.data.items() if "[" in name}
        for name in (*question.given, *loose, *(sym(name) for name in sorted(plain & self.by_name.keys()))):
            family = [e for e in self.entries if name.op == "sym" and e.value == name.value not in self.by_name]
            for entry in family or [name]:
                if not (family and entry is question.of):
                    self.observed.add(self._variable(entry, "the question gives").value)
        for entry, statement in self.entries.items():
            if key(entry) in known and entry.value not in self.by_name and entry is not question.of:
                self.observed.add(self.aliases[entry].value)
                with blaming(statement.text):
                    self.scope.values.learn(self.aliases[entry].value, self.scope.values.part(entry))
        for entry, value in loose.items():
            if entry not in self.aliases:
                raise InputError(f"the data give {show(entry)}, a part of a vector: give the whole vector")
            self.scope.values.learn(self.aliases[entry].value, exact(value))
        for entry, alias in self.aliases.items():
            if entry not in self.entries and entry.value in self.observed:
                raise InputError(f"the question gives both {entry.value} and {show(entry)}")
            if alias.value in self.observed and {alias.value, alias.value + "[]"}.isdisjoint(known):
                vector = entry in self.entries and self.entries[entry].vector
                place = (sym(fresh("j", entry.free)),) if vector else ()
                name = data(alias.value, *place) if place else alias
                self.scope.definitions[key(name)] = name, data(entry.value, *entry.args, *place)
                self.scope.homes[key(name)] = ()

    def _target(self, of: Term) -> Term:
        statement = self.by_name.get(of.value) if of.op == "sym" else None
        if statement is not None and statement.plates and statement.name not in self.observed:
            indices = {p.name: sym(self.scope.fresh(fresh("k", self.scope.taken))) for p in statement.plates}
            self.scope.generic = tuple(
                Plate(indices[name].value, *(substitute(end, indices) for end in ends))
                for name, *ends in statement.plates
            )
            self.scope.facts += [fact for plate in self.scope.generic for fact in plate.holds(sym(plate.name))]
            of = substitute(statement.variable, indices)
        target = self._variable(of, "the question asks for")
        if target.value in self.observed:
            raise InputError(f"{show(of)} is both asked for and given")
        return target

    def owner(self, name: str) -> str:
        """The statement that a name, or the alias of an entry, belongs to."""
        owners = (
            entry.value for entry, alias in self.aliases.items() if alias.value == name and name not in self.by_name
        )
        return str(next(owners, name))

    def _target_keys(self) -> set[str]:
        return set() if self.target is None else {self.target.value, self.target.value + "[]"}

    # What matters

    def _parents(self, statement: Statement) -> set[str]:
        return {self.owner(name.removesuffix("[]")) for name in statement.needs}

    def _prune(self) -> None:
        """Leave out each proper variable that nothing observed or asked for depends on: it integrates to 1."""
        needed = {self.owner(name) for name in self.observed | {self.target.value if self.target else ""}}
        needed |= {statement.name for statement in self.statements if not statement.law.proper}
        new = needed
        while new:  # once plates are written out, a parent may come after its child
            new = {name for s in self.statements if s.name in new for name in self._parents(s)} - needed
            needed = needed | new
        self.statements = [statement for statement in self.statements if statement.name in needed]

    def _keep_connected(self, target: Term) -> None:
        """Leave out what shares no unknown with the target or with an improper law: it is a constant factor."""
        hidden = {s.name for s in self.statements if s.name not in self.observed} | {self.owner(target.value)}
        links = [({s.name} | self._parents(s)) & hidden for s in self.statements]
        reached = {self.owner(target.value)} | {s.name for s in self.statements if not s.law.proper} & hidden
        while grown := {name for link in links if link & reached for name in link} - reached:
            reached |= grown
        self.dropped = [s for s, link in zip(self.statements, links, strict=True) if link and not link & reached]
        self.statements = [statement for statement in self.statements if statement not in self.dropped]

    # Conditions

    @contextmanager
    def blaming(self, statement: Statement | None) -> Iterator[None]:
        try:
            yield
        except Contradicted as failure:
            raise _complaint(statement, failure.fact, failure.indices, self.scope) from None

    def _assume(self) -> None:
        scope = self.scope
        random = {statement.key for statement in self.by_name.values()} | {a.value for a in self.aliases.values()}
        hidden = {name for name in random if name.removesuffix("[]") not in self.observed}
        stated = [relabel(fact, self.aliases) for fact in self.question.assume]
        if not all(hidden.isdisjoint(fact.free) for fact in self._inside):
            raise Unproved("The place of the entry in question is itself unknown.")
        for fact in (*stated, *self._inside):
            if hidden.isdisjoint(fact.free):
                with self.blaming(None):
                    scope.assume(Plated(fact))
        supports: list[Term] = []
        for statement in self.statements:
            with self.blaming(statement):
                self._assume_ranges(statement)
                self._assume_requirements(statement, supports)
                self._assume_support(statement, supports)
        for statement in self.dropped:
            with self.blaming(statement):
                self._check_support(statement, hidden)
                if any(key(entry) in statement.needs for entry in self.entries):
                    self._assume_ranges(statement)  # or it may refer to an entry that has a statement of its own
        with self.blaming(None):
            for entry in self.aliases:
                self._assume_entry(entry)
        for fact in stated:
            if scope.moves(fact) and not scope.context().assume(*supports).holds(fact):
                raise InputError(f"the assumption {show(fact)} restricts an unknown: give it a prior with that support")
            if fact.op == "eq" and not scope.moves(fact) and any(key(side) in hidden for side in fact.args):
                raise InputError(f"the assumption {show(fact)} fixes a variable that is not given: put it in the data")
        if scope.context(region=False).contradictory():
            raise InputError(f"the conditions contradict each other: {', '.join(map(show, scope.conditions))}")

    def _assume_ranges(self, statement: Statement) -> None:
        scope = self.scope
        for depth, plate in enumerate(statement.plates):
            outer = statement.plates[:depth]
            if scope.moves(plate.low) or scope.moves(plate.high):
                raise Unproved("The range of ", sym(plate.name), " is itself unknown.")
            for end in plate[1:]:
                scope.assume(Plated(integer(end), outer))
            filled = le(plate.low, plate.high)
            if not scope.shows(filled, outer) and not scope.shows(le(minus(plate.low, 1), plate.high), outer):
                scope.assume(Plated(filled, outer))
        for entry, plates in sizes.indexed(statement):
            if entry.value != statement.name and entry.value in self.by_name:
                if any(map(scope.moves, entry.args)):
                    raise Unproved("The subscript in ", entry, " is itself unknown.")
                for fact in self._in_range(entry):
                    scope.assume(Plated(fact, plates))

    def _in_range(self, entry: Term) -> list[Term]:
        owner = self.by_name[entry.value]
        at = {plate.name: index for plate, index in zip(owner.plates, entry.args, strict=False)}
        ranges = [Plate("", *(substitute(end, at) for end in plate[1:])) for plate in owner.plates]
        ranges += [Plate("", ONE, owner.vector.size)] if owner.vector else []
        return [fact for plate, index in zip(ranges, entry.args, strict=False) for fact in plate.holds(index)]

    def _assume_entry(self, entry: Term) -> None:
        """An entry of a plate lies in its range. One with a statement of its own lies outside, and is no other's."""
        if entry not in self.entries:
            if any(map(self.scope.moves, entry.args)):
                raise Unproved("The subscript in ", entry, " is itself unknown.")
            try:
                for fact in self._in_range(entry):
                    self.scope.assume(Plated(fact))
            except Contradicted:
                raise InputError(f'{show(entry)} is outside the range of "{self.by_name[entry.value].text}"') from None
            return
        context, has_plate = self.scope.context(region=False), any(s.name == entry.value for s in self.statements)
        if has_plate and not any(f.op == "le" and context.holds(lt(*f.args[::-1])) for f in self._in_range(entry)):
            raise InputError(f'{show(entry)} may already have a law, in "{self.by_name[entry.value].text}"')
        for other in self.entries if entry.free != {key(entry)} else ():
            if other is not entry and other.value == entry.value and not distinct(self.scope, entry.args, other.args):
                raise InputError(f"{show(entry)} and {show(other)} may be one entry")

    def _assume_requirements(self, statement: Statement, supports: list[Term]) -> None:
        """What a family asks of its parameters is assumed. Of an unknown it must follow from that unknown's support."""
        scope, law = self.scope, statement.law
        for need in law.requirements():
            if need.op == "eq" and isinstance(law, OverCategories) and self._is_on_simplex(law.vector):
                continue
            context = scope.context(statement.plates, region=False).assume(*supports * scope.moves(need))
            if context.holds(need):
                continue
            if need.op in ("lt", "le") and ZERO in need.args[:1]:
                for factor in _positive_factors(need.args[1], scope, context, need.op == "lt"):
                    scope.assume(Plated(lt(0, factor), statement.plates))
            if not scope.moves(need):
                scope.assume(Plated(need, statement.plates))
            elif not scope.context(statement.plates, region=False).assume(*supports).holds(need):
                raise Unproved(f'"{statement.text}" needs ', need, ", which the priors were not shown to ensure.")

    def _is_on_simplex(self, vector: Vector) -> bool:
        """Whether a vector is the whole of a Dirichlet variable."""
        first = vector.entries[0]
        source = self.by_name.get(first.value) if first.op == "data" else None
        if source is None or not isinstance(source.law, Dirichlet):
            return False
        whole = Vector.named(source.name, source.law.vector.size, *first.args[:-1])
        if vector.place and whole.place:
            return vector.size is whole.size and vector.at(sym("#")) is whole.at(sym("#"))
        return vector == whole

    def _assume_support(self, statement: Statement, supports: list[Term]) -> None:
        scope, observed = self.scope, statement.name in self.observed
        for fact in statement.support(closed=statement.key in scope.values.known):
            supports.append(fact.universal() or eq(0, 0))
            if not scope.moves(fact.term):
                scope.assume(fact)
            else:
                scope.limits.append(fact)
        if statement.vector and isinstance(statement.law, VectorValued) and observed:
            total = Plated(eq(statement.vector.total(), statement.law.total()), statement.plates)
            if scope.moves(total.term):
                raise Unproved("The total of ", statement.variable, " is itself unknown.")
            scope.assume(total)

    @property
    def pinned(self) -> bool:
        """Whether data or an equation fix some value, which may then be an impossible one."""
        return bool(self.question.data) or any("eq" in fact.ops for fact in self.question.assume)

    def check_possible(self, factor: Plated) -> None:
        """Refuse data that make a constant factor zero, as a success does at a chance of 0."""
        scope = self.scope
        if not self.pinned or not any(statement.law.discrete for statement in self.by_name.values()):
            return
        context = scope.context(factor.plates, region=False)
        powers = separate(factor.term, lambda part: part.op == "pow" and bool(context.sign(part.args[0]) & NULL))[0]
        if powers is not ONE and isinstance(rows := scope.at_data(Plated(ne(powers, 0), factor.plates)), dict):
            raise BadData(f"the data have probability 0: {show(scope.meaning(powers))} is 0", tuple(rows.values()))
        if powers is not ONE and not factor.plates and context.holds(eq(powers, 0)):
            raise BadData(f"the given values have probability 0: {show(scope.meaning(powers))} is 0", ())

    def _check_support(self, statement: Statement, hidden: set[str]) -> None:
        for fact in statement.support(closed=True):
            if hidden.isdisjoint(fact.term.free) and isinstance(rows := self.scope.at_data(fact), dict):
                raise Contradicted(fact.term, rows)


def _check_names(values: Values, terms: Sequence[Term], statements: Sequence[Statement]) -> None:
    """Each name in the data is one of the model's, and is a list just if the model gives it subscripts."""
    used = {name for term in terms for name in term.free} - {p.name for s in statements for p in s.plates}
    used = used - {s.name for s in statements if s.vector} | {s.key for s in statements}
    for name in sorted(values.known.keys() - used):
        plain = name.removesuffix("[]")
        if used.isdisjoint((plain, plain + "[]")):
            raise InputError(f"the data hold {plain}, which the model does not mention")
        raise InputError(f"the data for {plain} must be {'a list' if name == plain else 'one number'}")


def distinct(scope: Scope, first: Sequence[Term], second: Sequence[Term]) -> bool:
    """Whether two lists of subscripts certainly differ."""
    return any(a is not b and scope.shows(ne(a, b)) for a, b in zip(first, second, strict=False))


def _positive_factors(term: Term, scope: Scope, context: Context, strict: bool) -> list[Term]:
    """The known factors that must be positive for a parameter to be so: each radicand, and the rest together."""
    if not strict and not scope.moves(term):
        return []
    factors = [term]
    while compound := [factor for factor in factors if factor.op in ("mul", "div")]:
        factors = [part for factor in factors for part in (factor.args if factor in compound else (factor,))]
    radicands = [factor.args[0] for factor in factors if factor.op == "sqrt"]
    found = [part for radicand in radicands for part in _positive_factors(radicand, scope, context, strict)]
    doubtful = [f for f in factors if f.op != "sqrt" and not scope.moves(f) and not context.holds(lt(0, f))]
    return found + [times(*doubtful)] * bool(doubtful)


def _complaint(statement: Statement | None, fact: Term, indices: dict[str, int], scope: Scope) -> BadData:
    values = scope.values
    fact = substitute(scope.meaning(quantified(fact)[1]), {name: num(index) for name, index in indices.items()})
    named = [node for node in subterms(fact, bodies=False) if node.op in ("sym", "data") and key(node) in values.known]
    found = " and ".join(f"{show(node)} = {show(values.at(node))}" for node in named[:6])
    source = f'"{statement.text}"' if statement else "the question"
    return BadData(f"{source} needs {show(fact)}" + f", but {found}" * bool(found), tuple(indices.values()))
