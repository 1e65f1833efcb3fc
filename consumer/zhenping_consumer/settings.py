"""The settings of `zhenping consume`."""

from typing import Annotated

from pydantic import Field

from zhenping.settings import ScoringSettings
from zhenping_alerts import RedisSettings
from zhenping_alerts.products.settings import SummarySettings
from zhenping_consumer.decoding import InputSettings
from zhenping_runtime.kafka.settings import KafkaSettings
from zhenping_runtime.settings import ProcessSettings
from zhenping_runtime.topic_settings import TopicSettings


class ConsumerSettings(
    KafkaSettings,
    TopicSettings,
    InputSettings,
    ScoringSettings,
    RedisSettings,
    SummarySettings,
    ProcessSettings,
):
    max_invalid_run: Annotated[int, Field(ge=0)] = 1000
