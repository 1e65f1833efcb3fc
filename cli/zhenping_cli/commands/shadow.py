"""`zhenping shadow`."""

from pathlib import Path
from typing import Annotated

import typer

from zhenping_cli.commands.options import ModelOption, with_options


def shadow(
    context: typer.Context,
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="The candidate.")],
    sample: Annotated[
        int, typer.Option(min=1, help="How many of the topic's newest records to read.")
    ] = 5000,
    show: Annotated[int, typer.Option(min=0, help="How many differing reviews to print.")] = 20,
    as_json: Annotated[
        bool, typer.Option("--json", help="One object, with every differing review.")
    ] = False,
    model: ModelOption = None,
) -> None:
    """Compare a candidate with the model in use, on the live topic. Writes nothing."""
    from zhenping_cli import shadow_report
    from zhenping_cli.settings import load_settings
    from zhenping_consumer.shadow import shadow
    from zhenping_runtime.model_watch import tried_scorer

    settings = load_settings(context.obj)
    candidate, current = (
        tried_scorer(with_options(settings, model=path)) for path in (bundle, model)
    )
    comparison = shadow(settings, current, candidate, sample)
    if as_json:
        typer.echo(shadow_report.as_json(comparison))
    else:
        typer.echo("\n".join(shadow_report.lines(comparison, show)))
