"""What a name or a call in a step may stand for: the document's definitions first, then the standard ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symbayes.kernel.terms import MINUS_OO, ONE, OO, TWO, ZERO, Term, apply, bind, data, make, substitute, subterms, sym
from symbayes.notes import conventions, densities, probability
from symbayes.notes.knowledge import Definition, is_attached, key_of
from symbayes.notes.links import Link
from symbayes.notes.statements import Statement
from symbayes.syntax.tex.calls import UNSTATED, call, head_of, rewrite, separators_of
from symbayes.syntax.tex.names import letter_of


class Meaning(NamedTuple):
    value: Term | None  # None for a definition that could not be read
    source: Statement | None = None
    words: str = ""  # for a standard meaning
    doubt: str = ""  # why this may not be what the author meant
    weak: bool = False  # worth using only if the name is on one side of the step alone


class Meanings:
    """The meanings in force at one step. With `variables`, the step is a proportionality in those."""

    def __init__(self, link: Link, variables: Sequence[Term] = ()) -> None:
        self.knowledge, self.at, self.subject = link.knowledge, link.statement, link.subject
        self.time_left = link.time_left
        self.proportional = bool(variables)
        self.variables = variables or (link.variables[0] if link.has_head else ())
        self._running = {*variables, *link.arguments}  # variables, whose earlier values were only special cases
        self._known: dict[Term, list[Meaning]] = {}

    def of(self, node: Term) -> list[Meaning]:
        if node not in self._known:
            found: list[Meaning] = []
            if node.op in ("Sum", "Product", "Integral"):
                found += self._ranges(node) if UNSTATED in node.args[1:] else ()
            elif node.op in ("sym", "data", "call", "Derivative") and not (
                self.proportional and node in self.variables
            ):
                found += (meaning for meaning in self._defined(node) if not self._is_inverted(node, meaning))
                found += self._standard(node, bool(found))
            self._known[node] = list({meaning.value: meaning for meaning in found[::-1]}.values())[::-1]
        return self._known[node]

    def _is_inverted(self, node: Term, meaning: Meaning) -> bool:
        """Whether a later definition turns this one round, as `m = n/2` does `n = m + k`. Only the later is used."""
        if node.op != "sym" or meaning.value is None or meaning.source is None:
            return False
        others = (other for part in subterms(meaning.value) if part.op == "sym" for other in self._defined(part))
        return any(
            other.value
            and other.source
            and not other.weak
            and node.value in other.value.free
            and (meaning.weak or other.source.position > meaning.source.position)
            for other in others
        )

    def depends_on(self, node: Term, names: frozenset[str], depth: int = 0) -> bool:
        """Whether a symbol's definition hides one of `names`."""
        if node.op not in ("sym", "data") or key_of(node) in names or depth > 6:
            return False
        values = [meaning.value for meaning in self.of(node)[:1] if meaning.value is not None and not meaning.weak]
        return any(
            v.free & names or any(self.depends_on(part, names, depth + 1) for part in subterms(v)) for v in values
        )

    def _defined(self, node: Term) -> Iterator[Meaning]:
        at = self.at
        before, after = (self._matching(node, items) for items in self.knowledge.definitions.around(key_of(node), at))
        if node is self.subject:
            after = []
        before, after = ([item for item in items if self._reaches(node, *item)] for items in (before, after))
        attached = [item for item in after if is_attached(item[0], at) and not item[1].weak]
        later = [item for item in after if item[0].passage != at.passage and not item[1].weak]
        if before:
            local = before[0][0].section == at.section and not before[0][1].weak
            later = [] if local else [item for item in later if item[0].section == at.section]
        nearest = _first(before, 3 if node.op == "call" else 1)
        if nearest and nearest[0][1].weak:
            nearest += _first([item for item in before if not item[1].weak], 1)
        nearest = [item for item in nearest if item[0].section == nearest[0][0].section]
        ordered = [*_first(attached, 1), *nearest, *_first(later, 1)]
        for source, definition in sorted(ordered, key=lambda item: item[0].section != at.section):
            value = definition.value
            far = (
                value is not None
                and not value.free
                and abs(source.paragraph - at.paragraph) > 0
                and not is_attached(source, at)
            )
            foreign = source.section != at.section or (value is not None and "call" in value.ops)
            doubt = f"{{}} may no longer mean what line {source.place.line} says"
            sure = node.op != "call" and source.section == at.section and not far and not definition.weak
            yield Meaning(
                value, source, "", "" if sure else doubt, definition.weak or (node.op == "sym" and (far or foreign))
            )

    def _reaches(self, node: Term, source: Statement, definition: Definition) -> bool:
        """Whether a definition is from another chain, and was not made for a special case that is over."""
        if source.head is self.at.head or self.knowledge.is_other_case(source, self.at):
            return False
        if source.paragraph == self.at.paragraph and not (definition.weak and node in self._running):
            return True
        return node not in self._running and source not in self.knowledge.special

    def _matching(self, node: Term, items: list[tuple[Statement, Definition]]) -> list[tuple[Statement, Definition]]:
        items = [item for item in items if self.proportional or not item[1].proportional]
        exact = [item for item in items if item[1].name is node]
        if exact or node.op in ("sym", "Derivative"):
            return exact
        found = []
        for source, definition in items:
            value = definition.value and self._instance(definition.name, definition.value, node)
            if value is not None:
                found.append((source, definition._replace(value=value)))
        return found

    def _instance(self, pattern: Term, value: Term, node: Term) -> Term | None:
        """The value of f(2), from the definition of f(x)."""
        if pattern.op != node.op or len(pattern.args) != len(node.args):
            return None
        if probability.is_moment(node) and any(arg.op not in ("sym", "data") for arg in pattern.args + node.args):
            return None
        values: dict[str, Term] = {}
        density = probability.is_density(node) or "|" in separators_of(node)
        for separator, formal, actual in zip(
            ["", *separators_of(node), *[""] * 9], pattern.args, node.args, strict=False
        ):
            if formal.op == "pow" and formal.args[1] is TWO and formal is not actual:
                squared = actual.op == "pow" and actual.args[1] is TWO
                formal, actual = formal.args[0], actual.args[0] if squared else apply("sqrt", actual)
            if formal is actual:
                continue
            if formal.op == actual.op == "data" and formal.value == actual.value:
                formal, actual = formal.args[-1], actual.args[-1]
            elif (
                density
                and separator != "="
                and not (actual.op == "sym" and letter_of(actual.value) == letter_of(str(formal.value)))
            ):
                return None
            if formal.op != "sym" or {formal.value, formal.value + "[]"}.isdisjoint(value.free):
                return None
            if values.setdefault(formal.value, actual) is not actual:
                return None
        if any(self.depends_on(part, frozenset(values)) for part in subterms(value) if part.op == "sym"):
            return None
        vectors = {name: actual for name, actual in values.items() if name + "[]" in value.free}
        if any(actual.op != "sym" for actual in vectors.values()):
            return None
        return renamed_data(substitute(value, values), {name: actual.value for name, actual in vectors.items()})

    def _standard(self, node: Term, defined: bool) -> Iterator[Meaning]:
        if node.op == "sym" and not defined and node.value.endswith("bar"):
            entries = node.value.removesuffix("bar")
            for low, high in self._range_of([entries + "[]"]):
                mean = bind("Sum", "i", data(entries, sym("i")), low, high) / (high if low is ONE else high - low + 1)
                yield Meaning(mean, None, f"{node.value} as the mean of {entries}")
        if node.op != "call":
            return
        doubt = "{} may be parametrised in another way"
        if densities.family_of(node):
            points = [point] if (point := densities.point_of(node)) else self.variables[:1]
            if not point and head_of(node).startswith("Bet") and len(node.args) == 2:
                yield Meaning(apply("beta", *node.args), None, "Beta(a, b) as the beta function", doubt)
            for law in densities.laws(node, self.knowledge.variances):
                yield from (Meaning(law.density(x), None, law.words, doubt) for x in points)
        elif probability.is_moment(node):
            yield from self._moments(node, doubt)
        elif head_of(node).startswith("f_") and len(node.args) == 1:
            for law in self._laws_of(sym(head_of(node)[2:])):
                yield Meaning(law.density(node.args[0]), None, law.words, doubt)
        elif head_of(node) == "#^T " and node.args[0].op == "sym" and not defined:
            for low, high in self._range_of([node.args[0].value + "[]"]):
                yield Meaning(
                    bind("Sum", "i", data(node.args[0].value, sym("i")) ** 2, low, high), None, "a sum of squares"
                )
        elif probability.is_density(node) and self.proportional and separators_of(node) == ["|"]:
            parts = call(head_of(node), node.args[::-1], ["|"]), call(head_of(node), node.args[:1])
            if node.args[0] in self.variables and all(any(self._defined(part)) for part in parts):
                yield Meaning(parts[0] * parts[1], None, "Bayes' rule", "{} may rest on other definitions")

    def _moments(self, node: Term, doubt: str) -> Iterator[Meaning]:
        if head_of(node) in ("E", "Var") and len(node.args) == 1:
            variable, order = node.args[0].args if node.args[0].op == "pow" else (node.args[0], ONE)
            if order.op == "num" and order.value in (1, 2, 3, 4) and (head_of(node) == "E" or order is ONE):
                for law in self._laws_of(variable):
                    moment = law.distribution.moment_term
                    if not law.shift:
                        value = moment(order) if head_of(node) == "E" else moment(2) - moment(1) ** 2
                        yield Meaning(value, None, f"the moments of {law.words}", doubt)
            if order is TWO and head_of(node) == "E" and any(self._defined(variance := call("Var", [variable]))):
                yield Meaning(variance + call("E", [variable]) ** 2, None, "the definition of a variance", doubt)
        if means := probability.by_means(node):
            yield Meaning(means, None, "the definition of a variance", "{} may rest on independence")

    def _laws_of(self, variable: Term) -> list[densities.Law]:
        found = self.knowledge.laws.in_force([key_of(variable)], self.at) if variable.op == "sym" else []
        calls = [law for source, law in found if source.passage == found[0][0].passage and _is_unconditional(source)]
        known = [law for law in calls if densities.family_of(law) and not densities.point_of(law)]
        return [law for term in known for law in densities.laws(term, self.knowledge.variances)]

    def _range_of(self, names: Sequence[str]) -> list[tuple[Term, ...]]:
        """The bounds of the nearest sum over one of these data, or with this index."""
        for name in names:
            for side in self.at.sides:
                for node in subterms(side.readings[0]) if side.readings else ():
                    if node.op in ("Sum", "Product") and UNSTATED not in node.args and name in {*node.free, node.value}:
                        return [node.args[1:]]
            before, after = self.knowledge.ranges.around(name, self.at)
            for _, ends in [*before, *after][:1]:
                return [ends]
        return []

    def _ranges(self, node: Term) -> Iterator[Meaning]:
        body, index = node.args[0], node.value
        doubt = "the range of {} is not stated"
        if node.op == "Integral":
            yield Meaning(make(node.op, (body, *_support(node)), index), None, "the usual range of integration", doubt)
            return
        entries = [key_of(part) for part in subterms(body) if part.op == "data" and index in part.free]
        selects = all(part.op == "data" or sym(index) not in part.args for part in subterms(body)) and body.op != "sym"
        known = self._range_of([*entries, index]) if selects else []
        low, high = known[0] if known else (ONE, sym("n" if selects and entries else f"N_{index}"))
        ends = (low if node.args[1] is UNSTATED else node.args[1]), (high if node.args[2] is UNSTATED else node.args[2])
        yield Meaning(make(node.op, (body, *ends), index), None, "", "" if known else doubt)


def _support(integral: Term) -> tuple[Term, Term]:
    body, x = integral.args[0], sym(integral.value)
    if "call" in body.ops:
        return sym(f"{x.value}_min"), sym(f"{x.value}_max")
    needs = conventions.needed([body])
    if apply("lt", x, ONE) in needs:
        return ZERO, ONE
    squares = any(part.op == "pow" and part.args[1] is TWO and x.value in part.free for part in subterms(body))
    return MINUS_OO if squares and apply("lt", ZERO, x) not in needs else ZERO, OO


def renamed_data(term: Term, names: dict[str, str]) -> Term:
    def rename(node: Term) -> Term | None:
        return data(names[node.value], *node.args) if node.op == "data" and node.value in names else None

    return rewrite(term, rename) if names else term


def _first(items: list[tuple[Statement, Definition]], count: int) -> list[tuple[Statement, Definition]]:
    """The definitions from the first few statements."""
    sources = list(dict.fromkeys(source for source, _ in items))[:count]
    return [item for item in items if item[0] in sources]


def _is_unconditional(law: Statement) -> bool:
    return all(token.text not in ("|", r"\mid") for token in law.sides[0].tokens)
