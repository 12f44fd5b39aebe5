"""Transcribes a speech track a few windows at a time, and mends what Whisper loops over, skips or makes up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from earmark.models.whisper import WhisperModel
from earmark.progress import progress
from earmark.records import Floats, Seconds, TimeSpan
from earmark.speech.activity import may_be_a_noise
from earmark.speech.frames import LEVEL_PERIOD, runs, sounding
from earmark.speech.recognizer import Piece
from earmark.speech.track import WINDOW, SpeechTrack
from earmark.speech.whisper.alignment import Alignment, align, longest_saying
from earmark.speech.whisper.decoding import Decoding, Windows
from earmark.speech.whisper.seams import seam_in_number

_SHORTEST_MISSED: Seconds = 0.6
_MOST_RETRIES = 2
_CREDIBLE = -0.7  # mean log-probability of a token
# Each window in a batch takes about 35 MB, which a long recording needs for its own samples.
_WINDOWS_TOGETHER, _WINDOWS_TOGETHER_IF_LONG = 4, 2
_LONG: Seconds = 30 * 60


class Transcriber:
    def __init__(self, model: WhisperModel, track: SpeechTrack) -> None:
        self.model, self._track = model, track
        spans = track.windows()
        most = _WINDOWS_TOGETHER if track.recording.duration < _LONG else _WINDOWS_TOGETHER_IF_LONG
        size = ceil(len(spans) / ceil(len(spans) / most))
        self._batches = [spans[first : first + size] for first in range(0, len(spans), size)]
        self._begun: Windows | None = None

    def language_chances(self) -> dict[str, float]:
        self._begun = self._windows(self._batches[0])
        return self._begun.language_chances()

    def transcribe(self, language: str) -> list[Piece]:
        track = self._track
        pieces: list[Piece] = []
        with progress("Listening", track.duration, show=track.duration > WINDOW) as done:
            for spans in self._batches:
                for span, heard in zip(spans, self._hear(spans, language), strict=True):
                    seam = seam_in_number(track, pieces, heard, span.start)
                    if seam and (whole := self._hear([seam.span], language)[0]):
                        pieces[seam.first :], heard = whole, heard[seam.stop :]
                    pieces += heard
                done(spans[-1].end)
        return [replace(piece, span=piece.span and track.in_recording(piece.span)) for piece in pieces]

    def _windows(self, spans: Sequence[TimeSpan]) -> Windows:
        begun, self._begun = self._begun, None
        return begun or Windows(self.model, *map(self._track.samples, spans))

    def _hear(self, spans: Sequence[TimeSpan], language: str, retries: int = 0) -> list[list[Piece]]:
        decodings = self._windows(spans).decode(language)
        return [self._mended(*heard, language, retries) for heard in zip(spans, decodings, strict=True)]

    def _mended(self, span: TimeSpan, decoding: Decoding, language: str, retries: int) -> list[Piece]:
        if (retries and decoding.mean_log_probability < _CREDIBLE) or self._is_made_up(decoding):
            return []
        alignment = align(self.model, decoding.samples, decoding.steps)
        pieces = [replace(piece, span=piece.span and piece.span.shifted(span.start)) for piece in alignment.pieces]
        for gap in self._missed(span, decoding.samples, alignment) if retries < _MOST_RETRIES else ():
            pieces = _inserted(pieces, self._hear([gap], language, retries + 1)[0], gap)
        return pieces

    def _is_made_up(self, decoding: Decoding) -> bool:
        """Whisper's own test for silence, made stricter where there was hardly a voice to hear."""
        if may_be_a_noise(self._track.speech):
            return decoding.no_speech_chance > 0.5 or decoding.mean_log_probability < -1
        return decoding.no_speech_chance > 0.6 and decoding.mean_log_probability < -1

    def _missed(self, span: TimeSpan, samples: Floats, alignment: Alignment) -> Iterator[TimeSpan]:
        """Stretches of speech that no token looked at: what an early stop, a loop or a skip leaves out."""
        audible = sounding(samples)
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
