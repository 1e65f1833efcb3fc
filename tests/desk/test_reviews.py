"""GET /api/reviews, and its export."""

import csv
import io

import pytest

from tests.store.verdicts import complaint, no_text, on, verdict


@pytest.fixture(scope="module")
def desk(shared_rig):
    shared_rig.send(
        complaint("leak", "=1+1 漏水&hellip;", created_at=on(1), shop_id="s1"),
        verdict("later", follow_up="有点烫", created_at=on(2, 15), rating=4, order_id="77"),
        no_text("bare", created_at=on(2, 16), product_id="p2"),
    )
    return shared_rig.open()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("q=&level=&from=", ["bare", "later", "leak"]),
        ("q=烫", ["later"]),
        ("q=+77+", ["later"]),
        ("from=2026-05-02&to=2026-05-02", ["later"]),
        ("from=0001-01-01&to=9999-12-31&sort=oldest&product_id=p1", ["leak", "later"]),
        ("shop_id=s1&rating=5&level=complaint&topic=defect&theme=漏水", ["leak"]),
    ],
)
def test_the_list_and_its_export_hold_the_same_reviews(desk, query, expected):
    page = desk.get(f"/api/reviews?{query}").json()
    assert ([each["review_id"] for each in page["reviews"]], page["total"]) == (
        expected,
        len(expected),
    )
    rows = csv.DictReader(io.StringIO(desk.get(f"/api/reviews.csv?{query}").text.lstrip("\ufeff")))
    assert [row["review_id"] for row in rows] == expected


def test_a_search_confirms_nothing_that_is_masked(database_url, rig):
    rig.send(verdict("r1", "漏水，打13812345678", follow_up="我叫王小明，住在幸福路12号"))
    desk = rig.open()
    found = {
        words: desk.get("/api/reviews", params={"q": words}).json()["total"]
        for words in ("漏水", "打138", "13812345678", "1381", "5", "王小明", "王", "幸福路")
    }
    assert {words for words, total in found.items() if total} == {"漏水", "打138"}


def test_a_cursor_leads_on_and_a_count_may_stop_early(desk):
    first = desk.get("/api/reviews?limit=2").json()
    rest = desk.get("/api/reviews", params={"cursor": first["cursor"]}).json()
    assert (rest["total"], len(rest["reviews"]), rest["cursor"]) == (3, 1, None)
    cut = desk.get("/api/reviews?product_id=p1&count_up_to=1").json()
    assert (cut["total"], cut["total_is_floor"]) == (1, True)


def test_the_export_shows_text_as_text(desk):
    assert "'=1+1 漏水…" in desk.get("/api/reviews.csv").text


@pytest.mark.parametrize(
    "days", ["from=0001-01-01&to=9999-12-31", "to=0001-01-01", "from=2030-01-01&to=2020-01-01"]
)
def test_any_period_has_a_summary(desk, days):
    for path in "shop", "products", "products/p1":
        assert desk.get(f"/api/{path}?{days}").status_code == 200
