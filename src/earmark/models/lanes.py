"""Runs jobs side by side, each on one core. That gets more done than giving all the cores to each job in turn."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from earmark.models.sessions import keep_to_one_core, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 8  # jobs for each lane, so that one long job does not hold the other lanes up


def side_by_side(job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Given up early, it starts no more jobs."""
    if (lanes := thread_count()) == 1:
        yield from map(job, items)
        return
    pool = ThreadPoolExecutor(lanes, "earmark", keep_to_one_core)
    begun: deque[Future[Result]] = deque()
    try:
        for item in items:
            begun.append(pool.submit(job, item))
            if len(begun) >= lanes * _AHEAD:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
