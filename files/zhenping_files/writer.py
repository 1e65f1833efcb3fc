"""Chooses the output's format, and makes the file appear whole or not at all."""

import gzip
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from zhenping_files.formats import Csv, Format, JsonLines, Parquet, Workbook
from zhenping_files.reader import STANDARD_INPUT
from zhenping_files.rows import FileError
from zhenping_files.tables import Header


def choose_format(name: str | None, out: Path | None, header: Header) -> Format:
    """The named format, or the one that the output's name ends in."""
    file_name = "" if out is None else out.name.lower()
    can_seek = out is not None and not file_name.endswith(".gz")
    match name or Path(file_name.removesuffix(".gz")).suffix.removeprefix("."):
        case "jsonl" | "ndjson" | "":
            return JsonLines()
        case "csv":
            return Csv(header)
        case "xlsx" if can_seek:
            return Workbook(header)
        case "parquet" if can_seek:
            return Parquet(header)
    raise FileError(
        "-o writes a .jsonl, .csv, .xlsx or .parquet file, the first two with .gz too. "
        "Without -o: table, jsonl or csv."
    )


def refuse_to_overwrite(source: Path, out: Path | None) -> None:
    """Links and the shell's redirections count too."""
    try:
        read = os.fstat(0) if source == STANDARD_INPUT else source.stat()
        written = os.fstat(1) if out is None else out.stat()
    except OSError:
        return
    if read.st_size and os.path.samestat(read, written):
        raise FileError("the output is the input file. Write to another one.")


@contextmanager
def open_output(out: Path | None) -> Iterator[IO[bytes]]:
    if out is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
        return
    # A device or a named pipe cannot be replaced.
    in_place = out.exists() and not out.is_file()
    target = out.resolve()
    draft = out if in_place else target.with_name(f".{target.name}.{os.getpid()}.part")
    is_packed = out.suffix.lower() == ".gz"
    with _unwinding_on_sigterm():
        try:
            with gzip.open(draft, "wb", 6) if is_packed else draft.open("wb") as stream:
                if not in_place and target.exists():
                    shutil.copymode(target, draft)
                yield cast(IO[bytes], stream)
            if not in_place:
                draft.replace(target)
        except OSError as error:
            raise FileError(f"cannot write {out}: {error.strerror or error}") from None
        finally:
            if not in_place and draft.exists():
                draft.unlink()


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """By default, SIGTERM ends the process without running any `finally`."""
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
