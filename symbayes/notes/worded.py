r"""What the words say of a letter, as the relation that says the same: "even n" is `n/2 \in \mathbb{Z}`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from symbayes.syntax.tex.chains import Chain
from symbayes.syntax.tex.spelling import is_name
from symbayes.syntax.tex.tokens import Token

_WHOLE = r"# \in Zbb"
_QUALITIES = {  # in respelled tokens, with # for the letter
    r"(positive |non-?negative )?(integer|whole number)s?": [_WHOLE],
    r"even(?! (if|though|when|more|less|\w+er)\b)": [_WHOLE, r"# / 2 \in Zbb"],
    r"odd": [_WHOLE, r"( # + 1 ) / 2 \in Zbb"],
    r"negative(?![ -]*(binom|hyper|multi|defin|semi|exp))": ["# < 0"],
    r"real( numbers?)?": [r"# \in Rbb"],
}
_AFRESH = re.compile(r"(\bnow( on)?|henceforth|instead|this time),?( let| we write| write| we use)?\s*$")


def relations(chain: Chain, before: str, after: str) -> Iterator[Chain]:
    """The conditions that the words around a formula put on its letter."""
    letter = next((side for side in chain.sides if side and is_name(side[0].text)), None)
    if letter is None:
        return
    for quality, patterns in _QUALITIES.items():
        follows = re.match(rf"(and |, )*(is|are|be) (an? )?{quality}\b", after)
        beside = re.fullmatch(rf"{quality}[\s,.:]*", after) or re.search(
            rf"\bfor (all |any |every |an? )?{quality}\s*$", before
        )
        if (follows and patterns == [_WHOLE]) or ((follows or beside) and _is_plain(letter)):
            yield from (_spelled(pattern, letter) for pattern in patterns)


def renaming(chain: Chain, before: str, after: str) -> Chain | None:
    """A definition that cannot be read, if the words give a letter a new meaning: "from now on s denotes"."""
    if chain.signs or not _is_plain(chain.sides[0]):
        return None
    verb = r"(denotes?|stands? for|means?|be|is|for)\b"
    anew = (_AFRESH.search(before) and re.match(verb, after)) or re.match(rf"now {verb}|is now\b", after)
    return _spelled("# =", chain.sides[0]) if anew else None


def _is_plain(tokens: Sequence[Token]) -> bool:
    """Whether this is one letter, perhaps with a subscript."""
    texts = [token.text for token in tokens]
    subscripted = texts[1:2] == ["_"] and (len(texts) == 3 or (len(texts) == 5 and texts[2] == "{"))
    return bool(texts) and is_name(texts[0]) and (len(texts) == 1 or subscripted)


def _spelled(pattern: str, letter: Sequence[Token]) -> Chain:
    chain = Chain()
    for text in pattern.split():
        chain.extend(letter if text == "#" else [Token(text, letter[0].place)])
    return chain
