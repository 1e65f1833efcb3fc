"""What the routes work with."""

from typing import Annotated

from fastapi import Depends, Request
from redis import Redis

from zhenping import Scorer
from zhenping_alerts.products.client import ProductClient
from zhenping_alerts.queue import Queue
from zhenping_consumer.copier import Copier
from zhenping_desk.acting import Actor
from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.summarising import Summariser
from zhenping_runtime.model_watch import ModelWatch


class Desk:
    def __init__(self, settings: AllDeskSettings, redis: Redis) -> None:
        self.settings = settings
        self.queue = Queue(redis, settings, settings.desk_overdue_hours)
        self.actor = Actor(settings, redis, self.queue)
        self.products = ProductClient(settings, redis)
        # With a copier of its own, staff can go on working while `consume` is down.
        self.copier = Copier(settings, redis)
        self.summariser = Summariser(settings, redis)
        self.model_watch = ModelWatch(settings)

    @property
    def scorer(self) -> Scorer:
        return self.model_watch.scorer


async def _the_desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_the_desk)]
