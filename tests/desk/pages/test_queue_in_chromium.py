"""The queue as staff use it. Nothing moves under their hands, and no note is lost."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.desk.rig import TOKENS, act, complaint
from tests.store.verdicts import deletion, verdict
from zhenping_store import StoreUnavailable
from zhenping_store.database import Database

pytestmark = pytest.mark.servers

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def card(page, review_id):
    return page.locator(f"article[data-review='{review_id}']")


def note(page, review_id):
    return card(page, review_id).get_by_role("textbox", name="Note")


def order(page):
    return page.get_by_role("article").evaluate_all("all => all.map(a => a.dataset.review)")


def places(page):
    boxes = "all => all.map(each => JSON.stringify(each.getBoundingClientRect()))"
    return page.locator("article, article .choices button, .tile").evaluate_all(boxes)


def look(page):
    """Has the page ask for changes now, as it does when its tab comes to the front."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def middle(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def settled(page):
    expect(page.locator(".settling, [aria-busy]")).to_have_count(0)


def claim(page, review_id):
    button(card(page, review_id), "Claim").click()
    expect(button(card(page, review_id), "Resolve")).to_be_visible()


def steps(rig, review_id):
    return [(each.step, each.note) for each in rig.store.cases.of_review(review_id).history]


def sign_in(page, name):
    page.locator("[name=token]").fill(TOKENS[name])
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name=name)).to_be_visible()


def test_the_first_alerts_arrive_unasked_and_are_worked_by_keyboard_alone(rig, visit):
    rig.send(verdict("praise"))
    page = visit(rig.open().base_url)
    expect(page.get_by_text("No alerts are waiting")).to_be_visible()
    rig.send(complaint("first"), complaint("second"))
    expect(page.locator("mark").first).to_have_text("不过开不了机")

    # The note is typed before the claim is answered, and is full of shortcuts.
    page.keyboard.type("jcjust ran by; box r1")
    expect(button(page, "Resolve")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(card(page, "first").locator(".last-note")).to_contain_text("just ran by; box r1")
    page.keyboard.type("sent another")
    page.keyboard.press("Escape")
    page.keyboard.type("2rjx")
    expect(card(page, "first")).to_contain_text("Resolved · Resend")
    expect(button(card(page, "second"), "Undo")).to_be_visible()
    page.keyboard.press("u")
    expect(button(card(page, "second"), "Claim")).to_be_visible()
    page.keyboard.press(".")
    expect(page.get_by_role("article")).to_have_count(1)
    assert steps(rig, "first") == [
        ("claim", ""),
        ("note", "just ran by; box r1"),
        ("resolve", "sent another"),
    ]
    assert steps(rig, "second") == [("dismiss", ""), ("undo", "")]


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_nothing_moves_while_alerts_come_change_and_go(rig, visit, device):
    desk = rig.open()
    rig.send(*map(complaint, ["read", "gone", "taken", "edited"]))
    page = visit(desk.base_url, **device)
    aim, before = middle(button(card(page, "read"), "Claim")), places(page)

    rig.send(complaint("u", level="urgent"), complaint("n1"), complaint("n2"), deletion("gone"))
    rig.send(complaint("edited", follow_up="售后也不理人。" * 30))
    act(desk, "taken", "claim", "a colleague with a long name" * 3, note="正在联系")
    look(page)
    expect(button(page, "3 new, 1 urgent")).to_be_visible()
    expect(card(page, "taken").locator(".standing")).to_contain_text("a colleague")
    assert places(page) == before
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    (page.touchscreen.tap if device is PHONE else page.mouse.click)(*aim)
    expect(button(card(page, "read"), "Resolve")).to_be_visible()
    button(page, "3 new, 1 urgent").click()
    expect(page.locator(".tag.new")).to_have_count(3)
    assert order(page) == ["u", "read", "taken", "edited", "n1", "n2"]


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_second_click_quick_or_slow_takes_no_second_step(rig, visit, device):
    rig.send(complaint("a"), complaint("b"))
    page = visit(rig.open().base_url, **device)
    for name, status in ("Claim", "mine"), ("Resolve", "resolved"):
        aim = middle(button(card(page, "a"), name))
        page.mouse.dblclick(*aim)
        expect(card(page, "a")).to_have_attribute("data-status", status)
        settled(page)
        page.mouse.click(*aim)
        settled(page)
    assert (steps(rig, "a"), steps(rig, "b")) == ([("claim", ""), ("resolve", "")], [])


def test_of_two_people_with_no_name_one_wins_and_the_other_is_told_who(rig, visit):
    desk = rig.open()
    rig.send(complaint("a"))
    quick, slow = visit(desk.base_url), visit(desk.base_url)
    aim = middle(button(slow, "Claim"))
    claim(quick, "a")
    winner = rig.store.cases.of_review("a").assignee
    look(slow)
    expect(slow.locator(".standing")).to_contain_text(winner)
    for _ in range(2):
        slow.mouse.click(*aim)
        expect(slow.get_by_role("status")).to_have_text(f"{winner} has claimed this alert.")
        settled(slow)
    expect(button(slow, "Resolve")).to_have_count(0)
    assert steps(rig, "a") == [("claim", "")]


def test_after_back_a_note_is_not_in_another_cards_box(rig, visit):
    rig.send(complaint("a"), complaint("b"))
    page = visit(rig.open().base_url)
    for each in "ab":
        claim(page, each)
    page.reload()
    note(page, "a").fill("refunded buyer a")
    card(page, "a").get_by_role("link", name="Details").click()
    expect(page.locator("#history")).to_be_visible()
    expect(note(page, "a")).to_have_value("refunded buyer a")
    button(page, "Resolve").click()
    expect(page.locator("#history")).to_contain_text("refunded buyer a")
    page.go_back()
    expect(note(page, "b")).to_have_value("")
    button(card(page, "b"), "Resolve").click()
    expect(card(page, "b")).to_contain_text("Resolved")
    assert steps(rig, "b") == [("claim", ""), ("resolve", "")]


def test_a_draft_outlasts_an_edit_a_release_a_push_off_the_page_and_a_reload(rig, visit):
    desk = rig.open()
    rig.send(complaint("a"))
    page = visit(desk.base_url)
    claim(page, "a")
    page.keyboard.type("one")
    rig.send(complaint("a", follow_up="还是不行"))
    look(page)
    expect(button(page, "The buyer changed the review · Show")).to_be_visible()
    page.keyboard.type(" two")
    button(page, "Resolve").click()
    expect(page.get_by_role("status")).to_contain_text("Read it again")
    expect(card(page, "a")).to_contain_text("还是不行")

    act(desk, "a", "release").raise_for_status()
    look(page)
    button(page, "Released by ann · Show").click()
    expect(button(page, "Claim")).to_be_visible()
    page.reload()
    expect(note(page, "a")).to_have_value("one two")

    rig.send(*(complaint(f"u{n}", level="urgent") for n in range(31)))
    look(page)
    button(page, "31 new, 31 urgent").click()
    expect(page.get_by_role("article")).to_have_count(31)
    expect(note(page, "a")).to_have_value("one two")
    page.get_by_role("link", name="Next page").click()
    expect(page.get_by_role("article")).to_have_count(2)
    expect(note(page, "a")).to_have_value("one two")


def test_a_follow_up_to_a_held_overdue_alert_is_marked_and_it_stays_overdue(
    rig, visit, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(Database, "now", lambda _: datetime.now(UTC) - timedelta(days=2))
        rig.send(complaint("a"))
    page = visit(rig.open().base_url)
    page.goto("/alert?id=a")
    claim(page, "a")
    rig.send(complaint("a", follow_up="还是不行"))
    look(page)
    expect(page.locator("#history li").last).to_contain_text("The buyer changed the review")
    button(page, "The buyer changed the review · Show").click()
    expect(card(page, "a")).to_contain_text(re.compile("Changed.*还是不行", re.DOTALL))
    expect(page.locator(".standing")).to_contain_text(re.compile(r"Overdue\s+Claimed.*\s+2 d ago"))


def test_a_buyer_who_is_won_over_stays_on_record_and_a_deleted_text_goes(rig, visit):
    desk = rig.open()
    rig.send(complaint("won"), complaint("held"), complaint("untouched"))
    act(desk, "won", "resolve", note="已补发", outcome="resend").raise_for_status()
    act(desk, "held", "claim").raise_for_status()
    rig.send(verdict("won", "换了新的，很满意"))
    page = visit(desk.base_url)
    page.goto("/alert?id=won")
    expect(card(page, "won")).to_contain_text("The buyer was won over")
    expect(page.locator("#history")).to_contain_text("已补发")
    for each in "held", "untouched":
        page.goto(f"/alert?id={each}")
        expect(card(page, each)).to_contain_text("开不了机")
        rig.send(deletion(each))
        look(page)
        expect(card(page, each)).to_contain_text("deleted")
        assert "开不了机" not in page.content()


def test_an_open_page_says_when_the_desk_is_filling_or_down(rig, visit, monkeypatch):
    desk = rig.open()
    rig.send(verdict("praise"))
    page = visit(desk.base_url)
    page.clock.install()
    page.reload()

    def shows(words):
        page.clock.run_for(4000)
        expect(page.locator("#trouble")).to_contain_text(words)
        expect(page.get_by_text("No alerts are waiting")).to_be_hidden()

    with monkeypatch.context() as filling:
        filling.setattr(desk.desk, "is_filling", lambda: True)
        shows("still loading")
        assert desk.get("/api/alerts.csv").status_code == 503
        assert "No alerts are waiting" not in desk.get("/", headers={"Accept-Language": "en"}).text

    def down(_):
        raise StoreUnavailable("down")

    with monkeypatch.context() as outage:
        outage.setattr(Database, "reading", down)
        shows("database is down")
    desk.stop()
    shows("cannot be reached")


def test_a_step_that_gets_no_answer_is_not_called_done(rig, visit):
    desk = rig.open()
    rig.send(complaint("a"))
    page = visit(desk.base_url)
    claim(page, "a")
    page.keyboard.type("called")
    desk.stop()
    button(page, "Resolve").click()
    expect(page.get_by_role("status")).to_contain_text("No answer came")
    expect(note(page, "a")).to_have_value("called")


def test_a_tab_cannot_act_after_sign_out_or_under_another_name(rig, visit):
    rig.send(complaint("a"))
    page = visit(rig.open(desk_tokens=TOKENS).base_url)
    sign_in(page, "小王")
    claim(page, "a")
    page.keyboard.type("wang's draft")
    other = page.context.new_page()
    other.goto("/")
    button(other, "Sign out").click()
    expect(other.locator("[name=token]")).to_be_visible()

    button(page, "Resolve").click()
    expect(page.get_by_role("link", name="You are signed out")).to_be_visible()
    expect(page.get_by_role("status")).not_to_contain_text("✓")
    sign_in(other, "bo")
    assert "wang" not in other.locator("textarea").input_value()
    button(page, "Release").click()
    expect(page.get_by_role("status")).to_contain_text("bo is signed in now")
    assert steps(rig, "a") == [("claim", "")]

    other.goto("/sign-in")
    sign_in(other, "小王")
    expect(note(other, "a")).to_have_value("wang's draft")


def test_a_lead_assigns_and_only_the_agent_sees_the_buyers_number(rig, visit):
    desk = rig.open(desk_tokens=TOKENS, desk_roles={"小王": "lead"})
    rig.send(complaint("a", "开不了机，打13812345678", extra={"手机": "13912345678"}))
    lead, agent = visit(desk.base_url), visit(desk.base_url)
    sign_in(lead, "小王")
    sign_in(agent, "bo")
    expect(agent.get_by_text("Assign", exact=True)).to_have_count(0)
    agent.get_by_role("link", name="Mine").click()
    lead.locator("summary", has_text="Assign").click()
    lead.get_by_label("Assign to").select_option("bo")
    button(lead, "Assign").click()
    expect(lead.locator(".standing")).to_contain_text("Claimed · bo")
    assert "12345678" not in lead.content()
    look(agent)
    expect(card(agent, "a")).to_contain_text(re.compile("13812345678.*13912345678", re.DOTALL))


def test_naming_filtering_and_exporting_work_without_scripts(rig, visit):
    rig.send(complaint("..", topic="price"), complaint("other"))
    page = visit(rig.open().base_url, java_script_enabled=False)
    page.get_by_role("link", name="Set your name").click()
    page.get_by_role("textbox").fill("小李")
    button(page, "Save").click()
    page.get_by_text("Filter and sort").click()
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
