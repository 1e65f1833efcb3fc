from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.store.verdicts import complaint, deletion, stream, verdict
from zhenping_store import CaseSelection, Label, StepRefused
from zhenping_store.cases.case import UNFINISHED
from zhenping_store.cases.queue import SeveralShops

WAITING = CaseSelection(UNFINISHED)


def ago(**time):
    return datetime.now(UTC) - timedelta(**time)


def pass_time(store, **time):
    later = store.database.now() + timedelta(**time)
    store.database.now = lambda: later


@pytest.fixture
def number(store):
    stream(store, complaint("r1", order_id="o1"))
    return store.cases.of_review("r1").number


def refusal(store, *step, **options):
    with pytest.raises(StepRefused) as refused:
        store.steps.take(*step, **options)
    return refused.value.why


def test_a_review_without_a_date_is_new_on_the_stream_and_the_last_backlog_in_a_file(store):
    store.add([complaint("row"), complaint("followed", follow_up="还漏"), complaint("edited")])
    store.add([complaint("2019", created_at=ago(days=2500)), complaint("edited", follow_up="还漏")])
    stream(store, complaint("record"))
    listed = store.cases.page(WAITING, "call", 9).alerts
    assert [(case.review_id, case.backlog) for case in listed] == [
        *(("edited", False), ("record", False)),
        *(("2019", True), ("row", True), ("followed", True)),
    ]


def test_the_call_list_is_urgent_first_then_by_age_and_the_backlog_last(store):
    store.add(
        [
            complaint("2019", created_at=ago(days=2500)),
            complaint("today", created_at=ago(hours=1)),
            complaint("last month", created_at=ago(days=30)),
            complaint("yesterday", created_at=ago(hours=30)),
            complaint("fire", level="urgent", created_at=ago(minutes=1)),
            verdict("fine"),
        ]
    )
    pass_time(store, hours=25)
    listed, cursor = [], None
    for _ in range(3):
        page = store.cases.page(WAITING, "call", 2, cursor)
        listed, cursor = listed + page.alerts, page.cursor
    assert [(case.review_id, case.severity, case.overdue) for case in listed] == [
        ("fire", "high", True),
        ("yesterday", "medium", True),
        ("today", "medium", True),
        ("last month", "medium", False),
        ("2019", "medium", False),
    ]
    assert store.cases.count(WAITING._replace(overdue=True)) == {"open": 3, "claimed": 0}
    assert store.cases.count(WAITING._replace(backlog=True))["open"] == 2
    for order in "newest", "oldest", "severity":
        first = store.cases.page(WAITING, order, 3)
        rest = store.cases.page(WAITING, order, 3, first.cursor)
        assert first.alerts + rest.alerts == store.cases.page(WAITING, order, 9).alerts


def test_of_many_claims_at_once_one_wins(store, number):
    def claim(person):
        try:
            return store.steps.take(number, "claim", person).assignee
        except StepRefused as refused:
            return refused.case.assignee

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(claim, "abcdefgh"))) == 1
    assert len(store.cases.get(number).history) == 1


def test_a_step_holds_only_for_the_case_that_the_person_saw(store, number):
    seen = store.steps.take(number, "claim", "a")
    store.steps.take(number, "note", "b", note="已电话")
    store.steps.take(number, "assign", "lead", to="b", revision=seen.revision)
    assert refusal(store, number, "release", "a", revision=seen.revision) == "case_changed"
    assert refusal(store, number, "resolve", "a") == "not_allowed"
    store.add([complaint("r1", follow_up="还在漏")])
    assert refusal(store, number, "resolve", "b", version=seen.version) == "review_changed"


def test_a_follow_up_marks_a_held_case_and_leaves_it_overdue(store, number):
    store.steps.take(number, "claim", "a")
    pass_time(store, hours=25)
    store.add([complaint("r1", follow_up="还在漏")])
    case = store.cases.get(number)
    assert (case.status, case.buyer, case.overdue) == ("claimed", "changed", True)
    assert [step.step for step in case.history] == ["claim", "changed"]


def test_a_decision_outlasts_a_new_model_but_not_new_words(store, number):
    store.steps.take(number, "dismiss", "a")
    turn = store.cases.latest_turn()
    store.add([complaint("r1", order_id="o1", model="next")])
    assert (store.cases.get(number).status, store.cases.since(turn, 9)) == ("dismissed", [])
    store.add([complaint("r1", follow_up="还在漏")])
    assert [case.status for case in store.cases.since(turn, 9)] == ["open"]


def test_a_buyer_who_was_won_over_stays_on_record(store, number):
    store.steps.take(number, "resolve", "a", note="已补发", outcome="resend")
    store.add([verdict("r1")])
    case = store.cases.get(number)
    assert (case.status, case.buyer, case.last_note.note) == ("resolved", "won_over", "已补发")
    [work] = store.team.work(date.min, date.max)
    assert (work.person, work.closed, work.won_over, work.outcomes["resend"]) == ("a", 1, 1, 1)
    [[label]] = store.labels.scan(["decision"])
    assert (label.text, label.level) == ("用了三天就漏水", "complaint")


def test_a_deletion_keeps_only_what_staff_did(store, number):
    store.add([complaint("untouched")])
    store.steps.take(number, "claim", "a")
    store.add([deletion("r1"), deletion("untouched")])
    [case] = store.cases.page(CaseSelection(), "call", 9).alerts
    assert (case.status, case.buyer, case.order_id) == ("withdrawn", "deleted", "o1")
    assert case.alert is case.verdict is None


def test_undo_takes_back_ones_own_last_step(store, number):
    store.steps.take(number, "claim", "a")
    store.steps.take(number, "resolve", "a", outcome="refund")
    assert refusal(store, number, "undo", "b") == "nothing_to_undo"
    case = store.steps.take(number, "undo", "a")
    assert (case.status, case.assignee, case.outcome) == ("claimed", "a", None)
    assert refusal(store, number, "undo", "a") == "nothing_to_undo"
    assert store.team.work(date.min, date.max) == store.labels.of_review("r1") == []


def test_two_shops_may_use_one_review_id(store):
    store.add([complaint("r1", shop_id="a"), complaint("r1", shop_id="b")])
    with pytest.raises(SeveralShops):
        store.cases.of_review("r1")
    store.add([verdict("r1", shop_id="a")])
    assert store.cases.of_review("r1").shop_id == "b"


def test_retention_counts_from_arrival_and_keeps_the_record(store, number):
    store.steps.take(number, "claim", "a", note="打不通")
    pass_time(store, days=700)
    store.add([complaint("old but new here", created_at=ago(days=3000))])
    pass_time(store, days=31)
    assert store.keep_up() == 1
    case = store.cases.get(number)
    assert (case.status, case.alert, case.last_note.note) == ("expired", None, "打不通")
    assert store.reviews.get("old but new here")


def test_a_decision_keeps_no_text_past_retention_and_a_correction_does(store, number):
    case = store.steps.take(number, "resolve", "a")
    store.labels.put(Label.on(case.alert, "mark", level="urgent"))
    pass_time(store, days=731)
    store.keep_up()
    assert [label.source for label in store.labels.of_review(case.review_id)] == ["mark"]
