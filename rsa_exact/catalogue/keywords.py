"""Checks of the catalogue's keywords that are words or counts."""

from numbers import Integral

from rsa_exact.algebra.exact import Exact
from rsa_exact.model.priors import require_cells
from rsa_exact.support.errors import RSAError, unknown


def word(name: str, value: object, *choices: str) -> str:
    if _is_symbolic(value):
        raise RSAError(f"{name} is a word, so it cannot be symbolic", f"set it to {' or '.join(choices)}")
    if not isinstance(value, str) or value not in choices:
        raise unknown("value", str(value), choices, f" of the keyword {name}")
    return value


def count(name: str, value: object) -> int:
    if _is_symbolic(value):
        raise RSAError(f"{name} sets the model's size, so it cannot be symbolic", f"set it, as in {name}=3")
    number = getattr(value, "numerator", None) if getattr(value, "denominator", None) == 1 else None
    if isinstance(value, bool) or not isinstance(number, Integral) or int(number) < 1:
        raise RSAError(f"{name} must be a positive integer, not {value}", f"set it, as in {name}=3")
    require_cells(int(number))
    return int(number)


def _is_symbolic(value: object) -> bool:
    return isinstance(value, Exact) or bool(getattr(value, "free_symbols", None))
