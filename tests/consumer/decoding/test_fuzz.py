"""Whatever comes, a decoder gives changes that can be written, or a reason that quotes nothing."""

import os
import random
from pathlib import Path

import orjson
import pytest

from tests.connectors import captures, story
from tests.consumer.decoding.log import Topic
from zhenping_consumer.decoding import Decoder, InputSettings, InvalidRecordError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 4000))
SEEDS = [
    line
    for path in sorted(Path(__file__).with_name("events").glob("*.jsonl"))
    for line in path.read_bytes().splitlines()
]
TYPED_COLUMNS = [
    {"field": "star", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": 1}},
    {"field": "id", "name": "io.debezium.data.VariableScaleDecimal"},
    {"field": "created", "name": "io.debezium.time.MicroTimestamp"},
]
ROW = {"id": {"scale": 0, "value": "AQ=="}, "star": "Mg==", "content": "好", "created": 10**15}
SEEDS += [
    orjson.dumps(message)
    for message in (
        {"review_id": "r1", "text": "好", "rating": 5, "created_at": "2026-05-01 09:05:00"},
        {
            "schema": {"fields": [{"field": "after", "fields": TYPED_COLUMNS}]},
            "payload": {"op": "u", "before": ROW, "after": ROW},
        },
    )
] * 5
ODD_VALUES = [
    *(None, True, 0, -1, 10**11, 2**64 - 1, -(2**63), 1e308, 4.5, [], {}, [[]], [None], {"": {}}),
    *("", "机密", "d", "u", "update", "DELETE", "__debezium_unavailable_value", "9" * 5000),
    *("0001-01-01 00:00:00", "2026/2/30", "2026-05-01T00:00:00+23:59", "{", '{"content": 1}'),
]
MAPPED = {
    "fields": {
        "review_id": "id",
        "rating": "star",
        "text": "content",
        "created_at": "created",
        "follow_up": "afterUserComment.content",
    },
    "pass_through": ["likes", "sku.0"],
}
FILTERED = MAPPED | {"row_filter": {"sku": ["p1", None], "@table": ["review", None]}}


def reshaped(value, rng):
    if rng.random() < 0.04:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {k: reshaped(v, rng) for k, v in value.items() if rng.random() > 0.02}
    return [reshaped(item, rng) for item in value] if isinstance(value, list) else value


def damaged(seed, rng):
    if rng.random() < 0.8:
        return orjson.dumps(reshaped(orjson.loads(seed), rng))
    at = rng.randrange(len(seed))
    return seed[:at] + rng.randbytes(rng.randrange(3)) + seed[at + rng.randrange(3) :]


@pytest.mark.parametrize(
    "settings",
    [{}, MAPPED | {"rating_map": {"5": 5}}]
    + [
        {"input_format": input_format} | mapping
        for input_format in ("canal", "debezium", "maxwell")
        for mapping in (MAPPED, FILTERED)
    ],
)
def test_no_record_breaks_a_decoder(settings):
    decoder, rng = Decoder(InputSettings(**settings)), random.Random(7)
    decoded = refused = 0
    for _ in range(ROUNDS):
        try:
            changes = decoder.decode(None, damaged(rng.choice(SEEDS), rng))
        except InvalidRecordError as error:
            assert str(error).isascii() and len(str(error)) < 500
            changes, refused = error.changes, refused + 1
        for change in changes:
            decoded += 1
            orjson.dumps(vars(change.review) | {"extra": change.extra})
    assert decoded > ROUNDS / 100 and refused > ROUNDS / 100


@pytest.mark.parametrize("name", captures.READINGS)
def test_no_damage_to_a_connectors_records_breaks_the_history(name):
    settings = captures.READINGS[name] | {"pass_through": list(story.row(1))}
    captured, rng, topic = captures.load(name), random.Random(7), Topic(**settings)
    for record in rng.choices(captured, k=ROUNDS // 20):
        key, value = (part and damaged(part, rng) for part in (record.key, record.value))
        try:
            changes = topic.send(value, key)
        except InvalidRecordError as error:
            assert str(error).isascii()
            changes = error.changes
        for change in changes:
            orjson.dumps(vars(change.review) | {"extra": change.extra})
