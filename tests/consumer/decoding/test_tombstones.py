import pytest

from tests.consumer.decoding.log import Topic
from zhenping_consumer.decoding import InvalidRecordError

FIELDS = {"review_id": "id", "shop_id": "shop", "text": "content"}
ROW = {"id": 7, "shop": 3, "content": "坏了"}


def deleted(changes):
    assert all(change.kind == "deleted" for change in changes)
    return [(change.review.shop_id, change.review.review_id) for change in changes]


@pytest.mark.parametrize("input_format", ["json", "debezium"])
@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (b"7", (None, "7")),
        (b'"7"', (None, "7")),
        ({"id": 7}, (None, "7")),
        ({"id": {"scale": 0, "value": "Bw=="}}, (None, "7")),
        ({"shop": 3, "id": 7}, ("3", "7")),
        ({"schema": {"type": "struct"}, "payload": {"id": 7}}, (None, "7")),
        (b"Struct{shop=3,id=7}", ("3", "7")),
        ({"database": "shop", "table": "review", "pk.id": 7}, (None, "7")),
    ],
)
def test_a_tombstone_deletes_the_review_that_its_key_names(input_format, key, expected):
    assert deleted(Topic(input_format=input_format, fields=FIELDS).send(None, key)) == [expected]


def test_so_it_does_by_default_and_not_when_told_to_ignore_it():
    assert deleted(Topic().send(None, b"r1")) == [(None, "r1")]
    assert Topic(tombstones="ignore").send(None, b"r1") == Topic().send(None) == []


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (b"3:7", [(None, "3:7"), ("3", "7")]),
        (b"jd:3:7", [(None, "jd:3:7"), ("jd", "3:7"), ("jd:3", "7")]),
        (b"--:7", [(None, "--:7")]),
        (b":7:", [(None, ":7:")]),
        ({"id": "3:7"}, [(None, "3:7")]),
    ],
)
def test_a_key_with_a_colon_deletes_each_review_that_publish_keys_so(key, expected):
    assert deleted(Topic(fields=FIELDS).send(None, key)) == expected


@pytest.mark.parametrize("key", [{"serial": 99}, (99).to_bytes(8)])
def test_a_key_without_the_id_names_the_review_that_came_under_it(key):
    topic = Topic(fields=FIELDS)
    with pytest.raises(InvalidRecordError, match="the delete leaves out id"):
        topic.send(None, key)
    topic.send(ROW, key)
    assert deleted(topic.send(None, key)) == [("3", "7")]


def test_a_tombstone_after_its_delete_says_nothing_more():
    topic = Topic(input_format="debezium", fields=FIELDS)
    delete = {"op": "d", "before": ROW, "source": {"connector": "mysql"}}
    assert deleted(topic.send(delete, {"id": 7})) == [("3", "7")]
    assert topic.send(None, {"id": 7}) == []


@pytest.mark.parametrize(("table", "expected"), [("review", [("3", "7")]), ("orders", [])])
def test_a_tombstone_of_another_table_deletes_no_review(table, expected):
    topic = Topic(input_format="debezium", fields=FIELDS, row_filter={"@table": "review"})
    topic.send({"op": "c", "after": ROW, "source": {"table": table}}, {"id": 7})
    named = {"schema": {"name": f"db.shop.{table}.Key"}, "payload": ROW}
    routed = ROW | {"__dbz__physicalTableIdentifier": f"db.shop.{table}"}
    for key in ({"id": 7}, named, routed):
        assert deleted(topic.send(None, key)) == expected


def test_the_key_of_a_document_holds_its_id_as_json():
    topic = Topic(input_format="debezium", fields={"review_id": "_id"})
    assert deleted(topic.send(None, {"id": '{"$oid": "6634a1"}'})) == [(None, "6634a1")]
