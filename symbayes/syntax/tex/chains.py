"""A formula cut into chains such as `a = b = c`, across rows, columns, commas and remarks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symbayes.syntax.tex.spelling import ARROW, DEFINED, DOTS, GAP, PROPORTIONAL, is_prose
from symbayes.syntax.tex.tokens import Token
from symbayes.syntax.tex.tree import CLOSERS, SIGNS

ORDERS = frozenset({"<", ">", r"\le", r"\ge", r"\ne"})
RELATIONS = ORDERS | {"=", DEFINED, PROPORTIONAL, r"\approx", r"\sim", r"\in", r"\notin", r"\to", r"\ll", r"\gg"}
_OPERATORS = (*SIGNS, r"\cdot", "/", r"\pm")
_LAYOUT = re.compile(
    r"\\(begin|end)\{(align\w*|split|gather\w*|eqnarray|equation|multline\w*|flalign|IEEE\w*|d?math)\}"
)
_BREAKS = frozenset({"&", GAP, ",", ";", ":", ARROW, r"\forall", r"\because", r"\wedge", r"\land"})
_ROW = "\\\\"


@dataclass
class Chain:
    """`sides[k] signs[k] sides[k+1]`. The first side is empty if the chain goes on from an earlier formula."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    lead: str = ""  # the words just before it, inside the formula
    implied: bool = False  # it comes after an arrow
    aside: bool = False  # it is not the first of its row, and comes after words or punctuation

    def extend(self, cell: Sequence[Token]) -> None:
        for depth, token in _depths(cell):
            if not depth and token.text in RELATIONS:
                if self.signs and not self.sides[-1]:  # the sign is repeated after a line break
                    self.signs[-1] = token
                    continue
                self.signs.append(token)
                self.sides.append([])
            else:
                self.sides[-1].append(token)

    @property
    def unfinished(self) -> bool:
        return self.sides[-1][-1].text in _OPERATORS if self.sides[-1] else bool(self.signs)


def _depths(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Each token, and the number of brackets and environments that it opens or lies in."""
    depth = 0
    for token in tokens:
        depth += token.text in CLOSERS or token.text.startswith(r"\begin{")
        yield depth, token
        depth = max(depth - (token.text in CLOSERS.values() or token.text.startswith(r"\end{")), 0)


def _cells(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each run of mathematics, after the separators that come before it."""
    tokens = [token for token in tokens if not _LAYOUT.fullmatch(token.text)]
    while tokens and tokens[-1].text in (".", ",", _ROW):
        tokens.pop()
    if tokens and (tokens[0].text, tokens[-1].text) == (r"\begin{array}", r"\end{array}"):
        tokens = tokens[1:-1]
    breaks: list[Token] = []
    cell: list[Token] = []
    for at, (depth, token) in enumerate(_depths(tokens)):
        text = token.text
        stop = text == "." and not (tokens[at + 1 : at + 2] and tokens[at + 1].text.isdigit())
        if not depth and (text in _BREAKS or text == _ROW or stop or is_prose(text)):
            if cell:
                yield breaks, cell
                breaks, cell = [], []
            breaks.append(token)
        elif text not in ("&", GAP, _ROW):  # a bracket may span rows
            cell.append(token)
    yield breaks, cell


def _has_relation(cell: Sequence[Token]) -> bool:
    return any(not depth and token.text in RELATIONS for depth, token in _depths(cell))


def _is_remark(cell: Sequence[Token]) -> bool:
    """Whether this is a bracket of words, or the number of an equation."""
    if cell[0].text in (r"\ref", r"\eqref"):
        return True
    enclosed = cell[0].text in ("(", "[") and all(depth for depth, _ in _depths(cell))
    texts = [token.text for token in cell[1:-1]]
    label = re.fullmatch(r"[\d.]+|\\cdot|\\star|\\dagger|[ivx]+|[A-Za-z]{4,}", "".join(texts))
    return enclosed and (any(map(is_prose, texts)) or label is not None or _has_relation(cell[1:-1]))


def chains(tokens: Sequence[Token]) -> list[Chain]:
    """The chains of one formula, from its respelled tokens."""
    found: list[Chain] = []
    cells = [(breaks, cell) for breaks, cell in _cells(tokens) if cell]
    columns: dict[int, Chain] = {}  # the chain whose signs stand in each column
    current = main = Chain()
    column, row_has_relation = 0, False
    for at, (breaks, cell) in enumerate(cells):
        texts = [token.text for token in breaks]
        new_row = _ROW in texts or not at
        if new_row:
            column, row_has_relation, current = 0, False, main if not current.unfinished else current
        on_row = texts[len(texts) - texts[::-1].index(_ROW) :] if _ROW in texts else texts
        column += on_row.count("&")
        words = " ".join(text[1:] for text in texts if is_prose(text))
        soft = all(text in ("&", GAP, _ROW) for text in texts)
        first, related = cell[0].text, _has_relation(cell)
        following = cells[at + 1] if at + 1 < len(cells) else None
        heads = related or bool(
            following and following[1][0].text in RELATIONS and all(token.text in ("&", GAP) for token in following[0])
        )
        if (
            not new_row
            and not current.unfinished
            and current.signs
            and {"&", GAP, ",", "."} & {*texts}
            and _is_remark(cell)
        ):
            found += [Chain(c.sides, c.signs, aside=True) for c in chains(cell[1:-1])]
            continue
        if not at:
            goes_on = False
        elif first in RELATIONS:
            goes_on = True
            if "&" in on_row and (new_row or (current.signs and column > 2)):
                current = columns.get(column, main if new_row else Chain())
            elif any(map(is_prose, on_row)) and not new_row:  # words that stand for a quantity, or a unit
                cell = [next(token for token in breaks if is_prose(token.text)), *cell]
        elif soft:
            continued = first in _OPERATORS and (first != "-" or not new_row or "&" in on_row or not heads)
            goes_on = current.unfinished or not current.signs or (continued and on_row.count("&") + (not new_row) < 4)
            if not goes_on and not heads:
                goes_on = new_row or (on_row.count("&") < 2 and not any(is_prose(token.text) for token in cell))
                if not goes_on:
                    continue
        elif not new_row and texts == [","] and (not current.signs or (not heads and _takes_list(current, following))):
            goes_on, cell = True, [breaks[0], *cell]
        else:
            goes_on = current.unfinished or (first in _OPERATORS and not heads and bool(current.signs))
            cell = [*(token for token in breaks if is_prose(token.text) and not new_row), *cell] if goes_on else cell
        if not goes_on:
            implied = ARROW in texts
            current = Chain(lead=words, implied=implied, aside=not new_row and not implied and row_has_relation)
        if all(chain is not current for chain in found[-8:]):
            found.append(current)
        current.extend(cell)
        if related:
            if not current.aside or not row_has_relation:
                main = current
            if not row_has_relation or column > 2:
                columns[column] = current
            if current.implied:
                columns = dict.fromkeys(columns, current)
        elif new_row:
            main = current
        row_has_relation |= related
    return found


def _takes_list(chain: Chain, following: tuple[list[Token], list[Token]] | None) -> bool:
    """Whether what follows a comma goes on with `i = 1, 2` and does not start `b, c > 0`."""
    return chain.signs[-1].text not in ORDERS or following is None or following[1][0].text == DOTS
