"""Takes the mails that `earmark mail` has saved."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from email.utils import getaddresses
from hashlib import sha256
from pathlib import Path

from earmark.errors import DeliveryError
from earmark.readers.mail import attached_messages, call_in, header, parse_mail
from earmark.service.config import Config
from earmark.service.context import Context
from earmark.service.intake.files import changes_in
from earmark.service.logs import describe
from earmark.service.mail_queue import arrival_time, unpack
from earmark.service.store.arrival import Arrival

log = logging.getLogger(__name__)

_AFTER_A_FAILURE = 10.0  # seconds


def mailed_arrivals(data: bytes, via: str, config: Config, mailbox: str | None = None) -> list[Arrival]:
    """One for each recording in the mail and each mailbox that it is for."""
    try:
        return list(_recordings(parse_mail(data), via, config, mailbox))
    except Exception as error:  # the parser's errors on a broken mail share no class, and it must not block the next
        cause, keys = f"the mail cannot be read: {describe(error)}", [f"mail {sha256(data).hexdigest()}"]
        return [Arrival(mailbox=mailbox or "mail", via=via, name="mail.eml", file=None, keys=keys, error=cause)]


def _recordings(mail: EmailMessage, via: str, config: Config, mailbox: str | None) -> Iterator[Arrival]:
    if header(mail, "X-Application") == "Earmark":  # our own notice, which would otherwise go round for ever
        return
    identity = " ".join(
        [header(mail, "Message-ID") or header(mail, "Subject"), header(mail, "Date"), header(mail, "From")]
    )
    for name, file in attached_messages(mail):
        sound = sha256(file).hexdigest()
        for owner in [mailbox] if mailbox else _owners(mail, config):
            keys = [f"mail {owner} {identity} {sound}"]
            yield Arrival(mailbox=owner, via=via, name=name, file=file, call=call_in(mail), keys=keys, sounds=[sound])


def _owners(mail: EmailMessage, config: Config) -> list[str]:
    """An address that no mailbox lists counts only if none of the others is listed."""
    addresses = [address for _, address in getaddresses([header(mail, "To"), header(mail, "Cc")]) if address]
    owners = list(dict.fromkeys(owner for address in addresses for owner in config.owners_of(address)))
    return [owner for owner in owners if owner in config.listed] or owners[:1] or ["mail"]


class MailIntake:
    name = "mail queue"

    def __init__(self, context: Context) -> None:
        self._context, self._queue = context, context.mail_queue
        self._old_before = context.store.source_state(self.name, {"old_before": context.started_at})["old_before"]
        self._taken: set[str] = set()
        self._not_before: dict[str, float] = {}

    def run(self) -> None:
        for _ in changes_in(Path(self._queue.folder), self._context.stopping):
            self._taken &= {*(new := self._queue.tickets("new"))}
            for state, tickets in (("new", new), ("sent", self._queue.tickets("sent"))):
                for ticket in tickets:
                    if ticket not in self._taken and self._not_before.get(ticket, 0) < time.monotonic():
                        self._handle(ticket, state)
            self._context.troubles.pop(self.name, None)

    def _handle(self, ticket: str, state: str) -> None:
        awaits_summary = False
        try:
            awaits_summary = self._take(ticket, self._queue.read(ticket, state))
            if state == "sent":
                self._queue.forget(ticket)
            elif awaits_summary:
                self._taken.add(ticket)
            self._not_before.pop(ticket, None)
        except FileNotFoundError:  # passed on meanwhile
            return
        except Exception as error:  # a full disk, say: the mail goes on, and is stored later
            log.error("cannot store mail %s: %s", ticket, describe(error))
            self._not_before[ticket] = time.monotonic() + _AFTER_A_FAILURE
        if state == "new" and not awaits_summary:
            self._not_before[ticket] = time.monotonic() + _AFTER_A_FAILURE
            with suppress(DeliveryError, OSError):  # `pass_on_overdue` tries again, and reports it
                self._queue.pass_on(ticket, self._context.config.mail.sendmail)

    def _take(self, ticket: str, packed: bytes) -> bool:
        """Whether a delivery of this mail is in the store."""
        context, key = self._context, f"ticket {ticket}"
        awaits_summary = context.store.messages.knows([key])
        for arrival in mailed_arrivals(unpack(packed)[0], "mail", context.config):
            if arrival_time(ticket) < self._old_before:
                arrival = arrival.as_old()
            if awaits_summary:
                context.take(arrival)
            else:
                own = replace(arrival, keys=[*arrival.keys, key], mail=(ticket, packed))
                awaits_summary = context.take(own) is not None
        return awaits_summary


def pass_on_overdue(context: Context) -> None:
    """Apart from all else, so that no stuck model or database can hold a mail past its deadline."""
    mail = context.config.mail
    while not context.stopping.wait(min(1.0, mail.deadline_seconds / 4)):
        if count := context.mail_queue.pass_on_older(mail.deadline_seconds, mail.sendmail):
            log.warning("%d mails passed their deadline, and went on without a summary", count)
        context.troubles.pop("sendmail", None)
