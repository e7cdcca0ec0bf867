"""The claim language, from text to terms. It is trusted: it simplifies nothing, and refuses what is ambiguous.

`a > b` is `lt(b, a)`, `a - b` is `add(a, neg(b))`, and `a/b/c*d/e` is `mul(div(a, mul(b, c)), div(d, e))`,
so that no long sum or product nests.
"""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NoReturn

from symbayes.kernel.terms import FUNCTIONS, MINUS_OO, ONE, OO, PI, Term, make, num, sym
from symbayes.syntax.tokens import END, error_at, tokenize

MAX_NESTING = 50  # brackets, exponents, signs and bound variables inside one another
MAX_DIGITS = 4000  # in one number, and in the power of ten after its `e`

_RANGED = ("Sum", "Product", "Integral")
_ARITY = {name: count for name, count in FUNCTIONS.items() if name != "rgamma"}
_ALIASES = {"ln": "log", "abs": "Abs", "arctan": "atan", "RisingFactorial": "rf", "FallingFactorial": "ff"}
_CALLABLE = (*_ARITY, *_RANGED, "Derivative", "Limit", "trigamma")
_RESERVED = frozenset({*_CALLABLE, "in", "and"} - {"beta", "gamma"})
_MEANT = {
    "B": "beta", "C": "binomial", "choose": "binomial", "comb": "binomial", "nCr": "binomial", "psi": "digamma",
    "pochhammer": "rf", "integrate": "Integral", "int": "Integral", "diff": "Derivative", "lim": "Limit",
    "prod": "Product", "summation": "Sum", "H": "harmonic",
}  # fmt: skip
_SIGNS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "lt", ">=": "le"}
_CONSTANTS = {"pi": PI, "EulerGamma": -make("digamma", (ONE,))}  # SymPy prints the second in answers
_SEPARATORS = (",", ";", "and")


def parse_expression(text: str) -> Term:
    """An expression, such as `a/(a+b)`."""
    parser = _Parser(text)
    term = parser.sum()
    if parser.token in _SIGNS:
        parser.fail("an expression is needed here, not a relation")
    parser.expect(END)
    return term


def parse_claim(text: str) -> Term:
    """A relation. A chain such as `0 < w < 1` is the `and` of its links."""
    parser = _Parser(text)
    if tight := re.search(r"(?<=[\w)\]|!])!=", text):  # 3!=6; in an assumption, a!=b can only mean one thing
        message = "this could be a factorial or 'not equal': write 'n! = ...' or 'n != ...'"
        parser.fail(message, len(tokenize(text[: tight.start()])) - 1)
    links = parser.relation()
    while parser.take("and"):
        links += parser.relation()
    parser.expect(END)
    if not links:
        parser.fail("there is nothing to prove: every name is real", 0)
    return links[0] if len(links) == 1 else make("and", tuple(links))


def parse_assumptions(text: str) -> tuple[Term, ...]:
    """Relations between commas, with each chain split into its links. `a, b > 0` is short for two."""
    parser = _Parser(text)
    facts: list[Term] = []
    while parser.token != END:
        facts += parser.assumption()
        if not parser.take(*_SEPARATORS):
            parser.expect(END)
        parser.take("and")
    return tuple(facts)


def _is_name(token: str) -> bool:
    return token[:1].isalpha() and token.isascii()


def _is_number(token: str) -> bool:
    return token.lstrip(".")[:1].isdigit() and token.isascii()


def _joined(op: str, terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else make(op, tuple(terms))


def _link(sign: str, left: Term, right: Term) -> Term:
    return make(_SIGNS[sign], (right, left) if sign[0] == ">" else (left, right))


class _Parser:
    __slots__ = ("text", "tokens", "index", "token", "depth", "deepest")

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, tokenize(text)
        self.index, self.token, self.depth, self.deepest = 0, self.tokens[0], 0, 0

    def advance(self) -> str:
        token = self.token
        self.index += 1
        self.token = self.tokens[self.index]
        return token

    def take(self, *tokens: str) -> bool:
        return self.token in tokens and bool(self.advance())

    def peek(self, ahead: int = 1) -> str:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def fail(self, message: str, index: int | None = None) -> NoReturn:
        raise error_at(self.text, self.index if index is None else index, message)

    def unexpected(self, wanted: str) -> NoReturn:
        found = "the end" if self.token == END else repr(self.token[:30])
        self.fail(f"expected {wanted} but found {found}")

    def expect(self, token: str, wanted: str = "") -> None:
        if self.token != token:
            if self.token == ")" and token == END:
                self.fail("this bracket closes nothing")
            self.unexpected(wanted or (repr(token) if token else "an operator or the end"))
        if token != END:
            self.advance()

    def keep_to_limit(self, depth: int) -> None:
        if depth > MAX_NESTING:
            self.fail(f"the expression is nested more than {MAX_NESTING} deep")

    # Propositions

    def assumption(self) -> list[Term]:
        start, names = self.index, []
        while _is_name(self.token) and self.peek() == ",":
            names.append(self.atom())
            self.advance()
        if not names:
            return self.relation()
        subject = self.sum()
        links = self.relation(subject)
        # After `0 < a`, the names in `b, c < 1` could belong to either relation.
        if subject.op != "sym" or (start > 2 and self.tokens[start - 3] in _SIGNS and _is_name(self.tokens[start - 2])):
            self.fail("give this name a relation of its own", start)
        return [
            make(link.op, tuple(name if arg is subject else arg for arg in link.args))
            for name in (*names, subject)
            for link in links
        ]

    def relation(self, left: Term | None = None) -> list[Term]:
        if left is None and self.token in ("Eq", "Ne") and self.peek() == "(":
            return [make(self.token.lower(), self.arguments(self.advance(), 2))]
        left = self.sum() if left is None else left
        if self.take("in"):
            return self.membership(left)
        if self.token not in _SIGNS:
            self.unexpected("a relation (=, !=, <, <=, >, >= or in)")
        links: list[Term] = []
        while self.token in _SIGNS:
            if self.token == "!=" and links and links[-1].op == "ne":
                self.fail("a chain of != is ambiguous: write each pair")
            sign, right = self.advance(), self.sum()
            links.append(_link(sign, left, right))
            left = right
        return links

    def membership(self, term: Term) -> list[Term]:
        if self.take("Z", "ZZ", "Integers"):
            return [make("integer", (term,))]
        if term.op == "sym" and self.take("R", "RR", "Reals"):
            return []
        if self.take("{"):
            return [make("member", (term, *self.listed("}")))]
        if self.token == "N":
            self.fail("N may start at 0 or at 1: write 'n in Z, n >= 0' or 'n in Z, n >= 1'")
        if self.token not in ("(", "["):
            self.unexpected("Z, a set such as {0, 1} or an interval")
        opening, low = self.advance(), self.bound()
        self.expect(",")
        high = self.bound()
        if self.token not in (")", "]") or low is OO or high is MINUS_OO:
            self.unexpected("the end of an interval that runs upwards")
        above = make("lt" if opening == "(" else "le", (low, term))
        below = make("lt" if self.advance() == ")" else "le", (term, high))
        return [link for link in (above, below) if link.args[0] is not MINUS_OO and link.args[1] is not OO]

    # Expressions

    def sum(self) -> Term:
        terms = []
        while True:
            negative = self.token in ("+", "-") and self.advance() == "-"
            term = self.product()
            terms.append(make("neg", (term,)) if negative else term)
            if self.token not in ("+", "-"):
                return _joined("add", terms)

    def product(self) -> Term:
        top = [self.factor()]
        fractions = []
        while self.token in ("*", "/"):
            if self.advance() == "*":
                top.append(self.factor())
                continue
            bottom = [self.factor()]
            while self.take("/"):
                bottom.append(self.factor())
            fractions.append(make("div", (_joined("mul", top), _joined("mul", bottom))))
            top = []
        return _joined("mul", fractions + top)

    def factor(self) -> Term:
        self.depth += 1
        if self.depth > self.deepest:
            self.deepest = self.depth
            self.keep_to_limit(self.depth)
        if self.token in ("+", "-"):
            term = make("neg", (self.factor(),)) if self.advance() == "-" else self.factor()
        else:
            term = self.atom()
            if self.token == "!":
                self.advance()
                term = make("factorial", (term,))
                if self.token == "!":
                    self.fail("!! is ambiguous: write (n!)!, or a double factorial as a Product")
            if self.token == "^":
                self.advance()
                term = make("pow", (term, self.factor()))
            elif self.token == "(" or (self.token[:1].isalnum() and self.token not in ("in", "and")):
                self.fail("an operator is missing: write * to multiply")
        self.depth -= 1
        return term

    def atom(self) -> Term:
        token = self.token
        if _is_name(token):
            return self.named()
        if _is_number(token):
            return self.number()
        if token not in ("(", "|"):
            self.unexpected("a number, a name or '('")
        self.advance()
        term = self.sum()
        self.expect(")" if token == "(" else "|")
        return term if token == "(" else make("Abs", (term,))

    def number(self) -> Term:
        digits, _, exponent = self.token.lower().partition("e")
        if len(self.token) > MAX_DIGITS or (exponent and len(digits) + abs(int(exponent)) > MAX_DIGITS):
            self.fail(f"a number may have at most {MAX_DIGITS:,} digits")
        token = self.advance()
        return num(int(token) if token.isdigit() else Fraction(token))

    def named(self) -> Term:
        name = self.advance()
        if self.token == "(":
            return self.call(name)
        if name == "oo":
            self.fail("oo may only be a bound of a Sum, Product or Integral, or the point of a Limit", self.index - 1)
        if name in _RESERVED:
            wrong = "is not a name" if name in ("in", "and") else f"needs brackets: {name}(...)"
            self.fail(f"{name!r} {wrong}", self.index - 1)
        if self.token == "[":
            self.advance()
            return make("data", self.listed("]"), name)
        return _CONSTANTS.get(name) or sym(name)

    def listed(self, closing: str) -> tuple[Term, ...]:
        terms = [self.sum()]
        while self.take(","):
            terms.append(self.sum())
        self.expect(closing)
        return tuple(terms)

    def arguments(self, name: str, *counts: int) -> tuple[Term, ...]:
        start = self.index - 1
        self.advance()
        args = self.listed(")")
        if len(args) not in counts:
            self.fail(f"{name} takes {counts[0]} argument{'s' * (counts[0] > 1)}, not {len(args)}", start)
        return args

    def call(self, name: str) -> Term:
        name = _ALIASES.get(name, name)
        if name == "log":
            logs = [make("log", (arg,)) for arg in self.arguments(name, 1, 2)]
            return _joined("div", logs)
        if name in _ARITY:
            return make(name, self.arguments(name, _ARITY[name]))
        if name == "trigamma":
            return make("polygamma", (ONE, *self.arguments(name, 1)))
        if name == "Rational":
            return make("div", self.arguments(name, 2))
        if name not in (*_RANGED, "Derivative", "Limit", "Subs"):
            self.fail(_unknown_function(name), self.index - 1)
        self.advance()
        around, self.deepest = self.deepest, self.depth
        term = self.sum()
        self.expect(",", "',' and a variable")
        rest = {"Derivative": self.derivative, "Limit": self.limit, "Subs": self.subs}.get(name)
        term = rest(term) if rest else self.ranges(name, term)
        self.expect(")")
        self.deepest = max(around, self.deepest)
        return term

    # Binders: each reads what follows the body and its comma

    def variable(self) -> str:
        if (
            not _is_name(self.token)
            or self.token in _RESERVED
            or self.token in (*_CONSTANTS, "oo")
            or self.peek() == "["
        ):
            self.unexpected("the plain name of a variable")
        return self.advance()

    def bound(self) -> Term:
        signed = self.token in ("+", "-")
        word = self.peek(signed)
        if self.peek(signed + 1) in (",", ")", "]"):
            if word.lower() in ("inf", "infty", "infinity"):
                self.fail("infinity is written oo")
            if word == "oo":
                negative = signed and self.advance() == "-"
                self.advance()
                return MINUS_OO if negative else OO
        return self.sum()

    def wrap(self, op: str, name: str, body: Term, *outer: Term) -> Term:
        """One more binder around a body that has been read. It nests the body deeper, with no bracket to show it."""
        self.deepest += 1
        self.keep_to_limit(self.deepest)
        return make(op, (body, *outer), name)

    def ranges(self, op: str, term: Term) -> Term:
        while True:
            self.expect("(", "a range such as (k, 0, n)")
            name = self.variable()
            self.expect(",", "',' and the lower bound")
            low = self.bound()
            self.expect(",", "',' and the upper bound")
            high = self.bound()
            self.expect(")")
            term = self.wrap(op, name, term, low, high)
            if not self.take(","):
                return term

    def derivative(self, term: Term) -> Term:
        while True:
            bracketed, name, order = self.take("("), self.variable(), 1
            if bracketed or (self.token == "," and _is_number(self.peek())):
                self.expect(",")
                if not (self.token.isascii() and self.token.isdigit() and len(self.token) < 9):
                    self.unexpected("the order of the derivative, as a whole number")
                order = int(self.advance())
            if bracketed:
                self.expect(")")
            for _ in range(order):
                term = self.wrap("Derivative", name, term, sym(name))
            if not self.take(","):
                return term

    def limit(self, term: Term) -> Term:
        name = self.variable()
        self.expect(",", "',' and the point of the limit")
        return make("Limit", (term, self.bound()), name)

    def subs(self, term: Term) -> Term:
        if term.op != "Derivative" or term.args[1] is not sym(term.value) or self.token != term.value:
            self.fail("Subs only gives the point of a derivative: Subs(Derivative(f, x), x, point)")
        self.advance()
        self.expect(",")
        return make("Derivative", (term.args[0], self.sum()), term.value)


def _unknown_function(name: str) -> str:
    from difflib import get_close_matches

    known = {function.lower(): function for function in _CALLABLE}
    close = get_close_matches(name.lower()[:40], known, 1, 0.7)
    meant = _MEANT.get(name) or (known[close[0]] if close else None)
    advice = [f"did you mean {meant}(...)?"] if meant else []
    if not meant or len(name) == 1:
        advice.append(f"to multiply, write {name[:40]}*(...)")
    return f"unknown function {name[:40]!r} ({' Or, '.join(advice)})"
