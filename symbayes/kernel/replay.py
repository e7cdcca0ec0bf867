"""Certificates: theorems as JSON data. Loading one applies each rule again, and never searches.

`terms` lists rows [op, value, argument, ...], `contexts` lists rows [parent, fact, ...] after the empty context 0, and
`steps` lists rows [rule, context, label, input, ...]. Each row refers to earlier rows by position.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from symbayes.kernel import refutation  # noqa: F401 (these imports register the rules)
from symbayes.kernel.context import Context
from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.rules import calculus, logic, ranges  # noqa: F401
from symbayes.kernel.terms import BINDERS, FUNCTIONS, PROPOSITIONS, RELATIONS, Term, is_symbol, make, num
from symbayes.kernel.theorem import RULES, Theorem

FORMAT = 1
MAX_TERM_SIZE = 5_000_000  # nodes, counted as a tree
_ARITY = {
    **FUNCTIONS, **dict.fromkeys(RELATIONS | {"div", "pow", "becomes", "Limit", "Derivative"}, 2),
    **dict.fromkeys(("Sum", "Product", "Integral"), 3), **dict.fromkeys(("neg", "integer", "forall"), 1),
    **dict.fromkeys(("sym", "pi", "oo"), 0), **dict.fromkeys(("add", "mul", "and", "member", "data", "call"), -1),
}  # fmt: skip
_NAMED = BINDERS | {"sym", "data", "call"}
_NUMBER = re.compile(r"-?0x[0-9a-f]+(/0x[0-9a-f]+)?|-?\d{1,400}(/\d{1,400})?")


class Rejected(InputError):
    """A step of a certificate does not follow; `why` may hold terms."""

    def __init__(self, *why: str | Term) -> None:
        super().__init__("".join(map(str, why)))
        self.why = why


def _write_number(value: int | Fraction) -> str:
    parts = (value.numerator,) if value.denominator == 1 else (value.numerator, value.denominator)
    return "/".join(map(str if max(map(abs, parts)) < 10**400 else hex, parts))  # long decimals are slow to convert


def _read_number(text: str) -> Fraction:
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is not a number")
    return Fraction(*[int(part, 0 if "x" in part else 10) for part in text.split("/")])


def dump(question: dict[str, Any], entries: tuple[Any, ...]) -> dict[str, Any]:
    tables: dict[str, list[list[Any]]] = {"terms": [], "contexts": [], "steps": []}
    places: dict[Any, int] = {}

    def place(item: Term | Context | Theorem) -> int:
        if item not in places:
            if isinstance(item, Term):
                value = _write_number(item.value) if item.op == "num" else item.value
                table, row = "terms", [item.op, value, *map(place, item.args)]
            elif isinstance(item, Theorem):
                table, row = "steps", [item.rule, place(item.context), item.label, *map(write, item.inputs)]
            elif item.parent is None:
                return 0
            else:
                table, row = "contexts", [place(item.parent), *map(place, item.added)]
            tables[table].append(row)
            places[item] = len(tables[table]) - (table != "contexts")
        return places[item]

    def write(value: Any) -> Any:
        if isinstance(value, Term | Theorem):
            return {"term" if isinstance(value, Term) else "step": place(value)}
        if isinstance(value, Fraction) or (type(value) is int and abs(value) > 2**53):
            return {"fraction" if isinstance(value, Fraction) else "integer": _write_number(value)}
        if isinstance(value, tuple | list):
            return list(map(write, value))
        if isinstance(value, Mapping):
            return {"fields": {key: write(item) for key, item in value.items()}}
        if value is None or isinstance(value, bool | int | str):
            return value
        raise TypeError(f"a certificate cannot hold a {type(value).__name__}")

    return {"format": FORMAT, "question": write(question), "entries": write(entries), **tables}


def _term(op: str, value: Any, args: tuple[Term, ...]) -> Term:
    if op == "num" and not args:
        return num(_read_number(value))
    if _ARITY[op] != len(args) and not (_ARITY[op] < 0 and (len(args) > (op == "member") or op == "call")):
        raise ValueError(f"{op} has the wrong number of arguments")
    if (op in _NAMED) != isinstance(value, str) or (op not in _NAMED and value is not None):
        raise ValueError(f"{op} is wrongly named")
    if op in _NAMED and (not value or not is_symbol(value) or (op == "sym" and value == "#log")):
        raise ValueError(f"{value!r} is not a name")
    if op != "becomes" and any(
        (arg.op in PROPOSITIONS) != (op in ("and", "forall")) or arg.op == "becomes" for arg in args
    ):
        raise ValueError(f"{op} mixes numbers and statements")
    if sum(arg.size for arg in args) > MAX_TERM_SIZE:
        raise ValueError("a term is past the limit of size")
    return make(op, args, value)


def _typed(rule: Callable[..., Theorem], inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """The inputs, once each is of the type that the rule declares, and no name is one of the kernel's own."""
    declared = [kind for name, kind in rule.__annotations__.items() if name not in ("context", "return")]
    for place, value in enumerate(inputs):
        kind = declared[min(place, len(declared) - 1)]
        if type(value).__name__ != (kind if kind in ("Term", "Theorem", "str", "int") else "tuple"):
            raise ValueError(f"an input of {rule.__name__} is not a {kind}")
        if kind == "str" and (not value or value.startswith("#") or not is_symbol(value)):
            raise ValueError(f"{value!r} is not a name")
    return inputs


def load(root: Context, certificate: Mapping[str, Any]) -> tuple[dict[str, Any], tuple[Any, ...]]:
    """The question and the ledger's entries, with every theorem among them made again by the rules."""
    terms: list[Term] = []
    contexts, steps = [root], list[Theorem]()

    def at(table: list[Any], position: Any) -> Any:
        if type(position) is not int or position < 0:
            raise ValueError(f"{position!r} is not a position")
        return table[position]

    def read(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(read, value))
        if isinstance(value, float):
            raise ValueError("a number is not exact")
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        if kind == "fields":
            return {key: read(item) for key, item in content.items()}
        if kind in ("fraction", "integer"):
            return _read_number(content) if kind == "fraction" else int(_read_number(content))
        return at(steps, content) if kind == "step" else at(terms, value["term"])

    if certificate["format"] != FORMAT:
        raise InputError(f"the certificate has format {certificate['format']!r}, and this release reads {FORMAT}")
    for op, value, *args in certificate["terms"]:
        terms.append(_term(op, value, tuple(at(terms, arg) for arg in args)))
    for parent, *positions in certificate["contexts"]:
        facts = [at(terms, position) for position in positions]
        if any(fact.op not in PROPOSITIONS or any(name[0] == "#" for name in fact.free) for fact in facts):
            raise ValueError("an assumption is not a proposition about the user's names")
        contexts.append(at(contexts, parent).assume(*facts))
    for name, context, label, *inputs in certificate["steps"]:
        try:
            steps.append(RULES[name](at(contexts, context), *_typed(RULES[name], read(inputs))).because(label + ""))
        except Unproved as failure:
            raise Rejected(
                f"step {len(steps) + 1} ({name}) of the certificate does not follow: ", *failure.why
            ) from None
    return read(certificate["question"]), read(certificate["entries"])
