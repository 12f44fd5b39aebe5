"""Everything that the service must not lose."""

from pathlib import Path
from typing import Any

from sqlalchemy import insert, select, update

from earmark.service.store.database import Database
from earmark.service.store.deliveries import Deliveries
from earmark.service.store.messages import Messages, storable
from earmark.service.store.schema import sources


class Store:
    def __init__(self, home: Path, url: str | None = None) -> None:
        self.database = Database(home, url)
        self.messages = Messages(self.database)
        self.deliveries = Deliveries(self.database)

    def source_state(self, name: str, at_first: dict[str, Any]) -> dict[str, Any]:
        """How far a source has been read."""
        with self.database.writing() as connection:
            state: dict[str, Any] | None = connection.scalar(select(sources.c.state).filter_by(name=storable(name)))
            if state is None:
                connection.execute(insert(sources), {"name": storable(name), "state": at_first})
        return at_first if state is None else state

    def set_source_state(self, name: str, state: dict[str, Any]) -> None:
        with self.database.writing() as connection:
            connection.execute(update(sources).filter_by(name=storable(name)).values(state=state))
