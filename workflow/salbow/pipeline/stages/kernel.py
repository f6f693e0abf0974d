"""A stretch of rows of the comparisons with the training pictures, for each group of channels that shares a weight."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.learning.kernels import average
from salbow.pipeline.artifacts import read_list
from salbow.tables import Table, names

_COLUMNS = 1024  # in memory at once


def run(
    histograms: list[Path], rows: Path, columns: Path, stretch: tuple[int, int], groups: list[list[str]], kernel: str
) -> dict[str, Any]:
    table, these, others = Table(histograms), read_list(rows)[slice(*stretch)], read_list(columns)

    def compared(group: list[str], digests: list[str]) -> np.ndarray:
        return average(((table.read(f"codes/{c}", these), table.read(f"codes/{c}", digests)) for c in group), kernel)

    parts = [others[start : start + _COLUMNS] for start in range(0, len(others), _COLUMNS)]
    matrices = {str(i): np.hstack([compared(group, part) for part in parts]) for i, group in enumerate(groups)}
    return {"digests": names(these), **matrices}
