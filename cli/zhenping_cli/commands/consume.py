"""`zhenping consume`."""

import gc
from typing import Annotated

import typer


def consume(
    context: typer.Context,
    until_idle: Annotated[
        bool,
        typer.Option(
            "--until-idle", help="Exit once the whole topic is scored and its alerts are in Redis."
        ),
    ] = False,
) -> None:
    """Score a Kafka topic, and keep the alerts in Redis."""
    gc.disable()  # The imports make no garbage.
    from zhenping_cli.settings import load_settings
    from zhenping_consumer.memory import tune_memory
    from zhenping_consumer.service import serve

    settings = load_settings(context.obj)
    tune_memory()
    gc.enable()
    raise typer.Exit(serve(settings, until_idle=until_idle))
