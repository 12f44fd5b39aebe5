"""Writes an output file whole or not at all, and never over its input."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earmark.errors import OutputError


def check_target(target: Path, suffixes: Sequence[str], inputs: Sequence[str]) -> None:
    """Before the slow work, so that a slip costs no time."""
    if target.suffix.lower() not in suffixes:
        raise OutputError(f"cannot write {target}: its name must end in {suffixes[0]}")
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {target}: there is no folder {target.parent}")
    if os.path.exists(target) and any(os.path.exists(name) and target.samefile(name) for name in inputs):
        raise OutputError(f"cannot write {target}: it is the input")


def write_whole(target: Path, content: bytes) -> None:
    unfinished = target.with_name(f".{os.urandom(8).hex()}.unfinished")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {target}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
