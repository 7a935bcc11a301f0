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
from rsa_exact.support.quotas import PRINTED_DIGITS
from rsa_exact.webppl import numbers, quotas
from rsa_exact.webppl.calculators import Amount, UndecidedError
from rsa_exact.webppl.machine import Machine, Value, running
from rsa_exact.webppl.values import NULL, NUMBERS, Caption, to_text


class Key:
    """Stands for one array, object or irrational number. With a doubt, it may equal other keys too."""

    __slots__ = ("doubt",)

    def __init__(self, doubt: Exception | None = None) -> None:
        self.doubt = doubt
        if doubt:
            running().has_doubts = True


_BITS = 128
_PLAIN = frozenset([str, int, bool])
_TRUE, _FALSE, _NULL = Key(), Key(), Key()


def key_of(value: Value) -> Hashable:
    """None is the key of what JSON leaves out: undefined and functions."""
    kind = type(value)
    if kind is str or kind is int or value is None:
        plain: Hashable = value
        return plain
    if kind is bool:
        return _TRUE if value else _FALSE
    if kind is float:
        return _NULL if value != value else to_text(value)
    machine = running()
    if known := machine.known.get(id(value)):
        found: Hashable = known[0]
        return found
    if kind is dict and _PLAIN.issuperset(kinds := tuple(map(type, value.values()))):
        contents = (kinds, *value, *value.values())  # a state, most often, that is made anew on each path
        if not (known := machine.known.get(contents)):
            machine.know(contents, known := (_new_key(value, machine),))
        found = known[0]
    else:
        found = _new_key(value, machine)
    machine.know(id(value), (found, value))
    return found


def keys_of(values: Iterable[Value], undefined: Hashable = _NULL) -> tuple[Hashable, ...]:
    """Of the elements of an array, where undefined is null. The common cases need no call."""
    keys: list[Hashable] = []
    known = running().known
    for value in values:
        if (kind := type(value)) is str or kind is int:
            keys.append(value)
        elif found := known.get(id(value)):
            keys.append(undefined if found[0] is None else found[0])
        else:
            keys.append(undefined if (key := key_of(value)) is None else key)
    return tuple(keys)


def doubt_in(keys: Iterable[Hashable]) -> Exception | None:
    for key in keys:
        if type(key) is Key and key.doubt:
            return key.doubt
    return None


def _new_key(value: Value, machine: Machine) -> Hashable:
    parts: tuple[Hashable, ...]
    if type(value) is fmpq:
        return (int(value.p), q) if (q := int(value.q)) != 1 else int(value.p)
    if type(value) is list:
        parts = (list, *keys_of(value))
    elif type(value) is dict:
        parts = (*value, *keys_of(value.values(), undefined=None))
        if None in parts:
            return key_of({name: v for name, v in value.items() if key_of(v) is not None})
    elif type(value) in NUMBERS:
        return _number_key(numbers.exact(value), machine)
    elif type(value) is Caption:
        raise value.refusal()
    else:
        return _NULL if value is NULL else None if callable(value) else key_of(value.plain())
    key: Key | None = machine.keys.get(parts)
    machine.fuel -= len(parts) >> 3
    if key is None:
        machine.parts_of_keys += len(parts) + 16
        if machine.parts_of_keys > quotas.KEPT:
            raise LimitError(
                f"outcomes and cached arguments have more than {quotas.KEPT:,} parts",
                "return less from Infer",
            )
        key = machine.keys[parts] = Key(doubt_in(parts) if machine.has_doubts else None)
    return key


def _number_key(number: Amount, machine: Machine) -> Hashable:
    if isinstance(number, fmpq):
        return key_of(numbers.real(number))
    if isinstance(number, arb):
        return Key(UndecidedError())
    identity = Key, nodes.key(number)
    if identity not in machine.keys:
        if not nodes.is_constant(number):
            machine.keys[identity] = Key(numbers.depends(number, "which outcomes are equal"))
        else:
            try:
                machine.keys[identity] = _constant_key(number, machine)
            except LimitError as error:
                machine.keys[identity] = Key(error)
    key: Hashable = machine.keys[identity]
    return key


def _constant_key(number: Number, machine: Machine) -> Hashable:
    """Equal numbers may be written differently, so each is compared with those that round as it does."""
    if (fraction := as_plain_rational(number)) is not None:
        return key_of(numbers.real(fraction))
    with precision(_BITS):
        rough = numbers.ball(number)
        is_clear = float(rough.lower()) == float(rough.upper())
    near = machine.keys.setdefault(
        (float, float(rough if is_clear else enclose([number], 32 * _BITS)[0])), []
    )
    for other, key in near:
        if numbers.compare(number, other) == 0:
            found: Key = key
            return found
    near.append((number, found := Key()))
    return found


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
