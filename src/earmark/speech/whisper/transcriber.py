"""Transcribes a speech track window by window, and mends what Whisper loops over, skips or makes up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from earmark.language import mentions_number
from earmark.models.whisper import WhisperModel
from earmark.progress import progress
from earmark.records import Seconds, TimeSpan
from earmark.speech.activity import may_be_a_noise
from earmark.speech.frames import LEVEL_PERIOD, runs, sounding
from earmark.speech.recognizer import Piece
from earmark.speech.track import WINDOW, SpeechTrack
from earmark.speech.whisper.alignment import Alignment, align, longest_saying
from earmark.speech.whisper.decoding import Decoding, Window

_SHORTEST_MISSED: Seconds = 0.6
_MOST_RETRIES = 2
_CREDIBLE = -0.7  # mean log-probability of a token
_LONGEST_NUMBER: Seconds = 12.0


def padding_for(language: str) -> Seconds | None:
    """English loses nothing when only this much silence is encoded after the speech. Mandarin needs the full window."""
    return 8.0 if language == "en" else None


class Transcriber:
    def __init__(self, model: WhisperModel, track: SpeechTrack, language: str) -> None:
        self._model, self._track, self._language = model, track, language

    def transcribe(self, first: Window | None = None) -> list[Piece]:
        """`first` is the first window, if detecting the language has encoded it already."""
        track, pieces, start = self._track, [], 0.0
        with progress("Listening", track.duration, show=track.duration > WINDOW) as done:
            while start < track.duration:
                span = track.window_from(start)
                heard = self._hear(span, first or self._window(span))
                first, start = None, span.end
                if span.end < track.duration:
                    heard, start = self._leave_number_for_next_window(heard, span)
                pieces += heard
                done(start)
        return [replace(piece, span=piece.span and track.in_recording(piece.span)) for piece in pieces]

    def _window(self, span: TimeSpan) -> Window:
        return Window(self._model, self._track.samples(span), padding_for(self._language))

    def _hear(self, span: TimeSpan, window: Window, retries: int = 0) -> list[Piece]:
        decoding = window.decode(self._language)
        alignment = align(window, decoding.steps)
        if not window.is_full and not _is_sound(decoding, alignment):
            return self._hear(span, Window(self._model, window.samples), retries)
        if (retries and decoding.mean_log_probability < _CREDIBLE) or self._is_made_up(window, decoding):
            return []
        pieces = [replace(piece, span=piece.span and piece.span.shifted(span.start)) for piece in alignment.pieces]
        for gap in self._missed(span, window, alignment) if retries < _MOST_RETRIES else ():
            found = self._hear(gap, self._window(gap), retries + 1)
            pieces = _inserted(pieces, found, gap)
        return pieces

    def _is_made_up(self, window: Window, decoding: Decoding) -> bool:
        """Whisper's own test for silence, made stricter where there was hardly a voice to hear."""
        if may_be_a_noise(self._track.speech):
            return window.no_speech_chance > 0.5 or decoding.mean_log_probability < -1
        return window.no_speech_chance > 0.6 and decoding.mean_log_probability < -1

    def _missed(self, span: TimeSpan, window: Window, alignment: Alignment) -> Iterator[TimeSpan]:
        """Stretches of speech that no token looked at: what an early stop, a loop or a skip leaves out."""
        audible = sounding(window.samples)
        times = np.arange(len(audible)) * LEVEL_PERIOD
        unheard = np.zeros_like(audible)
        for start, end in self._track.speech:
            if start < span.end and end > span.start:
                unheard |= audible & (times >= start - span.start) & (times < end - span.start)
        timed = [(piece.text, piece.span) for piece in alignment.pieces if piece.span]
        if not timed:
            return
        uncovered = np.ones_like(audible)
        for (text, _), peak in zip(timed, alignment.peaks, strict=True):
            uncovered &= np.abs(times - peak) > longest_saying(text) - 0.2
        for first, stop in runs(uncovered):
            if unheard[first:stop].sum() * LEVEL_PERIOD >= _SHORTEST_MISSED:
                start, end = span.start + first * LEVEL_PERIOD, span.start + stop * LEVEL_PERIOD
                yield TimeSpan(
                    self._track.quietest(TimeSpan(start - 0.45, start + 0.1), 6) if first else span.start,
                    self._track.quietest(TimeSpan(end - 0.1, end + 0.45), 6) if stop < len(audible) else span.end,
                )

    def _leave_number_for_next_window(self, pieces: list[Piece], span: TimeSpan) -> tuple[list[Piece], Seconds]:
        """People pause inside a number, so a window often ends in one. The next then hears it whole."""
        first, begins = None, span.end
        for n, piece in reversed(list(enumerate(pieces))):
            if piece.span and mentions_number(piece.text):
                first, begins = n, piece.span.start
            elif piece.span:
                if first is None or span.end - begins > _LONGEST_NUMBER:
                    break
                return pieces[:first], self._track.quietest(TimeSpan(piece.span.end - 0.05, begins + 0.05), 4)
        return pieces, span.end


def _is_sound(decoding: Decoding, alignment: Alignment) -> bool:
    """Without its full padding Whisper may start over, and the repeat's tokens then look away from their place."""
    strays = np.array(alignment.support) < 0.25
    return decoding.finished and decoding.mean_log_probability > _CREDIBLE and all(b - a < 2 for a, b in runs(strays))


def _inserted(pieces: list[Piece], found: list[Piece], gap: TimeSpan) -> list[Piece]:
    """`found` in its place, less a word at either edge that both hearings caught."""
    middle = (gap.start + gap.end) / 2
    at = next((n for n, piece in enumerate(pieces) if piece.span and piece.span.start > middle), len(pieces))
    before, after = pieces[:at], pieces[at:]

    def said(part: list[Piece]) -> list[tuple[int, str]]:
        return [(n, piece.text.strip().casefold()) for n, piece in enumerate(part) if piece.span]

    if said(found) and said(before) and said(found)[0][1] == said(before)[-1][1]:
        found = found[said(found)[0][0] + 1 :]
    if said(found) and said(after) and said(found)[-1][1] == said(after)[0][1]:
        found = found[: said(found)[-1][0]]
    if not said(found):
        return pieces
    before = [replace(p, span=p.span and TimeSpan(*(min(time, gap.start) for time in p.span))) for p in before]
    after = [replace(p, span=p.span and TimeSpan(*(max(time, gap.end) for time in p.span))) for p in after]
    return before + found + after
