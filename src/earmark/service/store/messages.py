"""The stored messages."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from threading import Lock
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, insert, select, update

from earmark.records import Call
from earmark.service.config import MAIL
from earmark.service.store import search
from earmark.service.store.arrival import Arrival, Priority
from earmark.service.store.database import Database
from earmark.service.store.deliveries import UNFINISHED, add_delivery
from earmark.service.store.schema import contents, deliveries, messages, seen

AWAITING = ("fetching", "queued")
TRANSCRIPTION = "transcription"  # a way in whose messages are only passing through


@dataclass(frozen=True)
class Stored:
    id: int
    mailbox: str
    via: str
    name: str
    received_at: float
    call: Call
    options: Mapping[str, Any]
    status: str
    priority: int
    attempts: int
    dispatched: bool
    result: Mapping[str, Any]

    @classmethod
    def of(cls, row: Row[Any]) -> "Stored":
        return replace(cls(**row._asdict()), call=Call(**row.call))

    @property
    def urgent(self) -> bool | None:
        return self.call.urgent or self.result.get("urgent")


class Messages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._recording = Lock()

    def knows(self, keys: Sequence[str]) -> bool:
        with self._database.reading() as connection:
            return _seen_as(connection, keys) is not None

    def record(self, arrival: Arrival, destinations: Sequence[str]) -> int | None:
        """Its number, or None if it was taken before."""
        with self._recording, self._database.writing() as connection:
            number = _seen_as(connection, [*arrival.keys, *arrival.former_keys])
            if number is not None and not (arrival.mail and _get(connection, number)):  # a mail goes on each time
                return None
            number = number or _claim_twin(connection, arrival)
            if number is None:
                number = _insert(connection, arrival)
                for destination in destinations:
                    add_delivery(connection, number, destination)
            elif arrival.call.urgent:  # Asterisk's mail need not say so
                _mark_urgent(connection, number, arrival.call)
            if arrival.mail:
                add_delivery(connection, number, MAIL, *arrival.mail)
            _remember(connection, [*arrival.keys, *arrival.later_keys], number)
            return number

    def get(self, number: int) -> Stored | None:
        with self._database.reading() as connection:
            return _get(connection, number)

    def file(self, number: int) -> bytes | None:
        with self._database.reading() as connection:
            return connection.scalars(select(contents.c.file).where(contents.c.message_id == number)).first()

    def words(self, number: int) -> list[dict[str, Any]]:
        with self._database.reading() as connection:
            return connection.scalar(select(contents.c.words).where(contents.c.message_id == number)) or []

    def find(self, query: str = "", before: int | None = None, limit: int = 50, **facets: object) -> list[Stored]:
        """Newest first. The facets are mailbox, status, category, urgent and corrected; None is any."""
        with self._database.reading() as connection:
            numbers = search.find(connection, query, facets, before, limit)
            found = select(messages).where(messages.c.id.in_(numbers)).order_by(messages.c.id.desc())
            # The index holds digests, and who may see a message must not rest on those.
            return [Stored.of(row) for row in connection.execute(found) if facets.get("mailbox") in (None, row.mailbox)]

    def each(self, **facets: object) -> Iterator[Stored]:
        before = None
        while page := self.find("", before, 200, **facets):
            yield from page
            before = page[-1].id

    def waiting(self, status: str, limit: int) -> list[Stored]:
        """Those that no queue has been given, in the order in which to work on them."""
        found = select(messages).where(messages.c.status == status, ~messages.c.dispatched)
        with self._database.reading() as connection:
            rows = connection.execute(found.order_by(messages.c.priority, messages.c.received_at).limit(limit))
            return [Stored.of(row) for row in rows]

    def backlog(self) -> int:
        """How many wait, but for those from before the first start, which hold nothing up."""
        waiting = (messages.c.status == "queued", messages.c.priority < Priority.OLD)
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).where(*waiting)) or 0

    def counts(self) -> dict[str, int]:
        with self._database.reading() as connection:
            rows = connection.execute(select(messages.c.status, func.count()).group_by(messages.c.status))
            return dict(rows.all())

    def change(
        self,
        number: int,
        *,
        only_if: str | None = None,
        words: Sequence[Mapping[str, Any]] | None = None,
        file: bytes | None = None,
        **columns: Any,
    ) -> bool:
        """False if the message is gone, or its status is no longer `only_if`."""
        which = [messages.c.id == number, *([messages.c.status == only_if] if only_if else [])]
        with self._database.writing() as connection:
            if not connection.execute(update(messages).where(*which).values(columns)).rowcount:
                return False
            if large := {name: value for name, value in (("words", words), ("file", file)) if value is not None}:
                connection.execute(update(contents).where(contents.c.message_id == number).values(large))
            if columns.keys() & {"status", "result"}:
                _index(connection, number)
            return True

    def delete(self, number: int) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(messages).where(messages.c.id == number))
            search.unindex(connection, number)

    def expired(self, taken_before: float) -> list[int]:
        """Never one that has still to reach its owner."""
        undelivered = exists().where(deliveries.c.message_id == messages.c.id, deliveries.c.state.in_(UNFINISHED))
        old = (messages.c.received_at < taken_before, messages.c.status.not_in(AWAITING), ~undelivered)
        with self._database.reading() as connection:
            return list(connection.scalars(select(messages.c.id).where(*old)))

    def forget_transcriptions(self) -> None:
        """Those whose client was cut off when the service last stopped."""
        with self._database.writing() as connection:
            connection.execute(delete(messages).where(messages.c.via == TRANSCRIPTION))


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and both databases refuse the surrogates of a file name that is not UTF-8."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def _get(connection: Connection, number: int) -> Stored | None:
    row = connection.execute(select(messages).where(messages.c.id == number)).first()
    return Stored.of(row) if row else None


def _insert(connection: Connection, arrival: Arrival) -> int:
    now, call = time.time(), arrival.call
    # A phone system's clock counts whole seconds, and may be wrong.
    number = round((call.time // 1 + now % 1 if call.time and 0 < call.time < now - 1 else now) * 1e6)
    same_second = select(func.max(messages.c.id)).where(
        messages.c.id.between(number, number // 10**6 * 10**6 + 999_999)
    )
    number = connection.scalar(same_second) or number
    while _get(connection, number):
        number += 1
    row = {name: storable(getattr(arrival, name)) for name in ("mailbox", "via", "name")} | {
        "status": "error" if arrival.error else arrival.status,
        "call": _call_fields(call),
        "options": dict(arrival.options),
        "result": {"error": storable(arrival.error)} if arrival.error else {},
    }
    counters = {"priority": int(arrival.priority), "attempts": 0, "dispatched": False}
    connection.execute(insert(messages), row | counters | {"id": number, "received_at": now})
    connection.execute(insert(contents), {"message_id": number, "words": [], "file": arrival.file})
    _index(connection, number)
    if arrival.send:
        _remember(connection, _twin_keys(arrival, arrival.via == "spool"), number)
    return number


def _call_fields(call: Call) -> dict[str, Any]:
    return {name: storable(value) if isinstance(value, str) else value for name, value in asdict(call).items()}


def _mark_urgent(connection: Connection, number: int, call: Call) -> None:
    connection.execute(update(messages).filter_by(id=number).values(call=_call_fields(call)))
    connection.execute(update(deliveries).filter_by(message_id=number, state="held").values(state="pending"))
    _index(connection, number)


def _index(connection: Connection, number: int) -> None:
    if (message := _get(connection, number)) and message.via != TRANSCRIPTION:
        result, call = message.result, message.call
        texts = [result.get("summary"), result.get("transcript"), (result.get("callback") or {}).get("number")]
        texts += [call.name, call.number, message.name if message.via in ("upload", "folder") else None]
        facets = {"mailbox": message.mailbox, "status": message.status, "urgent": bool(message.urgent)}
        facets |= {"category": result.get("category"), "corrected": result.get("corrected")}
        search.index(connection, number, filter(None, texts), facets)


def _digest(key: str) -> str:
    return sha256(key.encode(errors="backslashreplace")).hexdigest()[:40]


def _seen_as(connection: Connection, keys: Sequence[str]) -> int | None:
    return connection.scalars(select(seen.c.message_id).where(seen.c.digest.in_([*map(_digest, keys)]))).first()


def _remember(connection: Connection, keys: Sequence[str], number: int) -> None:
    for digest in {_digest(key) for key in keys}:
        connection.execute(delete(seen).where(seen.c.digest == digest))
        connection.execute(insert(seen), {"digest": digest, "message_id": number})


def _twin_keys(arrival: Arrival, in_spool: bool) -> list[str]:
    return [f"twin {in_spool} {arrival.mailbox} {arrival.call.number} {sound}" for sound in arrival.sounds]


def _claim_twin(connection: Connection, arrival: Arrival) -> int | None:
    """A phone system may both store and mail a message. Each pairs off once, since two hang-ups can sound the same."""
    keys = _twin_keys(arrival, arrival.via != "spool")
    if (number := _seen_as(connection, keys)) is None or not _get(connection, number):
        return None
    connection.execute(delete(seen).where(seen.c.digest.in_([_digest(key) for key in keys])))
    return number
