"""A job's words go to its log, but people should see that a download is under way."""

import functools
import sys
import threading
import time
from pathlib import Path

from salbow.weights import FETCHING


@functools.cache
def relay(log: Path) -> None:
    """From now on, repeat on the terminal what the `weights` job with this log says of its download."""
    log.unlink(missing_ok=True)
    threading.Thread(target=_follow, args=(log,), daemon=True).start()


def _follow(log: Path) -> None:
    terminal, told, text = sys.__stderr__, 0, ""
    wipe = "\r\033[K" if terminal and terminal.isatty() else ""  # the progress bar, which is drawn again below
    while " s of CPU" not in text:
        time.sleep(0.1)
        text = log.read_text(errors="replace") if log.exists() else ""
        lines = [line for line in text.split("\n")[:-1] if line.startswith(FETCHING)]
        for line in lines[told:]:
            print(wipe + line, file=terminal, flush=True)
        told = len(lines)
