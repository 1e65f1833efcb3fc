"""The figures of a set of reviews."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field

from zhenping_schemas.complaints import ASPECTS

COMPLAINING = ("complaint", "urgent")
SUMS = (
    *("reviews", "rated", "stars", "deserved_stars", "positive", "neutral", "negative"),
    *("remarks", "complaining", "urgent", "fake_positives"),
)
STAR_SUMS = tuple(f"{column}_{n}" for column in ("rating", "deserved") for n in range(1, 6))
ASPECT_SUMS = tuple(f"{column}_{name}" for column in ("praised", "faulted") for name in ASPECTS)
ALL_SUMS = *SUMS, *STAR_SUMS, *ASPECT_SUMS


class Counts(BaseModel):
    reviews: Annotated[int, Field(description="Includes those with no text to read.")]
    positive: int
    neutral: int
    negative: int
    unread: Annotated[int, Field(description="Those with no text to read, and so no sentiment.")]
    remarks: int
    complaining: Annotated[int, Field(description="Those whose level is complaint or urgent.")]
    urgent: int
    fake_positives: int
    rated: Annotated[int, Field(description="Those with stars.")]
    stars_given: Annotated[float | None, Field(description="The mean over all that have stars.")]
    stars_deserved: Annotated[
        float | None,
        Field(description="The mean that their texts deserve. One with no text keeps its stars."),
    ]


def counts_of(sums: Mapping[Any, Any]) -> dict[str, Any]:
    """The fields of `Counts`, from the sums of that name."""
    total = {name: sums.get(name, 0) for name in SUMS}
    stars, deserved = total.pop("stars"), total.pop("deserved_stars")
    return total | {
        "unread": total["reviews"] - total["positive"] - total["neutral"] - total["negative"],
        "stars_given": mean_stars(stars, total["rated"]),
        "stars_deserved": mean_stars(deserved, total["rated"]),
    }


def mean_stars(stars: int, rated: int) -> float | None:
    return round(stars / rated, 2) if rated else None
