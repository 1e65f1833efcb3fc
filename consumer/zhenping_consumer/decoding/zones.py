"""Tells a time in UTC from one on the shop's clock, where neither names its zone."""

from collections import Counter
from datetime import UTC

from zhenping_consumer.decoding.changes import RowEvent
from zhenping_consumer.decoding.settings import TIME_FIELDS, InputSettings
from zhenping_schemas import Review

# How long before its row is committed a time may have been taken.
_NEAR_SECONDS = 120
# So that a column whose type was changed is soon read rightly again.
_MOST_VOTES = 20


class Zones:
    """Maxwell writes a TIMESTAMP in UTC and a DATETIME as it stands, and they look the same.

    A new row's time is close to its event's, in one reading. That is a vote for its column.
    """

    def __init__(self, settings: InputSettings) -> None:
        self._zone, self._stated = settings.time_zone, settings.utc_fields
        self._votes: Counter[str] = Counter()
        self.has_guessed = False
        """Whether a time was read with no vote on its column."""

    def settle(self, review: Review, event: RowEvent, is_deleted: bool) -> None:
        if event.seconds is None and not self._stated:
            return
        for field in TIME_FIELDS:
            time = getattr(review, field)
            if time is None or time.tzinfo is not self._zone:
                continue
            in_utc = time.replace(tzinfo=UTC)
            if event.seconds and (field == "updated_at" or not event.is_update):
                votes = self._votes[field]
                votes += abs(in_utc.timestamp() - event.seconds) < _NEAR_SECONDS
                votes -= abs(time.timestamp() - event.seconds) < _NEAR_SECONDS
                self._votes[field] = max(-_MOST_VOTES, min(votes, _MOST_VOTES))
            self.has_guessed |= self._stated is None and not self._votes[field]
            if self._votes[field] > 0 if self._stated is None else field in self._stated:
                setattr(review, field, in_utc)
            elif is_deleted and self._stated is None and not self._votes[field]:
                # Read too early, it would put the delete before the version that it deletes.
                setattr(review, field, None)
