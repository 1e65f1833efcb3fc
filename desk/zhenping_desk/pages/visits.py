"""What every page knows of its visitor: the name, the role and the language."""

import re
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from pydantic import AfterValidator

from zhenping_desk.access import GUEST, NAME_COOKIE, NOBODY, has_sign_in, visitor_of
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.pages.rendering import Language, render, say
from zhenping_store import StoreUnavailable, WrongDatabase

LANGUAGE_COOKIE = "zhenping_language"
_COOKIE_SECONDS = 30 * 86_400

# Browsers read //host and /\host as another site.
OurPage = Annotated[
    str, AfterValidator(lambda to: to if re.fullmatch(r"/(\w.*|\?.*)?", to) else "/")
]

router = APIRouter(include_in_schema=False)


def address_of(request: Request) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return quote(request.scope["path"]) + (f"?{query}" if query else "")


def show(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    desk: Desk = request.app.state.desk
    settings, visitor = desk.settings, None
    with suppress(StoreUnavailable, WrongDatabase):  # This may be the page that says so.
        visitor = visitor_of(request, desk)
    person = visitor.name if visitor else ""
    is_nameless = not has_sign_in(settings) and (person == NOBODY or person.startswith(GUEST))
    page = render(
        template,
        language_of(request),
        desk.themes,
        person=person,
        visitor=visitor,
        is_nameless=is_nameless,
        settings=settings,
        has_sign_in=has_sign_in(settings),
        zone=settings.time_zone,
        here=address_of(request),
        may_work=bool(visitor and visitor.is_at_least("agent")),
        may_lead=bool(visitor and visitor.is_at_least("lead")),
        trouble=_trouble(desk),
        **values,
    )
    response = HTMLResponse(page, status)
    if is_nameless and person != NOBODY:
        remember(request, response, NAME_COOKIE, quote(person))
    return response


@router.get("/trouble")
def trouble(request: Request, desk: TheDesk) -> Response:
    """Every open page asks. It tells no more than the probes do, so it needs no sign-in."""
    try:
        desk.store.cases.latest_turn()
        key = _trouble(desk)
    except (StoreUnavailable, WrongDatabase):
        key = "database_is_down"
    return PlainTextResponse(say(language_of(request), key) if key else "")


@router.get("/language")
def choose_language(request: Request, to: Language, next: OurPage = "/") -> Response:
    return remember(request, RedirectResponse(next, 303), LANGUAGE_COOKIE, to)


def remember(
    request: Request, response: Response, cookie: str, value: str, seconds: int = _COOKIE_SECONDS
) -> Response:
    # A proxy ends TLS, so only the browser knows that it was used.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(cookie, value, seconds, secure=secure, httponly=True)
    return response


def language_of(request: Request) -> Language:
    wishes = f"{request.cookies.get(LANGUAGE_COOKIE)},{request.headers.get('accept-language')}"
    first = re.search(r"\b(zh|en)\b", wishes.lower())
    return "en" if first and first[1] == "en" else "zh"


def _trouble(desk: Desk) -> str | None:
    """Why a page may not show all that there is."""
    try:
        return "held_up" if desk.held_up else "still_loading" if desk.is_filling() else None
    except (StoreUnavailable, WrongDatabase):
        return "database_is_down"
