"""From a recogniser's pieces to timed words."""

import re
from dataclasses import replace

from earmark.language.script import HAN, in_script
from earmark.language.words import placed_words
from earmark.records import TimeSpan, Word
from earmark.speech.recognizer import Hearing, Piece

_CHINESE_MARKS = {",": "，", "?": "？", "!": "！", ":": "：", ";": "；"}


def heard_words(hearing: Hearing, script: str) -> tuple[Word, ...]:
    """A word is as sure as its least sure piece."""
    text = "".join(piece.text for piece in hearing.pieces)
    if hearing.language == "zh":  # Whisper mixes the two scripts, and the two widths of punctuation
        text = in_script(in_script(text, "simplified"), script)
        text = re.sub(f"(?<=[{HAN}])[,?!:;]|[,?!:;](?=[{HAN}])", lambda mark: _CHINESE_MARKS[mark[0]], text)
    characters = [part for piece in hearing.pieces for part in _by_character(piece)]
    words: list[Word] = []
    for word, where in placed_words(text):
        own = characters[where.start : where.stop]
        # A sign that stands alone, such as "&", has no time of its own.
        spans = [part.span for part in own if part.span] or [
            TimeSpan(*[words[-1].span.end if words and words[-1].span else 0.0] * 2)
        ]
        confidence = min(part.probability for part in [part for part in own if part.span] or own)
        span = TimeSpan(round(spans[0].start, 3), round(spans[-1].end, 3))
        words.append(replace(word, span=span, confidence=round(confidence, 4)))
    return tuple(words)


def _by_character(piece: Piece) -> list[Piece]:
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
