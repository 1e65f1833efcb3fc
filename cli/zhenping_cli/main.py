"""The `zhenping` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from zhenping_cli.commands import (
    alerts,
    check,
    consume,
    dead,
    demo,
    desk,
    evaluate,
    files,
    label,
    report,
    shadow,
    store,
    themes,
    training,
)
from zhenping_cli.commands.training_options import TakesFileLists

app = typer.Typer(
    help="Finds the complaints hidden in five-star Chinese reviews.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Typer's own tracebacks can show local variables, and so reviews and secrets.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"zhenping {version('zhenping')}")
        raise typer.Exit


@app.callback()
def _global_options(
    context: typer.Context,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A TOML file of settings. ZHENPING_* variables win."),
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    # Commands pass this to load_settings().
    context.obj = config


# In the order of --help: a shop's commands, the service's, and a data scientist's.
app.command()(demo.demo)
app.command("import")(store.import_files)
app.command()(desk.desk)
app.command()(report.report)
app.command()(files.score)
app.command()(themes.themes)
app.command()(store.backup)
app.command()(check.check)
app.command()(files.publish)
app.command()(consume.consume)
app.command()(shadow.shadow)
app.command()(label.label)
app.command()(training.tune)
app.command()(evaluate.evaluate)
app.command(cls=TakesFileLists)(training.train)
app.command()(training.export)
app.command(cls=TakesFileLists)(training.compare)
app.command()(training.words)
app.add_typer(alerts.app, name="alerts")
app.add_typer(dead.app, name="dead")


def main() -> None:
    try:
        app()
    except Exception as error:
        # Imported late: the schemas bring in pydantic, which --help does not need.
        from zhenping_schemas.errors import ZhenpingError

        if not isinstance(error, ZhenpingError | OSError):
            raise
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
