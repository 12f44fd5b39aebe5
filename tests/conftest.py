import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from earmark import Summarizer
from earmark.readers.audio import read_audio
from earmark.records import SAMPLE_RATE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
EXAMPLE = ROOT / "examples" / "voicemail.wav"


def load(path):
    with open(path, "rb") as file:
        return read_audio(file).samples


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def write_wav(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.clip(np.column_stack(channels), -1, 1) * 32767).astype("<i2").tobytes())
    return path


def run_earmark(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "earmark", *map(str, arguments)], capture_output=True, **options)


@pytest.fixture(scope="session")
def tiny():
    return Summarizer(recognizer="tiny")


@pytest.fixture(scope="session")
def default():
    return Summarizer()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
