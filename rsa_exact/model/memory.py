"""Each result is derived once. The model's lock admits one thread at a time."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from rsa_exact.support.errors import RSAError

F = TypeVar("F", bound=Callable[..., Any])
_MISSING, _UNDER_WAY = object(), object()


def remembered(method: F) -> F:
    """Keeps a method's results for as long as its object lives. One that needs its own result is refused."""
    name = f"_results_of_{method.__name__}"

    @functools.wraps(method)
    def recall(self: object, *arguments: Hashable) -> Any:
        results = vars(self).get(name) or vars(self).setdefault(name, {})
        result = results.get(arguments, _MISSING)
        if result is _MISSING:
            results[arguments] = _UNDER_WAY
            try:
                result = results[arguments] = method(self, *arguments)
            except BaseException:
                del results[arguments]
                raise
        elif result is _UNDER_WAY:
            raise RSAError("an agent is defined in terms of itself", "let it consult only shallower agents")
        return result

    return cast(F, recall)
