"""`zhenping score` and `zhenping publish`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from zhenping_cli.commands.options import FILE_HELP, ColumnOption, ModelOption

StrictOption = Annotated[bool, typer.Option("--strict", help="Exit with 1 if any row was bad.")]


def score(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help=FILE_HELP, metavar="FILE")] = None,
    text: Annotated[str | None, typer.Option(help="Score this one review, not a file.")] = None,
    rating: Annotated[int | None, typer.Option(min=1, max=5, help="The stars of --text.")] = None,
    out: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT", help="A .jsonl, .csv or .xlsx file."),
    ] = None,
    format_: Annotated[
        Literal["table", "jsonl", "csv", "xlsx"] | None,
        typer.Option("--format", help="By default a table on a terminal, JSON Lines in a pipe."),
    ] = None,
    column: ColumnOption = None,
    model: ModelOption = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes for a large file. By default, one a core.")
    ] = None,
    strict: StrictOption = False,
) -> None:
    """Give each review in a file a verdict, in order."""
    if (file is None) == (text is None):
        raise typer.BadParameter("give either FILE or --text.")
    if file is not None and rating is not None:
        raise typer.BadParameter("--rating goes with --text. For a file, use --column rating=NAME.")

    from zhenping_cli.settings import load_settings

    settings = load_settings(context.obj)
    model = model or settings.model
    out = None if out == Path("-") else out
    if file is None:
        _score_text(text or "", rating, model, out, format_)
        return

    from zhenping_files import ReviewFile
    from zhenping_files.file_scoring import score_file
    from zhenping_files.progress import FileProgress
    from zhenping_files.writer import choose_format, open_output, refuse_to_overwrite

    refuse_to_overwrite(file, out)
    alerts = 0
    with ReviewFile(file, column or (), settings) as reviews:
        output = choose_format(format_, out, reviews.columns, reviews.has_fixed_columns)
        progress = FileProgress(reviews, bar=out is not None or not sys.stdout.isatty())

        def rendered() -> Iterator[Any]:
            nonlocal alerts
            for part in score_file(reviews, output, model, jobs):
                progress.advance(part.reviews, part.bad_rows)
                alerts += part.alerts
                yield part.rendered
            progress.require_reviews()

        with progress, open_output(out) as stream:
            output.write(rendered(), stream)
    summary = f"Reviews scored: {progress.good:,}. Fake positives: {alerts:,}."
    if not reviews.has_field("rating"):
        summary += " No stars were found, so there can be none: try --column rating=NAME."
    progress.finish(summary, strict)


def _score_text(
    text: str, rating: int | None, model: Path | None, out: Path | None, format_: str | None
) -> None:
    from pydantic import ValidationError

    from zhenping import Review, Scorer
    from zhenping_files import ReviewRow
    from zhenping_files.formats import Table
    from zhenping_files.inert import inert_text
    from zhenping_files.writer import choose_format, open_output
    from zhenping_schemas.review import describe_problems

    try:
        review = Review(review_id="1", text=text, rating=rating)
    except ValidationError as error:
        raise typer.BadParameter(describe_problems(error, {"text": "--text"})) from None
    fields = {"text": text, "rating": rating}
    output = choose_format(format_, out, list(fields))
    [verdict] = Scorer(model).score_records([review])
    with open_output(out) as stream:
        output.write([output.render([(ReviewRow(1, review, fields, False), verdict)])], stream)
    if isinstance(output, Table):
        for each in verdict["opinions"]:
            typer.echo(f"    {each['aspect']}, {each['sentiment']}: {inert_text(each['words'])}")


def publish(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help=FILE_HELP, metavar="FILE")],
    column: ColumnOption = None,
    strict: StrictOption = False,
) -> None:
    """Send a file's reviews to the input topic."""
    from zhenping_cli.publishing import publish_file
    from zhenping_cli.settings import load_settings
    from zhenping_files import ReviewFile
    from zhenping_files.progress import FileProgress
    from zhenping_runtime.logs import log_as_json

    settings = load_settings(context.obj)
    log_as_json("error")
    with ReviewFile(file, column or (), settings) as reviews, FileProgress(reviews) as progress:
        for sent, bad_rows in publish_file(reviews, settings):
            progress.advance(sent, bad_rows)
    progress.require_reviews()
    summary = f"Reviews delivered to {settings.topic_input}: {progress.good:,}."
    if not reviews.has_field("review_id"):
        summary += " The file has no ids, so each is the row's number and a digest of the review."
    if not reviews.has_field("rating"):
        summary += " No stars were found, so none can raise an alert: try --column rating=NAME."
    progress.finish(summary, strict)
