"""The metrics that the service and the desk share."""

from prometheus_client import Counter, Gauge, Info

MODEL = Info("zhenping_model", "The bundle in use.")
MODEL_REFUSED = Gauge("zhenping_model_refused", "1 while a new bundle or themes file is refused.")
LOST_RECORDS = Counter(
    "zhenping_lost_records", "Offsets that Kafka removed before they were read.", ["topic"]
)
TOPICS_RECREATED = Counter(
    "zhenping_topics_recreated", "Times that a topic being read was made anew.", ["topic"]
)
