from pathlib import Path

import orjson
import pytest

from zhenping_cli.settings import load_settings
from zhenping_consumer.decoding import Decoder, InputSettings, InvalidRecordError

EVENTS = Path(__file__).with_name("events")
COLUMNS = {
    "review_id": "id",
    "product_id": "sku",
    "rating": "star",
    "text": "content",
    "created_at": "created",
}
ROW = {"id": 1, "sku": "p1", "star": 5, "content": "很好", "created": None, "likes": 0}
UNAVAILABLE = "__debezium_unavailable_value"


def lines(name):
    return (EVENTS / name).read_bytes().splitlines()


def decode(message, input_format="json", fields=COLUMNS, **settings):
    decoder = Decoder(InputSettings(input_format=input_format, fields=fields, **settings))
    return decoder.decode(None, message if isinstance(message, bytes) else orjson.dumps(message))


def refusal(*args, **settings):
    with pytest.raises(InvalidRecordError) as caught:
        decode(*args, **settings)
    return caught.value


def kinds(changes):
    return [(change.kind, change.review.review_id) for change in changes]


def update(input_format, before, after, table="review"):
    old = {name: value for name, value in before.items() if after[name] != value}
    origin = {"database": "shop", "table": table}
    return {
        "canal": origin | {"type": "UPDATE", "isDdl": False, "data": [after], "old": [old]},
        "maxwell": origin | {"type": "update", "data": after, "old": old},
        "debezium": {"op": "u", "before": before, "after": after, "source": {"table": table}},
    }[input_format]


def with_schema(after, **columns):
    fields = [{"field": name, **columns.get(name, {})} for name in after]
    schema = {"type": "struct", "fields": [{"field": "after", "fields": fields}]}
    return {"schema": schema, "payload": {"op": "c", "before": None, "after": after}}


@pytest.mark.parametrize("input_format", ["canal", "debezium", "maxwell"])
class TestChangeStreams:
    def test_three_reviews_come_and_one_goes(self, input_format):
        changes = [c for line in lines(f"{input_format}.jsonl") for c in decode(line, input_format)]
        assert kinds(changes) == [
            ("written", "900000000000000001"),
            ("written", "900000000000000002"),
            ("written", "900000000000000003"),
            ("deleted", "900000000000000003"),
        ]
        assert changes[1].review.model_dump(mode="json", exclude_none=True) == {
            "review_id": "900000000000000002",
            "product_id": "p1",
            "rating": 5,
            "text": "用了两天就坏了，客服一直不理人，太失望了",
            "created_at": "2026-05-01T10:12:00+08:00",
        }
        assert (changes[3].review.text, changes[3].review.product_id) == ("", "p2")

    @pytest.mark.parametrize(
        ("changed", "expected"),
        [
            ({"likes": 3}, []),
            ({"likes": 3, "updated_at": "2026-05-02 10:00:00"}, []),
            ({"shop_id": 2}, [("deleted", "1"), ("written", "1")]),
            ({"content": "坏了"}, [("written", "1")]),
            ({"star": 1}, [("written", "1")]),
            ({"id": 2}, [("deleted", "1"), ("written", "2")]),
        ],
    )
    def test_an_update_counts_only_if_it_touches_the_review(self, input_format, changed, expected):
        row = ROW | {"shop_id": 1, "updated_at": None}
        message = update(input_format, row, row | changed)
        assert kinds(decode(message, input_format, pass_through=["likes"])) == expected

    def test_other_tables_are_passed_over(self, input_format):
        only_reviews = {"row_filter": {"@table": ["review", "review_2"]}}
        other = update(input_format, {"total": 1}, {"total": 2}, table="orders")
        ours = update(input_format, ROW, ROW | {"star": 4})
        assert decode(other, input_format, **only_reviews) == []
        assert kinds(decode(ours, input_format, **only_reviews)) == [("written", "1")]

    def test_a_delete_in_another_table_deletes_no_review(self, input_format):
        def delete(row):
            return {
                "canal": {"type": "DELETE", "data": [row]},
                "maxwell": {"type": "delete", "database": "shop", "data": row},
                "debezium": {"op": "d", "before": row},
            }[input_format]

        order = {"id": 1, "sku": "p1", "hidden": 0}
        assert refusal(delete(order), input_format).reason == "missing_field"
        assert decode(delete(order), input_format, row_filter={"kind": "review"}) == []
        hiding = update(input_format, order, order | {"hidden": 1}, table="orders")
        assert refusal(hiding, input_format, row_filter={"hidden": 0}).reason == "missing_field"
        assert kinds(decode(delete({"id": 1, "shop": 7}), input_format)) == [("deleted", "1")]

    def test_a_row_that_leaves_the_filter_is_deleted_until_it_returns(self, input_format):
        shown, hidden = ROW | {"hidden": "0"}, ROW | {"hidden": "1"}
        visible = {"row_filter": {"hidden": False}}
        results = [
            kinds(decode(update(input_format, *rows), input_format, **visible))
            for rows in [(shown, hidden), (hidden, hidden | {"star": 1}), (hidden, shown)]
        ]
        assert results == [[("deleted", "1")], [], [("written", "1")]]

    def test_a_wrong_text_column_is_refused(self, input_format):
        line = lines(f"{input_format}.jsonl")[0]
        error = refusal(line, input_format, COLUMNS | {"text": "body"})
        assert error.reason == "missing_field"
        assert "body: Field required (check ZHENPING_FIELDS" in str(error)

    def test_another_format_is_refused_rather_than_passed_over(self, input_format):
        others = {"canal", "debezium", "maxwell"} - {input_format}
        reasons = {refusal(lines(f"{other}.jsonl")[0], input_format).reason for other in others}
        assert reasons == {"wrong_format"}


def test_the_manuals_example_reads_a_canal_topic(tmp_path):
    page = (Path(__file__).parents[3] / "docs/inputs.md").read_text("utf-8")
    (tmp_path / "shop.toml").write_text(page.split("```")[1].removeprefix("toml"))
    row = ROW | {"is_deleted": "0", "buyer_id": "b1"}
    message = orjson.dumps({"table": "review", "type": "INSERT", "data": [row]})
    [change] = Decoder(load_settings(tmp_path / "shop.toml")).decode(None, message)
    assert (change.review.text, change.extra) == ("很好", {"buyer_id": "b1"})


def test_a_follow_up_comes_under_the_same_id_which_keeps_its_digits():
    fields = {"review_id": "id", "text": "content", "follow_up": "afterUserComment.content"}
    first, second = (decode(line, fields=fields)[0] for line in lines("jd_follow_up.jsonl"))
    assert kinds([first, second]) == [
        ("written", "900000000000000001"),
        ("written", "900000000000000001"),
    ]
    assert second.review.follow_up == "才半个月就充不进电了，售后还不给换，别买"


@pytest.mark.parametrize("fields", [{}, {"text": "text"}], ids=["direct", "mapped"])
class TestPlainJson:
    def test_each_bad_record_has_its_reason(self, fields):
        bad = list(lines("bad.txt"))
        for line in bad[4:6]:
            assert decode(line, fields=fields)[0].review.unreadable == ("rating",)
        errors = [refusal(line, fields=fields) for line in bad[:4] + bad[6:]]
        assert [error.reason for error in errors] == [
            "invalid_json",
            "wrong_format",
            "missing_field",
            "invalid_field",
            "invalid_json",
        ]
        assert all(str(error).isascii() for error in errors)

    @pytest.mark.parametrize(
        ("value", "reason"),
        [
            (b'{"review_id": "1", "text": "\xff\xfe"}', "invalid_json"),
            (b'{"review_id": "1", "text": "", "x": ' + b"[" * 500_000, "invalid_json"),
            (b'{"review_id": "1", "text": "' + b"a" * 2**20 + b'"}', "too_large"),
            (b"", "invalid_json"),
        ],
        ids=["utf-8", "nesting", "size", "empty"],
    )
    def test_damaged_bytes_are_refused(self, fields, value, reason):
        assert refusal(value, fields=fields).reason == reason

    def test_half_an_emoji_and_nan_are_read(self, fields):
        [change] = decode(b'{"review_id": 1, "text": "a\\ud83d", "rating": NaN}', fields=fields)
        assert (change.review.text, change.review.rating) == ("a\ufffd", None)

    def test_a_bare_time_is_in_the_configured_zone(self, fields):
        message = {"review_id": 1, "text": "", "created_at": "2026-07-01 09:00:00"}
        [change] = decode(message, fields=fields, time_zone="Europe/Berlin")
        assert change.review.created_at.isoformat() == "2026-07-01T09:00:00+02:00"


def test_the_rating_map_translates_and_counts_what_it_lacks():
    rating_map = {"good": 5, "10": 5, "0": None}
    stars = [decode(ROW | {"star": s}, rating_map=rating_map)[0] for s in ("good", 10.0, 0)]
    assert [change.review.rating for change in stars] == [5, 5, None]
    assert decode(ROW | {"star": 5}, rating_map=rating_map)[0].review.unreadable == ("rating",)


def test_paths_lead_through_lists_and_json_columns():
    row = {"id": 1, "body": '{"parts": [{"zh": "很好"}]}', "shop": {"id": 7}}
    fields = {"review_id": "id", "text": "body.parts.0.zh"}
    [change] = decode(row, fields=fields, pass_through=["shop.id", "absent"])
    assert (change.review.text, change.extra) == ("很好", {"shop.id": 7})


def test_a_pass_through_field_that_could_not_be_written_is_refused():
    value = b'{"id": 1, "content": "", "x": ' + b"[" * 300 + b"]" * 300 + b"}"
    assert refusal(value, pass_through=["x"]).reason == "invalid_field"


def test_a_flood_of_bad_rows_refuses_the_whole_message():
    error = refusal({"type": "INSERT", "data": [ROW] + [{}] * 300_000}, "canal")
    assert (error.reason, error.changes, error.rows) == ("missing_field", (), ())


def test_nesting_too_deep_to_compare_is_refused():
    row = b'{"id": 1, "content": ' + b"[" * 1020 + b"]" * 1020 + b"}"
    refusal(b'{"op": "u", "before": %b, "after": %b}' % (row, row), "debezium")


def test_one_bad_row_does_not_cost_the_others():
    rows = [ROW, ROW | {"id": 2, "content": ["9"]}, None, ROW | {"id": 4}]
    error = refusal({"type": "INSERT", "data": rows}, "canal")
    assert [(change.row, change.review.review_id) for change in error.changes] == [
        (0, "1"),
        (3, "4"),
    ]
    assert error.rows == [1, 2]
    assert str(error).startswith("2 of 4 rows; data[1]: content: should be a string")


@pytest.mark.parametrize(
    ("input_format", "message"),
    [
        ("canal", {"type": "INSERT", "isDdl": False, "data": None}),
        ("maxwell", {"type": "table-alter", "database": "shop", "sql": "alter table"}),
        ("maxwell", {"type": "bootstrap-start", "database": "shop", "data": {}}),
        ("debezium", {"op": "t", "source": {}}),
        ("debezium", {"ts_ms": 1777600000100}),
        ("debezium", {"schema": None, "payload": None}),
    ],
)
def test_bookkeeping_is_passed_over(input_format, message):
    assert decode(message, input_format) == []


class TestDebezium:
    @pytest.mark.parametrize(
        ("name", "value"),
        [
            ("Timestamp", 1777626300_000),
            ("MicroTimestamp", 1777626300_000_000),
            ("NanoTimestamp", 1777626300_000_000_000),
        ],
    )
    def test_a_datetime_is_wall_clock_time(self, name, value):
        typed = with_schema(ROW | {"created": value}, created={"name": f"io.debezium.time.{name}"})
        for message in (typed, typed["payload"]):
            [change] = decode(message, "debezium")
            assert change.review.created_at.isoformat() == "2026-05-01T09:05:00+08:00"

    def test_a_plain_number_column_is_a_unix_time(self):
        typed = with_schema(ROW | {"created": 1777626300_000})
        changes = decode(typed, "debezium")
        changes += decode(typed["payload"], "debezium", debezium_times="epoch")
        assert [c.review.created_at.isoformat() for c in changes] == [
            "2026-05-01T09:05:00+00:00"
        ] * 2

    def test_decimals_are_unpacked(self):
        message = with_schema(
            ROW | {"id": {"scale": 0, "value": "DH1xO0naAAE="}, "star": "Mg=="},
            id={"name": "io.debezium.data.VariableScaleDecimal"},
            star={"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "1"}},
        )
        [change] = decode(message, "debezium")
        assert (change.review.review_id, change.review.rating) == ("900000000000000001", 5)

    def test_a_delete_needs_only_the_key(self):
        message = {"op": "d", "before": {"id": 1, "star": 0, "content": "", "hidden": None}}
        assert kinds(decode(message, "debezium", row_filter={"hidden": 0})) == [("deleted", "1")]

    def test_a_whole_old_row_names_its_shop_though_the_key_does_not(self):
        decoder = Decoder(InputSettings(input_format="debezium", fields=COLUMNS))
        source = {"connector": "postgresql"}
        value = orjson.dumps({"op": "d", "before": ROW | {"shop_id": 3}, "source": source})
        assert decoder.decode(b'{"id": 1}', value)[0].review.shop_id == "3"

    def test_the_mark_for_an_unchanged_text_is_never_scored(self):
        row = {"review_id": 1, "text": UNAVAILABLE, "rating": 5}
        for message, input_format in [(row, "json"), ({"op": "c", "after": row}, "debezium")]:
            error = refusal(message, input_format, {})
            assert (error.reason, "REPLICA IDENTITY FULL" in str(error)) == (
                "unavailable_value",
                True,
            )

    def test_an_unchanged_text_is_taken_from_the_old_row(self):
        after = ROW | {"content": UNAVAILABLE, "star": 4}
        [change] = decode({"op": "u", "before": ROW, "after": after}, "debezium")
        assert (change.review.text, change.review.rating) == ("很好", 4)

    @pytest.mark.parametrize(
        ("name", "value", "expected", "unreadable"),
        [
            ("io.debezium.time.Date", 20574, "2026-05-01T00:00:00+08:00", ()),
            ("io.debezium.time.Date", 0, None, ()),
            ("io.debezium.time.Timestamp", 0, None, ()),
            ("io.debezium.time.ZonedTimestamp", "1970-01-01T00:00:00Z", None, ()),
            ("io.debezium.time.MicroTimestamp", 2**63 - 1, None, ("created_at",)),
            ("io.debezium.time.Timestamp", -62135596800000, None, ("created_at",)),
        ],
    )
    def test_no_time_costs_a_verdict(self, name, value, expected, unreadable):
        typed = with_schema(ROW | {"created": value}, created={"name": name})
        for message in (typed, typed["payload"]):
            review = decode(message, "debezium")[0].review
            assert (review.created_at and review.created_at.isoformat()) == expected
            assert review.unreadable == unreadable

    def test_a_damaged_decimal_costs_only_its_field(self):
        decimal = {"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "1"}}
        [change] = decode(with_schema(ROW | {"star": "*"}, star=decimal), "debezium")
        assert change.review.unreadable == ("rating",)

    @pytest.mark.parametrize(("star", "rating"), [("Mg==", 5), ("AZA=", 4), ("BQ==", None)])
    def test_stars_in_a_decimal_with_no_schema_are_read_if_one_scale_fits(self, star, rating):
        [change] = decode({"op": "c", "after": ROW | {"star": star}}, "debezium")
        assert change.review.rating == rating

    def test_an_update_of_another_table_with_no_old_row_deletes_nothing(self):
        for row in ({"id": 1, "total": 9}, {"id": 1, "content": "a question"}):
            message = {"op": "u", "before": None, "after": row}
            assert decode(message, "debezium", row_filter={"hidden": 0}) == []

    def test_a_document_is_read_from_extended_json(self):
        document = {
            "_id": {"$oid": "6634a1"},
            "sku": {"$numberLong": "900000000000000001"},
            "star": {"$numberDecimal": "4.0"},
            "body": {"zh": "很好"},
            "created": {"$date": 1777597500000},
        }
        message = {"op": "c", "after": orjson.dumps(document).decode()}
        [change] = decode(message, "debezium", COLUMNS | {"review_id": "_id", "text": "body.zh"})
        assert change.review.model_dump(mode="json", exclude_none=True) == {
            "review_id": "6634a1",
            "product_id": "900000000000000001",
            "rating": 4,
            "text": "很好",
            "created_at": "2026-05-01T01:05:00Z",
        }

    @pytest.mark.parametrize("mark", [{"__deleted": "true"}, {"__deleted": True}])
    def test_a_flattened_delete_is_a_delete_in_our_own_fields_too(self, mark):
        assert kinds(decode({"review_id": 7, "text": "坏了"} | mark, fields={})) == [
            ("deleted", "7")
        ]

    def test_only_its_key_tells_a_bare_flattened_row_from_plain_json(self):
        decoder = Decoder(InputSettings())
        value = orjson.dumps({"review_id": 7, "text": "", "created_at": 1777626300_000})
        reviews = [decoder.decode(key, value)[0].review for key in (b'{"review_id":7}', b"7")]
        assert [review.created_at.isoformat() for review in reviews] == [
            "2026-05-01T09:05:00+08:00",
            "2026-05-01T09:05:00+00:00",
        ]

    def test_a_mapping_may_still_lead_through_the_payload(self):
        fields = {"review_id": "payload.id", "text": "payload.content"}
        assert kinds(decode({"schema": {}, "payload": ROW}, fields=fields)) == [("written", "1")]
