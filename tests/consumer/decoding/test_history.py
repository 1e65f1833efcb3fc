import pytest

from tests.consumer.decoding.log import Topic
from zhenping_consumer.decoding import DecoderOutageError, InvalidRecordError, history

FIELDS = {"review_id": "id", "rating": "star", "text": "content", "product_id": "sku"}
ROW = {"id": 1, "sku": "p1", "star": 5, "content": "很好"}


def maxwell(kind, table="review", **row):
    return {"database": "shop", "table": table, "type": kind, "data": row}


def read(changes):
    return [(c.review.rating, c.review.text, c.review.product_id) for c in changes]


@pytest.fixture
def topic():
    topic = Topic(input_format="maxwell", fields=FIELDS)
    topic.send(maxwell("insert", **ROW))
    return topic


def test_whole_rows_and_likes_read_nothing_back(topic):
    topic.send(maxwell("update", **ROW) | {"old": {"star": 4}})
    assert topic.send(maxwell("update", id=1, likes=3)) == []
    assert topic.records_read == 0


def test_each_record_is_read_back_at_most_once(topic):
    for star in (1, 2, 3):
        topic.send(maxwell("insert", **ROW | {"id": 10 + star}))
        assert read(topic.send(maxwell("update", id=1, star=star))) == [(star, "很好", "p1")]
    assert topic.records_read == 2


def test_a_record_read_again_is_completed_as_it_was_the_first_time(topic):
    topic.send(maxwell("update", id=1, content="坏了"))
    topic.send(maxwell("update", id=1, star=1))
    assert read(topic.history.decode(topic.records[1])) == [(5, "坏了", "p1")]


def test_what_another_consumer_took_in_between_is_not_missed(topic):
    topic.send(maxwell("update", id=1, star=4))
    topic.add(maxwell("update", id=1, content="坏了"))
    assert read(topic.send(maxwell("update", id=1, star=3))) == [(3, "坏了", "p1")]


def test_a_row_is_not_trusted_across_records_that_are_gone(topic):
    topic.send(maxwell("update", id=1, star=4))
    topic.add(maxwell("update", id=1, content="坏了"))
    topic.first = 3
    with pytest.raises(
        InvalidRecordError, match=r"leaves out content, sku .*binlog_row_image=FULL"
    ):
        topic.send(maxwell("update", id=1, star=3))


def test_a_row_of_a_topic_made_anew_is_not_the_old_ones(topic):
    topic.history.decode(topic.add(maxwell("update", id=1, star=4)), "old id")
    topic.records = []
    topic.add(maxwell("insert", **ROW | {"content": "坏了"}))
    edit = topic.add(maxwell("update", id=1, star=3))
    assert read(topic.history.decode(edit, "new id")) == [(3, "坏了", "p1")]


def test_without_its_past_an_edit_is_scored_if_it_has_all_that_decides_an_alert(topic):
    assert read(topic.send(maxwell("update", id=2, star=4, content="坏了"))) == [(4, "坏了", None)]


def test_the_same_id_in_another_table_or_shop_is_another_row():
    topic = Topic(input_format="maxwell", fields=FIELDS | {"shop_id": "shop"})
    topic.send(maxwell("insert", **ROW, shop=1))
    topic.send(maxwell("insert", **ROW | {"content": "坏了"}, shop=2))
    topic.send(maxwell("insert", "archive", **ROW | {"content": "旧的"}, shop=1))
    assert read(topic.send(maxwell("update", id=1, shop=1, star=2))) == [(2, "很好", "p1")]


def test_a_minimal_update_of_the_id_moves_the_review(topic):
    changes = topic.send(maxwell("update", id=2) | {"old": {"id": 1}})
    assert [(c.kind, c.review.review_id, c.review.text) for c in changes] == [
        ("deleted", "1", ""),
        ("written", "2", "很好"),
    ]


def test_a_minimal_insert_has_not_been_soft_deleted():
    topic = Topic(input_format="maxwell", fields=FIELDS, row_filter={"is_deleted": 0})
    assert read(topic.send(maxwell("insert", **ROW))) == [(5, "很好", "p1")]


def test_a_long_look_back_goes_on_where_it_paused(topic, monkeypatch):
    monkeypatch.setattr(history, "TURN_SECONDS", -1)
    topic.add(maxwell("update", id=1, content="坏了"))
    edit = topic.add(maxwell("update", id=1, star=3))
    for _ in range(2):
        with pytest.raises(DecoderOutageError, match="still reading back"):
            topic.history.decode(edit)
    assert (read(topic.history.decode(edit)), topic.records_read) == ([(3, "坏了", "p1")], 2)


@pytest.mark.parametrize("limit", [("LOOK_BACK_RECORDS", 100), ("MAX_BYTES", 50_000)])
def test_the_oldest_rows_are_beyond_its_limits(topic, monkeypatch, limit):
    monkeypatch.setattr(history, *limit)
    for number in range(2, 1000):
        topic.add(maxwell("insert", **ROW | {"id": number}))
    assert read(topic.send(maxwell("update", id=999, star=3))) == [(3, "很好", "p1")]
    with pytest.raises(InvalidRecordError):
        topic.send(maxwell("update", id=1, star=3))
