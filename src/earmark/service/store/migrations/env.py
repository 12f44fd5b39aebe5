"""Alembic's entry point. The connection comes from `database.py`, inside its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
