"""Reads voicemails from an IMAP mailbox, for phone systems that only send mail. Nothing there is flagged or deleted."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from earmark.errors import InputError
from earmark.service.config import Imap
from earmark.service.context import Context
from earmark.service.intake.mails import mailed_arrivals

_LOOK_EVERY = 5.0  # seconds, where the server does not tell of new mail sooner


def imap_name(source: Imap) -> str:
    return f"imap {source.user} at {source.host}/{source.folder}"


@contextmanager
def opened(source: Imap) -> Iterator[tuple[Any, dict[bytes, Any]]]:
    """The client, with the folder open read-only, and what the server says of that folder."""
    client, doing = None, "connect"
    try:
        tls = ssl.create_default_context(cafile=source.ca_file)
        client = IMAPClient(source.host, source.port, ssl=source.security == "tls", ssl_context=tls, timeout=30)
        if source.security == "starttls":
            client.starttls(tls)
        client.login(source.user, source.password)
        doing = f"read the folder {source.folder}"
        yield client, client.select_folder(source.folder, readonly=True)
    except LoginError as error:
        raise InputError("the server refused the user or the password") from error
    except (IMAPClientError, OSError) as error:
        raise InputError(f"cannot {doing}: {getattr(error, 'strerror', None) or type(error).__name__}") from error
    finally:
        with suppress(IMAPClientError, OSError):
            if client:
                client.shutdown()


class ImapWatcher:
    def __init__(self, context: Context, source: Imap) -> None:
        self._context, self._source, self.name = context, source, imap_name(source)
        at_first = {"old_before": context.started_at, "old_up_to": None, "validity": None, "last": 0}
        self._state = context.store.source_state(self.name, at_first)

    def run(self) -> None:
        with opened(self._source) as (client, folder):
            if (validity := folder[b"UIDVALIDITY"]) != self._state["validity"]:
                # The server has numbered its mail afresh. All is read again, and what is known is not taken twice.
                is_first = self._state["validity"] is None
                self._save(validity=validity, last=0, old_up_to=max(client.search(), default=0) if is_first else 0)
            while not self._context.stopping.is_set():
                # "N:*" holds the last mail even when its number is below N.
                last = self._state["last"]
                new = sorted(uid for uid in client.search(["UID", f"{last + 1}:*"]) if uid > last)
                for uid in new:
                    self._take(client, uid)
                    self._save(last=uid)
                self._context.troubles.pop(self.name, None)
                if not new:
                    self._wait(client)

    def _take(self, client: Any, uid: int) -> None:
        config = self._context.config
        if not (about := client.fetch([uid], ["INTERNALDATE", "RFC822.SIZE"]).get(uid)):
            return
        # Base64 takes four bytes for three. Audio that is cut off here is past the limit, and is announced as such.
        most = round(config.most_bytes * 1.5) + 1_000_000
        part = "BODY.PEEK[]" if about[b"RFC822.SIZE"] <= most else f"BODY.PEEK[]<0.{most}>"
        fetched = client.fetch([uid], [part]).get(uid, {})
        data = next((value for name, value in fetched.items() if name.startswith(b"BODY[]")), None)
        is_old = uid <= self._state["old_up_to"] and about[b"INTERNALDATE"].timestamp() < self._state["old_before"]
        for arrival in mailed_arrivals(data or b"", "imap", config, self._source.mailbox):
            self._context.take(arrival.as_old() if is_old else arrival)

    def _wait(self, client: Any) -> None:
        if client.has_capability("IDLE"):
            client.idle()
            client.idle_check(_LOOK_EVERY)
            client.idle_done()
        else:
            self._context.stopping.wait(_LOOK_EVERY)
            client.noop()

    def _save(self, **changes: Any) -> None:
        self._context.store.set_source_state(self.name, self._state | changes)
        self._state |= changes
