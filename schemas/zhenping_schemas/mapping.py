"""The settings that say where a shop's rows keep a review's fields, in a file or a stream."""

from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, StringConstraints

from zhenping_schemas.review import FieldName, Rating
from zhenping_schemas.times import DateOrder

DottedPath = Annotated[str, StringConstraints(pattern=r"^[^.]+(\.[^.]+)*$")]


class MappingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    fields: dict[FieldName, DottedPath] = {}
    rating_map: dict[str, Rating | None] = {}
    pass_through: list[DottedPath] = []
    time_zone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    date_order: DateOrder | None = None

    def review_context(self) -> dict[str, Any]:
        """The `context` in which to validate a Review."""
        return {"time_zone": self.time_zone, "date_order": self.date_order}

    def path(self, field: FieldName) -> str:
        return self.fields.get(field, field)
