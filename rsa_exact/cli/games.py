from __future__ import annotations

from collections.abc import Mapping

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show
from rsa_exact.cli.verify import tolerance_option
from rsa_exact.verifier import folders
from rsa_exact.verifier.games import GAMES, LISTENER

query_option = click.option("--query", default=LISTENER, show_default=True, help="What your code computes.")


@click.group("games")
def command() -> None:
    """Test code in any language on games that reveal the known mistakes.

    \b
    Example:
      rsa-exact games write games
      rsa-exact games verify results
    """


@command.command("write")
@click.argument("folder")
@query_option
@options.format_option("csv", "json")
def write(folder: str, query: str, format: str) -> None:
    """Write the games, an index, and their exact answers.

    \b
    Example:
      rsa-exact games write games --format json
    """
    folders.write_games(folder, query, format)
    show(
        f"Wrote {len(GAMES)} games, listed in index.{format}. Save your {query} for each under its name "
        "in another folder, and run: rsa-exact games verify THAT_FOLDER"
    )


@command.command("verify")
@click.argument("folder")
@query_option
@tolerance_option
@options.column_option
@options.format_option(*options.FOR_PEOPLE, "json")
def verify(folder: str, query: str, tolerance: str | None, columns: Mapping[str, str], format: str) -> int:
    """Verify a folder with a file of results for each game.

    \b
    Example:
      rsa-exact games verify results
    """
    reports = folders.verify_folder(folder, query, tolerance, dict(columns))
    agrees = all(reports.values())
    if format == "json":
        games = {name: report.json() for name, report in reports.items()}
        show({"verdict": "agrees" if agrees else "differs", "games": games})
    else:
        show(folders.overview(reports).render(format))
    return 0 if agrees else 1
