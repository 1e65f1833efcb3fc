"""The overview, themes, products and reviews, as their HTML."""

import csv
import html
import io
import random
import re
from datetime import date, timedelta
from statistics import mean
from types import SimpleNamespace

import pytest
from python_calamine import CalamineWorkbook

from tests.store.verdicts import complaint, no_text, on, opinion, verdict
from zhenping_desk.importing import import_file
from zhenping_desk.pages import reviews
from zhenping_desk.pages.charts import axis_top, runs
from zhenping_files import ReviewFile

PAGES = ["/shop", "/themes", "/theme?name=漏水", "/theme?topic=defect", "/products", "/reviews"]


def english(rig, **settings):
    desk = rig.open(**settings)
    desk.headers["Accept-Language"] = "en"
    return desk


def words(page, element_id=None):
    """The text of a page, or of the section with that id."""
    text = page.raise_for_status().text.partition("<main")[2]
    if element_id:
        text = text.split(f'id="{element_id}"')[1].partition("</section>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", text.partition(">")[2])).split())


def sheet(answer):
    book = CalamineWorkbook.from_filelike(io.BytesIO(answer.content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def a_shop():
    """Two shops in May. From the 20th, one's kettle leaks."""
    chance, said = random.Random(1), []
    for number in range(900):
        day, shop = chance.randint(1, 28), chance.choice(["north", "south"])
        product = chance.choice(["kettle", "fan"])
        fields = {"shop_id": shop, "product_id": product, "product_name": f"Big {product}"}
        fields |= {
            "variant": chance.choice(["红", "蓝"]),
            "rating": chance.choice([5, 5, 4, 1, None]),
        }
        fields["created_at"] = on(day, chance.randrange(24)) if number % 20 else None
        leaks = (shop, product) == ("north", "kettle") and day >= 20
        if chance.random() < (0.6 if leaks else 0.01):
            said.append(complaint(f"r{number}", level="urgent", **fields))
        elif number % 7 == 0:
            said.append(complaint(f"r{number}", "太吵了", "performance", "噪音", **fields))
        elif number % 7 == 1:
            said.append(no_text(f"r{number}", **fields))
        else:
            praise = [opinion("不漏水", theme="漏水", sentiment="positive")]
            said.append(verdict(f"r{number}", "不漏水", opinions=praise, **fields))
    return said


def test_every_count_leads_to_exactly_its_reviews(database_url, rig):
    rig.send(*a_shop())
    desk, counts = english(rig), {}
    week = "from=2026-05-22&to=2026-05-28"
    for path in (
        f"/shop?{week}",
        f"/themes?{week}&shop_id=north",
        f"/theme?name=漏水&{week}",
        "/theme?topic=defect&from=2026-05-26&product_id=kettle",
        "/products",
        f"/product?id=kettle&shop_id=north&{week}",
    ):
        page = desk.get(path).raise_for_status().text
        listed = re.findall(r'<a class="n" href="([^"]+)">([\d,]+)<', page)
        listed += re.findall(
            r'<a href="([^"]+)" tabindex="-1"><title>[^<]*?(\d+)(?: of \d+)?<', page
        )
        assert len(listed) > 10, path
        for address, count in listed:
            assert counts.setdefault(html.unescape(address), count) == count
    for address, count in counts.items():
        assert desk.get(f"/api{address}&limit=1").json()["total"] == int(count), address
    for address, count in list(counts.items())[::25]:
        assert f'id="total">{count}<' in desk.get(address).text, address


def test_the_overview_says_what_rose_since_when_in_which_product_and_whom_to_call(rig):
    rig.send(*a_shop())
    page = english(rig).get("/shop?from=2026-05-15&to=2026-05-28")
    changes = words(page, "changes")
    assert re.search(r"Rising Leak.* since 2026-05-2[01] 用了三天就漏水 Big kettle", changes)
    assert "Noise" not in changes
    assert re.search(
        r"Defect mostly Leak\w* 2026-05-\d\d to 2026-05-\d\d .* Big kettle", words(page, "spikes")
    )
    assert "用了三天就漏水 Urgent" in words(page, "calls")


def test_the_figures_are_those_of_the_raw_export(rig, tmp_path):
    texts = [
        "质量很好，物流很快，非常满意",
        "太差了，用了两天就坏了，非常失望",
        "此用户未填写评价内容",
        "",
    ]
    chance, rows = random.Random(2), []
    for number in range(600):
        day = date(2017, 1, 1) + timedelta(chance.randrange(90))
        written = f"{day} {chance.choice(['00:00:00', '23:59:59'])}" if number % 10 else ""
        row = chance.choice("AB"), chance.choice([5, 5, 4, 1, ""]), chance.choice(texts), written
        rows.append((f"c{number * 3}", *row))
    with (path := tmp_path / "export.csv").open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows([["评论ID", "商品ID", "评分", "评论内容", "评论时间"], *rows])
    desk = english(rig)
    with ReviewFile(path) as file:
        list(import_file(rig.store, path, file, desk.desk.scorer))

    for address, chosen in {
        "/product?id=A": [row for row in rows if row[1] == "A"],
        "/shop?period=all": rows,
        "/shop?from=2017-02-01&to=2017-02-28": [row for row in rows if "2017-02" in row[4]],
        "/shop": [row for row in rows if row[4] >= "2017-03-02"],
    }.items():
        page, total = words(desk.get(address)), len(chosen)
        negative = sum(row[3] == texts[1] for row in chosen)
        assert f"Reviews {total} " in page
        assert f"Mean stars {mean(row[2] for row in chosen if row[2]):.2f} " in page
        # Beside an earlier period, a share has the decimal that their difference has.
        shares = (f"{negative / total:.{decimals}%}" for decimals in (0, 1))
        assert any(f"Negative {share} ( {negative} )" in page for share in shares)
        assert f"stars and shares: {sum(row[3] in texts[2:] for row in chosen)} " in page
        assert f"not in the mean: {sum(not row[2] for row in chosen)} " in page
    assert "2017-03-02 to 2017-03-31, against 2017-01-31 to 2017-03-01" in page
    assert "No date, so in no period: 60 " in page


def test_products_are_found_by_any_part_and_sorted_by_a_number_that_is_shown(rig):
    rig.send(
        complaint("a", product_id="100234", product_name="美的 Kettle 1.5L"),
        *(complaint(f"b{n}", product_id="77") for n in range(2)),
        *(verdict(f"c{n}", product_id="77") for n in range(18)),
    )
    desk = english(rig)
    for part in "kettle", "023", "美的":
        assert "Products 1 " in (page := words(desk.get("/products", params={"search": part})))
        assert "美的 Kettle 1.5L 100234" in page
    listed = words(desk.get("/products?order=negative"))
    assert re.search(r" 77 .* 20 5.00 2 10% .*Kettle.* 1 5.00 1 100%", listed)
    assert "product_id=100234" in desk.get("/reviews?product_id=kettle").text


def test_every_page_and_the_workbook_mask_a_buyer_and_show_entities_as_characters(rig):
    follow_up = "&hellip;打138&nbsp;1234&nbsp;5678，漏水，寄到幸福路88号3栋502，一直没有人来处理"
    at = follow_up.index("漏水")
    said = opinion("漏水", theme="漏水") | {"span": (at, at + 2), "source": "follow_up"}
    flags = ["fake_positive", "deep_negative"]
    fields = {
        "follow_up": follow_up,
        "opinions": [said],
        "flags": flags,
        "order_id": "2026050300017",
    }
    rig.send(complaint("r1", "=很好看", created_at=on(3), **fields))
    desk = english(rig)
    row = dict(zip(*sheet(desk.get("/reviews.xlsx")), strict=True))
    assert (row["Text"], row["Order id"], row["Level"]) == ("=很好看", "2026050300017", "Complaint")
    shown = [desk.get(path).text for path in [*PAGES, "/product?id=p1"]] + [row["Follow-up"]]
    assert not [page for page in shown if re.search("1234|5678|幸福路|hellip|nbsp", page)]
    assert '<mark class="negative">漏水</mark>' in shown[0].split('id="pain_points"')[1]
    assert "很好看 Follow-up …打" in words(desk.get("/reviews?q=2026050300017"))


def test_a_workbook_holds_its_whole_list_and_past_its_limit_is_refused(rig, monkeypatch):
    rig.send(*(verdict(f"r{n}", rating=1 + n % 2) for n in range(2400)))
    monkeypatch.setattr(reviews, "MOST_WORKBOOK_ROWS", 1200)
    desk = english(rig)
    assert len({row[0] for row in sheet(desk.get("/reviews.xlsx?rating=2"))[1:]}) == 1200
    refused = desk.get("/reviews.xlsx")
    assert refused.status_code == 422 and "1,200 reviews at most" in refused.text


def test_an_empty_desk_invites_a_lead_to_upload(rig):
    desk = english(rig, desk_user_header="X-User", desk_roles={"li": "lead"})
    for path in PAGES:
        assert "Upload an export of" in words(desk.get(path, headers={"X-User": "li"}))
        assert "Ask a lead" in words(desk.get(path, headers={"X-User": "bo"}))


def test_odd_periods_and_thin_reviews_break_no_page(rig):
    old = complaint("old", product_id=None, level=None, topics=[], created_at=on(9)) | {
        "text": None
    }
    rig.send(complaint("r1", rating=None, created_at=on(3)), no_text("r2"), old | {"alert": None})
    desk = rig.open()
    for period in (
        "from=0001-01-01&to=9999-12-31",
        "from=9999-12-31",
        "to=0001-01-01",
        "from=2026-05-09&to=2026-05-01",
        "from=2026-05-03&to=2026-05-03",
        "from=&to=&period=all",
        "shop_id=nowhere",
    ):
        for path in PAGES:
            address = f"{path}{'&' if '?' in path else '?'}{period}"
            assert desk.get(address).status_code == 200, address
    assert desk.get("/product?id=nothing").status_code == 404
    assert desk.get("/shop?from=yesterday").status_code == 422


@pytest.mark.parametrize(
    ("highest", "top"), [(0, 2), (1, 2), (7, 8), (11, 12), (9.5, 10), (1000, 1000), (2100, 3000)]
)
def test_an_axis_ends_on_a_round_number_with_a_whole_half(highest, top):
    assert axis_top(highest) == top


def test_no_bar_covers_the_years_before_a_products_first_review():
    reviews = [0] * 50 + [1] + [0] * 9 + [40] * 6 + [0]
    periods = [SimpleNamespace(start=at, end=at, reviews=n) for at, n in enumerate(reviews)]
    bars = runs(periods, [n // 2 for n in reviews], 15)
    assert [(bar.start, bar.end) for bar in bars] == [(50, 60), *((n, n) for n in range(61, 66))]
