"""Reviews, their verdicts, and what staff did about them, in SQLite or PostgreSQL."""

from importlib import import_module
from typing import TYPE_CHECKING

from zhenping_store.errors import StoreUnavailable, WrongDatabase
from zhenping_store.settings import StoreSettings

if TYPE_CHECKING:
    from zhenping_store.cases.case import Case
    from zhenping_store.cases.queue import CaseSelection
    from zhenping_store.cases.steps import StepRefused
    from zhenping_store.labels import Label
    from zhenping_store.selection import Selection
    from zhenping_store.store import Store
else:
    # Every command reads the settings, and most have no use for SQLAlchemy's time and memory.
    _MODULES = {
        "Case": "cases.case",
        "CaseSelection": "cases.queue",
        "StepRefused": "cases.steps",
        "Label": "labels",
        "Selection": "selection",
        "Store": "store",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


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
