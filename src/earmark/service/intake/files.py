"""Reading files that another program may still be writing or moving."""

import time
from pathlib import Path
from typing import NamedTuple

SETTLED, ABANDONED = 3.0, 20.0  # seconds without a change


class NotYet(Exception):
    """Look again soon."""


class Signature(NamedTuple):
    inode: int
    size: int
    written: float
    changed: float  # also by renaming


def signature(path: Path) -> Signature:
    status = path.stat()
    return Signature(status.st_ino, status.st_size, status.st_mtime, status.st_ctime)


def is_settled(path: Path, waited: float) -> bool:
    """`waited` is how long it has been seen as it is, which is all there is to go by if its clock is not ours."""
    return max(waited, time.time() - path.stat().st_mtime) >= SETTLED


def read_within(path: Path, most_bytes: int) -> bytes:
    """One byte more than `most_bytes` shows that there are too many."""
    with path.open("rb") as file:
        return file.read(min(most_bytes, path.stat().st_size) + 1)
