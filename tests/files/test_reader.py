import csv
import gzip
import io
import json
import random
import tracemalloc
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter
import xlwt

from zhenping_files import FileError, read_reviews

SAMPLES = Path(__file__).with_name("samples")
TEXTS = [
    "物流很快，包装严实，用着非常顺手，满意",
    "用了两天就坏了，客服一直不理人，太失望了",
    "质量太差，线头到处都是,\n洗一次就掉色",
    "此用户未填写评价内容",
    '味道很好&hellip;&hellip;家里人都说"好吃"，还会再买',
]


def texts(reviews):
    return [review.text for review in reviews]


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "excel_gbk.csv",
        "unicode_text.txt",
        "crawler.csv",
        "titled.csv",
        "workbook.xlsx",
    ],
)
def test_every_export_gives_the_same_reviews(read, name, pack):
    reviews, reports = read(pack((SAMPLES / name).read_bytes()))
    assert (texts(reviews), reports) == (TEXTS, [])
    assert [review.review_id for review in reviews] == [f"90000000000000000{n}" for n in "12345"]
    assert [review.rating for review in reviews] == [5, 5, 1, 5, 4]
    assert reviews[2].product_id == "p2"
    assert reviews[2].created_at.isoformat() == "2026-05-02T00:12:00+08:00"


def test_an_old_workbook_is_read(read):
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("评价")
    for at, row in enumerate([["编号", "星级", "评论"], [7.0, 4.0, "很好"], [8.0, 5.0, 666.0]]):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    book.save(out)
    reviews, _ = read(out.getvalue())
    assert [(r.review_id, r.rating, r.text) for r in reviews] == [("7", 4, "很好"), ("8", 5, "666")]


def test_every_sheet_of_reviews_is_read(read, workbook):
    reviews, reports = read(
        workbook(
            notes=[["导出于五月"]],
            may=[["五月"], ["评论", "时间"], ["很好", datetime(2026, 5, 1, 9, 5)]],
            june=[["id", "content"], [9e17, "丢了位数"], [3, "很差"]],
        )
    )
    assert (texts(reviews), reports) == (["很好", "丢了位数", "很差"], [])
    assert reviews[0].created_at.isoformat() == "2026-05-01T09:05:00+08:00"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-be"])
def test_random_tables_come_back_as_they_were_written(read, encoding):
    rng = random.Random(encoding)
    pieces = [*TEXTS, "好", "差", "ok", "😊", '"', ",", ";", "\t", "\r\n", "=1", "評價"]
    for rows in (1, 1, 1, 2, 3, 5, 8, 40, 2500):
        written = ["好" + "".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(rows)]
        table = io.StringIO()
        writer = csv.writer(table, delimiter=rng.choice(",;\t"))
        writer.writerows([[rng.choice(["text", "评论"]), "score"], *([t, 5] for t in written)])
        reviews, reports = read(table.getvalue().encode(encoding))
        assert (texts(reviews), reports) == (written, [])


@pytest.mark.parametrize(
    ("cell", "stars"),
    [("5.0", 5), ("4星", 4), ("三星", 3), ("★★☆☆☆", 2), ("差评", 1), ("star5", 5), ("N/A", None)],
)
def test_stars_are_read_as_people_write_them(read, cell, stars):
    assert read(f"满意度,评论\n{cell},好\n")[0][0].rating == stars


@pytest.mark.parametrize("cell", ['"=""0012"""', "'0012", "0012\t"])
def test_an_id_sheds_what_kept_it_from_being_rounded(read, cell):
    assert read(f"id,text\n{cell},好\n")[0][0].review_id == "0012"


def test_a_spreadsheets_day_count_is_a_time(read):
    [review], _ = read("text,时间\n好,46143.5\n", time_zone="UTC")
    assert review.created_at.isoformat() == "2026-05-01T12:00:00+00:00"


def test_shops_payloads_need_no_options(read):
    payloads = [
        {"id": 1, "content": "好", "score": 5, "afterUserComment": {"content": "坏了"}},
        {"content": "好", "result": "bad"},
        {"rateContent": "好", "appendComment": {"content": "坏了"}, "score": float("nan")},
    ]
    for content in ("\n".join(map(json.dumps, payloads)), json.dumps(payloads, indent=2)):
        assert [(r.review_id, r.rating, r.follow_up) for r in read(content)[0]] == [
            ("1", 5, "坏了"),
            ("2", 1, None),
            ("3", None, "坏了"),
        ]


def test_a_json_array_may_be_one_long_line(read):
    assert len(read(json.dumps([{"text": "好" * 1000}] * 200))[0]) == 200


def test_in_a_file_of_one_column_a_comma_is_text(read):
    assert texts(read("评论\n很好,很快\n一般\n")[0]) == ["很好,很快", "一般"]


def test_options_name_a_column_or_leave_one_unread(read):
    content = "买家的话,content,score\n很好,别的,98\n"
    [review], _ = read(content, "text=买家的话", "rating=")
    assert (review.text, review.rating) == ("很好", None)


def test_bad_rows_are_named_and_the_rest_are_read(read):
    content = (
        "id,rating,text\r\r\n1,5,一\r\r\n2,9,二\r\r\n3,5,三,多了\r\r\n4\r\r\n".encode()
        + b"5,5,\xff\xffa\r\r\n"
        + f'6,5,"没关上,\r\r\n7,5,{"长" * 1_100_000}\r\r\n8,5,"八"的东西\r\r\n,5,九\r\r\n'.encode()
    )
    reviews, reports = read(content)
    assert [(r.review_id, r.text) for r in reviews] == [
        ("1", "一"),
        ("2", "二"),
        ("8", '"八"的东西'),
        ("9", "九"),
    ]
    assert reports == [
        "row 3 (line 4): 4 cells under 3 columns; is a text not quoted?",
        "row 4 (line 5): only 1 cells under 3 columns",
        "row 5 (line 6): its text has bytes that are not text",
        "row 6 (line 7): a quote is not closed, or a cell is too long",
        "row 7 (line 8): the line is too long",
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            (SAMPLES / "no_text_column.csv").read_bytes(),
            [],
            "'编号', '评分', '日期'.*--column text=",
        ),
        ('{"sku": "好"}', [], "no column holds the review text. The columns are 'sku'"),
        ("text\n好", ["rating=stars"], "there is no column 'stars'"),
        ("text\n好", ["stars=text"], "FIELD is one of"),
        ("text,text\n好,差", [], "could be 'text' or 'text 2'"),
        ("评论\n很好".encode("gbk") + b"\xff", [], "damaged, or is not text"),
        ("", [], "the file is empty"),
        (b"PK\x03\x04 not a workbook", [], "not a workbook"),
        (gzip.compress(b"text\n" * 99)[:-9], [], "gzip data is damaged"),
        ('{\n"text": "好"\n}', [], "one object a line"),
        ("<table><tr><td>很好，很快</td></tr></table>", [], "a web page"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_read_says_why(read, content, options, message):
    with pytest.raises(FileError, match=message):
        read(content, *options)


def test_damage_gives_reports_or_a_clear_error(read):
    rng, outcomes = random.Random(7), set()
    seeds = [path.read_bytes() for path in sorted(SAMPLES.glob("[a-z]*"))]
    for _ in range(250):
        content = bytearray(rng.choice(seeds))
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(content))
            content[at : at + rng.randrange(3)] = rng.choice([b"", b'"', b"\n", rng.randbytes(2)])
        try:
            outcomes.add("reports" if read(bytes(content))[1] else "clean")
        except FileError:
            outcomes.add("error")
    assert outcomes == {"clean", "reports", "error"}


def test_memory_does_not_grow_with_the_file(tmp_path):
    peaks = []
    for rows in (4_000, 12_000):
        path = tmp_path / f"{rows}.csv.gz"
        path.write_bytes(gzip.compress(("text\n" + f"{TEXTS[0]}\n" * rows).encode()))
        tracemalloc.start()
        assert sum(1 for _ in read_reviews(path)) == rows
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("second", [",(分),(元)", "-,分,元", "（文字）,1-5,¥", "评论内容,总分,"])
def test_a_headers_second_row_is_no_review(read, second):
    reviews, reports = read(f"评论内容,评分,实付\n{second}\n很好用,5,99\n")
    assert ([(each.text, each.rating) for each in reviews], reports) == ([("很好用", 5)], [])


def test_a_first_review_in_brackets_is_no_unit(read):
    assert texts(read("评论内容,评分\n[赞],\n(无),5\n")[0]) == ["[赞]", "(无)"]


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write_row("C3", ["商品名称", "评论内容", "追评"])
        sheet.merge_range("C4:C6", "电水壶")
        sheet.write("C8", "台灯")
        sheet.write_column("D4", ["很好", "太吵", "还行", "没写商品", "很亮"])
        sheet.write("E4", "坏了")
    assert [(r.product_name, r.follow_up) for r in read(out.getvalue())[0]] == [
        ("电水壶", "坏了"),
        ("电水壶", None),
        ("电水壶", None),
        (None, None),
        ("台灯", None),
    ]


@pytest.mark.parametrize(
    ("name", "link", "product"),
    [
        ("商品链接", "https://item.jd.com/100012043978.html#comment", "100012043978"),
        ("页面网址", "https://detail.tmall.com/item.htm?spm=a1.2&id=6543210&ns=1", "6543210"),
        ("url", "https://www.amazon.cn/kettle/dp/B07ABCDEFG/ref=cm_cr", "B07ABCDEFG"),
        ("product_url", "https://shop.example/p?n=7#top", "https://shop.example/p?n=7"),
        ("评论链接", "https://shop.example/reviews/7", None),
        ("商品图片链接", "https://shop.example/7.jpg", None),
    ],
)
def test_a_product_may_be_given_only_as_a_link(read, name, link, product):
    assert read(f"评论内容,{name}\n很好用,{link}\n")[0][0].product_id == product
