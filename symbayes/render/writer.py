"""What the writers share: the walk over a document."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from symbayes.kernel.terms import Term
from symbayes.questions.display import Displayed
from symbayes.questions.verdict import Verdict
from symbayes.render.document import Block, Box, Heading, Inline, Paragraph, Source, Steps, Table, Words
from symbayes.render.formats import Style
from symbayes.render.prose import displayed, joined
from symbayes.render.verdicts import verdict_blocks


class BaseWriter(ABC):
    gap = "\n\n"  # between blocks

    def __init__(self, style: Style) -> None:
        self.style = style

    def document(self, blocks: Sequence[Block], title: str) -> str:
        body = self.blocks(blocks)
        return (self.whole(body, title) if self.style.whole else body) + "\n"

    def blocks(self, blocks: Iterable[Block]) -> str:
        return self.gap.join(filter(None, self._each(blocks)))

    def _each(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Verdict():
                    yield from self._each(verdict_blocks(block, self.style.detail))
                case Displayed():
                    yield from self._each(displayed(block))
                case Heading():
                    yield self.heading(self.words(block.words), block.level)
                case Paragraph():
                    yield self.paragraph(self.words(block.words))
                case Steps():
                    yield self.steps(block)
                case Table():
                    yield self.table(block)
                case Source():
                    yield self.source(block.text.strip("\n").expandtabs(4))
                case Box():
                    yield self.box(block)

    def words(self, words: Words) -> str:
        return "".join(map(self.inline, joined([words] if isinstance(words, str | Term) else words)))

    def cells(self, table: Table) -> tuple[list[list[str]], str]:
        """A table's written rows, header first and all of one length, and the alignment of each column."""
        rows = [list(map(self.words, row)) for row in ([table.header] if table.header else []) + list(table.rows)]
        count = max(map(len, rows), default=0)
        return [row + [""] * (count - len(row)) for row in rows], table.align.ljust(count, "l")[:count]

    def box(self, box: Box) -> str:
        return self.blocks([Paragraph(box.words), *self.opened(box)])

    def opened(self, box: Box) -> Sequence[Block]:
        return box.blocks if self.style.detail or not box.folded else ()

    def paragraph(self, words: str) -> str:
        return words

    @abstractmethod
    def whole(self, body: str, title: str) -> str: ...

    @abstractmethod
    def inline(self, piece: Inline) -> str: ...

    @abstractmethod
    def heading(self, words: str, level: int) -> str: ...

    @abstractmethod
    def steps(self, steps: Steps) -> str: ...

    @abstractmethod
    def table(self, table: Table) -> str: ...

    @abstractmethod
    def source(self, text: str) -> str: ...
