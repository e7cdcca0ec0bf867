"""A document's chains of relations, each with all the readings of its sides and with the words around it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, make
from symbayes.notes import worded
from symbayes.notes.passages import Passage
from symbayes.syntax.inputs import Reader
from symbayes.syntax.tex.calls import rewrite
from symbayes.syntax.tex.chains import Chain, chains
from symbayes.syntax.tex.grammar import readings
from symbayes.syntax.tex.names import is_word
from symbayes.syntax.tex.notation import Notation
from symbayes.syntax.tex.spelling import DEFINED, is_name, is_prose, respell
from symbayes.syntax.tex.tokens import Place, Token, Unreadable, spell, tokenize
from symbayes.syntax.tex.tree import tree

_NEARBY = 400  # characters of prose that count as the words before or after a formula


@dataclass(eq=False)
class Side:
    tokens: Sequence[Token]
    notation: Notation
    nearby: Notation

    @cached_property
    def _read(self) -> list[Term] | str:
        try:
            if not self.tokens:
                raise Unreadable("it is missing")
            for token in self.tokens:
                if token.text.startswith(r"\begin{"):
                    raise Unreadable(
                        "it is a matrix" if "matrix" in token.text else "it is given by cases, or as a table"
                    )
            return readings(tree(token.text for token in self.tokens), self.notation, self.nearby)
        except Unreadable as error:
            return str(error)
        except RecursionError:
            return "it is nested too deeply"

    @property
    def readings(self) -> list[Term]:
        return [] if isinstance(self._read, str) else self._read

    @property
    def trouble(self) -> str:
        """Why it has no reading."""
        return self._read if isinstance(self._read, str) else ""


@dataclass(eq=False)
class Statement:
    chain: Chain
    sides: list[Side]
    position: int  # among the document's statements
    passage: int
    section: int
    paragraph: int  # the number of displays before it: a display shares this with the prose that leads to it
    display: bool
    before: str = ""
    after: str = ""
    remarks: str = ""  # the words inside its formula
    skipped: bool = False  # by a directive
    continues: Statement | None = None  # an earlier formula's chain, whose last side is the first of this one

    @property
    def signs(self) -> list[str]:
        return [sign.text for sign in self.chain.signs]

    @property
    def place(self) -> Place:
        return self.chain.signs[0].place

    @property
    def head(self) -> Side:
        return self.continues.head if self.continues else self.sides[0]


@dataclass(frozen=True)
class Assumption:
    fact: Term
    position: int  # of the next statement
    section: int
    place: Place


@dataclass
class Document:
    passages: Sequence[Passage]
    statements: list[Statement] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)  # from directives
    unread: list[tuple[int, Place, str]] = field(default_factory=list)  # displays, with the reason
    prose: str = ""
    matrix_sections: set[int] = field(default_factory=set)  # those whose words speak of matrices


def read(passages: Sequence[Passage], assume: Sequence[Term] = ()) -> Document:
    document = Document(passages, assumptions=[Assumption(fact, 0, 0, Place("", 0)) for fact in assume])
    document.prose = " ".join(_words(passage) for passage in passages if passage.kind == "prose")
    notation = Notation(
        digamma="digamma" in document.prose, rising=bool(re.search("rising|pochhammer|ascending", document.prose))
    )
    section = paragraph = 0
    before, skip = "", False
    for number, passage in enumerate(passages):
        if passage.kind == "heading":
            section, before = section + 1, ""
        elif passage.kind == "prose":
            if re.search(r"(?<!jacobian )matri(x|ces)", _words(passage)):
                document.matrix_sections.add(section)
            new_sentence = not before and re.match(r"\W*[A-Z](?!here)", passage.text)
            before = (before + ". " * bool(new_sentence) + _words(passage).lstrip(" " * (not before)))[-_NEARBY:]
        elif passage.kind == "unclosed":
            document.unread.append((number, passage.tokens[0].place, "the display is never closed"))
        elif passage.kind == "directive":
            skip = skip or passage.text.lower() == "skip"
            position, place = len(document.statements), passage.tokens[0].place
            document.assumptions += [Assumption(fact, position, section, place) for fact in _directive(passage)]
        else:
            display, after = passage.kind == "display", _words_after(passages, number)
            remarks = " ".join(re.findall(r"\\text\w*\{([^}]*)", passage.text)).lower()
            found = _chains(document, number)
            for chain in found:
                nearby = Notation()
                for tokens in chain.sides:
                    if display or chain.signs or len(tokens) > 1:  # a letter alone in prose may name a function
                        nearby.survey_tokens(tokens)
                        notation.survey_tokens(tokens)
                if chain.signs:
                    sides = [Side(tokens, notation, nearby) for tokens in chain.sides]
                    words = f"{before} {chain.lead.lower()}"
                    at = len(document.statements), number, section, paragraph
                    _add(document, Statement(chain, sides, *at, display, words, after, remarks, skip and display))
            for chain in [chain for chain in found if chain.lead and not chain.signs] if display else found[:1]:
                around = (f" {chain.lead.lower()}", "") if display else (before, after)
                for relation in _worded(document, chain, *around):
                    sides = [Side(tokens, notation, Notation()) for tokens in relation.sides]
                    at = len(document.statements), number, section, paragraph
                    document.statements.append(
                        Statement(replace(relation, aside=display), sides, *at, False, around[0])
                    )
            if display:
                paragraph, before, skip = paragraph + 1, "", False
    _match_names(document, notation)
    return document


def _add(document: Document, statement: Statement) -> None:
    """A display that starts with a sign goes on from the display before it."""
    if not statement.sides[0].tokens and statement.display:
        earlier = [other for other in document.statements[-20:] if other.display and not other.chain.aside]
        if earlier and earlier[-1].paragraph == statement.paragraph - 1 and earlier[-1].section == statement.section:
            statement.continues, statement.sides[0] = earlier[-1], earlier[-1].sides[-1]
    document.statements.append(statement)


def _worded(document: Document, chain: Chain, before: str, after: str) -> list[Chain]:
    """The relations that the words around a letter stand for. Only a letter that had a formula can be renamed."""
    found = list(worded.relations(chain, before, after))
    if renamed := worded.renaming(chain, before, after):
        heads = (other.sides[0] for other in reversed(document.statements) if other.signs[0] in ("=", DEFINED))
        found += [renamed] * any(spell(head.tokens) == spell(renamed.sides[0]) for head in heads)
    return found


def _chains(document: Document, number: int) -> list[Chain]:
    passage = document.passages[number]
    try:
        tokens = respell(passage.tokens)
    except Unreadable as error:
        if passage.kind == "display":
            document.unread.append((number, passage.tokens[0].place, str(error)))
        return []
    found = chains(tokens)
    for token in tokens:  # mathematics inside \text
        for formula in re.findall(r"\$([^$]+)\$", token.text) if is_prose(token.text) else ():
            with suppress(Unreadable):
                inner = chains(respell(tokenize(formula, token.place)))
                found += [Chain(chain.sides, chain.signs, aside=True) for chain in inner]
    return found


def _words(passage: Passage) -> str:
    return re.sub(r"\s+", " ", re.sub(r"\\[A-Za-z]+(\{(eq|sec|fig):[^}]*\})?|[\[\]*]", "", passage.text)).lower()


def _words_after(passages: Sequence[Passage], number: int) -> str:
    """The sentence that follows a formula."""
    words = ""
    for passage in passages[number + 1 : number + 8]:
        if passage.kind in ("display", "heading"):
            break
        words += _words(Passage("prose", passage.tokens[:_NEARBY])) if passage.kind == "prose" else " "
    return words.lstrip(" .,").partition(". ")[0]


def _directive(passage: Passage) -> tuple[Term, ...]:
    word, facts = [*passage.text.split(None, 1), "", ""][:2]
    try:
        if word.lower() == "skip" and not facts:
            return ()
        if word.lower().rstrip(":") != "assume":
            raise InputError(f"a directive is 'symbayes: assume FACTS' or 'symbayes: skip', not '{word}'")
        return Reader().assumptions(" ".join(facts.replace("$", "").split()))
    except InputError as error:
        raise InputError(f"{passage.tokens[0].place}: {error}") from None


def _match_names(document: Document, notation: Notation) -> None:
    """Let directives tell the grammar of data and numbers, and let their `a0` mean the document's `a_0`."""
    written = {name.replace("_", ""): name for name in sorted(notation.numbers)}

    def respelled(node: Term) -> Term | None:
        if node.op == "data":
            notation.families.add(node.value)
        elif node.op == "sym":
            name = (
                node.value if node.value in notation.numbers else written.get(node.value.replace("_", ""), node.value)
            )
            notation.numbers.add(name)
            return make("sym", (), name)
        return None

    document.assumptions = [replace(item, fact=rewrite(item.fact, respelled)) for item in document.assumptions]


def names_in(side: Side) -> set[str]:
    """The letters on a side, even if it could not be read."""
    return {token.text for token in side.tokens if is_name(token.text) and not is_word(token.text)}
