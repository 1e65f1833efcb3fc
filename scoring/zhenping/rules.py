"""What a model's readings mean: the sentiment, flags, category and opinions of each verdict."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from zhenping.arrays import Floats
from zhenping.evidence import CLAUSE
from zhenping.graph import OPINION_KINDS
from zhenping.reader import Reader, Readings
from zhenping.spec import ModelSettings
from zhenping.tally import Tally
from zhenping_schemas import SCHEMA_VERSION, AlertReason, Review

# A Verdict, or one of its opinions, as a plain dict.
Record = dict[str, Any]

# Keeps the verdict of the longest review far below a Kafka record's size limit.
MAX_OPINIONS = 50

_SENTIMENTS = np.array(["positive", "negative", "neutral", None])


class Rules:
    def __init__(
        self,
        model: str,
        settings: ModelSettings,
        reader: Reader,
        threshold: float,
        alert_on: Sequence[AlertReason],
    ) -> None:
        self._threshold, self._alert_on = threshold, alert_on
        self._model = model
        self._limits = settings.thresholds
        self._categories = np.array([None, *settings.categories])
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
            per_review = per_text[: len(reviews)].copy()
            if followed:
                per_review[followed] = combine(per_review[followed], per_text[len(reviews) :])
            return per_review

        p_negative = merged(readings.p_complaint, np.fmax).round(4)
        unread = np.isnan(p_negative)
        neutral = merged(readings.p_neutral, np.minimum) >= self._limits.neutral
        neutral &= p_negative < self._limits.alert
        sentiments = _SENTIMENTS[np.where(unread, 3, np.where(neutral, 2, p_negative >= 0.5))]
        categories = self._category(merged(readings.p_category, np.maximum))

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
                "level": sentiment and ("complaint" if p >= self._threshold else "none"),
                "p_complaint": p if sentiment else None,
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
            for review, sentiment, p, category, opinions in zip(
                reviews,
                sentiments.tolist(),
                p_negative.tolist(),
                categories,
                _opinions(texts, readings, followed),
                strict=True,
            )
        ]

        limits = self._limits
        stars = np.array([review.rating or np.nan for review in reviews])
        long = (merged(readings.known_words, np.add) >= limits.deep_words) & ~neutral
        has_content = merged(readings.has_content, np.logical_or)
        complains = p_negative >= self._threshold
        flags = {
            "fake_positive": (stars >= 4) & complains,
            "fake_negative": (stars <= 2) & (p_negative <= limits.fake_negative) & ~neutral,
            "deep_positive": long & (p_negative <= limits.deep_positive),
            "deep_negative": long & (p_negative >= limits.deep_negative),
            "no_text": ~has_content,
            "unreadable": unread & has_content,
        }
        for flag, raised in flags.items():
            for index in np.flatnonzero(raised).tolist():
                records[index]["flags"].append(flag)
        holds = {
            "urgent": np.zeros_like(complains),
            "fake_positive": flags["fake_positive"],
            "unrated": complains & np.isnan(stars),
            "complaint": complains,
        }
        for reason in reversed(self._alert_on):
            for index in np.flatnonzero(holds[reason]).tolist():
                records[index]["alert"] = reason

        self._explain(
            [
                (reviews[index], records[index]["opinions"])
                for index in np.flatnonzero(complains).tolist()
                if records[index]["alert"]
                and all(
                    opinion["sentiment"] != "negative" for opinion in records[index]["opinions"]
                )
            ]
        )
        return records

    def _category(self, shares: Floats) -> list[str | None]:
        unsure = np.full((len(shares), 1), self._limits.category)
        names: list[str | None] = self._categories[np.hstack([unsure, shares]).argmax(1)].tolist()
        return names

    def _explain(self, alerts: list[tuple[Review, list[Record]]]) -> None:
        """An alert always says why. Where no words were tagged, its most negative clause does."""
        if not alerts:
            return
        candidates = [
            [
                {
                    "aspect": "product",
                    "sentiment": "negative",
                    "words": m[0],
                    "span": m.span(),
                    "topic": None,
                    "theme": None,
                }
                | ({"source": source} if source == "follow_up" else {})
                for source in ("text", "follow_up")
                for m in CLAUSE.finditer(getattr(review, source) or "")
            ]
            for review, _ in alerts
        ]
        clauses = [str(opinion["words"]) for opinions in candidates for opinion in opinions]
        scores = iter(np.nan_to_num(self._reader.read(clauses).p_negative, nan=-1).tolist())
        for (_, opinions), own in zip(alerts, candidates, strict=True):
            if own:
                opinions.append(own[np.argmax(list(islice(scores, len(own))))])


def _opinions(texts: list[str], readings: Readings, followed: list[int]) -> list[list[Record]]:
    """Each review's opinions: those of its text, and then those of its follow-up."""
    found: list[list[Record]] = [[] for _ in texts]
    for index, start, end, kind in zip(*readings.opinions.T.tolist(), strict=True):
        aspect, sentiment = OPINION_KINDS[kind]
        words = texts[index][start:end]
        found[index].append(
            {
                "aspect": aspect,
                "sentiment": sentiment,
                "words": words,
                "span": (start, end),
                "topic": None,
                "theme": None,
            }
        )
    count = len(texts) - len(followed)
    for index, added in zip(followed, found[count:], strict=True):
        found[index] += [opinion | {"source": "follow_up"} for opinion in added]
    return [own if len(own) <= MAX_OPINIONS else _complaints_first(own) for own in found[:count]]


def _complaints_first(opinions: list[Record]) -> list[Record]:
    ranked = sorted(range(len(opinions)), key=lambda at: opinions[at]["sentiment"] != "negative")
    return [opinions[at] for at in sorted(ranked[:MAX_OPINIONS])]
