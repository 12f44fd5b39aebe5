"""Tells recordings, transcripts and mails apart, and reads the messages that they hold."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import BinaryIO

from earmark.errors import InputError
from earmark.readers import sidecar
from earmark.readers.text import decode_text, read_at_most
from earmark.readers.transcripts import PLAIN_SUFFIXES, TIMED_SUFFIXES, read_transcript
from earmark.readers.transcripts.cues import Written
from earmark.records import Call, Part, Recording, Seconds
from earmark.settings import StrPath

Source = StrPath | bytes

MOST_TRANSCRIPT_MB, MOST_MAIL_MB, MOST_PIPED_MB = 20, 50, 500
_OPENING = 1 << 16
_MAIL = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From |[\w-]+:)(?s:.*?)^content-type:\s*(?:multipart|audio)/", re.I | re.M)


@dataclass(frozen=True, slots=True)
class Content:
    """One message as its files give it: sound, text, or both."""

    source: str
    recording: Recording | None = None
    written: Written | None = None
    call: Call | None = None
    part: Part | None = None
    audio: str | None = None  # the sound's file, where that is not the source


def audio_suffixes() -> frozenset[str]:
    """In lower case, each with its dot."""
    from earmark.readers.audio import SUFFIXES

    return SUFFIXES


def read_input(source: Path | bytes) -> Recording | str:
    """A recording, or the text of a transcript."""
    content = only(_contents(source))
    return content.recording or (content.written.text if content.written else "")


def read_contents(source: Source, audio: Source | None = None) -> list[Content]:
    """`audio` is a transcript's recording. No other file is opened, but for the rest of an Asterisk message."""
    with naming(name_of(source)):
        contents = _contents(source)
        if audio is None:
            return contents
        if any(content.recording for content in contents):
            raise InputError("it is a recording itself, and only a transcript can be given audio")
        if (count := count_recordings(contents)) > 1:
            raise InputError(f"it is the transcript of {count} recordings, so one file cannot be its audio")
        with naming(name_of(audio)):
            if not (sound := only(_contents(audio))).recording:
                raise InputError("it is a transcript, not audio")
    heard_in = sound.audio or sound.source
    return [replace(content, recording=sound.recording, call=sound.call, audio=heard_in) for content in contents]


def read_named(data: bytes, name: str, most_seconds: Seconds | None = None) -> Content:
    """A file that is not on this disk. Its name counts only for its suffix."""
    with naming(name):
        return only(_read(io.BytesIO(data), name, None, most_seconds))


def count_recordings(contents: list[Content]) -> int:
    """The channels of one recording count once."""
    return len({content.part and content.part.recording for content in contents})


def only(contents: list[Content]) -> Content:
    if len(contents) > 1:
        raise InputError(f"it holds {len(contents)} messages: use the command line, or Summarizer.read_all")
    return contents[0]


def name_of(source: Source) -> str:
    return "-" if isinstance(source, bytes) else os.fspath(source)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts the file's name before what went wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def read_piped(stream: BinaryIO) -> bytes:
    return read_at_most(stream, MOST_PIPED_MB, "piped input")


def _contents(source: Source) -> list[Content]:
    if isinstance(source, bytes):
        return _read(io.BytesIO(source), "-", None)
    try:
        with (path := Path(source)).open("rb") as file:
            return _read(file if file.seekable() else io.BytesIO(read_piped(file)), name_of(source), path)
    except OSError as error:
        raise InputError((error.strerror or str(error)).lower()) from error


def _read(file: BinaryIO, name: str, path: Path | None, most_seconds: Seconds | None = None) -> list[Content]:
    suffix = PurePath(name).suffix.lower()
    opening = file.read(_OPENING)
    file.seek(0)
    if not opening:
        raise InputError("the file is empty")
    is_text = opening.startswith((b"\xff\xfe", b"\xfe\xff")) or not re.search(rb"[\x00-\x08\x0e-\x1a]", opening[:512])
    if is_text and (suffix == ".eml" or _MAIL.match(opening)):
        return _attachments(read_at_most(file, MOST_MAIL_MB, "mail"), name, most_seconds)
    named_as_text = suffix in (*PLAIN_SUFFIXES, *TIMED_SUFFIXES)
    if not (named_as_text and is_text):
        from earmark.readers.audio import MOST_SECONDS, read_audio

        try:
            recording = read_audio(file, suffix, most_seconds=most_seconds or MOST_SECONDS)
            return [Content(name, recording, call=sidecar.call_beside(path) if path else None)]
        except InputError as error:
            if named_as_text:
                raise InputError("it holds control characters, so it is not plain text: save it as UTF-8") from error
            # A broken "call.wav" that holds an error page must not be summarised as a transcript.
            if suffix in audio_suffixes() or not is_text:
                raise
    file.seek(0)
    text = decode_text(read_at_most(file, MOST_TRANSCRIPT_MB, "transcript"))
    if sidecar.is_sidecar(text):
        return [_described_by(text, name, path)]
    return [Content(name, written=written, part=written.part) for written in read_transcript(text, suffix)]


def _described_by(note: str, name: str, path: Path | None) -> Content:
    from earmark.readers.audio import read_audio

    call = sidecar.call_in(sidecar.sidecar_fields(note))
    what = f"Asterisk's note about a message from {call.caller_id or 'no caller ID'}"
    if not (path and sidecar.SIDECAR_NAME.fullmatch(path.name)):
        raise InputError(f"this is {what}, not the message: give its audio file")
    if not (sounds := sidecar.audio_beside(path)):
        raise InputError(f"this is {what}, and its audio ({path.stem}.wav or the like) is missing")
    with naming(sounds[0].name), sounds[0].open("rb") as file:
        return Content(name, read_audio(file, sounds[0].suffix), call=call, audio=str(sounds[0]))


def _attachments(data: bytes, name: str, most_seconds: Seconds | None) -> list[Content]:
    from earmark.readers.audio import MOST_SECONDS, read_audio
    from earmark.readers.mail import attached_messages, call_in, parse_mail

    mail = parse_mail(data)
    if not (attached := attached_messages(mail)):
        raise InputError("the mail has no audio attached")
    contents, seconds_left = [], most_seconds or MOST_SECONDS
    for file_name, sound in attached:
        with naming(repr(file_name)):
            recording = read_audio(io.BytesIO(sound), PurePath(file_name).suffix, most_seconds=seconds_left)
        seconds_left -= recording.duration
        part = Part(file_name, None) if len(attached) > 1 else None
        contents.append(Content(name, recording, call=call_in(mail), part=part))
    return contents
