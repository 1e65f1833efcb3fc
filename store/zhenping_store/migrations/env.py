"""Alembic runs this file, inside the transaction that `Database` began."""

from alembic import context

from zhenping_store.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
