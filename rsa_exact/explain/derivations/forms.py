"""The form of an answer that people see: closed if that fits a screen, or else whichever is shorter."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.deferred import Numbers
from rsa_exact.render.answers import answer_document, decimals_document, glance
from rsa_exact.render.blocks import Line
from rsa_exact.render.closed_forms import size
from rsa_exact.render.document import Document

if TYPE_CHECKING:
    from rsa_exact.equations.numerics import Numerics
    from rsa_exact.equations.system import System

_SCREEN_CHARACTERS, _SCREEN_LINES = 2_000, 40
_MOST_TERMS = 2_000  # of a closed form that may yet be shorter than the equations


class AnswerForms:
    """Exact numbers that are plainly too long are not derived, and short ones import no NumPy."""

    def __init__(self, cells: Cells, digits: int, source: Any = None) -> None:
        """Cells know their equations only where those beat the engine. A `source` always does."""
        self.cells, self.digits, self.source = cells, digits, source
        self.is_wide = False
        if cells.shortcut() and self.system:
            from rsa_exact.explain.derivations.indexed import has_many_terms

            self.is_wide = has_many_terms(self.system)
        self.is_symbolic = bool(self.system.parameters if self.is_wide and self.system else cells.parameters)

    @cached_property
    def system(self) -> System | None:
        numbers = self.cells.numbers
        if isinstance(numbers, Numbers) and (numerics := numbers.numerics()):
            return cast("Numerics", numerics).system
        return self.source.equations.of_query(self.cells.title) if hasattr(self.source, "equations") else None

    @cached_property
    def closed(self) -> Document:
        return answer_document(self.cells, self.digits)

    def whole(self) -> Document:
        """For the command line."""
        return (self.symbolic() or self.closed) if self.is_symbolic else self.numeric()

    def glance(self) -> Document:
        """For `str()`, which cuts what is long and has no equations."""
        if self.is_symbolic:
            return self.symbolic() or glance(self.cells)
        return glance(self.cells, is_exact=not self.is_wide)

    def numeric(self) -> Document:
        """Decimals, with the exact forms unless those take a long list of named terms."""
        if self.is_wide or (has_named_terms(self.closed) and not self.short()):
            return decimals_document(self.cells, self.digits)
        return self.closed

    def symbolic(self) -> Document | None:
        """None if the closed form is long, and there are no equations."""
        if short := self.short():
            return short
        if not self.system and not hasattr(self.source, "equations"):
            return None
        from rsa_exact.explain.derivations.equations import agents_of
        from rsa_exact.explain.derivations.indexed import indexed_form

        answer = self.system.answer if self.system else agents_of(self.source, self.cells.title)
        indexed = indexed_form(self.cells.title, answer, self.digits) if answer else None
        if not indexed or self._is_huge() or _has_long_constants(self.closed):
            return indexed
        return min(self.closed, indexed, key=lambda document: len(document.text()))

    def short(self) -> Document | None:
        """The closed form, if it fits a screen."""
        if len(self.cells.keys) > _SCREEN_LINES or self._is_huge():
            return None
        text = self.closed.text()
        fits = len(text) <= _SCREEN_CHARACTERS and text.count("\n") < _SCREEN_LINES
        return self.closed if fits and not _has_long_constants(self.closed) else None

    def _is_huge(self) -> bool:
        return self.is_wide or size(self.cells.numbers) > _MOST_TERMS


def has_named_terms(closed: Document) -> bool:
    return Line("paragraph", ["where"]) in closed.blocks


def _has_long_constants(closed: Document) -> bool:
    return bool(re.search(r"\d{15}", closed.text()))
