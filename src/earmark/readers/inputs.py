"""Tells recordings from transcripts, and finds them in folders."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from earmark.errors import InputError
from earmark.readers.text import decode_text
from earmark.records import Recording

MOST_TEXT_BYTES = 1_000_000
_TEXT_SUFFIXES = (".txt", ".text")
_ASTERISK_SIDECAR = re.compile(rb"(?:;.*\n)*\[message\]\r?\n")


def audio_suffixes() -> frozenset[str]:
    """In lower case, each with its dot."""
    from earmark.readers.audio import HEADERLESS, WITH_HEADER

    return frozenset((*WITH_HEADER, *HEADERLESS))


def read_input(source: Path | bytes) -> Recording | str:
    """A recording, or the text of a transcript."""
    if isinstance(source, bytes):
        return _read(io.BytesIO(source), "")
    try:
        with source.open("rb") as file:
            return _read(file if file.seekable() else io.BytesIO(file.read()), source.suffix.lower())
    except OSError as error:
        raise InputError((error.strerror or str(error)).lower()) from error


def _read(file: BinaryIO, suffix: str) -> Recording | str:
    opening = file.read(512)
    file.seek(0)
    if not opening:
        raise InputError("the file is empty")
    if _ASTERISK_SIDECAR.match(opening):
        raise InputError("this is Asterisk's note about a message, not the message: give its audio file")
    is_text = opening.startswith((b"\xff\xfe", b"\xfe\xff")) or not re.search(rb"[\x00-\x08\x0e-\x1a]", opening)
    if not (suffix in _TEXT_SUFFIXES and is_text):
        from earmark.readers.audio import read_audio

        try:
            return read_audio(file, suffix)
        except InputError as error:
            if suffix in _TEXT_SUFFIXES:
                raise InputError("it holds control characters, so it is not plain text: save it as UTF-8") from error
            # A broken "call.wav" that holds an error page must not be summarised as a transcript.
            if suffix or not is_text:
                raise
    file.seek(0)
    if len(data := file.read(MOST_TEXT_BYTES + 1)) > MOST_TEXT_BYTES:
        raise InputError(f"the transcript is larger than the limit of {MOST_TEXT_BYTES // 1_000_000} MB")
    return decode_text(data)


def files_in(folder: Path) -> Iterator[Path]:
    """The recordings and transcripts at any depth, by name. Hidden files and our own clips are left out."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if (
                path.suffix.lower() in (*audio_suffixes(), *_TEXT_SUFFIXES, "")
                and not _is_sidecar(path)
                and not path.name.endswith(".summary.wav")
            ):
                yield path


def _is_sidecar(path: Path) -> bool:
    if not re.fullmatch(r"msg\d{4}\.txt", path.name):
        return False
    return any(path.with_suffix(suffix).exists() for suffix in (*audio_suffixes(), ".WAV"))
