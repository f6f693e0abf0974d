"""Arrays with a row a picture, spread over several HDF5 files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from salbow import hdf5


def names(digests: Any) -> np.ndarray:
    return np.array(digests, "S32")


class Table:
    """Each file lists its pictures' "digests". One that is in two is read from the first."""

    def __init__(self, paths: Sequence[Path]) -> None:
        listed = []
        for path in paths:
            with hdf5.open_file(path) as file:
                listed.append(file["digests"][()])
        self.paths, self._starts = paths, np.cumsum([0, *map(len, listed)])
        self.digests, self._rows = np.unique(np.concatenate(listed), return_index=True)

    def read(self, name: str, digests: Any, columns: np.ndarray | None = None) -> np.ndarray:
        places = np.searchsorted(self.digests, names(digests))
        assert np.array_equal(self.digests[places], names(digests))
        rows, out = self._rows[places], None
        owners = np.searchsorted(self._starts, rows, "right") - 1
        for owner in np.unique(owners):
            local = rows[owners == owner] - self._starts[owner]
            with hdf5.open_file(self.paths[owner]) as file:
                values = file[name][local.min() : local.max() + 1].take(local - local.min(), axis=0)
            values = values if columns is None else values.take(columns, axis=1)
            out = np.empty((len(rows), *values.shape[1:]), values.dtype) if out is None else out
            out[owners == owner] = values
        assert out is not None
        return out
