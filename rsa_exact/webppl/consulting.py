"""A query's agent as a call of one of the program's functions."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from rsa_exact.algebra.reading import read_text
from rsa_exact.distribution import Distribution
from rsa_exact.errors import ImpossibleError, RSAError, unknown
from rsa_exact.labels import Label, read_label
from rsa_exact.query.answers import Consultation, allowed_by
from rsa_exact.query.syntax import Agent, Item, Word
from rsa_exact.webppl import numbers
from rsa_exact.webppl.analysis import cached_function
from rsa_exact.webppl.compiler import Variable
from rsa_exact.webppl.distributions import Finite
from rsa_exact.webppl.execution import Execution
from rsa_exact.webppl.inference import enumerate_paths
from rsa_exact.webppl.machine import OutsideInferError, Value
from rsa_exact.webppl.outcomes import label_of
from rsa_exact.webppl.values import NULL, describe

_WORDS = {"true": True, "false": False, "null": NULL, "undefined": None}


def consult(execution: Execution, agent: Agent) -> Consultation:
    functions = _functions(execution)
    if not (variable := execution.variable(agent.name)):
        raise unknown("function", agent.name, functions, f" in {execution.name}")
    parameters = functions.get(agent.name, [])
    words, conditions = _arguments(agent, parameters)
    ranging = {p: word.text for p, word in words.items() if word.text in parameters and not word.is_quoted}
    named = {p: found for p, word in words.items() if (found := _variable(execution, word, p in ranging))}
    values = execution.values_of([variable, *named.values()])
    function, choices = values[variable], [[None] for _ in range(max(words, default=-1) + 1)]
    for place, word in words.items():
        value = values[named[place]] if place in named else _literal(word)
        choices[place] = _range(value, word.text) if place in ranging else [value]
    rows: list[tuple[tuple[Label, ...], Distribution]] = []
    for arguments in itertools.product(*choices):
        try:
            distribution = _result(function, arguments, agent.name).exported().distribution
            _admit_values(distribution, [*agent.asked, *conditions], execution)
            distribution = distribution.restricted(allowed_by(conditions, distribution.space.values_of))
        except ImpossibleError as error:
            if not ranging:
                raise
            impossible = error
        else:
            rows.append((tuple(label_of(arguments[place]) for place in ranging), distribution))
    if not rows:
        raise impossible
    return Consultation(tuple(ranging.values()), rows)


def _functions(execution: Execution) -> dict[str, list[str]]:
    """The parameters of each function that the top level declares."""
    declared = {
        t.value: cached_function(t.parts[0]) or t.parts[0] for t in execution.tree.parts if t.kind == "var"
    }
    return {name: tree.value.parameters for name, tree in declared.items() if tree.kind == "function"}


def _arguments(agent: Agent, parameters: Sequence[str]) -> tuple[dict[int, Word], list[Item]]:
    """The word for each argument's place, and the conditions on the result."""
    words: dict[int, Word] = {}
    unnamed, conditions = [], []
    for item in agent.given:
        if item.word.text in parameters and not item.word.is_quoted and item.relation in (None, "="):
            if (place := parameters.index(item.word.text)) in words:
                raise RSAError(f"{item.word.text} is given twice in {agent.text}", "give it once")
            is_bare_name = item.value and item.value.text in parameters
            words[place] = (
                Word(item.value.text, True) if item.value and is_bare_name else item.value or item.word
            )
        elif item.relation:
            conditions.append(item)
        else:
            unnamed.append(item.word)
    free = (place for place in itertools.count() if place not in words)
    words.update(list(zip(free, unnamed)))
    if parameters and len(words) > len(parameters):
        raise RSAError(f"too many arguments in {agent.text}", f"it takes {', '.join(parameters)}")
    return dict(sorted(words.items())), conditions


def _variable(execution: Execution, word: Word, ranges: bool) -> Variable | None:
    """The top-level var that a bare word stands for, unless the program has it as a string too."""
    if ranges:
        return execution.variable(f"{word.text}s")
    return (
        None if word.is_quoted or word.text in execution.analysis.strings else execution.variable(word.text)
    )


def _literal(word: Word) -> Value:
    if word.is_quoted:
        return word.text
    return (
        _WORDS.get(word.text, word.text) if (number := read_text(word.text)) is None else numbers.real(number)
    )


def _range(values: Value, parameter: str) -> list[Value]:
    if type(values) is not list or not values:
        raise RSAError(
            f"the program does not list the values of {parameter}",
            f"give one, as in {parameter}=..., or declare var {parameter}s = [...]",
        )
    return values


def _result(function: Value, arguments: Sequence[Value], name: str) -> Finite:
    """A function that draws, such as a prior, stands for the distribution of its result."""
    try:
        result = function(*arguments) if callable(function) else function
    except OutsideInferError:
        result = enumerate_paths(lambda: function(*arguments))
    if not isinstance(result, Finite) or (arguments and not callable(function)):
        kind = "gives" if callable(function) else "is"
        raise RSAError(
            f"{name} {kind} {describe(result)}", "ask about a function that returns a distribution"
        )
    return result


def _admit_values(distribution: Distribution, items: Sequence[Item], execution: Execution) -> None:
    """Infer drops what is impossible. Such a value has probability 0, unless it looks like a slip."""
    space = distribution.space
    for word, relation, value in items:
        name, wanted = (word.text, value) if value else ("value", word)
        if name not in space.values or relation not in (None, "=", "!="):
            continue
        if not relation and not word.is_quoted and word.text in space.values:
            continue
        label = wanted.text if wanted.is_quoted else read_label(wanted.text)
        labels = space.values[name].labels
        if wanted.text in execution.analysis.strings and any(type(known) is str for known in labels):
            space.values[name].include(wanted.text)
        elif wanted.text in ("true", "false") and type(labels[0]) is bool:
            space.values[name].include(wanted.text == "true")
        elif type(label) is not str and type(labels[0]) not in (str, bool):
            space.values[name].include(label)
