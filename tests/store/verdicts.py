"""Verdicts written out in full, so that no test of the store depends on the model."""

from datetime import UTC, datetime
from itertools import count

from zhenping_schemas.complaints import ASPECT_OF
from zhenping_schemas.versions import Source
from zhenping_store.columns import milliseconds
from zhenping_store.rows import prepare

_OFFSETS = count()


def verdict(review_id, text="很好用", **fields):
    """Five stars of praise, unless `fields` say otherwise."""
    return {
        "schema_version": 1,
        "review_id": review_id,
        "product_id": "p1",
        "rating": 5,
        "sentiment": "positive",
        "p_negative": 0.0,
        "flags": [],
        "category": None,
        "model": "test",
        "created_at": None,
        "opinions": [],
        "level": "none",
        "p_complaint": 0.0,
        "topics": [],
        "alert": None,
        "text": text,
    } | fields


def opinion(words, topic="defect", theme=None, sentiment="negative"):
    said = {"aspect": ASPECT_OF[topic], "sentiment": sentiment, "words": words}
    return said | {"span": [0, len(words)], "topic": topic, "theme": theme}


def complaint(review_id, text="用了三天就漏水", topic="defect", theme="漏水", **fields):
    """Five stars over a complaint, which raises an alert."""
    found = {"sentiment": "negative", "p_negative": 1.0, "p_complaint": 1.0, "level": "complaint"}
    found |= {"flags": ["fake_positive"], "alert": "fake_positive", "topics": [topic]}
    return verdict(review_id, text, **found | {"opinions": [opinion(text, topic, theme)]} | fields)


def no_text(review_id, **fields):
    unread = {"sentiment": None, "p_negative": None, "p_complaint": None, "level": None}
    return verdict(review_id, "", **unread | {"flags": ["no_text"]} | fields)


def deletion(review_id, **fields):
    return no_text(review_id, flags=["deleted"], **fields) | {"text": None}


def stream(store, *verdicts):
    """Stores them as the sink would. `store.add` takes them for a file's rows."""
    zone, now = store.settings.time_zone, milliseconds(datetime.now(UTC))
    sources = (Source("reviews", 0, offset, now) for offset in _OFFSETS)
    store.intake.add([prepare(each, next(sources), zone) for each in verdicts])
    store.spikes.refresh()


def on(day, hour=4):
    """That day of May 2026, at noon in Beijing."""
    return datetime(2026, 5, day, hour, tzinfo=UTC)
