"""How labels are handed to one function, given the numbers that its code can see.

A whole label stays a plain, quick int for a function that can meet no float. And 0.3, 0.1 + 0.2 and
Fraction(3, 10) hash differently, so a label takes the hash of the key that the function would look it up by.
"""

from __future__ import annotations

from collections.abc import Sequence

from rsa_exact.algebra.paper import PaperNumber, on_paper
from rsa_exact.distributions.labels import Label, is_record, map_parts
from rsa_exact.distributions.sight import Sight, is_users


class Arguments:
    def __init__(self, sight: Sight) -> None:
        self.sight = sight
        self._handed: dict[int, tuple[Label, Label]] = {}  # by id, with the label that keeps it taken
        self._columns: dict[int, tuple[Sequence[Label], Sequence[Label]]] = {}

    def handed(self, label: Label) -> Label:
        has_numbers = isinstance(label, int | PaperNumber | tuple | frozenset) or is_record(label)
        if not has_numbers and not is_users(label):
            return label
        if id(label) not in self._handed:
            if is_users(label):  # a function or an object, whose code and numbers come into sight
                self.sight.extend(label)
            self._handed[id(label)] = label, map_parts(self._part, label)
        return self._handed[id(label)][1]

    def column(self, labels: Sequence[Label]) -> Sequence[Label]:
        """The same column comes once for each utterance and each value of a latent, so the last are kept."""
        if id(labels) not in self._columns:
            if len(self._columns) > 16:
                self._columns.clear()
            is_plain = set(map(type, labels)) <= ({str} if self.sight.meets_floats else {str, int})
            self._columns[id(labels)] = labels, labels if is_plain else list(map(self.handed, labels))
        return self._columns[id(labels)][1]

    def _part(self, part: Label) -> Label:
        if isinstance(part, PaperNumber) or (type(part) is int and self.sight.meets_floats):
            return on_paper(part, self.sight.keys)
        if is_users(part):
            self.sight.extend(part)
        return part
