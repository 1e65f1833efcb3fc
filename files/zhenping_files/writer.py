"""Chooses the output's format, and makes the file appear whole or not at all."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from zhenping_files.formats import Csv, Format, JsonLines, Table, Workbook
from zhenping_files.reader import STANDARD_INPUT
from zhenping_files.rows import FileError


def choose_format(
    name: str | None, out: Path | None, columns: Sequence[str], has_fixed_columns: bool = True
) -> Format:
    """The named format, or the one that suits where the output goes."""
    if name is None and out is None:
        name = "table" if sys.stdout.isatty() else "jsonl"
    elif name is None and out is not None:
        name = Path(out.name.lower().removesuffix(".gz")).suffix.removeprefix(".")
    match name:
        case "jsonl" | "ndjson" | "":
            return JsonLines()
        case "csv":
            return Csv(columns, has_fixed_columns)
        case "xlsx" if out is not None:
            return Workbook(columns, has_fixed_columns)
        case "table" if out is None:
            return Table()
    raise FileError("-o writes a .jsonl, .csv or .xlsx file. Without -o: table, jsonl or csv.")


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
    try:
        stream = gzip.open(draft, "wb", 6) if is_packed else draft.open("wb")  # noqa: SIM115
    except OSError as error:
        raise FileError(f"cannot write {out}: {error.strerror}") from None
    try:
        with stream:
            if not in_place and target.exists():
                shutil.copymode(target, draft)
            yield cast(IO[bytes], stream)
        if not in_place:
            draft.replace(target)
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
