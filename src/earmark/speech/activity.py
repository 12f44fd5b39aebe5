"""Finds where someone speaks."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from earmark.models.lanes import side_by_side
from earmark.models.trackers import VOICE_HOP, voice_probabilities
from earmark.records import SAMPLE_RATE, Floats, Recording, TimeSpan
from earmark.speech.frames import power, running_max, runs, whole_frames

_PERIOD = VOICE_HOP / SAMPLE_RATE
_SURE, _POSSIBLE = 0.5, 0.25
_FEWEST_SURE_FRAMES = 3
_ONSET_FRAMES = 16  # any sound that starts abruptly passes for speech at first
_TARGET_RMS, _MOST_GAIN = 0.15, 50.0
_GAIN_REACH = round(0.5 / _PERIOD)


def find_speech(recording: Recording) -> list[TimeSpan]:
    frames = whole_frames(recording.samples, VOICE_HOP)
    if not len(frames):
        return []
    # Levelling finds a name mumbled before a loud message, but it raises line noise too, and can hide words in that.
    loudness = np.sqrt(running_max(power(frames), _GAIN_REACH))
    gains = (_TARGET_RMS / np.maximum(loudness, _TARGET_RMS / _MOST_GAIN)).astype(np.float32)
    # Silero gains nothing from a second core, so each hearing gets one.
    chances = np.maximum(*side_by_side(partial(voice_probabilities, frames), [gains, np.full_like(gains, gains.min())]))
    return [
        TimeSpan(start * _PERIOD, stop * _PERIOD)
        for start, stop in runs(chances > _POSSIBLE)
        if (chances[start:stop] > _SURE).sum() >= _FEWEST_SURE_FRAMES
        and not _is_tone(frames[start : max(stop, start + _ONSET_FRAMES)])
    ]


def may_be_a_noise(speech: Sequence[TimeSpan]) -> bool:
    """A cough or a dropped receiver can pass for one short word."""
    return sum(end - start for start, end in speech) < 0.5


def _is_tone(frames: Floats) -> bool:
    """Line tones hold all their power at one or two frequencies, and a hum never changes. No voice does either."""
    spectrum = np.square(_spectra(frames)).sum(axis=0)
    total = spectrum.sum()
    for _ in range(2):
        peak = int(spectrum.argmax())
        spectrum[max(0, peak - 2) : peak + 3] = 0
    if spectrum.sum() < 0.005 * total:
        return True
    # Frames four times as long tell the harmonics of mains hum apart.
    fine = _spectra(whole_frames(frames.reshape(-1), 4 * VOICE_HOP))
    return len(fine) > 2 and bool(np.square(fine - np.median(fine, axis=0)).sum() < 0.01 * np.square(fine).sum())


def _spectra(frames: Floats) -> Floats:
    magnitudes: Floats = np.abs(np.fft.rfft(frames * np.hanning(frames.shape[1]).astype(np.float32)))
    return magnitudes
