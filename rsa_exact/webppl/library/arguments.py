"""argv, as WebPPL has the package minimist parse it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rsa_exact.algebra.literals import DECIMAL
from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.conversions import to_number
from rsa_exact.webppl.machine import Value


def parsed(words: Sequence[str]) -> dict[str, Value]:
    argv: dict[str, Value] = {"_": []}
    pending = list(words)
    while pending and (word := pending.pop(0)) != "--":
        if match := re.fullmatch(r"--([^=]+)=(.*)|-([A-Za-z])(?:=(.*)|(-?[\d.]*\d))", word, re.DOTALL):
            name, text = (part for part in match.groups() if part is not None)
            _set(argv, name, _value(text))
        elif re.fullmatch("--no-.+", word):
            _set(argv, word[5:], False)
        elif re.fullmatch("--.+|-[A-Za-z]+", word):
            *flags, name = [word[2:]] if word[1] == "-" else list(word[1:])
            for flag in flags:
                _set(argv, flag, True)
            has_value = pending and not re.match("--?[^-]", pending[0])
            _set(argv, name, _value(pending.pop(0)) if has_value else True)
        elif re.match("-[^-]", word):
            raise RSAError(f"cannot read the argument {word}", "write --name=value, as in --cost=-1")
        else:
            argv["_"].append(_value(word))
    argv["_"] += pending
    return argv


def _value(text: str) -> Value:
    is_number = re.fullmatch(rf"[-+]?{DECIMAL}|0[xX][0-9a-fA-F]+", text) and "E" not in text
    return to_number(text) if is_number else text


def _set(fields: dict[str, Value], name: str, value: Value) -> None:
    """a.b is a field of a, and a name that is repeated gives an array."""
    first, dot, rest = name.partition(".")
    old = fields.get(first)
    if dot:
        if type(inner := fields.setdefault(first, {})) is dict:
            _set(inner, rest, value)
    elif old is None or type(old) is bool:
        fields[name] = value
    else:
        fields[name] = [*old, value] if type(old) is list else [old, value]
