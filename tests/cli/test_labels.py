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


def test_a_zero_in_json_is_a_label(read):
    assert read('{"text": "甲", "label": 0}', "labels.jsonl")[0].sentiment == "negative"


def test_a_follow_up_is_marked_inside_the_text(read):
    assert read("text,follow_up,rating\n很好,坏了,5\n")[0].text == "很好[追评]坏了"


def test_opinions_in_a_cell_join_a_target_with_its_opinion(read):
    cell = '[{"aspect":"price","sentiment":"positive","target":[0,2],"opinion":[3,5]}]'
    [review] = read('text,opinions\n价格很便宜,"' + cell.replace('"', '""') + '"\n')
    assert review.opinions[0].span == (0, 5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\n甲,1\n乙,2\n", "row 2: the sentiment '2' is not"),
        ("text,opinions\n甲,[oops\n", "row 1: the opinions are not JSON"),
        ('text,opinions\n甲,"[{""aspect"":""smell""}]"\n', "row 1: opinions.0.aspect"),
    ],
)
def test_a_label_that_is_not_understood_stops_the_reading(read, content, message):
    with pytest.raises(FileError, match=message):
        read(content)
