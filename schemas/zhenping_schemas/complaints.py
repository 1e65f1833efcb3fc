"""How bad a review is, who must act on it, and why it raises an alert."""

from typing import Literal, get_args

Aspect = Literal["product", "logistics", "price", "service", "packaging", "authenticity"]
Level = Literal["none", "remark", "complaint", "urgent"]
Topic = Literal[
    "defect",
    "performance",
    "build",
    "fit",
    "usability",
    "taste",
    "freshness",
    "safety",
    "mismatch",
    "authenticity",
    "price",
    "delivery",
    "packaging",
    "installation",
    "service",
    "other",
]
AlertReason = Literal["urgent", "fake_positive", "unrated", "complaint"]

ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
LEVELS: tuple[Level, ...] = get_args(Level)
TOPICS: tuple[Topic, ...] = get_args(Topic)
ASPECT_OF: dict[Topic, Aspect] = {
    **dict.fromkeys(TOPICS, "product"),
    "authenticity": "authenticity",
    "price": "price",
    "delivery": "logistics",
    "packaging": "packaging",
    "installation": "service",
    "service": "service",
}
