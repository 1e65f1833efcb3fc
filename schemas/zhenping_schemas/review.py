"""The input event: one buyer's review."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    WrapValidator,
)

from zhenping_schemas.times import read_time

MAX_TEXT_CHARACTERS = 100_000
MAX_ID_CHARACTERS = 256

FieldName = Literal[
    "review_id", "text", "product_id", "order_id", "rating", "follow_up", "created_at"
]
FIELD_NAMES: tuple[FieldName, ...] = get_args(FieldName)


def _id_as_text(value: object) -> object:
    # Only whole numbers: a float has already lost the last digits of an 18-digit id.
    return str(value) if type(value) is int else value


def _optional_id(value: object) -> object:
    return None if value == "" else _id_as_text(value)


def _stars(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a rating is a number from 1 to 5, not true or false")
    return None if value == "" else value


Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID_CHARACTERS)]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)]
Rating = Annotated[int, Field(ge=1, le=5)]


class Review(BaseModel):
    """A buyer's review. Unknown fields are ignored."""

    # Texts rarely repeat, so caching them only costs time.
    model_config = ConfigDict(hide_input_in_errors=True, cache_strings="keys")

    review_id: Annotated[Id, BeforeValidator(_id_as_text, json_schema_input_type=Id | int)]
    text: Annotated[
        Text,
        BeforeValidator(lambda text: "" if text is None else text, Text | None),
        Field(description="What the buyer wrote. Null counts as empty."),
    ]
    product_id: Annotated[Id | None, BeforeValidator(_optional_id, str | int | None)] = None
    order_id: Annotated[Id | None, BeforeValidator(_optional_id, str | int | None)] = None
    rating: Annotated[
        Rating | None,
        BeforeValidator(_stars, Rating | str | None),
        Field(description='Stars from 1 to 5, as 5, 5.0 or "5".'),
    ] = None
    follow_up: Annotated[Text | None, Field(description="What the buyer added later (追评).")] = (
        None
    )
    created_at: Annotated[
        datetime | None,
        WrapValidator(read_time, str | float | None),
        Field(description="A time without a zone is read in the configured one, Beijing's."),
    ] = None
    shop_id: Annotated[Id | None, BeforeValidator(_optional_id, str | int | None)] = None
    product_name: str | None = None
    variant: str | None = None
    updated_at: Annotated[datetime | None, WrapValidator(read_time, str | float | None)] = None


def describe_problems(error: ValidationError, names: Mapping[str, str]) -> str:
    """What is wrong with a review, in the user's own field names and without its values."""
    return "; ".join(
        f"{names.get(str(problem['loc'][0]), problem['loc'][0])}: {problem['msg']}"
        for problem in error.errors(include_input=False)
    )
