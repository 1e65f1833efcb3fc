"""A verdict's fields as the typed columns of a table."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

from zhenping.rules import Record
from zhenping_schemas import Verdict

VERDICT_COLUMNS = tuple(name for name in Verdict.model_fields if name != "extra")
TIMES = ("created_at", "updated_at")


def verdict_column(verdicts: Sequence[Record], name: str) -> list[Any]:
    """With one shape in every row: times in UTC, and each opinion with all of its keys."""
    values = [verdict[name] for verdict in verdicts]
    if name == "opinions":
        return [
            [
                {**each, "span": list(each["span"]), "source": each.get("source", "text")}
                for each in own
            ]
            for own in values
        ]
    return [time and time.astimezone(UTC) for time in values] if name in TIMES else values


def arrow_types() -> dict[str, Any]:
    """Stated, since a batch with no opinion or no alert could not show them. Needs pyarrow."""
    import pyarrow as arrow

    text, whole = arrow.string(), arrow.int64()
    opinion = dict.fromkeys(
        ("aspect", "sentiment", "words", "span", "source", "topic", "theme"), text
    )
    return dict.fromkeys(VERDICT_COLUMNS, text) | {
        **dict.fromkeys(("schema_version", "rating"), whole),
        **dict.fromkeys(("p_negative", "p_complaint"), arrow.float64()),
        **dict.fromkeys(("flags", "topics"), arrow.list_(text)),
        **dict.fromkeys(TIMES, arrow.timestamp("us", "UTC")),
        "opinions": arrow.list_(arrow.struct(opinion | {"span": arrow.list_(whole)})),
    }
