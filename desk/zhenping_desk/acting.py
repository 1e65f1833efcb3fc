"""Takes a step on a case, for the API and the pages alike."""

from typing import Annotated

from pydantic import BaseModel, Field

from zhenping_desk.access import NOBODY
from zhenping_desk.problems import Problem
from zhenping_desk.settings import Person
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
    to: Annotated[Person | None, Field(description="For assign.")] = None


def case_of(store: Store, review_id: str, shop_id: str | None) -> Case:
    try:
        if case := store.cases.of_review(review_id, shop_id):
            return case
    except SeveralShops:
        raise Problem(409, "several_shops") from None
    raise Problem(404, "no_such_alert")


def act(store: Store, number: int, step: StaffStep, person: str, remarks: Remarks) -> Case:
    """Returns once the step is durable. Raises Problem if it is not allowed."""
    if step == "assign" and not remarks.to:
        raise Problem(409, "assign_to_whom")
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
