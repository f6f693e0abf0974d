"""The classifier of one recipe and split: its weights, A and C, and its scores on the test pictures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.rows import Split
from salbow.learning.learner import Learner
from salbow.pipeline.artifacts import Table, names, read_list
from salbow.recipe import Fitting, block_channel


def run(
    split: Path,
    columns: Path,
    histograms: list[list[Path]],
    kernel: list[list[Path]],
    groups: list[list[list[str]]],
    shares: list[float],
    settings: Fitting,
    keep: bool,
) -> dict[str, Any]:
    """The lists have an entry for each block. With `keep`, the machine is stored too."""
    pictures = Split.read(split)
    stored = Stored(names(pictures.digests), names(read_list(columns)), histograms, kernel, groups, shares)
    training, validation, test = (np.flatnonzero(pictures.roles == role) for role in ("train", "val", "test"))
    learner = Learner(stored, pictures.target, pictures.groups, **dict(settings)).fit(training, validation)
    result = {"digests": stored.digests[test], "scores": learner.scores(test), **learner.chosen}
    return result | ({"machine": vars(learner.machine())} if keep else {})


class Stored:
    """The artifacts, as the learner's features."""

    def __init__(
        self,
        digests: np.ndarray,
        columns: np.ndarray,
        histograms: list[list[Path]],
        kernel: list[list[Path]],
        groups: list[list[list[str]]],
        shares: list[float],
    ) -> None:
        self.digests, self._columns, self._histograms, self._tables = digests, columns, histograms, dict[int, Table]()
        places = [(b, g) for b, block in enumerate(groups) for g in range(len(block))]
        kernels = list(map(Table, kernel))
        self._matrices = [(kernels[b], str(g)) for b, g in places]
        self._channels = {block_channel(b, c): (b, c) for b, g in places for c in groups[b][g]}
        self.groups = [[block_channel(b, channel) for channel in groups[b][g]] for b, g in places]
        self.weights = np.array([shares[b] / len(groups[b]) for b, _ in places])
        self.compared, self.has_row = np.isin(digests, columns), np.isin(digests, kernels[0].digests)

    def compare(self, rows: np.ndarray, columns: np.ndarray) -> Iterator[np.ndarray]:
        numbers = np.searchsorted(self._columns, self.digests[columns])
        return (table.read(name, self.digests[rows], numbers) for table, name in self._matrices)

    def codes(self, channel: str, rows: np.ndarray) -> np.ndarray:
        block, name = self._channels[channel]
        if block not in self._tables:
            self._tables[block] = Table(self._histograms[block])
        return self._tables[block].read(f"codes/{name}", self.digests[rows])
