"""From a recogniser's pieces to timed words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from earmark.language.script import HAN, has_han, in_script
from earmark.language.words import placed_words
from earmark.records import Seconds, TimeSpan, Word
from earmark.speech.recognizer import Hearing, Piece

_COMMA_PAUSE: Seconds = 0.45
_CHINESE_MARKS = {",": "，", "?": "？", "!": "！", ":": "：", ";": "；"}


def heard_words(hearing: Hearing, script: str) -> tuple[Word, ...]:
    """A word is as sure as its least sure piece."""
    pieces = list(_with_commas_at_pauses(hearing.pieces)) if hearing.language == "zh" else hearing.pieces
    text = "".join(piece.text for piece in pieces)
    if hearing.language == "zh":  # Whisper mixes the two scripts, and the two widths of punctuation
        text = in_script(in_script(text, "simplified"), script)
        text = re.sub(f"(?<=[{HAN}])[,?!:;]|[,?!:;](?=[{HAN}])", lambda mark: _CHINESE_MARKS[mark[0]], text)
    characters = [part for piece in pieces for part in by_character(piece)]
    words, span = [], TimeSpan(0, 0)
    for word, where in placed_words(text):
        own = characters[where.start : where.stop]
        # A sign that stands alone, such as "&", has no time of its own.
        spans = [part.span for part in own if part.span] or [TimeSpan(span.end, span.end)]
        confidence = min(part.probability for part in [part for part in own if part.span] or own)
        span = TimeSpan(round(spans[0].start, 3), round(spans[-1].end, 3))
        words.append(replace(word, span=span, confidence=round(confidence, 4)))
    return tuple(words)


def _with_commas_at_pauses(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Whisper often leaves Chinese with no punctuation at all."""
    yield from pieces[:1]
    for earlier, later in pairwise(pieces):
        paused = earlier.span and later.span and later.span.start - earlier.span.end >= _COMMA_PAUSE
        if paused and has_han(earlier.text[-1] + later.text[0]) and later.text[0].isalnum():
            yield Piece("，", None, 1)
        yield later


def by_character(piece: Piece) -> list[Piece]:
    """A piece can hold the end of one Chinese word and the start of the next, so its letters share its time."""
    letters = sum(map(str.isalnum, piece.text))
    parts, seen = [], 0
    for character in piece.text:
        span = None
        if piece.span and character.isalnum():
            step = (piece.span.end - piece.span.start) / letters
            span = TimeSpan(seen * step, (seen + 1) * step).shifted(piece.span.start)
            seen += 1
        parts.append(Piece(character, span, piece.probability))
    return parts
