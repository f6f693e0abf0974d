"""Writing a job's result, and reading what earlier jobs wrote."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from salbow import hdf5
from salbow.tables import Table

FORMAT = 1
_ABOUT = ("format", "parameters", "seconds", "costs")  # the attributes of every artifact


def write(path: Path, contents: Mapping[str, Any], parameters: Any, seconds: float, inputs: Sequence[str]) -> None:
    """`costs` has the CPU seconds of this artifact and of all that it was made from.

    Beside each is the number of "pictures" that they went into, for a stage that a new picture must also go through.
    """
    costs: dict[str, Any] = {}
    for source in (Path(file) for file in inputs if file.endswith(".h5")):
        with hdf5.open_file(source) as file:
            costs |= json.loads(file.attrs.get("costs", "{}"))
    costs["/".join(path.parts[-3:])] = seconds, contents.get("pictures", 0)
    about = {"format": FORMAT, "parameters": parameters, "seconds": seconds, "costs": costs}
    hdf5.write(path, contents, {} if "model_format" in contents else about)


def read(path: Path, name: str = "/") -> Any:
    """One array, or a group as a dictionary."""
    with hdf5.open_file(path) as file:
        if isinstance(file[name], h5py.Dataset):
            return file[name][()]
        return {key: value for key, value in hdf5.load(file[name]).items() if key not in _ABOUT}


def read_list(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_sample(
    paths: Sequence[Path], descriptor: str, digests: Any, limit: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At most `limit` sampled patches of the given pictures: descriptors, centres, and each one's picture."""
    table = Table(paths)
    counts = table.read("counts", digests)
    filled = np.arange(table.read("centres", digests[:1]).shape[1]) < counts[:, None]
    kept = filled & (np.random.default_rng(seed).random(filled.shape) < limit / max(counts.sum(), 1))
    return table.read(descriptor, digests)[kept], table.read("centres", digests)[kept], np.nonzero(kept)[0]


def read_fitted(
    keep: Sequence[float], codebook: Mapping[str, Path] | None, lsda: Path | None, selection: Path | None
) -> dict[str, dict[str, Any]]:
    """What an encoder needs. With no `selection` artifact, the share of patches is the largest candidate."""
    chosen = {"share": max(keep)} | (read(lsda) if lsda else {}) | (read(selection) if selection else {})
    return {name: read(path) for name, path in (codebook or {}).items()} | {"selection": chosen}
