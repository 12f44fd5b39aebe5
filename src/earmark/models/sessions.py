"""Opens ONNX Runtime sessions, all with the same care for threads and older processors."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession, OrtValue

from earmark.errors import ModelError, SettingsError
from earmark.records import Floats

__all__ = ["ASSETS", "OrtValue", "Session", "keep_to_one_core", "softmax", "thread_count"]

ASSETS = Path(__file__).parent / "assets"
_MOST_USEFUL_THREADS = 8
_CPU = ["CPUExecutionProvider"]
_this_thread = threading.local()


def keep_to_one_core() -> None:
    """For one of several threads that run models side by side."""
    _this_thread.has_one_core = True


def thread_count() -> int:
    """`EARMARK_THREADS`, or the cores that this process may use; 1 in a thread that keeps to one core."""
    if hasattr(_this_thread, "has_one_core"):
        return 1
    if chosen := os.environ.get("EARMARK_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise SettingsError(f"EARMARK_THREADS must be a whole number above 0, not {chosen!r}")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_USEFUL_THREADS)


@cache
def int8_sums_saturate() -> bool:
    """Without VNNI, x86 adds unsigned-by-signed int8 products in 16 bits. The probe sums 16 of the largest."""
    probe = InferenceSession(str(ASSETS / "int8_probe.onnx"), _options(1), providers=_CPU)
    return not np.allclose(probe.run(None, {"x": np.ones((4, 16), np.float32)})[0], 16, atol=0.1)


class Session:
    """A loaded graph. ONNX Runtime fixes the threads at loading, so it is loaded again if asked for another count."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self._path = path
        self._loading = threading.Lock()
        threads = threads or thread_count()
        self._loaded = {threads: _load(path, threads)}

    def for_this_thread(self) -> InferenceSession:
        with self._loading:
            if (threads := thread_count()) not in self._loaded:
                self._loaded[threads] = _load(self._path, threads)
            return self._loaded[threads]

    def run(self, **inputs: Any) -> list[Floats]:
        outputs: list[Floats] = self.for_this_thread().run(None, inputs)
        return outputs


def _load(path: Path, threads: int) -> InferenceSession:
    options = _options(threads)
    if int8_sums_saturate():  # exact kernels, at half the speed even on processors that do not need them
        options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        return InferenceSession(str(path), options, providers=_CPU)
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError(f"cannot load {path}: {str(error).splitlines()[0]}") from error


def _options(threads: int) -> onnxruntime.SessionOptions:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Shapes change from call to call, so a memory plan for each would only pile up.
    options.enable_mem_pattern = False
    # Each session has its own threads, which must not spin while another session works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
