"""The pages of figures, the upload and the report, as people use them."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.consumer.shop import zhenping
from tests.desk.rig import complaint
from tests.store.verdicts import deletion, on, verdict
from zhenping_store import StoreUnavailable

pytestmark = pytest.mark.servers

MARKUP = "<img src=x onerror=alert(1)></script>{{7*7}}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_every_page_fits_a_phone_in_both_languages_and_markup_stays_text(rig, visit):
    text, product = f"{MARKUP}{'a' * 150}开不了机", f"<b>{'9' * 80}"
    fields = {"product_id": product, "product_name": MARKUP, "variant": MARKUP, "shop_id": MARKUP}
    said = complaint("r1", text, flags=["fake_positive", "deep_negative"], **fields)
    said["opinions"][0]["theme"] = MARKUP
    rig.send(said | {"created_at": on(3)}, verdict("r2", created_at=on(5)))
    desk = rig.open()
    pages = ["/", "/alert?id=r1", "/shop", f"/product?id={product}", "/products", "/themes"]
    pages += [f"/theme?name={MARKUP}", "/upload", "/try", "/sign-in", "/missing", "/reviews?q=img"]
    for locale, language in ("zh-CN", "zh-CN"), ("en-GB", "en"):
        page = visit(desk.base_url, locale, viewport={"width": 360, "height": 740})
        for path in pages:
            assert page.goto(path).status == (404 if path == "/missing" else 200)
            assert page.locator("html").get_attribute("lang") == language
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
            assert page.locator("main img, main script").count() == 0
        expect(page.get_by_role("article")).to_be_in_viewport()
        expect(page.get_by_role("article")).to_contain_text(MARKUP)

    page.goto("/try")
    page.get_by_label("Review text").fill("用了两天就坏了，客服一直不理人，太失望了")
    button(page, "Score").click()
    expect(page.locator("#verdict")).to_contain_text("this raises an alert")
    page.goto("/docs")
    expect(page.get_by_text("/api/score", exact=True)).to_be_visible()


def test_from_an_empty_desk_through_a_corrected_upload_to_a_bar_and_its_workbook(rig, visit):
    page = visit(rig.open(desk_upload_megabytes=1).base_url)
    page.goto("/shop")
    page.get_by_role("link", name="Upload an export").click()

    def choose(content):
        file = {"name": "may.csv", "mimeType": "text/csv", "buffer": content.encode()}
        page.locator("input[type=file]").set_input_files(file)

    choose("x" * 1_100_000)
    expect(page.get_by_role("alert")).to_contain_text("1 MB at most")
    choose(
        "评论内容,甲,评论时间\n很好用，非常满意,5,2026-05-01\n"
        "用了两天就坏了，太失望了，电话13812345678,4,2026-05-03\n"
    )
    expect(page.locator("#reading")).to_contain_text("电话138******78")
    page.get_by_label("Stars", exact=True).select_option("rating=甲")
    expect(page.get_by_role("img", name="4 of 5 stars")).to_be_visible()
    button(page, "Load the reviews").click()
    page.get_by_role("link", name="See the overview").click()
    expect(page.locator(".tile", has_text="Mean stars")).to_contain_text("4.50")

    bar = page.locator(".chart rect.bad").first
    assert bar.bounding_box()["height"] == pytest.approx(75)
    bar.click()
    expect(page.get_by_role("article")).to_contain_text("用了两天就坏了")
    page.get_by_role("searchbox").fill("失望")
    page.keyboard.press("Enter")
    expect(page.locator("mark.found")).to_have_text("失望")
    assert "complains=true" in page.url and "=&" not in page.url
    with page.expect_download() as download:
        page.get_by_role("link", name="Export workbook").click()
    assert download.value.suggested_filename == "reviews.xlsx"


def test_an_open_page_drops_a_deleted_review_and_says_what_is_down(rig, visit, monkeypatch):
    rig.send(complaint("r1"), verdict("r2"))
    desk = rig.open()
    page = visit(desk.base_url)
    page.goto("/reviews")
    rig.send(deletion("r1"))
    monkeypatch.setattr(desk.desk, "is_filling", lambda: True)
    expect(page.get_by_role("article")).to_contain_text(["很好用", "has been deleted"])
    expect(page.locator("#trouble")).to_contain_text("still loading")

    def down():
        raise StoreUnavailable("it is down")

    monkeypatch.setattr(desk.desk.store.database, "reading", down)
    expect(page.locator("#trouble")).to_contain_text("The database is down")
    assert desk.get("/shop").status_code == 503
    desk.stop()
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")


def test_a_report_is_one_file_that_prints_as_a_few_pages(visit, tmp_path):
    samples = Path(__file__).parents[3] / "cli/zhenping_cli/sample_reviews.jsonl"
    done = zhenping("report", samples, "-o", tmp_path / "report.html", "--language", "en")
    assert done.returncode == 0, done.stderr
    page = visit((tmp_path / "report.html").as_uri(), offline=True)
    expect(page.locator(".tile").first).to_have_text("Reviews 300")
    expect(page.locator("#products tbody tr")).to_have_count(8)
    assert page.locator("a:not([href^='#'])").count() == 0
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 4
