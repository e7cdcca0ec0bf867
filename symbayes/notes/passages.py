"""A stream of tokens as prose, formulas, headings and directives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from symbayes.notes.sources import DIRECTIVE, HEADING
from symbayes.syntax.tex.tokens import Token, spell

MAX_FORMULA = 50_000  # tokens; a longer one counts as never closed
_DISPLAYS = re.compile(r"(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray)\*?")
_PARTS = re.compile(r"(example|exercise|problem|question)\*?", re.IGNORECASE)
_SECTIONS = frozenset("\\" + name for name in "part chapter section subsection subsubsection question problem".split())


class Passage(NamedTuple):
    kind: Literal["prose", "inline", "display", "unclosed", "heading", "directive"]
    tokens: Sequence[Token]

    @property
    def text(self) -> str:
        return spell(self.tokens).removeprefix(DIRECTIVE)


def passages(tokens: Sequence[Token], is_tex: bool) -> Iterator[Passage]:
    texts = [token.text for token in tokens]
    prose = at = 0
    while at < len(texts):
        found, end = _passages_at(tokens, texts, at, is_tex) if texts[at][0] in "\\$\0" else ([], at + 1)
        if found:
            if prose < at:
                yield Passage("prose", tokens[prose:at])
            yield from found
            prose = end
        at = end
    if prose < len(texts):
        yield Passage("prose", tokens[prose:])


def _passages_at(tokens: Sequence[Token], texts: list[str], at: int, is_tex: bool) -> tuple[list[Passage], int]:
    """What starts at this token, if anything does, and where to look next."""
    text = texts[at]
    environment = "".join(texts[at + 1 : at + 24]).strip().partition("}")[0][1:] if text == r"\begin" else ""
    if text.startswith(DIRECTIVE):
        return [Passage("directive", tokens[at : at + 1])], at + 1
    if text == HEADING or text in _SECTIONS or _PARTS.fullmatch(environment):
        return [Passage("heading", tokens[at : at + (text != HEADING)])], at + 1
    if _DISPLAYS.fullmatch(environment):
        closer = [r"\end", "{", *environment, "}"]
        end = _find(texts, closer, at, display=True)
        return _formula("display", tokens, at, end and end + len(closer), 0, is_tex)
    if text == r"\[" or texts[at : at + 2] == ["$", "$"]:
        closer = [r"\]"] if text == r"\[" else ["$", "$"]
        end = _find(texts, closer, at + len(closer), display=True)
        if end or is_tex or text == "$":
            return _formula("display", tokens, at + len(closer), end, len(closer), is_tex)
    elif text in ("$", r"\("):
        end = _find(texts, ["$" if text == "$" else r"\)"], at + 1, display=False)
        price = not is_tex and text == "$" and end and texts[at + 1].isdigit() and texts[end - 1].isspace()
        if end and not price:
            return _formula("inline", tokens, at + 1, end, 1, is_tex)
    return [], at + 1


def _find(texts: list[str], closer: list[str], start: int, display: bool) -> int:
    """Where the formula closes, or 0. Inline mathematics ends with its paragraph, and a display with its section."""
    depth, blank = 0, False
    for at in range(start, min(start + MAX_FORMULA, len(texts))):
        text = texts[at]
        if text == closer[0] and (display or depth <= 0) and texts[at : at + len(closer)] == closer:
            return at
        if text == HEADING or text in _SECTIONS or (text == "\n" and blank and not display):
            break
        if display and text == r"\[" or not display and at > start + 2000:
            break
        if text == r"\begin" and at > start and texts[at + 1 : at + len(closer)] == closer[1:] != []:
            break  # a display cannot hold another of its kind
        depth += (text == "{") - (text == "}")
        blank = text == "\n" or (blank and text == " ")
    return 0


def _formula(
    kind: Literal["inline", "display"], tokens: Sequence[Token], start: int, end: int, closer: int, is_tex: bool
) -> tuple[list[Passage], int]:
    if not end:
        return [Passage("unclosed", tokens[start - closer : start + 1 - bool(closer)])], start + (not closer)
    inside, directives, comment = [], [], False
    for token in tokens[start:end]:
        comment = (comment and token.text != "\n") or (token.text == "%" and not is_tex and kind == "display")
        if token.text.startswith(DIRECTIVE):
            directives.append(Passage("directive", [token]))
        elif not comment:
            inside.append(token)
    return [*directives, Passage(kind, inside)], end + closer
