"""Reads the files that users export, and writes files that they can open."""

from zhenping_files.reader import ReviewFile, read_reviews
from zhenping_files.rows import BadRow, FileError, ReviewRow

__all__ = ["BadRow", "FileError", "ReviewFile", "ReviewRow", "read_reviews"]
