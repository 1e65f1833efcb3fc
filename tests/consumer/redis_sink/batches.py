from zhenping_runtime.kafka import Record

COMPLAINT, PRAISE, DELETED = "用了两天就坏了", "很好用", None


def batch(*reviews, offset=0):
    """Verdicts and sources for an id, a text and perhaps more fields each. 坏 is a complaint."""
    verdicts, sources = [], []
    for number, (review_id, text, *fields) in enumerate(reviews, offset):
        source = Record("reviews", 0, number, 1_777_600_000_000, None, None, [("trace", b"t1")])
        verdict = {
            "review_id": review_id,
            "product_id": "p1",
            "rating": 5,
            "sentiment": None,
            "p_negative": None,
            "flags": ["deleted"] if text is None else [],
            "category": None,
            "model": "rule",
            "created_at": None,
            "opinions": [],
            "alert": "fake_positive" if text and "坏" in text else None,
            "text": text,
            "shop_id": None,
            "updated_at": None,
            "source": (*source[:4], "input-id"),
        }
        verdicts.append(verdict | dict(*fields))
        sources.append(source)
    return verdicts, sources
