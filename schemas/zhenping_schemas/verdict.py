"""The output event: what the model made of one review."""

from datetime import datetime
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, Field

from zhenping_schemas.complaints import AlertReason, Aspect, Level, Topic

SCHEMA_VERSION: Final = 1

Sentiment = Literal["positive", "neutral", "negative"]
Flag = Literal[
    "fake_positive",
    "fake_negative",
    "deep_positive",
    "deep_negative",
    "no_text",
    "unreadable",
    "deleted",
]


class Opinion(BaseModel):
    """Words of a review that praise or fault one aspect."""

    aspect: Aspect
    sentiment: Sentiment
    words: str
    span: Annotated[
        tuple[int, int],
        Field(description="Start and end (exclusive) in Unicode code points of the original."),
    ]
    source: Annotated[
        Literal["text", "follow_up"],
        Field(
            description="The field that the span points into. Left out when it is the text.",
            exclude_if=lambda source: source == "text",
        ),
    ] = "text"
    topic: Topic | None = None
    theme: Annotated[str | None, Field(description="The thing in a shop's words, as 续航.")] = None


class Verdict(BaseModel):
    """The reading of one version of one review."""

    schema_version: Literal[1] = SCHEMA_VERSION
    review_id: str
    product_id: str | None
    rating: int | None
    sentiment: Annotated[
        Sentiment | None, Field(description="Null when there is nothing that the model can read.")
    ]
    p_negative: Annotated[float | None, Field(ge=0, le=1)]
    flags: list[Flag]
    category: Annotated[str | None, Field(description="Null when the model is unsure.")]
    model: Annotated[str, Field(description="The name of the bundle that gave this verdict.")]
    created_at: datetime | None
    opinions: list[Opinion]
    # Verdicts that release 0.1 wrote lack the rest, but for the text of a deep_ review.
    level: Annotated[
        Level | None, Field(description="Whatever the stars. Null when `sentiment` is.")
    ] = None
    p_complaint: Annotated[
        float | None,
        Field(ge=0, le=1, description="The chance that the level is complaint or urgent."),
    ] = None
    topics: Annotated[list[Topic], Field(description="The worst first.")] = []
    alert: Annotated[
        AlertReason | None, Field(description="Why it raises an alert. Null if it raises none.")
    ] = None
    text: str | None = None
    follow_up: str | None = None
    order_id: str | None = None
    shop_id: str | None = None
    product_name: str | None = None
    variant: str | None = None
    updated_at: datetime | None = None
    extra: Annotated[
        dict[str, Any] | None,
        Field(
            description="The input fields that ZHENPING_PASS_THROUGH names, under their paths.",
            exclude_if=lambda extra: extra is None,
        ),
    ] = None
