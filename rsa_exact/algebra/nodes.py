"""The one kind of number: a rational, or a multiple of a node in a graph of shared subterms.

Equal nodes are stored once, so they compare by identity. Build numbers with `arithmetic`.
"""

from __future__ import annotations

import threading
import zlib
from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import Any, TypeAlias, TypeGuard, TypeVar, cast
from weakref import WeakValueDictionary

from flint import fmpq

from rsa_exact.support.graphs import after_children

ZERO = fmpq(0)
ONE = fmpq(1)
MINUS_ONE = fmpq(-1)
_NO_NAMES: frozenset[str] = frozenset()


class Node:
    """A subterm, with facts that follow from its structure alone."""

    __slots__ = ("__weakref__", "children", "digest", "has_logs", "is_positive", "is_rational", "parameters")

    children: tuple[Node, ...]
    digest: int  # the same in every run; it orders terms and factors
    parameters: frozenset[str]
    is_positive: bool  # wherever all parameters are positive
    is_rational: bool  # a rational that was too large to work out
    has_logs: bool  # a logarithm is among its terms or their plain factors

    def _describe(
        self,
        digest: int,
        children: Iterable[Node],
        positive: bool,
        rational: bool = False,
        logs: bool = False,
    ) -> None:
        self.children = tuple(children)
        self.digest = digest
        self.is_positive, self.is_rational, self.has_logs = positive, rational, logs
        names = _NO_NAMES
        for child in self.children:
            if not child.parameters <= names:
                names = names | child.parameters if names else child.parameters
        self.parameters = names


class Parameter(Node):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name
        self._describe(zlib.crc32(name.encode()), (), positive=True)
        self.parameters = frozenset([name])

    def __reduce__(self) -> tuple[Any, ...]:
        return parameter, (self.name,)


class Constant(Node):
    """E or pi."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name
        self._describe(len(name), (), positive=True)

    def __reduce__(self) -> str:
        return self.name.upper()


class Held(Node):
    """A positive rational that is kept out of rational arithmetic, where its digits would explode."""

    __slots__ = ("value",)

    def __init__(self, value: fmpq) -> None:
        self.value = value
        self._describe(hash((3, digest(value))), (), positive=True, rational=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return held, (self.value,)


class Call(Node):
    """log or gamma of a number."""

    __slots__ = ("argument", "function")

    def __init__(self, function: str, argument: Number) -> None:
        self.function, self.argument = function, argument
        is_log = function == "log"
        positive = (isinstance(argument, fmpq) and argument > 1) if is_log else is_positive(argument)
        self._describe(hash((4, is_log, digest(argument))), nodes_of([argument]), positive, logs=is_log)

    def __reduce__(self) -> tuple[Any, ...]:
        return call, (self.function, self.argument)


class Sum(Node):
    """constant + the sum of coefficient * node."""

    __slots__ = ("constant", "terms")

    def __init__(self, constant: fmpq, terms: tuple[tuple[fmpq, Node], ...]) -> None:
        self.constant, self.terms = constant, terms
        nodes = [node for _, node in terms]
        self._describe(
            hash((5, digest(constant), *[(c.p * 2, c.q, node.digest) for c, node in terms])),
            nodes,
            positive=constant >= ZERO and all(node.is_positive and c > ZERO for c, node in terms),
            rational=all(node.is_rational for node in nodes),
            logs=any(node.has_logs for node in nodes),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return sum_node, (self.constant, self.terms)


class Product(Node):
    """A product of powers.

    An `int` exponent has a node as its base. Any other exponent asserts that its base is positive;
    exp(x) is the base E with the exponent x, which is never an `int`.
    """

    __slots__ = ("factors",)

    def __init__(self, factors: tuple[Factor, ...]) -> None:
        self.factors = factors
        positive, rational, logs = True, True, False
        parts: list[Number] = []
        for base, exponent in factors:
            parts.append(base)
            if isinstance(exponent, int):
                node = cast(Node, base)
                positive &= node.is_positive
                rational &= node.is_rational
                logs |= exponent == 1 and node.has_logs
            else:
                parts.append(exponent)
                rational = False
        self._describe(hash((6, *map(_factor_digest, factors))), nodes_of(parts), positive, rational, logs)

    def __reduce__(self) -> tuple[Any, ...]:
        return product_node, (self.factors,)


class Scaled:
    """coefficient * node, for a coefficient other than 0 and 1. Cheap to make, and not stored once."""

    __slots__ = ("coefficient", "node")

    def __init__(self, coefficient: fmpq, node: Node) -> None:
        self.coefficient = coefficient
        self.node = node

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scaled) and self.node is other.node and self.coefficient == other.coefficient

    def __hash__(self) -> int:
        return hash(key(self))


Number: TypeAlias = fmpq | Scaled | Node
Factor: TypeAlias = tuple[Number, int | Number]

E = Constant("E")
PI = Constant("pi")

_stored: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()
_storing = threading.Lock()
N = TypeVar("N", bound=Node)


def _once(identity: Hashable, kind: Callable[..., N], *fields: object) -> N:
    with _storing:
        node = _stored.get(identity)
        if node is None:
            node = _stored[identity] = kind(*fields)
    return cast(N, node)


def parameter(name: str) -> Parameter:
    return _once(name, Parameter, name)


def held(value: fmpq) -> Held:
    return _once((Held, value.p, value.q), Held, value)


def call(function: str, argument: Number) -> Call:
    return _once((function, key(argument)), Call, function, argument)


def sum_node(constant: fmpq, terms: Iterable[tuple[fmpq, Node]]) -> Sum:
    ordered = tuple(sorted(terms, key=lambda term: term[1].digest))
    identity = (Sum, constant.p, constant.q, *[(c.p, c.q, node) for c, node in ordered])
    return _once(identity, Sum, constant, ordered)


def product_node(factors: Iterable[Factor]) -> Product:
    ordered = tuple(factors)
    if len(ordered) > 1:
        ordered = tuple(sorted(ordered, key=_factor_digest))
    keys = [factor if isinstance(factor[1], int) else (key(factor[0]), key(factor[1])) for factor in ordered]
    return _once((Product, *keys), Product, ordered)


def key(number: Number | int) -> Hashable:
    """What to use for a number in a dict: hashing an `fmpq` itself is slow."""
    if isinstance(number, fmpq):
        return number.p, number.q
    if isinstance(number, Scaled):
        return number.coefficient.p, number.coefficient.q, number.node
    return number


def digest(number: Number | int) -> int:
    if isinstance(number, Node):
        return number.digest
    if isinstance(number, Scaled):
        return hash((digest(number.coefficient), number.node.digest))
    # Doubled, because hash(-1) == hash(-2).
    return hash((number.p * 2, number.q)) if isinstance(number, fmpq) else number * 2


def _factor_digest(factor: Factor) -> int:
    base, exponent = factor
    if isinstance(base, Node) and isinstance(exponent, int):  # most often, and the same without the calls
        return hash((base.digest, exponent * 2))
    return hash((digest(base), digest(exponent)))


def split(number: Number) -> tuple[fmpq, Node | None]:
    """The rational coefficient, and the node that it multiplies."""
    if isinstance(number, fmpq):
        return number, None
    if isinstance(number, Scaled):
        return number.coefficient, number.node
    return ONE, number


def nodes_of(numbers: Iterable[Number]) -> list[Node]:
    return [x.node if isinstance(x, Scaled) else x for x in numbers if not isinstance(x, fmpq)]


def factors_of(number: Number) -> tuple[Factor, ...]:
    """All but its rational coefficient."""
    if isinstance(number, Node):
        return number.factors if isinstance(number, Product) else ((number, 1),)
    return factors_of(number.node) if isinstance(number, Scaled) else ()


def whole_parts(node: Node) -> Iterable[Node]:
    """The children that are not under a power or a logarithm."""
    if isinstance(node, Product):
        return nodes_of(base for base, exponent in node.factors if isinstance(exponent, int))
    return node.children if isinstance(node, Sum) else ()


def parameters_of(numbers: Iterable[Number]) -> list[str]:
    """The parameters in the numbers, alpha first."""
    names = frozenset[str]().union(*{node.parameters for node in nodes_of(numbers)})
    return sorted(names, key=lambda name: (name != "alpha", name))


def is_positive(number: Number) -> bool:
    """Whether its structure shows the number positive wherever all parameters are."""
    if isinstance(number, Node):
        return number.is_positive
    coefficient, node = split(number)
    return coefficient > ZERO and (node is None or node.is_positive)


def is_always_positive(number: Number) -> bool:
    """Whether its structure shows it positive wherever it is defined, whatever the parameters' signs."""

    def signed_parts(node: Node) -> Iterable[Node]:
        return node.children if isinstance(node, Call) else whole_parts(node)

    parts = walk([number], lambda node: not node.parameters, signed_parts)
    return is_positive(number) and not any(isinstance(node, Parameter) for node in parts)


def is_constant(number: Number) -> bool:
    node = split(number)[1]
    return node is None or not node.parameters


def is_whole(number: object) -> TypeGuard[fmpq]:
    return isinstance(number, fmpq) and number.q == 1


def is_rational(number: Number) -> bool:
    """Whether the number is built from rationals by rational operations."""
    node = split(number)[1]
    return node is None or node.is_rational


def walk(
    numbers: Iterable[Number],
    skip: Callable[[Node], bool] = lambda _: False,
    children: Callable[[Node], Iterable[Node]] = attrgetter("children"),
) -> list[Node]:
    """Each node under the numbers once, children first. It neither lists nor enters what it skips."""
    return after_children(nodes_of(numbers), skip, children)
