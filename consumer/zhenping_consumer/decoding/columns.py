"""Which of a table's columns the settings use, and for what."""

from collections.abc import Iterable

from zhenping_consumer.decoding.settings import TIME_FIELDS, InputSettings
from zhenping_schemas.review import FIELD_NAMES, FieldName


def column_of(path: str) -> str:
    return path.partition(".")[0]


class Columns:
    def __init__(self, settings: InputSettings) -> None:
        def of(fields: Iterable[FieldName]) -> frozenset[str]:
            return frozenset(column_of(settings.path(field)) for field in fields)

        [self.id], [self.shop], [self.product] = (
            of(["review_id"]),
            of(["shop_id"]),
            of(["product_id"]),
        )
        [self.text], [self.rating] = of(["text"]), of(["rating"])
        self.times = of(TIME_FIELDS)
        self.filtered = frozenset(column_of(p) for p in settings.row_filter if p[0] != "@")
        self.used = of(FIELD_NAMES) | self.filtered | set(map(column_of, settings.pass_through))
        self.expected = of(["review_id", "text", *settings.fields]) | self.filtered
        """The table has these for certain. A field that is not mapped may have no column."""
        self.deciding = of(["review_id", "shop_id", "text", "follow_up", "rating"]) | self.filtered
        """Without these, a verdict could raise or withdraw an alert wrongly."""
        self.edited = (of(FIELD_NAMES) - of(["review_id", "shop_id", "updated_at"])) | self.filtered
        """An update of none of these, such as a like, leaves the review as it was."""
