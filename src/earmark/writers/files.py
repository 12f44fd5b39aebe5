"""Writes an output file whole or not at all, and never over its input."""

import os
from collections.abc import Sequence
from pathlib import Path

from earmark.errors import OutputError


def check_target(target: Path, suffixes: Sequence[str], source: Path | None) -> None:
    """Before the slow work, so that a slip costs no time."""
    if target.suffix.lower() not in suffixes:
        raise OutputError(f"cannot write {target}: its name must end in {suffixes[0]}")
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {target}: there is no folder {target.parent}")
    if source and source.exists() and target.exists() and target.samefile(source):
        raise OutputError(f"cannot write {target}: it is the input")


def write_whole(target: Path, content: bytes) -> None:
    unfinished = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {target}: {error.strerror}") from error
    finally:
        unfinished.unlink(missing_ok=True)
