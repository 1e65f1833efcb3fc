"""The events that zhenping reads and writes."""

from zhenping_schemas.alert import Alert, Withdrawal
from zhenping_schemas.complaints import AlertReason, Aspect, Level, Topic
from zhenping_schemas.review import Review
from zhenping_schemas.verdict import SCHEMA_VERSION, Flag, Opinion, Sentiment, Verdict

__all__ = [
    "SCHEMA_VERSION",
    "Alert",
    "AlertReason",
    "Aspect",
    "Flag",
    "Level",
    "Opinion",
    "Review",
    "Sentiment",
    "Topic",
    "Verdict",
    "Withdrawal",
]
