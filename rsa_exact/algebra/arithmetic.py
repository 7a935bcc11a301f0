"""Exact arithmetic on numbers. Each rule holds wherever its operands are defined."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import cast

from flint import fmpq

from rsa_exact.algebra.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Call,
    E,
    Factor,
    Node,
    Number,
    Product,
    Scaled,
    Sum,
    call,
    factors_of,
    held,
    is_positive,
    is_whole,
    key,
    product_node,
    split,
    sum_node,
)
from rsa_exact.algebra.rationals import TooLargeError, as_rational, division_by_zero, sum_in_halves
from rsa_exact.support import quotas
from rsa_exact.support.errors import LimitError, RSAError

HOLD_BITS = 512  # a rational sum or power longer than this becomes a node
_COEFFICIENT_BITS = 4 * HOLD_BITS
_WIDE_PRODUCT = 8  # a power of more factors stays outside, so depth does not pile factors up
_EXPONENT_BITS = quotas.TYPED_DIGITS * 10 // 3

Terms = dict[Node, fmpq]


def add(numbers: Iterable[Number], opens_sums: bool = True) -> Number:
    """The sum, with like terms collected and common factors outside."""
    constant, terms = collect(numbers, opens_sums)
    if not terms:
        return _hold(constant, HOLD_BITS)
    common, constant, terms = pull_common(constant, terms, opens_sums)
    total = join(constant, terms)
    return total if common is ONE else mul(common, total)


def sub(left: Number, right: Number) -> Number:
    return add((left, scale(MINUS_ONE, right)))


def scale(coefficient: fmpq, number: Number) -> Number:
    if isinstance(number, Scaled):
        coefficient, number = coefficient * number.coefficient, number.node
    elif isinstance(number, fmpq):
        return coefficient * number
    if not coefficient:
        return ZERO
    return number if coefficient == ONE else Scaled(coefficient, number)


def mul(left: Number, right: Number) -> Number:
    if isinstance(left, fmpq):
        if isinstance(right, fmpq):
            return _hold(left * right, _COEFFICIENT_BITS)
        if left.height_bits() <= HOLD_BITS:
            return scale(left, right)
    elif isinstance(right, fmpq) and right.height_bits() <= HOLD_BITS:
        return scale(right, left)
    return product((left, right))


def div(left: Number, right: Number) -> Number:
    return mul(left, power(right, -1))


def product(numbers: Iterable[Number]) -> Number:
    """The product. Powers of one node merge, and so do bases with one exponent: 6**a / 2**a is 3**a."""
    coefficient = ONE
    nodes: list[Node] = []
    for number in numbers:
        if isinstance(number, fmpq):
            coefficient *= number
        elif isinstance(number, Scaled):
            coefficient *= number.coefficient
            nodes.append(number.node)
        else:
            nodes.append(number)
    if not coefficient:
        return ZERO
    if coefficient.height_bits() > _COEFFICIENT_BITS:
        nodes.append(held(abs(coefficient)))
        coefficient = ONE if coefficient > ZERO else MINUS_ONE
    if len(nodes) < 2:
        return scale(coefficient, nodes[0]) if nodes else coefficient

    whole: dict[Number, int] = {}
    raised: dict[Hashable, tuple[list[Number], Number]] = {}
    exponents: list[Number] = []
    for node in nodes:
        for base, exponent in factors_of(node):
            if isinstance(exponent, int):
                whole[base] = whole.get(base, 0) + exponent
            elif base is E:
                exponents.append(exponent)
            else:
                raised.setdefault(key(exponent), ([], exponent))[0].append(base)
    factors: list[Factor] = [factor for factor in whole.items() if factor[1]]
    if exponents and (total := add(exponents) if len(exponents) > 1 else exponents[0]):
        factors.append((E, total))
    merged = []
    for bases, shared in raised.values():
        if len(bases) == 1:
            factors.append((bases[0], shared))
        elif isinstance(bases[0], Node) and all(base is bases[0] for base in bases):
            merged.append(power(bases[0], scale(fmpq(len(bases)), shared)))  # (x**2)**a would forget x > 0
        elif isinstance(base := product(bases), fmpq) and _stays_raised(base, shared):
            factors.append((base, shared))
        elif base != ONE:
            merged.append(power(base, shared))
    result = scale(coefficient, from_factors(factors))
    return product([result, *merged]) if merged else result


def power(base: Number, exponent: Number | int) -> Number:
    """base ** exponent. 0 ** 0 is 1, and 0 to a symbolic power is 0."""
    if isinstance(exponent, int):
        return _whole_power(base, exponent)
    coefficient, node = split(exponent)
    if node is not None and node.is_rational:
        exponent = _written_out(exponent)
    if is_whole(exponent):
        return _whole_power(base, int(exponent.p))
    if not base:
        if coefficient < ZERO:
            raise division_by_zero()
        return ZERO
    if is_positive(scale(MINUS_ONE, base)) and not (isinstance(base, Scaled) and base.node.parameters):
        raise RSAError("a negative number has no real power with a fractional or symbolic exponent")
    if isinstance(node, Sum) and node.constant and isinstance(base, fmpq) and not node.is_rational:
        rest = scale(coefficient, join(ZERO, {term: c for c, term in node.terms}))
        return mul(power(base, coefficient * node.constant), power(base, rest))
    if coefficient < ZERO:
        base, exponent = _whole_power(base, -1), scale(MINUS_ONE, exponent)
    if isinstance(base, fmpq):
        if base == ONE:
            return ONE
        if isinstance(exponent, fmpq) and (root := _exact_root(base, int(exponent.q))):
            return _whole_power(root, int(exponent.p))
    elif isinstance(base, Product) and len(base.factors) == 1:
        inner, times = base.factors[0]
        if not isinstance(times, int):
            return exp(mul(times, exponent)) if inner is E else power(inner, mul(times, exponent))
    return product_node([(base, exponent)])


def exp(number: Number) -> Number:
    """exp(x), where exp(a * log(p) + c) is p**a * exp(c)."""
    logs, rest = separate_logs(number)
    factors = [power(argument, times) for argument, times in logs]
    if rest:
        factors.append(product_node([(E, rest)]))
    return factors[0] if len(factors) == 1 else product(factors)


def log(number: Number) -> Number:
    if isinstance(number, fmpq):
        if number <= ZERO:
            raise RSAError(f"the logarithm of {'a negative number' if number else '0'} is not a real number")
        if number == ONE:
            return ZERO
    elif isinstance(number, Product) and len(number.factors) == 1:
        base, exponent = number.factors[0]
        if not isinstance(exponent, int):
            return exponent if base is E else mul(exponent, log(base))
    return call("log", number)


def gamma(number: Number) -> Number:
    if is_whole(number):
        if number <= ZERO:
            raise RSAError(f"gamma({number}) is infinite")
        if number <= 1000:
            return fmpq(math.factorial(int(number.p) - 1))
    return call("gamma", number)


def collect(numbers: Iterable[Number], opens_sums: bool = True) -> tuple[fmpq, Terms]:
    """The constant and the coefficient of each term. Running sums stay whole, as all do unless opened."""
    rationals: list[fmpq] = []
    terms: Terms = {}
    for number in filter(None, numbers):
        if isinstance(number, fmpq):
            rationals.append(number)
        else:
            coefficient, node = (
                (number.coefficient, number.node) if isinstance(number, Scaled) else (ONE, number)
            )
            terms[node] = terms[node] + coefficient if node in terms else coefficient
    constant = sum_in_halves(rationals)
    for inner in [node for node in terms if isinstance(node, Sum) and opens_sums and not is_running(node)]:
        coefficient = terms.pop(inner)
        constant += coefficient * inner.constant
        for times, node in inner.terms:
            terms[node] = terms.get(node, ZERO) + coefficient * times
    return constant, terms if all(terms.values()) else {node: c for node, c in terms.items() if c}


def is_running(node: Sum) -> bool:
    """Whether the sum extends an earlier one, which it keeps as a term."""
    return any(isinstance(child, Sum) for child in node.children)


def pull_common(constant: fmpq, terms: Terms, opens_sums: bool = True) -> tuple[Number, fmpq, Terms]:
    """The factors that every term has, and the constant and terms without them."""
    if constant or len(terms) < 2:
        return ONE, constant, terms
    nodes = iter(terms)
    common = list(factors_of(next(nodes)))
    for node in nodes:
        present = factors_of(node)
        common = [factor for factor in common if factor in present]
        if not common:
            return ONE, constant, terms
    rest = (
        scale(coefficient, from_factors([factor for factor in factors_of(node) if factor not in common]))
        for node, coefficient in terms.items()
    )
    return from_factors(common), *collect(rest, opens_sums)


def join(constant: fmpq, terms: Terms) -> Number:
    """The sum of collected terms, scaled to coprime integers where those are short."""
    if not terms:
        return constant
    if len(terms) == 1 and not constant:
        ((node, coefficient),) = terms.items()
        return scale(coefficient, node)
    unit = abs(constant or terms[min(terms, key=lambda node: node.digest)])
    content = ONE
    for coefficient in terms.values():
        content = content.gcd(coefficient / unit)
        if content.height_bits() > HOLD_BITS // 2:
            break
    else:
        unit *= content
    return mul(unit, sum_node(constant / unit, [(c / unit, node) for node, c in terms.items()]))


def from_factors(factors: Sequence[Factor]) -> Number:
    if not factors:
        return ONE
    base, exponent = factors[0]
    if len(factors) == 1 and isinstance(exponent, int) and exponent == 1:
        return base
    return product_node(factors)


def _whole_power(base: Number, exponent: int) -> Number:
    if exponent == 1:
        return base
    if exponent == 0:
        return ONE
    if exponent.bit_length() > _EXPONENT_BITS:
        raise _exponent_too_large()
    if isinstance(base, fmpq):
        if not base:
            if exponent < 0:
                raise division_by_zero()
            return ZERO
        if exponent == -1 or base.height_bits() * abs(exponent) <= HOLD_BITS:
            return base**exponent
        sign = MINUS_ONE if base < ZERO and exponent % 2 else ONE
        return sign if abs(base) == ONE else scale(sign, product_node([(held(abs(base)), exponent)]))
    if isinstance(base, Scaled):
        return mul(_whole_power(base.coefficient, exponent), _whole_power(base.node, exponent))
    if not isinstance(base, Product) or (exponent != -1 and len(base.factors) > _WIDE_PRODUCT):
        return product_node([(base, exponent)])
    if exponent == -1 and all(isinstance(b, fmpq) or b is E or isinstance(e, int) for b, e in base.factors):
        return from_factors([_inverse_factor(*factor) for factor in base.factors])
    return product(_factor_power(inner, times, exponent) for inner, times in base.factors)


def _inverse_factor(base: Number, exponent: int | Number) -> Factor:
    if isinstance(exponent, int):
        return base, -exponent
    return (1 / base, exponent) if isinstance(base, fmpq) else (base, scale(MINUS_ONE, exponent))


def _factor_power(base: Number, times: int | Number, exponent: int) -> Number:
    if isinstance(times, int):
        return from_factors([(base, times * exponent)])
    raised = scale(fmpq(exponent), times)
    return product_node([(E, raised)]) if base is E else power(base, raised)


def separate_logs(number: Number) -> tuple[list[tuple[Number, Number]], Number]:
    """Pairs (p, a) and a rest, such that the number is the rest plus each a * log(p)."""
    logs: list[tuple[Number, Number]] = []
    rest: list[Number] = []
    pending: list[tuple[Number, Number]] = [(ONE, number)]
    while pending:
        times, part = pending.pop()
        coefficient, node = split(part)
        if node is None or not node.has_logs:
            rest.append(mul(times, part))
            continue
        times = scale(coefficient, times)
        if isinstance(node, Call):
            logs.append((node.argument, times))
        elif isinstance(node, Sum):
            pending.append((times, node.constant))
            pending.extend((scale(c, times), term) for c, term in node.terms)
        else:
            factors = list(factors_of(node))
            inner = next(
                f for f in factors if isinstance(f[1], int) and f[1] == 1 and cast(Node, f[0]).has_logs
            )
            factors.remove(inner)
            pending.append((mul(times, from_factors(factors)), inner[0]))
    return logs, rest[0] if len(rest) == 1 else add(rest)


def _stays_raised(base: fmpq, exponent: Number) -> bool:
    """Whether this power of a positive rational is irrational or symbolic."""
    return base != ONE and not (isinstance(exponent, fmpq) and _exact_root(base, int(exponent.q)))


def _hold(value: fmpq, bits: int) -> Number:
    if value.height_bits() <= bits:
        return value
    node = held(abs(value))
    return node if value > ZERO else Scaled(MINUS_ONE, node)


def _exact_root(value: fmpq, degree: int) -> fmpq | None:
    if degree > value.height_bits():
        return None
    root = fmpq(value.p.root(degree), value.q.root(degree))
    return root if root**degree == value else None


def _written_out(exponent: Number) -> fmpq:
    try:
        return as_rational([exponent], quotas.TYPED_DIGITS)[0]
    except TooLargeError:
        raise _exponent_too_large() from None


def _exponent_too_large() -> LimitError:
    return LimitError(f"an exponent has more than {quotas.TYPED_DIGITS:,} digits", "use a smaller power")
