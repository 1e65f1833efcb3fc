"""Everything that the desk is set up with."""

from typing import Annotated

from pydantic import Field

from zhenping_consumer.settings import ConsumerSettings
from zhenping_desk.notifications.settings import NotifySettings
from zhenping_desk.settings import DeskSettings
from zhenping_runtime.topic_settings import Topic
from zhenping_store import StoreSettings


class AllDeskSettings(ConsumerSettings, StoreSettings, DeskSettings, NotifySettings):
    kafka_desk_group: Annotated[str, Field(min_length=1, max_length=249)] = Field(
        default_factory=lambda set_: f"{set_['kafka_group']}-desk"
    )
    # Only read, and only once: release 0.1 kept the steps of staff there.
    topic_actions: Topic = Field(default_factory=lambda set_: f"{set_['topic_alerts']}.actions")
