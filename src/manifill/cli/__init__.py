"""The command line. Nothing heavy is imported until a command runs."""

import io
import sys
from typing import Annotated

import typer

from manifill import __version__
from manifill.cli import options
from manifill.cli.compare import compare
from manifill.cli.fit import fit
from manifill.cli.inspect import inspect
from manifill.cli.predict import predict
from manifill.cli.resample import resample

app = typer.Typer(
    help="Make new rows for a rare class, and find out whether they help.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (resample, compare, fit, predict, inspect):
    app.command()(options.command(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"manifill {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may not show every name
    app(prog_name="manifill")
