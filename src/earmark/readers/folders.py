"""Finds the messages in a folder, each once."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.errors import InputError
from earmark.readers import sidecar
from earmark.readers.inputs import audio_suffixes, count_recordings, read_contents
from earmark.readers.transcripts import PLAIN_SUFFIXES, TIMED_SUFFIXES
from earmark.readers.transcripts.json_words import may_hold_words

# What stands beside the INBOX of an Asterisk mailbox: greetings, and a recording still being made.
_NOT_MESSAGES = ("greet", "busy", "unavail", "temp", "tmp")
_BEING_FORWARDED = re.compile(r"msg\d{4}-bak.*")
_OPENING = 1 << 16


def inputs_in(folder: Path) -> Iterator[tuple[Path, Path | None]]:
    """Each input at any depth, by name. A timed transcript comes with the recording of its name, if there is one."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        skipped = _NOT_MESSAGES if "INBOX" in folders else ()
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in skipped)
        paths = (Path(parent, name) for name in sorted(names))
        yield from _paired(_in_one_format([path for path in paths if path.stem not in skipped and _is_input(path)]))


def _is_input(path: Path) -> bool:
    suffix = path.suffix.lower()
    if path.name.startswith(".") or path.name.endswith(".summary.wav") or _BEING_FORWARDED.fullmatch(path.name):
        return False
    if path.is_fifo() or path.is_socket():
        return False
    if suffix in (".json", ".jsonl"):
        try:
            with path.open("rb") as file:
                return may_hold_words(file.read(_OPENING).replace(b"\0", b"").decode("latin-1"))
        except OSError:
            return True  # reading it will say what is wrong
    return suffix in (*PLAIN_SUFFIXES, *TIMED_SUFFIXES, ".eml", "") or suffix in audio_suffixes()


def _in_one_format(paths: Sequence[Path]) -> list[Path]:
    """Of an Asterisk message, only its best sound."""
    spare = set[Path]()
    for note in {path.with_suffix(".txt") for path in paths}:
        if sidecar.SIDECAR_NAME.fullmatch(note.name) and (sounds := sidecar.audio_beside(note)):
            spare |= {*sounds[1:], *([note] if sidecar.call_beside(sounds[0]) else [])}
    return [path for path in paths if path not in spare]


def _paired(paths: Sequence[Path]) -> list[tuple[Path, Path | None]]:
    """`a.wav` goes with `a.srt`, and with `a.wav.words.json` as whisper-timestamped names it."""
    transcripts = [path for path in paths if path.suffix.lower() in TIMED_SUFFIXES]
    sounds = [path for path in reversed(paths) if transcripts and path.suffix.lower() in audio_suffixes()]
    by_name = {path.stem: path for path in sounds} | {path.name: path for path in sounds}
    pairs = {
        path: sound
        for path in transcripts
        if (sound := by_name.get(path.stem) or by_name.get(path.stem.removesuffix(".words"))) and _stands_for_one(path)
    }
    taken = set(pairs.values())
    return [(path, pairs.get(path)) for path in paths if path not in taken]


def _stands_for_one(transcript: Path) -> bool:
    """A transcript that is broken or empty, or covers several recordings, must not hide the recording beside it."""
    try:
        contents = read_contents(transcript)
    except InputError:
        return False
    has_words = any(content.written and content.written.cues for content in contents)
    return has_words and count_recordings(contents) == 1
