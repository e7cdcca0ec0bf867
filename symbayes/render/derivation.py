"""A theorem's proof as a textbook prints it: aligned lines with their reasons, and a few words around them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symbayes.kernel.build import eq, le, minus, opposite, plus
from symbayes.kernel.terms import RELATIONS, Term, bind, body_at, data, make, sym
from symbayes.kernel.theorem import Theorem
from symbayes.render.abbreviations import Definition, partial_sums, unused
from symbayes.render.document import Block, Formula, Inline, Paragraph, Steps, Strong
from symbayes.render.lines import Typesetter
from symbayes.render.moves import ALGEBRA, Move, backwards, moves, side
from symbayes.render.polish import solved
from symbayes.render.prose import conditions, lines_of, listed, opened, paragraphs

_STRUCTURED = frozenset({"induct", "split", "cases", "roots", "absurd", "conjunction", "every", "have"})
_TURNED = {"lt": "gt", "le": "ge"}
LONG = 30  # nodes in a side that an induction should name, and not repeat


class Derivation:
    """Writes the proofs of one verdict. `written` are its author's own terms, and `given` its stated conditions."""

    def __init__(self, written: Sequence[Term], given: Sequence[Term], detail: bool) -> None:
        self.written, self.given, self.detail = [*written, *given], given, detail
        self.type = Typesetter(self.written, detail)
        self.evaluated: set[Term] = set()  # terms that have a proof of their own, which a refutation need not repeat
        self._shown: set[Term] = set()
        self._hypothesis = ""  # a reason for the next step that the kernel decides

    def short(self, word: Inline) -> Inline:
        return self.type.short(word) if isinstance(word, Term) else word

    def say(self, *words: Inline) -> Iterator[Block]:
        return paragraphs(map(self.short, words))

    def define(self, definitions: Sequence[Definition], *opening: Inline) -> list[Inline]:
        """The sentence that brings in each name that is new. Later lines use the names."""
        equations = []
        for name, meaning in definitions:
            if self.type.short(meaning) is not name:
                equations.append([eq(name, self.type.short(meaning))])
                self.type.definitions.append((name, meaning))
                self.written.append(name)
        return [*(opening or ["Write"]), " ", *listed(equations), "."] if equations else []

    def proof(self, theorem: Theorem) -> Iterator[Block]:
        match theorem.rule, theorem.inputs:
            case "refute", (_, _, *steps):
                for step in steps:
                    yield from self._evaluation(step)
            case "split" | "cases", _:
                yield from self._cases(theorem)
            case "have", (lemma, proof):
                yield from self._lemma(lemma, proof)
            case "conjunction", parts:
                for place, part in enumerate(parts):
                    yield from opened(["Also,"] * bool(place), self.proof(part))
            case "every", (_, _, proof):
                yield from self.proof(proof)
            case "absurd", _:
                yield Paragraph("The assumptions contradict each other, so this case cannot occur.")
            case "roots", (_, squares):
                yield from opened(["The two sides have the same sign, and for their squares,"], self.proof(squares))
            case "induct", _:
                yield from self._induction(theorem)
            case _ if theorem.claim.op == "becomes":
                yield from self._equalities(theorem.left, moves(theorem, self.detail), theorem)
            case _ if theorem.claim.op in RELATIONS:
                yield from self._relation(theorem)
            case "decide", _ if theorem.claim.op == "and":
                for place, link in enumerate(theorem.claim.args):
                    yield from opened(["Also,"] * bool(place), self._decided(link, theorem))
            case _:
                yield from self.say("The assumptions give ", theorem.claim, ".")

    def _relation(self, theorem: Theorem) -> Iterator[Block]:
        """Down the left side, across the relation, and back up the right side."""
        claim, core = theorem.claim, theorem
        rewriting: list[Move] = []
        while core.rule == "transfer":
            rewriting += moves(core.inputs[0], self.detail)
            core = core.inputs[1]
        sides = [(claim.args[which], side(rewriting, claim, which)) for which in (0, 1)]
        if core.rule in _STRUCTURED:
            yield from self._reduced(sides, core)
            return
        if theorem.rule == "decide" and claim.op != "eq":
            yield from self._decided(claim, theorem)
            return
        turned = lines_of(claim)[0].relation != claim.op
        (start, down), (end, up) = sides[::-1] if turned else sides
        down, up = (self.type.kept(found, closed=claim.op != "eq") for found in (down, up))
        if any(self._hypothesis in move.label for move in down):
            self._hypothesis = ""
        reason = self._hypothesis or core.label or theorem.label or ("by assumption" * (core.rule == "assumption"))
        across, self._hypothesis = [Move(up[-1].term if up else end, reason or ALGEBRA)], ""
        if claim.op == "eq" and (self.detail or not (down or up or self.type.cases)):
            across = self.type.spelled_out(down[-1].term if down else start, across[0], theorem.context.facts)
        links = [
            *[(move, "eq") for move in down],
            *[(move, _TURNED[claim.op] if turned else claim.op) for move in across],
            *[(move, "eq") for move in backwards(end, up)],
        ]
        if blocks := list(self._display(start, links, theorem)):
            yield from blocks
        else:
            yield from self.say("Both sides are ", self.type.neat(start, theorem.context.facts), ".")

    def _decided(self, claim: Term, theorem: Theorem) -> Iterator[Block]:
        """A relation that the kernel decided outright, with the form of the gap that shows its sign."""
        lines = self.type.gap(claim, theorem.context.facts) or lines_of(self.type.short(claim))
        yield Steps([*lines[:-1], lines[-1]._replace(reason=self._hypothesis or theorem.label)], ".")
        self._hypothesis = ""

    def _reduced(self, sides: Iterable[tuple[Term, list[Move]]], core: Theorem) -> Iterator[Block]:
        """Each side worked on alone, and then the proof that they are related."""
        worked = [blocks for start, found in sides if (blocks := list(self._equalities(start, found, core)))]
        for place, blocks in enumerate(worked):
            yield from opened(["On the other side,"] * place, blocks)
        if worked and core.rule != "have":
            yield from opened(["It remains to compare the two sides in this form."], self.proof(core))
        else:
            yield from self.proof(core)

    def _equalities(self, start: Term, found: Sequence[Move], theorem: Theorem) -> Iterator[Block]:
        return self._display(start, [(move, "eq") for move in self.type.kept(found)], theorem)

    def _display(self, start: Term, links: Sequence[tuple[Move, str]], theorem: Theorem) -> Iterator[Block]:
        if lines := self.type.lines(start, links, theorem.context.facts):
            yield Steps(lines, ".")
        for aside in dict.fromkeys(aside for move, _ in links for aside in move.asides):
            if aside.claim not in self._shown:
                self._shown.add(aside.claim)
                yield from self._aside(aside, theorem)

    def _evaluation(self, step: Theorem) -> Iterator[Block]:
        """How a refutation came by the values of the two sides."""
        if step.claim.op != "becomes" or step.left.op not in RELATIONS:
            return
        rewriting, extra = moves(step, self.detail), [fact for fact in step.context.facts if fact not in self.given]
        words = ["If ", *conditions(extra), ", then"] if extra else ["In fact,"]
        for which, start in enumerate(step.left.args):
            found = [] if start in self.evaluated else side(rewriting, step.left, which)
            if blocks := list(self._equalities(start, found, step)):
                yield from opened(words, blocks)
                words = ["On the other side,"]

    def _aside(self, theorem: Theorem, user: Theorem) -> Iterator[Block]:
        """The proof of one line's reason. Under a binder it has a range of its own, which is said first."""
        if theorem.rule != "telescope" and (not self.detail or theorem.rule == "assumption"):
            return
        extra = [fact for fact in theorem.context.facts if fact not in user.context.facts]
        words = ["Here ", *conditions(extra), "."] if extra else []
        if theorem.rule == "telescope":
            yield from opened(words, self._telescope(theorem))
        else:
            yield from opened([*words, " " * bool(words), "One step uses what follows."], self.proof(theorem))

    def _lemma(self, lemma: Theorem, proof: Theorem) -> Iterator[Block]:
        if lemma.rule == "assumption":
            self._hypothesis = lemma.label
        elif self.detail or lemma.claim.op == "eq" or proof.claim.op != "eq":  # not one that only shows definedness
            yield from opened(["First,"], self.proof(lemma))
            yield from opened(["With that,"], self.proof(proof))
            return
        yield from self.proof(proof)

    def _cases(self, theorem: Theorem, above: Sequence[Term] = ()) -> Iterator[Block]:
        """Each case in turn. A case within a case says all of its conditions."""
        subject, *branches = theorem.inputs
        if theorem.rule == "split":
            facts = [subject, opposite(subject)]
        else:
            facts = [eq(subject, value) for value in theorem.context.integers.choices(subject)]
        hypothesis = self._hypothesis
        for fact, branch in zip(facts, branches, strict=True):
            fixes = fact.op == "eq" and fact.args[0].op == "data" and not fact.args[1].free
            self.type.cases |= {fact} if fixes else set()
            self._hypothesis = hypothesis
            known = _narrowed(above, solved(fact))
            if branch.rule in ("split", "cases"):
                yield from self._cases(branch, known)
            else:
                yield from opened(["If ", *conditions(list(map(self.type.short, known))), ", then"], self.proof(branch))
            self.type.cases -= {fact}

    def _induction(self, theorem: Theorem) -> Iterator[Block]:
        claim, name, start, counter, advance, *bases = theorem.inputs
        n, m = sym(name), sym(counter)
        yield from opened(["We use induction on ", n, "."], self._names(claim, n, m))
        for step, base in enumerate(bases):
            yield from opened([Strong("Base."), " For ", eq(n, plus(start, step)), ","], self.proof(base))
        known = listed([[plus(m, step)] for step in range(len(bases))])
        where: list[Inline] = [le(start, m), " is an integer"]
        if any(_limits(fact, n) for fact in theorem.context.facts):  # then the step may fail beyond n
            where += [" and ", Formula((plus(m, len(bases)), "le", n))]
        step_words = [Strong("Step."), " Suppose that the claim holds at ", *known, ", where ", *where, ". Then"]
        yield from opened(step_words, self.proof(advance))

    def _names(self, claim: Term, n: Term, m: Term) -> Iterator[Block]:
        """Names for a running total and for each long side, which the base and the step would otherwise repeat."""
        found = [total] if (total := partial_sums(claim, [*self.written, m])) else []
        if claim.op in RELATIONS:
            for term, letters in zip(claim.args, ("LF", "RG"), strict=True):
                if term.size > LONG and n.value in term.free and (letter := unused(letters, [claim, *self.written])):
                    found.append((data(letter, n), term))
        return paragraphs(self.define(found))

    def _telescope(self, theorem: Theorem) -> Iterator[Block]:
        binder, name, partial, base, advance = theorem.inputs
        k, (low, high) = sym(name), binder.args[1:]
        whole, part = ("sum", "term") if binder.op == "Sum" else ("product", "factor")
        index = unused("jilr", [binder, partial, k, *self.written, *advance.context.facts]) or f"{name}_0"
        upto = bind(binder.op, index, body_at(binder, sym(index)), low, k)
        within = make("and", (le(low, k), le(k, high)))
        result = eq(upto, self.type.neat(partial, advance.context.facts))
        yield from self.say("Induction on the integer ", k, " shows that for ", within, ", ", result, ".")
        empty: list[Inline] = [Strong("Base."), " At ", eq(k, minus(low, 1)), f" the {whole} is empty, and"]
        yield from opened(empty, self.proof(base))
        yield from opened([Strong("Step."), f" With one more {part},"], self.proof(advance))


def _limits(fact: Term, n: Term) -> bool:
    """Whether a fact says more about n than that it is an integer with some lower bound."""
    plain = fact.op in ("integer", "le", "lt") and fact.args[-1] is n
    return any(n.value in part.free for part in (fact.args[:-1] if plain else (fact,)))


def _narrowed(facts: Sequence[Term], fact: Term) -> list[Term]:
    """The facts and one more. After a <= b, a = b stands alone, and a != b makes a < b."""
    match facts:
        case [*earlier, last] if last.op == "le" and fact.op in ("eq", "ne") and {*last.args} == {*fact.args}:
            return [*earlier, fact if fact.op == "eq" else make("lt", last.args)]
    return [*facts, fact]
