"""Every metric of the service. They are counted per batch, never per review."""

import collections

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)

VERDICTS = Counter("zhenping_verdicts", "Verdicts committed.", ["sentiment"])
FLAGS = Counter("zhenping_flags", "Flags on the verdicts committed.", ["flag"])
DEAD_LETTERS = Counter("zhenping_dead_letters", "Dead letters committed.", ["reason"])
FIELDS = Counter(
    "zhenping_fields",
    "Values of an optional field, from its first unreadable one on.",
    ["field", "outcome"],
)
BATCHES = Counter("zhenping_batches", "Batches committed.")
RETRIES = Counter("zhenping_retries", "Failures after which the loop waited and rewound.")
LAG = Gauge("zhenping_lag", "Input offsets that the whole group has yet to commit.")
PARTITIONS = Gauge("zhenping_partitions", "Input partitions assigned to this process.")
DELAY_SECONDS = Histogram(
    "zhenping_delay_seconds",
    "From the Kafka timestamp of a batch's oldest review to the commit.",
    buckets=_SECONDS,
)
STAGE_SECONDS = Histogram(
    "zhenping_stage_seconds", "Time per batch in each stage.", ["stage"], buckets=_SECONDS
)
COPIER_UP = Gauge("zhenping_copier_up", "0 while alerts cannot be copied to Redis, or else 1.")
REDIS_EVICTING = Gauge("zhenping_redis_evicting", "1 while Redis evicts the alerts, or else 0.")
ALERTS_LAG = Gauge("zhenping_alerts_lag", "Offsets of the alerts topic that Redis has yet to get.")
SCORING_UP = Gauge("zhenping_scoring_up", "0 while reviews cannot be read or delivered, or else 1.")
DRIFT = Gauge("zhenping_drift", "1 while a signal is over its limit, or else 0.", ["signal"])
DRIFT_VALUE = Gauge("zhenping_drift_value", "A signal's value on the latest reviews.", ["signal"])
DRIFT_LIMIT = Gauge("zhenping_drift_limit", "A signal's limit for the bundle in use.", ["signal"])


def count_delivered(sentiments: list[str], flags: list[str], reasons: list[str]) -> None:
    BATCHES.inc()
    for counter, labels in (VERDICTS, sentiments), (FLAGS, flags), (DEAD_LETTERS, reasons):
        for label, count in collections.Counter(labels).items():
            counter.labels(label).inc(count)
