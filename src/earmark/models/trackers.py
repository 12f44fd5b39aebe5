"""The two small models that follow a signal frame by frame: voice activity and pitch."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from earmark.models.sessions import ASSETS, Session, thread_count
from earmark.records import Floats

if TYPE_CHECKING:
    from swift_f0 import SwiftF0

VOICE_HOP = 512
_VOICE_CONTEXT = 64
_FRAMES_AT_ONCE = 256


@cache
def _silero() -> Session:
    return Session(ASSETS / "silero_vad.onnx", threads=1)


def voice_probabilities(frames: Floats, gains: Floats) -> Floats:
    """Silero's chance of speech in each of `frames` (frame, VOICE_HOP), heard at its gain."""
    state = [np.zeros((1, 1, 128), np.float32)] * 2
    tail = np.zeros((1, _VOICE_CONTEXT), np.float32)
    found = []
    for first in range(0, len(frames), _FRAMES_AT_ONCE):
        block = frames[first : first + _FRAMES_AT_ONCE] * gains[first : first + _FRAMES_AT_ONCE, None]
        context = np.concatenate([tail, block[:-1, -_VOICE_CONTEXT:]])
        chances, *state = _silero().run(input=np.hstack([context, block]), h=state[0], c=state[1])
        tail = block[-1:, -_VOICE_CONTEXT:]
        found.append(chances)
    return np.concatenate(found)


def pitch_tracker() -> "SwiftF0":
    return _swift_f0(thread_count())


@cache
def _swift_f0(threads: int) -> "SwiftF0":
    from swift_f0 import SwiftF0

    return SwiftF0(threads=threads, spin=False)
