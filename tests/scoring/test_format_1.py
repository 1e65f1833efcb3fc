"""The bundle that release 0.1 shipped stands for any that a user made with it."""

import subprocess
from pathlib import Path

import pytest

from zhenping import Scorer

ROOT = Path(__file__).parents[2]
FILES = ("bundle.json", "cleaning.json", "model.onnx", "settings.json", "vocabulary.json")


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    folder = tmp_path_factory.mktemp("format-1")
    for name in FILES:
        command = ["git", "show", f"a9dcc1a:scoring/zhenping/default_bundle/{name}"]
        (folder / name).write_bytes(subprocess.check_output(command, cwd=ROOT))
    return Scorer(folder)


@pytest.mark.parametrize(
    ("text", "gave", "opinions", "level"),
    [
        (
            "物流很快，质量很差",
            ("negative", 0.9092, [], "clothing"),
            [("logistics", "物流很快"), ("product", "质量很差")],
            "none",
        ),
        (
            "习惯好评，不过用了三天就开不了机",
            ("negative", 0.9998, ["fake_positive"], "tablet"),
            [("product", "好评"), ("product", "用了三天就开不了机")],
            "complaint",
        ),
        ("昨天晚上下的单", ("neutral", 0.1462, [], "tablet"), [], "none"),
    ],
)
def test_it_gives_the_verdicts_that_it_gave_and_a_level(old, text, gave, opinions, level):
    [v] = old.score([{"text": text, "rating": 5}])
    sentiment, p_negative, *rest = gave
    assert (v.model, v.sentiment, [v.flags, v.category]) == ("default-a385cc", sentiment, rest)
    assert v.p_complaint == v.p_negative == pytest.approx(p_negative, abs=0.0002)
    assert [(each.aspect, each.words) for each in v.opinions] == opinions
    assert (v.level, bool(v.topics)) == (level, level == "complaint")
