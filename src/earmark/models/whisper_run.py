"""Runs Whisper's two graphs on a few windows of sound."""

import mmap
from collections.abc import Collection, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.models.hub import Array
from earmark.models.lanes import stop_if_abandoned
from earmark.models.sessions import OrtValue
from earmark.models.whisper import WhisperModel, WhisperSpec
from earmark.records import Floats

WINDOW_FRAMES = 1500  # of 20 ms
_WIDTH_OF_SMALL = 768


class Padding(NamedTuple):
    """How many frames of silence stand in for the rest of the 30 s window.

    Whisper needs its padding, but silent frames differ only by position. So those in the middle are thinned out, and
    attention counts each as often as the frames that it replaces. The first and the last few keep their own places.
    """

    first: int
    spread: int
    last: int

    @classmethod
    def needed_by(cls, spec: WhisperSpec) -> "Padding":
        """The large models keep notes in particular silent frames, above all the last ones."""
        return cls(25, 74, 1) if spec.width <= _WIDTH_OF_SMALL else cls(50, 200, 25)

    def places(self, frames: int) -> tuple[NDArray[np.int64], Floats]:
        """For each frame of a padded sound, its place in the window and the logarithm of how many it stands for."""
        start, stop = frames - self.spread - self.last, WINDOW_FRAMES - self.last
        thinned = np.linspace(start, stop, self.spread, endpoint=False).round()
        edges = np.r_[:start, thinned, stop : WINDOW_FRAMES + 1].astype(np.int64)
        return (edges[:-1] + edges[1:]) // 2, np.log(np.diff(edges)).astype(np.float32)


class EncodedWindows:
    """Windows ready for any number of decoding passes. A step costs little more for several than for one.

    Each of `mels` is a full window, or ends in the `Padding` that the model needs. It is encoded when first fed.
    """

    def __init__(self, model: WhisperModel, mels: Sequence[Floats]) -> None:
        self._spec, self._mels = model.spec, mels
        self._encoder, self._decoder = model.encoder.for_this_thread(), model.decoder.for_this_thread()
        self._frames = np.array([mel.shape[1] // 2 for mel in mels], np.int32)
        self._state: dict[str, Array] = {}  # the decoder's inputs that last, with a row for each window
        sizes = {"windows": len(mels), "frames": self._frames.max()}
        for each in self._decoder.get_inputs():
            if each.name.startswith(("audio", "scale", "past", "log_counts")):
                shape = [sizes.get(size, size) for size in each.shape]
                self._state[each.name] = _lazy_zeros(shape, np.int8 if "int8" in each.type else np.float32)
        self._binding = self._decoder.io_binding()
        self._encoded = self._bound = 0

    def feed(self, tokens: Sequence[Sequence[int]], position: int, idle: Collection[int] = ()) -> tuple[Floats, Floats]:
        """The first few windows each read their `tokens` from `position` on, forgetting what was read there before.

        Returns what follows each: logits (window, token, vocabulary) and attention (window, token, head, frame).
        What `idle` windows return is cheap and meaningless.
        """
        stop_if_abandoned()
        ids = np.array(tokens, np.int64)
        windows, new = ids.shape
        if windows > 1 and new > 1:  # the attention operator takes several windows or several tokens, but not both
            fed = [self.feed(ids[:, n : n + 1].tolist(), position + n, idle) for n in range(new)]
            return np.hstack([logits for logits, _ in fed]), np.hstack([attention for _, attention in fed])
        if windows != self._bound:
            self._bind(windows)
        last_frames = self._frames[:windows] - 1
        last_frames[list(idle)] = 0
        positions = np.arange(position, position + new, dtype=np.int32)
        logits = np.empty((windows, new, self._spec.vocabulary), np.float32)
        attention = np.empty((windows, len(self._spec.alignment_heads), new, self._frames.max()), np.float32)
        for name, given in {"tokens": ids, "positions": positions, "last_frames": last_frames}.items():
            self._binding.bind_cpu_input(name, given)
        for name, array in {"logits": logits, "alignment": attention}.items():
            self._binding.bind_output(name, "cpu", 0, np.float32, array.shape, array.ctypes.data)
        self._decoder.run_with_iobinding(self._binding)
        return logits, attention.swapaxes(1, 2)

    def _bind(self, windows: int) -> None:
        for row in range(self._encoded, windows):
            self._encode(row)
        self._encoded, self._bound = max(self._encoded, windows), windows
        for name, array in self._state.items():
            value = OrtValue.ortvalue_from_numpy(array[:windows])
            self._binding.bind_ortvalue_input(name, value)
            if name.startswith(("audio", "past")):  # an output that is also an input is never copied
                self._binding.bind_ortvalue_output(f"{name}.after", value)

    def _encode(self, row: int) -> None:
        stop_if_abandoned()
        places, log_counts = Padding.needed_by(self._spec).places(self._frames[row])
        names = [output.name for output in self._encoder.get_outputs()]
        found = self._encoder.run(names, {"mel": self._mels[row][None], "places": places, "log_counts": log_counts})
        for name, array in zip([*names, "log_counts"], [*found, log_counts], strict=True):
            self._state[name][row][tuple(map(slice, array.shape))] = array


def _lazy_zeros(shape: Sequence[int], dtype: type) -> Array:
    """Takes memory only for the pages that are written. NumPy asks for huge pages, and so would take all of it."""
    memory = mmap.mmap(-1, prod(shape) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, dtype).reshape(shape)
