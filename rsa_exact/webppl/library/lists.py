"""WebPPL's functions on lists and functions. Those in CALLING let their argument make random choices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.caching import cache, checked, mem
from rsa_exact.webppl.conversions import describe, elements, fields, to_number, truthy
from rsa_exact.webppl.library.javascript import extended
from rsa_exact.webppl.library.members import get, invoke
from rsa_exact.webppl.library.methods import concat
from rsa_exact.webppl.library.natives import Namespace, natives
from rsa_exact.webppl.machine import Choice, Procedure, Value, after, running, settled
from rsa_exact.webppl.numbers import HALF, INFINITY
from rsa_exact.webppl.operators import BINARY, divided, equal, identical, minus, plus, product

_less, _greater = BINARY["<"], BINARY[">"]


def mapped(function: Procedure, values: Sequence[Value], done: Sequence[Value] = ()) -> Value:
    results = [*done]
    for value in values[len(done) :] if done else values:
        result = function(value)
        if type(result) is Choice:
            return result.then(lambda drawn: mapped(function, values, [*results, drawn]))
        results.append(result)
    if len(results) > 8:
        running().spend(len(results) >> 1)
    return results


def folded(function: Procedure, state: Value, values: Sequence[Value], left: int) -> Value:
    """From the right, over the first `left` values."""
    while left:
        left -= 1
        state = function(values[left], state)
        if type(state) is Choice:
            return state.then(lambda drawn: folded(function, drawn, values, left))  # noqa: B023
    return state


def _map(function: Value = None, values: Value = None, *_: Value) -> Value:
    return mapped(function, mappable(values))


def mappable(values: Value) -> list[Value]:
    """A copy, as map keeps to the length that it finds at first."""
    copy = values[:] if type(values) is list else elements(values, "map")
    if len(copy) > 8:
        running().spend(len(copy) >> 1)
    return copy


def _map2(function: Value, first: Value, second: Value) -> Value:
    return mapped(lambda i: function(first[i], get(second, i)), range(len(elements(first, "map2"))))


def _map_indexed(function: Value, values: Value) -> Value:
    return mapped(lambda i: function(i, values[i]), range(len(elements(values, "mapIndexed"))))


def _map_object(function: Value, owner: Value) -> Value:
    pairs = list(fields(owner).items())
    return after(mapped(lambda pair: function(*pair), pairs), lambda new: dict(zip(dict(pairs), new)))


def _map_data(options: Value, function: Value) -> Value:
    return _map_indexed(lambda place, value: function(value, place), get(options, "data"))


def _count(count: Value, user: str) -> range:
    whole = numbers.floor(number := to_number(count))
    if type(whole) is not int or whole < 0 or not identical(whole, number):
        raise RSAError(f"{user} needs a whole number, 0 or more, and got {describe(count)}")
    running().allocate(whole)
    return range(whole)


def _repeat(count: Value, function: Value) -> Value:
    checked(function, "repeat")
    return mapped(lambda _: function(), _count(count, "repeat"))


def _reduce(function: Value, start: Value, values: Value) -> Value:
    return folded(function, start, values := elements(values, "reduce"), len(values))


def _filter(test: Value, values: Value) -> Value:
    values = elements(values, "filter")
    return after(mapped(test, values), lambda kept: [v for v, keeps in zip(values, kept) if truthy(keeps)])


def _find(test: Value, values: Value) -> Value:
    def look(value: Value, found: list[Value]) -> Value:
        return found or after(test(value), lambda holds: [value] if truthy(holds) else [])

    return after(_reduce(look, [], elements(values, "find")[::-1]), lambda found: get(found, 0))


def _all(test: Value, values: Value) -> Value:
    return _reduce(lambda value, so_far: test(value) if truthy(so_far) else so_far, True, values)


def _any(test: Value, values: Value) -> Value:
    return _reduce(lambda value, so_far: so_far if truthy(so_far) else test(value), False, values)


def sum_of(values: Value) -> Value:
    """A long sum of irrational numbers is collected at once, and not term by term."""
    values = elements(values, "sum")
    running().spend(len(values) >> 2)
    kinds = set(map(type, values))
    if kinds <= {int, bool}:
        return sum(values)
    if kinds <= numbers.ALGEBRAIC:
        total = numbers.real(numbers.sum_of(map(numbers.exact, values)))
        return drift.summed(total, values[::-1])
    return _reduce(plus, 0, values)


def _mean(values: Value) -> Value:
    return divided(sum_of(values), len(values))


def _variance(values: Value, mean: Value) -> Value:
    mean = _mean(values) if mean is None else mean
    return _mean([numbers.power(minus(value, mean), 2) for value in elements(values)])


def _normalize(values: Value) -> Value:
    total = sum_of(values)
    return [divided(value, total) for value in values]


def _best(is_better: Procedure, worst: float) -> Procedure:
    def choose(values: Value, sizes: list[Value]) -> Value:
        pairs = map(list, zip(values, sizes))
        return reduce(lambda best, pair: pair if is_better(pair[1], best[1]) else best, pairs, [worst, worst])

    return lambda function, values: after(_map(function, values), lambda sizes: choose(values, sizes))


def _span(test: Value, values: Value) -> Value:
    def parted(results: list[Value]) -> Value:
        return [[v for v, holds in zip(values, results) if truthy(holds) == side] for side in (True, False)]

    return after(_map(test, values), parted)


def _group_by(are_alike: Value, values: Value) -> Value:
    groups: list[list[Value]] = []
    for value in elements(values, "groupBy"):
        group = next((group for group in groups if truthy(settled(are_alike(group[0], value)))), None)
        if group:
            group.append(value)
        else:
            groups.append([value])
    return groups


def _sort(values: Value, precedes: Value, key: Value) -> Value:
    """Ties fall as in WebPPL, which merges the even places with the odd ones and prefers the odd."""
    values = elements(values, "sort")
    keys = values if key is None else settled(mapped(key, values))
    is_before: Callable[[Value, Value], Value] = precedes or _less
    running().spend(len(values))

    def ordered(places: range) -> list[int]:
        if len(places) < 2:
            return list(places)
        even, odd, merged = ordered(places[::2])[::-1], ordered(places[1::2])[::-1], []
        while even and odd:
            merged.append((even if truthy(settled(is_before(keys[even[-1]], keys[odd[-1]]))) else odd).pop())
        return merged + even[::-1] + odd[::-1]

    return [values[place] for place in ordered(range(len(values)))]


def _from_end(values: Value, place: int) -> Value:
    return get(values, minus(get(values, "length"), place))


CALLING = {
    **dict.fromkeys(["map", "map2", "mapN", "mapIndexed", "mapObject", "reduce", "filter", "find"], 0),
    **dict.fromkeys(["all", "any", "minWith", "maxWith", "span", "apply"], 0),
    **dict.fromkeys(["repeat", "mapData"], 1),
}
NAMES = natives(
    {
        "map": _map,
        "map2": _map2,
        "mapN": lambda function, count: mapped(function, _count(count, "mapN")),
        "mapIndexed": _map_indexed,
        "mapObject": _map_object,
        "mapData": _map_data,
        "repeat": _repeat,
        "reduce": _reduce,
        "filter": _filter,
        "find": _find,
        "all": _all,
        "any": _any,
        "minWith": _best(_less, INFINITY),
        "maxWith": _best(_greater, -INFINITY),
        "span": _span,
        "apply": lambda function, arguments: function(*concat([], arguments)),
        "groupBy": _group_by,
        "sort": _sort,
        "sortOn": lambda values, key, precedes: _sort(values, precedes, key),
        "remove": lambda unwanted, values: [v for v in elements(values, "remove") if not equal(unwanted, v)],
        "zip": lambda first, second: _map2(lambda a, b: [a, b], first, second),
        "sum": sum_of,
        "product": lambda values: _reduce(product, 1, values),
        "listMean": _mean,
        "listVar": _variance,
        "listStdev": lambda values, mean: numbers.power(_variance(values, mean), HALF),
        "normalize": _normalize,
        "extend": extended,
        "append": lambda first, second: invoke(first, "concat", second),
        "cons": lambda value, values: invoke([value], "concat", values),
        "snoc": lambda values, value: invoke(values, "concat", [value]),
        "first": lambda values: get(values, 0),
        "second": lambda values: get(values, 1),
        "third": lambda values: get(values, 2),
        "fourth": lambda values: get(values, 3),
        "last": lambda values: _from_end(values, 1),
        "secondLast": lambda values: _from_end(values, 2),
        "most": lambda values: invoke(values, "slice", 0, -1),
        "rest": lambda values: invoke(values, "slice", 1),
        "everyOther": lambda values: elements(values, "everyOther")[::2],
        "lt": _less,
        "gt": _greater,
        "isEven": lambda n: identical(BINARY["%"](n, 2), 0),
        "isOdd": lambda n: not identical(BINARY["%"](n, 2), 0),
        "idF": lambda value: value,
        "constF": lambda value: lambda *_: value,
        "trueF": lambda: True,
        "falseF": lambda: False,
        "compose": lambda outer, inner: lambda value=None, *_: after(inner(value), outer),
        "cache": cache,
        "dp": Namespace("dp", {"cache": cache}),
        "mem": mem,
    }
)
