"""The classifier of one recipe and split: its weights, A and C, and its scores on the test pictures."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.learning import ridge
from salbow.learning.kernels import fuse, similarity, unit
from salbow.learning.machine import Machine
from salbow.learning.tuning import FIT, Choice, tune
from salbow.pipeline.artifacts import Channels, Table, batches

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard, Split
    from salbow.recipe import Fitting

_BATCH = 1024
_WEIGHT_LIMIT = 1600  # the most pictures that weights are learned on


def run(split: Split, keep: list[str], **inputs: Any) -> dict[str, Any]:
    """`keep` lists the roles of the pictures that the stored machine is fitted to; with none, it is not stored."""
    trainer = Trainer(split, **inputs)
    machine, test = trainer.fit(split.having("train")), split.having("test").distinct.digests
    scores = [trainer.scores(machine, test[rows]) for rows in batches(len(test), _BATCH // 4)]
    result = {
        "digests": np.array(test, "S"),
        "scores": np.vstack([np.zeros((0, machine.n_classes)), *scores]),
        "channels": trainer.groups,
        "weights": trainer.weights.tolist(),
        **trainer.choice._asdict(),
    }
    if keep:
        result["machine"] = vars(machine if keep == ["train"] else trainer.fit(split.having(*keep)))
    return result


class Trainer:
    """Chooses the settings on training and validation pictures, and then fits with them."""

    def __init__(
        self,
        split: Split,
        settings: Fitting,
        columns: Shard,
        kernels: list[list[Path]],
        codes: list[list[Path]],
        groups: list[list[list[str]]],
        weights: list[float],
    ) -> None:
        """`kernels`, `codes`, `groups` and `weights` have an entry for each block."""
        self.settings, self.columns, self.codes = settings, np.array(columns.digests), Channels(codes)
        self.tables = [Table(paths) for paths in kernels]
        self.places = [(b, g) for b, block in enumerate(groups) for g in range(len(block))]
        self.groups = [[f"{b} {channel}" for channel in groups[b][g]] for b, g in self.places]
        training, validation = split.having("train").for_tuning(), split.having("val").for_tuning()
        self.weights = np.array([weights[b] / len(groups[b]) for b, _ in self.places])
        if settings.weights != "given" and len(self.places) > 1:
            self.weights = self._learn_weights(training.for_tuning(_WEIGHT_LIMIT))
        self.weights /= self.weights.sum()
        self.choice = self._choose(training, validation)

    def fit(self, training: Split) -> Machine:
        choice, basis, coefficients = self.choice, {}, np.zeros(0)
        if np.isin(training.digests, self.columns).all():
            kernel = similarity(self._fused(training.digests, training.digests), choice.width)
            coefficients, bias = FIT[self.settings.classifier](kernel, training.truth, choice.c)
            if not choice.width:
                basis, coefficients = self._fold(training.digests, coefficients), np.zeros(0)
        else:
            basis, bias = self._stream(training)
        self.fitted = training.digests
        n_classes, pairwise = training.truth.shape[1], self.settings.classifier == "one-vs-one"
        return Machine(
            n_classes,
            pairwise,
            self.groups,
            self.weights,
            choice.width,
            choice.sharpness,
            basis,
            coefficients,
            bias,
        )

    def scores(self, machine: Machine, digests: tuple[str, ...]) -> np.ndarray:
        """Of the machine last fitted."""
        if machine.width:
            return machine.from_distances(self._fused(digests, self.fitted))
        return machine.scores({channel: self.codes.read(channel, digests) for channel in machine.basis})

    def _parts(self, rows: Any, columns: np.ndarray) -> Iterator[np.ndarray]:
        numbers = np.searchsorted(self.columns, columns)
        return (self.tables[b].read(str(g), rows, numbers) for b, g in self.places)

    def _fused(self, rows: Any, columns: np.ndarray) -> np.ndarray:
        return fuse(self._parts(rows, columns), self.weights)

    def _widths(self, distances: np.ndarray) -> list[float]:
        """A is a multiple of the mean distance between training pictures."""
        mean = max(float(distances.mean()), 1e-6)
        return [a * mean for a in self.settings.a] if self.settings.kernel == "chi2" else [0.0]

    def _learn_weights(self, training: Split) -> np.ndarray:
        """One picture stands for each group, since repeat shots would favour the channel that finds repeats."""
        training = training.take(np.unique(training.group_numbers))
        parts = self._parts(training.digests, training.digests)
        kernels = np.stack([similarity(part, self._widths(part)[0]) for part in parts])
        return ridge.learn_weights(kernels, training.truth)

    def _choose(self, training: Split, validation: Split) -> Choice:
        fused = self._fused(np.concatenate([training.digests, validation.digests]), training.digests)
        return tune(
            fused,
            np.vstack([training.truth, validation.truth]),
            training.group_numbers,
            classifier=self.settings.classifier,
            widths=self._widths(fused[: len(training)]),
            cs=self.settings.c,
            n_folds=self.settings.folds,
            multilabel=training.multilabel,
        )

    def _shares(self) -> dict[str, float]:
        return {c: w / len(group) for group, w in zip(self.groups, self.weights.tolist(), strict=True) for c in group}

    def _fold(self, digests: np.ndarray, coefficients: np.ndarray) -> dict[str, np.ndarray]:
        """A linear machine's weights on each channel."""
        basis: dict[str, Any] = dict.fromkeys(self._shares(), 0)
        for channel, share in self._shares().items():
            for rows in batches(len(digests), _BATCH // 2):
                codes = unit(self.codes.read(channel, digests[rows]))
                basis[channel] += (share * coefficients[rows].T).astype(np.float32) @ codes
        return basis

    def _stream(self, training: Split) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The same weights, and the bias, with no kernel."""
        roots = {channel: share**0.5 for channel, share in self._shares().items()}
        features = (
            (
                rows,
                np.hstack([root * unit(self.codes.read(c, training.digests[rows])) for c, root in roots.items()]),
            )
            for rows in batches(len(training), _BATCH)
        )
        weights, bias = ridge.fit_streamed(features, training.truth, self.choice.c)
        ends = np.cumsum([self.codes.read(channel, training.digests[:1]).shape[1] for channel in roots])
        parts = zip(roots.items(), np.split(weights, ends[:-1], axis=1), strict=True)
        return {channel: (root * part).astype(np.float32) for (channel, root), part in parts}, bias
