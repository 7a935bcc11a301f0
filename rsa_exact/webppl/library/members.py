"""Fields and methods: all that `a.b` and `a[b]` can reach."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key, partial

from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.webppl import numbers
from rsa_exact.webppl.distributions import Finite
from rsa_exact.webppl.library.natives import natives
from rsa_exact.webppl.machine import Choice, Value, running, settled
from rsa_exact.webppl.operators import identical, same
from rsa_exact.webppl.values import (
    NUMBERS,
    Caption,
    Native,
    describe,
    elements,
    in_key_order,
    is_index,
    is_missing,
    join,
    to_integer,
    to_number,
    to_text,
    truthy,
)


def get(owner: Value, key: Value) -> Value:
    kind = type(owner)
    if kind is dict:
        return owner.get(key if type(key) is str else to_text(key))
    if kind is list or kind is str:
        if type(key) is not int:
            if (key := to_text(key)) == "length":
                return len(owner)
            if not is_index(key):
                return partial(_METHODS[kind][key], owner) if key in _METHODS[kind] else None
            key = int(key)
        return owner[key] if 0 <= key < len(owner) else None
    if isinstance(owner, Native):
        return owner.member(to_text(key))
    if kind is Caption:
        raise owner.refusal()
    if is_missing(owner):
        raise RSAError(
            f"cannot read {describe(key)} of {describe(owner)}",
            "look for a misspelt field, a missing argument, or a var that is used in its own declaration",
        )
    return None


def invoke(owner: Value, key: Value, *arguments: Value) -> Value:
    kind = type(owner)
    if (kind is list or kind is str) and type(key) is str and key in _METHODS[kind]:
        return _METHODS[kind][key](owner, *arguments)
    if callable(function := get(owner, key)):
        result = function(*arguments)
        return settled(result) if type(result) is Choice else result
    methods = _NUMBER if kind in NUMBERS else _FUNCTION if callable(owner) else _ANY
    if (name := to_text(key)) not in methods:
        raise RSAError(
            f"{describe(owner)} has no method {shorten(name)}", "docs/webppl.md lists the supported methods"
        )
    return methods[name](owner, *arguments)


def score(owner: Value, value: Value) -> Value:
    """owner.score(value), which models call more than anything else."""
    if type(owner) is not Finite:
        return invoke(owner, "score", value)
    if (type(value) is str or type(value) is int) and value in owner.scores:
        return owner.scores[value]
    return owner.score(value)


def has(key: Value, owner: Value) -> bool:
    """key in owner"""
    return to_text(key) in fields(owner)


def store() -> dict[str, Value]:
    machine = running()
    machine.effects += 1
    return machine.store


def put(key: Value, value: Value) -> Value:
    """globalStore[key] = value"""
    machine, name = running(), to_text(key)
    machine.spend(len(machine.store) // 64)
    changed = {**store(), name: value}
    machine.store = in_key_order(changed) if is_index(name) else changed
    return value


def stray_return() -> None:
    raise RSAError("return stands outside a function", "a program's value is that of its last statement")


def fields(value: Value) -> dict[str, Value]:
    if type(value) is list or type(value) is str:
        running().spend(len(value))
        return {str(place): element for place, element in enumerate(value)}
    if isinstance(value, Native | Caption):
        raise RSAError(
            f"the fields of {describe(value)} cannot be listed", "use .support() and .score(value)"
        )
    return value if type(value) is dict else {}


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


def _splice(values: list[Value], start: Value, *rest: Value) -> list[Value]:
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
        return numbers.compare(to_number(settled(comparison(a, b))), 0) or 0

    key: Callable[[Value], Value] = to_text if comparison is None else cmp_to_key(compare)
    known = sorted((value for value in values if value is not None), key=key)
    return refill(values, known + [None] * (len(values) - len(known)))


def _fill(values: list[Value], value: Value, start: Value, end: Value) -> list[Value]:
    places = part(range(len(values)), start, end)
    return refill(values, [value if place in places else old for place, old in enumerate(values)])


def _results(values: list[Value], function: Value) -> list[Value]:
    return [settled(function(value, place, values)) for place, value in enumerate(list(values))]


def _to_fixed(x: Value, places: Value) -> str:
    if type(x) is float:
        return to_text(x)
    places = min(max(to_integer(places), 0), 100)
    whole = numbers.rounded(numbers.multiply(numbers.absolute(x), 10**places))
    figures = str(whole).zfill(places + 1)
    return "-" * (numbers.sign(x) < 0) + (f"{figures[:-places]}.{figures[-places:]}" if places else figures)


def _in_base(x: Value, base: Value) -> str:
    if base is None or identical(base, 10):
        return to_text(x)
    if type(x) is not int or base not in (2, 8, 16):
        raise RSAError("toString writes whole numbers in base 2, 8 or 16, and others in base 10")
    return format(x, {2: "b", 8: "o", 16: "x"}[base])


_ANY = natives({"toString": to_text, "valueOf": lambda x: x, "hasOwnProperty": lambda x, key: has(key, x)})
_NUMBER = _ANY | natives({"toFixed": _to_fixed, "toString": _in_base})
_FUNCTION = natives(
    {
        "apply": lambda f, _, arguments: settled(f(*elements(arguments or [], "apply"))),
        "call": lambda f, _, *arguments: settled(f(*arguments)),
    }
)
_SEQUENCE = _ANY | natives({"slice": part, "indexOf": index_of, "includes": includes})
_METHODS: dict[type, dict[str, Value]] = {
    list: _SEQUENCE
    | natives(
        {
            "concat": concat,
            "join": lambda xs, separator: join(xs, "," if separator is None else to_text(separator)),
            "lastIndexOf": lambda xs, x: -1 if (i := place_of(xs[::-1], x)) < 0 else len(xs) - 1 - i,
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
            "lastIndexOf": lambda s, wanted: s.rfind(to_text(wanted)),
            "startsWith": lambda s, start, at: s.startswith(to_text(start), max(0, to_integer(at))),
            "endsWith": lambda s, end, at: s[: max(0, to_integer(at, len(s)))].endswith(to_text(end)),
            "charAt": lambda s, place: get(s, to_integer(place)) or "",
            "charCodeAt": lambda s, place: ord(c) if (c := get(s, to_integer(place))) else numbers.NAN,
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
