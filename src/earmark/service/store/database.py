"""Opens the database, and brings its tables up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, select
from sqlalchemy.exc import DBAPIError

from earmark.errors import StoreError
from earmark.service.mail_queue import open_private

MIGRATING, SERVING = 0x4561726D, 0x4561726E  # PostgreSQL advisory locks


class Database:
    """SQLite in `home`, or PostgreSQL at `url`, which other machines share."""

    def __init__(self, home: Path, url: str | None = None) -> None:
        self.shared = url is not None
        self._listeners: set[Event] = set()
        try:
            self.engine = _postgresql(url) if url else _sqlite(home / "earmark.db")
            self._migrate()
        except CommandError as error:
            raise StoreError("the database was written by a newer Earmark: upgrade this one") from error
        except (DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            if url and url in cause:
                cause = "its address is malformed"
            raise StoreError(f"cannot open the database: {cause}") from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends."""
        with self.engine.begin() as connection:
            if not self.shared:  # a reader that turns writer would fail at once where another writes, and not wait
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
        self.wake()

    @contextmanager
    def changes(self) -> Iterator["Changes"]:
        listener = Changes(0.1 if self.shared else 1.0)
        self._listeners.add(listener)
        try:
            yield listener
        finally:
            self._listeners.remove(listener)

    def wake(self) -> None:
        for listener in list(self._listeners):
            listener.set()

    def _migrate(self) -> None:
        with self.writing() as connection:
            if self.shared:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATING)))
            alembic = AlembicConfig(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
            command.upgrade(alembic, "head")


class Changes(Event):
    def __init__(self, period: float) -> None:
        super().__init__()
        self._period = period

    def next(self) -> None:
        """Returns when this process has written, or after a while, since time passes and other machines write too."""
        self.wait(self._period)
        self.clear()


def _sqlite(path: Path) -> Engine:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():  # SQLite gives its journals this file's permissions
        os.close(open_private(str(path), os.O_CREAT))
    settings = {"timeout": 30, "isolation_level": None}
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args=settings, hide_parameters=True, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: Any) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: str) -> Engine:
    import psycopg

    def connect() -> Any:
        # A prepared statement's one plan would not suit both rare and common search terms.
        return psycopg.connect(url, connect_timeout=10, prepare_threshold=None)

    return create_engine("postgresql+psycopg://", creator=connect, hide_parameters=True, pool_pre_ping=True)
