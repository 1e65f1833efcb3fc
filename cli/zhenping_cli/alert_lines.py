"""Alerts and their events as a terminal or a pipe gets them."""

from datetime import datetime

import orjson
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from zhenping_alerts import Event
from zhenping_cli.terminal import whole_text
from zhenping_files.inert import inert_json, inert_text
from zhenping_schemas import Alert

SHOWN_CHARACTERS = 200


def print_json(alert: Alert) -> None:
    print(inert_json(alert.model_dump_json()))


def print_table(alerts: list[Alert], total: int) -> None:
    console = Console()
    if not alerts:
        console.print("No alerts.")
        return
    names = "Raised", "Review", "Product", "Stars", "Text"
    table = Table(*(Column(name, overflow="fold") for name in names), box=None, pad_edge=False)
    for alert in alerts:
        table.add_row(*_cells(alert))
    console.print(table)
    if total > len(alerts):
        console.print(
            f"The newest {len(alerts):,} of {total:,}. --limit N shows more.", style="dim"
        )


def print_event(event: Event, as_json: bool) -> None:
    if as_json:
        # An alert's own fields are at the top, as in `alerts list --json`.
        body = event.alert.model_dump(mode="json") if event.alert else {"withdrawn": event.reason}
        ids = {"review_id": event.review_id} | ({"shop_id": event.shop_id} if event.shop_id else {})
        line = orjson.dumps({"event": event.kind} | ids | body)
        print(inert_json(line.decode()), flush=True)
        return
    if event.alert:
        time, *cells = _cells(event.alert)
    else:
        time = _time(datetime.now())
        cells = [Text(inert_text(event.review_id)), Text(f"the review was {event.reason}")]
    kind = Text(event.kind.ljust(9), "red" if event.alert else "green")
    Console().print(Text("  ").join([time, kind, *cells]), soft_wrap=True)


def _cells(alert: Alert) -> list[Text]:
    whole = whole_text(alert)
    if len(whole) > SHOWN_CHARACTERS and alert.evidence:
        whole = "…".join(["", *alert.evidence, ""])
    text = Text(inert_text(whole[:SHOWN_CHARACTERS]) + "…" * (len(whole) > SHOWN_CHARACTERS))
    if alert.evidence:
        text.highlight_words(map(inert_text, alert.evidence), "bold red")
    ids = (Text(inert_text(each or "-")) for each in (alert.review_id, alert.product_id))
    return [_time(alert.raised_at), *ids, Text("★" * (alert.rating or 0), "yellow"), text]


def _time(time: datetime) -> Text:
    return Text(f"{time.astimezone():%m-%d %H:%M:%S}", "dim")
