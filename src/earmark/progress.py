"""A progress bar on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

# A terminal holds one live display, so nested work adds its bar to the outer one.
_open: list["Progress"] = []


@contextmanager
def progress(description: str, total: float, *, show: bool = True) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes how much of `total` is done."""
    if not (show and sys.stderr and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    outermost = not _open
    if outermost:
        _open.append(Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()))
        _open[0].start()
    bars = _open[0]
    task = bars.add_task(escape(description), total=total)
    try:
        yield lambda done: bars.update(task, completed=done)
    finally:
        bars.remove_task(task)
        if outermost:
            _open.pop().stop()
