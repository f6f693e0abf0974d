"""Time and peak memory, of a call or of a command, with the contenders taking turns. Linux only."""

import contextlib
import ctypes
import os
import re
import subprocess
import time
from pathlib import Path


def best_blas_kernel():
    """OpenBLAS does not know some recent processors, and then falls back on a slow kernel. Call this first."""
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    os.environ.pop("OPENBLAS_L2_SIZE", None)


def race(*calls, rounds=5):
    """For each call: its answer, its best time in seconds, and the megabytes that it added at its peak."""
    answers, peaks, times = [call() for call in calls], [], [[] for _ in calls]
    for call in calls:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = _status("VmRSS")
        call()
        peaks.append(_status("VmHWM") - before)
    for _ in range(rounds):
        for call, record in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            record.append(time.perf_counter() - start)
    return list(zip(answers, map(min, times), peaks, strict=True))


def command(arguments, **options):
    """Wall seconds, the peak megabytes of its largest process, and what it printed."""
    import psutil

    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    while True:
        try:
            printed = process.communicate(timeout=0.25)[0].decode()
            break
        except subprocess.TimeoutExpired:
            with contextlib.suppress(OSError, TypeError, psutil.Error):  # a process may end at any moment
                peak = max(peak, *(_status("VmHWM", p.pid) for p in (process, *process.children(recursive=True))))
    if process.returncode:
        raise SystemExit(printed)
    return time.perf_counter() - start, peak, printed


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def _status(field, pid="self"):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
