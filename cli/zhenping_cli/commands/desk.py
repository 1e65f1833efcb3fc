"""`zhenping desk`."""

from typing import Annotated

import typer

from zhenping_cli.commands.options import with_options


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
    """Serve the alert queue, reviews, trends and the HTTP API."""
    from zhenping_cli.settings import load_settings
    from zhenping_desk.server import serve

    settings = load_settings(context.obj)
    serve(with_options(settings, desk_listen_host=host, desk_listen_port=port), kafka)
