"""What all the languages write alike: numbers, sums, products and broken lines."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence

WIDTH = 100


def shortest(value: float) -> str:
    """Only a small number is written as an integer, since those of Stan overflow."""
    if math.isinf(value):
        return "-log(0)" if value > 0 else "log(0)"
    return str(int(value)) if value.is_integer() and abs(value) < 1000 else repr(value)


def joined(op: str, operands: Sequence[str]) -> str:
    """A sum or a product."""
    if op == "sum":
        return " + ".join(operands).replace("+ -", "- ")
    text = " * ".join(f"({x})" if _has_terms(x) else x for x in operands if x != "-1") or "1"
    return (text[1:] if text[0] == "-" else f"-{text}") if operands.count("-1") % 2 else text


def wrapped(line: str, depth: int = 0, indent: str = "    ") -> str:
    """Broken inside brackets, where every language allows it, and as far out as it can be."""
    if len(line) <= WIDTH:
        return line
    depths, indent = _depths(line), line[: len(line) - len(line.lstrip())] + indent
    spaces = [space.start() for space in re.finditer(r"(?<=[,>]) | (?=[-+*] )", line)]
    lines, start, near = [], 0, list[int]()
    for place in [*(place for place in spaces if depths[place] + depth > 0), len(line)]:
        if place - start > WIDTH and near:
            end = min(near, key=lambda at: (at - start < WIDTH / 4, depths[at], line[at + 1] == "*", -at))
            lines.append(line[start:end])
            start, near = end + 1, [at for at in near if at > end]
        near.append(place)
    return f"\n{indent}".join([*lines, line[start:]])


def _depths(text: str) -> list[int]:
    """How many brackets are open after each character."""
    return list(itertools.accumulate((c in "([{") - (c in ")]}") for c in text))


def _has_terms(text: str) -> bool:
    depths = _depths(text)
    return any(depths[sign.start()] == 0 for sign in re.finditer(" [-+] ", text))
