import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.consumer.shop import COMPLAINT, Shop
from zhenping_cli.publishing import PublishError, publish_file
from zhenping_cli.settings import Settings
from zhenping_consumer.reading import read
from zhenping_files import ReviewFile
from zhenping_runtime.kafka import Admin, KafkaError
from zhenping_runtime.kafka.librdkafka.producer import LibrdkafkaProducer

SAMPLES = Path(__file__).parents[1] / "files/samples"


def publish(path, settings, **changed):
    settings = settings.model_copy(update=changed)
    with ReviewFile(path, (), settings) as file:
        list(publish_file(file, settings))
    return file.counts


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
    assert done.returncode == 0
    assert done.stderr.endswith(f"\nReviews delivered to {settings.topic_input}: 5.\n")
    assert published(settings)["900000000000000002"] == {
        "review_id": "900000000000000002",
        "product_id": "p1",
        "rating": 5,
        "text": "用了两天就坏了，客服一直不理人，太失望了",
        "created_at": "2026-05-01T10:12:00+08:00",
    }


def test_row_numbers_of_two_files_do_not_collide_and_a_repeat_keeps_its_id(settings, tmp_path):
    for text in ("good", "bad", "good"):
        (tmp_path / "in.csv").write_text(f"编号,text\n1,{text}\n")
        publish(tmp_path / "in.csv", settings)
    events = published(settings)
    assert sorted(event["text"] for event in events.values()) == ["bad", "good"]


def test_records_are_written_as_the_service_is_set_to_read_them(settings, tmp_path):
    (tmp_path / "in.csv").write_text("id,text,rating,shop\nr1,ok,5,s1\nr1,ok,2,s2\n")
    mapping = {"fields": {"text": "body.zh"}, "rating_map": {"good": 5}, "pass_through": ["shop"]}
    counts = publish(tmp_path / "in.csv", settings, **mapping)
    assert published(settings)["s1:r1"] == {
        "review_id": "r1",
        "body": {"zh": "ok"},
        "rating": "good",
        "shop": "s1",
        "shop_id": "s1",
        "product_id": "s1",
    }
    assert (counts.reviews, counts.unreadable) == (2, {"rating": 1})


def test_a_tombstone_under_a_published_key_ends_only_that_shops_alert(settings, tmp_path):
    rows = "".join(f"r1,{COMPLAINT},5,{shop}\n" for shop in ("s1", "s2"))
    (tmp_path / "in.csv").write_text(f"review_id,text,rating,shop_id\n{rows}")
    shop = Shop(settings, kafka_client="librdkafka")
    publish(tmp_path / "in.csv", shop.settings)
    shop.send(None, key=shop.records("input")[0].key)
    shop.consume()
    assert [alert.shop_id for alert in shop.alerts()] == ["s2"]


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
