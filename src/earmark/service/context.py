"""What the parts of a running service share."""

import logging
import time
from dataclasses import dataclass, field, replace
from threading import Event

from earmark.service.config import Config, plain_name
from earmark.service.mail_queue import MailQueue
from earmark.service.store import Store
from earmark.service.store.arrival import Arrival

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Context:
    config: Config
    store: Store
    started_at: float = field(default_factory=time.time)
    stopping: Event = field(default_factory=Event)
    troubles: dict[str, str] = field(default_factory=dict)  # why a part is failing, by its name

    @property
    def mail_queue(self) -> MailQueue:
        return MailQueue(str(self.config.home))

    def take(self, arrival: Arrival) -> int | None:
        """Stores a message with its deliveries. Returns its number, or None if it was taken before."""
        arrival = replace(arrival, mailbox=plain_name(arrival.mailbox))
        if arrival.file and len(arrival.file) > self.config.most_bytes:
            arrival = replace(arrival, file=None, error=self.config.too_large)
        destinations = list(self.config.mailbox(arrival.mailbox).destinations) if arrival.send else []
        number = self.store.messages.record(arrival, destinations)
        if number is not None:
            log.info("message %d for %r came by %s", number, arrival.mailbox, arrival.via)
        return number
