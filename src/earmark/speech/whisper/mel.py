"""Whisper's log-mel features."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.records import SAMPLE_RATE, Floats

HOP = 160
_FFT = 400
_HANN = np.hanning(_FFT + 1)[:-1].astype(np.float32)
_LOG_STEP = np.log(6.4) / 27  # Slaney's scale: 15 linear steps to 1 kHz, then 27 steps for each factor of 6.4


@cache
def _filters(bands: int) -> Floats:
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / _LOG_STEP, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * _LOG_STEP))
    hertz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[n : n + 3], [0, 2 / (edges[n + 2] - edges[n]), 0]) for n in range(bands)]
    return np.array(triangles, np.float32)


def log_mel(samples: Floats, bands: int, frames: int) -> Floats:
    """(band, frame) for `samples`, padded with silence to `frames` frames of 10 ms."""
    padded = np.pad(np.pad(samples, (0, frames * HOP - len(samples))), _FFT // 2, mode="reflect")
    sounding = min(frames, (len(samples) + _FFT) // HOP + 1)
    spectrum = np.fft.rfft(sliding_window_view(padded, _FFT)[::HOP][:sounding] * _HANN)
    power = np.zeros((bands, frames), np.float32)
    # Not `@`: BLAS threads would go on spinning while the encoder needs the cores.
    power[:, :sounding] = np.einsum("bf,tf->bt", _filters(bands), spectrum.real**2 + spectrum.imag**2)
    level = np.log10(np.maximum(power, 1e-10))
    scaled: Floats = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled
