"""Sends a file's reviews to the input topic, in the shape that the service is set to read."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import orjson

from zhenping_cli.settings import Settings
from zhenping_consumer.decoding import Decoder, InvalidRecordError
from zhenping_consumer.topics import create_missing, input_topic, largest_message
from zhenping_files import BadRow, Counts, ReviewFile, ReviewRow
from zhenping_files.repeats import Fingerprints, Repeats
from zhenping_runtime.kafka import Admin, KafkaError, Message, open_producer
from zhenping_schemas.errors import ZhenpingError
from zhenping_schemas.review import FIELD_NAMES
from zhenping_schemas.versions import ReviewKey


class PublishError(ZhenpingError):
    pass


class ReviewEncoder:
    def __init__(self, settings: Settings, largest: int) -> None:
        self._largest = largest
        self._settings = settings
        self._ratings = {stars: word for word, stars in reversed(settings.rating_map.items())}
        self._passed = {path.partition(".")[0] for path in settings.pass_through}
        is_mapped = settings.fields or settings.rating_map
        self._decoder = Decoder(settings) if is_mapped else None

    def encode(self, row: ReviewRow, counts: Counts) -> Message:
        """Raises InvalidRecordError if the service could not read the result."""
        review = row.review
        event = {name: row.fields[name] for name in self._passed if name in row.fields}
        for field in FIELD_NAMES:
            if (value := getattr(review, field)) is not None:
                value = self._ratings.get(value, value) if field == "rating" else value
                _put(event, self._settings.path(field), value)
        # All versions of a review must share a partition, and two shops may share an id.
        key = ReviewKey.of(review.shop_id, review.review_id).joined().encode()
        value = orjson.dumps(event, str)
        if len(value) > min(self._settings.max_record_bytes, self._largest - len(key)):
            raise InvalidRecordError("too_large", f"{len(value):,} bytes is too much for a record")
        if self._decoder:
            # Stars that the rating map has no word for, say.
            for change in self._decoder.decode(key, value):
                counts.unreadable.update(change.review.unreadable)
        return self._settings.topic_input, key, value, []


def _put(event: dict[str, Any], path: str, value: object) -> None:
    *parents, name = path.split(".")
    for parent in parents:
        if not isinstance(event.get(parent), dict):
            event[parent] = {}
        event = event[parent]
    event[name] = value


def publish_file(file: ReviewFile, settings: Settings) -> Iterator[int]:
    """Yields the size of each batch once the brokers hold all of it. Keeps `file.counts`."""
    if settings.input_format != "json" or settings.row_filter:
        raise PublishError(
            "publish writes plain JSON, which a service with this ZHENPING_INPUT_FORMAT or "
            "ZHENPING_ROW_FILTER would not score. Use a topic of its own, without them."
        )
    admin = Admin(settings)
    create_missing(admin, [input_topic(settings)])
    largest = largest_message(admin, settings.topic_input)
    encoder = ReviewEncoder(settings, largest)
    fingerprints, counts = Fingerprints(file.layout), file.counts
    with Repeats(counts) as repeats, closing(open_producer(settings, None, largest)) as producer:
        for rows in file.read():
            delivered, messages = counts.reviews, []
            for row in rows:
                before = counts.reviews
                if review_id := repeats.review_id(fingerprints.of(row)):
                    row.review.review_id = review_id
                    try:
                        messages.append(encoder.encode(row, counts))
                    except InvalidRecordError as error:
                        counts.reviews = before
                        counts.leave_out([BadRow(row.number, "as a record", str(error))])
            try:
                producer.write(messages)
            except KafkaError as error:
                raise PublishError(
                    f"{error}\n{delivered:,} reviews were delivered. "
                    f"Those from row {rows[0].number:,} on may not have been."
                ) from None
            yield len(messages)
    file.require_reviews()
