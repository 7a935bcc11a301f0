"""When two values are one outcome, or one argument of a cached function: when their JSON texts are equal."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction

from flint import arb, fmpq

from rsa_exact.algebra import nodes
from rsa_exact.algebra.balls import as_fraction, enclose, precision
from rsa_exact.algebra.nodes import Number
from rsa_exact.algebra.rationals import TooLargeError, as_rational
from rsa_exact.support.errors import LimitError
from rsa_exact.support.quotas import PRINTED_DIGITS, require
from rsa_exact.webppl import numbers, quotas
from rsa_exact.webppl.calculators import Amount, UndecidedError
from rsa_exact.webppl.conversions import Caption, to_text
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.values import NULL, NUMBERS


class Key:
    """Stands for one array, object or irrational number. With a doubt, it may equal other keys too."""

    __slots__ = ("doubt",)

    def __init__(self, doubt: Exception | None = None) -> None:
        self.doubt = doubt
        if doubt:
            running().has_doubts = True


_BITS = 128
_RECENT = 20_000  # values whose keys are at hand
_TRUE, _FALSE, _NULL = Key(), Key(), Key()


def key_of(value: Value) -> Hashable:
    """None is the key of what JSON leaves out: undefined and functions."""
    if type(value) is str or type(value) is int or value is None:
        return value
    if type(value) is bool:
        return _TRUE if value else _FALSE
    keyed = running().keyed
    if known := keyed.get(id(value)):
        return known[0]
    if len(keyed) > _RECENT:
        keyed.clear()
    if type(value) is dict:  # a state, most often, that each path makes anew from the same parts
        parts = (*value, *map(id, value.values()))
        key, _ = keyed.get(parts) or keyed.setdefault(parts, (_new_key(value), value))
    else:
        key = _new_key(value)
    keyed[id(value)] = key, value
    return key


def keys_of(values: Iterable[Value], undefined: Hashable = _NULL) -> tuple[Hashable, ...]:
    """Of the elements of an array, where undefined is null. The common cases need no call."""
    keys: list[Hashable] = []
    keyed = running().keyed
    for value in values:
        if type(value) is str or type(value) is int:
            keys.append(value)
        else:
            key = known[0] if (known := keyed.get(id(value))) else key_of(value)
            keys.append(undefined if key is None else key)
    return tuple(keys)


def doubt_in(keys: Iterable[Hashable]) -> Exception | None:
    for key in keys:
        if type(key) is Key and key.doubt:
            return key.doubt
    return None


def _new_key(value: Value) -> Hashable:
    if type(value) is list:
        return _shared_key((list, *keys_of(value)))
    if type(value) is dict:
        if None in (keys := keys_of(value.values(), undefined=None)):
            return key_of({name: value[name] for name, key in zip(value, keys) if key is not None})
        return _shared_key((*value, *keys))
    if type(value) is float:
        return _NULL if value != value else to_text(value)
    if type(value) in NUMBERS:
        return _number_key(numbers.exact(value))
    if type(value) is Caption:
        raise value.refusal()
    return _NULL if value is NULL else None if callable(value) else key_of(value.plain())


def _shared_key(parts: tuple[Hashable, ...]) -> Key:
    """The one key of all arrays or objects with these parts."""
    machine = running()
    machine.fuel -= len(parts) >> 3
    key: Key | None = machine.keys.get(parts)
    if key is None:
        machine.parts_of_keys += len(parts) + 16
        require(
            machine.parts_of_keys,
            quotas.KEPT,
            "parts of outcomes and cached arguments",
            "return less from Infer",
        )
        key = machine.keys[parts] = Key(doubt_in(parts) if machine.has_doubts else None)
    return key


def _number_key(number: Amount) -> Hashable:
    if isinstance(number, fmpq):
        return (int(number.p), q) if (q := int(number.q)) != 1 else int(number.p)
    if isinstance(number, arb):
        return Key(UndecidedError())
    keys: dict[Hashable, Hashable] = running().keys
    if (identity := (Key, nodes.key(number))) not in keys:
        try:
            keys[identity] = _formula_key(number)
        except LimitError as error:
            keys[identity] = Key(error)
    return keys[identity]


def _formula_key(number: Number) -> Hashable:
    """Equal numbers may be written differently, so each is compared with those that round as it does."""
    if not nodes.is_constant(number):
        return Key(numbers.depends(number, "which outcomes are equal"))
    if (fraction := as_plain_rational(number)) is not None:
        return _number_key(fraction)
    with precision(_BITS):
        rough = numbers.ball(number)
        is_clear = float(rough.lower()) == float(rough.upper())
    nearest = float(rough if is_clear else enclose([number], 32 * _BITS)[0])
    near: list[tuple[Number, Key]] = running().keys.setdefault((float, nearest), [])
    for other, key in near:
        if numbers.compare(number, other) == 0:
            return key
    near.append((number, key := Key()))
    return key


def as_plain_rational(number: Number) -> fmpq | None:
    """The fraction that a constant is, if it was built from fractions or is a short one."""
    if nodes.is_rational(number):
        try:
            return as_rational([number], PRINTED_DIGITS)[0]
        except TooLargeError:
            return None
    rough = numbers.ball(number)
    if 0 in rough:
        guess = fmpq(0)
    elif 1e-15 < abs(rough) < 1e15:
        middle = as_fraction(rough)
        short = Fraction(int(middle.p), int(middle.q)).limit_denominator(10**15)
        guess = fmpq(short.numerator, short.denominator)
    else:
        return None
    return guess if numbers.compare(number, guess) == 0 else None
