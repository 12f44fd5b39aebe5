"""A recording with its long silences taken out, so that windows hold only speech."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import ceil

import numpy as np

from earmark.records import Floats, Recording, Seconds, TimeSpan
from earmark.speech.frames import LEVEL_HOP, LEVEL_PERIOD, decibels, power, whole_frames

WINDOW: Seconds = 30.0
_MARGIN: Seconds = 0.4
_WORTH_REMOVING: Seconds = 0.8  # a shorter gap saves little, and may hold a faint word
_CUT_REACH: Seconds = 3.0
_PAUSE_FRAMES = 30


class SpeechTrack:
    """Times here count from the start of the shortened sound, unless a method says otherwise."""

    def __init__(self, recording: Recording, speech: Sequence[TimeSpan]) -> None:
        self.recording = recording
        self._parts: list[TimeSpan] = []
        for span in speech:
            start, end = max(0.0, span.start - _MARGIN), min(recording.duration, span.end + _MARGIN)
            if self._parts and start <= self._parts[-1].end + _WORTH_REMOVING:
                start = self._parts.pop().start
            self._parts.append(TimeSpan(start, end))
        *self._offsets, self.duration = accumulate((part.end - part.start for part in self._parts), initial=0.0)
        starts = [part.start for part in self._parts]
        self.speech = []
        for span in speech:
            n = bisect_right(starts, span.start) - 1
            self.speech.append(TimeSpan(*(time - starts[n] + self._offsets[n] for time in span)))

    def samples(self, span: TimeSpan) -> Floats:
        pieces = []
        for n in range(self._part_at(span.start), self._part_at(span.end) + 1):
            part, shift = self._parts[n], self._parts[n].start - self._offsets[n]
            pieces.append(self.recording.crop(max(part.start, span.start + shift), min(part.end, span.end + shift)))
        return np.concatenate(pieces)

    def in_recording(self, span: TimeSpan) -> TimeSpan:
        """`span` in the recording's own time. It never straddles a silence that was taken out."""
        n = self._part_at((span.start + span.end) / 2)
        part, shift = self._parts[n], self._parts[n].start - self._offsets[n]
        return TimeSpan(round(max(part.start, span.start + shift), 3), round(min(part.end, span.end + shift), 3))

    def window_from(self, start: Seconds) -> TimeSpan:
        """An even share of what is left, ending in the best pause near there.

        Even windows cost less than full ones, and leave no last one so short that it is heard without context.
        """
        left = self.duration - start
        if left <= WINDOW:
            return TimeSpan(start, self.duration)
        even = start + left / ceil(left / (WINDOW - _CUT_REACH))
        return TimeSpan(start, self.quietest(TimeSpan(even - _CUT_REACH, even + _CUT_REACH)))

    def windows(self) -> list[TimeSpan]:
        spans = [self.window_from(0)]
        while spans[-1].end < self.duration:
            spans.append(self.window_from(spans[-1].end))
        return spans

    def quietest(self, span: TimeSpan, frames: int = _PAUSE_FRAMES) -> Seconds:
        levels = decibels(power(whole_frames(self.samples(span), LEVEL_HOP)))
        if len(levels) <= frames:
            return (span.start + span.end) / 2
        return span.start + (int(np.convolve(levels, np.ones(frames), "valid").argmin()) + frames / 2) * LEVEL_PERIOD

    def _part_at(self, time: Seconds) -> int:
        return max(0, bisect_right(self._offsets, time) - 1)
