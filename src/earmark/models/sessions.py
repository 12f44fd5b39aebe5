"""Opens ONNX Runtime sessions, all with the same care for threads and older processors."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession as Session
from onnxruntime import OrtValue

from earmark.errors import ModelError, SettingsError
from earmark.records import Floats

__all__ = ["ASSETS", "OrtValue", "Session", "open_session", "softmax", "thread_count"]

ASSETS = Path(__file__).parent / "assets"
_MOST_USEFUL_THREADS = 8
_CPU = ["CPUExecutionProvider"]


def thread_count() -> int:
    """`EARMARK_THREADS`, or the cores that this process may use."""
    if chosen := os.environ.get("EARMARK_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise SettingsError(f"EARMARK_THREADS must be a whole number above 0, not {chosen!r}")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_USEFUL_THREADS)


@cache
def int8_sums_saturate() -> bool:
    """Without VNNI, x86 adds unsigned-by-signed int8 products in 16 bits. The probe sums 16 of the largest."""
    probe = Session(str(ASSETS / "int8_probe.onnx"), _options(1), providers=_CPU)
    return not np.allclose(probe.run(None, {"x": np.ones((4, 16), np.float32)})[0], 16, atol=0.1)


def open_session(path: Path, *, threads: int | None = None) -> Session:
    options = _options(threads or thread_count())
    if int8_sums_saturate():  # exact kernels, at half the speed even on processors that do not need them
        options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        return Session(str(path), options, providers=_CPU)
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
