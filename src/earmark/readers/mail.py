"""A voicemail that came as a mail."""

from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import PurePath

from earmark.errors import InputError
from earmark.readers.sidecar import SPOOL_SUFFIXES, call_from
from earmark.records import Call


def parse_mail(data: bytes) -> EmailMessage:
    """Headers that are not changed are written back as they came."""
    try:
        return message_from_bytes(data, policy=policy.default.clone(refold_source="none"))
    except RecursionError as error:
        raise InputError("the mail's parts are nested too deeply") from error


def attached_audio(mail: EmailMessage) -> tuple[str, bytes] | None:
    """The name and bytes of the message. A forwarder's introduction, attached beside it, is not the message."""
    found = []
    for part in mail.walk():
        name = part.get_filename() or ""
        is_sound = part.get_content_maintype() == "audio" or part.get_content_type() == "application/ogg"
        if (is_sound or PurePath(name).suffix in SPOOL_SUFFIXES) and (data := part.get_payload(decode=True)):
            assert isinstance(data, bytes)
            found.append((name or f"voicemail.{part.get_content_subtype().removeprefix('x-')}", data))
    return min(found, key=lambda audio: (audio[0].startswith("msgintro"), -len(audio[1])), default=None)


def call_in(mail: EmailMessage) -> Call:
    name, number = (header(mail, f"X-Asterisk-{part}") for part in ("CallerIDName", "CallerID"))
    if "freeswitch" in header(mail, "X-Mailer").lower():  # it sends the mail in the caller's name
        name, address = parseaddr(header(mail, "From"))
        number = address.partition("@")[0]
    try:
        time = parsedate_to_datetime(header(mail, "Date")).timestamp()
    except (ValueError, OverflowError):
        time = None
    return call_from(name, number, time=time, urgent=header(mail, "X-Priority").startswith("1"))


def header(mail: EmailMessage, name: str) -> str:
    try:
        return str(mail.get(name, ""))
    except (ValueError, IndexError, AttributeError, TypeError):  # what the header parser raises on broken addresses
        return ""
