import json

from tests.consumer.copier.batches import COMPLAINT, DELETED, PRAISE, batch
from zhenping_alerts.progress import Progress
from zhenping_cli.settings import Settings
from zhenping_consumer.copier import alert_records
from zhenping_consumer.copier.bookmarks import as_commit, from_commit
from zhenping_runtime.kafka import LARGEST_MESSAGE, size_of


def test_a_batch_gives_a_record_for_each_alert_and_one_for_all_the_rest():
    reviews = batch(("a", PRAISE), ("b", COMPLAINT), ("c", DELETED), offset=10)
    (topic, key, value, headers), (side, _, cleared, _) = alert_records(Settings(), *reviews)
    assert (topic, key, json.loads(value)["text"]) == ("reviews.alerts", b"b", COMPLAINT)
    assert dict(headers) == {
        "trace": b"t1",
        "zhenping-kind": b"alert",
        "zhenping-source": b'["reviews",0,11,1777600000000]',
    }
    assert side == "reviews.alerts.cleared"
    assert json.loads(cleared) == {
        "schema_version": 1,
        "topic": "reviews",
        "review_ids": ["a", "c"],
        "partitions": [0, 0],
        "offsets": [10, 12],
        "timestamps": [1777600000000, 1777600000000],
        "deleted": [False, True],
    }


def test_the_longest_ids_and_texts_still_fit_kafka():
    reviews, verdicts, sources = batch(("r", "坏" + "\x01" * 99_999), *[("\x01" * 256, "")] * 1000)
    reviews[0].follow_up = reviews[0].text
    messages = alert_records(Settings(), reviews, verdicts, sources)
    assert len(messages) == 3
    assert max(size_of(*message[1:]) for message in messages) < LARGEST_MESSAGE


def test_progress_comes_back_from_its_commit_unless_the_topic_was_made_anew():
    progress = Progress([5, 9], {"客服": [2, 9], "audit": [0, 0]})
    commit = as_commit(progress, "alerts")
    assert from_commit(commit, [5, 20]) == progress
    assert from_commit(commit, [0, 0]) == Progress([0, 0], {})


def test_more_groups_than_a_note_holds_do_not_stop_the_commit():
    progress = Progress([5], {f"group-{number}": [1] for number in range(1000)})
    (offset,) = as_commit(progress, "alerts").values()
    assert 4000 < len(offset.note) < 4096
