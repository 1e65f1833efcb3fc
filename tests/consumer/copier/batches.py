from zhenping_runtime.kafka import Record
from zhenping_schemas import Review

COMPLAINT, PRAISE, DELETED = "用了两天就坏了", "很好用", None


def batch(*reviews, offset=0):
    """Reviews, verdicts and sources for pairs of id and text. A text with 坏 complains."""
    rows = []
    for number, (review_id, text) in enumerate(reviews, offset):
        verdict = {
            "review_id": review_id,
            "product_id": "p1",
            "rating": 5,
            "sentiment": None,
            "p_negative": None,
            "flags": ["deleted"] if text is None else ["fake_positive"] * ("坏" in text),
            "category": None,
            "model": "rule",
            "created_at": None,
            "opinions": [],
            "text": text,
            "alert": "fake_positive" if text and "坏" in text else None,
        }
        source = Record("reviews", 0, number, 1_777_600_000_000, None, None, [("trace", b"t1")])
        rows.append((Review(review_id=review_id, text=text), verdict, source))
    return [list(column) for column in zip(*rows, strict=True)]
