"""`zhenping score` and `zhenping publish`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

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

if TYPE_CHECKING:
    from zhenping.settings import ScoringSettings
    from zhenping_files.formats import Format
    from zhenping_files.tables import Header


def score(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help=FILE_HELP, metavar="FILE")] = None,
    text: Annotated[str | None, typer.Option(help="Score this one review, not a file.")] = None,
    rating: Annotated[int | None, typer.Option(min=1, max=5, help="The stars of --text.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A .jsonl, .csv, .xlsx or .parquet file."
        ),
    ] = None,
    format_: Annotated[
        Literal["table", "jsonl", "csv", "xlsx", "parquet"] | None,
        typer.Option("--format", help="By default a table on a terminal, JSON Lines in a pipe."),
    ] = None,
    column: ColumnOption = None,
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    themes: ThemesOption = None,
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

    settings = with_options(
        load_settings(context.obj), model=model, alert_threshold=threshold, themes=themes
    )
    out = None if out == Path("-") else out
    if file is None:
        _score_text(text or "", rating, settings, out, format_)
        return

    from zhenping_cli.file_progress import FileProgress
    from zhenping_files import ReviewFile
    from zhenping_files.file_scoring import score_file
    from zhenping_files.writer import open_output, refuse_to_overwrite

    refuse_to_overwrite(file, out)
    with ReviewFile(file, column or (), settings) as reviews:
        output = _output_format(format_, out, reviews.header)
        progress = FileProgress(reviews, bar=out is not None or not sys.stdout.isatty())

        def rendered() -> Iterator[Any]:
            for part in score_file(reviews, output, settings, jobs):
                progress.advance()
                yield part

        with progress, open_output(out) as stream:
            output.write(rendered(), stream)
    counts = reviews.counts
    summary = f"Reviews scored: {counts.reviews:,}. Alerts: {counts.alerts:,}."
    progress.finish(summary + NO_STARS * (not reviews.has_field("rating")), strict)


def _output_format(name: str | None, out: Path | None, header: "Header") -> "Format":
    from zhenping_cli.terminal import TableFormat
    from zhenping_files.writer import choose_format

    if out is None and (name == "table" or (name is None and sys.stdout.isatty())):
        return TableFormat()
    return choose_format(name, out, header)


def _score_text(
    text: str, rating: int | None, settings: "ScoringSettings", out: Path | None, name: str | None
) -> None:
    from pydantic import ValidationError

    from zhenping import Review, Scorer
    from zhenping_cli.terminal import TableFormat
    from zhenping_files import ReviewRow
    from zhenping_files.inert import inert_text
    from zhenping_files.opinions import describe_opinion
    from zhenping_files.tables import Header
    from zhenping_files.writer import open_output
    from zhenping_schemas.review import describe_problems

    try:
        review = Review(review_id="1", text=text, rating=rating)
    except ValidationError as error:
        raise typer.BadParameter(describe_problems(error, {"text": "--text"})) from None
    fields = {"text": review.text, "rating": rating}
    output = _output_format(name, out, Header(list(fields)))
    [verdict] = Scorer.from_settings(settings).score_records([review])
    with open_output(out) as stream:
        output.write([output.render([(ReviewRow(1, review, fields, False), verdict)])], stream)
    if isinstance(output, TableFormat):
        for opinion in verdict["opinions"]:
            typer.echo(f"    {inert_text(describe_opinion(opinion))}")


def publish(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help=FILE_HELP, metavar="FILE")],
    column: ColumnOption = None,
    strict: StrictOption = False,
) -> None:
    """Send a file's reviews to the input topic."""
    from zhenping_cli.file_progress import FileProgress
    from zhenping_cli.publishing import publish_file
    from zhenping_cli.settings import load_settings
    from zhenping_files import ReviewFile
    from zhenping_runtime.logs import log_as_json

    settings = load_settings(context.obj)
    log_as_json("error")
    with ReviewFile(file, column or (), settings) as reviews, FileProgress(reviews) as progress:
        for _ in publish_file(reviews, settings):
            progress.advance()
    summary = f"Reviews delivered to {settings.topic_input}: {reviews.counts.reviews:,}."
    if not reviews.has_field("review_id"):
        summary += " The file has no ids, so each is a digest of the review."
    progress.finish(summary + NO_STARS * (not reviews.has_field("rating")), strict)
