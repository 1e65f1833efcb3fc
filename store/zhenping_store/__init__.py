"""Reviews, their verdicts, and what staff did about them, in SQLite or PostgreSQL."""

from zhenping_store.cases.case import Case
from zhenping_store.cases.queue import CaseSelection
from zhenping_store.cases.steps import StepRefused
from zhenping_store.errors import StoreUnavailable, WrongDatabase
from zhenping_store.labels import Label
from zhenping_store.selection import Selection
from zhenping_store.settings import StoreSettings
from zhenping_store.store import Store

__all__ = [
    "Case",
    "CaseSelection",
    "Label",
    "Selection",
    "StepRefused",
    "Store",
    "StoreSettings",
    "StoreUnavailable",
    "WrongDatabase",
]
