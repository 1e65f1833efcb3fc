import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from tests.desk.rig import complaint, ids

FORMULA = '=HYPERLINK("http://example.invalid","坏了")'


@pytest.fixture(scope="module")
def desk(shared_rig):
    clock = shared_rig.store.database
    clock.now = lambda: datetime.now(UTC) - timedelta(hours=25)
    shared_rig.send(complaint("late"))
    del clock.now
    shared_rig.send(
        complaint(
            "fake", FORMULA, "坏了", "authenticity", order_id="900000000000000001", level="urgent"
        ),
        complaint("mild", product_id="手机/1"),
    )
    return shared_rig.open(time_zone="Asia/Tokyo")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"product_id": "", "aspect": "", "assignee": ""}, ["mild", "fake", "late"]),
        ({"sort": "severity"}, ["fake", "mild", "late"]),
        ({"sort": "call"}, ["fake", "late", "mild"]),
        ({"product_id": " p9 ", "aspect": "product", "status": "open"}, ["late"]),
        ({"overdue": "true"}, ["late"]),
        ({"assignee": "ann"}, []),
    ],
)
def test_the_list_and_its_export_hold_the_same_alerts(desk, filters, expected):
    assert ids(desk, **filters) == expected
    exported = desk.get("/api/alerts.csv", params=filters).content.decode("utf-8-sig")
    assert [row["review_id"] for row in csv.DictReader(io.StringIO(exported))] == expected


def test_a_cursor_leads_to_the_next_page(desk):
    cursor = desk.get("/api/alerts?limit=2").json()["cursor"]
    assert ids(desk, cursor=cursor) == ["late"]


def test_the_export_is_safe_in_a_spreadsheet(desk):
    exported = desk.get("/api/alerts.csv?aspect=authenticity").content.decode()
    assert exported.startswith("\ufeff")
    [row] = csv.DictReader(io.StringIO(exported[1:]))
    assert (row["text"], row["order_id"]) == (f"'{FORMULA}", "900000000000000001\t")


def test_products_are_listed_found_and_summed_up(desk):
    listed = desk.get("/api/products").json()["products"]
    assert [(each["product_id"], each["reviews"]) for each in listed] == [("p9", 2), ("手机/1", 1)]
    assert desk.get("/api/products?search=手").json()["total"] == 1
    assert desk.get("/api/products/手机/1").json()["fake_positives"] == 1
    assert desk.get("/api/products/none").json()["code"] == "no_such_product"


@pytest.mark.parametrize("query", ["status=lost", "limit=0", "limit=501", "cursor=2", "aspect=x"])
def test_a_wrong_filter_is_named(desk, query):
    answer = desk.get(f"/api/alerts?{query}")
    assert answer.status_code == 422
    assert query.partition("=")[0] in answer.json()["detail"]


def test_one_review_and_a_batch_get_the_scorers_verdicts(desk):
    review = {"text": "用了两天就坏了，客服一直不理人，太失望了", "rating": "5"}
    one = desk.post("/api/score", json=review | {"created_at": "2026-05-01 10:00:00"}).json()
    assert "fake_positive" in one["flags"]
    assert one["created_at"] == "2026-05-01T10:00:00+09:00"
    batch = desk.post("/api/score", json=[{"review_id": 9 * 10**17, "text": ""}, review]).json()
    assert [each["review_id"] for each in batch] == ["900000000000000000", "2"]
    assert (batch[0]["flags"], batch[1]["p_negative"]) == (["no_text"], one["p_negative"])


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b"[" + b",".join([b'{"text": ""}'] * 1001) + b"]", 413, "1000 reviews"),
        (b" " * 2**20 + b"{}", 413, "1 MiB"),
        (iter([b" " * 2**19] * 3), 413, "1 MiB"),
        (b'{"text": "%b"}' % (b"a" * 100_001), 422, "100000"),
        (b'[{"text": ""}, {"text": ["a"]}]', 422, "1.text"),
        (b"[7]", 422, "body.0"),
        (b"{", 422, "JSON"),
        (b"", 422, "required"),
    ],
    ids=range(8),
)
def test_bad_and_oversized_reviews_are_refused_with_the_cause(desk, body, status, named):
    answer = desk.post("/api/score", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, named in answer.json()["detail"]) == (status, True)


def test_json_that_is_not_declared_is_told_so(desk):
    assert "Content-Type" in desk.post("/api/score", content=b'{"text": ""}').json()["detail"]


def test_openapi_describes_the_api_alone(desk):
    paths = desk.get("/openapi.json").json()["paths"]
    assert all(path.startswith("/api/") for path in paths)
    assert "Review" in str(paths["/api/score"]["post"]["requestBody"])
