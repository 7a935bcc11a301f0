"""The rsa-exact command. Each subcommand is a module here, imported only when it runs."""

from __future__ import annotations

import copy
import errno
import gc
import importlib
import os
import signal
import sys
from typing import NoReturn

import click

from rsa_exact import __version__
from rsa_exact.cli.terminal import complain, results_only, showing_notes, showing_progress
from rsa_exact.support import files
from rsa_exact.support.errors import LimitError, RSAError, shorten, unknown

COMMANDS = (
    "models",
    "derive",
    "prove",
    "check",
    "verify",
    "games",
    "run",
    "plot",
    "export",
    "fit",
    "explore",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """After a WebPPL program, what follows -- is the program's own."""
        end = args.index("--") if "--" in args else len(args)
        if any(map(files.is_program, args[:end])) or (args[:1] == ["run"] and end > 1):
            ctx.meta["argv"], args = args[end + 1 :], args[:end]
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise unknown("command", cmd_name, COMMANDS)
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        command = copy.copy(command)
        command.callback = results_only()(command.callback)  # type: ignore[type-var]
        return command


@click.group("rsa-exact", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rsa-exact")
def cli() -> None:
    """Rational Speech Act models in exact arithmetic.

    \b
    Example:
      rsa-exact derive scope "L1(scope | all-not)"

    \b
    Exit status:
      0  done, proved, valid, agrees    2  bad input
      1  refuted, invalid, differs      3  undecided, or past a limit
    """


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, and give its exit status. A subcommand returns its own, or None for 0."""
    try:
        with showing_progress(), showing_notes(), files.one_command():
            return cli.main(arguments, "rsa-exact", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return complain(RSAError(error.format_message(), "see rsa-exact COMMAND --help"))
    except RSAError as error:
        return complain(error)
    except (MemoryError, RecursionError) as error:
        resource = "memory" if isinstance(error, MemoryError) else "stack"
        return complain(
            LimitError(f"this needs more {resource} than there is", "make the model or the query smaller")
        )
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (*files.DISK_FULL, errno.EBADF):  # as of --help
            return complain(files.unwritable("the output", error))
        if os.environ.get("RSA_EXACT_DEBUG"):
            raise
        cause = f"a fault in rsa-exact: {type(error).__name__}: {shorten(str(error), 200)}"
        return complain(LimitError(cause, "please report it; RSA_EXACT_DEBUG=1 shows where it happened"))


def main() -> NoReturn:
    # Ctrl-C and a closed pipe end the process at once and quietly, even inside a long FLINT call.
    for name in ("SIGINT", "SIGPIPE"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    gc.set_threshold(1_000_000, 50, 1000)  # the graph has no cycles, and scanning it is costly
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        sys.exit(
            complain(RSAError("the standard output is closed", f"to discard it, send it to {os.devnull}"))
        )
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    status = run()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # it has been told, and Python would try once more as it leaves
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # or leaving would scan it all once more
    sys.exit(status)
