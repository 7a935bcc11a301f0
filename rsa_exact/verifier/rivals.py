"""The equations that the search edits: the query's own, and those of other questions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial, wraps
from typing import Any

from rsa_exact.algebra.exact import Exact, exp, symbol
from rsa_exact.algebra.floats import sweep
from rsa_exact.algebra.nodes import parameter
from rsa_exact.equations.language import Leaf, NoEquationsError
from rsa_exact.model.model import Model
from rsa_exact.query.syntax import Agent, Expression, Operation
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Editable
from rsa_exact.verifier.edits.agents import agent_edits
from rsa_exact.verifier.edits.edit import ALPHA, EPSILON, KNOWN, MODEL, OUTPUT, Change, Edit
from rsa_exact.verifier.edits.level import NO_CLUES, Clues, LevelView
from rsa_exact.verifier.edits.meanings import meaning_edits
from rsa_exact.verifier.edits.normalisers import normaliser_edits
from rsa_exact.verifier.edits.output import output_edits
from rsa_exact.verifier.edits.questions import question_edits
from rsa_exact.verifier.edits.speakers import speaker_edits
from rsa_exact.verifier.edits.tables import table_edits
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.slips import DEEP, Slip, slips_of

_MAKERS = (
    table_edits,
    meaning_edits,
    speaker_edits,
    question_edits,
    normaliser_edits,
    agent_edits,
    output_edits,
)
_FITTED = "fitted_number"


class Rival:
    """Equations and all that may have gone wrong in them. A `lead` is the slip of having these equations."""

    def __init__(self, equations: Editable, clues: Clues = NO_CLUES, lead: Slip | None = None) -> None:
        self.equations, self.lead = equations, (lead,) if lead else ()
        self.only_known = bool(lead) or len(equations.stages) > DEEP
        self.clues = NO_CLUES if self.only_known else clues

    @cached_property
    def edits(self) -> dict[tuple[str, str], dict[str, Edit]]:
        """By cause and story, and then by level."""
        alike = defaultdict[tuple[str, str], dict[str, Edit]](dict)
        for rank in range(len(self.equations.stages)):
            level = LevelView(self.equations, rank, self.clues)
            for edit in (edit for make in _MAKERS for edit in make(level)):
                if edit.cause or not self.only_known:
                    name = OUTPUT if None in edit.changes else level.name
                    alike[edit.cause, edit.story].setdefault(name, edit)
        return dict(alike)

    @cached_property
    def slips(self) -> list[Slip]:
        return [slip for edits in self.edits.values() for slip in slips_of(edits)]

    def like(self, slip: Slip) -> list[Slip]:
        """The ways in which a slip of other equations may have been made in these, if only at no level."""
        edits = self.edits.get(slip.key, {})
        levels = slip.edits.keys() - {OUTPUT}  # each table has an output of its own
        same = Slip(slip.edit, {level: edit for level, edit in edits.items() if level in levels})
        return [Slip(slip.edit, edits), same] if slip.is_everywhere else [same]


def rivals_of(own: Editable) -> Iterator[Rival]:
    """Edits cannot reach through what has no equations, so there the model's own arguments are changed."""
    frame = own.frame
    questions = list(_other_depths(frame)) if isinstance(frame.source, Model) else []
    if any(leaf.part in ("agent", "answer") for leaf in own.tables):
        questions += [(edit, make, frame.expression) for edit, make in _other_arguments(frame.source)]
    for edit, make, expression in questions:
        with suppress(RSAError, NoEquationsError):  # the model cannot be changed in that way
            equations = Editable(frame, make(), expression)
            level = "L0" if edit.part in ("prior", "meaning") else MODEL
            edits = _with_fitted(equations, edit) if edit.fitted else {level: edit}
            if edits and equations.system.given + equations.system.variables == frame.names:
                yield Rival(equations, lead=Slip(edit, edits))


def _other_depths(frame: Frame) -> Iterator[tuple[Edit, Callable[[], Any], Expression]]:
    def shifted(expression: Expression, by: int) -> Expression:
        if isinstance(expression, Operation):
            return expression._replace(operands=tuple(shifted(part, by) for part in expression.operands))
        if isinstance(expression, Agent) and expression.name[1:].isdecimal():
            return expression._replace(name=f"{expression.name[0]}{int(expression.name[1:]) + by}")
        return expression

    for by in (1, -1, 2, -2, 3, -3):
        if frame.depth + by >= 0 and (expression := shifted(frame.expression, by)) != frame.expression:
            edit = Edit("depth", KNOWN + abs(by) - 0.5, f"depth {frame.depth + by}", {}, "other-depth")
            yield edit, lambda: frame.source, expression


def _other_arguments(source: Any) -> Iterator[tuple[Edit, Callable[[], Any]]]:
    alpha = Edit("alpha", KNOWN - 1, "", {}, "other-alpha", ALPHA)
    if not isinstance(source, Model):
        yield alpha, partial(source.subs, alpha=symbol(_FITTED))
        return
    if "alpha" in source.settings:
        yield alpha, partial(source.replace, settings={**source.settings, "alpha": parameter(_FITTED)})
    else:
        yield alpha, partial(source.replace, alpha=symbol(_FITTED))

    def even(priors: Mapping[Any, Any]) -> dict[Any, Any]:
        return {name: list(prior) if isinstance(prior, Mapping) else prior for name, prior in priors.items()}

    def meaning(change: Callable[[Exact], Any]) -> dict[str, Any]:
        return {"meaning": wraps(source.meaning)(lambda *xs, **ys: change(Exact(source.meaning(*xs, **ys))))}

    epsilon = Edit("meaning", KNOWN, "in place of false", {}, "epsilon", EPSILON)
    yield epsilon, partial(source.replace, **meaning(lambda truth: truth or symbol(_FITTED)))
    changes: list[tuple[str, str, dict[str, Any]]] = [
        ("meaning", "exp-meaning", meaning(exp)),
        ("prior", "no-prior-in-L0", {"literal_prior": even({**source.world, **source.literal_prior})}),
        ("latent-prior", "latent-prior-ignored", {"latents": even(source.latents)}),
        ("utterance-prior", "utterance-prior-ignored", even({"utterances": source.utterances})),
        ("cost", "cost-ignored", {"cost": None}),
    ]
    if isinstance(source.cost, Mapping):
        changes.append(("cost", "cost-sign", {"cost": {u: -Exact(cost) for u, cost in source.cost.items()}}))
    for part, cause, arguments in changes:
        yield Edit(part, KNOWN - 0.5, "", {}, cause), partial(source.replace, **arguments)


def _with_fitted(equations: Editable, edit: Edit) -> dict[str, Edit]:
    """The edit, as it gives a value to the leaves in which its number is symbolic."""

    def numbers(leaf: Leaf, table: Tensor, values: Tensor) -> Tensor:
        found = sweep(leaf.numbers, {_FITTED: values.ravel()}, values.size)
        return found[:, leaf.index].reshape(-1, *table.shape[1:])

    leaves = [leaf for leaf in equations.tables if leaf.parameters == {_FITTED}]
    changes = {leaf: Change(partial(numbers, leaf), [edit.fitted]) for leaf in leaves}
    return {
        name: edit._replace(changes={step: changes[step] for step in steps if step in changes})
        for name, _, steps in equations.stages
        if not changes.keys().isdisjoint(steps)
    }
