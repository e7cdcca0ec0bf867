"""A name with all that hangs on it: a symbol, an entry of data, a known function or an unknown one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symbayes.kernel.terms import ONE, PI, Term, apply, bind, data, make, num, sym
from symbayes.syntax.tex.calls import call
from symbayes.syntax.tex.notation import SEPARATORS, is_list, is_one_name, is_transpose, spelled
from symbayes.syntax.tex.spelling import DOTS, GREEK_NAMES, is_name
from symbayes.syntax.tex.tokens import Unreadable
from symbayes.syntax.tex.tree import BRACKETS, SIGNS, Cursor, Node, Nodes, leaves, split

if TYPE_CHECKING:
    from symbayes.syntax.tex.grammar import Grammar

_PREFIXES = frozenset({"log", "exp", "erf", "atan", "sin", "cos", "tan", "sinh", "cosh", "tanh", "logit"})
_REFUSED = frozenset({"max", "min", "arg", "argmax", "argmin", "sup", "inf", "det", "tr", "const", "constant", "O"})
_FUNCTION_LETTERS = frozenset({"f", "g", "F", "G", "ell", "Phi", "Gamma", "psi", "E", "P"})
_MARKED = re.compile("(.+?)(2?bar|hat|tilde|d?dot|check|bold|cal|bb|star)+")
_SEPARATORS = {r"\mid": "|", r"\|": "||", r"\le": "<=", r"\ge": ">=", r"\ne": "!=", r"\in": " in ", r"\cap": ","}


def letter_of(name: str) -> str:
    """`sigma` for `sigmahat_1`."""
    stem = re.split(r"[_^'\[(]", name)[0]
    marked = _MARKED.fullmatch(stem)
    return marked[1] if marked and (len(marked[1]) == 1 or marked[1] in GREEK_NAMES) else stem


def is_word(name: str) -> bool:
    return len(letter_of(name)) > 1 and letter_of(name) not in GREEK_NAMES


def read(grammar: Grammar, cursor: Cursor, node: Node) -> Term:
    """Read from just after the name in `node`."""
    letter, notation = node.text, grammar.notation
    before = cursor.peek(-2).text if cursor.at > 1 else ""
    below, above, primes = cursor.scripts()
    if letter in _REFUSED and (letter != "O" or cursor.peek().text == "("):
        raise Unreadable(f"{letter} is not understood")
    if letter in _PREFIXES:
        return _prefixed(grammar, cursor, node, below, above)
    if letter == "d" and not below and "d" not in notation.numbers and cursor.at < len(cursor.nodes):
        raise Unreadable("a differential stands outside an integral")
    if not (below or primes):
        if letter == "e":
            return apply("exp", grammar.expression(above) if above else ONE)
        if letter == "pi" and cursor.peek().text != "(" and (before == "2" or not notation.pi_varies):
            return grammar.raised(PI, above)
    if [mark.text for mark in above] in ([r"\cdot"], [r"\star"]):
        letter, above = letter + "star", ()
    name, indices = _subscripted(grammar, letter, below)
    if len(above) == 1 and above[0].text == "(" and letter != "psi":
        marks = list(leaves(above[0].inside))
        if {*grammar.bound, *notation.indices} & {*marks} and {*marks} <= {
            *grammar.bound,
            *notation.indices,
            *SIGNS,
            "1",
        }:
            name, indices, above = name + "^", [*indices, grammar.expression(above[0].inside)], ()
        elif "".join(marks).isdigit():
            name, above = f"{name}^({''.join(marks)})", ()
    elif len(above) == 1 and is_name(above[0].text) and is_word(above[0].text):
        name, above = f"{name}^{above[0].text}", ()  # a label, such as "new"
    factorial = cursor.peek(1).text == "_" and cursor.peek().text == "(" and letter != "E"  # as in c (a)_n
    if not factorial and _is_applied(grammar, node, spelled(letter, below), cursor.peek()):
        return _applied(grammar, cursor, name, indices, above, primes)
    if letter == "pi" and name == "pi" and not notation.pi_varies:
        return grammar.raised(PI, above)
    name = ("varpi" if name == "pi" else name) + "'" * primes
    term = data(name, *indices) if indices else sym(name)
    if is_transpose(above) and letter[0].islower() and is_name(cursor.peek().text):
        return inner_product(grammar, cursor, term)
    return grammar.raised(term, above)


def inner_product(grammar: Grammar, cursor: Cursor, vector: Term) -> Term:
    """`y^T y`, read from after the T. Other products of vectors are refused."""
    following = Cursor(cursor.nodes, cursor.at)
    if grammar.factor(following) is vector and not grammar.notation.matrices:
        cursor.at = following.at
        return make("call", (vector, vector), "#^T (#)")
    if "T" in grammar.notation.numbers and not grammar.notation.matrices:
        return vector ** sym("T")
    raise Unreadable("vectors and matrices are not checked")


def _subscripted(grammar: Grammar, letter: str, below: Nodes) -> tuple[str, list[Term]]:
    r"""Part a subscript into a label, which joins the name, and indices: \alpha_{0j} is `alpha_0[j]`."""
    if not below:
        return letter, []
    running = {*grammar.bound, "i", "j"}
    family = letter in grammar.notation.families
    if family:
        running |= grammar.notation.indices
    parts = split(below, ",")[0]
    if len(parts) == 1 and all(node.text.isalnum() for node in below) and not spelled("", below)[1:].isdigit():
        parts = [[node] for node in below]
    is_index = [bool({*running, *SIGNS} & {*leaves(part)}) and part[0].text not in SIGNS for part in parts]
    if family and len(parts) == 1:
        text = spelled("", below)[1:]
        is_index[0] |= (text.isdigit() and (text != "0" or letter in grammar.notation.sequences)) or text in tuple(
            "nmkNKJ"
        )
    if letter == "E" or any(node.text in ("(", "|", r"\mid") for node in below) and not any(is_index):
        return spelled(letter, below), []
    labels = [node for part, index in zip(parts, is_index, strict=True) if not index for node in part]
    if not any(is_index):
        labels = list(below)
    indices = [grammar.expression(part) for part, index in zip(parts, is_index, strict=True) if index]
    return spelled(letter, labels), indices


def _is_applied(grammar: Grammar, node: Node, name: str, bracket: Node) -> bool:
    """Whether the bracket after a name holds its arguments, and is not a factor."""
    if bracket.text not in BRACKETS:
        return False
    letter = letter_of(name)
    if is_list(bracket.inside) or is_word(name) or name == "Gamma":
        return True
    number, here = name in grammar.notation.numbers, name in grammar.nearby.numbers
    if letter in ("E", "P") and not here:
        return True
    function = name in grammar.notation.functions or letter in _FUNCTION_LETTERS
    if bracket.text != "(":
        return False
    if len(bracket.inside) == 1 or is_one_name(bracket.inside):
        return not here or not grammar.choose(("applied", node.at), 2)
    if here or (number and not function):
        return False
    return (function and not number) or grammar.choose(("applied", name), 2) != function


def arguments(grammar: Grammar, nodes: Nodes) -> tuple[list[Term], list[str]]:
    r"""A function's arguments and what stands between them. `x_1, \dots, x_n` counts as one."""
    parts, separators = split(nodes, SEPARATORS) if is_list(nodes) else ([nodes], [])
    while (at := next((at for at, part in enumerate(parts) if [*leaves(part)] == [DOTS]), 0)) and parts[at + 1 :]:
        start = at - 1 - (at > 1 and separators[at - 2] == "," and parts[at - 2][:1] != () and _alike(parts, at))
        name = "..".join("".join(leaves(part)) for part in (parts[start], parts[at + 1]))
        parts[start : at + 2], separators[start : at + 1] = [[Node(name, -1)]], []
    terms = [sym(part[0].text) if part and part[0].at < 0 else _argument(grammar, part) for part in parts]
    return terms, [_SEPARATORS.get(separator, separator) for separator in separators]


def _alike(parts: list[Nodes], at: int) -> bool:
    return [node.text for node in parts[at - 2][:1]] == [node.text for node in parts[at - 1][:1]]


def _argument(grammar: Grammar, nodes: Nodes) -> Term:
    if len(nodes) == 3 and nodes[1].text == "_" and ":" in leaves(nodes):  # x_{1:n}
        return sym("".join(leaves(nodes)))
    if len(nodes) == 1 and nodes[0].text[0] == '"':
        return sym(nodes[0].text[1:].strip() or "_")
    return grammar.expression(nodes)


def _applied(grammar: Grammar, cursor: Cursor, name: str, indices: list[Term], above: Nodes, primes: int) -> Term:
    terms, separators = arguments(grammar, cursor.next().inside)
    if name == "E" and cursor.take("_"):
        name = spelled(name, cursor.next().argument)
    if [*leaves(above)] == ["-", "1"]:
        name, above = name + "^-1", ()
    shape = (name, len(indices), *separators)
    if shape == ("psi", 0) and (grammar.notation.digamma or not grammar.choose("digamma", 2)):
        if len(above) == 1 and above[0].text == "(":
            return apply("polygamma", grammar.expression(above[0].inside), *terms)
        return grammar.raised(apply("polygamma", num(primes), *terms) if primes else apply("digamma", *terms), above)
    if shape in (("B", 0, ","), ("beta", 0, ","), ("Bcal", 0, ",")) and not primes:
        return grammar.raised(apply("beta", *terms), above)
    head = name + "_#" * len(indices)

    def at(point: Term) -> Term:
        return apply("gamma", point) if shape == ("Gamma", 0) else call(head, [*indices, point, *terms[1:]], separators)

    variable = (letter_of(terms[0].value) if terms[0].op == "sym" else "x") + "_"  # no author can write this name
    value = at(sym(variable) if primes else terms[0])
    for order in range(primes, 0, -1):
        value = bind("Derivative", variable, value, terms[0] if order == 1 else sym(variable))
    return grammar.raised(value, above)


def _prefixed(grammar: Grammar, cursor: Cursor, node: Node, below: Nodes, above: Nodes) -> Term:
    """A function such as log, which needs no brackets."""

    def of(argument: Term) -> Term:
        known = node.text in ("log", "exp", "erf", "atan")
        value = apply(node.text, argument) if known else call(node.text, [argument])
        if below and [*leaves(below)] != ["e"]:
            if node.text != "log":
                raise Unreadable(f"a subscript on {node.text} is not understood")
            value /= apply("log", grammar.expression(below))
        return call(node.text + "^-1", [argument]) if [*leaves(above)] == ["-", "1"] else grammar.raised(value, above)

    first = cursor.peek()
    if first.text in BRACKETS:
        if cursor.peek(1).text == "!" or (
            cursor.peek(1).text == "^" and node.text == "log" and grammar.choose(first.at, 2)
        ):
            return of(grammar.factor(cursor))
        argument = grammar.expression(cursor.next().inside)
        if node.text == "log" and cursor.peek().text == "(" and grammar.choose(("brackets", first.at), 2):
            argument *= grammar.factor(cursor)
        return of(argument)
    if first.text in SIGNS or first.text in (r"\sum", r"\prod", r"\int"):
        return of(grammar.signed(cursor))
    argument = grammar.factor(cursor)
    while first.text != "{" or node.text != "log" or any(inner.text == r"\choose" for inner in first.inside):
        following = cursor.peek()
        divides = following.text == "/"
        continues = following.text[0].isalnum() or following.text in (*BRACKETS, r"\sqrt", r"\frac", r"\binom", "{")
        if following.text in _PREFIXES or not (continues or divides) or grammar.choose(("reach", following.at), 2):
            break
        argument = argument / grammar.factor(cursor) if cursor.take("/") else argument * grammar.factor(cursor)
    return of(argument)
