"""The events of the alerts topic: a complaint to act on, and its withdrawal."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field

from zhenping_schemas.complaints import AlertReason, Aspect
from zhenping_schemas.verdict import SCHEMA_VERSION, Verdict


class Alert(Verdict):
    """A verdict that staff should act on, with what they need for that."""

    text: str
    reason: AlertReason = "fake_positive"
    evidence: Annotated[list[str], Field(description="The words that complain, as written.")]
    aspects: Annotated[list[Aspect], Field(description="What the evidence complains about.")]
    raised_at: AwareDatetime = Field(
        default_factory=lambda: datetime.now(UTC),
        description="When this version of the review was scored. Retention counts from here.",
    )


class Withdrawal(BaseModel):
    """Ends the alert of the same review. Only a withdrawal has the field `withdrawn`."""

    schema_version: Literal[1] = SCHEMA_VERSION
    review_id: str
    shop_id: str | None = None
    updated_at: Annotated[
        datetime | None, Field(description="Of the version that ends the alert.")
    ] = None
    withdrawn: Annotated[
        Literal["deleted", "edited"],
        Field(description="The review was deleted, or its new version raises no alert."),
    ]
    withdrawn_at: AwareDatetime
