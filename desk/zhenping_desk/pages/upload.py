"""Uploads an export: shows how its columns are read, takes corrections, and loads it.

The browser sends the file with each step, so no replica keeps anything between two of them.
"""

import gzip
import shutil
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from zhenping_desk.access import Lead
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.escapes import unescaped
from zhenping_desk.filters import FromAForm
from zhenping_desk.loading import Loader, progress_of
from zhenping_desk.masking import masked_column
from zhenping_desk.pages.visits import show
from zhenping_desk.problems import Problem
from zhenping_files import FileError, ReviewFile, UnclearColumns
from zhenping_files.rows import Fields
from zhenping_schemas.review import FIELD_NAMES
from zhenping_schemas.times import DateOrder
from zhenping_store.masking import masked

PATH = "/upload"
MEGABYTE = 1 << 20
# A workbook or a JSON array is read whole, so what it unpacks to decides the memory that it takes.
_MOST_UNPACKED = 4
_EXAMPLES = 3
_ROWS_FOR_EXAMPLES = 200
_FIRST = ("text", "rating", "created_at", "product_name", "product_id", "follow_up", "order_id")


@asynccontextmanager
async def _with_a_loader(app: FastAPI) -> AsyncIterator[dict[str, Loader]]:
    loader = Loader(app.state.desk)
    yield {"loader": loader}
    await run_in_threadpool(loader.close)


router = APIRouter(lifespan=_with_a_loader)


class _Corrections(FromAForm):
    step: Literal["check", "load"] = "check"
    columns: tuple[str, ...] = ()
    """FIELD=COLUMN, for each field that is not to be read as it was found."""
    scale: Literal["5", "10", "50", "100"] | None = None
    stars_column: str | None = None
    date_order: DateOrder | None = None

    def options(self) -> list[str]:
        chosen = dict(option.partition("=")[::2] for option in self.columns)
        if self.scale and (stars := chosen.get("rating", self.stars_column)):
            chosen["rating"] = f"{stars}/{self.scale}"
        return [f"{field}={column}" for field, column in chosen.items()]


@router.get(PATH)
def upload_page(request: Request, desk: TheDesk, _: Lead, id: str | None = None) -> Response:
    if id is None:
        return show(request, "upload.html", reading=None, error=None)
    if not (progress := progress_of(desk.store, id)):
        raise Problem(404, "no_such_page")
    return show(request, "loading.html", progress=progress)


@router.post(PATH)
async def upload(request: Request, desk: TheDesk, _: Lead) -> Response:
    # Read here and not as parameters, which FastAPI would read before it knows who is sending.
    async with request.form(max_files=1) as form:
        sent, columns = form.get("file"), list(filter(None, form.getlist("column")))
        if not isinstance(sent, UploadFile) or not sent.filename:
            raise Problem(422, "no_file")
        try:
            asked = _Corrections.model_validate({**form, "columns": columns})
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return await run_in_threadpool(_take, request, desk, sent, asked)


def too_large(megabytes: int) -> Problem:
    return Problem(413, "upload_too_large", megabytes=megabytes)


def _take(request: Request, desk: Desk, sent: UploadFile, asked: _Corrections) -> Response:
    settings, name = desk.settings, (sent.filename or "")[:200]
    settings = settings.model_copy(update={"date_order": asked.date_order or settings.date_order})
    with ExitStack() as cleanup:
        path = Path(mkdtemp(prefix="zhenping-upload-"), "file")
        cleanup.callback(shutil.rmtree, path.parent)
        with path.open("wb") as copy:
            shutil.copyfileobj(sent.file, copy)
        _refuse_if_too_large(path, settings.desk_upload_megabytes)
        open_file = partial(ReviewFile, path, asked.options(), settings, name=name)
        try:
            with open_file() as file:
                reading = _reading(file)
        except UnclearColumns as unclear:
            reading = _columns(unclear.columns, unclear.sample) | {"unclear": unclear}
        except FileError as error:
            return show(request, "upload.html", 422, reading=None, error=str(error))
        is_clear = not (reading["unclear"] or reading["doubtful_dates"])
        if asked.step == "load" and is_clear:
            key = request.state.loader.start(path, name, open_file)
            cleanup.pop_all()
            return RedirectResponse(f"{PATH}?id={key}", 303)
    status = 422 if asked.step == "load" else 200
    return show(request, "upload.html", status, reading=reading, asked=asked, error=None)


def _refuse_if_too_large(path: Path, megabytes: int) -> None:
    if path.stat().st_size > megabytes * MEGABYTE:
        raise too_large(megabytes)
    if _unpacks_to_more_than(path, _MOST_UNPACKED * megabytes * MEGABYTE):
        raise Problem(413, "unpacks_too_large", megabytes=_MOST_UNPACKED * megabytes)


def _unpacks_to_more_than(path: Path, most: int) -> bool:
    """A workbook may be gzipped too. A damaged file is left for the reader to explain."""
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as packed:
        return packed.seek(most + 1) > most or _size_of_workbook(packed) > most
    return _size_of_workbook(path) > most


def _size_of_workbook(file: Path | gzip.GzipFile) -> int:
    with suppress(BadZipFile), ZipFile(file) as book:
        return sum(part.file_size for part in book.infolist())
    return 0


def _reading(file: ReviewFile) -> dict[str, Any]:
    """Each field's columns, and its first values as they were understood."""
    layout, chunk = file.layout, next(file.chunks(), [])
    rows, bad_rows, _ = file.row_reader.read_chunk(chunk[:_ROWS_FOR_EXAMPLES])
    if not rows:
        raise FileError(f"{file.name}: {bad_rows[0] if bad_rows else 'it has no rows.'}")
    examples = {}
    for field in layout.taken:
        values = [value for row in rows if (value := getattr(row.review, field))]
        hide = masked if field in ("text", "follow_up") else str
        examples[field] = [
            hide(unescaped(value)) if isinstance(value, str) else value
            for value in list(dict.fromkeys(values))[:_EXAMPLES]
        ]
    return _columns(file.columns, file.sample) | {
        "sources": layout.sources,
        "examples": examples,
        "scale": layout.scale,
        "doubtful_dates": layout.doubtful_dates,
        "left": layout.left,
        "sheets_passed_over": file.sheets_passed_over,
    }


def _columns(names: Sequence[str], sample: Sequence[Fields]) -> dict[str, Any]:
    """What can be shown of a file whose text has not been found."""
    cells = {name: next((row[name] for row in sample if row.get(name)), "") for name in names}
    return {
        "fields": list(dict.fromkeys([*_FIRST, *FIELD_NAMES])),
        "columns": {name: str(masked_column(name, cell)) for name, cell in cells.items()},
        **{name: {} for name in ("sources", "examples", "left")},
        **dict.fromkeys(("unclear", "scale", "doubtful_dates", "sheets_passed_over")),
    }
