"""The input event: one buyer's review."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Annotated, Any, Final, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import CoreSchema, core_schema

from zhenping_schemas import times, values
from zhenping_schemas.values import MAX_ID_CHARACTERS as MAX_ID_CHARACTERS
from zhenping_schemas.values import MAX_TEXT_CHARACTERS as MAX_TEXT_CHARACTERS

FieldName = Literal[
    "review_id",
    "text",
    "product_id",
    "order_id",
    "rating",
    "follow_up",
    "created_at",
    "shop_id",
    "product_name",
    "variant",
    "updated_at",
]
FIELD_NAMES: tuple[FieldName, ...] = get_args(FieldName)

UNREADABLE: Final = object()
"""Give this for an optional field that you could not read, and the review counts it."""

Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID_CHARACTERS)]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)]
Rating = Annotated[int, Field(ge=1, le=5)]

_CLEAN_ID = core_schema.str_schema(
    strict=True, max_length=MAX_ID_CHARACTERS, pattern=r"^[0-9A-Za-z][0-9A-Za-z_:-]*$"
)
_CLEAN_NAME = core_schema.str_schema(
    strict=True, min_length=5, max_length=values.MAX_NAME_CHARACTERS, strip_whitespace=True
)


def _required(clean: CoreSchema, read: Callable[[Any], Any], problem: str) -> GetPydanticSchema:
    schema = core_schema.union_schema(
        [clean, core_schema.no_info_plain_validator_function(read)],
        mode="left_to_right",
        custom_error_type="invalid",
        custom_error_message=problem,
        serialization=core_schema.simple_ser_schema("str"),
    )
    return GetPydanticSchema(lambda *_: schema)


def _optional(clean: CoreSchema, read: Callable[[Any, Any], Any]) -> GetPydanticSchema:
    """A value that is already clean is checked without a call into Python."""

    def lenient(value: object, info: core_schema.ValidationInfo) -> object:
        try:
            return read(value, info.context)
        except (ValueError, OverflowError):
            return UNREADABLE

    fallback = core_schema.with_info_plain_validator_function(lenient)
    either = core_schema.union_schema([clean, fallback], mode="left_to_right")
    return GetPydanticSchema(lambda *_: core_schema.nullable_schema(either))


def _takes(kinds: Any) -> WithJsonSchema:
    return WithJsonSchema(TypeAdapter(kinds).json_schema())


def _review_id(value: object) -> str:
    # A string is the shop's own key: none stands for a missing id, and none is changed.
    if isinstance(value, str) or not (found := values.read_id(value)):
        raise ValueError
    return found


def _with_zone(time: datetime, info: core_schema.ValidationInfo) -> datetime:
    if time.year not in times.YEARS:
        raise ValueError
    if time.tzinfo is not None:
        return time
    # Several times quicker than replace().
    return datetime.combine(time, time.time(), (info.context or {}).get("time_zone", times.BEIJING))


def _time(value: object, context: Mapping[str, Any] | None) -> datetime | None:
    if context is None:
        return times.read_time(value)
    return times.read_time(
        value, context.get("time_zone", times.BEIJING), context.get("date_order")
    )


_OptionalId = Annotated[
    str | None,
    _optional(_CLEAN_ID, lambda value, _: values.read_id(value)),
    _takes(str | float | None),
]
_Name = Annotated[
    str | None, _optional(_CLEAN_NAME, lambda value, _: values.read_name(value)), _takes(str | None)
]
_Time = Annotated[
    datetime | None,
    _optional(
        core_schema.with_info_after_validator_function(_with_zone, core_schema.datetime_schema()),
        _time,
    ),
    _takes(str | float | None),
]


class Review(BaseModel):
    """A buyer's review. Unknown fields are ignored, and unreadable optional ones left empty."""

    # Texts rarely repeat, so caching them only costs time.
    model_config = ConfigDict(hide_input_in_errors=True, cache_strings="keys")

    review_id: Annotated[
        str,
        _required(
            core_schema.str_schema(min_length=1, max_length=MAX_ID_CHARACTERS),
            _review_id,
            f"should be a whole number, or a string of 1 to {MAX_ID_CHARACTERS} characters",
        ),
        _takes(Id | int),
    ]
    text: Annotated[
        str,
        _required(
            core_schema.str_schema(max_length=MAX_TEXT_CHARACTERS),
            values.read_text,
            f"should be a string of at most {MAX_TEXT_CHARACTERS} characters",
        ),
        _takes(Text | None),
        Field(description="What the buyer wrote. Null counts as empty."),
    ]
    product_id: _OptionalId = None
    order_id: _OptionalId = None
    rating: Annotated[
        int | None,
        _optional(
            core_schema.int_schema(strict=True, ge=1, le=5),
            lambda value, _: values.read_stars(value),
        ),
        _takes(float | str | None),
        Field(description='Stars from 1 to 5, as 5, 4.5 or "5星". 0 is none.'),
    ] = None
    follow_up: Annotated[
        str | None,
        _optional(
            core_schema.str_schema(strict=True, min_length=20, max_length=MAX_TEXT_CHARACTERS),
            lambda value, _: values.read_follow_up(value),
        ),
        _takes(Text | None),
        Field(description="What the buyer added later (追评)."),
    ] = None
    created_at: Annotated[
        _Time, Field(description="A time without a zone is read in the configured one, Beijing's.")
    ] = None
    shop_id: Annotated[_OptionalId, Field(description="Review ids count within a shop.")] = None
    product_name: _Name = None
    variant: Annotated[_Name, Field(description="The colour, size or model bought.")] = None
    updated_at: Annotated[
        _Time, Field(description="Of two versions of a review, the later one counts.")
    ] = None
    unreadable: SkipJsonSchema[
        Annotated[tuple[FieldName, ...], BeforeValidator(lambda _: ()), Field(exclude=True)]
    ] = ()
    """The optional fields that held something and were left empty. No input can set it."""

    @model_validator(mode="after")
    def _empty_the_unreadable(self) -> Self:
        fields = self.__dict__
        if UNREADABLE in fields.values():
            lost = tuple(name for name in FIELD_NAMES if fields[name] is UNREADABLE)
            fields.update(dict.fromkeys(lost), unreadable=lost)
        return self


def describe_problems(error: ValidationError, names: Mapping[str, str]) -> str:
    """What is wrong with a review, in the user's own field names and without its values."""
    return "; ".join(
        f"{names.get(str(problem['loc'][0]), problem['loc'][0])}: {problem['msg']}"
        for problem in error.errors(include_input=False)
    )
