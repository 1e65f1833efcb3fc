"""Column types that hold the same values on SQLite and on PostgreSQL."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo

from sqlalchemy import BigInteger, Dialect, Integer, Text, TypeDecorator
from sqlalchemy.types import TypeEngine

from zhenping_schemas import Aspect
from zhenping_schemas.complaints import ASPECTS

ASPECT_BIT = {aspect: 1 << place for place, aspect in enumerate(ASPECTS)}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)

# SQLite makes a key the row's own number only if its type is spelt INTEGER.
Number = BigInteger().with_variant(Integer(), "sqlite")


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and neither takes half a surrogate pair."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def milliseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MILLISECOND


def time_of(milliseconds: int) -> datetime:
    return _EPOCH + milliseconds * _MILLISECOND


def day_start(day: int, zone: tzinfo) -> int:
    """The first millisecond of a day that is given as its ordinal."""
    day = min(day, date.max.toordinal())
    return milliseconds(datetime.fromordinal(day).replace(tzinfo=zone))


def aspect_bits(aspects: Iterable[Aspect]) -> int:
    return sum({ASPECT_BIT[aspect] for aspect in aspects})


def aspects_in(bits: int) -> list[Aspect]:
    return [aspect for aspect, bit in ASPECT_BIT.items() if bits & bit]


class Plain(TypeDecorator[str]):
    """Any string, ordered by its bytes whatever the server's locale."""

    impl = Text
    python_type = str
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[str]:
        return Text(collation="C") if dialect.name == "postgresql" else Text()

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class Time(TypeDecorator[datetime]):
    """A moment, as milliseconds since 1970."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else milliseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else time_of(value)
