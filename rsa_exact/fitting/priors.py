"""The priors that can be named, as SciPy's distributions."""

from __future__ import annotations

import re

import numpy as np

from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.algebra.rationals import as_float
from rsa_exact.distributions.context import Domain
from rsa_exact.support.errors import RSAError, unknown

_FAMILIES = {  # the names of a prior's arguments, and SciPy's distribution with its own
    "uniform": (("lower", "upper"), lambda lower, upper: ("uniform", lower, upper - lower)),
    "normal": (("mean", "sd"), lambda mean, sd: ("norm", mean, sd)),
    "lognormal": (("mu", "sigma"), lambda mu, sigma: ("lognorm", sigma, 0, np.exp(mu))),
    "cauchy": (("location", "scale"), lambda location, scale: ("cauchy", location, scale)),
    "exponential": (("rate",), lambda rate: ("expon", 0, 1 / rate)),
    "gamma": (("shape", "scale"), lambda shape, scale: ("gamma", shape, 0, scale)),
    "beta": (("a", "b"), lambda a, b: ("beta", a, b)),
}
_SUPPORTS = {"normal": Domain(None, None), "cauchy": Domain(None, None), "beta": Domain(ZERO, ONE)}


class NamedPrior:
    """A named distribution, such as gamma(2, 1)."""

    def __init__(self, text: str) -> None:
        from scipy import stats

        match = re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", str(text))
        if not match:
            raise RSAError(f"cannot read the prior {text}", "write one like normal(0, 1) or gamma(2, 1)")
        if (family := match[1].lower()) not in _FAMILIES:
            raise unknown("prior", match[1], _FAMILIES)
        (names, in_scipy), texts = _FAMILIES[family], [part.strip() for part in match[2].split(",")]
        values = [value for value in map(read_text, texts) if value is not None]
        error = RSAError(f"{text} is not a distribution", f"write {family}({', '.join(names)}) with numbers")
        if not len(values) == len(texts) == len(names):
            raise error
        with np.errstate(all="ignore"):
            name, *arguments = in_scipy(*np.array(list(map(as_float, values))))  # type: ignore[operator]
            self.distribution = getattr(stats, name)(*arguments)
            if not np.isfinite(self.distribution.median()):
                raise error
        self.family, self.text = family, f"{family}({', '.join(map('{}={}'.format, names, texts))})"
        self.support = Domain(*values) if family == "uniform" else _SUPPORTS.get(family, Domain(ZERO, None))

    def mass(self, lower: float, upper: float) -> float:
        whole = self.distribution
        if lower > whole.median():  # each difference is the more accurate in one tail
            return float(whole.sf(lower) - whole.sf(upper))
        return float(whole.cdf(upper) - whole.cdf(lower))
