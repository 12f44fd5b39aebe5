"""Folders of built models. Each appears whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from earmark.errors import ModelError


def cache_folder() -> Path:
    return Path(os.environ.get("EARMARK_CACHE") or user_cache_path("earmark"))


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The entry called `name`, which `build` fills on first use while other processes wait."""
    entry = cache_folder() / name
    if entry.is_dir():
        return entry
    from filelock import FileLock

    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_name(f"{name}.lock")):
            if not entry.is_dir():
                with new_folder(entry) as unfinished:
                    build(unfinished)
    except OSError as error:
        raise ModelError(f"cannot write to {entry.parent}: {error.strerror}; set EARMARK_CACHE to move it") from error
    return entry


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `target` only if the block finishes."""
    target = target.resolve()
    unfinished = target.with_name(f".{target.name}.unfinished")
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise ModelError(f"{target} is already there: name a new or empty folder")
        shutil.rmtree(unfinished, ignore_errors=True)  # left by a process that was killed
        unfinished.mkdir(parents=True)
        yield unfinished
        for path in unfinished.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())  # or a power cut could leave empty files under the final name
        unfinished.replace(target)
    except OSError as error:
        raise ModelError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
