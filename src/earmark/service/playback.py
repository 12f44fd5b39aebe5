"""A message's sound in a form that every browser and phone plays."""

from earmark.errors import InputError
from earmark.readers.inputs import read_named
from earmark.writers.sound import MP3, encode


def playable(file: bytes | None, name: str) -> bytes:
    if not ((recording := read_named(file or b"", name).recording) and recording.duration):
        raise InputError("there is no sound")
    return encode(recording.samples, MP3)
