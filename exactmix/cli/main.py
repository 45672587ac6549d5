"""The `exactmix` command."""

import sys
from typing import Annotated

import typer

from exactmix.cli.analyze import analyze
from exactmix.cli.check import check
from exactmix.cli.common import note
from exactmix.cli.plot import plot
from exactmix.cli.search import search
from exactmix.cli.table import table
from exactmix.errors import ExactmixError

app = typer.Typer(
    help="Analyse finite Markov chains exactly, and check theorems about them.",
    no_args_is_help=True,
    add_completion=False,
    # Plain help keeps Rich from being imported, which would double the start-up time.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (analyze, table, plot, check, search):
    app.command()(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"exactmix {version('exactmix')}")
        raise typer.Exit


@app.callback()
def _commands(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line. Bad input ends it with status 2 and one line that names the cause."""
    try:
        app()
    except (ExactmixError, OSError) as error:
        note(f"error: {error}")
        sys.exit(2)
