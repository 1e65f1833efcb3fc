"""What a column's cells say of it."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

from zhenping_files.cells import read_cell_time
from zhenping_files.links import LINK
from zhenping_schemas.times import BEIJING, DATE_ORDERS, DateOrder
from zhenping_schemas.values import read_score

_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?|true|false|是|否|有", re.IGNORECASE)
_CODE = re.compile(r"[=\"'`]*[0-9A-Za-z][-\w.:+/=]*\"?", re.ASCII)
_PUNCTUATED = re.compile(r"[\u4e00-\u9fff] ?[，。！？～…,!?~]|[a-z][,.!?] [A-Za-z]")
_LONG = re.compile(r"[\u4e00-\u9fff ]{7}|(?:[A-Za-z]+ ){4}")
_NUMBERED_DAY = re.compile(r"(?<![\d/.-])\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}(?!\d)")
_LONGEST_TIME = 40


def share(cells: Sequence[Any], holds: Callable[[Any], object]) -> float:
    return sum(bool(holds(cell)) for cell in cells) / len(cells) if cells else 0


def is_number(cell: Any) -> bool:
    return bool(_NUMBER.fullmatch(str(cell).strip()))


def is_code(cell: Any) -> bool:
    return bool(_CODE.fullmatch(str(cell).strip())) and not LINK.match(str(cell))


def is_sentence(cell: Any) -> bool:
    return isinstance(cell, str) and cell[:2] not in ("['", '["') and bool(_PUNCTUATED.search(cell))


def is_long(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_LONG.search(cell))


def is_words(cell: Any) -> bool:
    """Whether a buyer could have written this as a review."""
    return not (is_number(cell) or LINK.match(str(cell)) or is_time(cell))


def is_time(cell: Any) -> bool:
    return len(str(cell)) <= _LONGEST_TIME and any(day(cell, order) for order in DATE_ORDERS)


def is_written_time(cell: Any) -> bool:
    """A bare number could as well be an id."""
    return not is_number(cell) and is_time(cell)


def day(cell: Any, order: DateOrder | None = None) -> object:
    with suppress(ValueError, OverflowError):
        if time := read_cell_time(cell, BEIJING, order):
            return time.astimezone(BEIJING).date()
    return None


def score(cell: Any) -> tuple[float, int | None] | None:
    with suppress(ValueError, OverflowError):
        return read_score(cell)
    return None


def is_drawn_score(cell: Any) -> bool:
    """As 5星 or star5 is. A bare number could be anything."""
    return not is_number(cell) and score(cell) is not None


def bare_scores(cells: Iterable[Any]) -> list[float]:
    """The numbers that do not say what they are out of."""
    return [found[0] for found in map(score, cells) if found and found[1] is None]


def scales(numbers: Collection[float]) -> list[int]:
    """What these scores may be out of: one scale, two if they cannot tell, or none."""
    above = [number for number in numbers if number > 5]
    # Out of five, 5 is the commonest score, and a few above it are strays.
    if len(above) <= max(sum(number == 5 for number in numbers), len(numbers) / 10):
        are_chances = max(numbers, default=5) <= 1 and min(numbers) < 1
        return [] if are_chances else [5]
    if set(numbers) == {10}:
        return [10, 50]
    fits: dict[int, Callable[[float], bool]] = {
        10: lambda number: number <= 10,
        50: lambda number: number <= 50 and number % 5 == 0,
        100: lambda number: 10 <= number <= 100,
    }
    shares = {scale: share(list(numbers), holds) for scale, holds in fits.items()}
    # Whatever fits 50 fits 100 too, so a few strays must not tip it.
    shares[100] -= 0.05
    best = max(shares, key=shares.__getitem__)
    return [best] if shares[best] >= 0.7 else []


def date_orders(cell: Any) -> set[DateOrder]:
    """The orders in which a date like 01/02/2026 is a day. Empty for any other cell."""
    if not (isinstance(cell, str) and _NUMBERED_DAY.search(cell)):
        return set()
    return {order for order in DATE_ORDERS if day(cell, order)}
