"""The two ways in which any call of the store can fail."""

from zhenping_schemas.errors import ZhenpingError


class StoreUnavailable(ZhenpingError):
    """The database is down, full or locked. Nothing was changed, and a later try may work."""


class WrongDatabase(ZhenpingError):
    """It is not one that this release can use."""
