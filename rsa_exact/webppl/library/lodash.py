"""The part of lodash 4 that models use. A criterion is a key, a pattern or a function of JavaScript's."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from functools import cmp_to_key, reduce
from itertools import accumulate, zip_longest

from flint import fmpq

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.conversions import (
    Caption,
    fields,
    has,
    to_integer,
    to_number,
    to_text,
    truthy,
    type_of,
)
from rsa_exact.webppl.keys import key_of
from rsa_exact.webppl.library import methods
from rsa_exact.webppl.library.javascript import assign, is_integer, parse_int
from rsa_exact.webppl.library.members import get, invoke
from rsa_exact.webppl.library.methods import concat, flattened, place_of
from rsa_exact.webppl.library.natives import callback, iteratee, refused
from rsa_exact.webppl.machine import Procedure, Value, running
from rsa_exact.webppl.numbers import INFINITY, Real
from rsa_exact.webppl.operators import divided, minus, order, plus, same
from rsa_exact.webppl.values import (
    NULL,
    NUMBERS,
    Native,
    in_key_order,
    is_finite,
    is_missing,
    is_nan,
    is_object,
)

_NEVER_EQUAL = ("Marginal", "Categorical", "Mixture")  # in WebPPL each holds a function of its own


def _items(collection: Value) -> list[Value]:
    if type(collection) is list:
        return collection
    return list(collection if type(collection) is str else fields(collection).values())


def _array(value: Value) -> list[Value]:
    return _items(value) if type(value) in (list, str) else []


def _text(value: Value) -> str:
    return "" if is_missing(value) else to_text(value)


def _path(owner: Value, path: Value) -> list[Value]:
    if type(path) is not str or (type(owner) is dict and path in owner):
        return path if type(path) is list else [path]
    return re.findall(r"[^.\[\]]+", path) or [path]


def _at(owner: Value, path: Value, default: Value = None) -> Value:
    for key in _path(owner, path):
        owner = None if is_missing(owner) else get(owner, key)
    return default if owner is None else owner


def _has(owner: Value, path: Value) -> bool:
    *way, last = _path(owner, path)
    return has(last, _at(owner, way))


def is_equal(a: Value, b: Value) -> bool:
    if type(a) is not type(b) or not is_object(a) or a is b:
        return same(a, b)
    running().spend(2)
    if type(a) is list:
        return len(a) == len(b) and all(map(is_equal, a, b))
    if type(a) is dict:
        return a.keys() == b.keys() and all(is_equal(value, b[key]) for key, value in a.items())
    if not isinstance(a, Native) or callable(a) or a.name != b.name or a.name in _NEVER_EQUAL:
        return False
    return is_equal(*(x.member("params") or x.plain() for x in (a, b)))


def _matches(value: Value, pattern: Value) -> bool:
    running().spend(1)
    if type(pattern) is dict:
        own = fields(value)
        return all(key in own and _matches(own[key], wanted) for key, wanted in pattern.items())
    if type(pattern) is list:
        return type(value) is list and all(any(_matches(v, wanted) for v in value) for wanted in pattern)
    return same(value, pattern)


def _criterion(criterion: Value) -> Procedure:
    if callable(criterion):
        return iteratee(criterion)
    if type(criterion) is dict:
        return lambda value: _matches(value, criterion)
    if type(criterion) is list:
        if len(criterion) != 2:
            raise RSAError("an array as lodash's criterion is a key and its value", 'write ["key", value]')
        return lambda value: _matches(_at(value, get(criterion, 0)), get(criterion, 1))
    return (lambda value: value) if is_missing(criterion) else lambda value: _at(value, criterion)


def _map(collection: Value, criterion: Value) -> list[Value]:
    return list(_items(collection) if criterion is None else map(_criterion(criterion), _items(collection)))


def _filter(collection: Value, criterion: Value, wanted: bool = True) -> list[Value]:
    return [v for v, holds in zip(_items(collection), _map(collection, criterion)) if truthy(holds) == wanted]


def _quantifier(decisive: bool) -> Procedure:
    """_.some stops at the first value that is true, and _.every at the first that is false."""
    other = not decisive

    def holds(values: Value = None, criterion: Value = None, *_: Value) -> bool:
        for value in values if criterion is None and type(values) is list else _map(values, criterion):
            if value is decisive or (value is not other and truthy(value) is decisive):
                return decisive
        return other

    return holds


class _Set:
    """Values up to ===, where numbers that are not plain must be compared one by one."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self.members: dict[Hashable, Value] = {}
        self.numbers: list[Real] = []
        self.is_plain = True
        for value in values:
            self.add(value)

    def __contains__(self, value: Value) -> bool:
        if type(value) in NUMBERS and not (self.is_plain and type(value) in (int, fmpq)):
            return place_of(self.numbers, value, same) >= 0
        identity = _identity(value)
        if type(value) in NUMBERS:
            drift.merged(value, self.members.get(identity, value))
        return identity in self.members

    def add(self, value: Value) -> bool:
        """Whether it was new."""
        if value in self:
            return False
        self.members[_identity(value)] = value
        if type(value) in NUMBERS:
            self.numbers.append(value)
            self.is_plain &= type(value) in (int, fmpq, float)
        return True


def _identity(value: Value) -> Hashable:
    return key_of(value) if type(value) in (str, Caption, int, fmpq) else (id(value),)


def _unique(values: Value, criterion: Value = None) -> list[Value]:
    seen, values = _Set(), _array(values)
    return [value for value, key in zip(values, _map(values, criterion)) if seen.add(key)]


def _unique_with(values: Value, are_alike: Value) -> list[Value]:
    kept: list[Value] = []
    for value in _array(values):
        running().spend(len(kept))
        if not any(truthy(callback(are_alike)(value, other)) for other in kept):
            kept.append(value)
    return kept


def _arrays(*values: Value) -> list[Value]:
    """The elements of those that are arrays."""
    return concat([], *[value for value in values if type(value) is list])


def _difference(values: Value, *others: Value) -> list[Value]:
    unwanted = _Set(_arrays(*others))
    return [value for value in _arrays(values) if value not in unwanted]


def _intersection(values: Value, *others: Value) -> list[Value]:
    shared = _unique(_arrays(values))
    for other in others:
        shared = list(filter(_Set(_arrays(other)).__contains__, shared))
    return shared


def _xor(*arrays: Value) -> list[Value]:
    alone = [_difference(array, *arrays[:place], *arrays[place + 1 :]) for place, array in enumerate(arrays)]
    return _unique(concat([], *alone))


def _range(start: Value, end: Value, step: Value) -> list[Value]:
    start, end = map(_finite, (0, start) if end is None else (start, end))
    step = _finite(step) if step is not None else 1 if order(start, end) == -1 else -1
    count = max(0, to_integer(drift.rounded(numbers.ceiling, divided(minus(end, start), step or 1))))
    running().allocate(count)
    if type(start) is int and type(step) is int and step:
        return list(range(start, start + count * step, step))
    return list(accumulate([start, *[step] * count], plus))[:count]


def _finite(value: Value) -> Real:
    number = to_number(value)
    return to_integer(number) if type(number) is float else number


def _to_places(rounding: Callable[[Real], Real]) -> Procedure:
    def round_to(value: Value, places: Value) -> Real:
        unit = numbers.power(10, max(-292, min(to_integer(places), 292)))
        whole = drift.rounded(lambda x: rounding(numbers.multiply(x, unit)), to_number(value))
        return numbers.divide(whole, unit)

    return round_to


def _extreme(wanted: int) -> Procedure:
    def extreme(values: Value, criterion: Value) -> Value:
        pairs = zip(_array(values), _map(_array(values), criterion))
        known = [(value, size) for value, size in pairs if not is_missing(size) and not is_nan(size)]
        return reduce(lambda a, b: b if order(b[1], a[1]) == wanted else a, known)[0] if known else None

    return extreme


_minimum, _maximum = _extreme(-1), _extreme(1)


def _sum(values: Value, criterion: Value = None) -> Value:
    known = [value for value in _map(_array(values), criterion) if value is not None]
    return reduce(plus, known) if known else None if _array(values) else 0


def _mean(values: Value, criterion: Value = None) -> Value:
    return divided(_sum(values, criterion), len(_array(values)))


def _order_by(collection: Value, criteria: Value, directions: Value) -> list[Value]:
    values = _items(collection)
    places = list(range(len(values)))
    criteria = concat([], criteria) or [None]
    running().spend(len(values))
    for criterion, direction in reversed(list(zip(criteria, concat([], directions, [None] * len(criteria))))):
        keys = [to_text(size) if type(size) is list else size for size in _map(values, criterion)]
        if set(map(type, keys)) != {str}:
            keys = list(map(cmp_to_key(_ascending), keys))
        places.sort(key=keys.__getitem__, reverse=direction == "desc")
    return [values[place] for place in places]


def _ascending(a: Value, b: Value) -> int:
    first, second = (3 if is_nan(x) else 2 if x is None else int(x is NULL) for x in (a, b))
    return first - second if first or second else order(a, b) or 0


def _groups(collection: Value, criterion: Value) -> dict[str, list[Value]]:
    groups: dict[str, list[Value]] = {}
    for value, key in zip(_items(collection), _map(collection, criterion)):
        groups.setdefault(to_text(key), []).append(value)
    return in_key_order(groups)


def _object(keys: Value, values: Value) -> dict[str, Value]:
    return in_key_order({to_text(key): get(_array(values), i) for i, key in enumerate(_array(keys))})


def _zip(*arrays: Value) -> list[Value]:
    rows = [array for array in arrays if type(array) is list]
    running().allocate(len(rows) * max(map(len, rows), default=0))
    return list(map(list, zip_longest(*rows)))


def _nth(values: Value, place: Value) -> Value:
    values, place = _array(values), to_integer(place)
    return get(values, place + len(values) if place < 0 else place)


def _chunk(values: Value, size: Value) -> list[Value]:
    values, size = _array(values), to_integer(size, 1)
    return [values[start : start + size] for start in range(0, len(values), size)] if size > 0 else []


def _names(owner: Value, *keys: Value) -> list[str]:
    """Those of the keys that the object has."""
    own, names = fields(owner), list(map(to_text, concat([], *keys)))
    if any(name not in own and _has(owner, name) for name in names):
        raise RSAError("a path into an object is not supported in _.pick and _.omit", "use _.get")
    return [name for name in names if name in own]


def _pick(owner: Value, *keys: Value) -> dict[str, Value]:
    return in_key_order({name: get(owner, name) for name in _names(owner, *keys)})


def _omit(owner: Value, *keys: Value) -> dict[str, Value]:
    unwanted = set(_names(owner, *keys))
    return {key: value for key, value in fields(owner).items() if key not in unwanted}


def _clone(value: Value, depth: float) -> Value:
    if not depth or type(value) not in (list, dict):
        return value
    running().spend(1 + len(value))
    if type(value) is list:
        return [_clone(element, depth - 1) for element in value]
    return {key: _clone(field, depth - 1) for key, field in value.items()}


def _merge(target: Value, *sources: Value) -> Value:
    def merged(old: Value, new: Value) -> Value:
        if type(old) is dict and type(new) is dict:
            return _merge(old, new)
        if type(old) is list and type(new) is list:
            return methods.refill(old, [merged(*pair) for pair in zip_longest(old, new)])
        return old if new is None else _clone(new, INFINITY)

    for source in sources:
        running().spend(1)
        assign(target, {key: merged(get(target, key), new) for key, new in fields(source).items()})
    return target


def _defaults(target: Value, *sources: Value) -> Value:
    for source in sources:
        assign(target, {key: value for key, value in fields(source).items() if get(target, key) is None})
    return target


def _find_index(values: Value, criterion: Value, start: Value) -> int:
    return methods.index_of([truthy(holds) for holds in _map(_array(values), criterion)], True, start)


def _last_index_of(values: Value, wanted: Value, start: Value) -> Value:
    values = _array(values)
    return invoke(values, "lastIndexOf", wanted, max(to_integer(start, len(values)), -len(values)))


def _in_range(value: Value, start: Value, end: Value) -> bool:
    low, high = sorted(map(_finite, (0, start) if end is None else (start, end)), key=cmp_to_key(_ascending))
    return order(value, low) in (0, 1) and order(value, high) == -1


def _clamp(value: Value, low: Value, high: Value) -> Real:
    number, (low, high) = to_number(value), (None, low) if high is None else (low, high)
    for end, side in ((high, 1), (low, -1)):
        if end is not None and order(number, _finite(end)) == side:
            number = _finite(end)
    return number


def _times(count: Value, criterion: Value) -> list[Value]:
    return _map(_range(0, max(0, to_integer(count)), 1), criterion)


def _count(count: Value) -> int:
    return max(0, to_integer(count, 1))


def _pairs(owner: Value) -> list[Value]:
    return list(map(list, fields(owner).items()))


def _random(name: str) -> Procedure:
    return refused(f"_.{name} is random in a way that Infer cannot follow", "use uniformDraw")


MUTATING = {"assign", "assignIn", "extend", "merge", "defaults", "pull"}
FUNCTIONS: dict[str, Value] = {
    # Arrays
    "range": _range,
    "times": _times,
    "chunk": _chunk,
    "compact": lambda xs: _filter(_array(xs), None),
    "concat": lambda *values: concat([], *values),
    "flatten": lambda xs: flattened(_array(xs), 1),
    "flattenDeep": lambda xs: flattened(_array(xs), 2**53),
    "flattenDepth": lambda xs, depth: flattened(_array(xs), to_integer(depth, 1)),
    "head": lambda xs: get(_array(xs), 0),
    "first": lambda xs: get(_array(xs), 0),
    "last": lambda xs: get(_array(xs)[-1:], 0),
    "nth": _nth,
    "tail": lambda xs: _array(xs)[1:],
    "initial": lambda xs: _array(xs)[:-1],
    "take": lambda xs, count: _array(xs)[: _count(count)],
    "drop": lambda xs, count: _array(xs)[_count(count) :],
    "takeRight": lambda xs, count: _array(xs)[::-1][: _count(count)][::-1],
    "dropRight": lambda xs, count: _array(xs)[::-1][_count(count) :][::-1],
    "slice": lambda xs, start, end: methods.part(_array(xs), start, end),
    "indexOf": lambda xs, value, start: methods.index_of(_array(xs), value, start),
    "lastIndexOf": _last_index_of,
    "findIndex": _find_index,
    "join": lambda xs, separator: invoke(_array(xs), "join", separator),
    "uniq": lambda xs: _unique(xs),
    "uniqBy": _unique,
    "uniqWith": _unique_with,
    "union": lambda *arrays: _unique(_arrays(*arrays)),
    "intersection": _intersection,
    "difference": _difference,
    "without": lambda xs, *values: _difference(xs, list(values)),
    "xor": _xor,
    "zip": _zip,
    "unzip": lambda rows: _zip(*_array(rows)),
    "reverse": lambda xs: invoke(xs, "reverse"),
    "fill": lambda xs, *rest: invoke(xs, "fill", *rest),
    "pull": lambda xs, *values: methods.refill(xs, _difference(xs, list(values))),
    # Collections
    "map": _map,
    "flatMap": lambda xs, criterion: flattened(_map(xs, criterion), 1),
    "filter": lambda xs, criterion: _filter(xs, criterion),
    "reject": lambda xs, criterion: _filter(xs, criterion, False),
    "partition": lambda xs, criterion: [_filter(xs, criterion, side) for side in (True, False)],
    "find": lambda xs, criterion, start: get(_items(xs), _find_index(_items(xs), criterion, start)),
    "some": _quantifier(True),
    "every": _quantifier(False),
    "includes": lambda xs, x, start: methods.includes(xs if type(xs) is str else _items(xs), x, start),
    "size": lambda xs: len(_items(xs)),
    "toArray": lambda xs: list(_items(xs)),
    "sortBy": lambda xs, *criteria: _order_by(xs, concat([], *criteria), None),
    "orderBy": _order_by,
    "groupBy": _groups,
    "countBy": lambda xs, criterion: {key: len(group) for key, group in _groups(xs, criterion).items()},
    "keyBy": lambda xs, criterion: {key: group[-1] for key, group in _groups(xs, criterion).items()},
    **{name: _random(name) for name in ("sample", "shuffle", "random")},
    # Objects
    "keys": lambda owner: list(fields(owner)),
    "values": lambda owner: list(_items(owner)),
    "toPairs": _pairs,
    "entries": _pairs,
    "fromPairs": lambda pairs: _object(_map(pairs, 0), _map(pairs, 1)),
    "zipObject": _object,
    "invert": lambda owner: _object(_items(owner), list(fields(owner))),
    "mapValues": lambda owner, criterion: dict(zip(fields(owner), _map(owner, criterion))),
    "pickBy": lambda owner, test: {k: v for k, v in fields(owner).items() if truthy(_criterion(test)(v))},
    "get": _at,
    "has": _has,
    "pick": _pick,
    "omit": _omit,
    "clone": lambda value: _clone(value, 1),
    "cloneDeep": lambda value: _clone(value, INFINITY),
    "assign": assign,
    "assignIn": assign,
    "extend": assign,
    "merge": _merge,
    "defaults": _defaults,
    # Numbers
    "sum": lambda xs: _sum(xs),
    "sumBy": _sum,
    "mean": lambda xs: _mean(xs),
    "meanBy": _mean,
    "min": lambda xs: _minimum(xs, None),
    "max": lambda xs: _maximum(xs, None),
    "minBy": _minimum,
    "maxBy": _maximum,
    "round": _to_places(numbers.rounded),
    "floor": _to_places(numbers.floor),
    "ceil": _to_places(numbers.ceiling),
    "clamp": _clamp,
    "inRange": _in_range,
    "parseInt": parse_int,
    "toNumber": to_number,
    "toInteger": lambda value: to_integer(value),
    # Strings
    "toString": _text,
    "repeat": lambda s, count: methods.repeated(_text(s), _count(count)),
    "padStart": lambda s, length, filler: invoke(_text(s), "padStart", length, filler),
    "padEnd": lambda s, length, filler: invoke(_text(s), "padEnd", length, filler),
    "split": lambda s, separator, most: methods.split(_text(s), separator, most),
    "startsWith": lambda s, *rest: invoke(_text(s), "startsWith", *rest),
    "endsWith": lambda s, *rest: invoke(_text(s), "endsWith", *rest),
    "replace": lambda s, *rest: invoke(_text(s), "replace", *rest) if rest[1:] else _text(s),
    "trim": lambda s, characters: _text(s).strip(None if characters is None else to_text(characters)),
    "toUpper": lambda s: _text(s).upper(),
    "toLower": lambda s: _text(s).lower(),
    "capitalize": lambda s: _text(s).capitalize(),
    # Tests
    "identity": lambda value: value,
    "isEqual": is_equal,
    "isMatch": _matches,
    "isEmpty": lambda value: not isinstance(value, Native) and not _items(value),
    "isArray": lambda value: type(value) is list,
    "isPlainObject": lambda value: type(value) is dict,
    "isObject": is_object,
    "isFunction": lambda value: callable(value),
    "isString": lambda value: type_of(value) == "string",
    "isBoolean": lambda value: type(value) is bool,
    "isNumber": lambda value: type(value) in NUMBERS,
    "isInteger": is_integer,
    "isFinite": is_finite,
    "isNaN": is_nan,
    "isNull": lambda value: value is NULL,
    "isUndefined": lambda value: value is None,
    "isNil": is_missing,
}
