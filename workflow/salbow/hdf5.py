"""Nested dictionaries of arrays as HDF5 files, with no pickle."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from salbow.files import write_whole


def open_file(path: Path) -> h5py.File:
    """Without a lock, which NFS and Lustre often refuse. No file is changed once it has its name."""
    return h5py.File(path, "r", locking=False)


def write(path: Path, contents: Mapping[str, Any], attributes: Mapping[str, Any]) -> None:
    """Mappings become groups and arrays data sets. Any other value becomes an attribute, as JSON."""
    image = io.BytesIO()  # in memory first, because HDF5 can crash when the disk fills under it
    with h5py.File(image, "w") as file:
        _put(file, contents)
        file.attrs.update({name: json.dumps(value) for name, value in attributes.items()})
    write_whole(path, image.getbuffer())


def load(group: h5py.Group) -> dict[str, Any]:
    items = {name: load(item) if isinstance(item, h5py.Group) else item[()] for name, item in group.items()}
    return items | attributes(group)


def attributes(group: h5py.Group) -> dict[str, Any]:
    return {name: json.loads(text) for name, text in group.attrs.items()}


def _put(group: h5py.Group, contents: Mapping[str, Any]) -> None:
    for name, value in contents.items():
        if isinstance(value, Mapping):
            _put(group.create_group(name), value)
        elif isinstance(value, np.ndarray | np.generic):
            group[name] = value
        else:
            group.attrs[name] = json.dumps(value)
