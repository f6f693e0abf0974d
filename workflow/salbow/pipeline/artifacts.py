"""Reading what earlier jobs wrote."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from salbow import hdf5
from salbow.errors import SalbowError

FORMAT = 1
ABOUT = ("format", "parameters", "seconds")  # the attributes of every artifact


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """HDF5 records its own length, so a truncated file fails here. It is removed, and the next run rebuilds it."""
    try:
        file = hdf5.open_file(path)
    except OSError as error:
        if error.errno:
            raise
        path.unlink(missing_ok=True)
        raise SalbowError(f"{path} was damaged, and has been removed. Run the same command to rebuild it.") from None
    with file:
        yield file


def read(path: Path, name: str = "/") -> Any:
    """One array, or a group as a dictionary."""
    with opened(path) as file:
        if isinstance(file[name], h5py.Dataset):
            return file[name][()]
        return {key: value for key, value in hdf5.load(file[name]).items() if key not in ABOUT}


def names(digests: Sequence[str]) -> np.ndarray:
    return np.array(digests, "S")


class Table:
    """Arrays with a row a picture, spread over artifacts that each list their "digests", all in order."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        listed = [read(path, "digests") for path in paths]
        self.digests = np.concatenate(listed)
        self._starts = np.cumsum([0, *map(len, listed)])

    def read(self, name: str, digests: Any, columns: np.ndarray | None = None) -> np.ndarray:
        rows = np.searchsorted(self.digests, names(digests))
        assert np.array_equal(self.digests[rows], names(digests))
        owners, out = np.searchsorted(self._starts, rows, "right") - 1, None
        for owner in np.unique(owners):
            local = rows[owners == owner] - self._starts[owner]
            with opened(self.paths[owner]) as file:
                values = file[name][local.min() : local.max() + 1].take(local - local.min(), axis=0)
            values = values if columns is None else values.take(columns, axis=1)
            out = np.empty((len(rows), *values.shape[1:]), values.dtype) if out is None else out
            out[owners == owner] = values
        assert out is not None
        return out


class Channels:
    """The codes of a recipe's blocks, by the channel names of a model: "block sampler descriptor region"."""

    def __init__(self, blocks: Sequence[Sequence[Path]]) -> None:
        self._tables = [Table(paths) for paths in blocks]

    def read(self, channel: str, digests: Any) -> np.ndarray:
        block, name = channel.split(" ", 1)
        return self._tables[int(block)].read(f"codes/{name}", digests)


def batches(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def gather_sample(
    paths: Sequence[Path], descriptor: str, digests: Any, limit: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At most `limit` sampled patches of the given pictures: descriptors, centres, and each one's picture."""
    wanted, owners = names(digests), []
    for path in paths:
        listed = read(path, "digests")
        places = np.searchsorted(wanted, listed).clip(max=len(wanted) - 1)
        owners.append(np.where(wanted[places] == listed, places, -1)[read(path, "owners")])
    random, share = np.random.default_rng(seed), limit / max(sum((o >= 0).sum() for o in owners), 1)
    kept = [(o >= 0) & (random.random(len(o)) < share) for o in owners]
    x, centres = (
        np.concatenate([read(path, name)[rows] for path, rows in zip(paths, kept, strict=True)])
        for name in (descriptor, "centres")
    )
    return x, centres, np.concatenate(owners)[np.concatenate(kept)]


def read_fitted(sources: dict[str, list[Path | dict[str, Any]]]) -> dict[str, dict[str, Any]]:
    """What an encoder needs under each name, merged from artifacts and from values known beforehand."""
    return {
        name: {key: value for part in parts for key, value in (read(part) if isinstance(part, Path) else part).items()}
        for name, parts in sources.items()
    }
