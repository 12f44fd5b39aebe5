"""Twilio's recordings. The callback is recorded at once, and the audio is fetched afterwards."""

import base64
import hmac
import time
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

import httpx2

from earmark.errors import InputError
from earmark.readers.sidecar import call_from
from earmark.service.config import Config, Twilio
from earmark.service.context import Context
from earmark.service.store.arrival import Arrival
from earmark.service.store.deliveries import back_off
from earmark.service.store.messages import Stored

_GIVE_UP_AFTER = 24 * 3600


def is_signed(signature: str, url: str, form: Iterable[tuple[str, str]], auth_token: str) -> bool:
    """Twilio signs the address sometimes with its port and sometimes without."""
    parts, fields = urlsplit(url), "".join(name + value for name, value in sorted(set(form)))
    host = parts.netloc.removesuffix(f":{parts.port}")
    for netloc in (host, f"{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"):
        signed = (parts._replace(netloc=netloc).geturl() + fields).encode(errors="replace")
        if hmac.compare_digest(base64.b64encode(hmac.digest(auth_token.encode(), signed, "sha1")), signature.encode()):
            return True
    return False


def take_recording(context: Context, twilio: Twilio, fields: Mapping[str, str]) -> None:
    """`fields` are the callback's, with those that the user put in its address."""
    status, sid, url = (fields.get(f"Recording{name}", "") for name in ("Status", "Sid", "Url"))
    if status == "in-progress":
        return
    if not (sid or (status == "absent" and (sid := fields.get("CallSid", "")))):
        raise InputError("the callback has no RecordingSid")
    error = None
    if status == "failed":
        error = "Twilio could not record it"
    elif status != "absent" and not url.startswith(f"{twilio.url}/"):
        error = f"its audio is not at {twilio.url}, so it was not fetched: set `url` under [twilio]"
    dialled = fields.get("To", "").replace(" ", "+")  # a plus that was not escaped in the address
    number = fields.get("From", "").replace(" ", "+")
    for mailbox in [fields["mailbox"]] if fields.get("mailbox") else context.config.owners_of(dialled or "twilio"):
        context.take(
            Arrival(
                mailbox=mailbox,
                via="twilio",
                name=f"{sid}.wav",
                file=None,
                call=call_from(fields.get("CallerName", ""), number),
                keys=[f"twilio {mailbox} {sid}"],
                status="no_speech" if status == "absent" else "fetching",
                error=error,
                options={"url": url},
            )
        )


def fetch_recordings(context: Context, twilio: Twilio) -> None:
    messages = context.store.messages
    failures: dict[int, tuple[int, float]] = {}  # how many, and when to try again
    with context.store.database.changes() as changes:
        while not context.stopping.is_set():
            for message in messages.waiting("fetching", 1000):
                count, due = failures.get(message.id, (0, 0))
                if due > time.monotonic():
                    continue
                try:
                    file = _download(message, twilio, context.config)
                    messages.change(message.id, only_if="fetching", status="queued", file=file, result={})
                    failures.pop(message.id, None)
                except (InputError, ConnectionError) as error:
                    failures[message.id] = count + 1, time.monotonic() + back_off(count)
                    final = isinstance(error, InputError) or time.time() - message.received_at > _GIVE_UP_AFTER
                    status = "error" if final else "fetching"
                    messages.change(message.id, only_if="fetching", status=status, result={"error": str(error)})
            context.troubles.pop("twilio", None)
            changes.next()


def _download(message: Stored, twilio: Twilio, config: Config) -> bytes:
    """Redirects are not followed, so the credentials and the request go to the configured host alone."""
    url, file = message.options["url"], bytearray()
    if not url.startswith(f"{twilio.url}/"):
        raise InputError(f"its audio is not at {twilio.url}")
    try:
        with httpx2.stream("GET", url, auth=(twilio.account_sid, twilio.auth_token), timeout=20) as response:
            if response.status_code != 200:
                raise ConnectionError(f"Twilio answered {response.status_code} to the request for its audio")
            for chunk in response.iter_bytes():
                file += chunk
                if len(file) > config.most_bytes:
                    raise InputError(config.too_large)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ConnectionError(f"cannot fetch its audio from Twilio: {type(error).__name__}") from error
    return bytes(file)
