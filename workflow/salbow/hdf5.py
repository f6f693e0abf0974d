"""Nested dictionaries of arrays as HDF5 files, with no pickle."""

import hashlib
import io
import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from salbow.files import write_whole

_HEAD = 512  # bytes of the user block, which HDF5 passes over
_DEPTH, _MOST = 4, 100_000  # groups inside one another, and items in all
_PROBE = """
import signal, sys, h5py
signal.setitimer(signal.ITIMER_PROF, 1)
def visit(name, item):
    dict(item.attrs)
try:
    with h5py.File(sys.argv[1], "r", locking=False) as file:
        visit("", file)
        file.visititems(visit)
except Exception:
    sys.exit(3)
"""


class Unsound(Exception):
    """Says in a few words what is wrong with a file."""


def open_file(path: Path) -> h5py.File:
    """Without a lock, which NFS and Lustre often refuse. No file is changed once it has its name."""
    return h5py.File(path, "r", locking=False)


def is_truncated(path: Path) -> bool:
    """HDF5 records its own length, so such a file cannot be opened."""
    try:
        open_file(path).close()
    except OSError as error:
        if error.errno:
            raise
        return True
    return False


def write(path: Path, contents: Mapping[str, Any], attributes: Mapping[str, Any]) -> None:
    """Mappings become groups and arrays data sets. Any other value becomes an attribute, as JSON.

    If the contents ask for a "checksum", the file starts with the hash of all its other bytes.
    """
    image = io.BytesIO()  # in memory first, because HDF5 can crash when the disk fills under it
    with h5py.File(image, "w", userblock_size=_HEAD * ("checksum" in contents)) as file:
        _put(file, contents)
        file.attrs.update({name: json.dumps(value) for name, value in attributes.items()})
    whole = image.getbuffer()
    if "checksum" in contents:
        whole[:_HEAD] = _head(hashlib.sha256(whole[_HEAD:]))
    write_whole(path, whole)


def is_intact(path: Path) -> bool:
    """Whether the file starts with its checksum. HDF5 is not asked."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
        return head.startswith(b"sha256 ") and head == _head(hashlib.file_digest(file, "sha256"))


def probe(path: Path) -> None:
    """Damage can make HDF5 crash, or loop for ever. So another process looks first, with a second of CPU time."""
    status = subprocess.run([sys.executable, "-P", "-c", _PROBE, path], capture_output=True).returncode
    if status < 0 or status == 3:
        raise Unsound("HDF5 cannot read it")


def require_plain(file: h5py.File) -> None:
    """That the file holds no more than `write` makes: a small tree of arrays of numbers, each whole in this file."""
    waiting, seen, room = [(file["/"], 0)], set[Any](), file.id.get_filesize()
    while waiting:
        item, depth = waiting.pop()
        if item.id in seen or depth > _DEPTH or len(seen) > _MOST:
            raise Unsound("it has links, or too many groups")
        seen.add(item.id)
        if any(item.attrs.get_id(name).shape for name in item.attrs):
            raise Unsound("an attribute is not text")
        if isinstance(item, h5py.Group):
            if not all(isinstance(item.get(name, getlink=True), h5py.HardLink) for name in item):
                raise Unsound("it has links")
            waiting += [(child, depth + 1) for child in item.values()]
        elif item.external or item.id.get_create_plist().get_layout() != h5py.h5d.CONTIGUOUS:
            raise Unsound("it has external, virtual or compressed arrays")
        elif item.dtype.kind not in "uif" or not item.dtype.isnative or item.dtype.itemsize > 8:
            raise Unsound("an array is not of plain numbers")
        elif item.nbytes != item.id.get_storage_size() or (room := room - item.nbytes) < 0:
            raise Unsound("its arrays are larger than the file")


def load(group: h5py.Group) -> dict[str, Any]:
    items = {name: load(item) if isinstance(item, h5py.Group) else item[()] for name, item in group.items()}
    return items | attributes(group)


def attributes(group: h5py.Group) -> dict[str, Any]:
    return {name: json.loads(text) for name, text in group.attrs.items()}


def _head(checksum: Any) -> bytes:
    return f"sha256 {checksum.hexdigest()}\n".encode().ljust(_HEAD, b"\0")


def _put(group: h5py.Group, contents: Mapping[str, Any]) -> None:
    for name, value in contents.items():
        if isinstance(value, Mapping):
            _put(group.create_group(name), value)
        elif isinstance(value, np.ndarray | np.generic):
            group[name] = value
        else:
            group.attrs[name] = json.dumps(value)
