"""What a claim rests on: it is decided again without each ingredient of the model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from rsa_exact.algebra.nodes import parameter
from rsa_exact.commands.ingredients import variants
from rsa_exact.commands.proof import Proof
from rsa_exact.explain.proofs.why import Trial, trials_in_words
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source
from rsa_exact.query.claim_syntax import parse_hypotheses, written
from rsa_exact.query.ranges import is_bound, narrowed
from rsa_exact.query.statement import Statement
from rsa_exact.query.together import Together
from rsa_exact.render.document import Document
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError, RSAError, UnknownNameError


def models_in(source: Source) -> dict[str, Model]:
    sources = source.sources if isinstance(source, Together) else {"": source}
    models = {name: model for name, model in sources.items() if isinstance(model, Model)}
    if len(models) < len(sources):
        raise RSAError(
            "--why takes a model's costs, priors and utterances out, and a WebPPL program does not mark them",
            "write it as a Model, or take one out yourself with --set and prove the claim again",
        )
    return models


def with_trials(proof: Proof, decide: Callable[[Statement, Deadline], Proof], timeout: float) -> Proof:
    """The trials share the time. With a second model, an ingredient is taken out of each that has it."""
    statement, deadline, trials = proof.statement, Deadline(timeout), {}
    models = models_in(statement.source)
    makers = {name: dict(variants(model)) for name, model in models.items()}
    ingredients = list(dict.fromkeys(ingredient for found in makers.values() for ingredient in found))
    for done, ingredient in enumerate(ingredients):
        progress.report(f"taking out {ingredient}")
        try:
            deadline.check()
            made = {n: makers[n][ingredient]() if ingredient in makers[n] else m for n, m in models.items()}
            source: Source = Together(made) if len(made) > 1 else made[""]
            variant = Statement(source, statement.typed, _hypotheses(statement, source))
            found = decide(variant, Deadline(max(deadline.left / min(len(ingredients) - done, 3), 0.1)))
            trials[ingredient] = Trial(found.verdict, found.counterexample, found.fails)
        except RSAError as error:
            verdict = "undecided" if isinstance(error, LimitError) else "ill-posed"
            trials[ingredient] = Trial(verdict, obstacle=error.message)
    has_own_code = any(callable(agent) for model in models.values() for agent in model.agents.values())
    words = trials_in_words(trials, bool(proof), has_own_code)
    return replace(proof, without=trials, document=Document().extend(proof.document).extend(words))


def _hypotheses(statement: Statement, source: Source) -> Iterator[str]:
    """The range of a parameter goes when the parameter does."""
    for hypothesis in parse_hypotheses(statement.domain):
        ranges = narrowed([hypothesis], statement.source.context.domain) if is_bound(hypothesis) else {}
        if all(_is_free(source, name) for name in ranges):
            yield written(hypothesis)


def _is_free(source: Source, name: str) -> bool:
    try:
        return source.parameter(name) is parameter(name)
    except UnknownNameError:
        return False
