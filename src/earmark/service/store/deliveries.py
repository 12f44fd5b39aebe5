"""What has been sent where, and what has yet to be."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from earmark.service.store.database import Database
from earmark.service.store.schema import deliveries, messages

UNFINISHED = ("pending", "sending")
_LONGEST_WAIT = 600.0


@dataclass(frozen=True)
class Delivery:
    id: int
    message_id: int
    destination: str
    state: str
    due_at: float
    attempts: int
    interruptions: int
    by_hand: bool
    note: str | None
    ticket: str | None


_COLUMNS = [deliveries.c[field.name] for field in fields(Delivery)]


def back_off(failures: int) -> float:
    """Seconds until the next try. There is no last one."""
    return min(_LONGEST_WAIT, 2.0 ** min(failures, 20))


def add_delivery(
    connection: Connection, message_id: int, destination: str, ticket: str | None = None, mail: bytes | None = None
) -> None:
    fresh = {"state": "pending", "due_at": 0, "attempts": 0, "interruptions": 0, "by_hand": False}
    row = {"message_id": message_id, "destination": destination, "ticket": ticket, "mail": mail}
    connection.execute(insert(deliveries), fresh | row)


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, numbers: Sequence[int]) -> dict[int, list[Delivery]]:
        found = defaultdict(list)
        with self._database.reading() as connection:
            for row in connection.execute(select(*_COLUMNS).where(deliveries.c.message_id.in_(numbers))):
                found[row.message_id].append(Delivery(*row))
        return found

    def due(self, awaiting: Sequence[str], taken_before: float) -> list[tuple[str, Delivery]]:
        """The next for each destination, with its mailbox. A message `awaiting` its summary is due only if overdue."""
        ready = messages.c.status.not_in(awaiting) | (messages.c.received_at < taken_before)
        heads = (
            select(func.min(deliveries.c.id))
            .join(messages)
            .where(deliveries.c.state == "pending", deliveries.c.due_at <= time.time(), ready)
            .group_by(messages.c.mailbox, deliveries.c.destination)
        )
        found = select(messages.c.mailbox, *_COLUMNS).join_from(deliveries, messages).where(deliveries.c.id.in_(heads))
        with self._database.reading() as connection:
            return [(mailbox, Delivery(*rest)) for mailbox, *rest in connection.execute(found)]

    def mail(self, delivery: Delivery) -> bytes | None:
        with self._database.reading() as connection:
            return connection.scalars(select(deliveries.c.mail).where(deliveries.c.id == delivery.id)).first()

    def begin(self, delivery: Delivery) -> bool:
        """Written before sending, so that a send cut short by a crash is known, and counted."""
        same_try = (deliveries.c.state == "pending", deliveries.c.attempts == delivery.attempts)
        return bool(self._set(deliveries.c.id == delivery.id, *same_try, state="sending"))

    def finish(self, delivery: Delivery, state: str, note: str | None = None) -> None:
        attempts = delivery.attempts + 1
        due_at = time.time() + (back_off(attempts) if state == "pending" else 0)
        self._set(deliveries.c.id == delivery.id, state=state, note=note, attempts=attempts, due_at=due_at)

    def resume(self) -> int:
        """At a start, all that waits is due. Returns how many were being sent, and so may now arrive twice."""
        cut_short = deliveries.c.interruptions + 1
        count = self._set(deliveries.c.state == "sending", state="pending", interruptions=cut_short)
        self._set(deliveries.c.state == "pending", due_at=0)
        return count

    def add_missing(self, message_id: int, destinations: Sequence[str]) -> None:
        had = select(deliveries.c.destination).filter_by(message_id=message_id)
        with self._database.writing() as connection:
            connection.execute(select(messages.c.id).filter_by(id=message_id).with_for_update())
            for destination in sorted({*destinations} - {*connection.scalars(had)}):
                add_delivery(connection, message_id, destination)

    def send_again(self, message_id: int, destinations: Sequence[str]) -> None:
        """Whatever the rules say, and also where it has never been sent."""
        self.add_missing(message_id, destinations)
        chosen = (deliveries.c.message_id == message_id, deliveries.c.destination.in_(destinations))
        self._set(*chosen, deliveries.c.state == "sent", ticket=None)  # its file has left the mail queue
        self._set(*chosen, deliveries.c.state != "sending", state="pending", due_at=0, by_hand=True, note=None)

    def counts(self) -> dict[str, int]:
        with self._database.reading() as connection:
            rows = connection.execute(select(deliveries.c.state, func.count()).group_by(deliveries.c.state))
            return dict(rows.all())

    def waiting_since(self) -> float | None:
        undelivered = select(func.min(messages.c.received_at)).join(deliveries)
        with self._database.reading() as connection:
            return connection.scalars(undelivered.where(deliveries.c.state.in_(UNFINISHED))).first()

    def _set(self, *which: Any, **columns: Any) -> int:
        with self._database.writing() as connection:
            return connection.execute(update(deliveries).where(*which).values(columns)).rowcount
