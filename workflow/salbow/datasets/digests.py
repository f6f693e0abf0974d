"""The hash of each file's contents, remembered for as long as the file is unchanged."""

import contextlib
import json
import os
import time
from pathlib import Path

from salbow.cores import threaded
from salbow.files import write_whole
from salbow.fingerprints import digest, fingerprint
from salbow.pictures import UnreadablePicture, contents

_BATCH = 32  # files
_SETTLED = 2e9  # nanoseconds: a file that is younger could change again within the same tick of its clock


def digests(paths: list[str], cache: Path, cores: int, *, remember: bool = True) -> list[str]:
    """Empty for a file that cannot be opened. `cache` is a folder, with a record for each tree of files."""
    record, known = cache / f"{fingerprint(os.path.commonpath([min(paths), max(paths)]) if paths else '')}.json", {}
    with contextlib.suppress(OSError, ValueError):
        known = json.loads(record.read_bytes())
    stamps = {path: _stamp(path) for path in paths}
    found = {path: (known[stamp], stamp) for path, stamp in stamps.items() if stamp in known}
    new = [path for path, stamp in stamps.items() if stamp not in known]
    batches = [new[start : start + _BATCH] for start in range(0, len(new), _BATCH)]
    for batch in threaded(lambda batch: {path: _hashed(path) for path in batch}, batches, cores):
        found |= batch
    if remember and (now := {stamp: value for value, stamp in found.values() if stamp}) != known:
        write_whole(record, json.dumps(now).encode())
    return [found[path][0] if path in found else "" for path in paths]


def _hashed(path: str) -> tuple[str, str]:
    """The digest, and the file's stamp if that will tell a change."""
    stamp = _stamp(path)
    try:
        found = digest(contents(path))
    except UnreadablePicture:
        return "", ""
    return found, stamp * (stamp == _stamp(path))


def _stamp(path: str) -> str:
    """What changes when a file does, even if its size and modification time are put back."""
    try:
        s = os.stat(path)  # noqa: PTH116
    except OSError:
        return ""
    settled = abs(time.time_ns() - s.st_ctime_ns) > _SETTLED
    return f"{s.st_size} {s.st_mtime_ns} {s.st_ctime_ns} {s.st_ino} {path}" * settled
