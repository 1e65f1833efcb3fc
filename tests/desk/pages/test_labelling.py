"""The labelling page, and a reader's corrections."""

import re

import pytest
from playwright.sync_api import expect

from stack import wait_until
from tests.desk.rig import complaint
from tests.store.verdicts import deletion, on, verdict
from zhenping_store import Label


def ask(rig, *sources):
    rig.store.labels.ask(
        Label(review_id=f"r{n}", source=source, text=f"第{n}条，开不了机", at=on(1, n))
        for n, source in enumerate(sources)
    )


def levels(rig):
    labels = [each for page in rig.store.labels.scan(["teach", "test"]) for each in page]
    return {each.review_id: (each.level, each.topics) for each in labels}


@pytest.mark.servers
def test_one_key_labels_a_review_and_the_last_can_be_changed(rig, visit):
    ask(rig, "teach", "test", "teach")
    page = visit(rig.open().base_url)
    page.goto("/label")

    def press(key, shown):
        expect(page.locator(".quoted")).to_contain_text(shown)
        page.wait_for_load_state()
        page.wait_for_timeout(300)  # The page takes no answer sooner.
        page.keyboard.press(key)

    press("0", "第0条")
    press("u", "第1条")
    expect(page.locator(".levels [aria-current]")).to_contain_text("No problem")
    page.get_by_label("Defect").check()
    press("2", "第0条")
    press("s", "第1条")
    press("3", "第2条")
    expect(page.get_by_text("2 of 3 labelled")).to_be_visible()
    assert levels(rig) == {"r0": ("complaint", ["defect"]), "r2": ("urgent", [])}


def test_the_page_is_the_same_whatever_the_model_says_and_whatever_the_label_is_for(rig):
    desk, pages = rig.open(), []
    for source, said in ("teach", complaint("r0")), ("test", verdict("r0")):
        rig.send(said)
        ask(rig, source)
        pages.append(desk.get("/label").text)
        rig.store.labels.remove("r0", None, source)
    assert pages[0] == pages[1] and "第0条" in pages[0]


def test_two_people_get_different_reviews_and_a_deleted_one_gets_no_label(rig):
    rig.send(verdict("r0"))
    ask(rig, "teach", "teach")
    desk = rig.open()
    pages = [desk.get("/label", headers={"X-Zhenping-Name": name}).text for name in "aba"]
    assert [re.search("第(.)条", page)[1] for page in pages] == ["0", "1", "0"]
    rig.send(deletion("r0"))
    assert desk.post("/label", data={"id": "r0", "by": "local", "level": "none"}).is_redirect
    assert levels(rig) == {}


@pytest.mark.servers
def test_a_viewer_marks_a_missed_complaint_and_its_theme_without_leaving_the_page(rig, visit):
    rig.send(complaint("r1", "壶底一直渗水，打13812345678", "渗水", shop_id="jd"))
    desk = rig.open(desk_user_header="X-User", desk_roles={"*": "viewer"})
    page = visit(desk.base_url, extra_http_headers={"X-User": "vi"})
    page.goto("/alert/1")
    page.get_by_role("link", name="Correct").click()
    expect(page.get_by_role("dialog")).to_contain_text("138******78")
    page.get_by_role("radio", name="Complaint").check()
    page.get_by_label("It is about").select_option("漏水")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Corrected ✓").click()
    [[mark]] = rig.store.labels.scan(["mark"])
    said = mark.shop_id, mark.level, mark.topics, mark.theme, mark.person
    assert said == ("jd", "complaint", ["defect"], "漏水", "vi")
    page.get_by_role("button", name="Remove the correction").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert rig.store.labels.of_review("r1", "jd") == []


def test_a_theme_that_is_added_while_the_desk_runs_can_be_chosen(rig, tmp_path):
    (themes := tmp_path / "themes.toml").write_text("")
    rig.send(complaint("r1"))
    desk = rig.open(themes=themes)
    themes.write_text(
        '[themes."壶嘴"]\ntopic = "usability"\nen = "Spout"\nwords = ["壶嘴"]', "utf-8"
    )
    desk.headers["Accept-Language"] = "en"
    wait_until(lambda: ">Spout</option>" in desk.get("/correct?id=r1").text, "the new theme")
