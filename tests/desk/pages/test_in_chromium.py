"""The pages as staff use them."""

import pytest
from playwright.sync_api import expect

from tests.desk.rig import TOKENS, act, complaint, wait_for_alerts
from tests.store.verdicts import deletion

pytestmark = pytest.mark.servers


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
