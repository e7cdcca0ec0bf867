"""The grammar of an expression: sums, products, fractions and powers. It reads every token, or refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from symbayes.kernel.terms import MINUS_OO, ONE, OO, Term, apply, make, num
from symbayes.syntax.parse import MAX_DIGITS
from symbayes.syntax.tex import names, operators
from symbayes.syntax.tex.calls import call
from symbayes.syntax.tex.dots import ELLIPSIS, filled
from symbayes.syntax.tex.notation import Notation, is_transpose, spelled
from symbayes.syntax.tex.operators import Factor
from symbayes.syntax.tex.spelling import DOTS, MAX_DEPTH, is_name
from symbayes.syntax.tex.tokens import Unreadable
from symbayes.syntax.tex.tree import BRACKETS, END, SIGNS, Cursor, Node, Nodes, leaves, split, unknown

MAX_READINGS = 64
_INFINITE = {(r"\infty",): OO, ("+", r"\infty"): OO, ("-", r"\infty"): MINUS_OO}


def readings(nodes: Nodes, notation: Notation, nearby: Notation) -> list[Term]:
    """Every plausible reading, the likeliest first. `nearby` is the notation of this formula alone."""
    found: dict[Term, None] = {}
    failure = None
    waiting: list[dict[object, int]] = [{}]
    for _ in range(MAX_READINGS):
        grammar = Grammar(notation, nearby, waiting.pop(0))
        try:
            found[grammar.expression(nodes)] = None
        except Unreadable as error:
            failure = failure or error
        waiting += grammar.alternatives
        if not waiting:
            if failure and not found:
                raise failure
            return list(found)
    raise failure or Unreadable("it can be read in too many ways")


def end_readings(nodes: Nodes, notation: Notation, nearby: Notation) -> list[Term]:
    """Likewise, where infinity may stand."""
    infinite = _INFINITE.get(tuple(leaves(nodes)))
    return [infinite] if infinite else readings(nodes, notation, nearby)


class Grammar:
    """One reading. Where the notation leaves a choice, it follows `choices`, and notes the ways not taken."""

    def __init__(self, notation: Notation, nearby: Notation, choices: dict[object, int]) -> None:
        self.notation, self.nearby, self.choices = notation, nearby, choices
        self.alternatives: list[dict[object, int]] = []
        self.bound: tuple[str, ...] = ()  # by the sums, products and limits around this point
        self.depth = 0

    def choose(self, what: object, count: int) -> int:
        if what not in self.choices:
            self.alternatives += [{**self.choices, what: other} for other in range(1, count)]
            self.choices[what] = 0
        return min(self.choices[what], count - 1)

    @contextmanager
    def binding(self, *indices: str) -> Iterator[None]:
        outer, self.bound = self.bound, (*self.bound, *indices)
        try:
            yield
        finally:
            self.bound = outer

    def expression(self, nodes: Nodes) -> Term:
        parts, infixes = split(nodes, (r"\over", r"\choose"))
        if len(infixes) == 1:
            return self._stacked(infixes[0], *parts)
        cursor = Cursor(nodes)
        term = self.sum(cursor)
        if cursor.peek() is not END:
            raise unknown(cursor.peek())
        return term

    def end(self, nodes: Nodes) -> Term:
        """A bound or a limit point, which may be infinite."""
        return _INFINITE.get(tuple(leaves(nodes))) or self.expression(nodes)

    def sum(self, cursor: Cursor) -> Term:
        terms = [self.signed(cursor)]
        while cursor.peek().text in SIGNS:
            terms.append(self.signed(cursor))
        terms = filled("Sum", [ELLIPSIS if term is -ELLIPSIS else term for term in terms])
        total = terms[0] if len(terms) == 1 else make("add", tuple(terms))
        if cursor.peek().text == "|" and cursor.peek(1).text in ("_", "^"):  # F + G \big|_a^b
            cursor.next()
            whole = len(terms) > 1 and not self.choose(("bar", cursor.peek().at), 2)
            value = operators.evaluated(self, total if whole else terms[-1], *cursor.scripts()[:2])
            terms = [value] if whole else [*terms[:-1], value]
            rest = [self.sum(cursor)] if cursor.peek().text in SIGNS else []
            return make("add", (*terms, *rest)) if terms[1:] or rest else value
        return total

    def signed(self, cursor: Cursor) -> Term:
        negative = False
        while cursor.peek().text in SIGNS:
            negative ^= cursor.next().text == "-"
        if cursor.peek().text == DOTS and cursor.peek(1).text in (*SIGNS, END.text):
            cursor.next()
            return ELLIPSIS
        term = self.joined(self.factors(cursor))
        return -term if negative else term

    def factors(self, cursor: Cursor) -> list[Factor]:
        """All up to the next + or -."""
        found: list[Factor] = []
        while not found or not _ends_product(cursor):
            link = ""
            while found and cursor.peek().text in (r"\cdot", "/") and link != "/":  # a sign repeats across a line break
                link = cursor.next().text
            negative = bool(link) and cursor.take("-")
            with self._deeper():
                reached = operators.read(self, cursor)
            first, *rest = reached or [Factor("", self.factor(cursor))]
            found += [Factor(link, -first.term if negative else first.term), *rest]
        return found

    def joined(self, factors: list[Factor]) -> Term:
        """The product. In `a/bc`, what stands close behind the divisor may divide too."""
        above: list[Term] = []
        at = 0
        while at < len(factors):
            link, term = factors[at]
            at += 1
            if link != "/":
                above.append(term)
                continue
            close = next((n for n, factor in enumerate(factors[at:]) if factor.link), len(factors) - at)
            taken = close - self.choose(("slash", *factors[at - 1 :]), close + 1)
            above = [_product(above) / _product([term, *(factor.term for factor in factors[at : at + taken])])]
            at += taken
        return _product(above)

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")
        yield
        self.depth -= 1

    def factor(self, cursor: Cursor) -> Term:
        with self._deeper():
            return self._factor(cursor)

    def _factor(self, cursor: Cursor) -> Term:
        node = cursor.next()
        if is_name(node.text):
            return self.postfix(cursor, names.read(self, cursor, node))
        if node.text == DOTS:
            return ELLIPSIS
        if node.text == r"\langle":
            below, above, _ = cursor.scripts()
            return self.raised(call(spelled("E", below), [self.expression(node.inside)]), above)
        if node.text in BRACKETS and cursor.peek().text in ("_", "^"):
            return self.postfix(cursor, self._scripted_bracket(node, *cursor.scripts()))
        return self.postfix(cursor, self._primary(node, cursor))

    def postfix(self, cursor: Cursor, term: Term) -> Term:
        while cursor.peek().text in ("!", "^", r"\%", "%"):
            mark = cursor.next().text
            if mark == "!" and cursor.peek().text == "!":
                raise Unreadable("a double factorial is not understood")
            if mark == "^":
                term = self.raised(term, cursor.next().argument)
            else:
                percent = num(Fraction(term.value) / 100) if term.op == "num" else term / 100
                term = apply("factorial", term) if mark == "!" else percent
        return term

    def raised(self, base: Term, above: Nodes) -> Term:
        if not above:
            return base
        if is_transpose(above) and (self.notation.matrices or "T" not in self.notation.numbers):
            raise Unreadable("vectors and matrices are not checked")
        if len(above) == 2 and above[0].text in (r"\overline", r"\underline"):
            return apply("rf" if above[0].text == r"\overline" else "ff", base, self.expression(above[1].argument))
        if len(above) == 1 and above[0].text in ("(", "["):  # perhaps a label, or a rising factorial
            exponent = self.expression(above[0].inside)
            if above[0].text == "[" or (not exponent.args and base.op != "num"):
                return make("call", (base, exponent), "(#)^(#)")
        return base ** self.expression(above)

    def _scripted_bracket(self, node: Node, below: Nodes, above: Nodes, primes: int) -> Term:
        if primes:
            raise Unreadable("a prime on a bracket is not understood")
        inside = self.expression(node.inside)
        if any(mark.text == "=" for mark in below) or (below and above and node.text != "("):
            return operators.evaluated(self, inside, below, above)
        if below:
            if node.text != "(":
                raise Unreadable("a subscript on a bracket is not understood")
            rising = self.notation.rising or not self.choose("Pochhammer", 2)
            inside = apply("rf" if rising else "ff", inside, self.expression(below))
        return self.raised(inside, above)

    def _primary(self, node: Node, cursor: Cursor) -> Term:
        if node.text in (*BRACKETS, "{"):
            return self.expression(node.inside)
        if node.text in "0123456789.":
            return self._number(node, cursor)
        if node.text in (r"\frac", r"\binom"):
            return self._stacked(node.text, cursor.next().argument, cursor.next().argument)
        if node.text == r"\sqrt":
            degree = self.expression(cursor.next().inside) if cursor.peek().text == "[" else None
            following = cursor.next()
            radicand = self._primary(following, cursor) if following.text == r"\frac" else None
            radicand = radicand or self.expression(following.argument)
            if degree and degree.op == "num" and degree.value % 2 == 1 and radicand.op == "neg" and not radicand.free:
                return -(radicand.args[0] ** (ONE / degree))
            return apply("sqrt", radicand) if degree is None else radicand ** (ONE / degree)
        if node.text == "|":
            start = cursor.at
            while not cursor.take("|"):
                cursor.next()
            return apply("Abs", self.expression(cursor.nodes[start : cursor.at - 1]))
        raise unknown(node)

    def _stacked(self, command: str, top: Nodes, bottom: Nodes) -> Term:
        if command in (r"\frac", r"\over"):
            return self.expression(top) / self.expression(bottom)
        counts = bottom[0].inside if len(bottom) == 1 and bottom[0].text == "{" else bottom
        if any(node.text == "," for node in counts):
            return call("multinomial", [self.expression(top), *names.arguments(self, counts)[0]])
        return apply("binomial", self.expression(top), self.expression(bottom))

    def _number(self, first: Node, cursor: Cursor) -> Term:
        digits = first.text
        while cursor.peek().text in "0123456789." and len(digits) <= MAX_DIGITS:
            digits += cursor.next().text
        if len(digits) > MAX_DIGITS or not re.fullmatch(r"\d*\.?\d+", digits):
            raise Unreadable(f"{digits[:20]} is not a number that can be read")
        value = num(Fraction(digits))
        fraction = "".join(leaves([cursor.peek(1), cursor.peek(2)]))
        if cursor.peek().text == r"\frac" and (digits + fraction).isdigit() and self.choose(("mixed", first.at), 2):
            return value + self._primary(cursor.next(), cursor)  # two and a half
        return value


def _ends_product(cursor: Cursor) -> bool:
    text = cursor.peek().text
    return text in (*SIGNS, END.text) or (text == "|" and cursor.peek(1).text in ("_", "^"))


def _product(terms: list[Term]) -> Term:
    terms = filled("Product", terms)
    return terms[0] if len(terms) == 1 else make("mul", tuple(terms))
