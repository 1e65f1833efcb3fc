"""What staff do to a case. Each step is one transaction, so of two at once only one can win."""

from typing import Any, Literal

from sqlalchemy import Connection, select

from zhenping_schemas.errors import ZhenpingError
from zhenping_store.cases.case import STATUSES, UNFINISHED, Case, Outcome, StaffStep, Status
from zhenping_store.cases.history import CaseRow, record_step
from zhenping_store.cases.queue import Cases
from zhenping_store.database import Database
from zhenping_store.labels import note_decision
from zhenping_store.tables import cases, steps

Refusal = Literal["gone", "review_changed", "case_changed", "not_allowed", "nothing_to_undo"]

ALLOWED_WHEN: dict[StaffStep, tuple[Status, ...]] = {
    "claim": ("open",),
    "assign": UNFINISHED,
    # Anyone may release a claim, or an absent colleague's cases would be stuck.
    "release": ("claimed",),
    "resolve": UNFINISHED,
    "dismiss": UNFINISHED,
    "reopen": ("resolved", "dismissed"),
    "note": STATUSES,
    "undo": STATUSES,
}


class StepRefused(ZhenpingError):
    """Nothing was changed. `case` is as it stands now, and None only if it is gone."""

    def __init__(self, why: Refusal, case: Case | None) -> None:
        super().__init__(why)
        self.why, self.case = why, case


class Steps:
    def __init__(self, database: Database) -> None:
        self._database, self._cases = database, Cases(database)

    def take(
        self,
        number: int,
        step: StaffStep,
        person: str,
        *,
        note: str = "",
        outcome: Outcome | None = None,
        to: str | None = None,
        version: str | None = None,
        revision: int | None = None,
    ) -> Case:
        """Returns the case once the step is durable, or raises StepRefused.

        `revision` is that of the case which the person saw, and guards every step but a note.
        `version` is that of the review, and guards a decision. `to` is whom to assign it to.
        """
        if step == "assign" and not to:
            raise ValueError("assign needs `to`")
        this = select(cases).where(cases.c.number == number)
        with self._database.writing() as connection:
            if not (row := connection.execute(this.with_for_update()).first()):
                raise StepRefused("gone", None)
            [case] = self._cases.read(connection, this)
            if why := _refusal(case, step, person, version, revision):
                raise StepRefused(why, case)
            changes = (
                _undo(connection, row, case, person)
                if step == "undo"
                else changes_of(step, person, outcome, to)
            )
            now = self._database.now()
            record_step(connection, row, step, now, changes, person, note.strip())
            [after] = self._cases.read(connection, this)
            if after.status != case.status:
                note_decision(self._database, connection, after, now)
        return after


def changes_of(
    step: StaffStep, person: str, outcome: Outcome | None = None, to: str | None = None
) -> dict[str, Any]:
    match step:
        case "claim" | "assign":
            return {"status": "claimed", "assignee": to if step == "assign" else person}
        case "release" | "reopen":
            return {"status": "open", "assignee": None, "outcome": None}
        case "resolve":
            return {"status": "resolved", "assignee": person, "outcome": outcome}
        case "dismiss":
            return {"status": "dismissed", "assignee": person}
    return {}


def _refusal(
    case: Case, step: StaffStep, person: str, version: str | None, revision: int | None
) -> Refusal | None:
    decides = step in ("resolve", "dismiss")
    if decides and version not in (None, case.version):
        return "review_changed"
    if case.status not in ALLOWED_WHEN[step] or (decides and case.assignee not in (None, person)):
        return "not_allowed"
    if step != "note" and revision not in (None, case.revision):
        return "case_changed"
    if step == "undo" and not case.undoable_by(person):
        return "nothing_to_undo"
    return None


def _undo(connection: Connection, row: CaseRow, case: Case, person: str) -> dict[str, Any]:
    last = case.undoable_by(person)
    assert last is not None
    that = steps.update().where(
        steps.c.case_number == row.number, steps.c.action_id == last.action_id
    )
    before: dict[str, Any] = connection.execute(
        that.values(undone=True).returning(steps.c.before)
    ).scalar_one()
    return before
