"""The settings of `zhenping consume`."""

from typing import Annotated

from pydantic import Field

from zhenping.settings import ScoringSettings
from zhenping_alerts import RedisSettings
from zhenping_consumer.decoding import InputSettings
from zhenping_runtime.kafka.settings import Group, KafkaSettings
from zhenping_runtime.settings import ProcessSettings
from zhenping_runtime.topic_settings import TopicSettings


class ConsumerSettings(
    KafkaSettings,
    TopicSettings,
    InputSettings,
    ScoringSettings,
    RedisSettings,
    ProcessSettings,
):
    kafka_replay_group: Group = Field(default_factory=lambda set_: f"{set_['kafka_group']}.replay")
    """Its offsets divide the dead letters that were replayed from those that are open."""
    kafka_copier_group: Group = Field(default_factory=lambda set_: f"{set_['redis_prefix']}.copier")
    """Named after the keys in Redis: services of several groups may feed the same ones."""
    max_invalid_run: Annotated[int, Field(ge=0)] = 1000
