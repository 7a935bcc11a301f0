"""The equations that the search edits: the query's own, and those of other questions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial, wraps
from typing import Any

from rsa_exact.algebra.exact import Exact, exp, symbol
from rsa_exact.algebra.floats import sweep
from rsa_exact.algebra.nodes import parameter
from rsa_exact.equations.language import Leaf, NoEquationsError
from rsa_exact.equations.system import System
from rsa_exact.model.model import Model
from rsa_exact.query.answers import evaluate
from rsa_exact.query.syntax import Agent, Expression, Operation
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Alteration, Editable
from rsa_exact.verifier.edits.edit import ALPHA, EPSILON, KNOWN, Edit
from rsa_exact.verifier.edits.level import Clues
from rsa_exact.verifier.frame import Frame, softened
from rsa_exact.verifier.slips import Slip, Slips

_FITTED = "fitted_number"


class Rival:
    """Equations, with the slip that leads to them from the query's own, if any."""

    def __init__(
        self, equations: Editable, clues: Clues, lead: Slip | None = None, only_known: bool = False
    ) -> None:
        self.equations, self.clues, self.only_known = equations, clues, only_known or bool(lead)
        self.lead = (lead,) if lead else ()

    @cached_property
    def slips(self) -> Slips:
        return Slips(self.equations, self.clues, self.only_known)


def equations_of(frame: Frame, source: Any, expression: Expression) -> Editable:
    if isinstance(source, Model) and any(step.op == "named" for step in frame.steps):
        return Editable.of(frame, softened(source), expression)
    is_own = source is frame.source and expression is frame.expression
    return Editable(frame, frame.system if is_own else System.of(evaluate(source, expression)))


def rivals_of(frame: Frame, own: Editable, clues: Clues) -> Iterator[Rival]:
    """Edits cannot reach through what has no equations, so there the model's own arguments are changed."""
    source = frame.source
    questions = list(_other_depths(frame)) if isinstance(source, Model) else []
    if any(leaf.part in ("agent", "answer") for leaf in own.tables):
        questions += [(edit, make, frame.expression) for edit, make in _other_arguments(source)]
    for edit, make, expression in questions:
        with suppress(RSAError, NoEquationsError):  # the model cannot be changed in that way
            equations = equations_of(frame, make(), expression)
            level = "L0" if edit.part in ("prior", "meaning") else "model"
            edits = _with_fitted(equations, edit) if edit.fitted else {level: edit}
            if edits and equations.system.given + equations.system.variables == frame.names:
                yield Rival(equations, clues, Slip(edits))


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

    changes = {
        x: Alteration(partial(numbers, x), [edit.fitted])
        for x in equations.tables
        if x.parameters == {_FITTED}
    }
    return {
        name: edit._replace(changes={step: changes[step] for step in steps if step in changes})
        for name, _, steps in equations.stages
        if not changes.keys().isdisjoint(steps)
    }
