"""A file as one stream of tokens, with its commands expanded, its inputs followed, and comments and code left out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from symbayes.kernel.errors import InputError
from symbayes.syntax.tex.macros import Expander
from symbayes.syntax.tex.tokens import Place, Token, tokenize

MAX_BYTES = 5_000_000  # of a document, with all its inputs
DIRECTIVE, HEADING = "\0symbayes:", "\0#"  # no file holds these, so they can start tokens of our own
_TEX_ASIDE = re.compile(
    r"\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment|alltt|tikzpicture)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\(?:verb\*?|lstinline)([^A-Za-z\s{\[])[^\n]*?\2|\\(?:url|href)\{[^}\n]*\}|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|^<<[^\n]*>>=.*?(?:^@|\Z)|%[^\n]*|(?P<kept>\\[^A-Za-z])",
    re.DOTALL | re.MULTILINE,
)
_MARKDOWN_ASIDE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.*?(?:</\1>|\Z)|(?P<kept>\\[^A-Za-z])|\]\((?:/|#|https?:)[^()\s]*\)"
    r"|\$`(?P<math>[^`\n]+)`\$|(?<!`)(`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)\4(?!`)",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"(?:%+|<!--+)\s*symbayes\s*:(.*?)(?:-*-->)?", re.DOTALL | re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w-]+\s*:).*?\n(---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


class Source:
    """One document. `warnings` tells of inputs that were not found."""

    def __init__(self, path: Path) -> None:
        self.path, self.size = path, 0
        self.warnings: list[str] = []
        self.is_tex = path.suffix.lower() in (".tex", ".ltx")
        self._readers: dict[str, tuple[Path, ...]] = {str(path): (path,)}  # for each file, those that lead to it

    def tokens(self) -> list[Token]:
        text, name = self._text(self.path), str(self.path)
        if self.is_tex:
            return Expander(self._include).expand(_tex(text, name))
        if self.path.suffix.lower() != ".ipynb":
            return Expander().expand(_markdown(text, [Place(name, n) for n in range(1, text.count("\n") + 2)]))
        return Expander().expand(token for cell in _cells(text, name) for token in _markdown(*cell))

    def _text(self, path: Path) -> str:
        try:
            self.size += 100 + path.stat().st_size // (20 if path.suffix.lower() == ".ipynb" else 1)  # mostly pictures
            if self.size > MAX_BYTES:
                raise InputError(f"{self.path}: with its inputs, it is larger than {MAX_BYTES:,} bytes")
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8")
        return text

    def _include(self, command: str, name: str, place: Place) -> list[Token]:
        package = command == r"\usepackage"
        folders = self.path.parent, Path(place.file).parent
        choices = [folder / (name + ending) for folder in folders for ending in ([".sty"] if package else [".tex", ""])]
        path = next((path for path in choices if len(name) < 200 and path.is_file()), None)
        if path is None:
            if not package:
                self.warnings.append(f"{place}: {name} was not found, so it was not read")
            return []
        readers = self._readers[place.file]
        if any(path.samefile(reader) for reader in readers):
            cycle = " -> ".join(file.name for file in (*readers, path))
            raise InputError(f"{place}: {command} goes round in a cycle: {cycle}")
        self._readers[str(path)] = (*readers, path)
        return list(_tex(self._text(path), str(path)))


def _tex(text: str, name: str) -> Iterator[Token]:
    text, marks = _masked(text, _TEX_ASIDE)
    for number, line in enumerate(text.split("\n")):
        place = Place(name, number + 1)
        yield from tokenize(line.replace("\0", ""), place)
        yield from (Token(mark, place) for mark in marks.get(number, ()))
        if not line.endswith("\0"):  # a comment takes its line's end with it
            yield Token("\n", place)
        if r"\end{document}" in line:
            return


def _masked(text: str, aside: re.Pattern[str]) -> tuple[str, dict[int, list[str]]]:
    """The text with a NUL for each line's part of a comment or of code, and the directives by line."""
    marks: dict[int, list[str]] = {}
    position = line = 0

    def mask(match: re.Match[str]) -> str:
        nonlocal position, line
        if match["kept"]:
            return match[0]
        if match.lastgroup == "math":
            return f"${match['math']}$"
        if directive := _DIRECTIVE.fullmatch(match[0]):
            position, line = match.start(), line + text.count("\n", position, match.start())
            marks.setdefault(line, []).append(DIRECTIVE + directive[1].strip())
        return "]" if match[0][0] == "]" else "\0" + "\n\0" * match[0].count("\n")

    return aside.sub(mask, text), marks


def _markdown(text: str, places: list[Place]) -> Iterator[Token]:
    from markdown_it import MarkdownIt

    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    headings = set()
    for block in MarkdownIt("commonmark").disable("inline").parse(text):
        start, end = block.map or (0, 0)
        if block.type == "heading_open" and block.markup[0] == "#":
            headings.add(start)
        elif block.type == "blockquote_open":
            lines[start:end] = [re.sub(r"^\s*>", "", line) for line in lines[start:end]]
        elif block.type == "fence" and block.info.strip().lower() in ("math", "{math}", "{=latex}", "{=tex}"):
            closed = block.markup in lines[end - 1] and end - 1 > start
            lines[start] = "$$" * ("math" in block.info.lower())
            lines[end - 1] = lines[start] if closed else lines[end - 1] + lines[start]
        elif block.type == "fence" or (
            block.type == "code_block" and not _inside_display(lines[max(start - 60, 0) : start])
        ):
            lines[start:end] = ["<!---->"] * (end - start)
    text, marks = _masked("\n".join(lines), _MARKDOWN_ASIDE)
    for number, (line, place) in enumerate(zip(text.replace("\0", "").split("\n"), places, strict=False)):
        if number in headings:
            yield Token(HEADING, place)
        yield from tokenize(re.sub(r"&(lt|gt|amp);", lambda m: {"lt": "<", "gt": ">", "amp": "&"}[m[1]], line), place)
        yield from (Token(mark, place) for mark in [*marks.get(number, ()), "\n"])
    yield Token("\n", places[-1])


def _inside_display(above: list[str]) -> bool:
    """Whether an indented line only goes on with a formula, after a blank line in it."""
    last = next((line.strip() for line in reversed(above) if line.strip()), "")
    opened = last == "$$" and "\n".join(above).count("$$") % 2 == 1
    return opened or last.endswith(("\\\\", r"\[")) or re.search(r"\\begin\{[^}]*\}$", last) is not None


def _cells(text: str, name: str) -> Iterator[tuple[str, list[Place]]]:
    """A notebook's Markdown cells, with the line of the file on which each of their lines is stored."""
    try:
        cells = [(cell["cell_type"], cell["source"]) for cell in json.loads(text)["cells"]]
        cells = [(kind, [source] if isinstance(source, str) else [*map(str, source)]) for kind, source in cells]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{name}: this is not a Jupyter notebook ({error})") from None
    rows = enumerate(text.split("\n"), 1)
    strings = ((number, found) for number, row in rows for found in re.findall(r'"[^"\\]*(?:\\.[^"\\]*)*"', row))
    for position, (kind, pieces) in enumerate(cells, 1):
        places = [Place(name, next((number for number, found in strings if found == '"source"'), 1), position)]
        for piece in pieces:
            line = next(strings, (places[-1].line,))[0]
            places[-1:] = [Place(name, line, position)] * (piece.count("\n") + 1)
        if kind == "markdown":
            yield "".join(pieces).replace("\r", "").replace("\0", ""), places
