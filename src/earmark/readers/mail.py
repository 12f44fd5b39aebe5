"""A voicemail that came as a mail."""

import re
from codecs import BOM_UTF8
from copy import copy
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import PurePath

from earmark.errors import InputError
from earmark.readers.audio import SUFFIXES
from earmark.readers.sidecar import call_from
from earmark.records import Call

MOST_PARTS, MOST_HEADER_BYTES = 1000, 20_000
_HEADER = re.compile(rb"^[\w-]+:.*+(?:\n[ \t].*+)*+", re.MULTILINE)


def parse_mail(data: bytes) -> EmailMessage:
    """Headers that are not changed are written back as they came."""
    # Python's parser would take minutes over either.
    if data.count(b"\n--") > MOST_PARTS:
        raise InputError(f"the mail has more than the limit of {MOST_PARTS:,} parts")
    if any(found.end() - found.start() > MOST_HEADER_BYTES for found in _HEADER.finditer(data)):
        raise InputError(f"a header of the mail is longer than the limit of {MOST_HEADER_BYTES:,} bytes")
    try:
        return message_from_bytes(
            data.removeprefix(BOM_UTF8).lstrip(), policy=policy.default.clone(refold_source="none")
        )
    except RecursionError as error:
        raise InputError("the mail's parts are nested too deeply") from error


def attached_messages(mail: EmailMessage) -> list[tuple[str, bytes]]:
    """Each with its name. A forwarder's introduction, attached beside a message, is not one."""
    found = []
    for part in mail.walk():
        name = part.get_filename() or ""
        is_sound = part.get_content_maintype() == "audio" or part.get_content_type() == "application/ogg"
        if (is_sound or PurePath(name).suffix.lower() in SUFFIXES) and (data := _decoded(part)):
            found.append((name or f"voicemail.{part.get_content_subtype().removeprefix('x-')}", data))
    return [audio for audio in found if not audio[0].startswith("msgintro")] or found


def _decoded(part: Message) -> bytes:
    """Python leaves "base64 " undecoded for its space. The mail itself must stay as it came."""
    name, tidy = "Content-Transfer-Encoding", copy(part)
    del tidy[name]
    tidy[name] = str(part.get(name, "")).strip()
    data = tidy.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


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
