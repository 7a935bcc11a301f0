"""`derive`: the answer to a query, in each format."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from rsa_exact.algebra.decimals import check_digits
from rsa_exact.algebra.exact import symbol
from rsa_exact.explain.derivations.forms import AnswerForms
from rsa_exact.loading.load import load
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source, answer, deferred_answer, query
from rsa_exact.query.syntax import Agent, likeliest_of, parse_query
from rsa_exact.query.together import Together
from rsa_exact.render import answers
from rsa_exact.render.document import Document, Result
from rsa_exact.render.sweeps import Sweep
from rsa_exact.support.errors import RSAError
from rsa_exact.support.files import FilePath

if TYPE_CHECKING:
    from rsa_exact.commands.likeliest import Argmax

Grid: TypeAlias = Mapping[str, Sequence[Any]]  # the values of each parameter that is swept


def derive(
    model: FilePath | Source,
    query: str,
    /,
    *,
    steps: bool = False,
    full: bool = False,
    sweep: Grid | None = None,
    digits: int = 6,
    max_digits: int | None = None,
    **settings: Any,
) -> Answer | Sweep | Argmax:
    """The exact answer to a query, or its floats at each combination of the values in `sweep`."""
    check_digits(digits)
    expression = parse_query(query)
    if steps and sweep:
        raise RSAError("a sweep has no steps", "ask for one or the other")
    source = load_swept(model, sweep or {}, settings)
    if steps and isinstance(source, Together):
        raise RSAError("steps are those of one model", "leave out --with, and derive each model in turn")
    if steps and not isinstance(source, Model):
        raise RSAError("a WebPPL program has no levels to show", "derive each of its functions in turn")
    if (agent := likeliest_of(expression)) and not (steps or sweep):
        from rsa_exact.commands.likeliest import Argmax

        return Argmax.of(source, agent, digits)
    if not sweep:
        return Answer(source, query, steps, full, digits, max_digits)
    from rsa_exact.query.sweeping import sweep_query

    quantity = "probability" if isinstance(expression, Agent) else "value"
    return Sweep(*sweep_query(source, query, sweep), digits, quantity)


def load_swept(model: FilePath | Source, grid: Grid, settings: Mapping[str, Any]) -> Any:
    """The model, with the keywords that are swept as parameters."""
    for name in grid.keys() & settings.keys():
        raise RSAError(f"{name} is given twice", "set it, or sweep it")
    return load(model, **settings, **({} if hasattr(model, "consult") else {n: symbol(n) for n in grid}))


@dataclass(frozen=True, repr=False)
class Answer(Result):
    """Each form is worked out when it is asked for."""

    source: Any
    query: str
    steps: bool
    full: bool  # whether a closed form is printed however long it is
    digits: int
    max_digits: int | None

    @cached_property
    def value(self) -> Any:
        """A sympy number, a Distribution or a Table."""
        return query(self.source, self.query)

    @cached_property
    def document(self) -> Document:
        if self.steps:
            document: Document = self.source.steps(self.query, self.digits)
            return document
        cells = deferred_answer(self.source, self.query)
        if self.full or self.max_digits:
            return answers.answer_document(cells, self.digits, self.max_digits)
        return AnswerForms(cells, self.digits, self.source).whole()

    def json(self) -> dict[str, Any]:
        return answers.answer_json(answer(self.source, self.query), self.digits, self.max_digits)

    def csv(self) -> str:
        return answers.answer_csv(answer(self.source, self.query), self.digits, self.max_digits)
