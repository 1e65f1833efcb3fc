"""From a batch of input records to everything that is written for it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from zhenping import Scorer
from zhenping_consumer import metrics
from zhenping_consumer.alert_records import alert_records
from zhenping_consumer.decoding import Change, InvalidRecordError
from zhenping_consumer.decoding.kafka_log import input_decoder
from zhenping_consumer.letters import Letter
from zhenping_consumer.settings import ConsumerSettings
from zhenping_consumer.unreadable import FieldCounts, count_fields
from zhenping_runtime.kafka import LARGEST_MESSAGE, Message, Record, size_of
from zhenping_schemas import Review, Verdict
from zhenping_schemas.versions import Source


@dataclass(slots=True)
class Batch:
    messages: list[Message] = field(default_factory=list)
    """Verdicts, alerts and withdrawals."""
    sentiments: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """For the metrics. The verdicts themselves would take megabytes until the batch is written."""
    fields: FieldCounts = field(default_factory=Counter)
    sources: list[Record] = field(default_factory=list)
    """The record behind each verdict."""
    letters: dict[int, Letter] = field(default_factory=dict)
    """By the `id` of their record: its headers are a list, so it has no hash."""
    left_out: int = 0

    def extend(self, other: "Batch") -> None:
        self.messages += other.messages
        self.sentiments += other.sentiments
        self.flags += other.flags
        self.fields += other.fields
        self.sources += other.sources
        self.letters |= other.letters
        self.left_out += other.left_out


class BatchScorer:
    def __init__(self, settings: ConsumerSettings, scorer: Callable[[], Scorer]) -> None:
        """`scorer` is asked once a batch, so a batch ends with the one that it began with."""
        self._scorer, self._in_batch = scorer, scorer()
        self._topic_id: str | None = None
        self._doubtful_fields: frozenset[str] = frozenset()
        self._settings = settings
        self._decoder = input_decoder(settings)

    def score(
        self,
        records: Sequence[Record],
        topic_id: str | None = None,
        rows: Mapping[int, list[int]] = {},
        leave_out: Callable[[Review, Source], bool] | None = None,
    ) -> Batch:
        """For records of the topic `topic_id`. Raises DecoderOutageError.

        A replay limits some records, by their `id`, to `rows`, and may `leave_out` reviews.
        """
        batch, self._in_batch = Batch(), self._scorer()
        self._topic_id = topic_id
        sources: list[Record] = []
        changes: list[Change] = []
        decode = self._decoder.decode
        with metrics.STAGE_SECONDS.labels("decode").time():
            for record in records:
                try:
                    found: Sequence[Change] = decode(record, topic_id)
                except InvalidRecordError as error:
                    found, wanted = error.changes, rows.get(id(record))
                    bad = [row for row in error.rows or wanted or () if not wanted or row in wanted]
                    if bad or not error.rows:
                        batch.letters[id(record)] = Letter(record, error.reason, str(error), bad)
                for change in found:
                    if rows and (wanted := rows.get(id(record))) and change.row not in wanted:
                        continue
                    if leave_out and leave_out(change.review, Source(*record[:4], topic_id)):
                        batch.left_out += 1
                    else:
                        sources.append(record)
                        changes.append(change)
        if changes:
            with metrics.STAGE_SECONDS.labels("score").time():
                self._add_or_split(batch, sources, changes)
        for letter in batch.letters.values():
            letter.topic_id = topic_id
        return batch

    def _add_or_split(self, batch: Batch, sources: list[Record], changes: list[Change]) -> None:
        """Halves a batch that fails, until the reviews at fault stand alone."""
        try:
            self._add(batch, sources, changes)
            return
        except InvalidRecordError as error:
            reason, detail = str(error.reason), str(error)
        except Exception as error:
            # Its message could quote the review.
            reason, detail = "scorer_failed", f"scoring raised {type(error).__name__}"
        if half := len(changes) // 2:
            self._add_or_split(batch, sources[:half], changes[:half])
            self._add_or_split(batch, sources[half:], changes[half:])
        else:
            letter = batch.letters.setdefault(id(sources[0]), Letter(sources[0], reason, detail))
            letter.rows.append(changes[0].row)

    def _add(self, batch: Batch, sources: list[Record], changes: list[Change]) -> None:
        reviews = [change.review for change in changes]
        verdicts = self._in_batch.score_records(reviews)
        topic_id, topic_scored, dumps = self._topic_id, self._settings.topic_scored, orjson.dumps
        messages: list[Message] = []
        sentiments: list[str] = []
        flags: list[str] = []
        # In one pass, as a batch's verdicts do not fit the processor's cache.
        for index, (change, verdict) in enumerate(zip(changes, verdicts, strict=True)):
            if change.kind == "deleted":
                verdict = verdicts[index] = self._deleted(change.review)
            if change.extra is not None:
                verdict["extra"] = change.extra
            topic, partition, offset, timestamp, key, _, headers = sources[index]
            verdict["source"] = topic, partition, offset, timestamp, topic_id
            key = key or verdict["review_id"].encode()
            messages.append((topic_scored, key, dumps(verdict), headers))
            sentiments.append(verdict["sentiment"] or "none")
            flags += verdict["flags"]
        messages += alert_records(self._settings, verdicts, sources)
        largest = max([size_of(key, value, headers) for _, key, value, headers in messages])
        if largest > LARGEST_MESSAGE:
            problem = f"its verdict or alert has {largest} bytes, over {LARGEST_MESSAGE}"
            raise InvalidRecordError("too_large", problem)
        batch.messages += messages
        batch.sentiments += sentiments
        batch.flags += flags
        batch.sources += sources
        batch.fields += count_fields(reviews, self._doubtful_fields)
        self._doubtful_fields |= {name for name, _ in batch.fields}

    def _deleted(self, review: Review) -> dict[str, Any]:
        return Verdict(
            **review.model_dump(include=set(Verdict.model_fields) - {"text", "follow_up"}),
            sentiment=None,
            p_negative=None,
            flags=["deleted"],
            category=None,
            model=self._in_batch.model,
            opinions=[],
        ).model_dump()
