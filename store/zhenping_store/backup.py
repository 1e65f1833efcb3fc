"""A copy of a SQLite store. A plain copy of a file in use would miss its latest writes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from zhenping_schemas.errors import ZhenpingError
from zhenping_store.settings import StoreSettings
from zhenping_store.store import Store


def back_up(settings: StoreSettings, target: Path) -> None:
    """`target` is whole or absent, whatever happens. Nothing is migrated."""
    url = settings.database()
    if url.drivername != "sqlite":
        raise ZhenpingError("back up PostgreSQL with its own tool: pg_dump -Fc -f FILE URL")
    if not Path(url.database or "").exists():
        raise ZhenpingError(f"there is no database at {url.database}. Check ZHENPING_DATABASE_URL")
    if target.exists():
        raise ZhenpingError(f"{target} exists. Name a new file")
    if not target.parent.is_dir():
        raise ZhenpingError(f"there is no folder {target.parent}")
    with Store(settings) as store, TemporaryDirectory(dir=target.parent) as folder:
        partial = Path(folder, "partial")
        partial.touch(0o600)
        with store.database.as_it_is() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(partial),))
        partial.rename(target)
