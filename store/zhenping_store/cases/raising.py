"""What a new version of a review, or its end, does to its case."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from hashlib import blake2b
from typing import Any

import orjson
from sqlalchemy import Connection, exists, select

from zhenping_store.cases.history import CaseRow, change_case, record_step
from zhenping_store.columns import aspect_bits, milliseconds, time_of
from zhenping_store.database import Database
from zhenping_store.rows import Key, Prepared, is_before_shops, level_of, time_in
from zhenping_store.tables import cases, steps

# A review that took longer than this to arrive is history, and nobody waits for a call.
FRESH_REVIEW = timedelta(days=3)
# Shops take a follow-up for about this long after the review, and rarely say when it came.
FRESH_FOLLOW_UP = timedelta(days=180)
_SEVERITY_RANKS: dict[str | None, int] = {"urgent": 0, "complaint": 1}


def version_of(verdict: Mapping[str, Any]) -> str:
    """Only the buyer's side of a review, so that a new model finds nothing new in it."""
    said = verdict.get("text") or "", verdict.get("follow_up") or "", verdict["rating"]
    content = (*said, verdict["product_id"], verdict.get("order_id"))
    return blake2b(orjson.dumps(content), digest_size=8).hexdigest()


def locked_cases(
    database: Database, connection: Connection, keys: Sequence[Key]
) -> dict[Key, CaseRow]:
    found = select(cases).where(database.dialect.among(cases.c.review_id, [k[1] for k in keys]))
    return {
        (row.shop_id, row.review_id): row for row in connection.execute(found.with_for_update())
    }


def follow(
    database: Database, connection: Connection, reviews: Sequence[Prepared], now: datetime
) -> int:
    """Takes the latest version of each review. Returns how many cases it raised."""
    held = locked_cases(database, connection, [review.key for review in reviews])
    new, again = [], 0
    for review in reviews:
        case = held.get(review.key)
        if not case and not review.alerts:
            continue
        verdict = orjson.loads(review.body)
        if not case:
            new.append((review, verdict))
        elif review.alerts:
            at = review.scored_at or now
            again += _alerts_again(database, connection, case, review, verdict, at)
        elif not _awaits_its_alert(verdict):
            _alerts_no_more(connection, case, verdict, now)
    if new:
        turns = database.take_numbers(connection, "turn", len(new))
        rows = [
            new_case(review.key, turn)
            | _subject(verdict)
            | _waiting(review, verdict, review.scored_at or now)
            # Release 0.1 has announced its own.
            | {"turn": 0 if is_before_shops(review.version) else turn}
            for turn, (review, verdict) in zip(turns, new, strict=True)
        ]
        connection.execute(cases.insert(), rows)
    return len(new) + again


def new_case(key: Key, turn: int) -> dict[str, Any]:
    identity = {"number": turn, "turn": turn, "shop_id": key[0], "review_id": key[1]}
    return identity | {"revision": 0, "status": "open", "finished": 0}


def expire(database: Database, connection: Connection, keys: Sequence[Key], now: datetime) -> None:
    """For reviews at the end of their retention."""
    held = locked_cases(database, connection, keys)
    for case in filter(None, map(held.get, keys)):
        if not case.finished:
            record_step(connection, case, "expire", now, {"status": "expired", "assignee": None})


def withdraw(
    database: Database, connection: Connection, keys: Sequence[Key], now: datetime
) -> None:
    """For reviews that were misread, and are now in the store under other ids."""
    held = locked_cases(database, connection, keys)
    for case in filter(None, map(held.get, keys)):
        if not _drop_if_untouched(connection, case) and not case.finished:
            record_step(connection, case, "withdraw", now, {"status": "withdrawn"})


def _drop_if_untouched(connection: Connection, case: CaseRow) -> bool:
    by_staff = exists().where(steps.c.case_number == case.number, steps.c.person.is_not(None))
    if connection.scalar(select(by_staff)):
        return False
    connection.execute(steps.delete().where(steps.c.case_number == case.number))
    connection.execute(cases.delete().where(cases.c.number == case.number))
    return True


def _awaits_its_alert(verdict: Mapping[str, Any]) -> bool:
    """Release 0.1 wrote the text of an alert to another topic, which the upgrade reads."""
    return "alert" not in verdict and "fake_positive" in verdict["flags"]


def _subject(verdict: Mapping[str, Any]) -> dict[str, Any]:
    faults = (each["aspect"] for each in verdict["opinions"] if each["sentiment"] == "negative")
    return {
        "version": version_of(verdict),
        "product_id": verdict["product_id"],
        "order_id": verdict.get("order_id"),
        "rating": verdict["rating"],
        "aspects": aspect_bits(faults),
        "severity_rank": _SEVERITY_RANKS.get(level_of(verdict), 2),
    }


def _waiting(
    review: Prepared, verdict: Mapping[str, Any], now: datetime, edited: bool = False
) -> dict[str, Any]:
    """Its place is by the longest wait. In the backlog it is by the latest review."""
    updated = time_in(verdict.get("updated_at"))
    # The stream brings a review as it is written, but a file's row may be of any age.
    if_undated = now if review.version.source.topic or edited else time_of(0)
    written = min(now, updated or time_in(verdict["created_at"]) or if_undated)
    is_recent = now - written <= FRESH_REVIEW
    may_be_recent = (
        not updated and (edited or verdict.get("follow_up")) and now - written <= FRESH_FOLLOW_UP
    )
    if is_recent or may_be_recent:
        return {
            "raised_at": now,
            "backlog": 0,
            "place": milliseconds(written if is_recent else now),
        }
    return {"raised_at": now, "backlog": 1, "place": -milliseconds(written)}


def _alerts_again(
    database: Database,
    connection: Connection,
    case: CaseRow,
    review: Prepared,
    verdict: Mapping[str, Any],
    now: datetime,
) -> bool:
    """A claim outlasts the buyer's changes. A decision holds only for the words that it saw."""
    changes = _subject(verdict)
    is_changed = changes["version"] != case.version
    waiting = _waiting(review, verdict, now, edited=is_changed)
    reopens = case.status == "withdrawn" or (is_changed and bool(case.finished))
    wakes = is_changed and case.backlog and not waiting["backlog"]
    if reopens:
        changes |= {"status": "open", "assignee": None, "outcome": None, "first_step_at": None}
    if reopens or wakes:
        changes |= waiting | {"turn": database.take_numbers(connection, "turn", 1)[0]}
    if is_changed:
        record_step(connection, case, "changed", now, changes | {"buyer": "changed"})
    elif reopens:
        record_step(connection, case, "reopen", now, changes | {"buyer": None})
    else:
        change_case(
            connection, case, changes | ({"buyer": None} if case.buyer == "deleted" else {})
        )
    return reopens


def _alerts_no_more(
    connection: Connection, case: CaseRow, verdict: Mapping[str, Any], now: datetime
) -> None:
    if _drop_if_untouched(connection, case):
        return
    changes: dict[str, Any] = {} if case.finished else {"status": "withdrawn"}
    if "deleted" in verdict["flags"]:
        if case.buyer != "deleted":
            record_step(connection, case, "deleted", now, changes | {"buyer": "deleted"})
    elif (version := version_of(verdict)) != case.version:
        # Fewer stars over the same complaint also end the alert, and that is no success.
        is_content = level_of(verdict) not in _SEVERITY_RANKS and (verdict["rating"] or 5) > 3
        did: Any = "won_over" if is_content else "changed"
        record_step(connection, case, did, now, changes | {"buyer": did, "version": version})
    elif changes:
        record_step(connection, case, "withdraw", now, changes)
