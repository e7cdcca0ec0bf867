"""The document's own commands: `\\newcommand`, `\\def`, `\\let`, `\\DeclareMathOperator` and their kin."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from symbayes.kernel.errors import InputError
from symbayes.syntax.tex.tokens import Place, Token, Unreadable, spell, tokenize

MAX_EXPANSION = 50_000  # tokens that one use of a command may grow to, at all depths together
MAX_UNCLOSED = 20  # each costs a search to the end
_NEW = frozenset({r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"})
_DEF = frozenset({r"\def", r"\gdef", r"\edef"})
_ENVIRONMENT = frozenset({r"\newenvironment", r"\renewenvironment"})
_OPERATOR, _DELIMITER, _LET = r"\DeclareMathOperator", r"\DeclarePairedDelimiter", r"\let"
DEFINERS = _NEW | _DEF | _ENVIRONMENT | {_OPERATOR, _DELIMITER, _LET}
_INPUTS = frozenset({r"\input", r"\include", r"\subfile", r"\usepackage"})
Include = Callable[[str, str, Place], list[Token]]  # from the command and the file's name to its tokens


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    arity: int = 0
    default: tuple[str, ...] | None = None  # of an optional first argument
    sized: bool = False  # takes a star or a size, which change only its look
    final: bool = False  # the body is a built-in command, even if that name is later given another meaning


@dataclass
class Expander:
    """Expands a stream of tokens, learning definitions as it meets them."""

    include: Include | None = None
    macros: dict[str, Macro] = field(default_factory=dict)
    _pending: list[Token] = field(default_factory=list)  # reversed, so that the next token is the last
    _unclosed: int = 0

    def expand(self, tokens: Iterable[Token]) -> list[Token]:
        self._pending = pending = list(tokens)[::-1]
        done: list[Token] = []
        source_left, grown, first = len(pending), 0, None
        while pending:
            token = pending.pop()
            if len(pending) < source_left:
                source_left, grown, first = len(pending), 0, token
            if token.text[0] != "\\":
                done.append(token)
                continue
            try:
                name = self._name(token)
                if name in self.macros:
                    body = self._call(self.macros[name], token)
                    if self.macros[name].final:
                        done += body
                        continue
                    source_left = min(source_left, len(pending))
                    pending += reversed(body)
                    grown += len(body) + 1
                    if grown > MAX_EXPANSION:
                        where = f"{token.place}: " if token.place.file else ""
                        culprit = (first or token).text
                        raise InputError(f"{where}{culprit} expands for ever, or to over {MAX_EXPANSION:,} tokens")
                elif name in DEFINERS:
                    self._define(name)
                elif name in _INPUTS and self.include is not None:
                    self._optional()
                    pending += reversed(self.include(name, self._file_name(), token.place))
                    source_left = len(pending)
                else:
                    done.append(token)
            except Unreadable:  # a damaged definition or use: whatever needs it will not be read
                done.append(token)
        return done

    def _name(self, token: Token) -> str:
        r"""The command's name, which for one of the document's own environments is `\begin{name}`."""
        if token.text in (r"\begin", r"\end"):
            name = token.text + spell(self._pending[:-32:-1]).partition("}")[0] + "}"
            if name in self.macros:
                self._argument()
                return name
        return token.text

    def _call(self, macro: Macro, at: Token) -> list[Token]:
        if macro.sized:
            self._take("*")
            self._optional()
        arguments = []
        if macro.default is not None:
            given = self._optional()
            arguments.append([Token(text, at.place) for text in macro.default] if given is None else given)
        arguments += [self._argument() for _ in range(macro.arity - len(arguments))]
        body: list[Token] = []
        texts = iter(macro.body)
        for text in texts:
            if text == "#" and (text := next(texts, "#")) in "123456789"[: macro.arity]:
                body += arguments[int(text) - 1]
            else:
                body.append(Token(text, at.place))
        return body

    def _define(self, definer: str) -> None:
        self._take("*")
        name = spell(self._argument()).strip()
        if definer == _LET:
            self._take("=")
            other = _texts(self._argument())
            self.macros[name] = self.macros.get("".join(other), Macro(other, final=True))
        elif definer == _OPERATOR:
            self.macros[name] = Macro((r"\operatorname", "{", *_texts(self._argument()), "}"))
        elif definer == _DELIMITER:
            left, right = _texts(self._argument()), _texts(self._argument())
            self.macros[name] = Macro((r"\left", *left, "#", "1", r"\right", *right), 1, sized=True)
        elif definer in _DEF:
            parameters = ""
            while self._pending and self._pending[-1].text != "{" and len(parameters) < 40:
                parameters += self._pending.pop().text.strip()
            body, arity = _texts(self._argument()), parameters.count("#")
            plain = len(parameters) == 2 * arity
            self.macros[name] = Macro(body, arity) if plain else Macro((name,), final=True)
        else:
            count, default = spell(self._optional() or []).strip(), self._optional()
            arity = int(count) if count in tuple("123456789") else 0
            macro = Macro(_texts(self._argument()), arity, None if default is None else _texts(default))
            if definer in _ENVIRONMENT:
                self.macros[rf"\begin{{{name}}}"] = macro
                self.macros[rf"\end{{{name}}}"] = Macro(_texts(self._argument()))
            elif definer != r"\providecommand" or name not in self.macros:
                self.macros[name] = macro

    def _take(self, text: str) -> bool:
        """Pass `text`, with the blanks before it, if it comes next."""
        at = len(self._pending) - 1
        while at >= 0 and self._pending[at].text.isspace():
            at -= 1
        if at < 0 or self._pending[at].text != text:
            return False
        del self._pending[at:]
        return True

    def _argument(self) -> list[Token]:
        if self._take("{"):
            return self._until("}")
        while self._pending:
            if not (token := self._pending.pop()).text.isspace():
                return [token]
        raise Unreadable("a command lacks its argument")

    def _optional(self) -> list[Token] | None:
        return self._until("]") if self._take("[") else None

    def _file_name(self) -> str:
        name = self._argument()
        if len(name) == 1:  # plain TeX's form, with no braces
            while self._pending and (self._pending[-1].text.isalnum() or self._pending[-1].text in "./_-"):
                name.append(self._pending.pop())
        return spell(name).strip()

    def _until(self, closer: str) -> list[Token]:
        pending, depth = self._pending, 0
        for at in range(len(pending) - 1, max(len(pending) - MAX_EXPANSION, 0) - 1, -1):
            text = pending[at].text
            if text == closer and not depth:
                inside = pending[:at:-1]
                del pending[at:]
                return inside
            depth += (text == "{") - (text == "}")
        self._unclosed += 1
        if self._unclosed > MAX_UNCLOSED and pending:
            raise InputError(f"{pending[-1].place}: more than {MAX_UNCLOSED} braces are never closed")
        raise Unreadable("a brace is never closed")


def _texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def expanded(text: str) -> list[Token]:
    return Expander().expand(tokenize(text))
