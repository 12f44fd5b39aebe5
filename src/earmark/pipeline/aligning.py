"""Times a known text by its recording."""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from statistics import fmean

from earmark.errors import InputError
from earmark.language.words import key, split_words
from earmark.records import Recording, Seconds, TimeSpan, Transcript, Word
from earmark.speech.activity import find_speech
from earmark.speech.recognizer import Recognizer
from earmark.speech.words import by_character

_UNLIKELY_TEXT, _FEW_WORDS_IN_COMMON = -3.0, 0.3
_OVERRUN: Seconds = 1.0


def letter_times(text: str, language: str, recording: Recording, recognizer: Recognizer) -> list[TimeSpan]:
    """When each letter or digit of `text` is said."""
    from rapidfuzz.distance import Indel

    if not (speech := find_speech(recording)):
        raise InputError("the text does not match its audio, which holds no speech")
    # Whisper finds text in capitals unlikely, whatever is said.
    plain = text.lower() if text.isupper() and len(text.lower()) == len(text) else text
    pieces = recognizer.align(recording, speech, language, plain).pieces
    times = [part.span for piece in pieces for part in by_character(piece) if part.span]
    is_whole = len(times) >= sum(map(str.isalnum, text))
    if is_whole and pieces and fmean(log(piece.probability + 1e-12) for piece in pieces) >= _UNLIKELY_TEXT:
        return times
    heard = "".join(piece.text for piece in recognizer.recognize(recording, speech, language).pieces).strip()
    ours, theirs = ([key(word.text) for word in split_words(each)] for each in (text, heard))
    if not is_whole or Indel.normalized_similarity(ours, theirs) < _FEW_WORDS_IN_COMMON:
        raise InputError(f"the text does not match its audio, which says: {heard[:60]}")
    return times


def check_within(words: Sequence[Word], recording: Recording, name: str) -> None:
    if (end := max((word.end or 0 for word in words), default=0)) > recording.duration + _OVERRUN:
        raise InputError(f"the words run to {end:.1f} s, but {name} ends at {recording.duration:.1f} s")


def with_times(transcript: Transcript, recording: Recording, recognizer: Recognizer) -> Transcript:
    """The file's own times stand. Only the words that lack them are timed here."""
    words = transcript.words
    check_within(words, recording, "the audio")
    if all(word.span for word in words) or not transcript.language:
        return transcript
    times = letter_times(transcript.text, transcript.language, recording, recognizer)
    next_starts = [recording.duration]  # of the next word that the file timed
    for word in reversed(words):
        next_starts.append(word.span.start if word.span else next_starts[-1])
    timed: list[Word] = []
    at, earliest = 0, 0.0
    for word, latest in zip(words, next_starts[:0:-1], strict=True):
        own = times[at : at + sum(map(str.isalnum, word.text))]
        at += sum(map(str.isalnum, word.text + word.after))
        found = (own[0].start, own[-1].end) if own else (earliest, earliest)  # a sign such as "&" has no letter
        span = word.span or TimeSpan(*(round(max(earliest, min(time, latest)), 3) for time in found))
        timed.append(replace(word, span=span))
        earliest = span.end
    return replace(transcript, words=tuple(timed))
