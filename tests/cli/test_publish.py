import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from zhenping_cli.publishing import PublishError, publish_file
from zhenping_cli.settings import Settings
from zhenping_consumer.reading import read
from zhenping_files import ReviewFile
from zhenping_runtime.kafka import Admin, KafkaError
from zhenping_runtime.kafka.librdkafka import LibrdkafkaProducer

SAMPLES = Path(__file__).parent / "files/samples"


def publish(path, settings, **changed):
    settings = settings.model_copy(update=changed)
    with ReviewFile(path, (), settings) as file:
        return list(publish_file(file, settings))


def published(settings):
    unread = Admin(settings).unread("nobody", settings.topic_input)
    records = [record for batch in read(settings, unread) for record in batch]
    return {record.key.decode(): json.loads(record.value) for record in records}


@pytest.mark.parametrize("client", ["kafka-python", "librdkafka"])
def test_a_files_reviews_reach_the_topic_under_their_ids(settings, client):
    command = [sys.executable, "-m", "zhenping_cli", "publish", SAMPLES / "excel_gbk.csv"]
    done = subprocess.run(
        command, env=os.environ | {"ZHENPING_KAFKA_CLIENT": client}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (
        0,
        f"Reviews delivered to {settings.topic_input}: 5.\n",
    )
    assert published(settings)["900000000000000002"] == {
        "review_id": "900000000000000002",
        "product_id": "p1",
        "rating": 5,
        "text": "用了两天就坏了，客服一直不理人，太失望了",
        "created_at": "2026-05-01T10:12:00+08:00",
    }


def test_row_numbers_of_two_files_do_not_collide_and_a_repeat_keeps_its_id(settings, tmp_path):
    for text in ("good", "bad", "good"):
        (tmp_path / "in.csv").write_text(f"text\n{text}\n")
        publish(tmp_path / "in.csv", settings)
    events = published(settings)
    assert sorted(event["text"] for event in events.values()) == ["bad", "good"]
    assert all(review_id.startswith("1-") for review_id in events)


def test_records_are_written_as_the_service_is_set_to_read_them(settings, tmp_path):
    (tmp_path / "in.csv").write_text("id,text,rating,shop\n1,ok,5,s1\n2,ok,2,s1\n")
    mapping = {"fields": {"text": "body.zh"}, "rating_map": {"good": 5}, "pass_through": ["shop"]}
    [(sent, [bad_row])] = publish(tmp_path / "in.csv", settings, **mapping)
    assert published(settings) == {
        "1": {"review_id": "1", "body": {"zh": "ok"}, "rating": "good", "shop": "s1"}
    }
    assert (sent, bad_row.number) == (1, 2)


def test_a_failed_delivery_fails_the_command(settings, monkeypatch):
    def refuse(*_):
        raise KafkaError("not enough replicas")

    monkeypatch.setattr(LibrdkafkaProducer, "write", refuse)
    with pytest.raises(PublishError, match="not enough replicas\n0 reviews were delivered"):
        publish(SAMPLES / "clean.csv", settings, kafka_client="librdkafka")


def test_plain_json_is_not_sent_to_a_change_stream():
    settings = Settings(kafka_bootstrap_servers="kafka.invalid:1", input_format="canal")
    with pytest.raises(PublishError, match="ZHENPING_INPUT_FORMAT"):
        publish(SAMPLES / "clean.csv", settings)
