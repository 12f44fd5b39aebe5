"""A transcript as plain text, CTM, SRT or WebVTT."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from earmark.errors import InputError
from earmark.language.punctuation import Break, written_breaks
from earmark.language.script import has_han
from earmark.records import Seconds, TimeSpan, Transcription, Word, join_words

_CUE_COLUMNS = 42
_CUE_PAUSE: Seconds = 0.7


def write_transcript(result: Transcription, form: str) -> str:
    if form == "txt":
        return f"{result.transcript}\n" if result.transcript else ""
    # Subtitles need no more than the time of each phrase.
    timed = [(word, span) for word in result.words if (span := word.span or (form != "ctm" and word.cue))]
    if len(timed) < len(result.words):
        raise InputError(f"{form} needs a time for every word, and this transcript lacks some: give its audio too")
    return _ctm(result, timed) if form == "ctm" else _subtitles(timed, form)


def _ctm(result: Transcription, timed: Sequence[tuple[Word, TimeSpan]]) -> str:
    recording, channel = result.part or (None, None)
    names = (re.sub(r"[\s;]", "_", name) for name in (recording or PurePath(result.source).stem, channel or "1"))
    opening = " ".join(names)
    return "".join(
        f"{opening} {start:.2f} {end - start:.2f} "
        + word.text.replace(";", "\\;")
        + ("\n" if word.confidence is None else f" {word.confidence:.3f}\n")
        for word, (start, end) in timed
    )


def _subtitles(timed: Sequence[tuple[Word, TimeSpan]], form: str) -> str:
    from pysubs2 import SSAEvent, SSAFile, make_time

    subtitles = SSAFile()
    for cue in cues(timed):
        text = join_words(word for word, _ in cue)
        start, end = make_time(s=cue[0][1].start), make_time(s=cue[-1][1].end)
        subtitles.append(
            SSAEvent(start, max(end, start + 1), html.escape(text, quote=False) if form == "vtt" else text)
        )
    return subtitles.to_string(form)


def cues(timed: Sequence[tuple[Word, TimeSpan]]) -> Iterator[Sequence[tuple[Word, TimeSpan]]]:
    start = columns = 0
    for n, ((word, span), kind) in enumerate(zip(timed, written_breaks([word for word, _ in timed]), strict=True), 1):
        columns += len(word.text + word.after) * (2 if has_han(word.text) else 1)
        if n < len(timed) and timed[n][1] == span:  # words that share their time share a cue
            continue
        full = columns >= (_CUE_COLUMNS if kind else 1.7 * _CUE_COLUMNS)
        if n == len(timed) or kind >= Break.SENTENCE or full or timed[n][1].start - span.end > _CUE_PAUSE:
            yield timed[start:n]
            start, columns = n, 0
