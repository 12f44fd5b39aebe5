"""The summary as sound: the kept words, cut from the recording."""

from collections.abc import Sequence

import numpy as np

from earmark.language.punctuation import Break, written_breaks
from earmark.records import SAMPLE_RATE, Floats, Recording, Seconds, TimeSpan, Word, sample_at
from earmark.speech.frames import decibels, power, runs, whole_frames
from earmark.writers.sound import WAV, encode

_HOP = 80
_OUTWARD, _INWARD = 0.04, 0.07  # seconds that a cut may move
_INTO_PAUSE: Seconds = 0.1
_DB_A_SECOND = 60  # how much quieter a point must be to be worth moving to
_FADE = sample_at(0.012)
_PAUSES = {Break.NONE: 0.06, Break.CLAUSE: 0.2, Break.SENTENCE: 0.35, Break.QUESTION: 0.35}
_LONGEST_PAUSE: Seconds = 0.6
_LEAD: Seconds = 0.15


def clip_wav(words: Sequence[Word], recording: Recording) -> bytes:
    return encode(splice(words, recording), WAV)


def splice(words: Sequence[Word], recording: Recording) -> Floats:
    timed = [word for word in words if word.span]
    spans, breaks = [word.span for word in timed if word.span], written_breaks(timed)
    parts, previous_stop = [np.zeros(sample_at(_LEAD), np.float32)], None
    for start, stop in _stretches(timed, spans):
        if previous_stop is not None:
            pause = _PAUSES[max(breaks[previous_stop - 1 : start]) if start > previous_stop else Break.SENTENCE]
            parts.append(np.zeros(sample_at(pause), np.float32))
        room_before = spans[start].start - (spans[start - 1].end if start else 0)
        room_after = (spans[stop].start if stop < len(spans) else recording.duration) - spans[stop - 1].end
        inward = min(_INWARD, (spans[stop - 1].end - spans[start].start) / 4)
        begin = _quiet_point(recording, spans[start].start, -1, room_before, inward)
        parts.append(_faded(recording.crop(begin, _quiet_point(recording, spans[stop - 1].end, 1, room_after, inward))))
        previous_stop = stop
    return np.concatenate([*parts, parts[0]])


def _stretches(words: Sequence[Word], spans: Sequence[TimeSpan]) -> list[tuple[int, int]]:
    """Runs of kept words, parted again where the speaker fell silent for long."""
    stretches: list[tuple[int, int]] = []
    for start, stop in runs(np.array([bool(word.kept) for word in words], bool)):
        edges = [n for n in range(start + 1, stop) if spans[n].start - spans[n - 1].end > _LONGEST_PAUSE]
        stretches += zip([start, *edges], [*edges, stop], strict=True)
    return stretches


def _quiet_point(recording: Recording, edge: Seconds, outward: int, room: Seconds, inward: Seconds) -> Seconds:
    """Where to cut near a word's `edge`. `room` is the pause between it and its neighbour."""
    aim = edge + outward * min(room / 2, _INTO_PAUSE)
    first, last = sorted((aim + outward * _OUTWARD, aim - outward * inward))
    levels = decibels(power(whole_frames(recording.crop(first, last), _HOP)))
    if len(levels) < 3:
        return aim
    times = max(0, first) + (np.arange(1, len(levels) - 1) + 0.5) * _HOP / SAMPLE_RATE
    # Three frames span a pitch period, whose own troughs are no quiet.
    return float(times[(np.convolve(levels, np.ones(3) / 3, "valid") + _DB_A_SECOND * np.abs(times - aim)).argmin()])


def _faded(samples: Floats) -> Floats:
    """Each end fades across into the pause beside it."""
    places = np.arange(len(samples))
    ramp = np.minimum(np.minimum(places, places[::-1]) / _FADE, 1)
    faded: Floats = (samples * np.sin(ramp * np.pi / 2) ** 2).astype(np.float32)
    return faded
