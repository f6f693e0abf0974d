"""A progress bar in place of Snakemake's log. Artifacts appear whole, so their existence is the progress."""

import contextlib
import json
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

_EFFORT = {"saliency": 8, "diffusion": 20, "sift": 4, "histograms": 30}  # for a picture, beside decoding it
_PATIENCE = 2  # seconds, before a bar is worth its imports
_QUIET = 10  # seconds between lines, where there is no terminal


@contextlib.contextmanager
def showing_progress(todo: Path) -> Iterator[None]:
    """`todo` maps each artifact that is still to be made to its pictures. It is replaced after each checkpoint."""
    ended = threading.Event()
    thread = threading.Thread(target=_watch, args=(todo, ended), daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _watch(todo: Path, ended: threading.Event) -> None:
    earlier = todo.stat().st_mtime_ns if todo.exists() else 0  # the last run's
    if ended.wait(_PATIENCE):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    console, said, stamp, waiting = Console(file=sys.__stderr__), time.monotonic(), earlier, dict[str, int]()
    columns = TextColumn("{task.description:<10}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    options = {"transient": True, "auto_refresh": False, "redirect_stderr": False, "disable": not console.is_terminal}
    with Progress(*columns, console=console, redirect_stdout=sys.stdout.isatty(), **options) as progress:  # type: ignore[arg-type]
        number = progress.add_task("starting", total=None)
        while not ended.wait(0.5):
            if todo.exists() and stamp != (stamp := todo.stat().st_mtime_ns):
                waiting = {p: n * _EFFORT.get(Path(p).parts[-3], 1) for p, n in json.loads(todo.read_bytes()).items()}
                progress.reset(number, total=sum(waiting.values()) or 1)
            for path in [path for path in waiting if Path(path).exists()]:
                progress.advance(number, waiting.pop(path))
            stage = Path(max(waiting, key=waiting.__getitem__)).parts[-3] if waiting else "working"
            progress.update(number, description=stage, refresh=True)
            task = progress.tasks[0]
            if not console.is_terminal and task.percentage > 10 and time.monotonic() > said + _QUIET:
                left = (task.elapsed or 0) * (100 / task.percentage - 1)
                console.print(f"{stage}: {task.percentage:.0f} % done, about {left:.0f} s left")
                said = time.monotonic()
