"""The classifier of one recipe and split: its weights, A and C, and its scores on the test pictures."""

import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.rows import Split
from salbow.learning.learner import Learner
from salbow.pipeline.artifacts import read_list
from salbow.recipe import Fitting, block_channel
from salbow.tables import Table, names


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
    stored = Stored(
        names(pictures.digests), names(read_list(columns)), zip(histograms, kernel, groups, shares, strict=True)
    )
    training, validation, test = (np.flatnonzero(pictures.roles == role) for role in ("train", "val", "test"))
    learner = Learner(stored, pictures.target, pictures.groups, **dict(settings)).fit(training, validation)
    result = {"digests": stored.digests[test], "scores": learner.scores(test), **learner.chosen}
    return result | ({"machine": vars(learner.machine())} if keep else {})


class Stored:
    """The artifacts, as the learner's features. Each of the `blocks` has its histograms, kernel, groups and share."""

    def __init__(self, digests: np.ndarray, columns: np.ndarray, blocks: Iterable[tuple[Any, ...]]) -> None:
        self.digests, self._columns, self.groups, weights = digests, columns, list[list[str]](), []
        self._matrices, self._channels = list[tuple[Table, str]](), dict[str, tuple[Callable[[], Table], str]]()
        for number, (histograms, kernel, groups, share) in enumerate(blocks):
            rows, codes = Table(kernel), functools.cache(functools.partial(Table, histograms))
            self._matrices += [(rows, str(g)) for g in range(len(groups))]
            self._channels |= {block_channel(number, c): (codes, c) for group in groups for c in group}
            self.groups += [[block_channel(number, channel) for channel in group] for group in groups]
            weights += [share / len(groups)] * len(groups)
        self.weights = np.array(weights)
        self.compared, self.has_row = np.isin(digests, columns), np.isin(digests, rows.digests)

    def compare(self, rows: np.ndarray, columns: np.ndarray) -> Iterator[np.ndarray]:
        numbers = np.searchsorted(self._columns, self.digests[columns])
        return (table.read(name, self.digests[rows], numbers) for table, name in self._matrices)

    def codes(self, channel: str, rows: np.ndarray) -> np.ndarray:
        table, name = self._channels[channel]
        return table().read(f"codes/{name}", self.digests[rows])
