"""A document of headings, paragraphs, equations and tables, in any notation."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Self

from rsa_exact.render.blocks import Block, Inline, Line, Tabular
from rsa_exact.render.formula import row
from rsa_exact.render.notations import html, latex, markdown, text

__all__ = ["Document", "Inline"]


class Document:
    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def heading(self, *parts: Inline) -> Self:
        return self._add(Line("heading", _merged(parts)))

    def paragraph(self, *parts: Inline) -> Self:
        return self._add(Line("paragraph", _merged(parts)))

    def equation(self, *parts: Inline, note: str | Sequence[Inline] = ()) -> Self:
        """One displayed line. Its plain parts are set as text."""
        return self._add(Line("equation", _merged(parts), [note] if note and isinstance(note, str) else note))

    def table(
        self,
        header: Sequence[Inline],
        rows: Sequence[Sequence[Inline]],
        keys: int = 1,
        may_fold: bool = False,
    ) -> Self:
        """`keys` is how many columns name the rows."""
        return self._add(Tabular(header, rows, keys, may_fold))

    def extend(self, other: Document) -> Self:
        self.blocks += other.blocks
        return self

    def render(self, format: str) -> str:
        """In text, markdown, latex, fragment or html."""
        printed: str = getattr(self, format)()
        return printed

    def text(self) -> str:
        return text.document(self.blocks)

    def markdown(self, level: int = 2) -> str:
        """For GitHub. `level` is that of the headings."""
        return markdown.document(self.blocks, level, markdown.GITHUB)

    def latex(self) -> str:
        """A whole file, which compiles as it is."""
        return latex.document(self.blocks)

    def fragment(self) -> str:
        """LaTeX without a preamble, which fits a column of a two-column paper and needs no package."""
        return latex.fragment(self.blocks)

    def html(self, level: int = 2) -> str:
        """Elements for the body of a page, with formulas in MathML."""
        return html.document(self.blocks, level)

    def mathjax(self) -> str:
        """The document as one formula, which is what a notebook wants of `_repr_latex_`."""
        return markdown.one_formula(self.blocks)

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return markdown.document(self.blocks, 4, markdown.NOTEBOOK)

    def _add(self, block: Block) -> Self:
        self.blocks.append(block)
        return self


def _merged(parts: Sequence[Inline]) -> list[Inline]:
    """Neighbouring formulas become one, and so do neighbouring texts."""
    groups = groupby(filter(None, parts), lambda part: isinstance(part, str))
    return ["".join(map(str, group)) if is_text else row(*group) for is_text, group in groups]


class Result:
    """What a command gives in Python. It prints as its document, which a notebook typesets."""

    if TYPE_CHECKING:

        @property
        def document(self) -> Document: ...

    def __repr__(self) -> str:
        return self.document.text()

    def _repr_markdown_(self) -> str:
        return self.document._repr_markdown_()
