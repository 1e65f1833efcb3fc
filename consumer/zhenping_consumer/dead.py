"""Lists the dead letters that are still open, and scores them again."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from zhenping import Scorer
from zhenping_consumer.batch import Batch, BatchScorer
from zhenping_consumer.delivery import Delivery
from zhenping_consumer.letters import Letter
from zhenping_consumer.reading import poll_through, read
from zhenping_consumer.settings import ConsumerSettings
from zhenping_consumer.superseded import LaterVersions
from zhenping_runtime.kafka import Admin, KafkaError, Offset, Partition, Record, open_consumer
from zhenping_schemas import Review
from zhenping_schemas.versions import Source

LeaveOut = Callable[[Review, Source], bool]


class Replayed(NamedTuple):
    mended: int
    verdicts: int
    still_dead: int
    outdated: int = 0
    """Reviews that got no verdict, as a later version has one."""


def open_letters(settings: ConsumerSettings) -> Iterator[Letter]:
    with closing(Admin(settings)) as admin:
        stretches = _open_offsets(settings, admin)
    for records in read(settings, stretches):
        yield from map(Letter.read, records)


def replay(settings: ConsumerSettings) -> Replayed:
    """Delivers as the service does. A letter that fails again goes to the end of its topic."""
    with closing(Admin(settings)) as admin:
        return _replay(settings, admin)


def _replay(settings: ConsumerSettings, admin: Admin) -> Replayed:
    model = Scorer.from_settings(settings)
    scorer = BatchScorer(settings, lambda: model)
    stretches = _open_offsets(settings, admin)

    def score(stored: list[Record], leave_out: LeaveOut | None = None) -> Batch:
        letters = [_made_whole(Letter.read(record), settings, admin) for record in stored]
        batch = Batch(letters={id(each.record): each for each in letters if each.truncated})
        rows = {id(letter.record): letter.rows for letter in letters}
        whole = (letter for letter in letters if not letter.truncated)
        for topic_id, alike in groupby(whole, lambda letter: letter.topic_id):
            batch.extend(scorer.score([each.record for each in alike], topic_id, rows, leave_out))
        return batch

    # A trial comes first, so that a replay which mends nothing also writes nothing.
    still_dead = 0
    for stored in read(settings, stretches):
        batch = score(stored)
        if batch.sources or len(batch.letters) < len(stored):
            break
        still_dead += len(stored)
    else:
        return Replayed(0, 0, still_dead)

    review_ids: set[str] = set()

    def note_id(review: Review, _: Source) -> bool:
        review_ids.add(review.review_id)
        return True

    for stored in read(settings, stretches):
        score(stored, note_id)
    later = LaterVersions(settings, admin, review_ids)

    mended = verdicts = still_dead = outdated = 0
    with (
        closing(Delivery(settings, admin)) as delivery,
        closing(open_consumer(settings, settings.kafka_replay_group)) as consumer,
    ):
        delivery.open()
        consumer.subscribe(settings.topic_dead)
        for stored in poll_through(consumer, stretches):
            batch = score(stored, later.supersede)
            offsets = {
                where: Offset(min(position, stretches[where].stop))
                for where, position in consumer.positions().items()
                if where in stretches
            }
            if stored:
                delivery.deliver(batch, offsets, consumer, consumer.membership)
            mended += len(stored) - len(batch.letters)
            verdicts += len(batch.sources)
            still_dead += len(batch.letters)
            outdated += batch.left_out
    return Replayed(mended, verdicts, still_dead, outdated)


def _open_offsets(settings: ConsumerSettings, admin: Admin) -> dict[Partition, range]:
    if not admin.partitions(settings.topic_dead):
        raise KafkaError(f"there is no topic {settings.topic_dead}. Check ZHENPING_TOPIC_DEAD")
    return admin.unread(settings.kafka_replay_group, settings.topic_dead)


def _made_whole(letter: Letter, settings: ConsumerSettings, admin: Admin) -> Letter:
    """Takes the record of a truncated letter from its source, if that still has it."""
    topic, partition, offset, timestamp, *_ = letter.record
    where = topic, partition
    if letter.truncated and offset < admin.end_offsets(topic).get(where, 0):
        if offset < admin.start_offsets(topic)[where]:
            return letter
        for records in read(settings, {where: range(offset, offset + 1)}):
            # The time tells it from another record in a topic that was made anew.
            if records and records[0].timestamp == timestamp:
                return replace(letter, record=records[0], truncated=False)
    return letter
