"""Operators that reach to their right: sums, products, integrals, limits and derivatives."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from symbayes.kernel.terms import MINUS_OO, ONE, OO, TWO, ZERO, Term, bind, fresh, make, substitute, sym
from symbayes.syntax.tex import names
from symbayes.syntax.tex.calls import UNSTATED, rewrite
from symbayes.syntax.tex.notation import DIFFERENTIALS, is_one_name, is_transpose, mentions
from symbayes.syntax.tex.spelling import DOTS, is_name
from symbayes.syntax.tex.tokens import Unreadable
from symbayes.syntax.tex.tree import BRACKETS, END, SIGNS, Cursor, Nodes, leaves, split

if TYPE_CHECKING:
    from symbayes.syntax.tex.grammar import Grammar

_INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}


class Factor(NamedTuple):
    link: str  # what joins it to the factor before: "" for nothing, r"\cdot" or "/"
    term: Term


def read(grammar: Grammar, cursor: Cursor) -> list[Factor]:
    """If an operator comes next: its value, then any factors that were read past its reach."""
    node = cursor.peek()
    if node.text in (r"\sum", r"\prod"):
        return _ranged(grammar, cursor)
    if node.text in _INTEGRALS:
        return [Factor("", _integral(grammar, cursor))]
    if node.text == r"\lim":
        return [Factor("", _limit(grammar, cursor))]
    if node.text == r"\frac" and _is_derivative(grammar, cursor.peek(1).argument, cursor.peek(2).argument):
        return _derivative(grammar, cursor)
    if node.text == "{" and cursor.peek(1).text == "^" and is_transpose(cursor.peek(2).argument):
        cursor.at += 3
        return [Factor("", names.inner_product(grammar, cursor, grammar.expression(node.inside)))]
    return []


def _ranged(grammar: Grammar, cursor: Cursor) -> list[Factor]:
    sign = cursor.next()
    below, above, _ = cursor.scripts()
    op = "Sum" if sign.text == r"\sum" else "Product"
    if [node.text for node in below[1:]] == [r"\in", r"\{"] and DOTS not in leaves(below):
        index = below[0].text
        with grammar.binding(index):
            body = grammar.joined(grammar.factors(cursor))
        values = [substitute(body, {index: grammar.expression(part)}) for part in split(below[2].inside, ",")[0]]
        return [Factor("", make("add" if op == "Sum" else "mul", tuple(values)) if values[1:] else values[0])]
    parts = split(below, "=")[0]
    if op == "Sum" and above and len(parts) == 2 and len(parts[0]) > 1 and is_one_name(parts[0]):  # over x_2
        index, body = _named(grammar.signed(cursor), grammar.expression(parts[0]))
        return [Factor("", bind(op, index, body, grammar.end(parts[1]), grammar.end(above)))]
    indices, low, high = _range(grammar, below, above, cursor.nodes[cursor.at :])
    rest: list[Factor] = []
    with grammar.binding(*indices):
        if op == "Sum":
            body = _summand(grammar, cursor, indices)
        else:
            factors = grammar.factors(cursor)
            needed = max([at for at, factor in enumerate(factors, 1) if factor.term.free & {*indices}], default=1)
            reach = needed
            while reach < len(factors) and factors[reach].term.op != "Product":
                reach += 1
            cut = needed + grammar.choose(("reach", sign.at), reach - needed + 1)
            body, rest = grammar.joined(factors[:cut]), factors[cut:]
    for index in reversed(indices):
        body = bind(op, index, body, low, high)
    return [Factor("", body), *rest]


def _range(grammar: Grammar, below: Nodes, above: Nodes, following: Nodes) -> tuple[list[str], Term, Term]:
    parts, signs = split(below, ("=", r"\le", "<", r"\ge", ">", r"\in"))
    between = len(signs) == 2 and {*signs} <= {r"\le", "<"}
    top = grammar.end(above) if above else UNSTATED
    if not below or (above and not signs and not is_name(below[0].text)):  # the body shows which index runs
        unbound = [text for text in leaves(following) if text in grammar.notation.indices and text not in grammar.bound]
        if not unbound:
            raise Unreadable("the index of a sum is not clear")
        return unbound[:1], grammar.end(below) if below else UNSTATED, top
    named = split(parts[between], ",")[0]
    if not all(part and is_name(part[0].text) and len(part) == 1 for part in named):
        raise Unreadable("the range of a sum is not understood")
    indices = [part[0].text for part in named]
    if signs == ["="] and above:
        return indices, grammar.end(parts[1]), top
    if between:
        low, high = grammar.end(parts[0]), grammar.end(parts[2])
        if "<" in signs and (low.free or (low.ops | high.ops) & {"div", "sqrt", "pi"}):  # i < j may be a double sum
            raise Unreadable("the range of a sum is not understood")
        return indices, low + 1 if signs[0] == "<" else low, high - 1 if signs[1] == "<" and high is not OO else high
    if signs == [">"] and (low := grammar.end(parts[1])).op == "num" and isinstance(low.value, int):
        return indices, low + 1, top if above else OO
    if signs == [r"\ge"]:
        return indices, grammar.end(parts[1]), OO
    if signs in ([], [r"\in"]):
        return indices, ONE if above else UNSTATED, top
    raise Unreadable("the range of a sum is not understood")


def _summand(grammar: Grammar, cursor: Cursor, indices: list[str]) -> Term:
    """A product; or more, if the index goes on into later terms that no bracket gathers."""
    body = grammar.signed(cursor)
    terms = split(cursor.nodes[cursor.at :], SIGNS)[0][1:]
    own = next(
        (at for at, term in enumerate(terms) if mentions(term, (r"\sum", r"\prod", r"\lim", r"\int"))), len(terms)
    )
    needed = max([at for at, term in enumerate(terms[:own], 1) if mentions(term, indices)], default=0)
    if needed:
        counts = [*range(needed, own + 1), 0]
        for _ in range(counts[grammar.choose(("terms", cursor.peek().at), len(counts))]):
            body += grammar.signed(cursor)
    return body


def _limit(grammar: Grammar, cursor: Cursor) -> Term:
    cursor.next()
    parts, arrows = split(cursor.scripts()[0], (r"\to",))
    if len(arrows) != 1 or (variable := grammar.expression(parts[0])).op != "sym":
        raise Unreadable("the limit is not understood")
    if [text for text in leaves(parts[1]) if text not in "{}"][-1:] in (["+"], ["-"]):
        raise Unreadable("a one-sided limit is not understood")
    with grammar.binding(variable.value):
        return bind("Limit", variable.value, _summand(grammar, cursor, [variable.value]), grammar.end(parts[1]))


def _integral(grammar: Grammar, cursor: Cursor) -> Term:
    sign = cursor.next()
    below, above, _ = cursor.scripts()
    if below and above:
        ends = grammar.end(split(below, "=")[0][-1]), grammar.end(split(above, "=")[0][-1])
    else:
        known = {("Rbb",): (MINUS_OO, OO), ("Rbb", "_", "+"): (ZERO, OO), ("Rbb", "^", "+"): (ZERO, OO)}
        ends = known.get(tuple(leaves(below)), (UNSTATED, UNSTATED))
        if above or (ends[0] is UNSTATED and len(below) > 1):
            raise Unreadable("the range of an integral is not understood")
    nodes = list(cursor.nodes[cursor.at :])
    if nodes[2:] and nodes[0].text == r"\frac" and nodes[1].inside[-2:-1] and nodes[1].inside[-2].text == "d":
        top = nodes[1].inside  # the differential is in the numerator
        cursor.at += 3
        integrand = (grammar.expression(top[:-2]) if top[:-2] else ONE) / grammar.expression(nodes[2].argument)
        return _over(grammar, integrand, top[-1:], ends)
    if _INTEGRALS[sign.text] > 1 and ends[0] is not UNSTATED:
        raise Unreadable("the range of an integral is not understood")
    differentials = _differentials(nodes, _INTEGRALS[sign.text])
    body = grammar.expression(nodes[: differentials[0][0]]) if differentials[0][0] else ONE
    for start, end in differentials:
        body = _over(grammar, body, nodes[start + 1 : end], ends)
    cursor.at += differentials[-1][1]
    if differentials[0][0] == 0 and (cursor.peek().text in (*BRACKETS, r"\frac") or is_name(cursor.peek().text)):
        raise Unreadable("an integrand after its differential is not understood")
    return body


def _differentials(nodes: Nodes, count: int) -> list[tuple[int, int]]:
    """Where the differentials that close this integral start and end."""
    found, inner = [], 0
    for at, node in enumerate(nodes[:-1]):
        inner += _INTEGRALS.get(node.text, 0)
        if node.text != "d" or (at and nodes[at - 1].text in ("^", "_")):
            continue
        cursor = Cursor(nodes, at + 2)
        _, above, _ = cursor.scripts()
        if not is_name(nodes[at + 1].text) or [*leaves(above)] not in ([], ["2"]):
            continue
        later = [other.text for other in nodes[cursor.at :]]
        ends_here = cursor.peek().text in (END.text, "d", "/", r"\cdot", *SIGNS, *_INTEGRALS)
        if not ends_here and "d" in later[: later.index(r"\int") if r"\int" in later else None]:
            continue  # this d is a factor
        if inner:
            inner -= 1
            continue
        found.append((at, cursor.at))
        if len(found) == count:
            return found
    raise Unreadable("an integral's differential is missing, or is not that of a variable")


def _variable(grammar: Grammar, nodes: Nodes) -> tuple[Term, bool]:
    """The symbol or entry of data after a `d`, and whether it is squared."""
    term = grammar.expression(nodes)
    squared = term.op == "pow" and term.args[1] is TWO
    term = term.args[0] if squared else term
    if term.op not in ("sym", "data"):
        raise Unreadable("a differential is not that of a variable")
    return term, squared


def _named(body: Term, variable: Term) -> tuple[str, Term]:
    """A name to bind for `variable`, and the body in that name."""
    if variable.op == "sym":
        return variable.value, body
    name = fresh("u", body.free)
    body = rewrite(body, lambda node: sym(name) if node is variable else None)
    if variable.value + "[]" in body.free:
        raise Unreadable("calculus in one entry of a vector is not checked")
    return name, body


def _over(grammar: Grammar, body: Term, nodes: Nodes, ends: tuple[Term, Term]) -> Term:
    variable, squared = _variable(grammar, nodes)
    name, body = _named(body, variable)
    if squared:
        if ends not in ((ZERO, OO), (UNSTATED, UNSTATED)):
            raise Unreadable("a differential is not that of a variable")
        return bind("Integral", name, body * 2 * sym(name), ZERO, OO)
    return bind("Integral", name, body, *ends)


def _is_derivative(grammar: Grammar, top: Nodes, bottom: Nodes) -> bool:
    if not top or len(bottom) < 2 or top[0].text != bottom[0].text or top[0].text not in DIFFERENTIALS:
        return False
    return (is_name(bottom[1].text) or bottom[1].text in ("(", "{")) and not any(n.text in SIGNS for n in bottom)


def _derivative(grammar: Grammar, cursor: Cursor) -> list[Factor]:
    sign, top, bottom = cursor.next(), Cursor(cursor.next().argument, 1), cursor.next().argument
    stated = "".join(leaves(top.scripts()[1])) or "1"
    parts = split(bottom, DIFFERENTIALS)[0][1:]
    if len(parts) == 1 and stated in tuple("23456") and [*leaves(parts[0][-2:])] == ["^", stated]:
        parts = [parts[0][:-2]] * int(stated)
    if stated != str(len(parts)):
        raise Unreadable("the order of a derivative is not clear")
    rest: list[Factor] = []
    if top.peek() is not END:
        body = grammar.expression(top.nodes[top.at :])
    else:
        enclosed = cursor.peek().text in BRACKETS
        factors = grammar.factors(cursor)
        cut = 1 if enclosed and factors[1:] and grammar.choose(("reach", sign.at), 2) else len(factors)
        body, rest = grammar.joined(factors[:cut]), factors[cut:]
    points: dict[str, Term] = {}
    for part in parts:
        variable, squared = _variable(grammar, part)
        if body.op == "call" and variable.op == "sym" and variable.value not in body.free:
            body, variable = _taken_at(body, variable, points)
        name, body = _named(body, variable)
        body = bind("Derivative", name, body, variable)
        body = body / (2 * variable) if squared else body
    return [Factor("", substitute(body, points)), *rest]


def _taken_at(function: Term, variable: Term, points: dict[str, Term]) -> tuple[Term, Term]:
    r"""In dL(\hat p)/dp and dL(p)/d\hat p, the derivative in p is taken at the marked letter."""
    letter = names.letter_of(variable.value)
    alike = [name for name in function.free if names.letter_of(name) == letter and name[-1] not in "])"]
    if len(alike) != 1:
        return function, variable
    points[letter] = variable if alike == [letter] else sym(alike[0])
    return substitute(function, {alike[0]: sym(letter)}), sym(letter)


def evaluated(grammar: Grammar, body: Term, below: Nodes, above: Nodes) -> Term:
    """`[F]_a^b`, or `F|_{x=a}`."""
    *named, low = split(below, "=")[0]
    if named:
        variable = grammar.expression(named[0])
        if variable.op != "sym":
            raise Unreadable("the variable at an evaluation bar is not clear")
        name = variable.value
    else:
        groups = grammar.nearby.variables, grammar.notation.variables, ["x", "t", "u", "theta", "z", "y"]
        likely = next(filter(None, ([name for name in group if name in body.free] for group in groups)), [])
        if not likely or not above:
            raise Unreadable("the variable at an evaluation bar is not clear")
        name = likely[grammar.choose(("variable", *likely), len(likely))]

    def at(nodes: Nodes) -> Term:
        point = grammar.end(nodes)
        return bind("Limit", name, body, point) if "oo" in point.ops else substitute(body, {name: point})

    if "call" in body.ops or name not in body.free:
        raise Unreadable("an unknown function at an evaluation bar is not checked")
    return at(split(above, "=")[0][-1]) - at(low) if above else at(low)
