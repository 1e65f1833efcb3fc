"""Finds which column holds which field of a review, by names and cells together."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from zhenping_files import column_cells as cells
from zhenping_files.column_cells import share
from zhenping_files.column_names import meanings, plain, rank, says_nothing
from zhenping_files.layout import Choices, Layout
from zhenping_files.links import LINK, product_in
from zhenping_files.rows import Fields, FileError, UnclearColumns
from zhenping_schemas.values import is_blank

# A column goes to the first of these that wants it.
SEARCH_ORDER = (
    *("text", "follow_up", "rating", "created_at", "updated_at", "review_id", "order_id"),
    *("shop_id", "product_id", "product_name", "variant", "author"),
)
# A wrong guess at these changes verdicts or trends, so a tie is the user's to break.
_NO_GUESSING = {
    "text": "review text",
    "follow_up": "follow-up",
    "rating": "stars",
    "created_at": "review's time",
}
_CELLS_JUDGED = 100
_BY_CELLS_ALONE = 100


def find_layout(names: Sequence[str], sample: Sequence[Fields], choices: Choices) -> Layout:
    """Raises FileError if no column holds the text, or if a field has two readings."""
    return _Finder(names, sample, choices).find(SEARCH_ORDER)


def find_text(names: Sequence[str], sample: Sequence[Fields], choices: Choices) -> str:
    return _Finder(names, sample, choices).find(["text"]).taken["text"]


class _Finder:
    def __init__(self, names: Sequence[str], sample: Sequence[Fields], choices: Choices) -> None:
        self._names, self._sample, self._choices = names, sample, choices
        self._layout = Layout(list(names))
        self._filled: dict[str, list[Any]] = {name: [] for name in names}
        for row in sample:
            for name, cell in row.items():
                if not is_blank(cell):
                    self._filled[name].append(cell)

    def find(self, keys: Sequence[str]) -> Layout:
        sources, left = self._layout.sources, self._layout.left
        for key in keys:
            if name := self._choices.find(key, self._names):
                sources[key] = [name]
            elif wanted := self._choices.chosen.get(key):
                raise self._unclear(f"there is no column {wanted!r}. {self._listed()}", key, [])
        for key in keys:
            if key not in sources and key not in self._choices.chosen:
                self._take(key)
            if "text" not in sources:
                raise self._no_text()
        self._fill_gaps()
        for name in self._free():
            is_title = meanings(name) - {"review"} == {"title"} and self._filled[name]
            if is_title or (says_nothing(name) and self._is_prose(name, cells.is_sentence)):
                left.setdefault(name, "text")
        self._layout.left = {name: left[name] for name in self._free() if name in left}
        return self._layout

    def _fill_gaps(self) -> None:
        sources = self._layout.sources
        missing = set(SEARCH_ORDER) - sources.keys() - self._choices.chosen.keys()
        updated = [n for n in sources.get("updated_at", []) if "follow_up" not in meanings(n)]
        if "created_at" in missing and updated:
            sources["created_at"] = updated
        if not missing >= {"product_id", "product_name"}:
            return
        if links := list(filter(self._links_to_products, self._free())):
            sources["product_id"] = links[:1]
        # With no product, it is the shop that was reviewed, and its name reads better than its id.
        elif names := [name for name in self._free() if meanings(name) == {"shop", "name"}]:
            sources["product_name"] = names[:1]

    def _links_to_products(self, name: str) -> bool:
        said, filled = meanings(name), self._judged(name)
        if said == {"product", "link"}:
            return share(filled, lambda cell: LINK.match(str(cell))) >= 0.8
        return "link" in said and share(filled, product_in) >= 0.8

    def _free(self) -> list[str]:
        taken = {name for names in self._layout.sources.values() for name in names}
        return [name for name in self._names if name not in taken]

    def _take(self, key: str) -> None:
        places = {name: self._place(name, key) for name in self._free()}
        # An empty column may fill further down, but a filled one is the better bet.
        ranked = sorted(
            (name for name in places if places[name] is not None),
            key=lambda name: (not self._filled[name], places[name], -self._length(name, key)),
        )
        if key == "text" and all((places[name] or 0) > _BY_CELLS_ALONE for name in ranked):
            ranked = self._text_by_cells() + ranked
        if key == "variant" and ranked:
            self._layout.sources[key] = [n for n in ranked if places[n] == places[ranked[0]]]
            return
        if key == "review_id" and ranked and self._counts_rows(ranked[0]):
            self._layout.sources["row_number"] = [ranked.pop(0)]
            ranked = [name for name in ranked if not self._counts_rows(name)]
        if not ranked:
            return
        taken = ranked[:1]
        for name in ranked[1:]:
            if not any(name in row and not row.keys().isdisjoint(taken) for row in self._sample):
                taken.append(name)
            elif key in _NO_GUESSING and self._filled[name] and self._differ(ranked[0], name, key):
                if places[name] == places[ranked[0]]:
                    raise self._tie(key, [n for n in ranked if places[n] == places[name]])
                self._layout.left.setdefault(name, key)
        self._layout.sources[key] = taken

    def _place(self, name: str, key: str) -> int | None:
        """Where the column stands among a field's candidates, or None if it is not one."""
        filled = self._judged(name)
        if (ranked := rank(name, key)) is None:
            return _BY_CELLS_ALONE if self._shows_itself(name, key) else None
        place, is_doubtful = ranked
        if not filled:
            return None if is_doubtful or key in ("shop_id", "product_id") else place
        fit = self._fit(name, key, filled) * (not is_doubtful or self._bears_out(name, key, filled))
        if fit >= (0.8 if is_doubtful else 0.3):
            return place
        if is_doubtful:
            if key == "rating" and share(filled, cells.score) >= 0.8:
                self._layout.left.setdefault(name, key)
            return None
        # Taken for want of a better one: texts like 666, or cells to be counted as unreadable.
        is_no_score = key == "rating" and not cells.bare_scores(filled)
        if place == 0 or key in ("text", "created_at") or is_no_score:
            return _BY_CELLS_ALONE + place + 1
        self._layout.left.setdefault(name, key)
        return None

    def _judged(self, name: str) -> list[Any]:
        filled = self._filled[name]
        return filled[:: len(filled) // _CELLS_JUDGED + 1]

    def _fit(self, name: str, key: str, filled: list[Any]) -> float:
        """The share of the cells that such a field could hold."""
        match key:
            case "text":
                is_stars = meanings(name) == {"review"} and share(filled, cells.score) > 0.9
                return 0 if is_stars and len(self._names) > 1 else share(filled, cells.is_words)
            case "follow_up":
                return share([cell for cell in filled if cell not in (0, "0")], cells.is_words)
            case "rating":
                given = [cell for cell in filled if cell not in (0, "0", "0.0")]
                is_yes_or_no = len(given) < len(filled) and set(map(cells.score, given)) == {
                    (1, None)
                }
                if is_yes_or_no or not cells.scales(cells.bare_scores(given)):
                    return 0
                return share(given, cells.score) if given else 0.5
            case "created_at" | "updated_at":
                return share(filled, cells.is_time)
            case "review_id":
                return share(filled, cells.is_code) * self._tells_reviews_apart(name)
            case "product_id":
                return 1 if "id" in meanings(name) else share(filled, cells.is_code)
            case "shop_id":
                return 1 - share(filled, cells.is_sentence)
            case "product_name":
                return 1 - share(filled, cells.is_number)
            case "variant":
                return 1 - share(
                    filled, cells.is_number if "sku" in meanings(name) else cells.score
                )
        return 1

    def _bears_out(self, name: str, key: str, filled: list[Any]) -> bool:
        """What a doubtful name needs beyond fitting cells."""
        said = meanings(name)
        match key:
            case "text":
                return any(self._is_prose(name, way) for way in (cells.is_sentence, cells.is_long))
            case "rating":
                # 级别 may be the buyer's, and 评论 a count of replies, which is mostly zero.
                holds = cells.is_drawn_score if said == {"grade"} else cells.score
                return share(filled, holds) >= 0.7
            case "product_id":
                return "sku" in said or any(
                    len(str(cell)) > 3 or not cells.is_number(cell) for cell in filled
                )
        return True

    def _shows_itself(self, name: str, key: str) -> bool:
        """Whether the cells can be nothing but this field, whatever the name."""
        filled = self._judged(name)
        if key == "product_name" and meanings(name) in ({"title"}, {"name"}):
            # A review's own title, or its author, seldom repeats.
            few = len(set(map(str, filled))) <= len(filled) / 5
            return bool(filled) and few and median(len(str(cell)) for cell in filled) >= 8
        if not says_nothing(name):
            return False
        if key == "rating":
            return share(filled, cells.is_drawn_score) >= 0.9
        return key == "created_at" and share(filled, cells.is_written_time) >= 0.9

    def _text_by_cells(self) -> list[str]:
        for holds in (cells.is_sentence, cells.is_long):
            if found := [n for n in self._free() if says_nothing(n) and self._is_prose(n, holds)]:
                return found
        return []

    def _is_prose(self, name: str, holds: Callable[[Any], bool]) -> bool:
        filled = self._judged(name)
        is_varied = len(set(map(str, filled))) >= 0.3 * len(filled)
        return is_varied and share(filled, holds) >= 0.25

    def _length(self, name: str, key: str) -> int:
        """Of two times that agree, the longer one has the clock too."""
        return len(str(self._filled[name][0])) if key == "created_at" and self._filled[name] else 0

    def _differ(self, one: str, other: str, key: str) -> bool:
        def read(name: str) -> Callable[[Any], object]:
            if key != "rating":
                return cells.day if key == "created_at" else lambda cell: str(cell).strip()
            [scale, *_] = cells.scales(cells.bare_scores(self._filled[name])) or [5]
            return lambda cell: (s := cells.score(cell)) and round(s[0] * 5 / (s[1] or scale), 1)

        read_one, read_other = read(one), read(other)
        rows = [r for r in self._sample if not (is_blank(r.get(one)) or is_blank(r.get(other)))]
        return not rows or share(rows, lambda r: read_one(r[one]) != read_other(r[other])) > 0.05

    def _tells_reviews_apart(self, name: str) -> bool:
        """A buyer's or a product's id stands beside many texts. A review's may have an edit."""
        texts = defaultdict(set)
        shop = next((n for n in self._names if rank(n, "shop_id")), "")
        for row in self._sample:
            if not is_blank(cell := row.get(name)):
                text = next((row[n] for n in self._layout.sources["text"] if n in row), "")
                texts[str(row.get(shop)), str(cell)].add(str(text))
        clashes = sum(len(each) - 1 for each in texts.values())
        return clashes <= (
            max(3, len(texts) / 4) if "review" in meanings(name) else len(texts) / 50
        )

    def _counts_rows(self, name: str) -> bool:
        written = [str(cell).strip().removesuffix(".0") for cell in self._filled[name]]
        numbers = [int(each) for each in written if each.isdecimal() and len(each) < 20]
        if not numbers or len(numbers) < 0.9 * len(written):
            return False
        starts_anew = min(numbers) <= max(1, len(numbers) / 10)
        if "review" in meanings(name):
            # `score` itself numbers the rows of a file that has no ids.
            return starts_anew and "p_negative" in self._names and len(self._names) > 1
        return starts_anew if plain(name) == "id" else max(numbers) < 1_000_000

    def _listed(self) -> str:
        return f"The columns are {', '.join(repr(name[:40]) for name in self._names[:30])}."

    def _no_text(self) -> FileError:
        if re.search("[\udc80-\udcff]", "".join(self._names) + "".join(map(_texts, self._sample))):
            return FileError("it is damaged, or is not text in UTF-8, GBK or UTF-16.")
        return self._unclear(
            f"no column holds the review text. {self._listed()} "
            "Name it with --column text=NAME, or add a header row.",
            "text",
            [],
        )

    def _tie(self, key: str, names: list[str]) -> FileError:
        either = " or ".join(map(repr, names))
        way_out = "" if key == "text" else f", or read none with --column {key}="
        message = f"the {_NO_GUESSING[key]} could be {either}. Choose with --column {key}=NAME"
        return self._unclear(f"{message}{way_out}", key, names)

    def _unclear(self, message: str, key: str, candidates: list[str]) -> FileError:
        return UnclearColumns(message, key, candidates, self._names, self._sample)


def _texts(row: Fields) -> str:
    return "".join(cell for cell in row.values() if isinstance(cell, str))
