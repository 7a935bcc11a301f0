"""One walk of the graph, for any arithmetic: balls, floats, series, sympy, or numbers again."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from flint import fmpq

from rsa_exact.algebra.nodes import (
    ONE,
    Call,
    Constant,
    E,
    Held,
    Node,
    Number,
    Parameter,
    Product,
    Scaled,
    Sum,
    walk,
)

T = TypeVar("T")


class Evaluator(Generic[T]):
    """Gives each node a value. Subclasses say what the leaves are; the operations default to Python's."""

    def __init__(self) -> None:
        self.values: dict[Node, T] = {}

    def __call__(self, numbers: Iterable[Number]) -> list[T]:
        numbers = list(numbers)
        self.run(walk(numbers, self.skips))
        return [self.value(number) for number in numbers]

    def run(self, nodes: Iterable[Node]) -> None:
        """Evaluate nodes that come children first."""
        for node in nodes:
            self.values[node] = self.node(node)

    def skips(self, node: Node) -> bool:
        return node in self.values

    def value(self, number: Number) -> T:
        if isinstance(number, fmpq):
            return self.rational(number)
        if isinstance(number, Scaled):
            return self.scale(number.coefficient, self.values[number.node])
        return self.values[number]

    def node(self, node: Node) -> T:
        values = self.values
        if isinstance(node, Product):
            return self.product([self.factor(base, exponent) for base, exponent in node.factors])
        if isinstance(node, Sum):
            terms = [values[term] if c == ONE else self.scale(c, values[term]) for c, term in node.terms]
            return self.sum([self.rational(node.constant), *terms] if node.constant else terms)
        if isinstance(node, Parameter):
            return self.parameter(node.name)
        if isinstance(node, Held):
            return self.rational(node.value)
        if isinstance(node, Call):
            return self.call(node.function, self.value(node.argument))
        assert isinstance(node, Constant)
        return self.exp(self.rational(ONE)) if node is E else self.pi()

    def factor(self, base: Number, exponent: int | Number) -> T:
        if isinstance(exponent, int):
            return self.value(base) if exponent == 1 else self.whole_power(self.value(base), exponent)
        if base is E:
            return self.exp(self.value(exponent))
        return self.power(self.value(base), self.value(exponent))

    def rational(self, value: fmpq) -> T:
        raise NotImplementedError

    def parameter(self, name: str) -> T:
        raise NotImplementedError

    def pi(self) -> T:
        raise NotImplementedError

    def scale(self, coefficient: fmpq, value: T) -> T:
        return self.product([self.rational(coefficient), value])

    def sum(self, terms: list[Any]) -> T:
        total: T = sum(terms[1:], terms[0])
        return total

    def product(self, factors: list[Any]) -> T:
        result: T = factors[0]
        for factor in factors[1:]:
            result = result * factor
        return result

    def whole_power(self, base: Any, exponent: int) -> T:
        result: T = base**exponent
        return result

    def power(self, base: T, exponent: T) -> T:
        return self.exp(self.product([exponent, self.call("log", base)]))

    def exp(self, value: T) -> T:
        return self.call("exp", value)

    def call(self, function: str, argument: T) -> T:
        result: T = getattr(argument, function)()
        return result
