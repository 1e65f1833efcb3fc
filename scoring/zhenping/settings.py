"""The settings that decide verdicts and alerts, wherever reviews are scored."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from zhenping_schemas import AlertReason

ALERT_ON: tuple[AlertReason, ...] = ("urgent", "fake_positive", "unrated")


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


class ScoringSettings(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    model: Path | None = None
    themes: Path | None = None
    alert_threshold: Annotated[float, Field(gt=0, le=1)] | None = None
    alert_on: Annotated[tuple[AlertReason, ...], BeforeValidator(_listed)] = ALERT_ON
