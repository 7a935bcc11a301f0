"""JavaScript's own globals, and the helpers that WebPPL puts beside them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial, reduce

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.literals import DECIMAL
from rsa_exact.algebra.nodes import ONE, PI
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.webppl import drift, numbers, serialising
from rsa_exact.webppl.conversions import (
    describe,
    elements,
    fields,
    to_caption,
    to_integer,
    to_number,
    to_text,
    truthy,
)
from rsa_exact.webppl.library.members import get, store
from rsa_exact.webppl.library.methods import changing
from rsa_exact.webppl.library.natives import JavaScriptFunction, Namespace, natives, refused
from rsa_exact.webppl.machine import Procedure, Value, running
from rsa_exact.webppl.numbers import HALF, INFINITY, NAN, LogSum, Real
from rsa_exact.webppl.operators import UNARY, equal, identical, order, plus
from rsa_exact.webppl.serialising import readable
from rsa_exact.webppl.values import NUMBERS, Native, in_key_order, is_finite, is_missing, is_nan


class Vector(Native):
    """A tensor, as no more than a list of numbers."""

    name = "Vector"

    def __init__(self, values: Value) -> None:
        self.values = [to_number(value) for value in elements(values, "Vector")]

    def member(self, name: str) -> Value:
        members = {"data": self.values, "length": len(self.values), "dims": [len(self.values), 1]}
        return members.get(name)

    def plain(self) -> Value:
        return {"dims": self.member("dims"), "length": len(self.values), "data": fields(self.values)}


def scalars(vector: Value) -> list[Value]:
    return list(vector.values) if type(vector) is Vector else elements(vector, "a list of weights")


def total(values: Value) -> Real:
    return reduce(plus, map(to_number, scalars(values)), 0)


def is_integer(value: Value) -> bool:
    return is_finite(value) and identical(numbers.floor(value), value)


def extended(*sources: Value) -> dict[str, Value]:
    return in_key_order({key: value for source in sources for key, value in fields(source).items()})


def assign(target: Value, *sources: Value) -> Value:
    if type(target) is not dict:
        raise RSAError(f"fields can be copied into an object, not into {describe(target)}")
    merged = extended(target, *sources)
    if target is (machine := running()).store:  # which other paths share
        machine.store = merged
        return store()
    changing(target).clear()
    target.update(merged)
    return target


def _own(value: Value) -> dict[str, Value]:
    if is_missing(value):
        raise RSAError(f"{describe(value)} has no keys", "look for a misspelt field or a missing argument")
    return fields(value)


def fail(message: Value) -> None:
    text = message if type(message) is str else readable(message)
    raise RSAError(f"the program stops with an error: {shorten(text, 300)}")


def _numeric(function: Callable[[Real], Real]) -> Procedure:
    return lambda x=None, *_: function(x if type(x) in NUMBERS else to_number(x))


def _extreme(wanted: int) -> Procedure:
    def extreme(a: Value, b: Value) -> Real:
        a, b = to_number(a), to_number(b)
        found = numbers.compare(a, b)
        return NAN if found is None else a if found == wanted else b

    return extreme


def _exp(x: Value = None, *_: Value) -> Real:
    if type(x) is int:  # a cost, most often, on every path
        return running().recalled(numbers.exp, x, x)
    if type(x) is not LogSum:
        return numbers.exp(to_number(x))
    if x.chance is None:
        x.chance = drift.unfollowed(numbers.exp(x))
    return x.chance


def _power(base: Value, exponent: Value) -> Real:
    return drift.unfollowed(numbers.power(to_number(base), to_number(exponent)))


def _tanh(x: Real) -> Real:
    return numbers.subtract(numbers.multiply(2, _sigmoid(numbers.multiply(2, x))), 1)


def _sigmoid(x: Real) -> Real:
    return numbers.divide(1, numbers.add(1, numbers.exp(numbers.negate(x))))


def parse_float(text: Value) -> Real:
    if type(text) in NUMBERS:
        return text
    match = re.match(rf"\s*[-+]?(?:{DECIMAL}|Infinity)", to_text(text))
    return to_number(match[0]) if match else NAN


def parse_int(text: Value, base: Value) -> Real:
    radix = to_integer(base) % 2**32

    def leading(value: Value) -> Real:
        written = to_text(value).lower()
        if radix in (0, 16) and re.match(r"\s*[-+]?0x", written):
            return _leading_digits(written.replace("0x", "", 1), 16)
        return _leading_digits(written, radix or 10)

    return drift.rounded(leading, text)


def _leading_digits(text: str, base: int) -> Real:
    digits = "0123456789abcdefghijklmnopqrstuvwxyz"[:base]
    match = 2 <= base <= 36 and re.match(rf"\s*[-+]?[{digits}]{{1,400}}", text)
    return int(match[0], base) if match else NAN


def _array(*values: Value) -> list[Value]:
    if len(values) != 1 or type(values[0]) is not int:
        return list(values)
    running().allocate(values[0])
    return [None] * values[0]


def _assert(holds: Value, message: Value) -> None:
    if not truthy(holds):
        fail(message or "an assertion fails")


def _log_sum_exp(scores: Value) -> Real:
    return numbers.log(total([numbers.exp(to_number(score)) for score in scalars(scores)]))


def _cellwise(operation: Callable[[Real, Real], Real]) -> Procedure:
    def operate(vector: Value, other: Value) -> Vector:
        values = scalars(vector)
        others = other.values if type(other) is Vector else [to_number(other)] * len(values)
        return Vector([operation(a, b) for a, b in zip(values, others, strict=True)])

    return operate


_MATH = Namespace(
    "Math",
    {
        "E": arithmetic.exp(ONE),
        "PI": PI,
        "LN2": arithmetic.log(fmpq(2)),
        "LN10": arithmetic.log(fmpq(10)),
        "SQRT2": arithmetic.power(fmpq(2), HALF),
        "exp": _exp,
        "log": _numeric(numbers.log),
        "log1p": _numeric(lambda x: numbers.log(numbers.add(1, x))),
        "expm1": _numeric(lambda x: numbers.subtract(numbers.exp(x), 1)),
        "log2": _numeric(lambda x: numbers.divide(numbers.log(x), numbers.log(2))),
        "log10": _numeric(lambda x: numbers.divide(numbers.log(x), numbers.log(10))),
        "sqrt": _numeric(lambda x: NAN if type(x) is float and x < 0 else _power(x, HALF)),
        "pow": _power,
        "abs": _numeric(lambda x: UNARY["-"](x) if numbers.compare(x, 0) == -1 else x),
        "sign": _numeric(lambda x: NAN if is_nan(x) else order(x, 0)),
        "floor": _numeric(partial(drift.rounded, numbers.floor)),
        "ceil": _numeric(partial(drift.rounded, numbers.ceiling)),
        "round": _numeric(partial(drift.rounded, numbers.rounded)),
        "trunc": _numeric(partial(drift.rounded, numbers.truncate)),
        "min": _extreme(-1),
        "max": _extreme(1),
        "tanh": _numeric(_tanh),
        "sigmoid": _numeric(_sigmoid),
        "random": refused("Math.random has infinitely many outcomes", "use flip or uniformDraw inside Infer"),
    },
)
_TENSOR = Namespace(
    "T",
    {
        "toScalars": scalars,
        "fromScalars": lambda values: Vector(values),
        "get": lambda vector, place: get(scalars(vector), place),
        "sumreduce": total,
        "add": _cellwise(numbers.add),
        "sub": _cellwise(numbers.subtract),
        "mul": _cellwise(numbers.multiply),
        "div": _cellwise(numbers.divide),
    },
)
_NUMBER = {
    "EPSILON": fmpq(1, 2**52),
    "MAX_SAFE_INTEGER": 2**53 - 1,
    "MIN_SAFE_INTEGER": 1 - 2**53,
    "MAX_VALUE": 2**1024 - 2**971,
    "MIN_VALUE": fmpq(1, 2**1074),
    "POSITIVE_INFINITY": INFINITY,
    "NEGATIVE_INFINITY": -INFINITY,
    "NaN": NAN,
    "isInteger": is_integer,
    "isFinite": is_finite,
    "isNaN": is_nan,
    "parseFloat": parse_float,
    "parseInt": parse_int,
}
_OBJECT = {
    "keys": lambda value: list(_own(value)),
    "values": lambda value: list(_own(value).values()),
    "entries": lambda value: list(map(list, _own(value).items())),
    "fromEntries": lambda pairs: in_key_order({to_text(get(p, 0)): get(p, 1) for p in elements(pairs)}),
    "assign": assign,
    "freeze": lambda value: value,
}
_ASSERT = {
    "ok": _assert,
    "equal": lambda a, b, message: _assert(equal(a, b), message),
    "strictEqual": lambda a, b, message: _assert(identical(a, b), message),
}
_UTIL = {
    "serialize": serialising.serialize,
    "deserialize": serialising.deserialize,
    "sum": total,
    "logsumexp": _log_sum_exp,
    "isObject": lambda value: type(value) is dict,
    "isInteger": is_integer,
    "error": fail,
}

_JSON = {"stringify": serialising.stringify, "parse": serialising.parse}
_NUMERIC = {"sum": total, "logsumexp": _log_sum_exp, "_logsumexp": _log_sum_exp}
_GLOBALS = {
    "Infinity": INFINITY,
    "NaN": NAN,
    "Math": _MATH,
    "Number": JavaScriptFunction("Number", to_number, _NUMBER),
    "String": to_caption,
    "Boolean": truthy,
    "Array": JavaScriptFunction("Array", _array, {"isArray": lambda value: type(value) is list}),
    "Object": Namespace("Object", _OBJECT),
    "JSON": Namespace("JSON", _JSON),
    "isNaN": lambda value: is_nan(to_number(value)),
    "isFinite": lambda value: is_finite(to_number(value)),
    "parseFloat": parse_float,
    "parseInt": parse_int,
    "assert": JavaScriptFunction("assert", _assert, _ASSERT),
    "util": Namespace("util", _UTIL),
    "numeric": Namespace("numeric", _NUMERIC),
    "T": _TENSOR,
    "ad": Namespace("ad", {"tensor": _TENSOR, "scalar": _MATH, "value": lambda value: value}),
}
_TOP = Namespace("_top", _GLOBALS)  # how WebPPL calls the functions among them
NAMES = _TOP.members | natives({"_top": _TOP, "error": fail, "Vector": lambda values: Vector(values)})
