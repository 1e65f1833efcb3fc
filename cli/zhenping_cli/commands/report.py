"""`zhenping report`."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import typer

from zhenping_cli.commands.options import (
    FILE_HELP,
    ColumnOption,
    ModelOption,
    ThemesOption,
    ThresholdOption,
    with_options,
)

_NAMED_FILES = 3


def _day(name: str, words: str) -> Any:
    return typer.Option(name, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=words)


def report(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help=FILE_HELP, metavar="FILE...")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="By default the first FILE's name with .report.html, in this folder. "
            "- is standard output.",
        ),
    ] = None,
    start: Annotated[datetime | None, _day("--from", "The period's first day.")] = None,
    end: Annotated[datetime | None, _day("--to", "Its last day. By default all reviews.")] = None,
    language: Annotated[Literal["zh", "en"], typer.Option(help="Of the page.")] = "zh",
    products: Annotated[
        int, typer.Option(min=1, max=1000, help="How many are listed, most complaints first.")
    ] = 30,
    alerts: Annotated[
        int, typer.Option(min=0, max=100_000, help="How many are listed, urgent ones first.")
    ] = 1000,
    column: ColumnOption = None,
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    themes: ThemesOption = None,
) -> None:
    """Write what is going wrong, and whom to call, as one HTML page."""
    from pydantic import SecretStr

    from zhenping.themes import Themes
    from zhenping_cli.file_progress import FileProgress
    from zhenping_cli.settings import load_settings
    from zhenping_desk.importing import import_file
    from zhenping_desk.report import Report
    from zhenping_files import ReviewFile
    from zhenping_files.writer import open_output, refuse_to_overwrite
    from zhenping_store import Selection, Store

    if start and end and start > end:
        raise typer.BadParameter("it is later than --to.", param_hint="--from")
    options = {"model": model, "alert_threshold": threshold, "themes": themes}
    settings = with_options(load_settings(context.obj), **options)
    out = out or Path("report.html" if files[0] == Path("-") else f"{files[0].stem}.report.html")
    target = None if out == Path("-") else out
    for path in files:
        refuse_to_overwrite(path, target)
    period = Selection().but(start=start and start.date(), end=end and end.date())

    with open_output(target) as stream, TemporaryDirectory(prefix="zhenping-report-") as folder:
        own, names = SecretStr(f"sqlite:///{folder}/report.db"), []
        with Store(settings.model_copy(update={"database_url": own})) as store:
            for path in files:
                with ReviewFile(path, column or (), settings) as file, FileProgress(file) as bar:
                    for _ in import_file(store, path, file, settings):
                        bar.advance()
                names.append(Path(file.name).name)
                hint = " No products were found: try --column product_id=NAME."
                hint *= not file.has_field("product_id")
                bar.finish(f"{file.name}: {file.counts.reviews:,} reviews.{hint}")
            name = ", ".join(names[:_NAMED_FILES]) + " …" * (len(names) > _NAMED_FILES)
            asked = Report(name, period, language, products, alerts)
            stream.write(asked.page(store, Themes.load(settings.themes)).encode(errors="replace"))
    typer.echo(f"The report is in {target or 'standard output'}.", err=True)
