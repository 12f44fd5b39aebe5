"""Arithmetic on signals cut into equal frames."""

import numpy as np
from numpy.typing import NDArray

from earmark.records import SAMPLE_RATE, Floats, Seconds

Mask = NDArray[np.bool_]

_DIGITAL_SILENCE = -90  # dB; no guide to the noise on the line
LEVEL_HOP = 160
LEVEL_PERIOD: Seconds = LEVEL_HOP / SAMPLE_RATE


def whole_frames(samples: Floats, hop: int) -> Floats:
    return samples[: len(samples) // hop * hop].reshape(-1, hop)


def power(frames: Floats) -> Floats:
    mean_square: Floats = np.einsum("ij,ij->i", frames, frames) / frames.shape[1]
    return mean_square


def decibels(powers: Floats) -> Floats:
    levels: Floats = 10 * np.log10(powers + 1e-10)
    return levels


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and stop of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def running_max(values: Floats, reach: int) -> Floats:
    highest: Floats = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1).max(axis=1)
    return highest


def sounding(samples: Floats) -> Mask:
    """For each 10 ms, whether it stands clear of the line's noise and is not lost beside its loud neighbours."""
    levels = decibels(power(whole_frames(samples, LEVEL_HOP)))
    if not len(levels):
        return np.zeros(0, bool)
    nearby_peak = running_max(levels, 75)
    steady = np.where(levels < _DIGITAL_SILENCE, 0, running_max(levels, 3))
    noise = -running_max(-steady, 150)
    audible: Mask = levels > np.clip(noise + 6, nearby_peak - 40, np.maximum(nearby_peak - 15, noise + 3))
    return audible
