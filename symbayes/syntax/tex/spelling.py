r"""One spelling for each thing. Spacing, sizes, colours and labels go; a name becomes one token.

Afterwards a token that starts with a letter is a name (`x`, `alpha`, `xbar`, `Var`, `log`), and one that starts with
`"` holds words of prose.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from symbayes.syntax.tex.tokens import Token, Unreadable, argument, option, skip_blanks, spell
from symbayes.syntax.tokens import GREEK

MAX_DEPTH = 60
GREEK_NAMES = frozenset(GREEK.values()) | {"varepsilon", "varphi", "vartheta", "varrho", "varsigma", "Upsilon"}
ARROW, GAP, DOTS, DEFINED, PROPORTIONAL = r"\implies", r"\quad", r"\dots", ":=", r"\propto"


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_NAMES = _commands("ell exp log ln Pr sin cos tan arctan sinh cosh tanh max min arg det sup inf")
_NAMES |= {"\\" + name for name in GREEK_NAMES}
_SYNONYMS = {
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac", r"\binom": r"\dbinom \tbinom", "T": r"\top \intercal",
    r"\cdot": r"\times \ast \centerdot \bullet * \* × · ⋅ ∗", "/": r"\div ÷", "-": "− –", "_": r"\_",
    "'": r"\' \prime ′ ’", "|": r"\vert \lvert \rvert", r"\mid": "∣", r"\|": r"\Vert \lVert \rVert \parallel",
    r"\{": r"\lbrace", r"\}": r"\rbrace", "[": r"\lbrack", "]": r"\rbrack", r"\langle": "⟨", r"\rangle": "⟩",
    DOTS: r"\ldots \cdots \dotsc \dotsb \dotsm … ⋯", "<": r"\lt", ">": r"\gt", r"\le": r"\leq \leqslant \leqq ≤",
    r"\ge": r"\geq \geqslant \geqq ≥", r"\ne": r"\neq ≠", PROPORTIONAL: r"\varpropto ∝",
    DEFINED: r"\coloneqq \coloneq \triangleq \equiv \eqqcolon \defeq ≔ ≡", ":": r"\colon",
    r"\approx": r"\simeq \cong \doteq \approxeq \asymp ≈", r"\sim": "∼", r"\in": "∈", r"\infty": "∞",
    r"\to": r"\rightarrow \longrightarrow \downarrow \uparrow →", r"\sum": "∑", r"\prod": "∏", r"\int": "∫",
    ARROW: r"\Rightarrow \Longrightarrow \Leftrightarrow \Longleftrightarrow \iff \therefore ⇒ ⇔ ⟹ ⟺",
    GAP: r"\qquad \hfill", "\\\\": r"\cr \newline", r"\partial": "∂",
}  # fmt: skip
_SPELLING = {other: usual for usual, others in _SYNONYMS.items() for other in others.split()} | GREEK
_SPACES = _commands(", ; : ! > thinspace medspace thickspace enspace negthinspace space") | {
    " ",
    "\n",
    "~",
    "\\ ",
    "\\",
}
_SILENT = _SPACES | _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak displaybreak qedhere qed pause"
    " protect relax strut mathstrut small footnotesize scriptsize normalsize large Large hline square blacksquare"
    " Box checkmark mathop mathrel mathbin mathord"
)
_SIZES = _commands("left right middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
_DROPS_ARGUMENT = _commands("label tag phantom hphantom vphantom hspace vspace mspace color textcolor colorbox")
_SHOWS_ARGUMENT = _commands(
    "boxed ensuremath smash mathclap mathllap mathrlap lefteqn shoveleft shoveright alert uncover visible only"
    " onslide cancel bcancel xcancel"
)
_TEXTS = _commands("text textrm textit textbf textsf texttt textnormal textup textsc mbox hbox emph")
_ROWS_OF_TEXT = _commands("intertext shortintertext")
_UPRIGHT = _commands("mathrm mathit mathsf mathtt operatorname mathnormal")
_MARKS = {
    **dict.fromkeys(_commands("bar overline"), "bar"), **dict.fromkeys(_commands("hat widehat"), "hat"),
    **dict.fromkeys(_commands("tilde widetilde"), "tilde"), r"\dot": "dot", r"\ddot": "ddot", r"\check": "check",
    **dict.fromkeys(_commands("mathbf boldsymbol bm pmb vec underline"), "bold"),
    **dict.fromkeys(_commands("mathcal mathscr mathfrak"), "cal"), **dict.fromkeys(_commands("mathbb mathds"), "bb"),
}  # fmt: skip
_SWITCHES = {r"\rm": r"\mathrm", r"\it": r"\mathit", r"\sf": r"\mathsf", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
_SAME = {"Ebb": "E", "Ebold": "E", "Pbb": "P", "Pr": "P", "Prob": "P", "Ncal": "N", "Vbb": "Var", "var": "Var"}
_SAME |= {"cov": "Cov", "ln": "log", "arctan": "atan"}
_CONNECTIVES = frozenset("and or if for where with when since because as by so then thus hence otherwise given".split())
_WORD = re.compile(r"exp|log|ln|[Vv]ar|[Cc]ov|Pr|Bin|Exp|Gam|Poi|Dir|const|erf|[A-Z]{3,}|[A-Z][a-z]{3,}|[a-z]{5,}")


def is_name(text: str) -> bool:
    return text[0].isalpha()


def is_prose(text: str) -> bool:
    return text[0] == '"'


def respell(tokens: Sequence[Token], depth: int = 0) -> list[Token]:
    if depth > MAX_DEPTH:
        raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")
    done: list[Token] = []
    at = 0

    def emit(*texts: str) -> None:
        done.extend(Token(text, place) for text in texts)

    def take() -> list[Token]:
        nonlocal at
        inside, at = argument(tokens, at)
        return inside

    def ahead(count: int) -> str:
        return "".join(token.text for token in tokens[at : at + count])

    while at < len(tokens):
        text, place = tokens[at]
        text = _SPELLING.get(text, text)
        last = done[-1].text if done else " "
        at += 1
        if text[0] == "\\" and text[1:].isalpha() and text != r"\cdot" and ahead(1) == "*":
            at += text in _DROPS_ARGUMENT or text in _UPRIGHT
        if text in _SILENT:
            if text in _SPACES and text[0] == "\\" and last.isdigit() and re.match(r" ?\d(?!\d\d)", ahead(4)):
                emit(r"\cdot")  # a thin space groups thousands, or else parts two factors
        elif len(text) == 1 and text.isascii() and text.isalpha():
            word = re.match("[A-Za-z]*", text + ahead(20))
            if word and last not in ("^", "_", r"\frac") and _WORD.fullmatch(word[0]):
                text, at = word[0], at + len(word[0]) - 1
            emit(_SAME.get(text, text))
        elif text in _NAMES:
            emit(_SAME.get(text[1:], text[1:]))
        elif text in _SIZES:
            at = skip_blanks(tokens, at)
            if ahead(1) in (".", "<", ">"):
                emit(*{".": (), "<": (r"\langle",), ">": (r"\rangle",)}[ahead(1)])
                at += 1
        elif text in _DROPS_ARGUMENT:
            at = option(tokens, at)[1]
            take()
        elif text in _SHOWS_ARGUMENT:
            at += len(overlay[0]) if (overlay := re.match(r"<[-+.,\d]+>", ahead(12))) else 0
            inside = respell(take(), depth + 1) if ahead(1) == "{" else []
            done += _braced(inside) if inside and (last in "^_" or ahead(1) == "^") else inside
        elif text in (r"\underbrace", r"\overbrace"):
            done += _braced(respell(take(), depth + 1))
            at = skip_blanks(tokens, at)
            if ahead(1) in ("_", "^"):
                at += 1
                take()
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            note, sign = spell(take()), respell(take(), depth + 1)
            if [token.text for token in sign] == ["="]:
                sign = [Token(_annotated(note), sign[0].place)]
            done += sign
        elif text in _TEXTS or text in _UPRIGHT or text in _MARKS:
            inside = take()
            if text in (r"\overline", r"\underline") and [token.text for token in done[-2:]] == ["^", "{"]:
                emit(text)  # a rising or a falling factorial
                done += _braced(respell(inside, depth + 1))
            else:
                done += _styled(text, inside, last, depth)
        elif text in _ROWS_OF_TEXT:
            emit("\\\\", '"' + spell(take()), "\\\\")
        elif text == "{" and (switch := _SWITCHES.get(ahead(1))):
            at -= 1
            inside = _styled(switch, take()[1:], last, depth)
            done += _braced(inside) if len(inside) > 1 else inside
        elif text == "{" and (ahead(1) == "}" and last not in "^_" or ahead(2) == ",}" and last.isdigit()):
            at += 1 if ahead(1) == "}" else 2 if re.match(r",}\d{3}(?!\d)", ahead(6)) else 0
            if tokens[at - 1].text == "{":  # a decimal comma
                emit(".")
                at += 2
        elif text == "\\\\":
            at = option(tokens, at + (ahead(1) == "*"), r"\s*-?[\d.]+\s*[a-z\\]+\s*")[1]
            emit(text)
        elif text in (r"\begin", r"\end"):
            name = spell(take()).rstrip("*")
            if text == r"\begin":
                at = option(tokens, at, "[tbc]")[1]
                if name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
                    take()
            emit(f"{text}{{{name}}}")
        elif text == "." and ahead(2) == "..":
            at += 2
            emit(DOTS)
        elif last + text in (":=", "=:", r"\not=", "||", "<=", ">="):
            done.pop()
            emit({r"\not=": r"\ne", "||": r"\|", "<=": r"\le", ">=": r"\ge"}.get(last + text, DEFINED))
        else:
            emit(text)
    return done


def _braced(tokens: list[Token]) -> list[Token]:
    return [Token("{", tokens[0].place), *tokens, Token("}", tokens[-1].place)] if tokens else []


def _annotated(note: str) -> str:
    """What `=` means with `note` above it. Most notes give a reason, and change nothing."""
    if re.search(r"\bdef|\\Delta|\\triangle", note):
        return DEFINED
    words = " ".join(re.sub(r"\\(text|math)[a-z]*|[{}]", " ", note).split())
    changed = re.fullmatch(r"[!?+cdD.]|\\cdot|set|want|const\.?|a\.s\.|\\approx", words)
    return r"\approx" if changed else "="


def _styled(command: str, inside: list[Token], last: str, depth: int) -> list[Token]:
    """A name in some font or under an accent, or words."""
    if not inside:
        return []
    place, words = inside[0].place, spell(inside)
    if command in _MARKS:
        marked = respell(inside, depth + 1)
        texts = [token.text for token in marked]
        if len(texts) > 1 and all(len(text) == 1 and text.isalpha() for text in texts):
            word = "".join(texts)  # an accent over a product makes one name of it
            return [Token(_SAME.get(word, word + _MARKS[command]), place)]
        if texts and is_name(texts[0]) and (len(texts) == 1 or texts[1] == "_" or texts[1:] == ["^", "2"]):
            name = texts[0] + _MARKS[command]
            if texts[1:] == ["^", "2"] and command in (r"\bar", r"\overline"):
                return [Token(texts[0] + "2bar", place)]  # the mean of the squares
            return [Token(_SAME.get(name, name), place), *marked[1:]]
        return marked if _MARKS[command] == "bold" and "".join(texts).isalnum() else [Token(command, place), *marked]
    if not words.strip():
        return []
    word = re.sub(r"\\[,; ]|-", "", words) if command == r"\operatorname" else words
    is_word = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-.][A-Za-z]+)?\.?", word.strip()) is not None
    if is_word and word.strip().lower() not in _CONNECTIVES and (word == word.strip() or command in _UPRIGHT):
        name = re.sub(r"[-. ]", "", word)
        if name != "ie":
            return [Token(_SAME.get(name, name), place)]
    if command in _UPRIGHT and not is_word:
        marked = respell(inside, depth + 1)
        return _braced(marked) if last in "^_" else marked
    return [Token(words.strip() if words.strip() in ".,;" else '"' + words, place)]
