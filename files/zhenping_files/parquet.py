"""Parquet, through pyarrow, which is an extra."""

from collections.abc import Iterator
from importlib import import_module
from itertools import count
from typing import IO, Any

from zhenping_files.rows import FileError, RawRow
from zhenping_files.tables import Header

_BATCH_ROWS = 2000


def pyarrow() -> Any:
    try:
        import_module("pyarrow.parquet")
    except ImportError:
        raise FileError("Parquet needs pyarrow: pip install 'zhenping[parquet]'") from None
    return import_module("pyarrow")


def parquet_rows(stream: IO[bytes]) -> tuple[Header, Iterator[RawRow]]:
    arrow = pyarrow()
    try:
        file = arrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (arrow.ArrowException, OSError) as error:
        raise FileError(f"not a Parquet file that can be read: {error}") from None
    types = arrow.schema([_for_python(field) for field in file.schema_arrow])

    def rows() -> Iterator[RawRow]:
        places = (f"row {number}" for number in count(1))
        try:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                for fields in batch.cast(types, safe=False).to_pylist():
                    yield next(places), fields
        except (arrow.ArrowException, OSError, OverflowError, ValueError) as error:
            raise FileError(f"the Parquet data is damaged: {error}") from None

    return Header(types.names, types=types), rows()


def _for_python(field: Any) -> Any:
    """A datetime holds no nanoseconds."""
    arrow = pyarrow()
    if arrow.types.is_timestamp(field.type):
        return field.with_type(arrow.timestamp("us", field.type.tz))
    return field
