"""From stored comparisons and codes to a classifier: its channel weights, A, C, coefficients and calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, Self

import numpy as np

from salbow.learning import ridge
from salbow.learning.folds import ranks
from salbow.learning.kernels import fuse, similarity, unit
from salbow.learning.limits import TUNING_LIMIT
from salbow.learning.machine import Machine
from salbow.learning.target import Target
from salbow.learning.tuning import Trial, Tuner, widths

_PER_WEIGHT, _WEIGHT_LIMIT = 300, 1600  # pictures that weights are learned on: for each weight, and at most
_RIDGE_LIMIT = 800  # pictures that choose a ridge's C, which changes little with their number
_FEWEST = 10  # pictures that weights are worth learning on


class Features(Protocol):
    """What is stored about pictures, which are row numbers."""

    groups: list[list[str]]  # of channels that share a weight
    weights: np.ndarray  # the given weight of each group
    compared: np.ndarray  # whether each picture is a column of the comparisons
    has_row: np.ndarray  # whether it is a row of them

    def compare(self, rows: np.ndarray, columns: np.ndarray) -> Iterator[np.ndarray]:
        """A float32 matrix for each group: chi-square distances, or cosines."""

    def codes(self, channel: str, rows: np.ndarray) -> np.ndarray: ...


class Learner:
    """Takes the keys of a recipe's fitting. `target` and `groups` have a row for every picture."""

    chosen: dict[str, Any]

    def __init__(
        self,
        features: Features,
        target: Target,
        groups: np.ndarray,
        *,
        kernel: str,
        weights: str,
        classifier: str,
        a: Sequence[float],
        c: Sequence[float],
        folds: int,
    ) -> None:
        self.features, self.target, self.groups = features, target, groups
        self.kernel, self.learns_weights, self.a, self.c, self.folds = kernel, weights != "given", a, c, folds
        self.classifier = "one-vs-rest" if target.several and classifier == "one-vs-one" else classifier

    def fit(self, training: np.ndarray, validation: np.ndarray) -> Self:
        """Fit to `training`, and read no label but theirs and those of `validation`.

        Validation pictures choose the settings if they have every class. If not, held-out training pictures do.
        """
        features, training, validation = self.features, np.sort(training), np.sort(validation).astype(int)
        validation = self._evenly(validation[features.has_row[validation]], TUNING_LIMIT)
        if (self.target.take(training).counts > 0)[self.target.take(validation).counts == 0].any():
            validation = validation[:0]
        columns = training[features.compared[training]]
        self._training, self._weights = training, self._weigh(columns)
        fused = self._fused(np.concatenate([columns, validation]), columns)

        quick = self.classifier == "ridge" and not len(validation)
        some = self.target.take(columns).evenly(_RIDGE_LIMIT if quick else TUNING_LIMIT)
        part = fused[np.ix_(np.r_[some, len(columns) : len(fused)], some)]
        tuner = self._tuner(columns[some], validation)
        width, c, trial = tuner.choose(part, widths(part[: len(some)], self.kernel, self.a), self.c)

        tuner = self._tuner(training, validation)
        basis: dict[str, np.ndarray] = {}
        if len(columns) < len(training):
            coefficients, (basis, bias, trial) = np.zeros(0), self._stream(tuner, validation, c)
        elif quick and len(some) < len(columns):
            fitted = ridge.Dual(similarity(fused, width), tuner.training.truth, c)
            rows = tuner.training.evenly(TUNING_LIMIT)
            trial = tuner.left_out(rows, fitted.leave_out(tuner.groups)[rows])
            coefficients, bias = fitted.coefficients, fitted.bias
        else:
            kernel = similarity(fused, width)
            coefficients, bias = tuner.fit(kernel[: len(columns)], c)
            trial = trial if len(some) == len(columns) else tuner.trial(kernel, c)

        sharpness, offsets, _ = trial.calibration
        self._machine = Machine(
            n_classes=len(offsets),
            pairwise=self.classifier == "one-vs-one",
            groups=features.groups,
            weights=self._weights,
            width=width,
            sharpness=sharpness,
            basis=basis,
            coefficients=coefficients,
            bias=bias,
            offsets=offsets,
            several=self.target.several,
        )
        self.chosen = {"width": width, "c": c, "score": trial.score}
        self.chosen |= {"channels": features.groups, "weights": self._weights.tolist()}
        if self.target.several:  # the raw scores at which a label's probability is 0.5
            self.chosen["thresholds"] = (-offsets / np.maximum(sharpness, 1e-9)).tolist()
        return self

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Calibrated, (rows, classes)."""
        scores = np.empty((len(rows), self._machine.n_classes))
        stored = self.features.has_row[rows] & bool(self._machine.coefficients.size)
        for part in ridge.batches(np.flatnonzero(stored)):
            scores[part] = self._machine.from_comparisons(self._fused(rows[part], self._training))
        for part in ridge.batches(np.flatnonzero(~stored)):
            scores[part] = self.machine().scores({c: self.features.codes(c, rows[part]) for c in self._shares()})
        return scores

    def machine(self) -> Machine:
        """The whole of it, which needs no stored comparison."""
        machine, read = self._machine, self.features.codes
        if not machine.basis and machine.width:
            machine.basis = {channel: read(channel, self._training) for channel in self._shares()}
        elif not machine.basis:
            parts = ridge.batches(np.arange(len(self._training)))
            for channel, share in self._shares().items():
                terms = (
                    machine.coefficients[p].T @ unit(read(channel, self._training[p]), machine.coefficients.dtype.type)
                    for p in parts
                )
                machine.basis[channel] = np.asarray(share * sum(terms), np.float32)
        return machine if machine.width else replace(machine, coefficients=np.zeros(0))

    def _evenly(self, rows: np.ndarray, limit: int) -> np.ndarray:
        return rows[self.target.take(rows).evenly(limit)]

    def _tuner(self, training: np.ndarray, validation: np.ndarray) -> Tuner:
        take = self.target.take
        return Tuner(take(training), take(validation), self.groups[training], self.classifier, self.folds)

    def _fused(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return fuse(self.features.compare(rows, columns), self._weights.astype(np.float32))

    def _shares(self) -> dict[str, float]:
        pairs = zip(self.features.groups, self._weights.tolist(), strict=True)
        return {channel: weight / len(group) for group, weight in pairs for channel in group}

    def _weigh(self, rows: np.ndarray) -> np.ndarray:
        """One picture stands for a group of one class, since repeat shots would favour the channel that finds repeats.

        A group of several classes is a site or the like, and gives more where such groups are few.
        """
        given, strata = self.features.weights, self.target.take(rows).strata
        group = np.unique(self.groups[rows], return_inverse=True)[1]
        rank = ranks(group * (strata.max() + 1) + strata)
        mixed = np.bincount(group[rank == 0])[group] > 1
        rows = rows[(rank == 0) | mixed & (rank * np.count_nonzero(rank == 0) < _PER_WEIGHT)]
        rows = self._evenly(rows, min(_PER_WEIGHT * len(given), _WEIGHT_LIMIT))
        truth = self.target.truth[rows]
        if not self.learns_weights or len(given) == 1 or len(rows) < _FEWEST or (truth == truth[0]).all():
            return given / given.sum()
        parts = self.features.compare(rows, rows)
        kernels = np.stack([similarity(part, widths(part, self.kernel, self.a)[0]) for part in parts])
        return ridge.learn_weights(kernels, truth)

    def _stream(
        self, tuner: Tuner, validation: np.ndarray, c: float
    ) -> tuple[dict[str, np.ndarray], np.ndarray, Trial]:
        """A linear ridge's weights on each channel, its bias and its trial, with no kernel."""
        roots, codes = {channel: share**0.5 for channel, share in self._shares().items()}, self.features.codes

        def read(rows: np.ndarray) -> np.ndarray:
            return np.hstack([root * unit(codes(channel, rows)) for channel, root in roots.items()])

        fitted = ridge.Primal(lambda rows: read(self._training[rows]), tuner.training.truth, c)
        if len(validation):
            trial = tuner.validate(
                np.vstack([read(p) @ fitted.weights.T for p in ridge.batches(validation)]) + fitted.bias
            )
        else:
            rows = tuner.training.evenly(TUNING_LIMIT)
            trial = tuner.left_out(rows, fitted.leave_out(tuner.groups, rows))
        ends = np.cumsum([codes(channel, self._training[:1]).shape[1] for channel in roots])
        parts = zip(roots.items(), np.split(fitted.weights, ends[:-1], axis=1), strict=True)
        return {channel: (root * part).astype(np.float32) for (channel, root), part in parts}, fitted.bias, trial
