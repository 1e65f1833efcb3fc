import json

import pytest

from tests.training.reviews import made_up, write
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping_training.data.examples import Example
from zhenping_training.recipes.default import vote_tables


@pytest.mark.usefixtures("few_written")
@pytest.mark.parametrize(("recipe", "epochs"), [("default", 3), ("stacked-lstm", 5)])
def test_a_trained_model_exports_and_scores(zhenping, data, tmp_path, recipe, epochs):
    model, bundle = tmp_path / "model", tmp_path / "bundle"
    parts = write(tmp_path / "parts.jsonl", [{"text": "收到", "follow_up": "打开", "rating": 3}])
    train = ("train", "--recipe", recipe, "--data", data, parts, "--epochs", epochs, "-o", model)
    status, _, errors = zhenping(*train)
    assert (status, "Left out: 1 reviews" in errors) == (0, True)
    assert zhenping("export", model, "-o", bundle)[0] == 0

    unseen = write(tmp_path / "unseen.jsonl", made_up(20, seed=1))
    _, output, _ = zhenping("score", unseen, "--model", bundle)
    verdicts = [json.loads(line) for line in output.splitlines()]
    assert [verdict["sentiment"] for verdict in verdicts] == ["positive", "negative"] * 10
    assert verdicts[0]["model"].startswith(f"{recipe}-")
    assert "100.00%" in zhenping("evaluate", unseen, "--model", bundle)[1]


def test_few_reviews_outvote_many_written_samples():
    def examples(good, bad, count, kind=""):
        sides = [(good, 0.0), (bad, 1.0)] * count
        return [Example(text, side, complaint=side, kind=kind) for text, side in sides]

    spec = load_bundle(DEFAULT_BUNDLE).spec
    votes = vote_tables(examples("真棒", "垃圾", 20) + examples("垃圾", "真棒", 60, "irony"), spec)
    assert (votes.words[spec.vocabulary.index("垃圾")] > 0).all()


@pytest.mark.parametrize(
    ("rows", "counts"), [(made_up(30), "has 15 and 15"), (made_up(200)[::2], "has 100 and 0")]
)
def test_too_few_reviews_or_one_class_is_refused(zhenping, tmp_path, rows, counts):
    data = write(tmp_path / "few.jsonl", rows)
    status, _, errors = zhenping("train", "--data", data, "-o", tmp_path / "model")
    assert status == 1
    assert counts in errors
    assert not (tmp_path / "model").exists()


def test_an_unknown_recipe_is_answered_with_the_known_ones(zhenping, data, tmp_path):
    status, _, errors = zhenping("train", "--recipe", "lstm", "--data", data, "-o", tmp_path)
    assert status == 1
    assert "default, stacked-lstm" in errors
