"""Files that are whole or absent, never half written, and folders that one run writes at a time."""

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
