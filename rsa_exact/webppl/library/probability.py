"""Drawing, conditioning and inference."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import compress

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.caching import checked
from rsa_exact.webppl.conversions import describe, elements, to_number, to_text
from rsa_exact.webppl.distributions import Density, FiniteDistribution
from rsa_exact.webppl.inference import condition, enumerate_paths, factor
from rsa_exact.webppl.library import densities, families
from rsa_exact.webppl.library.lists import mapped, sum_of
from rsa_exact.webppl.library.members import get
from rsa_exact.webppl.library.natives import Namespace, natives
from rsa_exact.webppl.machine import Procedure, Value, after, choose, running
from rsa_exact.webppl.serialising import deserialize, serialize

_DISTRIBUTIONS = FiniteDistribution, Density
_SAMPLERS = ("MCMC", "SMC", "rejection")


def _distribution(value: Value, user: str) -> FiniteDistribution | Density:
    if not isinstance(value, _DISTRIBUTIONS):
        raise RSAError(
            f"{user} needs a distribution, and got {describe(value)}",
            "Infer and capitalised names such as Categorical make one; lower-case names draw from it",
        )
    return value


def _finite(value: Value, user: str) -> FiniteDistribution:
    if isinstance(distribution := _distribution(value, user), Density):
        raise RSAError(f"{user} needs a finite distribution, and got {describe(value)}")
    return distribution


def _sample(distribution: Value = None, *_: Value) -> Value:
    return _distribution(distribution, "sample").draw()


def _observe(distribution: Value = None, value: Value = None, *_: Value) -> Value:
    if value is None:
        return _sample(distribution)
    factor(_distribution(distribution, "observe").score(value))
    return value


def _sample_with_factor(distribution: Value, score: Value) -> Value:
    def weigh(value: Value) -> Value:
        return after(after(score(value), factor), lambda _: value)

    return after(_sample(distribution), weigh)


def _flip(p: Value = None, *_: Value) -> Value:
    if p is None:
        return choose((True, False))
    coin = running().recalled(_coin, p, id(p))
    return choose(coin.values, coin)


def _coin(p: Value) -> FiniteDistribution:
    return families.bernoulli({"p": p})


def _categorical(ps: Value = None, vs: Value = None, *_: Value) -> Value:
    return families.categorical(ps if type(ps) is dict else {"ps": ps, "vs": vs}).draw()


def _uniform_draw(values: Value = None, *_: Value) -> Value:
    if type(values) is not list:
        values = elements(values.get("vs") if type(values) is dict else values, "uniformDraw")
    return choose(tuple(values)) if values else None


def _make(family: Procedure, params: Value = None, *others: Value) -> Value:
    if others:
        raise RSAError(
            "a distribution takes one argument", "give it an object, as in Binomial({p: 0.5, n: 3})"
        )
    return family(params)


def _drawing(family: Procedure, parameters: Sequence[str]) -> Procedure:
    def draw(*arguments: Value) -> Value:
        is_named = arguments and type(arguments[0]) is dict
        return family(arguments[0] if is_named else dict(zip(parameters, arguments))).draw()

    return draw


def _infer(options: Value = None, model: Value = None, *_: Value) -> FiniteDistribution:
    if type(options) is not dict:
        return enumerate_paths(checked(options, "Infer"))
    method, model = options.get("method") or "enumerate", model or options.get("model")
    if method == "enumerate" and "maxExecutions" not in options and callable(model):
        return enumerate_paths(model)
    return _by_method(to_text(method), model, options)


def _by_method(method: str, model: Value = None, options: Value = None, *_: Value) -> FiniteDistribution:
    if method in _SAMPLERS:
        running().note(f"the program asks for {method}; its model is finite, and was enumerated exactly")
    elif method not in ("enumerate", "defaultInfer"):
        raise RSAError(f"the inference method {method} has no exact answer", 'use method: "enumerate"')
    elif type(options) is dict and "maxExecutions" in options:
        running().note("maxExecutions was ignored: every path was enumerated")
    return enumerate_paths(checked(model, "Infer"))


def _marginalize(distribution: Value, projection: Value) -> FiniteDistribution:
    project = (lambda value: get(value, projection)) if type(projection) is str else projection
    checked(project, "marginalize")
    return enumerate_paths(lambda: after(_sample(distribution), project))


def _expectation(distribution: Value, function: Value) -> Value:
    finite = _finite(distribution, "expectation")

    def mean(values: list[Value]) -> Value:
        if set(map(type, values)) == {bool}:  # the probability of an event
            total = numbers.sum_of(compress(finite.weights, values))
        else:
            total = sum_of(list(map(numbers.multiply, finite.weights, map(to_number, values))))
        return drift.unfollowed(numbers.multiply(total, numbers.raised(finite.total, -1)))

    if function is None:
        return mean(finite.values)
    return after(mapped(function, finite.values[::-1]), lambda values: mean(values[::-1]))


def _deserialize(text: Value) -> Value:
    table = deserialize(text)
    chances = elements(get(table, "probs"), "deserializeDist")
    return families.categorical({"ps": chances, "vs": get(table, "support")})


_MAKERS: dict[str, tuple[Procedure, Sequence[str]]] = families.FAMILIES | {
    name: (partial(family.member, name), family.parameters) for name, family in densities.FAMILIES.items()
}
FAMILY_DRAWS = {name[0].lower() + name[1:]: _drawing(*maker) for name, maker in _MAKERS.items()}
_DRAWS = FAMILY_DRAWS | {f"{name}Drift": FAMILY_DRAWS[name] for name in ("gaussian", "uniform", "dirichlet")}
_DRAWS |= {
    "sample": _sample,
    "observe": _observe,
    "sampleWithFactor": _sample_with_factor,
    "categorical": _categorical,
    "flip": _flip,
    "uniformDraw": _uniform_draw,
}
_METHODS = {
    "Enumerate": "enumerate",
    "DefaultInfer": "defaultInfer",
    "MCMC": "MCMC",
    "MH": "MCMC",
    "SMC": "SMC",
    "ParticleFilter": "SMC",
    "Rejection": "rejection",
    "ForwardSample": "forward",
    "Optimize": "optimize",
    "IncrementalMH": "incrementalMH",
    "PMCMC": "PMCMC",
}

DRAWING = set(_DRAWS)
CALLING = {"expectation": 1}
NAMES = natives(
    {
        **_DRAWS,
        **{name: partial(_make, family) for name, (family, _) in _MAKERS.items()},
        **{name: partial(_by_method, method) for name, method in _METHODS.items()},
        "Infer": _infer,
        "factor": factor,
        "condition": condition,
        "marginalize": _marginalize,
        "expectation": _expectation,
        "MAP": lambda distribution: _finite(distribution, "MAP").most_probable(),
        "entropy": lambda distribution: _finite(distribution, "entropy").entropy(),
        "serializeDist": serialize,
        "deserializeDist": _deserialize,
        "dists": Namespace("dists", {"isDist": lambda value: isinstance(value, _DISTRIBUTIONS)}),
    }
)
