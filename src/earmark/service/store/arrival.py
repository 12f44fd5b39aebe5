"""A message on its way into the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from earmark.records import Call


class Priority(IntEnum):
    NEW = 0  # someone waits for it
    QUEUED_UPLOAD = 1
    OLD = 2  # it was there before the service first started


@dataclass(frozen=True, kw_only=True)
class Arrival:
    mailbox: str
    via: str
    name: str  # of its file
    file: bytes | None
    call: Call = field(default_factory=Call)
    keys: Sequence[str] = ()  # a message with any of these has been taken already
    former_keys: Sequence[str] = ()  # so has one with these, but they are too weak to store beside `keys`
    later_keys: Sequence[str] = ()  # stored for another arrival to find among its `former_keys`
    sounds: Sequence[str] = ()  # digests of its audio in each format, by which the spool's copy and the mail's are one
    priority: Priority = Priority.NEW
    send: bool = True
    status: str = "queued"
    error: str | None = None  # why it cannot be summarised; it is announced all the same
    options: Mapping[str, Any] = field(default_factory=dict)
    mail: tuple[str, bytes] | None = None  # the ticket and content of a phone system's mail that is to go on

    def as_old(self) -> "Arrival":
        """What was there before the first start is stored, and not sent."""
        return replace(self, send=False, priority=Priority.OLD)
