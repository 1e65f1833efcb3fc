"""The category that each public review teaches, and made-up reviews of goods that have none."""

import csv
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zhenping.graph import OTHER_GOODS
from zhenping_training.data.labelled import text_hash

Row = dict[str, Any]

JD21_CATEGORIES = {
    **dict.fromkeys(("小米手机", "红米手机", "iPhone"), "phone"),
    "平板电脑": "tablet",
    "MacBook": "computer",
}
# Goods that the public `shopping` set has no class for are taken at this rate, and those that it
# has at the next. All of them would outweigh its ten classes.
ONE_OTHER_IN, ONE_KNOWN_IN = 5, 3
# Model-written: for each kind of other goods, its names and what its buyers say.
with (Path(__file__).parent / "other_goods.tsv").open(encoding="utf-8") as _file:
    KINDS = [
        (line["names"].split(), line["phrases"].split())
        for line in csv.DictReader(_file, delimiter="\t")
    ]
OTHER_NAME = re.compile("|".join(name for names, _ in KINDS for name in names))
KNOWN_NAME = re.compile("平板|电脑|笔记本|手机|洗发[水露]|苹果|水果|裤子|衣服|热水器|牛奶")
MADE_UP = 9000


def category_of(name: str, row: Row) -> str | None:
    text = row["text"]
    if name == "jd_stars":
        # Its laptops have numbers for ids, and its phones have names.
        category = "computer" if row["product_id"].isdecimal() else "phone"
    elif name == "jd21":
        category = JD21_CATEGORIES.get(row["product_id"], OTHER_GOODS)
    elif name == "aspects":
        category = OTHER_GOODS if row["domain"] == "makeup" else "computer"
    elif name == "takeaway":
        category = OTHER_GOODS
    elif name == "mixed_goods":
        return OTHER_GOODS if OTHER_NAME.search(text) and not KNOWN_NAME.search(text) else None
    else:
        return row.get("category")
    one_in = ONE_OTHER_IN if category == OTHER_GOODS else ONE_KNOWN_IN
    return category if int(text_hash(text), 16) % one_in == 0 else None


def of_other_goods(rows: Sequence[Row]) -> Iterator[Row]:
    """Each set has a style of its own, which the model would take for the kind of goods.

    So short reviews of every set are turned into ones that only their words give away.
    """
    rng = random.Random(0)
    short = [row["text"] for row in rows if row["category"] and len(row["text"]) <= 50]
    for text in rng.sample(short, min(MADE_UP, len(short))):
        [(names, phrases)] = rng.choices(KINDS, [len(phrases) for _, phrases in KINDS])
        clauses = KNOWN_NAME.sub(name := rng.choice(names), text).split("，")
        said = rng.sample([*phrases, *(f"{name}{end}" for end in ("收到了", "不错", ""))], 2)
        for clause in said:
            clauses.insert(rng.randint(0, len(clauses)), clause)
        yield {"text": "，".join(clauses), "category": OTHER_GOODS}
