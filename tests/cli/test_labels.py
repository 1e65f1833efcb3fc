import pytest

from zhenping_cli.labels import read_labelled
from zhenping_files import FileError


@pytest.fixture
def read(tmp_path):
    def read(content, name="labels.csv", encoding="utf-8"):
        (tmp_path / name).write_text(content, encoding)
        return read_labelled([tmp_path / name])

    return read


def test_stars_stand_for_a_missing_sentiment_and_never_override_one(read):
    reviews = read("text,rating,label\n甲,1,\n乙,3,\n丙,4,\n丁,5,negative\n戊,,\n")
    assert [r.sentiment for r in reviews] == ["negative", "neutral", "positive", "negative", None]


def test_labels_are_read_as_people_write_them(read):
    reviews = read("评论内容,情感,类别\n甲, 差评 ,手机\n乙,POS,\n丙,0,\n丁,1.0,\n", encoding="gbk")
    assert [r.sentiment for r in reviews] == ["negative", "positive", "negative", "positive"]
    assert [r.category for r in reviews] == ["手机", None, None, None]


def test_a_level_is_a_name_a_digit_or_chinese_and_topics_are_any_kind_of_list(read):
    rows = '甲,Urgent,"safety, service"\n乙,２,故障、物流\n丙, 意见 ,"[\'fit\']"\n丁,0,[]\n戊, ,\n'
    assert [(r.level, r.topics) for r in read("text,level,topics\n" + rows)] == [
        ("urgent", ["safety", "service"]),
        ("complaint", ["defect", "delivery"]),
        ("remark", ["fit"]),
        ("none", []),
        (None, None),
    ]


def test_json_holds_levels_as_numbers_and_nan_for_none(read):
    rows = '{"text": "甲", "level": 2.0, "topics": ["price"]}\n{"text": "乙", "level": NaN}'
    reviews = read(rows, "labels.jsonl")
    assert [(r.level, r.topics) for r in reviews] == [("complaint", ["price"]), (None, None)]


def test_a_zero_in_json_is_a_label(read):
    assert read('{"text": "甲", "label": 0}', "labels.jsonl")[0].sentiment == "negative"


def test_a_follow_up_is_marked_inside_the_text(read):
    assert read("text,follow_up,rating\n很好,坏了,5\n")[0].text == "很好[追评]坏了"


def test_opinions_in_a_cell_join_a_target_with_its_opinion(read):
    cell = '[{"aspect":"price","sentiment":"positive","target":[0,2],"opinion":[3,5]}]'
    [review] = read('text,opinions\n价格很便宜,"' + cell.replace('"', '""') + '"\n')
    assert review.opinions[0].span == (0, 5)


def test_a_weight_and_problems_are_read_from_cells_and_from_json(read):
    problems = '[{"topic":"fit","sentiment":"negative","span":[0,2]}]'
    cells = read('text,weight,problems\n太重,0.5,"' + problems.replace('"', '""') + '"\n好,,[]\n')
    lines = f'{{"text":"太重","weight":0.5,"problems":{problems}}}\n{{"text":"好","problems":[]}}'
    for reviews in cells, read(lines, "labels.jsonl"):
        found = [(r.weight, [(each.topic, each.span) for each in r.problems]) for r in reviews]
        assert found == [(0.5, [("fit", (0, 2))]), (None, [])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\n甲,1\n乙,2\n", "row 2: the sentiment '2' is not"),
        ("text,level\n甲,4\n", "row 1: the level '4' is not one of: 0 none"),
        ("text,level,topics\n甲,2,smell\n", "row 1: the topic 'smell' is not one of: defect"),
        ("text,weight\n甲,0\n", "row 1: weight: Input should be greater than 0"),
        ("text,opinions\n甲,[oops\n", "row 1: the opinions are not JSON"),
        ('text,opinions\n甲,"[{""aspect"":""smell""}]"\n', "row 1: opinions.0.aspect"),
    ],
)
def test_a_label_that_is_not_understood_stops_the_reading(read, content, message):
    with pytest.raises(FileError, match=message):
        read(content)


@pytest.mark.parametrize("command", [["train", "-o", "model"], ["compare", "--recipe", "default"]])
def test_training_reads_a_file_by_the_input_settings_too(run, tmp_path, monkeypatch, command):
    monkeypatch.setenv("ZHENPING_FIELDS", '{"text": "甲"}')
    (path := tmp_path / "a.csv").write_text("甲,乙,label\n很好，很快,太差，太慢,maybe\n", "utf-8")
    assert "the sentiment 'maybe' is not" in run(*command, "--data", path).stderr
