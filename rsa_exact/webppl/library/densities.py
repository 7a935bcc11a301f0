"""The exact log densities of distributions that cannot be enumerated."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.nodes import ONE, PI
from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import numbers
from rsa_exact.webppl.conversions import describe, to_number
from rsa_exact.webppl.distributions import Density
from rsa_exact.webppl.library.javascript import Vector, is_integer
from rsa_exact.webppl.library.members import get
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.numbers import INFINITY, LogSum, Real, divide, log, multiply, negate, power, subtract
from rsa_exact.webppl.values import NUMBERS

_MINUS_HALF = -numbers.HALF
_GAUSSIAN_PEAK = arithmetic.power(arithmetic.mul(fmpq(2), PI), _MINUS_HALF)


def _sum(*terms: Real) -> Real:
    return reduce(numbers.add, terms)


def _log_gamma(x: Real) -> Real:
    return numbers.score_of(running().calculator.call("gamma", numbers.exact(x)))


def _is_positive(x: Real) -> bool:
    """A symbolic number is taken to be, under a guard."""
    return (x if type(x) is float else numbers.assume_sign(x, "a number in a density")) > 0


def _gaussian(x: Real, mu: Real, sigma: Real) -> Real:
    if {type(x), type(mu), type(sigma)} <= {int, fmpq}:
        rest = numbers.real(((x - mu) * ONE / sigma) ** 2 * _MINUS_HALF)
    else:
        rest = multiply(power(divide(subtract(x, mu), sigma), 2), _MINUS_HALF)
    if type(rest) is float:
        return rest
    return LogSum(1, _GAUSSIAN_PEAK, LogSum(-1, numbers.exact(sigma), rest))


def _log_normal(x: Real, mu: Real, sigma: Real) -> Real:
    return subtract(_gaussian(log(x), mu, sigma), log(x)) if _is_positive(x) else -INFINITY


def _beta(x: Real, a: Real, b: Real) -> Real:
    if not (_is_positive(x) and _is_positive(subtract(1, x))):
        return -INFINITY
    scale = subtract(_log_gamma(_sum(a, b)), _sum(_log_gamma(a), _log_gamma(b)))
    return _sum(multiply(subtract(a, 1), log(x)), multiply(subtract(b, 1), log(subtract(1, x))), scale)


def _gamma(x: Real, shape: Real, scale: Real) -> Real:
    rest = _sum(divide(x, scale), _log_gamma(shape), multiply(shape, log(scale)))
    return subtract(multiply(subtract(shape, 1), log(x)), rest)


def _uniform(x: Real, a: Real, b: Real) -> Real:
    is_outside = numbers.compare(x, a) == -1 or numbers.compare(x, b) == 1
    return -INFINITY if is_outside else negate(log(subtract(b, a)))


def _exponential(x: Real, a: Real) -> Real:
    return -INFINITY if numbers.compare(x, 0) == -1 else subtract(log(a), multiply(a, x))


def _poisson(x: Real, mu: Real) -> Real:
    if not is_integer(x) or (count := numbers.floor(x)) < 0:
        raise RSAError(f"Poisson scores whole numbers, 0 or more, and got {describe(x)}")
    return subtract(multiply(count, log(mu)), _sum(mu, _log_gamma(count + 1)))


def _cauchy(x: Real, location: Real, scale: Real) -> Real:
    return negate(log(multiply(multiply(PI, scale), _sum(1, power(divide(subtract(x, location), scale), 2)))))


def _laplace(x: Real, location: Real, scale: Real) -> Real:
    return negate(_sum(log(multiply(2, scale)), divide(numbers.absolute(subtract(x, location)), scale)))


def _dirichlet(x: Value, alpha: Value) -> Real:
    if type(alpha) is not Vector or not all(map(_is_positive, alpha.values)):
        raise RSAError("alpha of Dirichlet must be a Vector of positive numbers")
    if type(x) is not Vector or len(x.values) != len(alpha.values):
        return -INFINITY
    terms = [
        subtract(multiply(subtract(a, 1), log(p)), _log_gamma(a)) for p, a in zip(x.values, alpha.values)
    ]
    return _sum(_log_gamma(_sum(*alpha.values)), *terms)


class Family(NamedTuple):
    parameters: tuple[str, ...] = ()
    score: Callable[..., Real] | None = None
    positive: int = 1  # how many of the last parameters must be

    def member(self, name: str, params: Value) -> Density:
        if name == "Dirichlet":
            return Density(name, params, lambda x: _dirichlet(x, get(params, "alpha")))
        if not (score := self.score):
            return Density(name, params, None)
        values = [get(params, parameter) for parameter in self.parameters]
        for place, (parameter, value) in enumerate(zip(self.parameters, values)):
            is_signed = place < len(values) - self.positive
            if type(value) not in NUMBERS or type(value) is float or not (is_signed or _is_positive(value)):
                kind = "finite" if is_signed else "positive"
                raise RSAError(f"{parameter} of {name} must be a {kind} number, and is {describe(value)}")
        return Density(name, params, lambda x: score(to_number(x), *values))


FAMILIES = {
    "Gaussian": Family(("mu", "sigma"), _gaussian),
    "LogNormal": Family(("mu", "sigma"), _log_normal),
    "Beta": Family(("a", "b"), _beta, positive=2),
    "Gamma": Family(("shape", "scale"), _gamma, positive=2),
    "Uniform": Family(("a", "b"), _uniform, positive=0),
    "Exponential": Family(("a",), _exponential),
    "Poisson": Family(("mu",), _poisson),
    "Cauchy": Family(("location", "scale"), _cauchy),
    "Laplace": Family(("location", "scale"), _laplace),
    "Dirichlet": Family(("alpha",)),
    "DiagCovGaussian": Family(),
    "MultivariateGaussian": Family(),
    "TensorGaussian": Family(),
    "LogisticNormal": Family(),
    "LogitNormal": Family(),
}
