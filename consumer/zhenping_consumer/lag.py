"""Asks the brokers for the group's lag, so that it is right even when the loop reads nothing."""

from threading import Event

from zhenping_consumer import metrics
from zhenping_consumer.copier.turn import copier_group
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, KafkaError

EVERY_SECONDS = 3


class LagWatch:
    def __init__(self, settings: ConsumerSettings, admin: Admin) -> None:
        self.problem: str | None = None
        """On a quiet topic, this is the only sign that the brokers are gone."""
        self._settings, self._admin = settings, admin

    def run(self, stop: Event) -> None:
        settings = self._settings
        while not stop.wait(EVERY_SECONDS):
            try:
                unread = self._admin.unread(settings.kafka_group, settings.topic_input)
                uncopied = self._admin.unread(copier_group(settings), settings.topic_alerts)
            except KafkaError as error:
                self.problem = str(error)
            else:
                self.problem = None
                metrics.LAG.set(sum(map(len, unread.values())))
                metrics.ALERTS_LAG.set(sum(map(len, uncopied.values())))
