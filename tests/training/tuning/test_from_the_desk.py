"""From `label --desk`, through the desk's own pages, to what `tune --desk` learns from."""

import pytest

from tests.desk.rig import Rig, act, complaint
from tests.training.reviews import made_up, write
from zhenping_cli.labels import read_labelled
from zhenping_cli.tuning import with_desk
from zhenping_training.data.cleaning_rules import standard_cleaning
from zhenping_training.tuning.shop_data import Given, sift

LEVELS = {row["text"]: ("none", "complaint")[row["rating"] == 1] for row in made_up(60)}


@pytest.fixture
def rig(database_url):
    with Rig(database_url) as rig:
        yield rig


def test_answers_corrections_and_decisions_all_reach_tuning(zhenping, rig, tmp_path):
    export = write(tmp_path / "export.jsonl", [{"text": text, "rating": 5} for text in LEVELS])
    assert zhenping("import", export)[0] == 0
    assert "60 wait" in zhenping("label", "--desk", "--teach", 50, "--test", 10)[1]
    rig.send(
        complaint("marked", "壶底一直渗水", "渗水", follow_up="还在渗"),
        complaint("resolved"),
        complaint("dismissed", "旧的开不了机才换的"),
    )
    desk = rig.open()

    def post(page, id, **said):
        assert desk.post(page, data={"id": id, "by": "local", **said}).is_redirect

    for label in rig.store.labels.waiting(60):
        post("/label", label.review_id, level=LEVELS[label.text], topics="build")
    post("/correct", "marked", level="urgent", about="漏水")
    assert act(desk, "resolved", "resolve").is_success
    assert act(desk, "dismissed", "dismiss").is_success

    data = sift(with_desk(Given([]), rig.settings), standard_cleaning(), ())
    assert (len(data.train), len(data.test)) == (51, 10)
    assert {r.text: (r.level, r.topics) for r in data.train + data.test} == {
        **{text: (level, ["build"] * (level != "none")) for text, level in LEVELS.items()},
        "壶底一直渗水[追评]还在渗": ("urgent", ["defect"]),
    }
    (path := tmp_path / "decisions.jsonl").write_bytes(desk.get("/api/decisions.jsonl").content)
    for decisions in data.decisions, read_labelled([path]):
        assert {review.text: review.complains for review in decisions} == {
            "习惯好评，不过开不了机": True,
            "旧的开不了机才换的": False,
        }
