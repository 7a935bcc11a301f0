"""A certificate under construction. Each lemma is put to the checker as it will be stored."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, cmp_to_key
from itertools import permutations
from typing import Any, TypeVar, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Call,
    Constant,
    Held,
    Node,
    Number,
    Parameter,
    Product,
    Sum,
    product_node,
    split,
    sum_node,
    walk,
)
from rsa_exact.checker.certificate import SIGNS, FormulaReader
from rsa_exact.checker.hints import Hints
from rsa_exact.checker.rules import Kernel
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.numerator import Expander
from rsa_exact.query.conditions import POSITIVE, Signs
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline

RELATIONS = {signs: relation for relation, signs in SIGNS.items()}
T = TypeVar("T")


class FormulaWriter:
    """The formulas that the cases of a certificate share."""

    def __init__(self, hints: Hints) -> None:
        self.entries: list[Any] = []
        self.formulas = FormulaReader(hints)
        self._indices: dict[Node, int] = {}

    def number(self, number: Number) -> Any:
        coefficient, node = split(number)
        return str(coefficient) if node is None else [str(coefficient), self.index(node)]

    def index(self, node: Node) -> int:
        for inner in walk([node], self._indices.__contains__):
            self.entries.append(self._entry(inner))
            self.formulas.append(self.entries[-1])
            self._indices[inner] = len(self._indices)
        return self._indices[node]

    def indices(self, nodes: Iterable[Node]) -> list[int]:
        return sorted(map(self.index, sorted(nodes, key=lambda node: node.digest)))

    def truncate(self, length: int) -> None:
        del self.entries[length:], self.formulas.nodes[length:]
        while len(self._indices) > length:
            self._indices.popitem()

    def _entry(self, node: Node) -> list[Any]:
        if isinstance(node, Sum):
            terms = [[str(c), self._indices[term]] for c, term in node.terms]
            return ["sum", {"constant": str(node.constant), "terms": terms}]
        if isinstance(node, Product):
            factors = [
                [self._indices[cast(Node, b)], e] if isinstance(e, int) else [self.number(b), self.number(e)]
                for b, e in node.factors
            ]
            return ["product", factors]
        if isinstance(node, Call):
            return [node.function, self.number(node.argument)]
        if isinstance(node, Held):
            return ["rational", str(node.value)]
        assert isinstance(node, Parameter | Constant)
        return ["parameter" if isinstance(node, Parameter) else "constant", node.name]


class Argument:
    """The lemmas of one scope."""

    def __init__(self, case: Case, writer: FormulaWriter, deadline: Deadline) -> None:
        self.case, self.trend, self.writer, self.deadline = case, case.trend, writer, deadline
        self.kernel = Kernel(case, writer.formulas, deadline)
        self.lemmas: list[dict[str, Any]] = []

    @property
    def sides(self) -> Sequence[Number]:
        """The claim's two sides, of which its margin is the first minus the second."""
        pairs, margin = permutations(self.case.sides, 2), self.case.margin
        return next(((a, b) for a, b in pairs if margin in (sub(a, b), scale(-ONE, sub(b, a)))), ())

    @cached_property
    def expander(self) -> Expander:
        return Expander(self.case)

    def inner(self, kernel: Kernel) -> Argument:
        """For a scope that this one's kernel has opened."""
        argument = Argument(kernel.case, self.writer, self.deadline)
        argument.kernel = kernel
        return argument

    def signs(self, number: Number) -> Signs:
        """What the checker already accepts about the number."""
        return self.kernel.facts.possible(number)

    def sign(self, constant: Number) -> int:
        return self.kernel.facts.sign(constant)

    def by_size(self, constant: Number) -> Any:
        """A key for sorting, which compares exactly."""
        return cmp_to_key(lambda a, b: self.sign(sub(a, b)))(constant)  # type: ignore[arg-type]

    def propose(self, number: Number, signs: Signs, rule: str, data: Callable[[], Any]) -> bool:
        def lemma() -> bool:
            subject = "claim" if number == self.case.margin else self.writer.number(number)
            self.lemmas.append({"of": subject, "is": RELATIONS[signs], "by": rule, "with": data()})
            self.kernel.accept(self.lemmas[-1])
            return True

        return signs in RELATIONS and bool(self.attempt(lemma))

    def rewrite(self, number: Number, form: Number, whole: Collection[Node] = ()) -> Signs | None:
        """Give the number the evident signs of an equal form."""
        signs = self.signs(form)
        if signs in RELATIONS and self.signs(number) <= signs:
            return signs

        def data() -> Any:
            return {"form": self.writer.number(form), "whole": self.writer.indices(whole)}

        return signs if self.propose(number, signs, "rewriting", data) else None

    def by_logarithms(self, number: Number, x: Number, y: Number) -> None:
        """One of x - y and log(x) - log(y) is positive, since the other is."""
        self.propose(number, POSITIVE, "logarithm", lambda: [self.writer.number(x), self.writer.number(y)])

    def first(self, works: Iterable[Callable[[], T | None]]) -> T | None:
        """The result of the first attempt that has one."""
        return next(filter(None, (self.attempt(work) for work in works)), None)

    def attempt(self, work: Callable[[], T | None]) -> T | None:
        """The work's result. If it has none, the lemmas that it added are taken back."""
        before = len(self.lemmas), len(self.writer.entries), self.kernel.facts.lemmas
        result = None
        try:
            result = work()
        except (UnprovenError, RecursionError):
            pass
        finally:
            if not result:
                del self.lemmas[before[0] :]
                self.writer.truncate(before[1])
                self.kernel.facts.restore(before[2])
        return result


def kept_product(factors: Iterable[tuple[Number, int]]) -> Number:
    """The product with each factor left as it is, so that lemmas about the factors apply."""
    coefficient, powers = ONE, dict[Node, int]()
    for number, exponent in factors:
        times, node = split(number)
        coefficient *= times**exponent
        if node is not None:
            powers[node] = powers.get(node, 0) + exponent
    kept = [(node, exponent) for node, exponent in powers.items() if exponent]
    return scale(coefficient, product_node(kept)) if kept else coefficient


def kept_sum(terms: Iterable[Number]) -> Number:
    constant, kept = ZERO, dict[Node, fmpq]()
    for coefficient, node in map(split, terms):
        if node is None:
            constant += coefficient
        else:
            kept[node] = kept.get(node, ZERO) + coefficient
    nonzero = [(c, node) for node, c in kept.items() if c]
    return sum_node(constant, nonzero) if nonzero else constant
