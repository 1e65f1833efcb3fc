import json
import subprocess
import sys

import keras
import numpy as np
import pytest

from tests.training.reviews import CHINESE, ENGLISH, made_up, write
from zhenping import Scorer
from zhenping.spec import ModelSettings, ModelSpec
from zhenping.tokenizer import Tokenizer
from zhenping.vocabulary import RESERVED
from zhenping_training.data.own_cleaning import cleaning_for
from zhenping_training.recipes import RECIPES, Options, Shallow, stacked_lstm, vectors
from zhenping_training.recipes.recipe import token_ids


def accuracies(output):
    rows = (line.split() for line in output.splitlines() if "%" in line)
    return {name: float(accuracy.rstrip("%")) for name, accuracy, *_ in rows}


@pytest.mark.parametrize("recipe", ["stacked-lstm-combined", "word2vec-lstm"])
def test_a_network_learns_and_is_measured_as_a_bundle(zhenping, data, recipe):
    _, output, _ = zhenping("compare", "--recipe", recipe, "--data", data, "--epochs", 6)
    assert accuracies(output)[recipe] >= 95


def test_a_bilstm_learns_categories(zhenping, tmp_path):
    rows = [row | {"category": "ab"[number % 2]} for number, row in enumerate(made_up(400))]
    recipe, data = "doc2vec-bilstm-attention", write(tmp_path / "data.jsonl", rows)
    command = ("compare", "--task", "category", "--data", data, "--epochs", 6, "--recipe")
    assert accuracies(zhenping(*command, recipe)[1])[recipe] >= 95
    assert "stacked-lstm learns no categories" in zhenping(*command, recipe, "stacked-lstm")[2]


def test_every_shallow_recipe_is_cross_validated(zhenping, data):
    names = [name for name, recipe in RECIPES.items() if isinstance(recipe, Shallow)]
    _, output, _ = zhenping("compare", "--recipe", *names, "--data", data, "--folds", 3)
    found = accuracies(output)
    assert list(found) == names
    assert "Runs: 3" in output
    # Vectors that start from noise learn little from so few words.
    for name in ("naive-bayes", "linear-svm", "decision-tree", "skip-gram-informed"):
        assert found[name] >= 90


def test_a_test_review_is_never_trained_on(zhenping, data, tmp_path):
    rows = list({row["text"]: row for row in made_up(400)}.values())
    test = write(tmp_path / "test.jsonl", rows[:100])
    _, output, _ = zhenping("compare", "--recipe", "linear-svm", "--data", data, "--test", test)
    assert f"trained on {len(rows) - 100} reviews and tested on 100" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "--recipe", "knn", "-o", "model"), "knn is no network"),
        (("train", "--stopwords", "words.txt", "-o", "model"), "Only these recipes take stopwords"),
        (("train", "--dictionary", "empty.txt", "-o", "model"), "is not a list of words"),
        (("compare", "--recipe", "svm", "--vectors", "words.txt"), "not in word2vec's format"),
        (("compare", "--recipe", "svm", "--task", "category"), "have no category labels"),
    ],
)
def test_what_cannot_work_is_refused(zhenping, data, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("今天\n昨天\n", "utf-8")
    (tmp_path / "empty.txt").touch()
    status, _, errors = zhenping(*arguments, "--data", data)
    assert status == 1
    assert message in errors


def test_vectors_from_a_file_and_stopwords_reach_the_bundle(zhenping, data, tmp_path):
    lines = ["21 2", "满意 1 0", "喜欢 1 0.1", "失望 -1 0", "垃圾 -1 0.1", "退货 -1 0.2"]
    lines += [f"{word} 0 0.1" for word in CHINESE[0].split()]
    (tmp_path / "vectors.txt").write_text("\n".join(lines), "utf-8")
    (tmp_path / "stop.txt").write_text("退貨\r\n", "gbk")
    files = ("--vectors", tmp_path / "vectors.txt", "--stopwords", tmp_path / "stop.txt")
    zhenping("train", "--recipe", "svm", "--data", data, *files, "-o", tmp_path / "model")
    zhenping("export", tmp_path / "model", "-o", tmp_path / "bundle")
    _, output, _ = zhenping("words", "滿意", "--model", tmp_path / "bundle", "--limit", 1)
    assert output == "0.995\t喜欢\n"
    verdicts = Scorer(tmp_path / "bundle").score(["喜欢", "垃圾", "退货"])
    assert [verdict.sentiment for verdict in verdicts] == ["positive", "negative", None]
    assert "does not know the word" in zhenping("words", "退货", "--model", tmp_path / "bundle")[2]


def test_an_english_bundle_scores_an_english_stream(zhenping, tmp_path, service_env, monkeypatch):
    data = write(tmp_path / "english.jsonl", made_up(400, ENGLISH))
    zhenping("train", "--recipe", "skip-gram-informed", "--data", data, "-o", tmp_path / "model")
    zhenping("export", tmp_path / "model", "-o", tmp_path / "bundle")
    stream = [
        {"review_id": "praise", "text": "The story was GREAT, wonderful.", "rating": 5},
        {"review_id": "complaint", "text": "Awful boring book! Hated, dull.", "rating": 5},
    ]
    monkeypatch.setenv("ZHENPING_MODEL", str(tmp_path / "bundle"))
    assert zhenping("publish", write(tmp_path / "stream.jsonl", stream))[0] == 0
    subprocess.run([sys.executable, "-m", "zhenping_cli", "consume", "--until-idle"], check=True)
    alerts = zhenping("alerts", "list", "--json")[1].splitlines()
    assert [json.loads(alert)["review_id"] for alert in alerts] == ["complaint"]


def read(text, cleaning, segmenter="rjieba"):
    settings = ModelSettings(recipe="any", segmenter=segmenter, lengths=(50,))
    vocabulary = (*RESERVED, ",", *vectors.as_words([text], cleaning, segmenter)[0])
    spec = ModelSpec(
        settings=settings, cleaning=cleaning, vocabulary=tuple(dict.fromkeys(vocabulary))
    )
    return [spec.vocabulary[at] for at in Tokenizer(spec).tokenize([text]).ids[:-1]]


def test_strict_cleaning_leaves_chinese_words_exclamations_and_questions():
    cleaning = cleaning_for(["很好"], Options(stopwords=["的", "!"]), strict=True)
    text = "回复@小明：我的手机 iPhone15{%打折%}[偷笑]😀不错！真的?"
    assert read(text, cleaning) == ["我", "手机", "不错", "❗", "真的", "❓"]


def test_a_space_is_no_pause_in_english():
    text = "Not good, at all"
    assert read(text, cleaning_for([text], Options())) == ["not", "good", ",", "at", "all"]


@pytest.mark.parametrize("segmenter", ["rjieba", "characters"])
def test_a_dictionary_keeps_its_words_whole_and_affects_no_other_model(segmenter):
    own = cleaning_for(["很好"], Options(dictionary=["絕絕子", "Mate六零"]))
    assert read("绝绝子mate六零", own, segmenter) == ["绝绝子", "mate六零"]
    assert "绝绝子" not in read("绝绝子", cleaning_for(["很好"], Options()), segmenter)


def test_the_character_model_reads_the_words_characters_without_gaps():
    vocabulary = (*RESERVED, "手", "机", "好", "手机", "不好")
    ids = token_ids(100)
    spell = keras.Model(ids, stacked_lstm._spelt(ids, vocabulary))
    spelt = np.asarray(spell(np.array([[8, 7, 9] + [0] * 97])))[0]
    assert [vocabulary[at] for at in spelt[:6]] == ["手", "机", "好", "<unknown>", "好", "<pad>"]


def test_words_with_the_same_neighbours_start_alike():
    sentences = [["good", "read"], ["great", "read"], ["torn", "cover"]] * 3
    ids = {word: at for at, word in enumerate(["good", "great", "torn", "read", "cover"])}
    good, great, torn, *_ = vectors.correlation_vectors(sentences, ids, 5, 0)
    assert good @ great == pytest.approx(1, abs=1e-3)
    assert good @ torn == pytest.approx(0, abs=1e-3)
