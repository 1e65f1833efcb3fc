"""Tells a time in UTC from one on the shop's clock, where neither names its zone."""

from collections import Counter, defaultdict
from datetime import UTC, datetime

import structlog

from zhenping_consumer.decoding.changes import RowEvent
from zhenping_consumer.decoding.settings import TIME_FIELDS, InputSettings
from zhenping_schemas import Review

# How long before its row is committed a time may have been taken.
_NEAR_SECONDS = 120
# So that a column whose type was changed is soon read rightly again.
_MOST_VOTES = 20
_NIGHT = range(1, 7)
# Times in fewer hours of the day may be those of one evening, or of a nightly job.
_FEWEST_HOURS, _FEWEST_TIMES = 12, 50

log = structlog.get_logger()


class Zones:
    """Maxwell writes a TIMESTAMP in UTC and a DATETIME as it stands, and they look the same.

    A new row's time is close to its event's, in one reading. That is a vote for its column.
    Maxwell's backfill has all times in its own process's zone, so it counts as one more column.
    """

    def __init__(self, settings: InputSettings) -> None:
        self._zone, self._stated = settings.time_zone, settings.utc_fields
        self._votes: Counter[str] = Counter()
        self._decided: set[str] = set()
        self.undecided: defaultdict[str, set[datetime]] = defaultdict(set)
        """The times that were read with no vote on their column, until `decide`."""

    def settle(self, review: Review, event: RowEvent, is_deleted: bool) -> None:
        if event.seconds is None and not self._stated:
            return
        for field in TIME_FIELDS:
            time = getattr(review, field)
            if time is None or time.tzinfo is not self._zone or not time.utcoffset():
                continue
            column = "backfill" if event.is_maxwell_backfill else field
            if event.seconds and (field == "updated_at" or not event.is_update):
                self._vote(column, time, event.seconds)
            if self._votes[column] > 0 if self._stated is None else column in self._stated:
                setattr(review, field, time.replace(tzinfo=UTC))
            elif self._stated is None and not self._votes[column]:
                if column not in self._decided:
                    self.undecided[column].add(time)
                if is_deleted:
                    # Read too early, it would put the delete before the version that it deletes.
                    setattr(review, field, None)

    def decide(self, columns: list[str]) -> None:
        """With no new row, a column's vote goes to the reading in which buyers sleep at night."""
        for column in columns:
            if not (vote := self._votes[column] or self._vote_by_night(self.undecided[column])):
                log.warning(
                    "times name no zone, and are read in ZHENPING_TIME_ZONE. "
                    "If they are in UTC, add them to ZHENPING_UTC_FIELDS",
                    times=column,
                )
            self._votes[column] = vote
        self._decided.update(columns)
        self.undecided.clear()

    def _vote(self, column: str, time: datetime, seconds: float) -> None:
        votes = self._votes[column]
        votes += abs(time.replace(tzinfo=UTC).timestamp() - seconds) < _NEAR_SECONDS
        votes -= abs(time.timestamp() - seconds) < _NEAR_SECONDS
        self._votes[column] = max(-_MOST_VOTES, min(votes, _MOST_VOTES))

    def _vote_by_night(self, times: set[datetime]) -> int:
        as_written = [time.hour for time in times]
        if len(times) < _FEWEST_TIMES or len(set(as_written)) < _FEWEST_HOURS:
            return 0
        from_utc = [time.replace(tzinfo=UTC).astimezone(self._zone).hour for time in times]
        return _is_quiet_at_night(from_utc) - _is_quiet_at_night(as_written)


def _is_quiet_at_night(hours: list[int]) -> bool:
    """Whether the night has less than a third of an even share."""
    return sum(hour in _NIGHT for hour in hours) / len(hours) < len(_NIGHT) / 24 / 3
