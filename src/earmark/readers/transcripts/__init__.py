"""Transcripts from any recogniser, known by content or else by name."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

from earmark.errors import InputError
from earmark.readers.transcripts.ctm import is_ctm, read_ctm
from earmark.readers.transcripts.cues import Cue, Written
from earmark.readers.transcripts.json_words import is_json, read_json_words
from earmark.readers.transcripts.subtitles import is_subtitles, read_subtitles
from earmark.readers.transcripts.textgrid import is_textgrid, read_textgrid
from earmark.records import Seconds

Reader = Callable[[str], list[Written]]

MOST_CHARACTERS = 1_000_000
MOST_ENTRIES = 300_000
PLAIN_SUFFIXES = (".txt", ".text")
TIMED_SUFFIXES: dict[str, Reader] = {
    ".json": read_json_words,
    ".jsonl": read_json_words,
    ".ctm": read_ctm,
    ".textgrid": read_textgrid,
    ".srt": read_subtitles,
    ".vtt": read_subtitles,
}
_BY_CONTENT = (
    (is_json, read_json_words),
    (is_textgrid, read_textgrid),
    (is_subtitles, read_subtitles),
    (is_ctm, read_ctm),
)
# Counted before parsing, so that a refusal is quick.
_ENTRIES: dict[Reader | None, tuple[str, str]] = {
    read_json_words: ("{", "objects"),
    read_ctm: ("\n", "lines"),
    read_subtitles: ("\n", "lines"),
}
_OPENING = 4000
_LONGEST_USUAL_WORD: Seconds = 20


def read_transcript(text: str, suffix: str = "") -> list[Written]:
    """The file's messages, each with its `part` if there are several."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    reader = next((read for fits, read in _BY_CONTENT if fits(text[:_OPENING])), TIMED_SUFFIXES.get(suffix))
    if not reader and suffix not in (*PLAIN_SUFFIXES, ""):
        raise InputError("neither audio nor a timed transcript: if it is plain text, name it .txt")
    if reader in _ENTRIES and text.count(_ENTRIES[reader][0]) > MOST_ENTRIES:
        raise InputError(f"it holds more than the limit of {MOST_ENTRIES:,} {_ENTRIES[reader][1]}")
    messages = reader(text) if reader else [Written([Cue(text)])]
    for message in messages:
        _check(message)
    if not (messages and text.strip()):
        raise InputError("the transcript holds no words")
    return messages if len(messages) > 1 else [replace(messages[0], part=None)]


def _check(message: Written) -> None:
    if len(text := message.text) > MOST_CHARACTERS:
        raise InputError(f"the transcript is longer than the limit of {MOST_CHARACTERS:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError as error:  # JSON can escape half of a character
        raise InputError("the transcript holds a broken character") from error
    lengths = [(cue.span.end - cue.span.start) / len(cue.text.split() or " ") for cue in message.cues if cue.span]
    if len(lengths) > 2 and median(lengths) > _LONGEST_USUAL_WORD:
        raise InputError(f"its words would last {median(lengths):.0f} s each: times must be in seconds")
