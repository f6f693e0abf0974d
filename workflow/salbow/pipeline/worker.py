"""Worker processes that stay warm between jobs.

A fresh interpreter spends about a second on imports and on loading compiled kernels, which is more than most
jobs take. A worker pays that once. It reads pickled jobs from its standard input, and ends when that closes.
"""

import contextlib
import gc
import importlib
import os
import pickle
import queue
import resource
import signal
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from salbow.errors import SalbowError

if TYPE_CHECKING:
    from salbow.pipeline.jobs import Job

_ENVIRONMENT = {
    # One thread a job, which also makes results independent of the number of cores.
    **dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
    ),
    # glibc would hand each picture's buffers back to the system, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}
_idle: "list[subprocess.Popen[bytes]]" = []
os.register_at_fork(after_in_child=_idle.clear)


def start(count: int = 1) -> None:
    """Have `count` workers ready, ahead of their first jobs."""
    _idle.extend([_new() for _ in range(count - len(_idle))])


def execute(job: "Job", log: str | Path) -> None:
    """Run a job in an idle worker. A failure names the stage, the picture and the log."""
    try:
        while (worker := _idle.pop()).poll() is not None:  # Ctrl-C ends idle workers too
            pass
    except IndexError:
        worker = _new()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump((job, str(log)), worker.stdin)
        worker.stdin.flush()
        failure = pickle.load(worker.stdout)
        _idle.append(worker)
    except (EOFError, BrokenPipeError):
        failure = f"its process ended with status {worker.wait()}, perhaps for lack of memory"
    if failure:
        raise SalbowError(f"The {job.stage} stage failed: {failure}; log: {Path(log).absolute()}")


def _new() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT)


def _attempt(job: "Job", log: Path) -> str:
    """Returns what went wrong, if anything."""
    start = time.perf_counter()
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(f"{job.stage} {job.parameters}\n")
        with log.open("a") as file, contextlib.redirect_stderr(file):
            seconds = job.run()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
            print(
                f"{seconds:.2f} s of CPU, {time.perf_counter() - start:.2f} s in all; worker's peak: {peak} MB",
                file=file,
            )
    except Exception as error:
        with contextlib.suppress(OSError), log.open("a", errors="backslashreplace") as file:
            traceback.print_exc(file=file)
        cause = " ".join(str(error).split())
        return "; ".join([cause.rstrip(".") or type(error).__name__, *getattr(error, "__notes__", [])])
    return ""


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers, jobs = os.fdopen(os.dup(1), "wb", buffering=0), queue.SimpleQueue[tuple["Job", str]]()
    os.dup2(2, 1)

    def listen() -> None:  # in a thread, so that a worker ends with its parent even in the middle of a job
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        except EOFError:
            pass
        except Exception:
            traceback.print_exc()
        os._exit(0)

    gc.set_threshold(100_000)
    importlib.import_module("salbow.pipeline.stages.histograms")  # what nearly every job needs
    threading.Thread(target=listen, daemon=True).start()
    while True:
        job, log = jobs.get()
        pickle.dump(_attempt(job, Path(log)), answers)


if __name__ == "__main__":
    _serve()
