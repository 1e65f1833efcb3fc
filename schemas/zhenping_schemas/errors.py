"""The base of every error that is meant for a user to read."""


class ZhenpingError(Exception):
    """Its message names the cause, and holds no secret and no review text."""


class NewerFormat(ZhenpingError):
    """A later release wrote this."""
