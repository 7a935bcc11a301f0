"""The variants of a question that one or two mistakes make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rsa_exact.model.model import Model
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.mistakes import MISTAKES, Mistake
from rsa_exact.verifier.variants import Variant

# Past so much work, right results are not put to each mistake, and an exact cause ends the search.
LARGE = 1_000


def mistakes_for(frame: Frame) -> list[Mistake]:
    """A program's text cannot be changed, but its alpha can."""
    return [m for m in MISTAKES if isinstance(frame.source, Model) or m.name == "other-alpha"]


def variants(frame: Frame, mistakes: Sequence[Mistake]) -> Iterator[Variant]:
    """Each form of the mistakes together. A model that cannot be changed in that way has none."""
    if not mistakes:
        yield Variant(frame.source, frame.expression)
        return
    for earlier in variants(frame, mistakes[:-1]):
        with suppress(RSAError):
            for variant in mistakes[-1].change(earlier):
                yield variant._replace(detail=", ".join(filter(None, [earlier.detail, variant.detail])))


def work(frame: Frame) -> int:
    """The cells that one derivation fills."""
    source = frame.source
    if not isinstance(source, Model):
        return len(frame.cells.keys)
    cells = source.priors.joint.size * len(source.priors.values["utterance"])
    return cells * max(1, Variant(source, frame.expression).depth)


def hidden_by_form(frame: Frame) -> dict[str, str]:
    """The mistakes that leave the model as it is, each with the reason."""
    if not isinstance(frame.source, Model):
        return {}
    return {m.name: m.hidden_by for m in MISTAKES if m.hidden_by and not any(variants(frame, [m]))}
