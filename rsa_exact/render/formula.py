"""A formula as a small tree, and how it is written in sympy's syntax and in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, NamedTuple

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
GREEK = frozenset(_GREEK.split())


class Form(NamedTuple):
    """By kind, the label and the parts are:

    number   "p/q", or for people an exact decimal
    name     (family, index); the index is None, an int, or text such as "k-1"
    sum      the terms
    ratio    a coefficient, then factors; the label is how many of them stand above the line
    power    base, exponent
    call     the function's name; its argument
    series   (index, first, last); the general term
    """

    kind: str
    label: Any = None
    parts: tuple[Form, ...] = ()


class Definition(NamedTuple):
    name: Form
    form: Form
    meaning: str


RUNNING_SUM = "a running sum"  # the meaning of a sum that extends an earlier one


def number(value: object) -> Form:
    return Form("number", str(value))


def name(family: str, index: int | str | None = None) -> Form:
    return Form("name", (family, index))


def free_family(family: str, taken: Collection[str]) -> str:
    """The family, altered if one of its names would be among those taken."""
    while any(other.rstrip("0123456789") == family for other in taken):
        family += "_"
    return family


def ratio(coefficient: object, above: list[Form], below: list[Form]) -> Form:
    return Form("ratio", len(above), (number(coefficient), *above, *below))


_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a written formula binds
Written = tuple[str, int]


def text(form: Form) -> str:
    return _text(form)[0]


def latex(form: Form) -> str:
    return _latex(form)[0]


def _sides(form: Form) -> tuple[str, list[Form], list[Form]]:
    """The sign of a ratio, and its factors above and below the line."""
    coefficient, *factors = form.parts
    above, below = factors[: form.label], factors[form.label :]
    if coefficient.kind != "number":
        return "", [coefficient, *above], below
    top, _, bottom = coefficient.label.lstrip("-").partition("/")
    above = above if top == "1" and above else [number(top), *above]
    return "-" * coefficient.label.startswith("-"), above, [number(bottom), *below] if bottom else below


def _joined(terms: list[str]) -> str:
    if terms[0].startswith("-"):
        terms.sort(key=lambda term: term.startswith("-"))
    return terms[0] + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])


def _text(form: Form) -> Written:
    def inner(part: Form, level: int) -> str:
        written, binding = _text(part)
        return written if binding >= level else f"({written})"

    kind, label, parts = form
    if kind == "number":
        return label, _SUM if label[0] == "-" else _PRODUCT if "/" in label else _ATOM
    if kind == "name":
        family, index = label
        return family + (
            "" if index is None else str(index) if isinstance(index, int) else f"[{index}]"
        ), _ATOM
    if kind == "sum":
        return _joined([_text(part)[0] for part in parts]), _SUM
    if kind == "power":
        return f"{inner(parts[0], _ATOM)}**{inner(parts[1], _ATOM)}", _POWER
    if kind == "call":
        return f"{label}({text(parts[0])})", _ATOM
    if kind == "series":
        return f"sum({text(parts[0])}, {label[0]} = {label[1]}..{label[2]})", _ATOM
    sign, above, below = _sides(form)
    if not sign and not below and len(above) == 1:
        return _text(above[0])
    written = sign + "*".join(inner(part, _PRODUCT) for part in above)
    if below:
        divisor = "*".join(inner(part, _POWER) for part in below)
        written += f"/{divisor}" if len(below) == 1 else f"/({divisor})"
    return written, _SUM if sign else _PRODUCT


def _latex(form: Form, inline: bool = False) -> Written:
    """An inline formula is one in an exponent, where a fraction takes a slash."""

    def inner(part: Form, level: int) -> str:
        written, binding = _latex(part, inline)
        return written if binding >= level else rf"\left({written}\right)"

    def factors(parts: list[Form], level: int) -> str:
        written = [inner(part, level if len(parts) == 1 else _PRODUCT) for part in parts]
        if level == _SUM and parts[-1].kind == "series":  # the fraction's line ends it
            written[-1] = inner(parts[-1], _SUM)
        return written[0] + "".join((r" \cdot " if w[0].isdigit() else r" \, ") + w for w in written[1:])

    kind, label, parts = form
    if kind == "number":
        if "/" in label:
            return _latex(ratio(label, [], []), inline)
        return label, _SUM if label[0] == "-" else _ATOM
    if kind == "name":
        return _latex_name(*label), _ATOM
    if kind == "sum":
        return _joined([_latex(part, inline)[0] for part in parts]), _SUM
    if kind == "power":
        return f"{inner(parts[0], _ATOM)}^{{{_latex(parts[1], True)[0]}}}", _POWER
    if kind == "series":
        return rf"\sum_{{{label[0]}={label[1]}}}^{{{label[2]}}} {inner(parts[0], _PRODUCT)}", _SUM
    if kind == "call":
        argument = _latex(parts[0], inline or label == "exp")[0]
        calls = {
            "exp": "e^{%s}",
            "sqrt": r"\sqrt{%s}",
            "log": r"\log\left(%s\right)",
            "gamma": r"\Gamma\left(%s\right)",
        }
        return calls[label] % argument, _POWER
    sign, above, below = _sides(form)
    if not sign and not below and len(above) == 1:
        return _latex(above[0], inline)
    if not below:
        written = factors(above, _PRODUCT)
    elif inline:
        divisor = factors(below, _POWER)
        written = f"{factors(above, _PRODUCT)}/" + (divisor if len(below) == 1 else f"({divisor})")
    else:
        written = rf"\frac{{{factors(above, _SUM)}}}{{{factors(below, _SUM)}}}"
    return sign + written, _SUM if sign else _PRODUCT


def _latex_name(family: str, index: int | str | None) -> str:
    def word(letters: str) -> str:
        if letters in GREEK:
            return "\\" + letters
        if not letters.isascii():
            return r"\text{%s}" % letters.replace("_", r"\_")  # noqa: UP031
        return letters if len(letters) == 1 else r"\mathit{%s}" % letters.replace("_", r"\_")  # noqa: UP031

    if family == "E":
        return "e"
    if index is None and (match := re.fullmatch(r"([^_]+)_(.+)|([A-Za-z]+)([0-9]+)", family)):
        return f"{word(match[1] or match[3])}_{{{match[4] or word(match[2])}}}"
    return word(family) if index is None else f"{word(family)}_{{{index}}}"
