"""Pitch, energy and pauses, measured from the sound."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.models.trackers import pitch_tracker
from earmark.records import CONTOUR_PERIOD, SAMPLE_RATE, Contours, Prosody, Recording, Seconds, TimeSpan, Word
from earmark.speech.frames import LEVEL_PERIOD, runs, sounding

_LOWEST_HZ, _HIGHEST_HZ = 60, 400
_SMOOTHING = 3  # frames either side
_NEAR_BOUNDARY: Seconds = 0.05


def measure_contours(recording: Recording) -> Contours:
    found = pitch_tracker().detect(recording.samples, SAMPLE_RATE, _LOWEST_HZ, _HIGHEST_HZ)
    voiced = found.confidence >= 0.5
    pitch = np.where(voiced, found.pitch_hz, np.nan).astype(np.float32)
    neighbours = sliding_window_view(np.pad(pitch, _SMOOTHING, constant_values=np.nan), 2 * _SMOOTHING + 1)
    pitch[voiced] = np.nanmedian(neighbours[voiced], axis=1)
    return Contours(pitch, found.loudness_db.astype(np.float32))


def with_prosody(words: Sequence[Word], recording: Recording, curves: Contours) -> tuple[Word, ...]:
    # A recogniser's words abut, so a pause is whatever silence touches the boundary.
    silent = ~sounding(recording.samples)
    silence = np.zeros(len(silent) + 1)
    for start, stop in runs(silent):
        silence[start:stop] = (stop - start) * LEVEL_PERIOD

    def pause_at(time: Seconds) -> Seconds:
        first, last = (max(0, round((time + side * _NEAR_BOUNDARY) / LEVEL_PERIOD)) for side in (-1, 1))
        return round(float(silence[first : last + 1].max(initial=0)), 2)

    def measure(span: TimeSpan) -> Prosody:
        pitch = curves.pitch_hz[curves.frames(span, _SMOOTHING)]
        times = np.flatnonzero(~np.isnan(pitch)) * CONTOUR_PERIOD
        pitch = pitch[~np.isnan(pitch)]
        return Prosody(
            energy_db=round(float(20 * np.log10(np.mean(10 ** (curves.energy_db[curves.frames(span)] / 20)))), 1),
            pitch_hz=round(float(pitch.mean()), 1) if len(pitch) else None,
            pitch_range_hz=round(float(np.ptp(pitch)), 1) if len(pitch) else None,
            pitch_slope_hz_per_s=round(float(np.polyfit(times, pitch, 1)[0]), 1) if len(pitch) > 2 else None,
            pause_before=pause_at(span.start),
            pause_after=pause_at(span.end),
        )

    return tuple(replace(word, prosody=word.span and measure(word.span)) for word in words)
