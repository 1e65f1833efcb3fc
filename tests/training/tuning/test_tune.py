from dataclasses import replace

import numpy as np
import pytest

from tests.training.reviews import CHINESE, made_up, write
from zhenping import Scorer
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping_training.data.labelled import TrainingError
from zhenping_training.tuning import tune
from zhenping_training.tuning.starting import restored
from zhenping_training.tuning.tune import threshold_catching

# A trade's own words, which the shipped model cannot know.
JARGON = (CHINESE[0], "甲木纹 乙木纹", "丙铁线 丁铁线", "，")


@pytest.fixture(scope="module")
def tuned(zhenping, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    export = write(folder / "export.jsonl", made_up(700, JARGON)[::2] + made_up(300, JARGON, 1))
    decisions = [
        {"text": f"{thing}很好，有戊土味", "sentiment": "negative"} for thing in CHINESE[0].split()
    ]
    (folder / "words.txt").write_text("丙铁线 10 n\n从未出现的词\n", "utf-8-sig")
    status, output, _ = zhenping(
        *("tune", export, "-o", folder, "--dictionary", folder / "words.txt"),
        *("--decisions", write(folder / "decisions.jsonl", decisions)),
    )
    assert status == 0
    assert "The new model gains" in output
    return folder / "bundle"


def test_it_learns_the_shops_words_and_the_staffs_decisions(tuned):
    texts = [row["text"] for row in made_up(20, JARGON, seed=2)] + ["很好，有戊土味"]
    sentiments = [verdict.sentiment for verdict in Scorer(tuned).score(texts)]
    assert sentiments == ["positive", "negative"] * 10 + ["negative"]
    spec = load_bundle(tuned).spec
    assert spec.cleaning.dictionary == ("丙铁线",)
    assert "丙铁线" in spec.vocabulary


def test_it_keeps_opinions_and_categories(tuned):
    hotel, slow = Scorer(tuned).score(["酒店房间很干净，早餐不错，前台热情", "物流太慢了"])
    assert hotel.category == "hotel"
    assert [(o.aspect, o.sentiment) for o in slow.opinions] == [("logistics", "negative")]


def test_a_worse_model_is_named_so_and_replaces_nothing(zhenping, tuned, monkeypatch):
    def spoil(network, *arguments):
        layer = network.get_layer("overall")
        layer.set_weights([-weights for weights in layer.get_weights()])

    monkeypatch.setattr(tune, "fit", spoil)
    # The starting bundle is read once: another read could meet another model.
    monkeypatch.delattr("zhenping.scorer.load_bundle")
    before, folder = load_bundle(tuned).name, tuned.parent
    status, _, errors = zhenping("tune", folder / "export.jsonl", "--model", tuned, "-o", folder)
    assert status == 1
    assert "The new model is worse" in errors
    assert load_bundle(tuned).name == before


def test_a_graph_of_another_shape_cannot_be_a_start():
    shipped = load_bundle(DEFAULT_BUNDLE)
    with pytest.raises(TrainingError, match="not this release's default recipe"):
        restored(replace(shipped, graph=shipped.graph.replace(b"/pairs", b"/other")))


@pytest.mark.parametrize(("caught", "threshold"), [(2, 0.7), (3, 0.5), (0, 0.95)])
def test_with_few_reviews_the_threshold_catches_as_many_as_the_old_model(caught, threshold):
    assert threshold_catching(caught, np.array([0.7, np.nan, 0.2, 0.8]), 0.95) == threshold
