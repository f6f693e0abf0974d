"""Spreading pictures over the cores."""

import itertools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_WORTH_FORKING = 32  # items
_work: Callable[[Any], Any]  # of a forked process


def available() -> int:
    """The cores that this process may use, which on a cluster are fewer than the node's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    work: Callable[[Item], Answer], items: Iterable[Item], cores: int | None, *, fork: bool = False
) -> Iterator[Answer]:
    """`map` in parallel, only a few items ahead of the caller.

    Threads queue for the interpreter when pictures are small. So the command line, which knows that its process
    has no other threads, allows a `fork`.
    """
    import cv2
    from threadpoolctl import threadpool_limits

    cores, theirs, pending = cores or available(), cv2.getNumThreads(), deque[Future[Answer]]()
    first = list(itertools.islice(items := iter(items), _WORTH_FORKING))
    fork = fork and cores > 1 and len(first) == _WORTH_FORKING and sys.platform == "linux"
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1), _forked(work, cores) if fork else ThreadPoolExecutor(cores) as pool:
            for item in itertools.chain(first, items):
                pending.append(pool.submit(_call if fork else work, item))
                if len(pending) > 8 * cores:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        cv2.setNumThreads(theirs)


def _forked(work: Callable[[Any], Any], cores: int) -> Executor:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    def begin() -> None:
        global _work
        _work = work
        threading.Thread(target=end_with_parent, daemon=True).start()

    return ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), begin)


def _call(item: Any) -> Any:
    return _work(item)


def threaded(work: Callable[[Item], Answer], items: Iterable[Item], cores: int) -> list[Answer]:
    """`map` for work that releases the interpreter's lock."""
    with ThreadPoolExecutor(cores) as pool:
        return list(pool.map(work, items))
