"""Reading files that another program may still be writing or moving."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import NamedTuple

from watchfiles import watch

from earmark.service.logs import describe

log = logging.getLogger(__name__)

SETTLED, ABANDONED = 3.0, 20.0  # seconds without a change


class NotYet(Exception):
    """Look again soon."""


class Signature(NamedTuple):
    inode: int
    size: int
    written: float
    changed: float  # also by renaming


def changes_in(folder: Path, stopping: Event) -> Iterator[set[Path]]:
    """What has changed, many times a second. Where the system cannot tell, as past its limit on watches, nothing."""
    try:
        for changes in watch(
            folder,
            watch_filter=None,
            stop_event=stopping,
            yield_on_timeout=True,
            ignore_permission_denied=True,
            debounce=100,
            step=20,
            rust_timeout=60,
        ):
            yield {Path(path) for _, path in changes}
    except (OSError, RuntimeError) as error:
        log.warning("changes in %s will be noticed late: %s", folder, describe(error))
        while not stopping.wait(0.2):
            yield set()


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
