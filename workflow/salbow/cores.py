"""Spreading work over the cores: threads where it releases the interpreter's lock, and else one pool of processes."""

import atexit
import gc
import itertools
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

ONE_THREAD = {
    # Which also makes results independent of the number of cores.
    **dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
    ),
    # glibc would hand each picture's buffers back to the system, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}
_WORTH_PROCESSES = 100  # pictures: a new process spends about a second on imports
_CHUNK = 16  # pictures that share one trip to a process
_pools: dict[int, Any] = {}
_choosing = threading.Lock()
atexit.register(_pools.clear)  # while the modules that their finalisers use are still there


def available(wanted: int | None = None) -> int:
    """The cores that this process may use, which on a cluster are fewer than the node's; at most those `wanted`."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted or count, count)


def threaded(work: Callable[[Item], Answer], items: Iterable[Item], cores: int) -> list[Answer]:
    """`map` for work that releases the interpreter's lock."""
    with ThreadPoolExecutor(cores) as pool:
        return list(pool.map(work, items))


def submit(cores: int, work: Callable[..., Answer], *arguments: Any) -> "Future[Answer]":
    """Call `work` in one of `cores` single-threaded processes, which stay warm and end with this one."""
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    with _choosing:
        if cores in _pools:
            try:
                return _pools[cores].submit(work, *arguments)
            except BrokenProcessPool:  # one was killed, or Ctrl-C ended them all
                pass
        _pools[cores] = ProcessPoolExecutor(
            cores, timeout=600, initializer=_begin, initargs=(os.getpid(),), env=ONE_THREAD
        )
        return _pools[cores].submit(work, *arguments)


def in_order(work: Callable[[Item], Answer], items: Iterable[Item], cores: int | None) -> Iterator[Answer]:
    """`map` over pictures in parallel, only a little ahead of the caller. `work` must be small to pickle."""
    cores, items = available(cores), iter(items)
    first = list(itertools.islice(items, _WORTH_PROCESSES))
    if len(first) < _WORTH_PROCESSES:
        yield from _here(work, first, cores)
        return
    items, pending = itertools.chain(first, items), deque[Future[list[Answer]]]()
    try:
        while (chunk := list(itertools.islice(items, _CHUNK))) or pending:
            pending += [submit(cores, _each, work, chunk)] if chunk else []
            if not chunk or len(pending) > 3 * cores:
                yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _each(work: Callable[[Item], Answer], items: list[Item]) -> list[Answer]:
    return [work(item) for item in items]


def _here(work: Callable[[Item], Answer], items: list[Item], cores: int) -> list[Answer]:
    import cv2
    from threadpoolctl import threadpool_limits

    theirs = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            return threaded(work, items, cores)
    finally:
        cv2.setNumThreads(theirs)


def _begin(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.05)
        os._exit(1)

    from joblib.externals.loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = 2**32  # or a process that has loaded a network is taken to leak
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or the interpreter sweeps every object on its way out
    threading.Thread(target=end_with_parent, daemon=True).start()
