"""What a model's readings mean: the level, sentiment, flags and alert of each verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zhenping.arrays import Bools, Floats, Ints
from zhenping.graph import COMPLAINT, OTHER_GOODS, REMARK, URGENT
from zhenping.hazards import P_URGENT, with_hazards
from zhenping.opinions import Record, explain, likely_topics, opinions_of, problems
from zhenping.reader import Reader
from zhenping.spec import ModelSettings
from zhenping.tally import Tally
from zhenping.themes import Themes
from zhenping_schemas import SCHEMA_VERSION, AlertReason, Review
from zhenping_schemas.complaints import LEVELS

__all__ = ["Record", "Rules"]

_SENTIMENTS = np.array(["positive", "negative", "neutral", None])
# A review with nothing to read has the level -1.
_LEVELS = np.array([*LEVELS, None])
_IS_REMARK, _IS_COMPLAINT, _IS_URGENT = 1, 2, 3


class Rules:
    def __init__(
        self,
        model: str,
        settings: ModelSettings,
        reader: Reader,
        threshold: float,
        alert_on: Sequence[AlertReason],
        themes: Themes,
    ) -> None:
        self._themes = themes
        self._threshold, self._alert_on = threshold, alert_on
        self._model = model
        self._limits = settings.thresholds
        self._knows_levels = settings.level_calibration is not None
        unnamed = OTHER_GOODS if self._knows_levels else None
        named = [None if name == unnamed else name for name in settings.categories]
        self._categories = np.array([None, *named])
        self._reader = reader
        self.tally = Tally()

    def verdicts(self, reviews: Sequence[Review]) -> list[Record]:
        # The texts, and then the follow-ups. Each is read alone, so that no praise in the one
        # outweighs a complaint in the other.
        followed = [index for index, review in enumerate(reviews) if review.follow_up]
        texts = [review.text for review in reviews]
        texts += [reviews[index].follow_up or "" for index in followed]
        readings = self._reader.read(texts)
        self.tally = self.tally.plus(readings)

        def merged(per_text: Any, combine: np.ufunc) -> Any:
            if not followed:
                return per_text
            per_review = per_text[: len(reviews)].copy()
            per_review[followed] = combine(per_review[followed], per_text[len(reviews) :])
            return per_review

        limits = self._limits
        p_negative, p_levels = readings.p_unhappy, readings.p_levels
        if self._knows_levels and (hazards := with_hazards(texts, readings.opinions)):
            p_levels[hazards] = np.fmax(p_levels[hazards], P_URGENT)
        if watched := self._themes.watched(texts):
            p_levels[list(watched)] = 1
        if self._knows_levels or watched:
            # However warm the rest, a review with a plain complaint is negative.
            sure = p_levels[:, COMPLAINT] ** 2 if self._knows_levels else p_levels[:, URGENT]
            p_negative = np.fmax(p_negative, sure)
        p_negative = merged(p_negative, np.fmax).round(4)
        p_levels = merged(p_levels, np.fmax).round(4)
        levels = self._levels(p_levels)
        unread, complains = levels < 0, levels >= _IS_COMPLAINT
        neutral = (merged(readings.p_neutral, np.minimum) >= limits.neutral) & ~complains
        sentiments = _SENTIMENTS[np.where(unread, 3, np.where(neutral, 2, p_negative >= 0.5))]

        records: list[Record] = [
            {
                "schema_version": SCHEMA_VERSION,
                "review_id": review.review_id,
                "product_id": review.product_id,
                "rating": review.rating,
                "sentiment": sentiment,
                "p_negative": p if sentiment else None,
                "flags": [],
                "category": category if sentiment else None,
                "model": self._model,
                "created_at": review.created_at,
                "opinions": opinions,
                "level": level,
                "p_complaint": p_complaint if sentiment else None,
                "topics": [],
                "alert": None,
                "text": review.text,
                "follow_up": review.follow_up,
                "order_id": review.order_id,
                "shop_id": review.shop_id,
                "product_name": review.product_name,
                "variant": review.variant,
                "updated_at": review.updated_at,
            }
            for review, sentiment, p, level, p_complaint, category, opinions in zip(
                reviews,
                sentiments.tolist(),
                p_negative.tolist(),
                _LEVELS[levels].tolist(),
                p_levels[:, COMPLAINT].tolist(),
                self._category(merged(readings.p_category, np.maximum)),
                opinions_of(texts, readings, followed, watched),
                strict=True,
            )
        ]
        self._add_topics(records, levels, merged(readings.p_topics, np.maximum))

        stars = np.array([review.rating or np.nan for review in reviews])
        long = (merged(readings.known_words, np.add) >= limits.deep_words) & ~neutral
        has_content = merged(readings.has_content, np.logical_or)
        content = levels < _IS_REMARK
        flags = {
            "fake_positive": (stars >= 4) & complains,
            "fake_negative": (stars <= 2)
            & (p_negative <= limits.fake_negative)
            & ~neutral
            & ~complains,
            "deep_positive": long & (p_negative <= limits.deep_positive) & content,
            "deep_negative": long & (p_negative >= limits.deep_negative),
            "no_text": ~has_content,
            "unreadable": unread & has_content,
        }
        for flag, raised in flags.items():
            for record in _among(records, raised):
                record["flags"].append(flag)

        holds = {
            "urgent": levels == _IS_URGENT,
            "fake_positive": flags["fake_positive"],
            "unrated": complains & np.isnan(stars),
            "complaint": complains,
        }
        for reason in reversed(self._alert_on):
            for record in _among(records, holds[reason]):
                record["alert"] = reason
        if unexplained := [r for r in _among(records, complains) if r["alert"] and not problems(r)]:
            explain(unexplained, self._reader, self._knows_levels)
        self._add_themes(records)
        return records

    def _levels(self, chances: Floats) -> Ints:
        complains = chances[:, COMPLAINT] >= self._threshold
        levels: Ints = np.where(
            complains,
            _IS_COMPLAINT + (chances[:, URGENT] >= self._limits.urgent),
            (chances[:, REMARK] >= self._limits.remark) & self._knows_levels,
        )
        levels[np.isnan(chances[:, REMARK])] = -1
        return levels

    def _add_topics(self, records: list[Record], levels: Ints, chances: Floats) -> None:
        flawed = levels >= _IS_REMARK
        if not flawed.any():
            return
        likely = likely_topics(chances[flawed], self._limits.topic)
        for record, topics in zip(_among(records, flawed), likely, strict=True):
            # A model without topics has only the aspects of its opinions to go by.
            record["topics"] = (
                topics
                or list(dict.fromkeys(each["topic"] for each in problems(record)))
                or ["other"]
            )

    def _add_themes(self, records: list[Record]) -> None:
        """A theme also settles an opinion's aspect, except where a bundle of format 1 gave it."""
        kept = [] if self._knows_levels else [each for r in records for each in r["opinions"]]
        aspects = [opinion["aspect"] for opinion in kept]
        self._themes.assign(records)
        for opinion, aspect in zip(kept, aspects, strict=True):
            opinion["aspect"] = aspect

    def _category(self, shares: Floats) -> list[str | None]:
        best = shares.argmax(axis=1) + 1 if shares.size else 0
        sure = shares.max(axis=1, initial=0) > self._limits.category
        names: list[str | None] = self._categories[best * sure].tolist()
        return names


def _among(records: list[Record], chosen: Bools) -> list[Record]:
    return [records[index] for index in chosen.nonzero()[0].tolist()]
