"""`zhenping import` and `zhenping backup`."""

from pathlib import Path
from typing import Annotated

import typer

from zhenping_cli.commands.options import (
    FILE_HELP,
    NO_STARS,
    ColumnOption,
    ModelOption,
    StrictOption,
    ThemesOption,
    ThresholdOption,
    with_options,
)


def import_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help=FILE_HELP, metavar="FILE...")],
    column: ColumnOption = None,
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    themes: ThemesOption = None,
    strict: StrictOption = False,
) -> None:
    """Score files into the desk's database. To import one again changes nothing."""
    from zhenping_cli.file_progress import FileProgress
    from zhenping_cli.settings import load_settings
    from zhenping_desk.importing import import_file
    from zhenping_files import ReviewFile
    from zhenping_store import Store
    from zhenping_store.intake import Added

    settings = with_options(
        load_settings(context.obj), model=model, alert_threshold=threshold, themes=themes
    )
    is_flawed = False
    with Store(settings) as store:
        for path in files:
            added = Added()
            with ReviewFile(path, column or (), settings) as file, FileProgress(file) as progress:
                for added in import_file(store, path, file, settings):  # noqa: B007
                    progress.advance()
            summary = (
                f"{file.name}: {added.new:,} new, {added.changed:,} changed, "
                f"{added.unchanged:,} already there. New alerts: {added.raised:,}."
            )
            if added.replaced:
                summary += f" They replace {added.replaced:,} that were read with other columns."
            progress.finish(summary + NO_STARS * (not file.has_field("rating")))
            is_flawed |= file.counts.has_unreadable
        store.keep_up()
    typer.echo(f"They are in {store.database.name}. See them: zhenping desk --no-kafka", err=True)
    raise typer.Exit(int(strict and is_flawed))


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A new file.", metavar="FILE")],
) -> None:
    """Copy the desk's SQLite database. It is safe while the desk runs."""
    from zhenping_cli.settings import load_settings
    from zhenping_store.backup import back_up

    back_up(load_settings(context.obj), file)
    typer.echo(f"The backup is in {file}.", err=True)
