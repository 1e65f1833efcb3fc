"""Makes cases of the alerts and actions of release 0.1."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import orjson
from pydantic import AwareDatetime, BaseModel
from sqlalchemy import Connection, select

from zhenping_schemas.versions import Source, Version
from zhenping_store.cases import raising
from zhenping_store.cases.case import SEVERITIES, Subject
from zhenping_store.cases.history import CaseRow, change_case, record_step
from zhenping_store.cases.queue import Cases
from zhenping_store.cases.steps import ALLOWED_WHEN, changes_of
from zhenping_store.columns import aspect_bits, milliseconds, storable
from zhenping_store.database import Database
from zhenping_store.intake import Intake
from zhenping_store.labels import note_decision
from zhenping_store.reviews import stored_body
from zhenping_store.rows import Prepared, decoded, is_before_shops, prepare
from zhenping_store.tables import cases, deletions, reviews, steps


class OldAction(BaseModel):
    """A record of the actions topic. It was only a request: of two claims, the first counted."""

    action_id: str
    review_id: str
    step: Literal["claim", "release", "resolve", "dismiss", "reopen", "expire"]
    by: str | None
    note: str = ""
    at: AwareDatetime
    alert: Subject

    def follows(self, history: Sequence["OldAction"]) -> bool:
        """Whether it took effect after those that had."""
        status, holder = history[-1].left_for(self.alert) if history else ("open", None)
        is_anothers = self.step in ("resolve", "dismiss") and holder not in (None, self.by)
        is_repeated = any(taken.action_id == self.action_id for taken in history)
        allowed = ALLOWED_WHEN["resolve" if self.step == "expire" else self.step]
        return status in allowed and not is_anothers and not is_repeated

    def left_for(self, alert: Subject) -> tuple[str, str | None]:
        """The status and the assignee that it left that version of the alert with."""
        if self.step == "expire":
            is_same = milliseconds(alert.raised_at) <= milliseconds(self.alert.raised_at)
            return "expired" if is_same else "open", None
        if self.step != "claim" and alert.version != self.alert.version:
            return "open", None
        changes = self.changes()
        return changes["status"], changes["assignee"]

    def changes(self) -> dict[str, Any]:
        if self.step == "expire":
            return {"status": "expired", "assignee": None}
        return changes_of(self.step, self.by or "")


def adopt_alerts(database: Database, alerts: Sequence[Prepared]) -> int:
    """Each takes the place of its own verdict, unless the review has changed since."""
    with database.writing_alone() as connection:
        ids, among = [alert.key[1] for alert in alerts], database.dialect.among
        known = select(reviews.c.review_id, reviews.c.version, reviews.c.fake_positive)
        stored = {r[0]: r for r in connection.execute(known.where(among(reviews.c.review_id, ids)))}
        taken = []
        for alert in alerts:
            if not (old := stored.get(alert.key[1])):
                # Its verdict has left the topic. Any deletion that is left came later.
                taken.append(alert._replace(version=Version(Source("", 0, 0, -(1 << 60)))))
            elif old.fake_positive and is_before_shops(version := decoded(old.version)):
                taken.append(alert._replace(version=version))
        return Intake(database).add_in(connection, taken).raised if taken else 0


def adopt_actions(database: Database, history: Sequence[OldAction]) -> int:
    """Takes those of one review that took effect, in order. Returns how many were new."""
    with database.writing_alone() as connection:
        review_id = storable(history[0].review_id)
        case = _case_for(database, connection, review_id, history[0].alert)
        its = select(steps.c.action_id, steps.c.person).where(steps.c.case_number == case.number)
        taken = {action_id: person for action_id, person in connection.execute(its)}  # noqa: C416
        new = [action for action in history if action.action_id not in taken]
        if not new:
            return 0
        # What staff have done since the upgrade stands.
        old_ids = {action.action_id for action in history}
        is_worked = any(person for action_id, person in taken.items() if action_id not in old_ids)
        this = select(cases).where(cases.c.number == case.number)
        for action in new:
            if not is_worked:
                seen = action.alert.model_dump(include={"version", "raised_at"})
                change_case(connection, case, seen)
            changes = {} if is_worked else action.changes()
            said = action.by, action.note, action.action_id
            record_step(
                connection, connection.execute(this).one(), action.step, action.at, changes, *said
            )
        if not is_worked:
            _catch_up(database, connection, connection.execute(this).one(), case.raised_at)
            for after in Cases(database).read(connection, this):
                note_decision(database, connection, after, new[-1].at)
    return len(new)


def _case_for(
    database: Database, connection: Connection, review_id: str, alert: Subject
) -> CaseRow:
    found = select(cases).where(cases.c.review_id == review_id).order_by(cases.c.shop_id).limit(1)
    if case := connection.execute(found.with_for_update()).first():
        return case
    shops = select(reviews.c.shop_id).where(reviews.c.review_id == review_id).limit(1)
    [number] = database.take_numbers(connection, "turn", 1)
    row = raising.new_case((connection.scalar(shops) or "", review_id), number)
    row |= alert.model_dump(exclude={"aspects", "severity"}) | {
        "aspects": aspect_bits(alert.aspects),
        "severity_rank": SEVERITIES.index(alert.severity),
        "place": milliseconds(alert.raised_at),
        "backlog": 0,
        "turn": 0,
    }
    connection.execute(cases.insert(), row)
    return connection.execute(found).one()


def _catch_up(
    database: Database, connection: Connection, case: CaseRow, scored_at: datetime
) -> None:
    """From the review as staff last saw it, to the review as it is."""
    now, key = database.now(), (case.shop_id, case.review_id)
    if body := stored_body(connection, case.review_id, case.shop_id):
        verdict: Any = orjson.loads(body)
    elif connection.scalar(select(deletions.c.arrived).where(deletions.c.review_id == key[1])):
        verdict = {"review_id": key[1], "shop_id": key[0], "flags": ["deleted"]}
    else:
        raising.expire(database, connection, [key], now)
        return
    review = prepare(verdict, Source("stream", 0, 0, 0), database.settings.time_zone)
    raising.follow(database, connection, [review._replace(scored_at=scored_at)], now)
    # Whatever it raises again was announced at the time.
    change_case(connection, case, {"turn": case.turn})
