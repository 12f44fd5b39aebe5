"""A built Whisper model: loading it, and running its two graphs."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from earmark.errors import ModelError
from earmark.models.cache import cached
from earmark.models.sessions import OrtValue, open_session
from earmark.records import Floats

# Part of each cache entry's name: raise it whenever the graphs change, and they are built again.
_GRAPH_VERSION = 1
_OPENAI_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v[23])?|large-v3-turbo")


@dataclass(frozen=True)
class WhisperSpec:
    mel_bands: int
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    context: int
    vocabulary: int
    alignment_heads: list[list[int]]
    start: int
    end: int
    no_timestamps: int
    transcribe: int | None  # None, with no `languages`, in an English-only model
    languages: dict[str, int]
    suppressed: list[int]

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def cache_shape(self) -> list[int]:
        return [1, self.heads, self.context, self.head_width]

    @property
    def no_speech(self) -> int:
        return self.no_timestamps - 1


def whisper_folder(name: str) -> Path:
    """The built model, made first if need be. `name` is a size, a hub repository or a checkpoint's folder."""
    if _OPENAI_SIZE.fullmatch(name):
        source = identity = f"openai/whisper-{name}"
    elif Path(name).is_dir():
        source = str(Path(name).resolve())
        files = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in Path(source).glob("*.*"))
        identity = "folder/" + hashlib.sha256(repr((source, files)).encode()).hexdigest()[:16]
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        source = identity = name
    else:
        raise ModelError(f"no recogniser {name!r}: give a Whisper size such as 'small', a hub repository or a folder")

    def build(target: Path) -> None:
        from earmark.models.whisper_graph import build_whisper

        build_whisper(source, target)

    return cached(f"{identity.replace('/', '--')}.v{_GRAPH_VERSION}", build)


class WhisperModel:
    def __init__(self, folder: Path) -> None:
        self.encoder = open_session(folder / "encoder.onnx")
        self.decoder = open_session(folder / "decoder.onnx")
        self.spec = WhisperSpec(**json.loads((folder / "spec.json").read_bytes()))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    def encode(self, mel: Floats) -> "EncodedWindow":
        return EncodedWindow(self, mel)


class EncodedWindow:
    """One stretch of sound, ready for any number of decoding passes."""

    def __init__(self, model: WhisperModel, mel: Floats) -> None:
        self.model = model
        self.frames = mel.shape[1] // 2
        names = [output.name for output in model.encoder.get_outputs()]
        audio = model.encoder.run_with_ort_values(names, {"mel": OrtValue.ortvalue_from_numpy(mel[None])})
        self._binding = model.decoder.io_binding()
        self._caches = []
        for name, value in zip(names, audio, strict=True):
            cache = OrtValue.ortvalue_from_numpy(np.zeros(model.spec.cache_shape, np.float32))
            self._caches.append(cache)
            self._binding.bind_ortvalue_input(name, value)
            self._binding.bind_ortvalue_input(name.replace("audio", "past"), cache)
            self._binding.bind_ortvalue_output(name.replace("audio", "present"), cache)

    def feed(self, tokens: Sequence[int], position: int) -> tuple[Floats, Floats]:
        """Reads `tokens` from `position` on, forgetting what was read there before.

        Returns what follows each: logits (token, vocabulary) and attention (token, head, frame).
        """
        ids = np.array([tokens], np.int64)
        positions = np.arange(position, position + len(tokens), dtype=np.int32)
        self._binding.bind_cpu_input("tokens", ids)
        self._binding.bind_cpu_input("positions", positions)
        logits = np.empty((1, len(tokens), self.model.spec.vocabulary), np.float32)
        attention = np.empty((len(self.model.spec.alignment_heads), len(tokens), self.frames), np.float32)
        for name, array in (("logits", logits), ("alignment", attention)):
            self._binding.bind_output(name, "cpu", 0, np.float32, array.shape, array.ctypes.data)
        self.model.decoder.run_with_iobinding(self._binding)
        return logits[0], attention.transpose(1, 0, 2)
