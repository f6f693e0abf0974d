"""Files that are whole or absent, folders that one run writes at a time, and logs."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from salbow.errors import SalbowError

_locks: dict[Path, Any] = {}


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a unique temporary name, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes | memoryview) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def lock(root: Path) -> None:
    """Take a folder of artifacts until the process ends, however it ends, so that no lock is ever stale."""
    import filelock

    root.mkdir(parents=True, exist_ok=True)
    try:
        _locks.setdefault(root.resolve(), filelock.FileLock(root.resolve() / "lock", thread_local=False)).acquire(0)
    except filelock.Timeout:
        raise SalbowError(f"Another salbow run is using {root}. Wait for it, or use another folder.") from None


@contextmanager
def errors_to(log: Path) -> Iterator[None]:
    """Send standard error to a file, that of native code and of children too. `sys.__stderr__` stays as it was."""
    theirs = sys.__stderr__
    with open(os.dup(2), "w", errors="backslashreplace") as terminal:  # noqa: PTH123
        with log.open("w") as file:
            os.dup2(file.fileno(), 2)
        sys.__stderr__ = terminal  # type: ignore[misc]
        try:
            yield
        finally:
            os.dup2(terminal.fileno(), 2)
            sys.__stderr__ = theirs  # type: ignore[misc]
