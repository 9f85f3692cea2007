"""Split work into short calls, so that the main thread handles KeyboardInterrupt promptly."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from streaks.core import limits

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_TASKS_PER_THREAD = 4

_cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


def get_cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, in task order, with a bounded queue. Closing the iterator cancels the tasks."""
    threads = get_cpu_count() if threads is None else threads
    threads = limits.validate_integer("threads", threads, 1, limits.MAX_THREAD_COUNT)
    tasks = iter(tasks)
    # The first task may compile a kernel, which can be interrupted only in the main thread.
    yield from map(function, islice(tasks, 1))
    futures: deque[Future[Result]] = deque()
    cancellation = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=_cancellation.set, initargs=(cancellation,))
    try:
        for task in tasks:
            futures.append(pool.submit(function, task))
            if len(futures) > _QUEUED_TASKS_PER_THREAD * threads:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
    finally:
        cancellation.set()
        pool.shutdown(wait=False, cancel_futures=True)


def split_range(start: int, stop: int, chunk_size: int) -> Iterator[range]:
    """Yield consecutive chunks. Raise CancelledError inside a cancelled `map_in_threads` task."""
    cancellation = _cancellation.get()
    for first in range(start, stop, chunk_size):
        if cancellation and cancellation.is_set():
            raise CancelledError
        yield range(first, min(first + chunk_size, stop))
