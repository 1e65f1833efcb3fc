from tests.consumer.decoding.log import Topic

NOW = 1777597500
IN_BEIJING, IN_UTC = "2026-05-01 09:05:00", "2026-05-01 01:05:00"
TWO_DAYS = 2 * 86_400


def send(topic, kind, seconds, **row):
    row = {"review_id": 1, "text": "很好", "rating": 5} | row
    message = {"database": "shop", "type": kind, "ts": seconds, "data": row, "old": {"rating": 1}}
    return topic.send(message)[0].review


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
        assert (edit.created_at.timestamp(), topic.records_read) == (NOW, 1)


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
    assert send(stated, "bootstrap-insert", 1, created_at=IN_UTC).created_at.timestamp() == NOW
    none = Topic(input_format="maxwell", utc_fields=[])
    assert send(none, "insert", NOW, created_at=IN_UTC).created_at.timestamp() == NOW - 8 * 3600


def test_a_column_of_unix_time_is_known_in_debezium_with_no_schema():
    row = {"review_id": 1, "text": "", "created_at": NOW * 1000}
    message = {"op": "c", "after": row, "source": {"ts_ms": NOW * 1000 + 40}}
    assert Topic(input_format="debezium").send(message)[0].review.created_at.timestamp() == NOW
