"""Takes a step on a case, for the API and the pages alike."""

from typing import Annotated

from pydantic import BaseModel, Field

from zhenping_desk.access import NOBODY, Visitor, role_of, roster
from zhenping_desk.desk import Desk
from zhenping_desk.problems import Problem
from zhenping_desk.settings import PersonName
from zhenping_store import Case, StepRefused, Store
from zhenping_store.cases.case import MAX_NOTE_CHARACTERS, Outcome, StaffStep
from zhenping_store.cases.queue import SeveralShops


class Remarks(BaseModel):
    note: Annotated[str, Field(max_length=MAX_NOTE_CHARACTERS)] = ""
    version: Annotated[
        str | None, Field(description="Refuses a decision if the buyer has changed the review.")
    ] = None
    revision: Annotated[
        int | None, Field(description="Refuses the step if the case has changed in any way.")
    ] = None
    outcome: Annotated[Outcome | None, Field(description="For resolve.")] = None
    to: Annotated[PersonName | None, Field(description="For assign.")] = None


def case_of(store: Store, review_id: str, shop_id: str | None) -> Case:
    try:
        if case := store.cases.of_review(review_id, shop_id):
            return case
    except SeveralShops:
        raise Problem(409, "several_shops") from None
    raise Problem(404, "no_such_alert")


def act(desk: Desk, number: int, step: StaffStep, visitor: Visitor, remarks: Remarks) -> Case:
    """Returns once the step is durable. Raises Problem if it is not allowed."""
    store, person = desk.store, visitor.name
    visitor.require("lead" if step == "assign" else "agent")
    if step == "assign":
        _require_an_agent(desk, remarks.to)
    try:
        return store.steps.take(number, step, person, **dict(Remarks.model_validate(vars(remarks))))
    except StepRefused as refused:
        case = refused.case
        if not case:
            raise Problem(404, "no_such_alert") from None
        # A program may repeat its claim. People without a name cannot be told apart.
        if step == "claim" and case.status == "claimed" and case.assignee == person != NOBODY:
            return case
        code = f"is_{case.status}" if refused.why == "not_allowed" else refused.why
        raise Problem(409, code, person=case.assignee) from None


def _require_an_agent(desk: Desk, name: str | None) -> None:
    if not name:
        raise Problem(409, "assign_to_whom")
    agents = roster(desk.settings)
    if role_of(name, desk.settings) == "viewer" or (agents is not None and name not in agents):
        raise Problem(409, "no_such_agent", person=name)
