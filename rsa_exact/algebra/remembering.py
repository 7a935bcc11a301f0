"""sympy numbers that remember a computed float, so that a model which is made of them knows of it too."""

from __future__ import annotations

from functools import cache, cached_property
from typing import Any

import sympy

_SHORT = 10**6  # a denominator under this owes nothing to a float's last digits


def remembering(plain: Any, computed: str | None) -> Any:
    """The number, in a subclass of its own kind that equals it and prints as it does."""
    kinds = sympy.Add | sympy.Mul | sympy.Pow
    is_long = plain.q >= _SHORT if isinstance(plain, sympy.Rational) else isinstance(plain, kinds)
    if not computed or not is_long or isinstance(plain, _Remembering):
        return plain
    number = _recast(plain, _subclass(plain.__class__))
    vars(number).update(getattr(plain, "__dict__", {}), plain=plain, computed=computed)
    return number


@cache
def _subclass(kind: type) -> type:
    return type(kind.__name__, (_Remembering, kind), {})


def _recast(number: Any, kind: type) -> Any:
    copy = sympy.Expr.__new__(kind, *number.args)
    for slot in ("p", "q") if number.is_Rational else ("is_commutative",):
        setattr(copy, slot, getattr(number, slot))
    return copy


def _passing_on(name: str) -> Any:
    def method(self: _Remembering, *arguments: Any, **options: Any) -> Any:
        result = getattr(self.plain, name)(*map(_plain, arguments), **options)
        return remembering(result, self.computed)

    return method


def _plain(value: Any) -> Any:
    return value.plain if isinstance(value, _Remembering) else value


class _Remembering:
    computed: str | None = None

    __add__, __radd__, __sub__, __rsub__ = map(_passing_on, ["__add__", "__radd__", "__sub__", "__rsub__"])
    __mul__, __rmul__, __pow__, __neg__ = map(_passing_on, ["__mul__", "__rmul__", "__pow__", "__neg__"])
    __truediv__, __rtruediv__, subs = map(_passing_on, ["__truediv__", "__rtruediv__", "subs"])

    @cached_property
    def plain(self) -> Any:
        """Set when it is made, unless sympy has made it as a part of another."""
        return _recast(self, type(self).__bases__[1])

    @property
    def func(self) -> Any:
        """What sympy rebuilds it as."""
        return self.plain.func

    def __eq__(self, other: object) -> bool:
        return bool(self.plain == _plain(other))

    def __hash__(self) -> int:
        return hash(self.plain)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return remembering, (self.plain, self.computed)
