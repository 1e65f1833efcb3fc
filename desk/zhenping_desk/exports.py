"""The queue as a spreadsheet, and staff's decisions as labelled reviews."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from itertools import chain

import orjson
from fastapi.responses import StreamingResponse

from zhenping_alerts.queue import Ticket
from zhenping_files.spreadsheet import csv_header, csv_rows

LABELS = {"resolved": "negative", "dismissed": "positive"}
_COLUMNS = (
    *("review_id", "raised_at", "status", "overdue", "assignee", "severity", "product_id"),
    *("order_id", "rating", "aspects", "evidence", "text", "follow_up", "p_negative", "note"),
)


def queue_csv(pages: Iterable[list[Ticket]], zone: tzinfo) -> StreamingResponse:
    rows = (csv_rows(_cells(ticket, zone) for ticket in page) for page in pages)
    return _download("alerts.csv", "text/csv", rows, csv_header(_COLUMNS))


def labelled_reviews(pages: Iterable[list[Ticket]]) -> StreamingResponse:
    lines = (b"".join(map(_labelled, page)) for page in pages)
    return _download("decisions.jsonl", "application/x-ndjson", lines)


def _download(name: str, kind: str, parts: Iterator[bytes], head: bytes = b"") -> StreamingResponse:
    # The first part is fetched now, while a failure can still become an error and not a short file.
    return StreamingResponse(
        chain([head + next(parts)], parts),
        media_type=kind,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _cells(ticket: Ticket, zone: tzinfo) -> list[object]:
    cells = (vars(ticket.alert) if ticket.alert else {}) | vars(ticket)
    cells |= {
        "raised_at": f"{ticket.raised_at.astimezone(zone):%Y-%m-%d %H:%M:%S}",
        "aspects": " ".join(ticket.aspects),
        "evidence": " / ".join(cells.get("evidence", ())),
        "note": " / ".join(action.note for action in ticket.history if action.note),
    }
    return list(map(cells.get, _COLUMNS))


def _labelled(ticket: Ticket) -> bytes:
    if not ticket.alert or ticket.status not in LABELS:
        return b""  # It changed between the index and the read.
    review = {
        "review_id": ticket.review_id,
        # Staff judged both together, and the complaint is often in the follow-up alone.
        "text": "\n".join(filter(None, (ticket.alert.text, ticket.alert.follow_up))),
        "sentiment": LABELS[ticket.status],
        "rating": ticket.rating,
        "product_id": ticket.product_id,
    }
    return orjson.dumps(review, option=orjson.OPT_APPEND_NEWLINE)
