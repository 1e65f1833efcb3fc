"""Reads the files that users export, and writes files that they can open."""

from zhenping_files.reader import ReviewFile, read_reviews
from zhenping_files.rows import BadRow, Counts, FileError, ReviewRow, UnclearColumns

__all__ = [
    "BadRow",
    "Counts",
    "FileError",
    "ReviewFile",
    "ReviewRow",
    "UnclearColumns",
    "read_reviews",
]
