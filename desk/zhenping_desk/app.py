"""The web application: its guards, its routes and its answers to failure."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from urllib.parse import urlencode

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from zhenping_desk import api
from zhenping_desk.access import check_host_and_origin
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.pages import routes, upload, visits
from zhenping_desk.pages.rendering import STATIC, say
from zhenping_desk.problems import Problem
from zhenping_store import StoreUnavailable, WrongDatabase

MAX_BODY_BYTES = 1 << 20
_PROBES = ("/livez", "/readyz", "/metrics")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'self'"
# Swagger UI starts from an inline script.
_DOCS_POLICY = _POLICY.replace("'self'", "'self' 'unsafe-inline'", 1)
_OUTAGES = {StoreUnavailable: "database_down", WrongDatabase: "newer_format"}

log = structlog.get_logger()


def build_app(desk: Desk) -> FastAPI:
    app = FastAPIOffline(
        title="zhenping desk",
        summary="The alert queue, reviews, product summaries and scoring.",
        version=version("zhenping"),
        redoc_url=None,
    )
    app.state.desk = desk
    for router in api.router, routes.router:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/livez", include_in_schema=False)(_live)
    app.get("/readyz", include_in_schema=False)(_ready)
    app.get("/metrics", include_in_schema=False)(_metrics)
    app.add_middleware(_limiting_bodies)
    app.middleware("http")(_guard)
    for kind in Problem, RequestValidationError, HTTPException, *_OUTAGES:
        app.add_exception_handler(kind, _failure)
    return app


async def _live() -> Response:
    return PlainTextResponse("ok\n")


def _ready(desk: TheDesk) -> Response:
    desk.store.cases.latest_turn()
    return PlainTextResponse("ok\n")


def _metrics() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def _body_limit(scope: Scope) -> tuple[int, Problem]:
    """The most bytes that a request may hold, and the answer to more."""
    if scope.get("path") != upload.PATH:
        return MAX_BODY_BYTES, Problem(413, "body_too_large")
    megabytes = scope["app"].state.desk.settings.desk_upload_megabytes
    # The form around the file takes a little too.
    return megabytes * upload.MEGABYTE + (1 << 16), upload.too_large(megabytes)


def _limiting_bodies(app: ASGIApp) -> ASGIApp:
    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        await RequestBodyLimitMiddleware(app, _body_limit(scope)[0])(scope, receive, send)

    return limited


async def _guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
    settings, path = request.app.state.desk.settings, request.scope["path"]
    try:
        # A kubelet sends whatever Host it likes, and the probes tell it nothing private.
        if path not in _PROBES:
            check_host_and_origin(request, settings)
        # The limit's own middleware would answer this case without naming the limit.
        most_bytes, too_large = _body_limit(request.scope)
        if int(request.headers.get("content-length", 0)) > most_bytes:
            raise too_large
    except Problem as problem:
        if problem.code == "upload_too_large":
            return await run_in_threadpool(_failure, request, problem)
        return _as_json(problem)
    response = await onward(request)
    response.headers["Content-Security-Policy"] = _DOCS_POLICY if path == "/docs" else _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-cache" if path.startswith("/static") else "no-store"
    return response


def _failure(request: Request, error: Exception) -> Response:
    problem, path = _as_problem(request, error), request.scope["path"]
    if path.startswith("/api/") or path in _PROBES:
        return _as_json(problem)
    if problem.status == 401:
        wanted = {"next": visits.address_of(request)} if request.method == "GET" else {}
        return RedirectResponse(f"/sign-in?{urlencode(wanted)}", 303)
    return visits.show(request, "problem.html", problem.status, problem=problem)


def _as_problem(request: Request, error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestValidationError):
        # Only the place and the cause: the input may be huge, or no valid Unicode.
        causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:10])
        return Problem(422, "invalid", causes="; ".join(causes))
    if isinstance(error, HTTPException):
        if error.status_code == 413:
            return _body_limit(request.scope)[1]
        code = "no_such_page" if error.status_code == 404 else "invalid"
        return Problem(error.status_code, code, causes=error.detail)
    log.warning("a request failed", reason=str(error))
    return Problem(503, next(code for kind, code in _OUTAGES.items() if isinstance(error, kind)))


def _as_json(problem: Problem) -> Response:
    body = {"code": problem.code, "detail": say("en", problem.code, **problem.values)}
    challenge = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else None
    return JSONResponse(body, problem.status, challenge)
