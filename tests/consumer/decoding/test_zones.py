from datetime import UTC, datetime, timedelta, timezone

import pytest
from structlog.testing import capture_logs

from tests.consumer.decoding.log import Topic

NOW = 1777597500
IN_BEIJING, IN_UTC = "2026-05-01 09:05:00", "2026-05-01 01:05:00"
TWO_DAYS = 2 * 86_400
BEIJING = timezone(timedelta(hours=8))
# From 09:05 to 23:05 in Beijing, for a week.
BY_DAY = [NOW + day * 86_400 + hour * 3600 for day in range(7) for hour in range(15)]


def event(kind, seconds, **row):
    row = {"review_id": 1, "text": "很好", "rating": 5} | row
    return {"database": "shop", "type": kind, "ts": seconds, "data": row, "old": {"rating": 1}}


def send(topic, kind, seconds, **row):
    return topic.send(event(kind, seconds, **row))[0].review


def backfilled(times, zone):
    """The times that are read from a backfill that waits whole in its topic."""
    topic = Topic(input_format="maxwell")
    for seconds in times:
        written = f"{datetime.fromtimestamp(seconds, zone):%F %T}"
        topic.add(event("bootstrap-insert", max(times), created_at=written))
    return [topic.history.decode(each)[0].review.created_at.timestamp() for each in topic.records]


def test_each_column_is_in_the_zone_that_puts_a_new_row_beside_its_event():
    topic = Topic(input_format="maxwell")
    for kind, seconds in [("insert", NOW + 1), ("update", NOW + TWO_DAYS), ("delete", NOW + 9)]:
        review = send(topic, kind, seconds, created_at=IN_UTC, updated_at=IN_BEIJING)
        assert review.created_at.timestamp() == review.updated_at.timestamp() == NOW


def test_after_a_restart_an_edit_is_read_as_it_was_before_and_it_looks_back_once():
    topic = Topic(input_format="maxwell")
    send(topic, "insert", NOW, created_at=IN_UTC)
    topic.restart()
    for _ in range(2):
        edit = send(topic, "update", NOW + TWO_DAYS, created_at=IN_UTC)
        assert (edit.created_at.timestamp(), topic.records_read) == (NOW, 2)


def test_a_row_that_comes_eight_hours_late_does_not_move_its_column():
    topic = Topic(input_format="maxwell")
    assert (
        send(topic, "update", NOW + 8 * 3600, created_at=IN_BEIJING).created_at.timestamp() == NOW
    )
    for seconds in (NOW, NOW + 8 * 3600):
        assert send(topic, "insert", seconds, created_at=IN_BEIJING).created_at.timestamp() == NOW


def test_a_delete_is_not_dated_by_a_column_whose_zone_is_unknown():
    review = send(Topic(input_format="maxwell"), "delete", NOW + TWO_DAYS, updated_at=IN_UTC)
    assert review.updated_at is None


def test_the_setting_needs_no_new_row_and_overrules_one():
    stated = Topic(input_format="maxwell", utc_fields=["created_at"])
    assert send(stated, "update", 1, created_at=IN_UTC).created_at.timestamp() == NOW
    none = Topic(input_format="maxwell", utc_fields=[])
    assert send(none, "insert", NOW, created_at=IN_UTC).created_at.timestamp() == NOW - 8 * 3600


@pytest.mark.parametrize("zone", [UTC, BEIJING])
def test_a_backfill_is_in_the_zone_in_which_its_buyers_sleep_at_night(zone):
    with capture_logs() as logged:
        assert backfilled(BY_DAY, zone) == BY_DAY
    assert logged == []


@pytest.mark.parametrize("with_buyers", [False, True])
def test_a_nightly_job_does_not_move_a_backfill_and_the_log_names_the_setting(with_buyers):
    times = [NOW - 6 * 3600 + second for second in range(200)] + BY_DAY * with_buyers
    with capture_logs() as logged:
        assert backfilled(times, BEIJING) == times
    [line] = logged
    assert "ZHENPING_UTC_FIELDS" in line["event"] and line["times"] == "backfill"


@pytest.mark.parametrize(
    ("stated", "written"),
    [(None, IN_BEIJING), (["created_at"], IN_BEIJING), (["backfill"], IN_UTC)],
)
def test_a_backfill_does_not_take_its_columns_zones(stated, written):
    topic = Topic(input_format="maxwell", utc_fields=stated)
    send(topic, "insert", NOW, created_at=IN_UTC)
    assert send(topic, "bootstrap-insert", NOW, created_at=written).created_at.timestamp() == NOW


def test_a_snapshot_learns_from_a_new_row_that_follows_it():
    topic, row = Topic(input_format="debezium"), {"review_id": 1, "text": ""}
    for operation in "rc":
        after = row | {"created_at": NOW * 1000}
        topic.add({"op": operation, "after": after, "source": {"ts_ms": NOW * 1000}})
    assert topic.history.decode(topic.records[0])[0].review.created_at.timestamp() == NOW


def test_a_column_of_unix_time_is_known_in_debezium_with_no_schema():
    row = {"review_id": 1, "text": "", "created_at": NOW * 1000}
    message = {"op": "c", "after": row, "source": {"ts_ms": NOW * 1000 + 40}}
    assert Topic(input_format="debezium").send(message)[0].review.created_at.timestamp() == NOW
