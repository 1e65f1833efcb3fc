"""Prints the best reviews of twenty products, and how many of them a reading passed.

python -m benchmarks.themes.picks DATA [--split train] [--model BUNDLE]
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.themes.sample import digest, rows
from zhenping import Review, Scorer
from zhenping.picks import pick_rank

PICKS = 5
# Those of jd21 have no punctuation.
PRODUCTS = {
    "shopping": "fruit shampoo tablet clothing hotel computer dairy water_heater books",
    "jd_stars": "apple_iphone13 xiaomi_12 huawei_p50",
    "jd21": "吹风机 电视 海鲜 运动鞋 洗面奶 电动牙刷 蛋白粉",
    "takeaway": "takeaway",
}


def reviews_by_product(data: Path, split: str) -> dict[str, list[Review]]:
    reviews = defaultdict(list)
    for name, products in PRODUCTS.items():
        for row in rows(data, name, split):
            if (product := row.get("product_id") or row.get("category", name)) in products.split():
                text = row["text"]
                review = Review(review_id=digest(text), text=text, rating=row.get("rating"))
                reviews[product].append(review)
    return reviews


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    scorer = Scorer(arguments.model)
    lines = Path(__file__).with_name("picks.tsv").read_text("utf-8").splitlines()[2:]
    judged = dict(line.split("\t") for line in lines)
    readings = []
    for product, reviews in reviews_by_product(arguments.data, arguments.split).items():
        fit = sorted(filter(pick_rank, scorer.score_records(reviews)), key=pick_rank, reverse=True)
        print(f"{product}: {len(fit)} of {len(reviews)} are fit")
        for verdict in fit[:PICKS]:
            readings.append(judged.get(verdict["review_id"], "unread"))
            print(f"  {verdict['review_id']} {readings[-1]}: {' '.join(verdict['text'].split())}")
    passed, unread = readings.count("pass"), readings.count("unread")
    print(f"Of {len(readings)} picks, {passed} pass and {unread} are unread.")


if __name__ == "__main__":
    main()
