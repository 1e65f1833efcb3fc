"""Everything that the desk is set up with."""

from zhenping_consumer.settings import ConsumerSettings
from zhenping_desk.notifications.settings import NotifySettings
from zhenping_desk.settings import DeskSettings


class AllDeskSettings(ConsumerSettings, DeskSettings, NotifySettings):
    pass
