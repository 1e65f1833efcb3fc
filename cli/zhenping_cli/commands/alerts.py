"""`zhenping alerts`: reads the alerts in Redis."""

from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zhenping_alerts import AlertClient

app = typer.Typer(help="Read the alerts in Redis.", no_args_is_help=True)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Product = Annotated[str | None, typer.Option(metavar="ID", help="Only this product's alerts.")]


@app.command("list")
def list_alerts(
    context: typer.Context,
    as_json: AsJson = False,
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="At most N. Without it: 20, or all with --json."),
    ] = None,
    product: Product = None,
) -> None:
    """List alerts, newest first."""
    from zhenping_cli import alert_lines

    with _client(context) as client:
        limit = limit or (None if as_json else 20)
        alerts = islice(client.scan(product_id=product, page_size=min(limit or 500, 500)), limit)
        if as_json:
            for alert in alerts:
                alert_lines.print_json(alert)
        else:
            alert_lines.print_table(list(alerts), client.count(product))


@app.command()
def watch(context: typer.Context, as_json: AsJson = False) -> None:
    """Print new alerts and withdrawals as they come, until Ctrl-C."""
    from zhenping_cli import alert_lines

    with _client(context) as client, suppress(KeyboardInterrupt):
        events = client.watch()
        typer.echo("Watching for alerts. Ctrl-C stops.", err=True)
        for event in events:
            alert_lines.print_event(event, as_json)


def _client(context: typer.Context) -> "AlertClient":
    from zhenping_alerts import AlertClient
    from zhenping_cli.settings import load_settings

    return AlertClient(load_settings(context.obj))
