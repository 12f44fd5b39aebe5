"""Finds a checkpoint, in a folder or on the Hugging Face hub, and reads its arrays."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from earmark.errors import ModelError

Array = NDArray[Any]
Weights = Callable[[str], Array]
"""Gives a float32 array by its name in the checkpoint."""


def fetch(source: str, files: Sequence[str]) -> Path:
    """The folder that holds `files`. `source` is that folder, or a repository to download them from."""
    folder = Path(source) if Path(source).is_dir() else _download(source, files)
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise ModelError(f"{source} is not a model in Hugging Face's format: it lacks {', '.join(missing)}")
    return folder


def _download(repository: str, files: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        return Path(snapshot_download(repository, allow_patterns=list(files)))
    except Exception as error:  # the hub client passes on the errors of several libraries
        raise ModelError(f"cannot download {repository}: {' '.join(str(error).split())}") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error


def read_description(path: Path, version: int) -> Any:
    """The JSON file of a model that Earmark trained."""
    about = read_json(path)
    if (found := about.get("format") if isinstance(about, dict) else None) != version:
        raise ModelError(f"{path} is of format {found}, and this Earmark reads format {version}")
    return about


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        with np.load(path) as file:
            return dict(file)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise ModelError(f"cannot read {path}: {error}") from error


def read_weights(path: Path) -> Weights:
    from safetensors import SafetensorError, safe_open

    def weight(name: str) -> Array:
        # Opened for each array, so that pages already read do not stay in this process's memory.
        try:
            with safe_open(path, framework="numpy") as file:
                return np.asarray(file.get_tensor(name), np.float32)
        except SafetensorError as error:
            raise ModelError(f"cannot read {path}: {error}") from error

    return weight
