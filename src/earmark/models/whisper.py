"""A built Whisper model: finding it and loading it."""

import hashlib
import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from earmark.errors import ModelError
from earmark.models.cache import cached
from earmark.models.sessions import Session, thread_count

# Part of each cache entry's name: raise it whenever the graphs change, and they are built again.
_GRAPH_VERSION = 2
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
    def no_speech(self) -> int:
        return self.no_timestamps - 1

    def prompt(self, language: str) -> list[int]:
        """The tokens before the text."""
        task = [] if self.transcribe is None else [self.languages[language], self.transcribe]
        return [self.start, *task, self.no_timestamps]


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
        with ThreadPoolExecutor() as pool:  # each of the three keeps one core busy for a while
            graphs = [pool.submit(Session, folder / f"{name}.onnx", thread_count()) for name in ("encoder", "decoder")]
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            self.encoder, self.decoder = (graph.result() for graph in graphs)
        self.spec = WhisperSpec(**json.loads((folder / "spec.json").read_bytes()))

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
