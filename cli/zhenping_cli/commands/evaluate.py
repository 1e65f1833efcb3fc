"""`zhenping evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from zhenping_cli.commands.options import ColumnOption, ModelOption, with_options
from zhenping_cli.commands.training_setup import require_train_extra


def evaluate(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled reviews.")],
    model: ModelOption = None,
    reviews_a_day: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Reviews that come in a day. [1,000]")
    ] = None,
    alerts_a_day: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Find the threshold for a team that can take N."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with plots.")
    ] = None,
    column: ColumnOption = None,
) -> None:
    """Measure a bundle on labelled reviews."""
    if alerts_a_day and not reviews_a_day:
        raise typer.BadParameter("it needs --reviews-a-day too.", param_hint="--alerts-a-day")
    if html:
        require_train_extra()
    from zhenping import Scorer
    from zhenping_cli.labels import read_labelled
    from zhenping_cli.settings import load_settings
    from zhenping_training.evaluation import figures, report

    settings = load_settings(context.obj)
    scorer = Scorer.from_settings(with_options(settings, model=model))
    reviews = read_labelled(files, column or (), settings)
    result = figures.evaluate(scorer, reviews, settings.alert_on)
    team = report.Team(reviews_a_day or 1000, alerts_a_day)
    report.print_report(result, team)
    if html:
        from zhenping_training.evaluation.html_report import html_report

        html.write_text(html_report(result, team), "utf-8")
