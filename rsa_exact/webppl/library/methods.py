"""The methods of each kind of value."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import numbers
from rsa_exact.webppl.conversions import (
    Caption,
    elements,
    has,
    join,
    to_caption,
    to_integer,
    to_number,
    to_text,
    truthy,
)
from rsa_exact.webppl.distributions import Delta, Density, FiniteDistribution
from rsa_exact.webppl.library import numerals
from rsa_exact.webppl.library.natives import JavaScriptFunction, callback, iteratee, natives
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.operators import identical, same
from rsa_exact.webppl.values import NUMBERS, is_missing, is_nan


def place_of(values: list[Value], wanted: Value, matches: Callable[[Value, Value], bool] = identical) -> int:
    running().spend(len(values) >> 4)
    if type(wanted) is str and Caption not in map(type, values):
        return values.index(wanted) if wanted in values else -1
    return next((place for place, value in enumerate(values) if matches(value, wanted)), -1)


def index_of(owner: Value, wanted: Value, start: Value = None) -> int:
    if type(owner) is str:
        return owner.find(to_text(wanted), max(0, to_integer(start)))
    later = owner[to_integer(start) :] if start else owner
    return -1 if (place := place_of(later, wanted)) < 0 else place + len(owner) - len(later)


def _last_index_of(values: list[Value], wanted: Value, *start: Value) -> int:
    earlier = values[: to_integer(start[0]) + 1 or None] if start else values
    return -1 if (place := place_of(earlier[::-1], wanted)) < 0 else len(earlier) - 1 - place


def _last_index_in_text(text: str, wanted: Value, start: Value) -> int:
    last = len(text) if is_nan(to_number(start)) else max(0, to_integer(start))
    return text.rfind(to_text(wanted), 0, last + len(to_text(wanted)))


def includes(owner: Value, wanted: Value, start: Value = None) -> bool:
    if type(owner) is str:
        return index_of(owner, wanted, start) >= 0
    return place_of(owner[to_integer(start) :] if start else owner, wanted, same) >= 0


def part(owner: Value, start: Value, end: Value) -> Value:
    return owner[to_integer(start) : to_integer(end, len(owner))]


def concat(owner: list[Value], *others: Value) -> list[Value]:
    if len(others) == 1:
        return owner + (others[0] if type(others[0]) is list else [others[0]])
    parts = [other if type(other) is list else [other] for other in others]
    running().allocate(sum(map(len, parts)))
    return [element for values in (owner, *parts) for element in values]


def flattened(values: list[Value], depth: int) -> list[Value]:
    if depth > 0 and any(type(value) is list for value in values):
        return concat([], *[flattened(v, depth - 1) if type(v) is list else v for v in values])
    running().spend(1 + len(values) // 4)
    return list(values)


def split(text: str, separator: Value, most: Value) -> list[str]:
    pieces = [text] if separator is None else text.split(mark) if (mark := to_text(separator)) else list(text)
    return pieces if most is None else pieces[: to_integer(most) % 2**32]


def repeated(text: str, count: Value) -> str:
    running().allocate(len(text) * (count := max(0, to_integer(count))))
    return text and text * count


def padding(text: str, length: Value, filler: Value) -> str:
    missing, filler = max(0, to_integer(length) - len(text)), " " if filler is None else to_text(filler)
    return repeated(filler, missing // (len(filler) or 1) + 1)[:missing]


def _replace(text: str, old: Value, new: Value) -> str:
    old, new = to_text(old), to_text(new)
    if any(pattern in new for pattern in ("$$", "$&", "$`", "$'")):
        raise RSAError("patterns with $ are not supported in replace")
    return text.replace(old, new, 1)


def _substring(text: str, start: Value, end: Value) -> str:
    low, high = sorted(max(0, place) for place in (to_integer(start), to_integer(end, len(text))))
    return text[low:high]


def _splice(values: list[Value], *arguments: Value) -> list[Value]:
    start, *rest = arguments or (0, 0)
    first = slice(to_integer(start), None).indices(len(values))[0]
    span = slice(first, first + max(0, to_integer(rest[0])) if rest else None)
    removed, changing(values)[span] = values[span], rest[1:]
    return removed


def _insert(values: list[Value], place: int, new: tuple[Value, ...]) -> int:
    changing(values)[place:place] = new
    return len(values)


def refill(values: list[Value], new: list[Value]) -> list[Value]:
    changing(values)[:] = new
    return values


def changing(value: Value) -> Value:
    running().mutated()
    return value


def _sort(values: list[Value], comparison: Value) -> list[Value]:
    def compare(a: Value, b: Value) -> int:
        return numbers.compare(to_number(callback(comparison)(a, b)), 0) or 0

    key: Callable[[Value], Value] = to_text if comparison is None else cmp_to_key(compare)
    known = sorted((value for value in values if value is not None), key=key)
    return refill(values, known + [None] * (len(values) - len(known)))


def _fill(values: list[Value], value: Value, start: Value, end: Value) -> list[Value]:
    places = part(range(len(values)), start, end)
    return refill(values, [value if place in places else old for place, old in enumerate(values)])


def _results(values: list[Value], function: Value) -> list[Value]:
    return list(map(iteratee(function), values))


def _character(text: str, place: Value) -> str:
    return text[at : at + 1] if (at := to_integer(place)) >= 0 else ""


def _score(distribution: Value, *arguments: Value) -> Value:
    if len(arguments) != 1:
        raise RSAError(
            f"score takes one argument, and got {len(arguments)}",
            "write score(value); score([], value) is from before WebPPL 0.7",
        )
    return distribution.score(*arguments)


_ANY = natives({"toString": to_caption, "valueOf": lambda x: x, "hasOwnProperty": lambda x, key: has(key, x)})
_FINITE = _ANY | natives(
    {
        "score": _score,
        "support": FiniteDistribution.support,
        "MAP": FiniteDistribution.most_probable,
        "entropy": FiniteDistribution.entropy,
        "toJSON": FiniteDistribution.plain,
        "getDist": FiniteDistribution.table,
        "print": to_caption,
    }
)
_SEQUENCE = _ANY | natives({"slice": part, "indexOf": index_of, "includes": includes})
METHODS: dict[type, dict[str, Value]] = {
    **dict.fromkeys(NUMBERS, _ANY | natives(numerals.METHODS)),
    **dict.fromkeys([dict, bool], _ANY),
    **dict.fromkeys([FiniteDistribution, Delta], _FINITE),
    Density: _ANY | {"score": _score},
    JavaScriptFunction: natives(
        {
            "apply": lambda f, _, arguments: f.run(*([] if is_missing(arguments) else elements(arguments))),
            "call": lambda f, _, *arguments: f.run(*arguments),
        }
    ),
    list: _SEQUENCE
    | natives(
        {
            "concat": concat,
            "join": lambda xs, separator: join(xs, "," if separator is None else to_text(separator)),
            "lastIndexOf": _last_index_of,
            "flat": lambda xs, depth: flattened(xs, to_integer(depth, 1)),
            "map": _results,
            "filter": lambda xs, f: [x for x, kept in zip(xs, _results(xs, f)) if truthy(kept)],
            "some": lambda xs, f: any(map(truthy, _results(xs, f))),
            "every": lambda xs, f: all(map(truthy, _results(xs, f))),
            "push": lambda xs, *new: _insert(xs, len(xs), new),
            "unshift": lambda xs, *new: _insert(xs, 0, new),
            "pop": lambda xs: changing(xs).pop() if xs else None,
            "shift": lambda xs: changing(xs).pop(0) if xs else None,
            "splice": _splice,
            "reverse": lambda xs: refill(xs, xs[::-1]),
            "sort": _sort,
            "fill": _fill,
        }
    ),
    str: _SEQUENCE
    | natives(
        {
            "concat": lambda s, *others: join([s, *map(to_text, others)], ""),
            "split": split,
            "lastIndexOf": _last_index_in_text,
            "startsWith": lambda s, start, at: s.startswith(to_text(start), max(0, to_integer(at))),
            "endsWith": lambda s, end, at: s[: max(0, to_integer(at, len(s)))].endswith(to_text(end)),
            "charAt": _character,
            "charCodeAt": lambda s, place: ord(c) if (c := _character(s, place)) else numbers.NAN,
            "substring": _substring,
            "substr": lambda s, start, count: s[to_integer(start) :][: max(0, to_integer(count, len(s)))],
            "replace": _replace,
            "repeat": repeated,
            "padStart": lambda s, length, filler: padding(s, length, filler) + s,
            "padEnd": lambda s, length, filler: s + padding(s, length, filler),
            "trim": lambda s: s.strip(),
            "toUpperCase": lambda s: s.upper(),
            "toLowerCase": lambda s: s.lower(),
        }
    ),
}
