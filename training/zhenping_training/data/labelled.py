"""A review with what is known about it, as training and evaluation take it."""

import hashlib
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from zhenping_schemas import Aspect, Level, Sentiment, Topic
from zhenping_schemas.complaints import ASPECT_OF
from zhenping_schemas.errors import ZhenpingError

_BY_STARS: dict[int, Sentiment] = {
    1: "negative",
    2: "negative",
    3: "neutral",
    4: "positive",
    5: "positive",
}
# A target further than this from its opinion is in another clause, and stays out of the span.
_NEAR_CHARACTERS = 6


class TrainingError(ZhenpingError):
    """The data or the options cannot give a model or a figure."""


class LabelledOpinion(BaseModel):
    """Its place is a `span`, as in a verdict, or a `target` and an `opinion`."""

    aspect: Aspect | None = None
    topic: Topic | None = None
    sentiment: Sentiment
    span: tuple[int, int] | None = None
    target: tuple[int, int] | None = None
    opinion: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _span_from_parts(self) -> Self:
        self.aspect = ASPECT_OF[self.topic] if self.topic else self.aspect
        self.span = self.span or self.opinion or self.target
        if self.target and self.opinion:
            first, second = sorted([self.target, self.opinion])
            if second[0] - first[1] <= _NEAR_CHARACTERS:
                self.span = (first[0], max(first[1], second[1]))
        return self


class LabelledReview(BaseModel):
    """Without a sentiment, the stars stand for one."""

    text: str
    sentiment: Sentiment | None = None
    rating: int | None = None
    category: str | None = None
    level: Level | None = None
    topics: list[Topic] | None = None
    # The words of its worst problem.
    quote: str | None = None
    # All of its opinions, or, where praise was not labelled, all of its negative ones.
    opinions: list[LabelledOpinion] | None = None
    problems: list[LabelledOpinion] | None = None
    # How much its level counts in training.
    weight: Annotated[float, Field(gt=0, le=100)] | None = None

    @model_validator(mode="after")
    def _sentiment_from_stars(self) -> Self:
        self.sentiment = self.sentiment or _BY_STARS.get(self.rating or 0)
        return self

    @property
    def complains(self) -> bool:
        """By its level, or else by its sentiment."""
        return self.level in ("complaint", "urgent") if self.level else self.sentiment == "negative"

    @property
    def is_polar(self) -> bool:
        return self.sentiment in ("positive", "negative")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
