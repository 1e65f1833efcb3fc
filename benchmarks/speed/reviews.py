"""A stream of reviews, made from files of real ones."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, cycle
from pathlib import Path
from typing import Any

from zhenping.vocabulary import is_chinese
from zhenping_files import read_reviews

Fields = dict[str, Any]

FIRST_ID = 900_000_000_000_000_000
FAKE_POSITIVE_SHARE = 0.03
_STARS = {"negative": 1, "neutral": 3}


def load_reviews(paths: Iterable[Path]) -> list[Fields]:
    """Each Chinese text once, shuffled. Enough complaints get five stars to make 3% of all."""
    stars = {}
    for path in paths:
        for file in sorted(path.rglob("*.jsonl*")) if path.is_dir() else [path]:
            for row in read_reviews(file):
                if any(map(is_chinese, row.review.text)):
                    label = row.fields.get("sentiment", "")
                    stars[row.review.text] = row.review.rating or _STARS.get(label, 5)
    reviews: list[Fields] = [{"text": text, "rating": rating} for text, rating in stars.items()]
    draw = random.Random(0)
    complaints = [review for review in reviews if review["rating"] <= 2]
    hidden = min(len(complaints), round(FAKE_POSITIVE_SHARE * len(reviews)))
    for review in draw.sample(complaints, hidden):
        review["rating"] = 5
    draw.shuffle(reviews)
    return reviews


def stream(reviews: Sequence[Fields]) -> Iterator[Fields]:
    """Endless, with a new id for each. A text comes again only after all the others."""
    for number, review in zip(count(), cycle(reviews)):
        yield {
            "review_id": str(FIRST_ID + number),
            "product_id": f"p{number % 5000}",
            "order_id": f"o{number}",
            "created_at": "2026-05-01T10:00:00+08:00",
            **review,
        }
