"""A query's agent as a call of one of the program's functions."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rsa_exact.algebra.literals import read_text
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, Values, read_label
from rsa_exact.query.answers import Consultation, allowed_by
from rsa_exact.query.syntax import Agent, Item, Word
from rsa_exact.support.errors import ImpossibleError, RSAError, shorten, unknown
from rsa_exact.webppl import numbers
from rsa_exact.webppl.analysis import Analysis
from rsa_exact.webppl.compiler import Variable
from rsa_exact.webppl.conversions import describe
from rsa_exact.webppl.distributions import FiniteDistribution
from rsa_exact.webppl.execution import Execution
from rsa_exact.webppl.exporting import exported, label_of
from rsa_exact.webppl.inference import enumerate_paths
from rsa_exact.webppl.library.lodash import is_equal
from rsa_exact.webppl.machine import OutsideInferError, ProgramError, Value
from rsa_exact.webppl.operators import UNARY
from rsa_exact.webppl.syntax import WORDS, Tree, parse
from rsa_exact.webppl.values import in_key_order

_UNKNOWN_STRING = 'the string "{}" is not written anywhere in the program'
_LEFT_OUT = Word("undefined", False)


def consult(execution: Execution, agent: Agent) -> Consultation:
    functions = execution.functions
    if not (variable := execution.variable(agent.name)):
        raise unknown("function", agent.name, functions, f" in {execution.name}")
    parameters = functions.get(agent.name, [])
    execution.values_of([variable])  # which reads the data, and so its strings
    words, conditions = _arguments(agent, parameters, execution.analysis)
    ranging = {p: word.text for p, word in words.items() if word.text in parameters and not word.is_quoted}
    held = {p: found for p, word in words.items() if (found := _variable(execution, word, p in ranging))}
    _check_spelling([word for place, word in words.items() if place not in {*held, *ranging}], execution)

    def candidates() -> list[list[Value]]:
        """For the function and for each argument, untouched by earlier calls."""
        values = execution.values_of([variable, *held.values()])
        given = [
            values[held[place]] if place in held else _argument(word, execution)
            for place, word in words.items()
        ]
        choices = [_range(value, ranging[p]) if p in ranging else [value] for p, value in enumerate(given)]
        return [[values[variable]], *choices]

    def call(picks: Sequence[int]) -> list[Value]:
        return list(map(operator.getitem, candidates(), picks))

    paths = [_path(item) for item in (*agent.asked, *conditions)]
    labels = {place: list(map(label_of, candidates()[place + 1])) for place in ranging}
    rows: list[tuple[tuple[Label, ...], Distribution]] = []
    for picks in itertools.product(*map(range, map(len, candidates()))):
        try:
            distribution = exported(_result(partial(call, picks), agent.name), paths).distribution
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


def named(execution: Execution, agent: Agent) -> Agent:
    """With each argument that is given by its place given by its name."""
    parameters = execution.functions.get(agent.name, [])
    words, conditions = _arguments(agent, parameters, execution.analysis)
    given = [
        Item(Word(name, False), "=", word) if word.text != name or word.is_quoted else Item(word)
        for name, word in zip(parameters, words.values())
        if word is not _LEFT_OUT
    ]
    return agent._replace(given=(*given, *conditions)) if parameters else agent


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
            word = item.value or item.word  # a name alone ranges, but as in a=b it is a string
            words[place] = Word(word.text, True) if item.value and word.text in parameters else word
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
        words.setdefault(place, _LEFT_OUT)
    return dict(sorted(words.items())), conditions


def _check_spelling(words: Sequence[Word], execution: Execution) -> None:
    """A program takes a misspelt string for just another case, and would give a wrong answer."""
    strings = execution.machine.strings
    for word in words:
        if type(_literal(word)) is str and word.text not in strings:
            error = unknown("string", word.text, sorted(strings), f" in {execution.name}")
            if not word.is_quoted:
                raise RSAError(error.message, f"{error.hint} (in quotes, any string is passed as it is)")
            execution.remarks[_UNKNOWN_STRING.format(word.text)] = None


def _variable(execution: Execution, word: Word, ranges: bool) -> Variable | None:
    """The top-level var that a bare word stands for, unless the program has it as a string too."""
    if ranges:
        return execution.variable(f"{word.text}s")
    return None if word.is_quoted or word.text in execution.machine.strings else execution.variable(word.text)


def _literal(word: Word) -> Value:
    if word.is_quoted:
        return word.text
    if _is_structure(word):
        try:
            return _built(parse(f"({word.text})")[0])
        except ProgramError as error:
            raise RSAError(f"in {shorten(word.text)}: {error.error.message}", error.error.hint) from None
    number = read_text(word.text)
    return WORDS.get(word.text, word.text) if number is None else numbers.real(number)


def _is_structure(word: Word) -> bool:
    return not word.is_quoted and word.text.startswith(("{", "["))


def _path(item: Item) -> str:
    return "value" if _is_structure(item.word) else item.word.text


def _built(tree: Tree) -> Value:
    """An object or an array in a query, where a bare word is a string."""
    if tree.kind in ("literal", "name"):
        return tree.value
    if tree.kind == "unary" and tree.value == "-":
        return UNARY["-"](_built(tree.parts[0]))
    if tree.kind not in ("array", "object"):
        raise RSAError("an object or an array in a query holds only plain values", "give it a top-level var")
    parts = list(map(_built, tree.parts))
    return parts if tree.kind == "array" else in_key_order(dict(zip(tree.value, parts)))


def _argument(word: Word, execution: Execution) -> Value:
    """An object is the program's own, if a top-level var holds or lists one with the same fields.

    The program can tell them apart, by identity and by the order of their keys.
    """
    value = _literal(word)
    if not _is_structure(word):
        return value
    tops = execution.top_values()
    listed = [element for top in tops if type(top) is list for element in top]
    own = next((other for other in (*listed, *tops) if is_equal(value, other)), None)
    if own is None and (unknown_strings := _strings_in(value) - execution.machine.strings):
        execution.remarks[_UNKNOWN_STRING.format(min(unknown_strings))] = None
    return value if own is None else own


def _strings_in(value: Value) -> set[str]:
    if isinstance(value, Mapping):
        return _strings_in([*value, *value.values()])
    if type(value) in (list, tuple):
        return {text for part in value for text in _strings_in(part)}
    return {value} if type(value) is str else set()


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
        values = space.values[name]
        if not _is_structure(wanted):
            _admit_word(values, wanted, execution.machine.strings)
            continue
        label = label_of(_literal(wanted))
        is_spelt_right = _strings_in(label) <= execution.machine.strings | _strings_in(values.labels)
        if is_spelt_right and _shape(label) in map(_shape, values.labels):
            values.positions[wanted.text] = values.include(label)  # however it is spaced and quoted


def _admit_word(values: Values, word: Word, strings: set[str]) -> None:
    label, kind = word.text if word.is_quoted else read_label(word.text), type(values.labels[0])
    if word.text in strings and str in map(type, values.labels):
        values.include(word.text)
    elif word.text in ("true", "false") and kind is bool:
        values.include(word.text == "true")
    elif type(label) is not str and kind not in (str, bool):
        values.include(label)


def _shape(label: Label) -> object:
    return set(label) if isinstance(label, Mapping) else type(label)
