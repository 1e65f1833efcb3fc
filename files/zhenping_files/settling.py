"""Settles, for a whole column, what its scores are out of and whether its day comes first."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO

from zhenping_files import column_cells as cells
from zhenping_files.layout import Layout
from zhenping_files.rows import Fields, RawRow, UnclearColumns
from zhenping_schemas.paths import getter
from zhenping_schemas.times import DATE_ORDERS, DateOrder

_ROWS_AT_ONCE = 1000


class _Scale:
    def __init__(self, name: str) -> None:
        self.name, self._get = name, getter(name)
        self._numbers: set[float] = set()
        self.scales = [5]

    def see(self, rows: Sequence[Fields]) -> bool:
        """Whether the column is now settled. One that is sorted by its scores takes longer."""
        numbers = cells.bare_scores(map(self._get, rows))
        if numbers:
            self.scales = cells.scales([*self._numbers, *numbers]) or [5]
            self._numbers.update(numbers)
        is_low = self._numbers and max(self._numbers) < 5
        return len(self.scales) == 1 and not is_low


class _Order:
    def __init__(self, name: str) -> None:
        self.name, self._get = name, getter(name)
        self._possible = set(DATE_ORDERS)
        self.is_doubtful = False

    def see(self, rows: Sequence[Fields]) -> bool:
        for cell in map(self._get, rows):
            if orders := cells.date_orders(cell):
                self._possible &= orders
                self.is_doubtful = self.is_doubtful or cells.day(cell) is None
        return len(self._possible) <= 1 or (len(self._possible) == 3 and not self.is_doubtful)

    @property
    def order(self) -> DateOrder | None:
        """The one order in which all of the dates are days."""
        return min(self._possible) if len(self._possible) == 1 else None


def settle(
    layout: Layout,
    sample: Sequence[Fields],
    rows: Iterator[RawRow],
    scale: int | None,
    order: DateOrder | None,
    stack: ExitStack,
) -> Iterator[RawRow]:
    """Completes the layout, and gives the same rows. Those that it must read ahead wait on disk."""
    stars = layout.sources.get("rating", [])
    times = [*layout.sources.get("created_at", []), *layout.sources.get("updated_at", [])]
    scales = [] if scale else [_Scale(name) for name in stars]
    orders = [] if order else [_Order(name) for name in times]
    questions: list[_Scale | _Order] = [*scales, *orders]
    if questions := [question for question in questions if not question.see(sample)]:
        waiting, batches = stack.enter_context(TemporaryFile()), 0  # noqa: SIM115
        while questions and (batch := list(islice(rows, _ROWS_AT_ONCE))):
            pickle.dump(batch, waiting)
            batches += 1
            good = [fields for _, fields in batch if not isinstance(fields, str)]
            questions = [question for question in questions if not question.see(good)]
        rows = chain(_replayed(waiting, batches), rows)
    for each in scales:
        if len(each.scales) > 1:
            raise UnclearColumns(
                f"every score in {each.name!r} is 10, which is five stars out of 10 or one out of "
                f"50. Choose with --column rating={each.name}/10 or /50.",
                "rating",
                [f"{each.name}/{out_of}" for out_of in each.scales],
                layout.columns,
                sample,
            )
    layout.scales = dict.fromkeys(stars, scale or 5) | {s.name: s.scales[0] for s in scales}
    layout.date_orders = {each.name: each.order for each in orders if each.order}
    layout.doubtful_dates = [each.name for each in orders if each.is_doubtful and not each.order]
    return rows


def _replayed(file: IO[bytes], batches: int) -> Iterator[RawRow]:
    file.seek(0)
    for _ in range(batches):
        yield from pickle.load(file)
