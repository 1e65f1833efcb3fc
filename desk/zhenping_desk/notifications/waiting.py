"""The alerts and spikes that a service has not been told of. Each is read as it stands now."""

import time
from datetime import UTC, datetime
from hashlib import sha256

from pydantic import BaseModel

from zhenping_desk.notifications.digest import Digest
from zhenping_desk.notifications.services import MOST_LISTED
from zhenping_store import Case, CaseSelection, Selection, Store
from zhenping_store.cases.case import UNFINISHED
from zhenping_store.cases.raising import FRESH_REVIEW
from zhenping_store.spikes import Spike

MOST_AT_ONCE = 100
# A few old reviews are late edits or a trial, and worth reading. Many are a backfill.
OLD_LISTED_AN_HOUR = 5
HOUR = 3600
# Longer than a spike is news, so that only one which goes on is told of again.
SPIKE_TOLD_SECONDS = 7 * 86_400


class _Position(BaseModel):
    turn: int
    """The cases up to this turn are done with."""
    sent: list[int] = []
    """Later turns that went out in one part of a digest, of which another part failed."""
    old_listed_at: list[float] = []
    old_counted_at: float = 0


class Waiting:
    def __init__(self, store: Store, prefix: str, *, lists_all: bool) -> None:
        self._store, self._prefix, self._lists_all = store, prefix, lists_all

    def count(self) -> int:
        """Those that were closed meanwhile count too."""
        return max(0, self._store.cases.latest_turn() - self._position().turn)

    def digest(self) -> tuple[Digest | None, int]:
        """What is worth a message, and the turn to pass to once that is sent."""
        position, spikes = self._position(), self._untold_spikes()
        if self._lists_all:
            cases = self._store.cases.since(position.turn, MOST_AT_ONCE)
            digest = Digest([*spikes, *_news(cases, position)])
            return digest if digest.listed else None, cases[-1].turn if cases else position.turn
        turn = self._store.cases.latest_turn()
        if turn <= position.turn:
            return Digest(spikes) if spikes else None, position.turn
        lately = sum(at > time.time() - HOUR for at in position.old_listed_at)
        new, more = self._most_urgent(position, turn, MOST_LISTED, backlog=False)
        old, older = self._most_urgent(position, turn, OLD_LISTED_AN_HOUR - lately, backlog=True)
        urgent = [case for case in new if case.severity == "high"]
        digest = Digest([*urgent, *spikes, *new[len(urgent) :], *old], more=more, older=older)
        if digest.listed or more or (older and position.old_counted_at < time.time() - HOUR):
            return digest, turn
        return None, position.turn if older else turn

    def sent(self, digest: Digest) -> None:
        position, now = self._position(), time.time()
        position.sent += [case.turn for case in digest.cases]
        listed_at = position.old_listed_at + [now for case in digest.cases if case.backlog]
        position.old_listed_at = listed_at[-OLD_LISTED_AN_HOUR:]
        if digest.older:
            position.old_counted_at = now
        self._save(position)
        for spike in digest.spikes:
            self._store.marks.set(self._told(spike), seconds=SPIKE_TOLD_SECONDS)

    def pass_to(self, turn: int) -> None:
        if (position := self._position()).turn < turn:
            position.turn, position.sent = turn, [each for each in position.sent if each > turn]
            self._save(position)

    def _most_urgent(
        self, position: _Position, turn: int, room: int, *, backlog: bool
    ) -> tuple[list[Case], int]:
        """As many as there is room for, and the number of the rest."""
        span = CaseSelection(UNFINISHED, backlog=backlog, after_turn=position.turn, up_to_turn=turn)
        if not (count := self._store.cases.total(span)):
            return [], 0
        first = self._store.cases.page(span, "call", room + len(position.sent) + 1).alerts
        news = _news(first, position)
        listed, passed_over = news[:room], len(first) - len(news)
        return listed, max(0, count - passed_over - len(listed))

    def _untold_spikes(self) -> list[Spike]:
        """A backfill finds the spikes of years past, which are no news."""
        recent = Selection().but(start=(datetime.now(UTC) - FRESH_REVIEW).date())
        found = {self._told(each): each for each in self._store.spikes.find(recent, MOST_AT_ONCE)}
        return [spike for mark, spike in found.items() if self._store.marks.get(mark) is None]

    def _told(self, spike: Spike) -> str:
        which = repr((spike.shop_id, spike.product_id, spike.topic))
        return f"{self._prefix}spike {sha256(which.encode()).hexdigest()[:32]}"

    def _position(self) -> _Position:
        if stored := self._store.marks.get(self._prefix + "position"):
            return _Position.model_validate_json(stored)
        # A new group hears of the alerts from now on.
        self._save(position := _Position(turn=self._store.cases.latest_turn()))
        return position

    def _save(self, position: _Position) -> None:
        self._store.marks.set(self._prefix + "position", position.model_dump_json())


def _news(cases: list[Case], position: _Position) -> list[Case]:
    waiting = (case for case in cases if case.status in UNFINISHED and case.alert)
    return [case for case in waiting if case.turn not in position.sent]
