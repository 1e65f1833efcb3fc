"""The pages as staff use them. No page may log an error or ask another host for anything."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from stack import wait_until
from stack.server import find_program
from tests.conftest import skip_if_missing
from tests.consumer.shop import zhenping
from tests.desk.rig import TOKENS, act, complaint, wait_for_alerts
from tests.store.verdicts import deletion

pytestmark = pytest.mark.servers

MARKUP = "<img src=x onerror=alert(1)></script>{{7*7}}"


@pytest.fixture(scope="module")
def browser():
    with skip_if_missing():
        program = find_program("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    contexts, faults = [], []

    def visit(address, locale="en-US", **options):
        contexts.append(browser.new_context(base_url=str(address), locale=locale, **options))
        page = contexts[-1].new_page()
        ours = (str(address), "data:")
        page.on("request", lambda asked: asked.url.startswith(ours) or faults.append(asked.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.goto(str(address))
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab_to(page, control):
    for _ in range(40):
        page.keyboard.press("Tab")
        if control.evaluate("control => control === document.activeElement"):
            return
    pytest.fail("Tab never reaches it")


def test_an_alert_arrives_live_and_is_resolved_by_keyboard_alone(rig, visit):
    desk = rig.open()
    page = visit(desk.base_url)
    expect(page.get_by_text("No alerts are waiting")).to_be_visible()
    rig.send(complaint("first"))
    expect(page.locator("mark")).to_have_text("不过开不了机")

    tab_to(page, button(page, "Claim"))
    page.keyboard.press("Enter")
    expect(page.get_by_label("Note")).to_be_focused()
    page.keyboard.type("sent a ")
    rig.send(complaint("second"))
    expect(page.get_by_role("article")).to_have_count(2)
    page.keyboard.type("new one")
    tab_to(page, button(page, "Resolve"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.locator(".tile", has_text="Confirmed")).to_contain_text("100%")

    rig.send(deletion("second"))
    expect(page.get_by_text("No alerts are waiting")).to_be_visible()
    page.goto("/alert?id=first")
    expect(page.locator(".history li").last).to_contain_text("sent a new one")


def test_signing_in_losing_a_claim_and_losing_the_server(rig, visit):
    desk = rig.open(desk_tokens=TOKENS)
    desk.headers["Authorization"] = f"Bearer {TOKENS['bo']}"
    rig.send(complaint("r1"))
    page = visit(desk.base_url, "zh-CN")
    page.get_by_label("你的访问令牌").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("令牌不对")
    page.get_by_label("你的访问令牌").fill(TOKENS["小王"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="小王")).to_be_visible()

    def bo_is_quicker(route):
        act(desk, "r1", "claim").raise_for_status()
        route.continue_()

    page.route("**/act", bo_is_quicker)
    button(page, "认领").click()
    expect(page.get_by_role("status")).to_have_text("bo 已经认领了这条预警。")
    expect(page.get_by_text("处理中 · bo")).to_be_visible()

    page.get_by_role("link", name="English").click()
    expect(page.locator("#pulse")).to_have_text("Live")
    desk.stop()
    expect(page.locator("#pulse")).to_contain_text("Updates have stopped")


def test_naming_filtering_and_exporting_work_without_scripts(rig, visit):
    desk = rig.open()
    rig.send(complaint("..", topic="price"), complaint("other"))
    wait_for_alerts(desk, 2)
    page = visit(desk.base_url, java_script_enabled=False)
    page.get_by_role("link", name="Set your name").click()
    page.get_by_role("textbox").fill("小李")
    button(page, "Save").click()
    page.get_by_label("Aspect").select_option("price")
    button(page, "Apply").click()
    button(page, "Claim").click()
    expect(page.get_by_role("article")).to_contain_text("Claimed · 小李")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    [_, row] = download.value.path().read_text("utf-8-sig").splitlines()
    assert row.startswith('".."') and "小李" in row
    page.get_by_role("link", name="Details").click()
    expect(page.get_by_text("Claimed by 小李")).to_be_visible()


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
