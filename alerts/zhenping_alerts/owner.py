"""Whose alerts the keys hold. A second stream would take the first one's offsets for its own."""

from typing import Any, NamedTuple

import orjson
from redis import Redis

from zhenping_alerts.connection import redis_errors
from zhenping_alerts.layout import Keys
from zhenping_schemas.errors import ZhenpingError


class PrefixTaken(ZhenpingError):
    pass


class Owner(NamedTuple):
    topic: str
    cluster_id: str = ""
    topic_ids: tuple[str, ...] = ()
    """Clusters from one image or script share a cluster id, but never a topic's id."""


@redis_errors()
def require_owner(redis: Redis, prefix: str, ours: Owner) -> None:
    """Raises PrefixTaken if the keys hold the alerts of another topic or another Kafka."""
    meta = Keys.under(prefix).meta
    stored: Any = redis.hmget(meta, ["topic", "kafka"])
    topic, kafka = stored
    cluster_id, topic_ids = orjson.loads(kafka) if kafka else (ours.cluster_id, [])
    if topic and topic.decode() != ours.topic:
        theirs = f"the topic {topic.decode()}"
    elif cluster_id != ours.cluster_id or (topic_ids and not set(topic_ids) & set(ours.topic_ids)):
        theirs = "another Kafka cluster"
    else:
        return
    raise PrefixTaken(
        f"Under the prefix {prefix}, Redis holds the alerts of {theirs}. Give each deployment its "
        f"own ZHENPING_REDIS_PREFIX. If the other is gone for good, delete the key {meta}, "
        "and these alerts replace its."
    )
