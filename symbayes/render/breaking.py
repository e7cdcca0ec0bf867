"""Breaking formulas to fit a line: before a plus or minus where possible, and outside brackets where possible."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symbayes.kernel.terms import Term
from symbayes.render.document import RELATIONS, Formula, Line, Steps, Words
from symbayes.render.measure import OPERATOR, RELATION, Atom, atoms, source, total, width
from symbayes.syntax.latex import latex

INDENT = 3.5  # ems for a relation sign, or for a continuation's indent and its multiplication sign
_SPACES = (" ", r"\,", r"\!", r"\quad")
_NEVER, _DIGIT, _FORCED, _PRODUCT, _SUM, _DEPTH, _LINE = 1e9, 400, 2000, 6, 2, 10, 15


class Piece(NamedTuple):
    tex: str
    width: float
    cost: float  # of a break before it
    lead: str = ""  # what a line that starts here begins with, in place of a \cdot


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


def rows(steps: Steps, limit: float) -> list[Row]:
    """A display's lines, none wider than `limit` ems. Long left sides get lines of their own."""
    lefts = [latex(line.left) if line.left else "" for line in steps.lines]
    rights = [latex(line.right) for line in steps.lines]
    plain = not any(line.reason or line.left for line in steps.lines[1:]) and not steps.lines[0].reason
    if plain and len(lefts) > 1 and width(lefts[0]) + sum(width(right) + INDENT / 2 for right in rights) < limit:
        whole = " ".join(f"{sign(line.relation)} {right}" for line, right in zip(steps.lines, rights, strict=True))
        return [Row(lefts[0], whole + steps.end)]
    margin, widest = max(map(width, lefts)), max(map(width, rights))
    beside = margin + widest + INDENT / 2 <= limit and (len(lefts) == 1 or margin < limit / 3) or margin < limit / 6
    found: list[Row] = []
    for line, left, right in zip(steps.lines, lefts, rights, strict=True):
        if found and left and steps.end:  # a new equation
            found[-1] = found[-1]._replace(right=found[-1].right + ",")
        found += _line(line, left, right, limit - margin if beside else limit - 1, beside)
    last = found.pop()
    return [*found, last._replace(right=last.right + steps.end)]


def _line(line: Line, left: str, right: str, limit: float, beside: bool) -> Iterator[Row]:
    if left and not beside:
        yield from (Row("", r"\qquad " * bool(place) + part) for place, part in enumerate(broken(left, limit - INDENT)))
    indent = "" if beside or not line.relation else r"\quad "
    parts = [right] if width(right) + INDENT / 2 <= limit else broken(right, limit - INDENT)
    for place, part in enumerate(parts):
        opening = r"\qquad " if place else sign(line.relation) + " " if line.relation else ""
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
        used, choices = 0.0, []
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
    if last.head in OPERATOR or (atom.head == "d" and spaced):
        return _DIGIT, ""
    if atom.head in (")", ",", "!", "'", "/", r"\}") or not (spaced or last.head == ")" or last.tail):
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

    scripts = atoms("{}" + atom.scripts)[0]
    if scripts.width > limit / 2 and "^" in atom.scripts and atom.head not in OPERATOR:
        below, _, above = atom.scripts.partition("^{") if atom.scripts[0] == "_" else ("", "", atom.scripts[2:])
        base = atom.source.removesuffix(atom.scripts) + below
        if base != ")":
            return [*_pieces(atoms(base), limit, depth), *word(r"\wedge "), *fenced(atoms(above[:-1]))]
        return [*word(r")\wedge "), *fenced(atoms(above[:-1]))]
    after = [Piece(atom.scripts, scripts.width, _NEVER)]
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
    quotient = [*fenced(top), Piece(r"\Big/", 1.1, _DEPTH * (depth - 1)), *fenced(bottom)]
    return quotient if ends_term else [Piece(r"\Bigl[", 0.6, _FORCED), *quotient, Piece(r"\Bigr]", 0.6, _NEVER)]
