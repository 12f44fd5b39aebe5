"""What the benchmarks share: the peer, the corpora, a simulated phone line, and error rates."""

import hashlib
import json
import pickle
import re
import subprocess
import sys
import wave
from pathlib import Path

import cn2an
import jiwer
import numpy as np
from opencc import OpenCC
from whisper_normalizer.english import EnglishTextNormalizer

from earmark.readers.audio import read_audio
from earmark.records import SAMPLE_RATE
from earmark.speech.whisper import WhisperRecognizer

HERE = Path(__file__).parent
WORK = HERE / ".work"
PEER_BIN = WORK / "peer" / "bin"
_normalize = EnglishTextNormalizer()


def peer_command(size):
    """Makes the peers' environment and model on first use."""
    if not (PEER_BIN / "ct2-transformers-converter").exists():
        subprocess.run([sys.executable, "-m", "venv", PEER_BIN.parent], check=True)
        subprocess.run([PEER_BIN / "pip", "install", "-qr", HERE / "peer-requirements.txt"], check=True)
    model = WORK / f"ct2-{size}"
    if not model.exists():
        files = ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
        convert = [PEER_BIN / "ct2-transformers-converter", "--model", f"openai/whisper-{size}", "--output_dir", model]
        subprocess.run([*convert, "--quantization", "int8", *files], check=True)
    return [PEER_BIN / "python", HERE / "peer.py", model]


class Peer:
    def __init__(self, size="small"):
        self._process = subprocess.Popen(peer_command(size), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def transcribe(self, path, language=None):
        print(json.dumps({"path": str(path), "language": language}), file=self._process.stdin, flush=True)
        result = json.loads(self._process.stdout.readline())
        return result | {"text": "".join(word for word, _, _ in result["words"])}


class Remembering(WhisperRecognizer):
    """Keeps what it heard on disk, so that several benchmarks can share one slow pass over a corpus."""

    def recognize(self, recording, speech, language):
        return self._remembered(super().recognize, recording, speech, language)

    def align(self, recording, speech, language, text):
        return self._remembered(super().align, recording, speech, language, text)

    def _remembered(self, hear, recording, speech, language, *text):
        path = WORK / "hearings" / hashlib.sha256(recording.samples.tobytes() + repr(text).encode()).hexdigest()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(hear(recording, speech, language, *text)))
        return pickle.loads(path.read_bytes())


def corpus(corpora, name):
    folder = Path(corpora) / "audio" / name
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text("utf-8").splitlines()]
    return [row | {"path": folder / row["audio"]} for row in rows]


def load(path):
    with open(path, "rb") as file:
        return read_audio(file).samples


def save(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


def phone_line(path, samples, snr_db=None, seed=0):
    """Writes `samples` as they come out of a GSM call: 300 to 3400 Hz, with pink noise `snr_db` below the speech."""
    spectrum, hertz = np.fft.rfft(samples), np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE)
    band = (hertz >= 300) & (hertz <= 3400)
    sound = np.fft.irfft(spectrum * band, len(samples))
    if snr_db is not None:
        white = np.fft.rfft(np.random.default_rng(seed).standard_normal(len(samples)))
        noise = np.fft.irfft(white * band / np.sqrt(np.maximum(hertz, 1)), len(samples))
        sound += noise * sound.std() / noise.std() * 10 ** (-snr_db / 20)
    clean = save(path.with_suffix(".clean.wav"), 0.5 * sound / np.abs(sound).max())
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", clean, "-ar", "8000", "-c:a", "gsm_ms", path], check=True)
    clean.unlink()
    return path


def messages(rows, lengths):
    """Joins utterances, in order, into messages of about the given lengths in turn. Yields (samples, rows)."""
    gap, parts, used, count = np.zeros(SAMPLE_RATE // 5, np.float32), [], [], 0
    for row in rows:
        samples = load(row["path"])
        parts += [samples * (0.5 / np.abs(samples).max()), gap]
        used.append(row)
        if sum(map(len, parts)) >= (lengths[count % len(lengths)] - 1.5) * SAMPLE_RATE or row is rows[-1]:
            yield np.concatenate(parts), used
            parts, used, count = [], [], count + 1


def word_error(references, hypotheses):
    """After Whisper's own normaliser, with numbers compared digit by digit."""

    def plain(text):
        return " ".join(re.sub(r"(\d)", r" \1 ", re.sub(r"[^\w\s]", " ", _normalize(text))).split())

    return jiwer.wer([plain(text) for text in references], [plain(text) for text in hypotheses])


def character_error(references, hypotheses):
    """In Simplified characters, with numerals spelled out and punctuation left out."""
    simplify = OpenCC("t2s").convert

    def plain(text):
        return re.sub(r"[\W_]", "", cn2an.transform(simplify(text), "an2cn")).replace("两", "二").lower()

    return jiwer.cer([plain(text) for text in references], [plain(text) for text in hypotheses])
