from operator import itemgetter

import pytest
from structlog.testing import capture_logs

from zhenping_runtime.kafka import Record
from zhenping_runtime.own_records import read_own
from zhenping_schemas.errors import NewerFormat


def read(value):
    record = Record(
        topic="t", partition=1, offset=7, timestamp=0, key=None, value=value, headers=[]
    )
    return read_own(record, itemgetter("review_id"))


def test_a_newer_version_is_refused_even_where_its_fields_would_fit():
    assert read(b'{"schema_version": 1, "review_id": "r1"}') == "r1"
    with pytest.raises(NewerFormat, match="t holds a record of schema version 2"):
        read(b'{"schema_version": 2, "review_id": "r1"}')


@pytest.mark.parametrize("value", [None, b"\xff", b"[]", b"{}", b'{"schema_version": "2"}'])
def test_a_foreign_record_is_skipped_and_its_place_is_logged(value):
    with capture_logs() as logs:
        assert read(value) is None
    assert [(line["topic"], line["partition"], line["offset"]) for line in logs] == [("t", 1, 7)]
