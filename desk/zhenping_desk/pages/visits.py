"""What every page knows of its visitor: the language and the name, and how they are chosen."""

import re
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from pydantic import AfterValidator

from zhenping_desk.access import NAME_COOKIE, NOBODY, TOKEN_COOKIE, has_sign_in, owner_of
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.pages.rendering import Language, render, say
from zhenping_desk.settings import MAX_NAME_CHARACTERS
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
    settings = desk.settings
    page = render(
        template,
        _language(request),
        desk.themes,
        person=request.state.person,
        is_nameless=request.state.person == NOBODY and not has_sign_in(settings),
        settings=settings,
        has_sign_in=has_sign_in(settings),
        zone=settings.time_zone,
        here=address_of(request),
        may_upload=True,
        trouble=_trouble(desk),
        **values,
    )
    return HTMLResponse(page, status)


@router.get("/trouble")
def trouble(request: Request, desk: TheDesk) -> Response:
    """Every open page asks. It tells no more than the probes do, so it needs no sign-in."""
    try:
        desk.store.cases.latest_turn()
        key = _trouble(desk)
    except (StoreUnavailable, WrongDatabase):
        key = "database_is_down"
    return PlainTextResponse(say(_language(request), key) if key else "")


@router.get("/language")
def choose_language(request: Request, to: Language, next: OurPage = "/") -> Response:
    return _remember(request, next, LANGUAGE_COOKIE, to)


@router.get("/sign-in")
def sign_in_page(request: Request, next: OurPage = "/") -> Response:
    return show(request, "sign_in.html", next=next, failed=False)


@router.post("/sign-in")
def sign_in(
    request: Request,
    desk: TheDesk,
    token: Annotated[str, Form()] = "",
    name: Annotated[str, Form(max_length=MAX_NAME_CHARACTERS)] = "",
    next: Annotated[OurPage, Form()] = "/",
) -> Response:
    if not has_sign_in(desk.settings):
        return _remember(request, next, NAME_COOKIE, quote(name))
    if owner_of(token.strip(), desk.settings):
        return _remember(request, next, TOKEN_COOKIE, token.strip())
    return show(request, "sign_in.html", 401, next=next, failed=True)


@router.post("/sign-out")
def sign_out() -> Response:
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(TOKEN_COOKIE)
    return response


def _remember(request: Request, page: str, cookie: str, value: str) -> Response:
    response = RedirectResponse(page, 303)
    # A proxy ends TLS, so only the browser knows that it was used.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(cookie, value, _COOKIE_SECONDS, secure=secure, httponly=True)
    return response


def _language(request: Request) -> Language:
    wishes = f"{request.cookies.get(LANGUAGE_COOKIE)},{request.headers.get('accept-language')}"
    first = re.search(r"\b(zh|en)\b", wishes.lower())
    return "en" if first and first[1] == "en" else "zh"


def _trouble(desk: Desk) -> str | None:
    """Why a page may not show all that there is."""
    try:
        return "held_up" if desk.held_up else "still_loading" if desk.is_filling() else None
    except (StoreUnavailable, WrongDatabase):
        return "database_is_down"
