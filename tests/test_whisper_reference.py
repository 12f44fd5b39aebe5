"""Earmark's Whisper against values recorded from Transformers by tests/data/record_reference.py."""

import hashlib
import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import DATA, EXAMPLE, load

from earmark.models.sessions import ASSETS, softmax
from earmark.models.whisper import WhisperModel, whisper_folder
from earmark.models.whisper_graph import build_whisper
from earmark.models.whisper_run import EncodedWindows
from earmark.speech.whisper.decoding import Windows
from earmark.speech.whisper.mel import log_mel

REFERENCE = np.load(DATA / "reference.npz")
SAMPLES = load(DATA / "parcel.flac")


def outputs(model, step):
    window, tokens = EncodedWindows(model, [log_mel(SAMPLES, 80, 3000)]), REFERENCE["tokens"].tolist()
    fed = [window.feed([tokens[at : at + step]], at) for at in range(0, len(tokens), step)]
    logits, attention = (np.concatenate(part, axis=1)[0] for part in zip(*fed, strict=True))
    return logits[:, ::50], attention[:, :, :150]


@pytest.fixture(scope="module")
def float_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("float")
    build_whisper("openai/whisper-tiny", folder, quantized=False)
    return WhisperModel(folder)


@pytest.mark.parametrize("bands", [80, 128])
def test_mel_features_match_the_reference(bands):
    np.testing.assert_allclose(log_mel(SAMPLES, bands, 3000)[:, :300:3], REFERENCE[f"mel{bands}"], atol=2e-4)


@pytest.mark.parametrize("tokens_a_step", [1, 4, 100])
def test_float_graph_matches_the_reference(float_model, tokens_a_step):
    logits, attention = outputs(float_model, tokens_a_step)
    np.testing.assert_allclose(logits, REFERENCE["logits"], atol=5e-3)
    np.testing.assert_allclose(attention, REFERENCE["attention"], atol=1e-3)


def test_int8_graph_stays_close_to_the_reference():
    logits, _ = outputs(WhisperModel(whisper_folder("tiny")), 1)
    assert min(np.corrcoef(ours, theirs)[0, 1] for ours, theirs in zip(logits, REFERENCE["logits"], strict=True)) > 0.98


def test_a_few_silent_frames_stand_in_for_all_the_padding(float_model):
    full = EncodedWindows(float_model, [log_mel(SAMPLES, 80, 3000)])
    short, tokens = Windows(float_model, SAMPLES).encoded, [REFERENCE["tokens"].tolist()]
    np.testing.assert_allclose(*(softmax(window.feed(tokens, 0)[0][0, 3:]) for window in (short, full)), atol=0.1)


def test_a_window_decodes_the_same_alone_and_beside_another():
    model = WhisperModel(whisper_folder("tiny"))
    (alone,) = Windows(model, SAMPLES).decode("en")
    _, beside = Windows(model, load(EXAMPLE), SAMPLES).decode("en")
    assert [step.token for step in beside.steps] == [step.token for step in alone.steps]
    assert beside.mean_log_probability == pytest.approx(alone.mean_log_probability, abs=0.01)


def test_voice_detector_is_the_published_file():
    digest = hashlib.sha256((ASSETS / "silero_vad.onnx").read_bytes()).hexdigest()
    assert digest == "b8918bcf4e9e13870dd43a6eda22ab4faaa0afcb22b9c7cd6bc85900d30cffca"


@pytest.mark.skipif(not shutil.which("qemu-x86_64") or platform.machine() != "x86_64", reason="needs qemu-user on x86")
def test_int8_sums_are_exact_on_a_processor_without_vnni():
    script = """
from earmark.models.sessions import ASSETS, int8_sums_saturate, Session
import numpy
(sums,) = Session(ASSETS / "int8_probe.onnx").run(x=numpy.ones((4, 16), "f"))
print(int8_sums_saturate(), sums.min())
"""
    run = subprocess.run(
        ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", script], capture_output=True, check=True
    )
    saturates, total = run.stdout.split()
    assert saturates == b"True"
    assert float(total) == pytest.approx(16, abs=0.01)


@pytest.mark.skipif(not shutil.which("qemu-x86_64") or platform.machine() != "x86_64", reason="needs qemu-user on x86")
def test_the_decoder_reads_the_same_on_a_processor_without_vnni():
    script = """
import sys, numpy
from earmark.models.whisper import WhisperModel, whisper_folder
from earmark.models.whisper_run import EncodedWindows
mel = numpy.sin(numpy.arange(80 * 160, dtype="f") ** 1.5).reshape(80, 160)
logits, _ = EncodedWindows(WhisperModel(whisper_folder("tiny")), [mel]).feed([[50258, 50259]], 0)
sys.stdout.buffer.write(logits.tobytes())
"""
    native, emulated = (
        np.frombuffer(subprocess.check_output([*processor, sys.executable, "-c", script]), np.float32)
        for processor in ([], ["qemu-x86_64", "-cpu", "Haswell"])
    )
    assert np.corrcoef(native, emulated)[0, 1] > 0.995
