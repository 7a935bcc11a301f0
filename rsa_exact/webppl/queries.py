"""A query's agent as a call of one of the program's functions."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from functools import partial

from rsa_exact.algebra.literals import read_text
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, read_label
from rsa_exact.query.answers import Consultation, allowed_by
from rsa_exact.query.syntax import Agent, Item, Word
from rsa_exact.support.errors import ImpossibleError, RSAError, unknown
from rsa_exact.webppl import numbers
from rsa_exact.webppl.analysis import Analysis, cached_function
from rsa_exact.webppl.compiler import Variable
from rsa_exact.webppl.distributions import FiniteDistribution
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
    words, conditions = _arguments(agent, parameters, execution.analysis)
    ranging = {p: word.text for p, word in words.items() if word.text in parameters and not word.is_quoted}
    named = {p: found for p, word in words.items() if (found := _variable(execution, word, p in ranging))}
    _check_spelling([word for place, word in words.items() if place not in {*named, *ranging}], execution)

    def candidates() -> list[list[Value]]:
        """For the function and for each argument, untouched by earlier calls."""
        values = execution.values_of([variable, *named.values()])
        given = [values[named[place]] if place in named else _literal(word) for place, word in words.items()]
        choices = [_range(value, ranging[p]) if p in ranging else [value] for p, value in enumerate(given)]
        return [[values[variable]], *choices]

    def call(picks: Sequence[int]) -> list[Value]:
        return list(map(operator.getitem, candidates(), picks))

    labels = {place: list(map(label_of, candidates()[place + 1])) for place in ranging}
    rows: list[tuple[tuple[Label, ...], Distribution]] = []
    for picks in itertools.product(*map(range, map(len, candidates()))):
        try:
            distribution = _result(partial(call, picks), agent.name).exported().distribution
            _admit_values(distribution, [*agent.asked, *conditions], execution)
            distribution = distribution.restricted(allowed_by(conditions, distribution.space.values_of))
        except ImpossibleError as error:
            if not ranging:
                raise
            impossible = error
        else:
            rows.append((tuple(labels[place][picks[place + 1]] for place in ranging), distribution))
    if not rows:
        raise impossible
    return Consultation(tuple(ranging.values()), rows)


def _functions(execution: Execution) -> dict[str, list[str]]:
    """The parameters of each function that the top level declares."""
    declared = {
        t.value: cached_function(t.parts[0]) or t.parts[0] for t in execution.tree.parts if t.kind == "var"
    }
    return {name: tree.value.parameters for name, tree in declared.items() if tree.kind == "function"}


def _arguments(
    agent: Agent, parameters: Sequence[str], analysis: Analysis
) -> tuple[dict[int, Word], list[Item]]:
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
    for place, name in enumerate(parameters):
        if place not in words and not analysis.ignores(agent.name, place):
            raise RSAError(
                f"{agent.text} lacks the argument {name}",
                f"{agent.name} takes {', '.join(parameters)} after the bar; write undefined to leave one out",
            )
        words.setdefault(place, Word("undefined", False))
    return dict(sorted(words.items())), conditions


def _check_spelling(words: Sequence[Word], execution: Execution) -> None:
    """A program takes a misspelt string for just another case, and would give a wrong answer."""
    strings = execution.analysis.strings
    for word in words:
        if type(_literal(word)) is str and word.text not in strings:
            error = unknown("string", word.text, sorted(strings), f" in {execution.name}")
            if not word.is_quoted:
                raise RSAError(error.message, f"{error.hint} (in quotes, any string is passed as it is)")
            execution.remarks[f'the string "{word.text}" is not written anywhere in the program'] = None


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


def _result(call: Callable[[], list[Value]], name: str) -> FiniteDistribution:
    """A function that draws, such as a prior, stands for the distribution of its result."""
    function, *arguments = call()
    try:
        result = function(*arguments) if callable(function) else function
    except OutsideInferError:
        function, *arguments = call()  # undoes what the first attempt changed
        result = enumerate_paths(lambda: function(*arguments))
    if not isinstance(result, FiniteDistribution) or (arguments and not callable(function)):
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
