import re
from functools import partial

import pytest

ROWS = [
    *(f"ac,噪音太大了，非常失望{n}" for n in range(5)),
    *(f"ac,遥控器坏了，非常失望{n}" for n in range(4)),
    "phone,电池太不耐用了，非常失望\x1b[2J",
]


@pytest.fixture
def themes(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reviews.csv").write_text("\n".join(["product_id,text", *ROWS]), "utf-8")
    return partial(run, "themes")


def test_themes_are_counted_with_examples_the_most_faulted_first(themes):
    status, output, messages = themes("reviews.csv")
    assert status == 0 and "Reviews: 10." in messages
    assert re.match(r"噪音 +Noise +performance +5 +0 +噪音", output.splitlines()[1])
    assert "续航" in output and "\x1b" not in output
    assert "噪音" not in themes("reviews.csv", "--product", "phone")[1]


def test_what_it_proposes_is_a_themes_file(themes, tmp_path):
    (tmp_path / "ours.toml").write_text(themes("reviews.csv", "--proposals")[1], "utf-8")
    _, output, _ = themes("reviews.csv", "--themes", "ours.toml")
    assert re.search(r"^遥控器 +遥控器 +\w+ +4 ", output, re.MULTILINE)
    assert "No new theme to propose" in output
    listed = themes("--list", "--themes", "ours.toml")[1]
    assert "遥控器" in listed and "Battery life" in listed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "either FILE or --list"),
        (("reviews.csv", "--product", "tv"), "no review of the product tv"),
        (("--list", "--themes", "reviews.csv"), "themes file reviews.csv is refused"),
    ],
)
def test_a_mistake_is_named(themes, arguments, cause):
    status, output, messages = themes(*arguments)
    assert status != 0 and not output and cause in messages
