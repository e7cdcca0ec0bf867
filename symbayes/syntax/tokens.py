"""The words of the claim language, in the spellings that people type."""

from __future__ import annotations

import re

from symbayes.kernel.errors import InputError

MAX_LENGTH = 100_000  # characters in one claim or one list of assumptions

GREEK = dict(zip(
    "αβγδεϵζηθϑικλμµνξπρστυφϕχψωΓΔΘΛΞΠΣΦΨΩ",
    "alpha beta gamma delta epsilon epsilon zeta eta theta theta iota kappa lambda mu mu nu xi pi rho sigma tau "
    "upsilon phi phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega".split(),
    strict=True,
))  # fmt: skip
_LETTERS = str.maketrans({**GREEK, **dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True))})
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS = {
    "**": "^", "==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=",
    "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "⁄": "/",
    "∞": "oo", "∈": "in", "ℤ": "Z", "ℝ": "R", "ℕ": "N", "√": "sqrt", "Γ": "Gamma", "&": "and", "&&": "and",
}  # fmt: skip

# A Greek letter is a name by itself, so that αβ is refused as a missing `*` and is not read as one name.
_GREEK_PART = f"[{''.join(GREEK)}][0-9₀-₉]*"
_TOKEN = re.compile(
    rf"(?:[A-Za-z][A-Za-z0-9₀-₉]*|{_GREEK_PART})(?:_(?:[A-Za-z0-9₀-₉]+|{_GREEK_PART})?)*"
    r"|(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
    r"|\*\*|[=<>!]=|<>|&&|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+|\S"
)
END = ""


def plain_name(name: str) -> str:
    """A name with its Greek letters spelled out: `μ₀` is `mu0`."""
    return name if name.isascii() else name.translate(_LETTERS)


def _respell(word: str) -> list[str]:
    if word in _SPELLINGS:
        return [_SPELLINGS[word]]
    if word.isascii():
        return [word]
    if word[-1] in "⁰¹²³⁴⁵⁶⁷⁸⁹":
        digits = word.translate(_RAISED)
        return ["^", "-", digits[1:]] if digits[0] == "-" else ["^", digits]
    return [word] if word[0] in "₀₁₂₃₄₅₆₇₈₉" else [plain_name(word).replace("−", "-")]


def tokenize(text: str) -> list[str]:
    """The tokens in their standard spelling, then END."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the text has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    words = _TOKEN.findall(text)
    if text.isascii():
        return [_SPELLINGS.get(word, word) for word in words] + [END]
    return [*(token for word in words for token in _respell(word)), END]


def error_at(text: str, index: int, message: str) -> InputError:
    """An error that shows the text with a caret under its token number `index`."""
    starts = [match.start() for match in _TOKEN.finditer(text) for _ in _respell(match.group())]
    place = starts[index] if index < len(starts) else len(text.rstrip())
    first, last = max(0, place - 60), place + 40
    before = "..." * (first > 0) + text[first:place]
    line = before + text[place:last] + "..." * (last < len(text))
    shown = "".join(character if character.isprintable() else " " for character in line).rstrip()
    return InputError(f"{message}, at column {place + 1}\n    {shown}\n    {' ' * len(before)}^")
