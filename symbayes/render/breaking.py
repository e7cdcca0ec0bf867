"""Breaking formulas to fit a line: before a plus or minus where possible, and outside brackets where possible."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from symbayes.kernel.terms import Term
from symbayes.render.document import RELATIONS, Formula, Line, Steps, Words
from symbayes.render.measure import OPERATOR, RELATION, SCRIPT, Atom, atoms, scripted, source, total, width
from symbayes.syntax.latex import latex

INDENT = 3.5  # ems for a relation sign, or for a continuation's indent and its multiplication sign
_SPACES = (" ", r"\,", r"\!", r"\quad")
_DERIVATIVE = re.compile(r"\\frac\{(d|\\partial)(\^\{\d+\})?\}\{\1 ")  # it acts on what follows, and is no factor
_NEVER, _DIGIT, _FORCED, _PRODUCT, _SUM, _DEPTH, _LINE = 1e9, 400, 2000, 6, 2, 10, 15


class Piece(NamedTuple):
    tex: str
    width: float
    cost: float  # of a break before it
    lead: str = ""  # what a line that starts here begins with, in place of a \cdot


class Shown(NamedTuple):
    """A `Line` whose terms have been printed."""

    left: str
    sign: str
    right: str
    reason: Words


class Row(NamedTuple):
    """One printed line of a display, in LaTeX: what stands before the alignment point, and after it."""

    left: str
    right: str
    reason: Words = ()


def sign(relation: str) -> str:
    tex = RELATIONS[relation.rstrip("?")][0]
    return rf"\stackrel{{?}}{{{tex}}}" if relation.endswith("?") else tex


def formula(piece: Term | Formula) -> str:
    parts = [piece] if isinstance(piece, Term) else piece.parts
    return " ".join(sign(part) if isinstance(part, str) else latex(part) for part in parts)


def packed(
    steps: Steps, show: Callable[[Term], str], sign: Callable[[str], str], fits: Callable[[str], bool]
) -> list[Shown]:
    """A display's lines, printed. A chain that gives no reasons goes on one line if it fits."""
    chains: list[list[Line]] = []
    for line in steps.lines:
        if line.left or not chains or not line.relation:
            chains.append([])
        chains[-1].append(line)
    found = []
    for chain in chains:
        lines = [
            Shown(show(x.left) if x.left else "", x.relation and sign(x.relation), show(x.right), x.reason)
            for x in chain
        ]
        first, right = lines[0], " ".join([lines[0].right, *[f"{line.sign} {line.right}" for line in lines[1:]]])
        if len(lines) > 1 and not any(line.reason for line in lines) and fits(f"{first.left} {first.sign} {right}"):
            lines = [first._replace(right=right)]
        end = steps.end if chain is chains[-1] else "," * bool(steps.end)
        found += [*lines[:-1], lines[-1]._replace(right=lines[-1].right + end)]
    return found


def rows(steps: Steps, limit: float, reason_width: Callable[[Words], float] = lambda _: 0) -> list[Row]:
    """A display's lines, none wider than `limit` ems. A left side that would crowd them gets a line of its own."""
    lines = packed(steps, latex, sign, lambda tex: width(tex) < 0.8 * limit)
    margin, widest = max(width(line.left) for line in lines), max(width(line.right) for line in lines)
    chained = len(lines) > 1 and sum(bool(line.left) for line in lines) == 1
    if chained:
        widest = max(width(line.right) + reason_width(line.reason) for line in lines)
    beside = margin < limit / 6 or (margin + widest + INDENT / 2 <= limit and not (chained and margin > limit / 3))
    return [row for line in lines for row in _line(line, limit - margin if beside else limit - 1, beside)]


def _line(line: Shown, limit: float, beside: bool) -> Iterator[Row]:
    left, right = line.left, line.right
    if left and not beside:
        yield from (Row("", r"\qquad " * bool(place) + part) for place, part in enumerate(broken(left, limit - INDENT)))
    indent = "" if beside or not line.sign else r"\quad "
    parts = [right] if width(right) + INDENT / 2 <= limit else broken(right, limit - INDENT)
    for place, part in enumerate(parts):
        opening = r"\qquad " if place else line.sign + " " if line.sign else ""
        reason = line.reason if place == len(parts) - 1 else ()
        yield Row(left if beside and not place else "", indent + opening + part, reason)


def broken(tex: str, limit: float) -> list[str]:
    """The formula as lines of at most `limit` ems, each of which is valid LaTeX on its own."""
    row = atoms(tex)
    if total(row) <= limit:
        return [tex]
    pieces = list(_pieces(row, limit, 0))
    starts = _starts(pieces, limit)
    lines = []
    for start, end in zip(starts, [*starts[1:], len(pieces)], strict=True):
        first = pieces[start]
        opening = first.lead + first.tex.replace(r"\cdot", "", first.tex == r"\cdot") if start else first.tex
        lines.append((opening + "".join(piece.tex for piece in pieces[start + 1 : end])).strip().removesuffix(r"\,"))
    return lines


def _starts(pieces: Sequence[Piece], limit: float) -> list[int]:
    """Where each line starts, for the least total cost of the breaks and of the room left over."""
    best, previous = [0.0], [0]
    for end in range(1, len(pieces) + 1):
        used, choices = 0.0, list[tuple[float, int]]()
        for start in range(end - 1, -1, -1):
            used += pieces[start].width
            if used > limit and choices:
                break
            cost = pieces[start].cost if start else 0
            choices.append((best[start] + cost + _LINE + 4 * (1 - min(used / limit, 1)) ** 2, start))
        least, start = min(choices)
        best.append(least)
        previous.append(start)
    starts = [len(pieces)]
    while starts[-1]:
        starts.append(previous[starts[-1]])
    return starts[:0:-1]


def _pieces(row: list[Atom], limit: float, depth: int) -> Iterator[Piece]:
    last: Atom | None = None
    spaced = False
    for place, atom in enumerate(row):
        if atom.head in _SPACES:
            spaced |= atom.head != r"\!"
            yield Piece(atom.source, atom.width, _NEVER)
            continue
        cost, lead = _break(last, atom, spaced)
        cost += _DEPTH * depth
        if atom.width > limit - 2:
            ends_term = all(after.head in _SPACES for after in row[place + 1 : place + 2]) and (
                next((after.head for after in row[place + 1 :] if after.head not in _SPACES), "+") in "+-,"
            )
            first, *rest = _opened(atom, limit, depth + 1, ends_term)
            yield from (first._replace(cost=cost, lead=lead), *rest)
        else:
            yield Piece(atom.source, atom.width, cost, lead)
        depth += (atom.head == "(") - (atom.head == ")")
        last, spaced = atom, False


def _break(last: Atom | None, atom: Atom, spaced: bool) -> tuple[float, str]:
    if last is None or last.head in RELATION or last.head in ("(", "+", "-", "/", r"\cdot", r"\{"):
        return _FORCED, ""
    if atom.head in RELATION or last.head == ",":
        return 0, ""
    if atom.head in ("+", "-"):
        return _SUM, "{}"
    if atom.head.isdigit() and last.head.isdigit():
        return _DIGIT, ""
    if last.head in OPERATOR or _DERIVATIVE.match(last.source) or (atom.head == "d" and spaced):
        return _DIGIT, ""
    if atom.head in (")", ",", ".", "!", "'", "/", r"\}") or not (spaced or last.head == ")" or last.tail):
        return _FORCED, ""
    return _PRODUCT, r"\times "


def _opened(atom: Atom, limit: float, depth: int, ends_term: bool) -> list[Piece]:
    """An atom that no line can hold, rewritten with brackets that a line may end inside."""

    def fenced(inside: list[Atom], left: str = "(", right: str = ")") -> list[Piece]:
        return [
            Piece(rf"\Bigl{left}", 0.7, _FORCED),
            *_pieces(inside, limit, depth),
            Piece(rf"\Bigr{right}", 0.7, _NEVER),
        ]

    def word(tex: str, cost: float = _NEVER) -> list[Piece]:
        return [Piece(tex, width(tex), cost)]

    scripts = _stacked(atom.scripts, limit / 2)
    after = [Piece(scripts, min(width("{}" + atom.scripts), limit / 2), _NEVER)]
    bare = atoms(atom.source.removesuffix(atom.scripts))[0]
    if bare.width < limit / 2:
        return [Piece(bare.source, bare.width, _NEVER), *after]
    if atom.head.startswith(r"\left"):
        return fenced(atom.parts[0], atom.head[5:], atom.tail[6:]) + after
    if atom.head == r"\sqrt":
        return fenced(atom.parts[0]) + [Piece("^{1/2}", 1.3, _NEVER)]
    if atom.head == r"\binom":
        return word(r"\operatorname{binomial}") + fenced(atom.parts[0] + atoms(", ") + atom.parts[1]) + after
    if atom.head != r"\frac":
        return word(atom.source)
    top, bottom = atom.parts
    if total(bottom) < limit - 4:
        inverse = word(rf"\frac{{1}}{{{source(bottom)}}}")
        return inverse + [fenced(top)[0]._replace(cost=_DEPTH * depth, lead=r"\times "), *fenced(top)[1:]]
    quotient = [
        *(fenced(top) if top[1:] else word(source(top))),
        Piece(r"\Big/", 1.1, _DEPTH * (depth - 1)),
        *fenced(bottom),
    ]
    return quotient if ends_term else [Piece(r"\Bigl[", 0.6, _FORCED), *quotient, Piece(r"\Bigr]", 0.6, _NEVER)]


def _stacked(scripts: str, limit: float) -> str:
    """Scripts, with any that is too wide set on several lines."""
    found = ""
    for mark, script in scripted(scripts):
        lines = broken(script, limit / SCRIPT)
        stack = r"\substack{" + r" \\ ".join(lines) + "}"
        found += f"{mark}{{{stack if lines[1:] else script}}}"
    return found
