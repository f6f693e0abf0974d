"""Spreading pictures over the cores of one process."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def available() -> int:
    """The cores that this process may use, which on a cluster are fewer than the node's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(work: Callable[[Item], Answer], items: Iterable[Item], cores: int | None) -> Iterator[Answer]:
    """`map` in threads, which the kernels and OpenCV let run freely. It keeps only a few items ahead."""
    import cv2
    from threadpoolctl import threadpool_limits

    cores, theirs, pending = cores or available(), cv2.getNumThreads(), deque[Future[Answer]]()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1), ThreadPoolExecutor(cores) as pool:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * cores:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        cv2.setNumThreads(theirs)
