"""Labels from the desk's readers: those that `zhenping label` asks for, and corrections."""

from hashlib import sha256
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from zhenping_desk.access import Agent, SignedIn, require_agent
from zhenping_desk.desk import TheDesk
from zhenping_desk.escapes import unescaped
from zhenping_desk.pages.rendering import link
from zhenping_desk.pages.visits import OurPage, show
from zhenping_desk.problems import Problem
from zhenping_schemas import Level, Topic, Verdict
from zhenping_schemas.complaints import LEVELS, TOPICS
from zhenping_store import Label, Store
from zhenping_store.labels import LabelSource
from zhenping_store.masking import masked

# While someone reads a review, colleagues are given others.
_READING_SECONDS = 300
_SKIPPED_SECONDS = 3600
_LOOKED_AT = 200
_ASKED: tuple[LabelSource, ...] = "teach", "test"

router = APIRouter()


@router.get("/label")
def label_page(
    request: Request,
    desk: TheDesk,
    person: Agent,
    id: str | None = None,
    shop_id: str | None = None,
    last: str | None = None,
    last_shop_id: str | None = None,
) -> Response:
    """It shows neither the model's verdict nor whether the review is one of the test's."""
    store = desk.store
    label = next(iter(_asked(store, id, shop_id)), None) if id else None
    label = label or _next_for(store, person)
    progress = store.labels.progress()
    done, total = map(sum, zip(*(progress.get(each, (0, 0)) for each in _ASKED), strict=True))
    return show(
        request,
        "label.html",
        label=label,
        texts=label and _texts(label),
        done=done,
        total=total,
        last=next(iter(_asked(store, last, last_shop_id)), None) if last else None,
        levels=LEVELS,
        topics=TOPICS,
    )


@router.post("/label", dependencies=[Depends(require_agent)])
def answer(
    desk: TheDesk,
    visitor: SignedIn,
    id: Annotated[str, Form()],
    by: Annotated[str, Form()],
    shop_id: Annotated[str | None, Form()] = None,
    level: Annotated[Level | None, Form(description="None skips the review.")] = None,
    topics: Annotated[list[Topic] | None, Form()] = None,
) -> Response:
    visitor.require_to_be(by)
    said = {"level": level, "topics": (level != "none" and topics) or [], "person": visitor.name}
    # A review that was deleted meanwhile has none, and gets none.
    for label in _asked(desk.store, id, shop_id):
        if level:
            desk.store.labels.put(label.model_copy(update=said))
        else:
            desk.store.marks.set(_reading(label), seconds=_SKIPPED_SECONDS)
    return RedirectResponse(link("/label", last=id, last_shop_id=shop_id), 303)


@router.get("/correct")
def correction_page(
    request: Request, desk: TheDesk, id: str, shop_id: str | None = None, next: OurPage = "/"
) -> Response:
    review = _review(desk.store, id, shop_id)
    marks = [each for each in desk.store.labels.of_review(id, shop_id) if each.source == "mark"]
    return show(
        request,
        "correct.html",
        review=review,
        texts=_texts(review),
        mark=marks[0] if marks else None,
        next=next,
        levels=LEVELS,
        topics=TOPICS,
    )


@router.post("/correct")
def correct(
    desk: TheDesk,
    visitor: SignedIn,
    id: Annotated[str, Form()],
    by: Annotated[str, Form()],
    shop_id: Annotated[str | None, Form()] = None,
    level: Annotated[Level | None, Form()] = None,
    about: Annotated[str, Form(description="A theme's name, or a topic.")] = "",
    remove: Annotated[bool, Form()] = False,
    next: Annotated[OurPage, Form()] = "/",
    in_place: Annotated[bool, Form(description="The script needs no page back.")] = False,
) -> Response:
    """Any reader may, a viewer too."""
    visitor.require_to_be(by)
    done = Response(status_code=204) if in_place else RedirectResponse(next, 303)
    if remove:
        desk.store.labels.remove(id, shop_id, "mark")
        return done
    about = "" if level == "none" else about
    theme = desk.themes.by_name.get(about)
    if not level or not (theme or about in ("", *TOPICS)):
        raise Problem(422, "invalid", causes="about" if level else "level")
    mark = Label.on(
        _review(desk.store, id, shop_id),
        "mark",
        level=level,
        topics=[theme.topic if theme else about] if about else [],
        theme=theme and theme.name,
        person=visitor.name,
    )
    desk.store.labels.put(mark)
    return done


def _asked(store: Store, review_id: str, shop_id: str | None) -> list[Label]:
    return [each for each in store.labels.of_review(review_id, shop_id) if each.source in _ASKED]


def _next_for(store: Store, person: str) -> Label | None:
    waiting = store.labels.waiting(_LOOKED_AT)
    free = (each for each in waiting if store.marks.get(_reading(each)) in (None, person))
    return next((e for e in free if store.marks.take(_reading(e), person, _READING_SECONDS)), None)


def _reading(label: Label) -> str:
    return "label " + sha256(repr((label.shop_id, label.review_id)).encode()).hexdigest()[:32]


def _review(store: Store, review_id: str, shop_id: str | None) -> Verdict:
    review = store.reviews.get(review_id, shop_id)
    if not review or not (review.text or review.follow_up):
        raise Problem(404, "nothing_to_correct")
    return review


def _texts(review: Label | Verdict) -> list[str]:
    return [masked(unescaped(text or "")) for text in (review.text, review.follow_up)]
