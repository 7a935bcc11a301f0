"""`derive` of an argmax: the likeliest value on each range of the parameter."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from rsa_exact.distributions.labels import Label, label_json, label_text, quoted
from rsa_exact.explain.proofs.places import Places
from rsa_exact.prover.findings import Findings, Place
from rsa_exact.prover.likeliest import reigns
from rsa_exact.query.answers import Source
from rsa_exact.query.claims import one_distribution
from rsa_exact.query.ranges import describe_interval
from rsa_exact.query.rounding import floats_to_blame
from rsa_exact.query.syntax import Agent
from rsa_exact.render.answers import as_csv
from rsa_exact.render.document import Document, Result
from rsa_exact.render.escaping import spreadsheet
from rsa_exact.render.typed import typed
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError

_TIMEOUT = 60


class Winners(NamedTuple):
    range: str  # empty if there is no parameter
    values: list[Label]  # several if they tie throughout


@dataclass(frozen=True, repr=False)
class Argmax(Result):
    query: str
    variable: str
    value: list[Winners]

    @classmethod
    def of(cls, source: Source, agent: Agent, digits: int) -> Argmax:
        cells, deadline = one_distribution(source, agent), Deadline(_TIMEOUT)
        found, name = reigns(cells, deadline, digits), "".join(cells.parameters)

        def hangs(spared: Collection[str]) -> bool:
            nudged = (source.nudged(direction, spared) for direction in (1, -1))
            others = (reigns(one_distribution(model, agent), deadline, digits) for model in nudged)
            return any([x.rows for x in other] != [x.rows for x in found] for other in others)

        if floats := floats_to_blame(source.context.computed, hangs):
            raise LimitError(
                f"the likeliest value is undecided: it hangs on the rounding of {floats}",
                "give exact numbers, with fractions and with exp, log and sqrt of rsa_exact",
            )
        places = Places(Findings(crossovers=[reign.upper for reign in found if reign.upper]), digits)
        first, last = (None if end is None else Place(end, end) for end in cells.context.domain(name))
        winners = []
        for lower, upper, rows in found:
            start, stop = (end and places.label(end) for end in (lower or first, upper or last))
            interval = describe_interval(name, start, stop, False, False) if name else ""
            winners.append(Winners(interval, [cells.keys[row][0] for row in rows]))
        return cls(f"argmax({agent.text})", cells.names[0], winners)

    @property
    def document(self) -> Document:
        shown = [
            (interval, " and ".join(map(quoted, values)) + ", tied" * (len(values) > 1))
            for interval, values in self.value
        ]
        if not shown[0][0]:
            return Document().paragraph(typed(self.query), f" is {shown[0][1]}")
        document = Document().table(
            ["for", typed(self.query)], [[typed(interval), text] for interval, text in shown]
        )
        return document.paragraph("Where two ranges meet, their values tie.") if shown[1:] else document

    def json(self) -> dict[str, Any]:
        ranges = [
            {"for": interval or None, "values": list(map(label_json, values))}
            for interval, values in self.value
        ]
        return {"query": self.query, "variable": self.variable, "ranges": ranges}

    def csv(self) -> str:
        rows = [(interval, spreadsheet(label_text(x))) for interval, values in self.value for x in values]
        return as_csv([("for", self.variable), *rows])
