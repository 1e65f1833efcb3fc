"""How a file's columns are read: what the user chose, and what was found."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from zhenping_files.column_names import plain
from zhenping_files.rows import Fields, FileError
from zhenping_schemas.review import FIELD_NAMES, FieldName
from zhenping_schemas.times import DateOrder

_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Choices:
    """The user's FIELD=COLUMN options, where no COLUMN means to read no such field.

    `preferred` are columns to take if they are there.
    """

    def __init__(self, options: Sequence[str], preferred: Mapping[FieldName, str]) -> None:
        self.chosen: dict[str, str] = {}
        self.preferred: dict[str, str] = {str(key): name for key, name in preferred.items()}
        self.scale: int | None = None
        for option in options:
            key, equals, name = option.partition("=")
            if not equals or key not in FIELD_NAMES:
                fields = ", ".join(FIELD_NAMES)
                raise FileError(f"--column takes FIELD=NAME, where FIELD is one of {fields}.")
            if key == "rating" and (scaled := re.fullmatch(r"(.+)/(5|10|50|100)", name)):
                name, self.scale = scaled[1], int(scaled[2])
            self.chosen[key] = name

    def find(self, key: str, names: Iterable[str]) -> str | None:
        """The user's column for a field, or the dotted path inside one, as the file spells it."""
        if not (wanted := self.chosen.get(key, self.preferred.get(key))):
            return None
        present = {plain(name): name for name in reversed(list(names))}
        column, dot, inside = wanted.partition(".")
        if plain(wanted) not in present and dot and plain(column) in present:
            return f"{present[plain(column)]}.{inside}"
        return present.get(plain(wanted))


@dataclass
class Layout:
    columns: list[str]
    sources: dict[str, list[str]] = field(default_factory=dict)
    """Each field's columns. Sheets, or lines of JSON, may have different ones. Variants are joined.

    Two more keys are not fields: `author`, and `row_number` for ids that count in this file alone.
    """
    left: dict[str, str] = field(default_factory=dict)
    """Likely columns that were not taken, each with the field that it might be."""
    scales: dict[str, int] = field(default_factory=dict)
    date_orders: dict[str, DateOrder] = field(default_factory=dict)
    doubtful_dates: list[str] = field(default_factory=list)
    """Columns whose day and month cannot be told apart."""

    @property
    def taken(self) -> dict[FieldName, str]:
        return {key: self.sources[key][0] for key in FIELD_NAMES if key in self.sources}

    @property
    def scale(self) -> int:
        """What the stars are out of."""
        return self.scales.get(self.taken.get("rating", ""), 5)

    def author(self, fields: Fields) -> str:
        return "".join(str(fields.get(n) or "").strip() for n in self.sources.get("author", []))

    def describe(self) -> str:
        keys = sorted(self.taken, key=lambda key: key != "text")
        taken = (f"{key}={'+'.join(map(self._with_form, self.sources[key]))}" for key in keys)
        line = f"Columns: {', '.join(taken)}."
        if numbers := self.sources.get("row_number"):
            line += f" {numbers[0]} holds row numbers, not review ids."
        if self.left:
            line += f" Left: {', '.join(f'{name} ({key}?)' for name, key in self.left.items())}."
        for name in self.doubtful_dates:
            line += f" {name} does not tell day from month: set ZHENPING_DATE_ORDER to dmy or mdy."
        return line

    def _with_form(self, name: str) -> str:
        if name in self.date_orders:
            return f"{name} ({_ORDER_WORDS[self.date_orders[name]]})"
        return name if self.scales.get(name, 5) == 5 else f"{name} (out of {self.scales[name]})"
