"""What the routes work with."""

from typing import Annotated

from fastapi import Depends, Request

from zhenping import Scorer
from zhenping.themes import Themes
from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.importing import IMPORTING
from zhenping_desk.problems import Problem
from zhenping_desk.stream import Stream
from zhenping_runtime.model_watch import ModelWatch
from zhenping_store import Store


class Desk:
    def __init__(self, settings: AllDeskSettings, store: Store, stream: Stream | None) -> None:
        """Without a stream, only files fill the store."""
        self.settings, self.store, self.stream = settings, store, stream
        self.model_watch = ModelWatch(settings)

    @property
    def scorer(self) -> Scorer:
        return self.model_watch.scorer

    @property
    def themes(self) -> Themes:
        return self.scorer.themes

    @property
    def held_up(self) -> str | None:
        """Why new reviews are not coming in. It is for the log: it can name hosts."""
        return self.stream.problem if self.stream else None

    def is_filling(self) -> bool:
        """Whether a file is loading, or the stream has had verdicts for seconds that are not in."""
        is_importing = self.store.marks.get(IMPORTING) is not None
        return is_importing or bool(self.stream and self.stream.is_behind())

    def require_whole(self) -> None:
        """For an export, which cannot carry a notice as a page can."""
        if self.is_filling():
            raise Problem(503, "filling")


async def _the_desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_the_desk)]
