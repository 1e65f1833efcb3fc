"""The names of the topics."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

from zhenping_runtime.settings import variable

Topic = Annotated[str, StringConstraints(pattern=r"^[a-zA-Z0-9._-]{1,240}$")]


class TopicSettings(BaseModel):
    topic_input: Topic = "reviews"
    topic_scored: Topic = "reviews.scored"
    topic_alerts: Topic = "reviews.alerts"
    topic_dead: Topic = "reviews.dead"
    topic_cleared: Topic = Field(default_factory=lambda set_: f"{set_['topic_alerts']}.cleared")
    topic_partitions: Annotated[int, Field(ge=1, le=10_000)] = 6

    @model_validator(mode="after")
    def _topics_differ(self) -> Self:
        seen: dict[str, str] = {}
        for role in ("input", "scored", "alerts", "dead", "cleared"):
            name = variable(f"topic_{role}")
            if (other := seen.setdefault(getattr(self, f"topic_{role}"), name)) != name:
                raise ValueError(f"{other} and {name} must name different topics")
        return self
