"""Opens a file or standard input, packed or not, as bytes or as lines."""

import gzip
import io
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import IO, TYPE_CHECKING

from charset_normalizer import from_bytes

from zhenping_files.rows import FileError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_LINE_CHARACTERS = 1_000_000
_HEAD_BYTES = 64 * 1024
_ENCODINGS = ["utf_8", "gb18030", "utf_16", "utf_16_le", "utf_16_be"]


class Source(io.RawIOBase):
    """A stream whose first bytes can be looked at before it is read, even from a pipe."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        self._stream = stream
        self.head = self._read(_HEAD_BYTES)
        self._unread = io.BytesIO(self.head)
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._unread.read(len(view)) or self._read(len(view))
        view[: len(data)] = data
        self.position += len(data)
        return len(data)

    def _read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FileError(f"the gzip data is damaged: {error}") from None
        except OSError as error:
            raise FileError(error.strerror or str(error)) from None

    def unpacked(self) -> "Source":
        if self.head.startswith(b"\x1f\x8b"):
            return Source(gzip.GzipFile(fileobj=io.BufferedReader(self)))
        return self

    def lines(self) -> Iterator[tuple[int, str | None]]:
        """Numbered lines with their ends, and None for one that is too long.

        Bytes that do not decode become lone surrogates, so that they spoil only their own row.
        """
        text = io.TextIOWrapper(
            io.BufferedReader(self), self.encoding, "surrogateescape", newline=""
        )
        number, previous = 0, ""
        try:
            while line := text.readline(MAX_LINE_CHARACTERS):
                # \r\r\n is one line end.
                number += not (line == "\r\n" and previous.endswith("\r"))
                previous = line
                too_long = False
                while len(line) == MAX_LINE_CHARACTERS and not line.endswith(("\r", "\n")):
                    line, too_long = text.readline(MAX_LINE_CHARACTERS), True
                yield number, None if too_long else line.removeprefix("\ufeff")
        except UnicodeError:
            raise FileError(f"the {text.encoding} text is damaged after line {number}.") from None

    @cached_property
    def encoding(self) -> str:
        sample = self.head
        if len(sample) == _HEAD_BYTES:
            # Cut between characters. No byte under "0" is part of a longer one in UTF-8 or GBK,
            # and UTF-16 needs an even length.
            sample = sample[: next((n for n in range(len(sample), 0, -2) if sample[n - 1] < 48), 0)]
        best = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1).best()
        return best.encoding if best else "utf_8"
