"""`zhenping dead list` and `replay`."""

import json

import pytest

from tests.consumer.shop import CLIENTS, COMPLAINT, Shop, review, zhenping
from zhenping_consumer.dead import open_letters, replay


@pytest.mark.parametrize("client", CLIENTS)
def test_replay_scores_what_new_settings_mend_and_a_second_writes_nothing(settings, client):
    shop = Shop(settings, kafka_client=client, max_record_bytes=500)
    shop.send(b"not json", review("r1", COMPLAINT, padding="x" * 500), headers=[("trace", b"t")])
    shop.send(review("r2"))
    shop.consume()
    assert replay(shop.settings) == (0, 0, 2, 0)

    shop.change(max_record_bytes=1000)
    assert replay(shop.settings) == (1, 1, 1, 0)
    letters_written = len(shop.records("dead"))
    assert replay(shop.settings) == (0, 0, 1, 0)
    shop.consume()

    assert [(r.key, r.headers) for r in shop.records("scored")][1:] == [(b"r1", [("trace", b"t")])]
    assert [alert.review_id for alert in shop.alerts()] == ["r1"]
    assert [letter.record.offset for letter in open_letters(shop.settings)] == [0]
    assert (len(shop.records("dead")), len(shop.records("input"))) == (letters_written, 3)


def test_replay_leaves_out_the_rows_that_already_have_verdicts(settings):
    shop = Shop(settings, input_format="canal")
    rows = [{"review_id": name, name: "很好"} for name in ("text", "body", "content")]
    shop.send(json.dumps({"type": "INSERT", "isDdl": False, "data": rows}).encode())
    shop.consume()
    shop.change(fields={"text": "body"})
    assert replay(shop.settings) == (0, 1, 1, 0)
    shop.change(fields={"text": "content"})
    assert replay(shop.settings) == (1, 1, 0, 0)
    assert shop.scored_ids() == ["text", "body", "content"]


def test_replay_takes_a_truncated_record_from_its_source(settings):
    shop = Shop(settings, max_record_bytes=1000)
    shop.admin.create(settings.topic_dead, 1, {"max.message.bytes": "2000"})
    shop.send(review("long", padding="x" * 5000), review("r1"))
    shop.consume()
    shop.change(max_record_bytes=10_000)
    assert replay(shop.settings) == (1, 1, 0, 0)
    assert shop.scored_ids() == ["r1", "long"]


def test_the_commands_show_reasons_and_keep_control_codes_off_the_terminal(settings):
    shop = Shop(settings)
    shop.send(b"\x1b[2J\xc2\x9b\xff", review("r1"))
    shop.consume()
    assert zhenping("dead", "list").stdout.startswith(f"{settings.topic_input}[0]@0  invalid_json")
    line = zhenping("dead", "list", "--json").stdout
    assert json.loads(line)["value"] == "\x1b[2J\x9b\\xff"
    assert not {"\x1b", "\x9b"} & set(line)
    assert zhenping("dead", "replay").stdout == "Mended: 0. Verdicts written: 0. Still dead: 1.\n"
