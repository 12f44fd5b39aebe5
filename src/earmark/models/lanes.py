"""Runs jobs side by side, each on one core. That gets more done than giving all the cores to each job in turn."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from threading import Event, local
from typing import TypeVar

from earmark.models.sessions import keep_to_one_core, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_lane = local()


def side_by_side(job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. It takes an item only when a core will soon be free, since items may be large."""
    if (lanes := thread_count()) == 1:
        yield from map(job, items)
        return
    abandoned = Event()
    pool = ThreadPoolExecutor(lanes, "earmark", _open_lane, (abandoned,))
    begun: deque[Future[Result]] = deque()
    unfinished: set[Future[Result]] = set()
    try:
        for item in items:
            begun.append(pool.submit(job, item))
            unfinished.add(begun[-1])
            if len(unfinished) > lanes:
                unfinished = wait(unfinished, return_when=FIRST_COMPLETED).not_done
            while begun and begun[0].done():
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def stop_if_abandoned() -> None:
    """Long jobs call this, or after Ctrl-C the process would have to wait for them."""
    if hasattr(_this_lane, "abandoned") and _this_lane.abandoned.is_set():
        raise CancelledError


def _open_lane(abandoned: Event) -> None:
    _this_lane.abandoned = abandoned
    keep_to_one_core()
