"""A verdict's fields as the typed columns of a table."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

import narwhals.stable.v2 as nw
from narwhals.dtypes import DType

from zhenping.rules import Record
from zhenping_schemas import Opinion, Verdict

_TEXT, _TIMES = nw.String(), ("created_at", "updated_at")
_OPINION: dict[str, DType] = dict.fromkeys(Opinion.model_fields, _TEXT)
# Stated, since a batch with no opinion or no alert could not show them.
COLUMN_TYPES: dict[str, DType] = {
    **{name: _TEXT for name in Verdict.model_fields if name != "extra"},
    **dict.fromkeys(("schema_version", "rating"), nw.Int64()),
    **dict.fromkeys(("p_negative", "p_complaint"), nw.Float64()),
    **dict.fromkeys(("flags", "topics"), nw.List(_TEXT)),
    **dict.fromkeys(_TIMES, nw.Datetime("us", "UTC")),
    "opinions": nw.List(nw.Struct(_OPINION | {"span": nw.List(nw.Int64())})),
}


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
    return [time and time.astimezone(UTC) for time in values] if name in _TIMES else values


def arrow_types() -> dict[str, Any]:
    """Needs pyarrow."""
    return {field.name: field.type for field in nw.Schema(COLUMN_TYPES).to_arrow()}
