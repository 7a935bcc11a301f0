"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import click
from flint import fmpq

from rsa_exact.algebra.decimals import check_digits
from rsa_exact.algebra.exact import symbol
from rsa_exact.algebra.literals import as_python, read_text
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError

F = TypeVar("F", bound=Callable[..., Any])
FOR_PEOPLE = ("text", "markdown", "latex")

range_option = click.option(
    "--for", "ranges", multiple=True, metavar="RANGE", help='Narrow a parameter, as in "0 < alpha <= 10".'
)


def setting_options(command: F) -> F:
    """Adds the arguments `assigned` and `symbolic`, which `settings_from` reads."""
    keep = click.option(
        "--symbolic", multiple=True, metavar="NAME", help="Make a keyword or var a parameter."
    )
    fix = click.option(
        "--set", "assigned", multiple=True, metavar="NAME=VALUE", help="Fix a parameter, keyword or var."
    )
    return fix(keep(command))


def format_option(*formats: str) -> Callable[[F], F]:
    return click.option("--format", type=click.Choice(formats, case_sensitive=False), default=formats[0])


def digits_option(command: F) -> F:
    def checked(_: click.Context, __: click.Parameter, digits: int) -> int:
        check_digits(digits)
        return digits

    return click.option("--digits", default=6, metavar="N", callback=checked, help="Significant digits (6).")(
        command
    )


def max_digits_option(command: F) -> F:
    def checked(_: click.Context, __: click.Parameter, digits: int | None) -> int | None:
        quotas.require(digits or 0, quotas.NUMBER_DIGITS, "--max-digits", "use --digits for a decimal")
        return digits

    about = "Print exact fractions of up to N digits."
    return click.option("--max-digits", type=click.IntRange(1), metavar="N", callback=checked, help=about)(
        command
    )


def settings_from(assigned: Sequence[str], symbolic: Sequence[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {name: symbol(name) for name in symbolic}
    for assignment in assigned:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not name or not equals:
            raise RSAError(f"cannot read --set {assignment}", "write NAME=VALUE, as in --set alpha=3/2")
        if name in settings:
            raise RSAError(f"{name} is given twice", "set it once, or make it symbolic, or sweep it")
        number = read_text(value)
        settings[name] = value if number is None else as_python(number)
    return settings


class Sweep(NamedTuple):
    name: str
    points: list[fmpq]


def sweep_option(command: F) -> F:
    def read(_: click.Context, __: click.Parameter, text: str | None) -> Sweep | None:
        if text is None:
            return None
        name, _equals, span = text.partition("=")
        numbers = [number for number in map(read_text, span.split(":")) if number is not None]
        if len(numbers) != 3 or span.count(":") != 2 or numbers[2].q != 1 or numbers[2] < 1:
            raise RSAError(f"cannot read --sweep {text}", "write NAME=START:STOP:COUNT, as in alpha=0:10:101")
        start, stop, count = numbers[0], numbers[1], int(numbers[2].p)
        quotas.require(count, quotas.SWEEP_POINTS, "points in a sweep", "sweep fewer")
        quotas.require(
            int(max(abs(start), abs(stop)).ceil()), 10**300, "the end of a sweep", "use --set and --digits"
        )
        return Sweep(name.strip(), [start + (stop - start) * i / max(count - 1, 1) for i in range(count)])

    about = "Evaluate at evenly spaced values of a parameter."
    return click.option("--sweep", metavar="NAME=START:STOP:COUNT", callback=read, help=about)(command)
