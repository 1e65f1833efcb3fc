"""The records that each connector wrote for the story, and the settings that read them."""

import gzip
import json
from pathlib import Path

from tests.connectors.story import FIELDS
from zhenping_runtime.kafka import Record

FOLDER = Path(__file__).with_name("captured")
VISIBLE = {"hidden": 0}


def _reading(input_format, fields=FIELDS, **row_filter):
    return {"input_format": input_format, "fields": fields, "row_filter": VISIBLE | row_filter}


READINGS = {
    f"{database}-{mode}": _reading("json" if mode == "rewritten" else "debezium")
    for database in ("postgres", "mariadb")
    for mode in ("default", "bare", "flat", "rewritten", "connect")
} | {
    "mongodb-default": _reading("debezium", FIELDS | {"review_id": "_id"}),
    "mongodb-flat": _reading("debezium", FIELDS | {"review_id": "_id"}),
    # The key holds only _id, so neither an update nor a delete names the review.
    "mongodb-changes": _reading("debezium"),
    "maxwell-full": _reading("maxwell", **{"@table": "review"}),
    "maxwell-minimal": _reading("maxwell", **{"@table": "minimal"}),
    "canal-full": _reading("canal", **{"@table": "review"}),
}
# Canal drops the key from a minimal update, so nothing can tell which review it changes.
CANAL_MINIMAL = _reading("canal", **{"@table": "minimal"})


def _path(name):
    # These two write every table to one topic.
    whole = name.startswith(("maxwell", "canal"))
    return FOLDER / f"{name.split('-')[0] if whole else name}.jsonl.gz"


def save(name, records):
    rows = ([r.timestamp, r.key and r.key.decode(), r.value and r.value.decode()] for r in records)
    lines = "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in rows)
    _path(name).write_bytes(gzip.compress(lines.encode(), mtime=0))


def load(name):
    rows = map(json.loads, gzip.decompress(_path(name).read_bytes()).splitlines())
    return [
        Record(name, 0, offset, timestamp, key and key.encode(), value and value.encode(), [])
        for offset, (timestamp, key, value) in enumerate(rows)
    ]
