"""`zhenping desk` and `zhenping report`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from zhenping_cli.commands.options import FILE_HELP, ColumnOption, ModelOption, with_options


def desk(
    context: typer.Context,
    host: Annotated[
        str | None, typer.Option(help="Any but loopback, the default, needs sign-in.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8080. 0 takes a free one.")
    ] = None,
    kafka: Annotated[
        bool, typer.Option(help="Without Kafka, imports and uploads alone fill the desk.")
    ] = True,
) -> None:
    """Serve the alert queue, the reviews and their figures, and the HTTP API."""
    from zhenping_cli.settings import load_settings
    from zhenping_desk.server import serve

    options = {"desk_listen_host": host, "desk_listen_port": port}
    given = {name: value for name, value in options.items() if value is not None}
    serve(load_settings(context.obj).model_copy(update=given), kafka)


def report(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help=FILE_HELP, metavar="FILE")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="By default FILE's name with .report.html, in this folder. - is standard output.",
        ),
    ] = None,
    language: Annotated[Literal["zh", "en"], typer.Option(help="Of the page.")] = "zh",
    products: Annotated[
        int, typer.Option(min=1, max=1000, help="How many get a section, most reviews first.")
    ] = 50,
    column: ColumnOption = None,
    model: ModelOption = None,
) -> None:
    """Sum up a file's reviews by product, as one HTML page."""
    from pydantic import SecretStr

    from zhenping_cli.file_progress import FileProgress
    from zhenping_cli.settings import load_settings
    from zhenping_desk.importing import import_file
    from zhenping_desk.report import report_page
    from zhenping_files import ReviewFile
    from zhenping_files.writer import open_output, refuse_to_overwrite
    from zhenping_store import Store

    settings = with_options(load_settings(context.obj), model=model)
    out = out or Path("report.html" if file == Path("-") else f"{file.stem}.report.html")
    target = None if out == Path("-") else out
    refuse_to_overwrite(file, target)
    with (
        ReviewFile(file, column or (), settings) as reviews,
        open_output(target) as stream,
        TemporaryDirectory(prefix="zhenping-report-") as folder,
    ):
        own = SecretStr(f"sqlite:///{folder}/report.db")
        with Store(settings.model_copy(update={"database_url": own})) as store:
            with FileProgress(reviews) as progress:
                for _ in import_file(store, file, reviews, settings):
                    progress.advance()
            page = report_page(Path(reviews.name).name, store, language, products)
        stream.write(page.encode(errors="replace"))
    summary = (
        f"Reviews: {reviews.counts.reviews:,}. The report is in {target or 'standard output'}."
    )
    if not reviews.has_field("product_id"):
        summary += " No products were found: try --column product_id=NAME."
    progress.finish(summary, strict=False)
