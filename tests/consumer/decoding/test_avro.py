import io
import json
import random
import threading
import tracemalloc
import uuid
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import fastavro
import orjson
import pytest

from zhenping_consumer.decoding import (
    Decoder,
    DecoderOutageError,
    InputSettings,
    InvalidRecordError,
)
from zhenping_schemas.errors import ZhenpingError


def record(name, **fields):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": field, "type": kind} for field, kind in fields.items()],
    }


REVIEW = record(
    "Review",
    review_id="long",
    text="string",
    rating={"type": "bytes", "logicalType": "decimal", "precision": 2, "scale": 1},
    created_at=["null", {"type": "long", "logicalType": "timestamp-millis"}],
    tags={"type": "array", "items": "string"},
)
VALUES = {
    "review_id": 900000000000000001,
    "text": "很好",
    "rating": Decimal("5.0"),
    "created_at": datetime(2026, 5, 1, tzinfo=UTC),
    "tags": ["a"],
}
ENVELOPE = record("Envelope", before=["null", "Review"], after=["null", "Review"], op="string")
DATETIME = {"type": "long", "logicalType": "timestamp-millis"}
TABLE = record(
    "db.shop.review.Value",
    review_id="long",
    text="string",
    rating=["null", record("VariableScaleDecimal", scale="int", value="bytes")],
    created_at=["null", DATETIME | {"connect.name": "org.apache.kafka.connect.data.Timestamp"}],
    updated_at={"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"},
)
KEY = record("db.shop.review.Key", review_id="long")
ORDER = record("Order", total="int")
GUID = uuid.UUID(int=7)
ANSWERS = {
    "/schemas/ids/1": {"schema": json.dumps(REVIEW)},
    f"/schemas/guids/{GUID}": {"schema": json.dumps(REVIEW)},
    "/subjects/shop%2Freview/versions/3": {"schema": json.dumps(REVIEW)},
    "/schemas/ids/2": {
        "schema": json.dumps(ENVELOPE),
        "references": [{"name": "Review", "subject": "shop/review", "version": 3}],
    },
    "/schemas/ids/3": {"schema": json.dumps(record("A", x={"type": "array", "items": "null"}))},
    "/schemas/ids/4": {"schema": json.dumps(record("Node", next=["null", "Node"]))},
    "/schemas/ids/5": {"schema": "message Review {}", "schemaType": "PROTOBUF"},
    "/subjects/order/versions/1": {"schema": json.dumps(ORDER)},
    "/schemas/ids/6": {
        "schema": '["Order", "Review"]',
        "references": [
            {"name": "Order", "subject": "order", "version": 1},
            {"name": "Review", "subject": "shop/review", "version": 3},
        ],
    },
    "/schemas/ids/7": {"schema": json.dumps(TABLE)},
    "/schemas/ids/8": {"schema": json.dumps(KEY)},
}


class StandInRegistry(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.trouble:
            status, body = self.server.trouble
        elif self.headers["Authorization"] != "Basic dXNlcjpzM2NyZXQ=":
            status, body = 401, b""
        elif self.path in ANSWERS:
            status, body = 200, orjson.dumps(ANSWERS[self.path])
        else:
            status, body = 404, b'{"error_code": 40403, "message": "Schema not found"}'
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def registry():
    with HTTPServer(("127.0.0.1", 0), StandInRegistry) as server:
        server.requests, server.trouble = 0, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def decoder(registry):
    return decoder_of(registry)


def decoder_of(registry, **settings):
    return Decoder(
        InputSettings(
            input_format="avro",
            schema_registry_url=f"http://127.0.0.1:{registry.server_port}",
            schema_registry_username="user",
            schema_registry_password="s3cret",
            pass_through=["tags"],
            **settings,
        )
    )


def encoded(schema, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def framed(schema_id, payload):
    return b"\x00" + schema_id.to_bytes(4) + payload


PAYLOAD = encoded(REVIEW, VALUES)
HUGE = encoded("long", 2**40)


def test_a_review_is_read_and_its_schema_fetched_once(decoder, registry):
    for _ in range(3):
        [change] = decoder.decode(None, framed(1, PAYLOAD))
    assert change.review.model_dump(mode="json", exclude_none=True) == {
        "review_id": "900000000000000001",
        "text": "很好",
        "rating": 5,
        "created_at": "2026-05-01T00:00:00Z",
    }
    assert (change.extra, registry.requests) == ({"tags": ["a"]}, 1)


@pytest.mark.parametrize("header", [b"\x01" + GUID.bytes, framed(1, b"")])
def test_the_schema_id_may_come_in_a_header(decoder, header):
    [change] = decoder.decode(None, PAYLOAD, [("__value_schema_id", header)])
    assert change.review.text == "很好"


def test_a_debezium_envelope_with_a_referenced_schema_is_unpacked(decoder):
    delete = b"\x02" + PAYLOAD + b"\x00" + encoded("string", "d")
    [change] = decoder.decode(None, framed(2, delete))
    assert (change.kind, change.review.review_id) == ("deleted", "900000000000000001")


def test_a_union_of_references_is_read_and_its_other_types_can_be_filtered_out(registry):
    decoder = decoder_of(registry, row_filter={"@table": "Review"})
    [change] = decoder.decode(None, framed(6, b"\x02" + PAYLOAD))
    assert (change.review.text, change.review.rating) == ("很好", 5)
    assert decoder.decode(None, framed(6, b"\x00\x02")) == []


def test_debeziums_times_are_on_the_wall_clock_and_its_key_names_a_review(decoder):
    row = {"review_id": 7, "text": "很好", "rating": {"scale": 1, "value": b"\x28"}}
    row |= {"created_at": 1777626300_000, "updated_at": 1777626360_000_000}
    key = framed(8, encoded(KEY, row))
    [change] = decoder.decode(key, framed(7, encoded(TABLE, row)))
    assert change.review.model_dump(mode="json", exclude_none=True) == {
        "review_id": "7",
        "text": "很好",
        "rating": 4,
        "created_at": "2026-05-01T09:05:00+08:00",
        "updated_at": "2026-05-01T09:06:00+08:00",
    }
    [change] = decoder.decode(key, None)
    assert (change.kind, change.review.review_id) == ("deleted", "7")


@pytest.mark.timeout(20)
def test_a_huge_decimal_and_an_impossible_time_cost_only_their_fields(decoder):
    rating, time = encoded("bytes", b"\x77" * 10**6), b"\x02" + encoded("long", 2**62)
    [change] = decoder.decode(None, framed(1, b"\x02\x00" + rating + time + b"\x00"))
    assert change.review.unreadable == ("rating", "created_at")


@pytest.mark.parametrize(
    "trouble", [(503, b""), (401, b""), (404, b"<html>"), (200, b"<html>"), (None, b"")]
)
def test_a_registry_in_trouble_is_an_outage_and_the_record_is_read_after_it(
    decoder, registry, trouble
):
    registry.trouble = trouble
    with pytest.raises(DecoderOutageError, match="ZHENPING_SCHEMA_REGISTRY") as caught:
        decoder.decode(None, framed(1, PAYLOAD))
    assert "s3cret" not in str(caught.value)
    registry.trouble = None
    assert len(decoder.decode(None, framed(1, PAYLOAD))) == 1


BAD_RECORDS = {
    "json": (b'{"review_id": "r1"}', "wrong_format"),
    "unregistered": (framed(99, PAYLOAD), "unknown_schema"),
    "protobuf": (framed(5, PAYLOAD), "unknown_schema"),
    "cut short": (framed(1, PAYLOAD[:-3]), "invalid_avro"),
    "too long": (framed(1, PAYLOAD + b"\x00"), "invalid_avro"),
    "not utf-8": (framed(1, PAYLOAD.replace("很".encode(), b"\xff" * 3)), "invalid_avro"),
    "endless number": (framed(1, b"\xff" * 10**6), "invalid_avro"),
    "huge string": (framed(1, b"\x02" + HUGE), "invalid_avro"),
    "huge list": (framed(1, b"\x02\x00\x02\x32\x00" + HUGE + b"\x00" * 1000), "invalid_avro"),
    "endless nulls": (framed(3, HUGE), "unknown_schema"),
    "endless nesting": (framed(4, b"\x02" * 10**6), "unknown_schema"),
}


@pytest.mark.timeout(20)
@pytest.mark.parametrize(("value", "reason"), BAD_RECORDS.values(), ids=BAD_RECORDS)
def test_a_bad_record_is_refused_in_bounded_memory(decoder, value, reason):
    tracemalloc.start()
    try:
        with pytest.raises(InvalidRecordError) as caught:
            decoder.decode(None, value)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert caught.value.reason == reason
    assert peak < 10_000_000


def test_no_payload_breaks_the_reader(decoder):
    rng, refused = random.Random(7), 0
    for _ in range(5000):
        at = rng.randrange(len(PAYLOAD))
        payload = PAYLOAD[:at] + rng.randbytes(rng.randrange(4)) + PAYLOAD[at + rng.randrange(4) :]
        try:
            decoder.decode(None, framed(1, payload))
        except InvalidRecordError as error:
            refused += 1
            assert str(error).isascii()
    assert 1000 < refused < 4900


def test_a_ca_file_that_holds_no_certificate_is_named():
    settings = InputSettings(
        input_format="avro", schema_registry_url="https://unused", schema_registry_ca_file=__file__
    )
    with pytest.raises(ZhenpingError, match="ZHENPING_SCHEMA_REGISTRY_CA_FILE"):
        Decoder(settings)
