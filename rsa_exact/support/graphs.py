"""Walking a graph of shared parts, however deep it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar, cast

T = TypeVar("T")


def after_children(
    roots: Iterable[T], skip: Callable[[T], bool], children: Callable[[T], Iterable[T]]
) -> list[T]:
    """Each part under the roots once, children first. It neither lists nor enters what it skips."""
    order: list[T] = []
    seen: set[T] = set()
    stack = [(cast(T, None), iter(roots))]
    while stack:
        for child in stack[-1][1]:
            if child not in seen:
                seen.add(child)
                if not skip(child):
                    stack.append((child, iter(children(child))))
                    break
        else:
            order.append(stack.pop()[0])
    return order[:-1]
