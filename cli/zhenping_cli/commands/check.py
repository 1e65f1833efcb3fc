"""`zhenping check`."""

import typer

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


def check(context: typer.Context) -> None:
    """Try the settings on Kafka, Redis and the model. Changes nothing."""
    from zhenping_cli.settings import load_settings
    from zhenping_consumer import check as checks
    from zhenping_files.inert import inert_text

    failed = False
    for subject, status, message in checks.check(load_settings(context.obj)):
        label = typer.style(f"{status:<8}", _COLOURS[status])
        typer.echo(f"{label}{subject}: {inert_text(message)}")
        failed |= status == "failed"
    raise typer.Exit(int(failed))
