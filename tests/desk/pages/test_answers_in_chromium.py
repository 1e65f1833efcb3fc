"""The pages as staff use them."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from stack import wait_until
from tests.consumer.shop import zhenping
from tests.desk.rig import complaint, wait_for_alerts

pytestmark = pytest.mark.servers

MARKUP = "<img src=x onerror=alert(1)></script>{{7*7}}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_every_page_fits_a_phone_in_both_languages_and_markup_stays_text(rig, visit):
    desk = rig.open()
    assert "还没有评论" in desk.get("/shop").text
    text, product = f"{MARKUP}{'a' * 150}开不了机", f"<b>{'9' * 80}"
    rig.send(
        complaint(
            "r1",
            text,
            product_id=product,
            flags=["fake_positive", "deep_negative"],
            created_at=datetime.now(UTC),
        )
    )
    wait_for_alerts(desk, 1)
    wait_until(lambda: desk.get("/api/shop").json()["reviews"], "the summaries")
    pages = ["/", "/alert?id=r1", "/shop", f"/product?id={product}", "/products", "/try"]
    for locale, language in ("zh-CN", "zh-CN"), ("en-GB", "en"):
        page = visit(desk.base_url, locale, viewport={"width": 360, "height": 740})
        expect(page.get_by_role("article")).to_be_in_viewport()
        expect(page.get_by_role("article")).to_contain_text(MARKUP)
        for path in [*pages, "/sign-in", "/missing"]:
            assert page.goto(path).status == (404 if path == "/missing" else 200)
            assert page.locator("html").get_attribute("lang") == language
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
            assert page.locator("main img, main script").count() == 0
    page.goto("/shop")
    assert page.locator(".columns rect.negative").bounding_box()["height"] == pytest.approx(90)

    page.goto("/try")
    page.get_by_label("Review text").fill("用了两天就坏了，客服一直不理人，太失望了")
    button(page, "Score").click()
    expect(page.locator("#verdict")).to_contain_text("this raises an alert")
    page.goto("/docs")
    expect(page.get_by_text("/api/score", exact=True)).to_be_visible()


def test_a_report_is_one_file_with_charts_for_the_shop_and_each_product(visit, tmp_path):
    samples = Path(__file__).parents[3] / "cli/zhenping_cli/sample_reviews.jsonl"
    done = zhenping("report", samples, "-o", tmp_path / "report.html", "--language", "en")
    assert done.returncode == 0, done.stderr
    page = visit((tmp_path / "report.html").as_uri(), offline=True)
    expect(page.locator(".tile").first).to_have_text("Reviews300")
    expect(page.locator("svg.columns")).to_have_count(1 + 8)
    assert page.locator("svg.columns").first.bounding_box()["height"] == 180
    page.get_by_role("table").get_by_role("link", name="rice-08").click()
    expect(page.get_by_role("heading", name="rice-08")).to_be_in_viewport()
