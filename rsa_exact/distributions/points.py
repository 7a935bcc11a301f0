"""The points of a sweep: values of the parameters as floats, and those at which the formulas do not hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats, sweep
from rsa_exact.algebra.nodes import is_always_positive, is_positive, parameters_of
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.context import Context, EdgeError
from rsa_exact.support.errors import RSAError


def checked_points(points: Mapping[str, Any], context: Context) -> tuple[dict[str, Floats], int]:
    """An array of one length for each parameter, within its domain, and that length."""
    values = list(points.values())
    try:
        are_single = all(isinstance(value, int | float) for value in values)
        table = np.array(values if are_single else np.broadcast_arrays(*values), dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise RSAError("sweep takes arrays of numbers, all of one length") from None
    table = table.reshape(len(values), table[0].size if values else 1)
    ends = zip(table.min(axis=1).tolist(), table.max(axis=1).tolist()) if table.size else ()
    for name, (least, most) in zip(points, ends):
        lower, upper = context.domain(name).floats
        if not lower < least:
            context.setting(name, least)
        if not most < upper:
            context.setting(name, most)
    return dict(zip(points, table)), table.shape[1]


def edges(
    at: Mapping[str, Floats], count: int, context: Context
) -> Iterator[tuple[dict[str, float], EdgeError]]:
    """Values of some parameters that make a weight 0. Those that make one negative are an error."""
    are_positive = count and all(
        (values.item() if count == 1 else values.min()) > 0 for values in at.values()
    )
    is_evident = is_positive if are_positive else is_always_positive
    guards = [guard for guard in list(context.guards.values()) if not is_evident(guard.number)]
    if not (guards := [guard for guard in guards if at.keys() >= set(parameters_of([guard.number]))]):
        return
    values = sweep([guard.number for guard in guards], at, count)
    failing = ~(np.where([guard.positive for guard in guards], values, abs(values)) > 0)
    seen = set()
    for point, guard in np.argwhere(failing).tolist():
        setting = {name: float(at[name][point]) for name in parameters_of([guards[guard].number])}
        if (identity := tuple(setting.items())) not in seen:
            seen.add(identity)
            try:  # only exact numbers can tell a 0 from a float that underflows
                context.substituted(Substitution({n: context.setting(n, v) for n, v in setting.items()}))
            except EdgeError as error:
                yield setting, error
