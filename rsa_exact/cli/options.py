"""Options that several commands share. Each has the name of the Python keyword that it is passed on as."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from rsa_exact.algebra.exact import symbol
from rsa_exact.algebra.literals import as_python, read_text
from rsa_exact.algebra.rationals import as_float
from rsa_exact.cli.terminal import pass_on_notes
from rsa_exact.support import files, quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.columns import Columns

F = TypeVar("F", bound=Callable[..., Any])
FOR_PEOPLE = ("text", "markdown", "latex", "fragment")  # the last is asked for by --fragment


def pairs_option(
    flag: str, name: str, form: str, example: str, help: str, kind: Callable[[Any], Any] = dict
) -> Callable[[F], F]:
    """A repeated option that is written NAME=TEXT, which the command receives as a dict."""

    def read(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> Any:
        return kind(pairs(texts, flag, f"{form}, as in {flag} {example}"))

    return click.option(flag, name, multiple=True, metavar=form, callback=read, help=help)


range_option = click.option(
    "--for",
    "domain",
    multiple=True,
    metavar="HYPOTHESIS",
    help='Assume, as in "0 < alpha <= 10" or "c1 <= c2".',
)
with_option = pairs_option(
    "--with", "others", "NAME=MODEL", "other=scope", "A second model, asked as NAME.L1(...)."
)
column_option = pairs_option(
    "--column", "columns", "ROLE=HEADER", "utterance=word", "Say which column of a table is which.", Columns
)
sweep_option = click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=START:STOP:COUNT",
    callback=lambda _, __, texts: _grid(texts),
    help="Evaluate at evenly spaced values of a parameter. Repeat it for a grid.",
)
digits_option = click.option("--digits", default=6, metavar="N", help="Significant digits (6).")
max_digits_option = click.option(
    "--max-digits", type=click.IntRange(1), metavar="N", help="Print exact fractions of up to N digits."
)


@dataclass(frozen=True)
class ModelArgument:
    """What the command line says of the model."""

    name: str
    assigned: Sequence[str]
    symbolic: Sequence[str]
    columns: Columns
    others: dict[str, str]  # from --with
    surroundings: dict[str, Any]  # of a WebPPL program: its data, packages and arguments

    def settings(self, *swept: str) -> dict[str, Any]:
        return settings_from(self.assigned, [*self.symbolic, *swept]) | self.surroundings

    def load(self, *swept: str, more_tables: bool = False) -> Any:
        """The model or program. A command with tables of its own says so, and gives them `columns` too."""
        from rsa_exact.loading.load import columns_for, load

        if self.surroundings and not files.is_program(self.name):
            raise RSAError(
                "--data and --require are for WebPPL programs", "give a model its values with --set"
            )
        settings = self.settings(*swept) | ({"others": self.others} if self.others else {})
        source = load(self.name, **columns_for({"": self.name, **self.others}, self.columns) | settings)
        click.get_current_context().call_on_close(lambda: pass_on_notes(source))
        if not more_tables:
            self.columns.require_found()
        return source


def model_argument(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds MODEL and its options, which the command receives together as `model: ModelArgument`."""

    @click.argument("model")
    @click.option(
        "--set", "assigned", multiple=True, metavar="NAME=VALUE", help="Fix a parameter, keyword or var."
    )
    @click.option("--symbolic", multiple=True, metavar="NAME", help="Make a keyword or var a parameter.")
    @column_option
    @pairs_option("--data", "data", "NAME=FILE", "priors=priors.csv", "WebPPL: declare a var from a file.")
    @click.option("--require", multiple=True, metavar="FOLDER", help="WebPPL: load a package first.")
    @functools.wraps(command)
    def gathered(model: str, assigned: list[str], symbolic: list[str], columns: Columns, **given: Any) -> Any:
        given["argv"] = click.get_current_context().meta.get("argv")
        surroundings = {name: value for name in ("data", "require", "argv") if (value := given.pop(name))}
        others = given.pop("others", {})
        return command(ModelArgument(model, assigned, symbolic, columns, others, surroundings), **given)

    return gathered


def output_option(flag: str, help: str, required: bool = False) -> Callable[[F], F]:
    """A file to write. It is checked at once, and refused as soon as it turns out to be an input."""

    def reserve(context: click.Context, _: click.Parameter, path: str | None) -> str | None:
        if path is not None:
            context.with_resource(files.reserved(path))
        return path

    return click.option(flag, metavar="FILE", required=required, callback=reserve, help=help)


def pairs(texts: Sequence[str], flag: str, form: str) -> dict[str, str]:
    """The values of a repeated option that is written NAME=TEXT."""
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not name or not equals:
            raise RSAError(f"cannot read {flag} {text}", f"write {form}")
        if name in found:
            raise RSAError(f"{name} is given twice", f"give one {flag} for it")
        found[name] = value
    return found


def format_option(*formats: str) -> Callable[[F], F]:
    """Where there is latex there is --fragment, which turns that format into "fragment"."""

    def remember(context: click.Context, _: click.Parameter, is_fragment: bool) -> None:
        context.meta["fragment"] = is_fragment

    def chosen(context: click.Context, _: click.Parameter, format: str) -> str:
        if not context.meta.get("fragment"):
            return format
        if format != "latex":
            raise RSAError("--fragment is LaTeX without a preamble", "add --format latex")
        return "fragment"

    choices = click.Choice([name for name in formats if name != "fragment"], case_sensitive=False)
    choose = click.option("--format", type=choices, default=formats[0], callback=chosen)
    about = "LaTeX without a preamble, to \\input into a paper."
    cut = click.option(
        "--fragment", is_flag=True, is_eager=True, expose_value=False, callback=remember, help=about
    )
    return (lambda command: choose(cut(command))) if "latex" in formats else choose


def settings_from(assigned: Sequence[str], symbolic: Sequence[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {name: symbol(name.replace(".", "_")) for name in symbolic}
    for name, value in pairs(assigned, "--set", "NAME=VALUE, as in --set alpha=3/2").items():
        if name in settings:
            raise RSAError(f"{name} is given twice", "set it once, or make it symbolic, or sweep it")
        number = read_text(value)
        settings[name] = value if number is None else as_python(number)
    return settings


def _grid(texts: Sequence[str]) -> dict[str, list[float]]:
    """The values of each parameter that is swept."""
    grid, form = {}, "NAME=START:STOP:COUNT, as in alpha=0:10:101"
    for name, span in pairs(texts, "--sweep", form).items():
        numbers = [number for number in map(read_text, span.split(":")) if number is not None]
        if len(numbers) != 3 or span.count(":") != 2 or numbers[2].q != 1 or numbers[2] < 1:
            raise RSAError(f"cannot read --sweep {name}={span}", f"write {form}")
        start, stop, count = numbers[0], numbers[1], int(numbers[2].p)
        farthest = int(max(abs(start), abs(stop)).ceil())
        quotas.require(count, quotas.SWEEP_POINTS, "points in a sweep", "sweep fewer")
        quotas.require(farthest, 10**300, "the end of a sweep", "use --set and --digits")
        grid[name] = [as_float(start + (stop - start) * i / max(count - 1, 1)) for i in range(count)]
    return grid
