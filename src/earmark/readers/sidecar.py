"""Asterisk's `msgNNNN.txt`: what the phone system knows about a message, beside its audio."""

import re
from pathlib import Path

from earmark.errors import InputError
from earmark.readers.text import decode_text, read_at_most
from earmark.records import Call

SIDECAR_NAME = re.compile(r"msg\d{4}\.txt")
# The best sound first. `.WAV` is GSM in a WAV, and `.wav` is PCM.
SPOOL_SUFFIXES = ".sln48 .sln32 .wav16 .sln16 .g722 .wav .sln .ulaw .pcm .alaw .WAV .wav49 .gsm .ogg .mp3".split()
_NO_ONE = ("", "unknown", "anonymous", "unavailable", "restricted", "private")


def is_sidecar(text: str) -> bool:
    lines = (line.strip() for line in text[:2000].splitlines())
    return next((line for line in lines if line and not line.startswith((";", "#"))), "").lower() == "[message]"


def sidecar_fields(text: str) -> dict[str, str]:
    """Every key is optional. Not `configparser`, which refuses repeated keys and the stray lines of edited files."""
    pairs = (line.partition("=") for line in text.splitlines() if not line.lstrip().startswith(";"))
    return {key.strip().lower(): value.strip() for key, equals, value in pairs if equals}


def call_in(fields: dict[str, str]) -> Call:
    caller = fields.get("callerid", "")
    if both := re.fullmatch(r"(.*?)\s*<([^<>]*)>", caller):
        name, number = both.groups()
    else:
        name, number = ("", caller) if re.fullmatch(r"[\d\s()+*#.-]+", caller) else (caller, "")
    name = re.sub(r"\\(.)", r"\1", re.sub(r'^"(.*)"$', r"\1", name))
    time = fields.get("origtime", "")
    return call_from(
        name,
        number,
        time=int(time) if re.fullmatch(r"[0-9]{1,10}", time) else None,
        urgent=fields.get("flag", "").lower() == "urgent",
    )


def call_from(name: str, number: str, *, time: float | None = None, urgent: bool = False) -> Call:
    """Phone systems write "unknown" for a withheld caller ID, and the number again where they have no name."""
    name, number = (" ".join(part.split()) for part in (name, number))
    return Call(
        name=None if name.lower() in _NO_ONE or name == number else name,
        number=None if number.lower() in _NO_ONE else number,
        time=time,
        urgent=urgent,
    )


def audio_beside(sidecar: Path) -> list[Path]:
    """The message's sound in each format that was saved, the best first."""
    return [path for suffix in SPOOL_SUFFIXES if (path := sidecar.with_suffix(suffix)).is_file()]


def call_beside(audio: Path) -> Call | None:
    """None unless the recording is named as Asterisk names a message, and has its sidecar."""
    sidecar = audio.with_suffix(".txt")
    try:
        if not (SIDECAR_NAME.fullmatch(sidecar.name) and sidecar.is_file()):
            return None
        with sidecar.open("rb") as file:
            text = decode_text(read_at_most(file, 1, "sidecar"))
    except (OSError, InputError):  # the message is worth more than its caller ID
        return None
    return call_in(sidecar_fields(text)) if is_sidecar(text) else None
