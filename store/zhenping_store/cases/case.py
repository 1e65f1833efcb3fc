"""A case as readers get it."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

from zhenping_schemas import SCHEMA_VERSION, Alert, Aspect, Verdict

MAX_NOTE_CHARACTERS = 2000

Status = Literal["open", "claimed", "resolved", "dismissed", "withdrawn", "expired"]
Severity = Literal["high", "medium", "low"]
Outcome = Literal["refund", "resend", "explained", "no_answer"]
Buyer = Literal["changed", "won_over", "deleted"]
StaffStep = Literal["claim", "release", "resolve", "dismiss", "reopen", "assign", "note", "undo"]
Step = Literal[StaffStep, Buyer, "withdraw", "expire"]

STATUSES: tuple[Status, ...] = get_args(Status)
UNFINISHED: tuple[Status, ...] = ("open", "claimed")
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Subject(BaseModel):
    """An alert without the buyer's words."""

    version: Annotated[str, Field(description="Changes when the buyer changes the review.")]
    raised_at: datetime
    product_id: str | None
    order_id: str | None
    rating: int | None
    aspects: list[Aspect]
    severity: Annotated[Severity, Field(description="High is urgent, and medium a complaint.")]


class TakenStep(BaseModel):
    schema_version: Literal[1] = SCHEMA_VERSION
    action_id: str
    review_id: str
    step: Step
    by: Annotated[str | None, Field(description="Null for what staff did not do.")]
    note: str
    at: datetime
    alert: Subject
    to: Annotated[str | None, Field(description="Whom it was assigned to.")]
    outcome: Outcome | None
    undone: bool


class Case(Subject):
    number: int
    revision: Annotated[int, Field(description="Rises with every change but a note.")]
    review_id: str
    shop_id: str | None
    status: Status
    assignee: Annotated[str | None, Field(description="Who holds it, or decided it.")]
    outcome: Outcome | None
    buyer: Annotated[Buyer | None, Field(description="What the buyer did after the alert.")]
    backlog: Annotated[bool, Field(description="The review was old when it came. Never overdue.")]
    overdue: bool
    history: list[TakenStep]
    alert: Annotated[Alert | None, Field(description="Null once the review raises none.")]
    verdict: Annotated[Verdict | None, Field(exclude=True)] = None
    turn: Annotated[int, Field(exclude=True)] = 0

    @property
    def last_note(self) -> TakenStep | None:
        return next((s for s in reversed(self.history) if s.note and not s.undone), None)

    def undoable_by(self, person: str) -> TakenStep | None:
        """A person may take back their own step until anything but a note follows it."""
        last = next((step for step in reversed(self.history) if step.step != "note"), None)
        return last if last and last.by == person and last.step != "undo" else None


class CasePage(BaseModel):
    alerts: list[Case]
    cursor: Annotated[str | None, Field(description="Asks for the next page. Null on the last.")]
