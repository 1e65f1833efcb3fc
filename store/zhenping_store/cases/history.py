"""Changes a case, and writes the step that says so. Nothing else writes either."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from zhenping_store.cases.case import UNFINISHED, Step
from zhenping_store.tables import cases, steps

CaseRow = Row[*tuple[Any, ...]]


def change_case(connection: Connection, case: CaseRow, changes: dict[str, Any]) -> None:
    if "status" in changes:
        changes = changes | {"finished": int(changes["status"] not in UNFINISHED)}
    connection.execute(cases.update().where(cases.c.number == case.number).values(changes))


def record_step(
    connection: Connection,
    case: CaseRow,
    step: Step,
    at: datetime,
    changes: dict[str, Any],
    person: str | None = None,
    note: str = "",
    action_id: str | None = None,
) -> None:
    """`case` is as it stood before, and its row must be locked."""
    first_step_at = case.first_step_at or (at if person else None)
    connection.execute(
        steps.insert().values(
            case_number=case.number,
            action_id=action_id or secrets.token_hex(8),
            step=step,
            at=at,
            note=note,
            version=changes.get("version", case.version),
            raised_at=case.raised_at,
            first_step_at=first_step_at,
            undone=False,
            person=person,
            assignee=changes.get("assignee"),
            outcome=changes.get("outcome"),
            before={"status": case.status, "assignee": case.assignee, "outcome": case.outcome},
        )
    )
    revision = case.revision + (step != "note")
    change_case(connection, case, {"first_step_at": first_step_at, "revision": revision} | changes)
