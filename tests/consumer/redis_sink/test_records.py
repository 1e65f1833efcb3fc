import json
from datetime import UTC, datetime

from tests.consumer.redis_sink.batches import COMPLAINT, DELETED, PRAISE, batch
from zhenping_alerts.progress import Progress
from zhenping_cli.settings import Settings
from zhenping_consumer.alert_records import alert_records
from zhenping_consumer.redis_sink.bookmarks import as_commit, from_commit
from zhenping_runtime.kafka import LARGEST_MESSAGE, size_of


def test_a_batch_gives_a_record_for_each_alert_and_one_for_all_the_rest():
    reviews = batch(("a", PRAISE), ("b", COMPLAINT), ("c", DELETED), offset=10)
    (topic, key, value, headers), (side, _, cleared, _) = alert_records(Settings(), *reviews)
    assert (topic, key, json.loads(value)["text"]) == ("reviews.alerts", b"b", COMPLAINT)
    assert dict(headers) == {
        "trace": b"t1",
        "zhenping-kind": b"alert",
        "zhenping-source": b'["reviews",0,11,1777600000000]',
        "zhenping-topic-id": b"input-id",
    }
    assert side == "reviews.alerts.cleared"
    assert json.loads(cleared) == {
        "schema_version": 1,
        "topic": "reviews",
        "topic_id": "input-id",
        "review_ids": ["a", "c"],
        "partitions": [0, 0],
        "offsets": [10, 12],
        "timestamps": [1777600000000, 1777600000000],
        "deleted": [False, True],
    }


def test_the_longest_ids_and_texts_still_fit_kafka():
    text, longest_id = "坏" + "\x01" * 99_999, "\x01" * 256
    cleared = [(longest_id, "", {"shop_id": longest_id, "updated_at": datetime.now(UTC)})] * 600
    messages = alert_records(Settings(), *batch(("r", text, {"follow_up": text}), *cleared))
    assert len(messages) == 3
    assert max(size_of(*message[1:]) for message in messages) < LARGEST_MESSAGE


def test_progress_comes_back_from_its_commit_unless_the_topic_was_made_anew():
    progress = Progress([5, 9], {"客服": [2, 9], "audit": [0, 0]})
    commit = as_commit(progress, "alerts", "id")
    assert from_commit(commit, [5, 20], "id") == progress
    assert from_commit(commit, [5, 20], "another") == Progress([0, 0], {})


def test_more_groups_than_a_note_holds_do_not_stop_the_commit():
    progress = Progress([5], {f"group-{number}": [1] for number in range(1000)})
    (offset,) = as_commit(progress, "alerts", "id").values()
    assert 4000 < len(offset.note) < 4096
