"""Scores the newest reviews of the input topic with two models. It only reads."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from zhenping import Review, Scorer
from zhenping_consumer.decoding import InvalidRecordError
from zhenping_consumer.decoding.history import History
from zhenping_consumer.decoding.kafka_log import input_decoder
from zhenping_consumer.reading import read
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, Record
from zhenping_schemas.errors import ZhenpingError


class Answer(NamedTuple):
    """What one model made of a review."""

    sentiment: str | None
    alert: bool
    p_negative: float | None

    @classmethod
    def of(cls, verdict: dict[str, Any]) -> "Answer":
        return cls(verdict["sentiment"], bool(verdict["alert"]), verdict["p_negative"])


class Difference(NamedTuple):
    review: Review
    current: Answer
    candidate: Answer

    def weight(self) -> tuple[bool, float]:
        gap = abs((self.current.p_negative or 0) - (self.candidate.p_negative or 0))
        return self.current.alert != self.candidate.alert, gap


@dataclass
class Comparison:
    current: str
    candidate: str
    reviews: int = 0
    invalid_records: int = 0
    same_sentiment: int = 0
    alerts: Counter[tuple[bool, bool]] = field(default_factory=Counter)
    """Reviews, by whether the current model raises an alert and whether the candidate does."""
    differences: list[Difference] = field(default_factory=list)
    """In sentiment or alert. Changed alerts come first, and then the widest gaps."""

    @property
    def agreement(self) -> float:
        return 1 - len(self.differences) / self.reviews

    def add(self, review: Review, current: Answer, candidate: Answer) -> None:
        self.reviews += 1
        self.same_sentiment += current.sentiment == candidate.sentiment
        self.alerts[current.alert, candidate.alert] += 1
        if (current.sentiment, current.alert) != (candidate.sentiment, candidate.alert):
            self.differences.append(Difference(review, current, candidate))


def shadow(
    settings: ConsumerSettings, current: Scorer, candidate: Scorer, sample: int
) -> Comparison:
    """Over about `sample` records. Raises ZhenpingError if they hold no review."""
    comparison, decoder = Comparison(current.model, candidate.model), input_decoder(settings)
    for records in _newest(settings, sample):
        reviews = list(_reviews(records, decoder, comparison))
        answers = (map(Answer.of, model.score_records(reviews)) for model in (current, candidate))
        for review, old, new in zip(reviews, *answers, strict=True):
            comparison.add(review, old, new)
    if not comparison.reviews:
        raise ZhenpingError(
            f"found no review to compare in the topic {settings.topic_input} "
            f"({comparison.invalid_records} invalid records). `zhenping check` tries the settings."
        )
    comparison.differences.sort(key=Difference.weight, reverse=True)
    return comparison


def _newest(settings: ConsumerSettings, sample: int) -> Iterator[list[Record]]:
    """Each partition gives its last records, in proportion to its length."""
    topic = settings.topic_input
    with closing(Admin(settings)) as admin:
        starts, ends = admin.start_offsets(topic), admin.end_offsets(topic)
    held = {at: range(starts.get(at, 0), end) for at, end in ends.items()}
    total = sum(map(len, held.values()))
    tails = {
        at: span[-math.ceil(sample * len(span) / total) :] for at, span in held.items() if span
    }
    return read(settings, tails)


def _reviews(records: Iterable[Record], decoder: History, into: Comparison) -> Iterator[Review]:
    for record in records:
        try:
            changes = decoder.decode(record)
        except InvalidRecordError as error:
            into.invalid_records += 1
            changes = list(error.changes)
        yield from (change.review for change in changes if change.kind != "deleted")
