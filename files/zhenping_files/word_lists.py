"""Reads a user's dictionary or stopwords."""

from pathlib import Path

from zhenping_files.rows import FileError
from zhenping_files.source import Source


def read_words(path: Path | None) -> list[str]:
    """The first word of each line. In jieba's dictionaries, a frequency and a tag follow it."""
    if path is None:
        return []
    with path.open("rb") as file:
        words = [line.split()[0] for _, line in Source(file).lines() if line and line.split()]
    if not words or any("\udc80" <= character <= "\udcff" for character in "".join(words)):
        raise FileError(f"{path} is not a list of words, one a line, in UTF-8, GBK or UTF-16.")
    return words
