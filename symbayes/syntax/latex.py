"""Terms as LaTeX, the way a textbook sets them. Only amsmath and amssymb are needed, and any name is safe."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symbayes.kernel.terms import ONE, PROPOSITIONS, Term, sym
from symbayes.syntax.layout import (
    ATOM,
    FACTORIAL,
    POWER,
    PRODUCT,
    RELATION,
    chains,
    derivative_order,
    digits,
    level,
    spelled_out,
)
from symbayes.syntax.tokens import GREEK

_SIGNS = {"eq": "=", "ne": r"\ne", "lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge"}
_LETTERS = {name: "\\" + name for name in (*GREEK.values(), "varepsilon", "varphi", "vartheta", "ell", "Upsilon")}
_LETTERS |= {"lam": r"\lambda", "lamda": r"\lambda", "eps": r"\varepsilon"}
_FUNCTIONS = {
    "gamma": r"\Gamma", "beta": r"\mathrm{B}", "digamma": r"\psi", "exp": r"\exp", "log": r"\log",
    "erf": r"\operatorname{erf}", "atan": r"\arctan",
}  # fmt: skip
_OPERATORS = {"Sum": r"\sum", "Product": r"\prod", "Integral": r"\int"}
_OPEN_ENDED = frozenset({"Sum", "Product", "Limit", "Derivative"})  # these would swallow a factor to their right
_TALL = _OPEN_ENDED | {"Integral", "div", "binomial", "rgamma"}
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "[": "{[}", "]": "{]}",
    "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\ldots{}",
    **{letter: rf"\ensuremath{{\{name}}}" for letter, name in GREEK.items()},
    **{sign: rf"\ensuremath{{{command}}}" for sign, command in zip(
        "−≤≥≠∞∈×·±→≈∝∑∫",
        r"- \le \ge \ne \infty \in \times \cdot \pm \to \approx \propto \sum \int".split(),
        strict=True,
    )},
}  # fmt: skip
_ACCENTS = {"\u0301": "'", "\u0300": "`", "\u0302": "^", "\u0308": '"', "\u0303": "~", "\u0327": "c", "\u030c": "v"}


def escape(words: str) -> str:
    """Plain text that LaTeX prints as it stands. A character that pdflatex lacks prints as its code point."""
    return "".join(map(_character, words))


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~" or character == "\n":
        return character
    if character.isspace():
        return " "
    from unicodedata import normalize

    letter, *marks = list(normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def latex_name(name: str, indices: Iterable[str] = ()) -> str:
    r"""`mu0` is \mu_{0}, `xbar` is \bar{x}, `tau_n` is \tau_{n}, and a word stays upright."""
    parts = re.fullmatch(r"\\?([A-Za-z]+)([0-9]*)((?:_[A-Za-z0-9]+)*|_\{[A-Za-z0-9]+\})('*)", name)
    if parts is None:
        head, below, primes = rf"\text{{{escape(' '.join(name.split()))}}}", [], ""
    else:
        head, primes = _word(parts[1]), parts[4]
        below = [_word(part) for part in (parts[2], *re.split("[_{}]", parts[3])) if part]
    below += indices
    return (f"{{{head}{primes}}}" if primes else head) + (f"_{{{','.join(below)}}}" if below else "")


def _word(word: str) -> str:
    if len(word) == 1 or word.isdigit():
        return word
    if word in _LETTERS:
        return _LETTERS[word]
    for accent in ("bar", "hat", "tilde"):
        stem = word.removesuffix(accent)
        if stem != word and (len(stem) == 1 or stem in _LETTERS):
            return rf"\{accent}{{{_word(stem)}}}"
    return rf"\mathrm{{{word}}}"


def latex_conditions(facts: Iterable[Term]) -> list[str]:
    """Each condition, with neighbouring bounds joined: `0 < p < 1`."""
    return [
        _proposition(chain[0])
        if len(chain) == 1 and isinstance(chain[0], Term)
        else " ".join(_SIGNS[part] if isinstance(part, str) else latex(part) for part in chain)
        for chain in chains(facts)
    ]


def latex(term: Term, least: int = RELATION, small: bool = False) -> str:
    """A term for math mode, in brackets if it binds less tightly than `least`. `small` is for a script."""
    term = _arranged(term)
    args = term.args
    if _level(term, small) < least:
        return _bracketed(latex(term, small=small), term, small)
    match term.op:
        case "num":
            return digits(term.value)
        case "sym":
            return latex_name(term.value)
        case "pi":
            return r"\pi"
        case "oo":
            return r"\infty"
        case "data":
            indices = list(map(_script, args))
            return latex_name(term.value, ["".join(indices)] if all(map(_is_letter, args)) else indices)
        case "add":
            return _sum(term, small)
        case "neg":
            return "-" + latex(args[0], PRODUCT, small)
        case "mul":
            return _product(term, small)
        case "div" if _is_slashed(term, small):
            return f"{latex(args[0], PRODUCT, True)}/{latex(args[1], POWER, True)}"
        case "div":
            return rf"\frac{{{_over(args[0])}}}{{{_over(args[1])}}}"
        case "pow":
            return f"{_base(args[0], small)}^{{{_script(args[1])}}}"
        case "factorial":
            return _base(args[0], small) + "!"
        case "given":
            return r" \mid ".join(filter(None, [latex(args[0]), ", ".join(map(latex, args[1:]))]))
        case "becomes":
            return f"{latex(args[0])} = {latex(args[1])}"
    if term.op in PROPOSITIONS:
        return r",\quad ".join(latex_conditions([term]))
    return _binder(term, small) if term.op in _OPEN_ENDED or term.op == "Integral" else _function(term, small)


def _arranged(term: Term) -> Term:
    """The term as it is set: a sum, an integral or a tall exponential stands beside its divisor, not above it."""
    term = spelled_out(term)
    if term.op == "div":
        top, bottom = term.args
        if (top.op in _OPERATORS or (top.op == "exp" and _is_tall(top))) and not _is_tall(bottom):
            return ONE / bottom * top
    return term


def _over(part: Term) -> str:
    """A numerator or a denominator. One that is itself a simple fraction takes a slash."""
    part = spelled_out(part)
    return latex(part, small=part.op == "div" and _is_slashed(part, True))


def _level(term: Term, small: bool) -> int:
    if term.op in _OPEN_ENDED or term.op == "Integral":
        return PRODUCT
    if term.op in ("rf", "ff") or _is_power_of_e(term):
        return POWER
    return POWER if term.op == "div" and not _is_slashed(term, small) else level(term)


def _is_letter(term: Term) -> bool:
    return term.op == "sym" and len(term.value) == 1


def _is_slashed(fraction: Term, small: bool) -> bool:
    return small and not any(_is_tall(arg) for arg in fraction.args) and fraction.size < 16


def _is_power_of_e(term: Term) -> bool:
    """A short exponent goes on e, unless e is also a name in it."""
    return term.op == "exp" and term.size < 9 and term.ops.isdisjoint(_TALL - {"div"}) and "e" not in term.free


def _is_tall(term: Term) -> bool:
    term = spelled_out(term)
    if term.op in _TALL:
        return True
    return (
        term.op != "data"
        and not _is_power_of_e(term)
        and any(map(_is_tall, term.args[: 1 if term.op == "pow" else None]))
    )


def _script(term: Term) -> str:
    return latex(term, small=True)


def _bracketed(inside: str, term: Term, small: bool) -> str:
    return rf"\left({inside}\right)" if not small and _is_tall(term) else f"({inside})"


def _base(term: Term, small: bool) -> str:
    """What a power or a factorial sign applies to."""
    if term.op in ("log", "sqrt", "exp"):
        return _bracketed(latex(term, small=small), term, small)
    return latex(term, ATOM, small)


def _sum(term: Term, small: bool) -> str:
    parts = []
    for arg in map(_arranged, term.args):
        negative = arg.op == "neg"
        sign = "-" if negative else "+"
        parts += [sign if small else f" {sign} ", latex(arg.args[0] if negative else arg, PRODUCT, small)]
    return parts[0].strip(" +") + "".join(parts[1:])


def _ends_open(term: Term) -> bool:
    return term.op in _OPEN_ENDED or (term.op == "mul" and bool(term.args) and _ends_open(_arranged(term.args[-1])))


def _product(term: Term, small: bool) -> str:
    factors = list(map(_arranged, term.args))
    text = ""
    for place, factor in enumerate(factors):
        following = factors[place + 1] if place + 1 < len(factors) else None
        swallows = following is not None and (_ends_open(factor) or (small and factor.op == "div"))
        part = latex(factor, FACTORIAL if swallows else PRODUCT, small)
        text += (_between(factors[place - 1], text, part) if place else "") + part
    return text


def _between(previous: Term, before: str, after: str) -> str:
    r"""What stands between two factors, so that neither 2 3 nor 2\frac{1}{3} reads as one number."""
    if after[0].isdigit() or (after.startswith(r"\frac") and (before[-1].isdigit() or previous.op == "div")):
        return r" \cdot "
    if previous.op == "num" or after.startswith((r"\sum", r"\prod", r"\int", r"\left")):
        return " "
    if previous.op in ("sym", "data"):  # a word must not run into its neighbour
        return r"\," if after.startswith((r"\mathrm", r"\Gamma")) or r"\mathrm" in latex(previous) else " "
    return " " if previous.op in ("pow", "add", "pi", "binomial") else r"\,"


def _binder(term: Term, small: bool) -> str:
    name, body, outer = latex_name(term.value), term.args[0], term.args[1:]
    if term.op == "Limit":
        return rf"\lim_{{{name} \to {_script(outer[0])}}} {latex(body, PRODUCT, small)}"
    if term.op == "Derivative":
        body, order = derivative_order(term)
        d = r"\partial" if len(body.free) > 1 else "d"
        power = f"^{{{order}}}" if order > 1 else ""
        text = rf"\frac{{{d}{power}}}{{{d} {name}{power}}} "
        text += latex(body, PRODUCT if body.op == "Derivative" else POWER, small)
        return text if outer[0] is sym(term.value) else rf"\left.{text}\right|_{{{name} = {_script(outer[0])}}}"
    low, high = map(_script, outer)
    inside = latex(body, PRODUCT, small)
    if term.op == "Integral":
        return rf"\int_{{{low}}}^{{{high}}} {'' if body is ONE else inside}\,d{name}"
    return f"{_OPERATORS[term.op]}_{{{name}={low}}}^{{{high}}} {inside}"


def _function(term: Term, small: bool) -> str:
    args = term.args
    match term.op:
        case "sqrt":
            return rf"\sqrt{{{latex(args[0], small=small)}}}"
        case "Abs":
            return rf"\left|{latex(args[0], small=small)}\right|"
        case "binomial":
            return rf"\binom{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "rf":
            return f"{_bracketed(latex(args[0], small=small), args[0], small)}_{{{_script(args[1])}}}"
        case "ff":
            return rf"{_base(args[0], small)}^{{\underline{{{_script(args[1])}}}}}"
        case "harmonic":
            return f"H_{{{_script(args[0])}}}"
        case "exp" if _is_power_of_e(term):
            return r"\mathrm{e}" + ("" if args[0] is ONE else f"^{{{_script(args[0])}}}")
        case "polygamma":
            head, args = r"\psi'" if args[0] is ONE else rf"\psi^{{({_script(args[0])})}}", args[1:]
        case "call":
            head = re.sub(r"^\\mathrm", r"\\operatorname", latex_name(term.value))
            if term.value in ("Gamma", "Beta"):  # the distributions, not the functions
                head = rf"\operatorname{{{term.value}}}"
        case _:
            head = _FUNCTIONS.get(term.op) or rf"\operatorname{{{term.op}}}"
    inside = ", ".join([latex(arg, small=small) for arg in args])
    return rf"{head}\!\left({inside}\right)" if not small and any(map(_is_tall, args)) else f"{head}({inside})"


def _proposition(term: Term) -> str:
    if term.op == "member":
        return rf"{latex(term.args[0])} \in \{{{', '.join(map(latex, term.args[1:]))}\}}"
    return rf"{latex(term.args[0])} \in \mathbb{{Z}}" if term.op == "integer" else latex(term)
