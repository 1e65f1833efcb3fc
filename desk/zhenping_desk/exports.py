"""The queue and the reviews as spreadsheets, and staff's decisions as labelled reviews."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, tzinfo
from itertools import chain
from typing import Any

import orjson
from fastapi.responses import StreamingResponse

from zhenping_desk.escapes import unescaped
from zhenping_desk.masking import shown_case
from zhenping_files.spreadsheet import csv_header, csv_rows
from zhenping_store import Case, Label
from zhenping_store.masking import masked

Responses = dict[int | str, dict[str, Any]]
CSV: Responses = {200: {"content": {"text/csv": {}}}}
JSON_LINES: Responses = {200: {"content": {"application/x-ndjson": {}}}}

_CASE_COLUMNS = (
    *("review_id", "raised_at", "status", "overdue", "assignee", "severity", "product_id"),
    *("order_id", "rating", "aspects", "evidence", "text", "follow_up", "p_negative", "note"),
    *("shop_id", "product_name", "created_at", "outcome", "buyer", "backlog"),
)
REVIEW_COLUMNS = (
    *("review_id", "shop_id", "product_id", "product_name", "variant", "order_id", "created_at"),
    *("rating", "text", "follow_up", "level", "sentiment", "topics", "themes"),
)


def queue_csv(pages: Iterable[list[Case]], zone: tzinfo) -> StreamingResponse:
    rows = (csv_rows(_case_cells(shown_case(case, None), zone) for case in page) for page in pages)
    return _download("alerts.csv", "text/csv", rows, csv_header(_CASE_COLUMNS))


def reviews_csv(pages: Iterable[list[dict[str, Any]]], zone: tzinfo) -> StreamingResponse:
    rows = (csv_rows(review_cells(verdict, zone) for verdict in page) for page in pages)
    return _download("reviews.csv", "text/csv", rows, csv_header(REVIEW_COLUMNS))


def labelled_reviews(pages: Iterable[list[Label]]) -> StreamingResponse:
    lines = (b"".join(map(_labelled, page)) for page in pages)
    return _download("decisions.jsonl", "application/x-ndjson", lines)


def review_cells(verdict: Mapping[str, Any], zone: tzinfo) -> list[object]:
    """Masked, and in the order of REVIEW_COLUMNS."""
    themes = (each.get("theme") for each in verdict["opinions"] if each["sentiment"] == "negative")
    written = verdict["created_at"]
    cells = {
        **verdict,
        **{name: masked(unescaped(verdict.get(name) or "")) for name in ("text", "follow_up")},
        "created_at": written and _local(datetime.fromisoformat(written), zone),
        "topics": " ".join(verdict.get("topics", ())),
        "themes": " ".join(dict.fromkeys(filter(None, themes))),
    }
    return list(map(cells.get, REVIEW_COLUMNS))


def _download(name: str, kind: str, parts: Iterator[bytes], head: bytes = b"") -> StreamingResponse:
    # The first part is fetched now, while a failure can still become an error and not a short file.
    return StreamingResponse(
        chain([head + next(parts)], parts),
        media_type=kind,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _local(time: datetime | None, zone: tzinfo) -> str | None:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M:%S}" if time else None


def _case_cells(case: Case, zone: tzinfo) -> list[object]:
    review = case.alert or case.verdict
    cells = (vars(review) if review else {}) | vars(case)
    cells |= {
        "raised_at": _local(case.raised_at, zone),
        "created_at": _local(cells.get("created_at"), zone),
        "aspects": " ".join(case.aspects),
        "evidence": " / ".join(cells.get("evidence", ())),
        "note": " / ".join(step.note for step in case.history if step.note and not step.undone),
    }
    return list(map(cells.get, _CASE_COLUMNS))


def _labelled(label: Label) -> bytes:
    review = label.model_dump(include={"review_id", "rating", "product_id", "level", "topics"})
    review |= {
        # Staff judged both together, and the complaint is often in the follow-up alone.
        "text": masked("\n".join(filter(None, (label.text, label.follow_up)))),
        "sentiment": "positive" if label.level == "none" else "negative",
    }
    return orjson.dumps(review, option=orjson.OPT_APPEND_NEWLINE)
