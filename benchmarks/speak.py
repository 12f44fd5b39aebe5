"""Speaks texts with two of Piper's voices in turn. Runs in the peers' environment; takes JSON on standard input."""

import json
import os
import sys
import wave

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from huggingface_hub import hf_hub_download
from piper import PiperVoice


def voice(name):
    path = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", path + suffix) for suffix in ("", ".json")))


voices = [voice("ljspeech"), voice("john")]
for n, job in enumerate(json.load(sys.stdin)):
    with wave.open(job["path"], "wb") as file:
        voices[n % 2].synthesize_wav(job["text"], file)
