"""Sends what is due. Each destination has its own turn, so one that is down holds up no other."""

import logging
import time
from threading import Thread

from earmark.errors import DeliveryError, InputError
from earmark.service.config import MAIL
from earmark.service.context import Context
from earmark.service.delivery.gateways import apprise_service, send
from earmark.service.delivery.notices import Notice, held_back, notice_of
from earmark.service.delivery.rewriting import with_summary
from earmark.service.logs import describe
from earmark.service.mail_queue import send_mail, unpack
from earmark.service.playback import playable
from earmark.service.store.deliveries import Delivery
from earmark.service.store.messages import AWAITING, Stored

log = logging.getLogger(__name__)

_MOST_AT_ONCE = 32
_LAST_SENDS = 10.0  # seconds that a stopping service waits for them


class Courier:
    name = "deliveries"

    def __init__(self, context: Context) -> None:
        self._context, self._deliveries = context, context.store.deliveries
        self._busy: dict[tuple[str, str], Thread] = {}
        if count := self._deliveries.resume():
            log.warning("%d deliveries were cut short when the service last stopped, and may arrive twice", count)

    def run(self) -> None:
        context, patience = self._context, self._context.config.announce_after_seconds
        self._read_addresses()
        with context.store.database.changes() as changes:
            while not context.stopping.is_set():
                # After a stop, what is left gets its time to be summarised afresh.
                overdue = time.time() - patience if time.time() - context.started_at > patience else 0
                busy = set(self._busy)
                for mailbox, delivery in self._deliveries.due(AWAITING, overdue):
                    route = mailbox, delivery.destination
                    if route not in busy and len(self._busy) < _MOST_AT_ONCE and self._deliveries.begin(delivery):
                        self._busy[route] = Thread(target=self._deliver, args=(route, delivery), daemon=True)
                        self._busy[route].start()
                context.troubles.pop(self.name, None)
                changes.next()
        end = time.monotonic() + _LAST_SENDS
        for thread in list(self._busy.values()):
            thread.join(max(0, end - time.monotonic()))

    def _read_addresses(self) -> None:
        """Now, since Apprise takes most of a second to load, and a slip should show before the first message."""
        for name, mailbox in self._context.config.mailboxes.items():
            for label, destination in mailbox.destinations.items():
                try:
                    if destination.url:
                        apprise_service(destination)
                except DeliveryError as error:
                    log.error("mailbox %s, %s: %s", name, label, error)

    def _deliver(self, route: tuple[str, str], delivery: Delivery) -> None:
        about = f"message {delivery.message_id} to {delivery.destination!r}"
        try:
            state, note = self._try(delivery)
            log.info("%s: %s", about, state)
        except Exception as error:
            state, note = "pending", describe(error)
            log.warning("%s failed, and will be tried again; the inbox says why", about)
        while True:
            try:
                self._deliveries.finish(delivery, state, note)
                break
            except Exception as error:  # giving up here would send it twice, or never again
                log.error("cannot record %s: %s", about, describe(error))
                time.sleep(5)
        del self._busy[route]
        self._context.store.database.wake()

    def _try(self, delivery: Delivery) -> tuple[str, str | None]:
        config, messages = self._context.config, self._context.store.messages
        if not (message := messages.get(delivery.message_id)):
            return "failed", "the message was deleted"
        notice = notice_of(message, config.options_for(message.mailbox)["language"], config.http.public_url)
        if delivery.destination == MAIL:
            return "sent", self._pass_mail_on(delivery, message, notice)
        destinations = config.mailbox(message.mailbox).destinations
        if not (destination := destinations.get(delivery.destination)):
            self._deliveries.add_missing(message.id, list(destinations))  # one of them may have taken its place
            return "failed", "this destination is no longer in the configuration"
        if not delivery.by_hand and (reason := held_back(message, destination)):
            return "held", reason
        try:
            mp3 = playable(messages.file(message.id), message.name) if destination.audio else None
        except InputError:
            mp3 = None
        send(notice, destination, config.kannel, mp3)
        return "sent", "before its summary was ready" if message.status in AWAITING else None

    def _pass_mail_on(self, delivery: Delivery, message: Stored, notice: Notice) -> str | None:
        sendmail = self._context.config.mail.sendmail
        if not (packed := self._deliveries.mail(delivery)):
            raise DeliveryError("this message did not come as a mail")
        original, arguments = unpack(packed)
        try:
            mail = with_summary(original, notice) if message.status in ("ok", "no_speech") else original
        except Exception as error:  # a mail that the library cannot write back
            log.warning("message %d: cannot add the summary to its mail: %s", message.id, describe(error))
            mail = original
        if not delivery.ticket:
            send_mail(sendmail, arguments, mail)
        elif not self._context.mail_queue.pass_on(delivery.ticket, sendmail, mail, wait=True):
            return "it had gone on already"
        return "without a summary" if mail is original else None
