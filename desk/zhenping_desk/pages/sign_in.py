"""Signing in and out. A token is traded for a session, so no browser keeps the token itself."""

from datetime import timedelta
from math import ceil
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from zhenping_desk.access import NAME_COOKIE, SESSION_COOKIE, has_sign_in, session_for
from zhenping_desk.desk import TheDesk
from zhenping_desk.pages.visits import OurPage, remember, show
from zhenping_desk.settings import MAX_NAME_CHARACTERS

# Release 0.1 kept the token in it.
_TOKEN_COOKIE = "zhenping_token"

router = APIRouter()


@router.get("/sign-in")
def sign_in_page(request: Request, next: OurPage = "/") -> Response:
    response = show(request, "sign_in.html", next=next, failed=False)
    if _TOKEN_COOKIE in request.cookies:
        response.delete_cookie(_TOKEN_COOKIE)
    return response


@router.post("/sign-in")
def sign_in(
    request: Request,
    desk: TheDesk,
    token: Annotated[str, Form()] = "",
    name: Annotated[str, Form(max_length=MAX_NAME_CHARACTERS)] = "",
    next: Annotated[OurPage, Form()] = "/",
) -> Response:
    onward = RedirectResponse(next, 303)
    if not has_sign_in(desk.settings):
        return remember(request, onward, NAME_COOKIE, quote(name))
    if not (session := session_for(token.strip(), desk.settings)):
        return show(request, "sign_in.html", 401, next=next, failed=True)
    _end_session(request, desk)
    lasts = timedelta(hours=desk.settings.desk_session_hours)
    secret = desk.store.sessions.begin(session, lasts)
    return remember(request, onward, SESSION_COOKIE, secret, ceil(lasts.total_seconds()))


@router.post("/sign-out")
def sign_out(request: Request, desk: TheDesk) -> Response:
    _end_session(request, desk)
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _end_session(request: Request, desk: TheDesk) -> None:
    if secret := request.cookies.get(SESSION_COOKIE):
        desk.store.sessions.end(secret)
