"""Who is signed in. Only a digest of each cookie is stored, so a backup signs nobody in."""

import secrets
from datetime import timedelta
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import select

from zhenping_store.database import Database
from zhenping_store.tables import sessions


class Session(NamedTuple):
    person: str
    credential: str
    """Whatever tells the desk that the means of signing in still holds."""


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, session: Session, lasts: timedelta) -> str:
        """Returns the secret for the cookie."""
        secret, now = secrets.token_urlsafe(32), self._database.now()
        row = {"digest": _digest(secret), "ends_at": now + lasts, **session._asdict()}
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(sessions.c.ends_at <= now))
            connection.execute(sessions.insert().values(row))
        return secret

    def get(self, secret: str) -> Session | None:
        query = select(sessions.c.person, sessions.c.credential).where(
            sessions.c.digest == _digest(secret), sessions.c.ends_at > self._database.now()
        )
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return Session(*row) if row else None

    def end(self, secret: str) -> None:
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(sessions.c.digest == _digest(secret)))


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
