"""Times as shops write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from numbers import Real
from typing import Literal, get_args

from zhenping_schemas.values import is_blank

BEIJING = timezone(timedelta(hours=8))
# Outside these, a value is a program's zero or a number that is no time.
YEARS = range(1990, 2200)
_LATEST_SECOND = datetime(YEARS.stop, 1, 1, tzinfo=UTC).timestamp()

DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_CLOCK = (
    r"(?:[ ,t_-]*(?:at |(?:星期|周). ?)?(?P<before>[上下中]午|晚上|凌晨|早上)? ?"
    r"(?P<hour>\d\d?)[:：时点](?P<minute>\d\d?)分?(?:[:：]?(?P<second>\d\d?)(?:\.\d+)?秒?)?"
    r"\s?(?P<after>[ap]m|[上下]午)? ?(?P<zone>(?:z|utc|gmt)?[+-]\d\d?(?::?\d\d)?|z\b|utc|gmt)?)?"
)
# Words may stand around a time, as in 发表于 2026-05-01.
_WRITTEN = [
    re.compile(rf"(?<![\da-z]){form}(?!\d)")
    for form in (
        rf"(?P<year>\d{{4}}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY} ?[日号]?{_CLOCK}",
        rf"(?P<numbers>\d\d?[-/.]\d\d?[-/.](?:\d\d)?\d\d){_CLOCK}",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}}){_CLOCK}",
        rf"{_DAY}[ -]{_MONTH}[ ,-]+(?P<year>\d{{4}}){_CLOCK}",
        rf"{_MONTH} +{_DAY}{_CLOCK} ?(?:cst )?(?P<year>\d{{4}})",
    )
]
_PACKED = re.compile(r"(20\d\d)([01]\d)([0-3]\d)(?:([0-2]\d)([0-5]\d)([0-5]\d)?)?")
# .NET writes /Date(1777600000000+0800)/, where the number is in UTC whatever follows it.
_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:e\+?\d+)?)|/date\((\d+)(?:[+-]\d{4})?\)/")
# MySQL stores zeros in place of a missing time.
_ZEROS = re.compile(r"[-0:. tz]+")


def read_time(
    value: object, zone: tzinfo = BEIJING, order: DateOrder | None = None
) -> datetime | None:
    """Reads ISO 8601, Unix times in any unit, and written forms, always giving a zone.

    Raises ValueError, also for a date like 01/02/2026 when no `order` says which day it is.
    """
    time = value if isinstance(value, datetime) else _time(value, order)
    if time is None:
        return None
    if time.year not in YEARS:
        raise ValueError("not a time at which a review was written")
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _time(value: object, order: DateOrder | None) -> datetime | None:
    if isinstance(value, str) and value[4:5] == "-" == value[7:8]:
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            pass
    if is_blank(value):
        return None
    if isinstance(value, bool) or not isinstance(value, str | Real | Decimal | date):
        raise ValueError("not a time")
    text = str(value).strip().lower()[:100]
    if _ZEROS.fullmatch(text):
        return None
    if match := _PACKED.fullmatch(text.removesuffix(".0")):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
        return datetime(year, month, day, hour, minute, second)
    if match := _NUMBER.fullmatch(text):
        return _unix_time(float(match[1] or match[2]))
    for form in _WRITTEN:
        if match := form.search(text):
            return _written_time(match.groupdict(""), order)
    raise ValueError("not a time")


def _unix_time(number: float) -> datetime:
    for unit in (1, 1e3, 1e6, 1e9):
        if number / unit < _LATEST_SECOND:
            return datetime.fromtimestamp(number / unit, UTC)
    raise ValueError("not a time")


def _written_time(parts: dict[str, str], order: DateOrder | None) -> datetime:
    if "numbers" in parts:
        day = _numbered_day(parts["numbers"], order)
    else:
        month = _MONTHS.index(parts["month"]) + 1 if parts["month"].isalpha() else parts["month"]
        day = date(int(parts["year"]), int(month), int(parts["day"]))
    hour, minute, second = (int(parts[part] or 0) for part in ("hour", "minute", "second"))
    if (half := parts["before"] or parts["after"]) and half != "中午":
        hour = hour % 12 + 12 * (half in ("下午", "晚上", "pm"))
    elif half and hour < 11:
        hour += 12
    zone = None
    if match := re.search(r"([+-])(\d\d?):?(\d\d)?$", parts["zone"]):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        zone = timezone(offset if match[1] == "+" else -offset)
    elif parts["zone"]:
        zone = UTC
    return datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=zone)


def _numbered_day(text: str, order: DateOrder | None) -> date:
    """The day that three numbers name, where none but the last has four digits."""
    days = set()
    for each in [order] if order else DATE_ORDERS:
        year, month, day = (int(re.split(r"\D", text)[each.index(part)]) for part in "ymd")
        if year < 100 and 2000 + year > date.today().year:
            continue
        with suppress(ValueError):
            days.add(date(year + 2000 * (year < 100), month, day))
    if len(days) != 1:
        raise ValueError("it could be either of two days" if days else "not a day")
    return days.pop()
