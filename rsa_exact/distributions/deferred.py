"""Exact numbers that are derived only when somebody asks for one. Floats and decimals can do without them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, TypeVar

from rsa_exact.algebra.nodes import Number
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.labels import Values

if TYPE_CHECKING:
    from rsa_exact.algebra.floats import Floats

T = TypeVar("T")


class Deferred(Sequence[T]):
    def __init__(self, size: int, make: Callable[[], Sequence[T]]) -> None:
        self._size, self._make = size, make
        self._made: Sequence[T] | None = None

    @property
    def made(self) -> Sequence[T]:
        """Not a cached_property: in Python 3.11 its lock and a model's can wait for each other."""
        if self._made is None:
            self._made = self._make()
        return self._made

    @property
    def is_made(self) -> bool:
        return self._made is not None

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, position: Any) -> Any:
        return self.made[position]

    def __iter__(self) -> Iterator[T]:
        return iter(self.made)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self.made),)


class Approximations(Protocol):
    """Certified floats and decimals of the same numbers, from the model's equations."""

    @property
    def parameters(self) -> list[str]:
        """Some of them may cancel in the exact numbers."""

    def count_given(self) -> int: ...

    def is_quicker(self, points: int) -> bool: ...

    def floats(self, at: Mapping[str, Floats], points: int) -> Floats:
        """A row for each point, with NaN for what only the exact numbers can settle."""

    def decimals(self, digits: int) -> list[str | None]:
        """None for a tie or a zero that only the exact numbers can settle."""

    def marginal(self, values: Mapping[str, Values]) -> Self:
        """Of these variables, with its rows in the order of their values."""

    def substituted(self, substitution: Substitution) -> Self: ...


class Numbers(Deferred[Number]):
    """`numerics()` gives None where there are no equations."""

    def __init__(
        self, size: int, make: Callable[[], Sequence[Number]], numerics: Callable[[], Approximations | None]
    ) -> None:
        super().__init__(size, make)
        self.numerics = cache(numerics)

    @classmethod
    def at_hand(cls, numbers: Sequence[Number], numerics: Callable[[], Approximations | None]) -> Self:
        self = cls(len(numbers), lambda: numbers, numerics)
        self._made = numbers
        return self


Change: TypeAlias = Callable[[Sequence[Number]], Sequence[Number]]


def changed(
    numbers: Sequence[Number],
    size: int,
    exactly: Change,
    numerically: Callable[[Approximations], Approximations] = lambda same: same,
) -> Sequence[Number]:
    """One change, to the exact numbers and to their equations. Deferred numbers stay deferred."""
    if not isinstance(numbers, Numbers):
        return exactly(numbers)

    def numerics() -> Approximations | None:
        return numerically(found) if (found := numbers.numerics()) else None

    if numbers.is_made:
        return Numbers.at_hand(exactly(numbers.made), numerics)
    return Numbers(size, lambda: exactly(numbers.made), numerics)
