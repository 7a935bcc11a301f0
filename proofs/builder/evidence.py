"""Runs a lesson's evidence, and gives what a page shows of it."""

from __future__ import annotations

import re
import shlex
from decimal import Decimal

from flint import fmpq

from proofs.builder.commands import Command, decided
from proofs.builder.source import CLAIM, NOTATION, VALUE, LessonError
from rsa_exact import Proof, derive
from rsa_exact.distributions.cells import Cells
from rsa_exact.query.answers import answer
from rsa_exact.render import formula
from rsa_exact.render.answers import shown_label
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.typed import typed

_AGENT = r"\b(?:\w+\.)?(?:[LS]\d|prior)\([^()]*\)"
_SMALL = 5  # bits above and below a fraction's bar


class Evidence:
    """A request is `TEXT` or `TEXT ; OPTIONS`. Options that begin with a model replace the lesson's."""

    def __init__(self) -> None:
        self.model: list[str] = []
        self.letters: dict[str, str] = {}
        self.run: list[tuple[Command, str]] = []  # with what each gave

    def let(self, definition: str) -> None:
        letter, _, meaning = definition.partition(" = ")
        self.letters[letter] = self._spelled_out(meaning)

    def command(self, name: str, request: str, *more: str) -> Command:
        text, _, options = request.partition(" ; ")
        flags = shlex.split(options)
        model, *flags = flags if flags and not flags[0].startswith("-") else [*self.model, *flags]
        return Command(name, model, self._spelled_out(text.strip()), (*flags, *more))

    def verdict(self, wanted: str, request: str, *flags: str) -> Proof:
        command = self.command("prove", request, *flags)
        proof = decided(command)
        if proof.verdict != wanted:
            raise LessonError(f"{command}\nis not {wanted}, but {proof!r}")
        self.run.append((command, wanted))
        return proof

    def why(self, role: str, ingredients: str, request: str) -> Proof:
        """`role` is needs or survives."""
        proof = self.verdict("proved", request, "--why")
        command, _ = self.run.pop()
        if missing := set(ingredients.split(",")) - set(getattr(proof, role)):
            raise LessonError(f"{command}\ndoes not say that it {role} {', '.join(missing)}:\n{proof!r}")
        self.run.append((command, f"proved; {role} {ingredients}"))
        return proof

    def chain(self, request: str) -> formula.Formula:
        """Proves each link of `a = b < c`."""
        text, semicolon, options = request.partition(" ; ")
        is_joined = re.search(r" (and|or|iff|implies) ", text)
        pieces = re.split(r" (<=|>=|[<>=]) ", text)
        links = [" ".join(pieces[at : at + 3]) for at in range(0, len(pieces) - 2, 2)]
        for link in links if links and not is_joined else [text]:
            self.verdict("proved", link + semicolon + options)
        return typed(text)

    def derivation(self, request: str) -> Document:
        command = self.command("derive", request, "--steps")
        self.run.append((command, "shown"))
        return derive(command.source(), command.text, steps=True).document

    def table(self, request: str) -> Document:
        """`TITLE: QUERY & TITLE: QUERY`, for queries with the same rows. The rows run across the page."""
        columns, semicolon, options = request.partition(" ; ")
        titles, queries = zip(*(column.split(": ", 1) for column in columns.split(" & ")))
        first, *_ = tables = [self._cells(query + semicolon + options) for query in queries]
        if any(cells.keys != first.keys for cells in tables):
            raise LessonError("the queries of a table must have the same rows")
        header = [", ".join(first.names), *(",".join(map(shown_label, key)) for key in first.keys)]
        rows = [[self.cell(title), *numbers] for title, numbers in zip(titles, _printed(*tables))]
        return Document().table(header, rows)

    def prose(self, text: str) -> list[Inline]:
        """Its claims are proved, its values are derived, and its notation is typeset."""
        parts: list[Inline] = []
        pieces = re.split(f"{CLAIM}|{VALUE}|{NOTATION}", text)
        for words, claim, query, notation in zip(*[iter(pieces)] * 4):
            if query:
                parts += [words, *_printed(self._cells(query))[0]]
            else:
                parts += [words, self.chain(claim) if claim else typed(notation)]
        return [*parts, pieces[-1]]

    def cell(self, text: str) -> Inline:
        """Words, or one formula."""
        (part,) = filter(None, self.prose(text))
        return part

    def _cells(self, request: str) -> Cells:
        command = self.command("derive", request)
        cells = answer(command.source(), command.text)
        self.run.append((command, "shown"))
        return cells

    def _spelled_out(self, text: str) -> str:
        """A letter stands for its meaning, except between an agent's brackets."""

        def meaning(word: re.Match[str]) -> str:
            found = self.letters.get(word[0], word[0])
            return found if found == word[0] or re.fullmatch(_AGENT, found) else f"({found})"

        return re.sub(rf"{_AGENT}|\b[A-Za-z]\w*", meaning, text)


def _printed(*tables: Cells) -> list[list[Inline]]:
    """All as fractions if each is a small one, and otherwise all as decimals."""
    if all(isinstance(x, fmpq) and x.height_bits() <= _SMALL for cells in tables for x in cells.numbers):
        return [list(map(formula.number, cells.numbers)) for cells in tables]
    digits = 3 if all(Decimal(text) < 100 for cells in tables for text in cells.decimals(3)) else 4
    return [list(map(_decimal, cells.numbers, map(Decimal, cells.decimals(digits)))) for cells in tables]


def _decimal(exact: object, decimal: Decimal) -> Inline:
    if isinstance(exact, fmpq) and exact == fmpq(*decimal.as_integer_ratio()):
        return formula.number(f"{decimal.normalize():f}")
    return formula.rounded(f"{decimal:f}")
