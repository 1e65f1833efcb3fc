"""The same job on Quix Streams, exactly-once, calling our Scorer.

With a batch of 1 it is the `apply` that the docs teach. A larger one is gathered in a count
window, which is the framework's only way to batch inside its transaction.
"""

import os
import sys
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import redis
from quixstreams import Application
from quixstreams.dataframe.windows import Collect
from quixstreams.models import Deserializer, JSONSerializer

from zhenping import Review, Scorer
from zhenping.evidence import alert_of
from zhenping_consumer.memory import tune_memory

Row = dict[str, Any]


class OneKey(Deserializer):  # type: ignore[misc]
    """Windows are kept by key. This gives each partition one, and spares a repartition topic."""

    def __call__(self, value: bytes, ctx: object) -> bytes:
        return b"all"


def main(batch: int, state_folder: str) -> None:
    tune_memory()  # As in our own service.
    scorer = Scorer()
    store = redis.Redis.from_url(os.environ["ZHENPING_REDIS_URL"])
    prefix = os.environ["ZHENPING_REDIS_PREFIX"]

    def score(rows: list[Row]) -> list[Row]:
        """The alerts go to Redis in one call, and to no topic: a branch would copy every row."""
        reviews = [Review.model_validate(row) for row in rows]
        verdicts = scorer.score_records(reviews)
        alerts = {
            each["review_id"]: alert_of(each).model_dump_json()
            for each in verdicts
            if each["alert"]
        }
        if alerts:
            store.hset(prefix, mapping=alerts)
        return verdicts

    app = Application(
        os.environ["ZHENPING_KAFKA_BOOTSTRAP_SERVERS"],
        consumer_group=os.environ["ZHENPING_KAFKA_GROUP"],
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        commit_interval=1,
        producer_extra_config={"linger.ms": 100, "batch.size": 1_000_000},
        state_dir=state_folder,
        loglevel="WARNING",
    )
    topic = os.environ["ZHENPING_TOPIC_INPUT"]
    if batch == 1:
        scored = app.dataframe(app.topic(topic)).apply(lambda row: score([row])[0])
    else:
        rows = app.dataframe(app.topic(topic, key_deserializer=OneKey()))
        windows = rows.tumbling_count_window(batch).agg(rows=Collect()).final()
        scored = windows.apply(lambda window: score(window["rows"]), expand=True)

    output = app.topic(
        os.environ["ZHENPING_TOPIC_SCORED"],
        key_serializer="str",
        value_serializer=JSONSerializer(dumps=orjson.dumps),
    )
    scored.to_topic(output, key=lambda verdict: verdict["review_id"])
    app.run()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), scratch)
