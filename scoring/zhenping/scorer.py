"""Reviews to verdicts: the one scoring path of the stream, the commands and the library."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from zhenping.bundle import DEFAULT_BUNDLE, Bundle, load_bundle
from zhenping.graph import onnx_graph
from zhenping.reader import Reader
from zhenping.rules import Record, Rules
from zhenping.settings import ALERT_ON, ScoringSettings
from zhenping.tally import Tally
from zhenping.themes import Themes
from zhenping.themes.shop_file import ShopFile, read_shop_file
from zhenping_schemas import AlertReason, Review, Verdict

# Memory follows the characters that are in work at once, however many reviews a caller brings.
_BATCH_CHARACTERS = 200_000

Frame = TypeVar("Frame")


class Scorer:
    """Scores reviews with one bundle, on one core. Threads may share a Scorer, and it pickles."""

    def __init__(
        self,
        bundle: Bundle | str | os.PathLike[str] | None = None,
        *,
        themes: str | os.PathLike[str] | None = None,
        threshold: float | None = None,
        alert_on: Sequence[AlertReason] | str = ALERT_ON,
    ) -> None:
        """Load a bundle, the shipped one by default, or raise BundleError with the reason.

        `themes` is a shop's own file. ThemesError says what is wrong with it.
        `threshold` is the p_complaint from which a review is a complaint, in place of the bundle's.
        """
        chosen = ScoringSettings.model_validate(
            {"alert_threshold": threshold, "alert_on": alert_on}
        )
        if not isinstance(bundle, Bundle):
            bundle = load_bundle(DEFAULT_BUNDLE if bundle is None else Path(bundle))
        own_themes = ShopFile() if themes is None else read_shop_file(Path(themes))
        self.__setstate__((bundle, own_themes, chosen))

    def __getstate__(self) -> tuple[Bundle, ShopFile, ScoringSettings]:
        """What was loaded, not where from: another machine has none of the files."""
        return self._loaded

    def __setstate__(self, loaded: tuple[Bundle, ShopFile, ScoringSettings]) -> None:
        bundle, own_themes, chosen = self._loaded = loaded
        self.themes = Themes(own_themes)
        self.model = bundle.name
        self.settings = bundle.spec.settings
        self.threshold = chosen.alert_threshold or self.settings.thresholds.alert
        reader = Reader(bundle.spec, onnx_graph(bundle.graph))
        self._rules = Rules(
            self.model, self.settings, reader, self.threshold, chosen.alert_on, self.themes
        )

    @classmethod
    def from_settings(cls, settings: ScoringSettings) -> Self:
        return cls(
            settings.model,
            themes=settings.themes,
            threshold=settings.alert_threshold,
            alert_on=settings.alert_on,
        )

    @property
    def tally(self) -> Tally:
        """Totals over all that was scored so far, to compare with `settings.reference`."""
        return self._rules.tally

    def score(self, reviews: Iterable[Review | Mapping[str, Any] | str]) -> list[Verdict]:
        """One verdict per review, in order. A review without an id gets its number, from 1.

        Raises pydantic's ValidationError for a review whose id or text does not fit the schema.
        """
        if isinstance(reviews, str | Mapping | Review):
            raise TypeError("score() takes a list of reviews: write score([review])")
        if hasattr(reviews, "columns"):
            raise TypeError("score() takes a list of reviews. For a table, use score_frame().")
        checked = (_as_review(review, number) for number, review in enumerate(reviews, 1))
        verdicts: list[Verdict] = []
        for batch in _batches(checked):
            with _without_collecting():
                verdicts += map(Verdict.model_validate, self._rules.verdicts(batch))
        return verdicts

    def score_records(self, reviews: Sequence[Review]) -> list[Record]:
        """The same verdicts as plain dicts, for callers that only write them out."""
        records: list[Record] = []
        for batch in _batches(reviews):
            with _without_collecting():
                records += self._rules.verdicts(batch)
        return records

    def score_frame(
        self,
        frame: Frame,
        *,
        columns: Mapping[str, str] | None = None,
        time_zone: str = "Asia/Shanghai",
    ) -> Frame:
        """A pandas, Polars or Arrow table, with a column added for each of the verdict's fields.

        `columns` maps fields to columns of other names. A time with no zone is in `time_zone`.
        """
        from zhenping.frames import score_frame

        scored: Frame = score_frame(self.score_records, frame, columns or {}, time_zone)
        return scored


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Verdicts hold no cycles, and searching them for some takes a third of a large call."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _as_review(review: Review | Mapping[str, Any] | str, number: int) -> Review:
    if isinstance(review, Review):
        return review
    fields = {"text": review} if isinstance(review, str) else review
    return Review.model_validate({"review_id": number, **fields})


def _batches(reviews: Iterable[Review]) -> Iterator[list[Review]]:
    batch: list[Review] = []
    characters = 0
    for review in reviews:
        batch.append(review)
        characters += len(review.text) + len(review.follow_up or "") + 10
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
