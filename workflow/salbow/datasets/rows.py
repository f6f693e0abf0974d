"""Labelled pictures as jobs see them: by their contents, so that a moved file changes nothing."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from salbow.datasets.dataset import Dataset
from salbow.learning.target import Target, kind


@dataclass(frozen=True, eq=False)
class Split:
    """Pictures with their roles, in the order of their digests. A file's copies each have a row."""

    digests: np.ndarray
    target: Target
    groups: np.ndarray  # pictures with the same value are never on both sides of a fold
    roles: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> list[Self]:
        """Each split of the data set, and then one that trains on every picture."""
        pictures = sorted(dataset.pictures, key=lambda p: (p.digest, p.labels))
        digests, groups = np.array([(p.digest, p.group or p.digest) for p in pictures]).T
        target, roles = dataset.target(pictures), np.array([(*p.roles, "train") for p in pictures]).T
        return [cls(digests, target, groups, column).having("train", "val", "test") for column in roles]

    @classmethod
    def read(cls, path: Path) -> Self:
        listed = json.loads(path.read_bytes())
        truth = np.zeros((len(listed["digests"]), listed["classes"]), bool)
        truth.flat[listed["labels"]] = True
        digests, groups, roles = (np.array(listed[name]) for name in ("digests", "groups", "roles"))
        return cls(digests, kind(listed["several"])(truth), groups, roles)

    def listed(self) -> dict[str, Any]:
        """What `read` reads."""
        truth, groups = self.target.truth, self.group_numbers
        arrays = {"digests": self.digests, "labels": np.flatnonzero(truth), "groups": groups, "roles": self.roles}
        return {"classes": truth.shape[1], "several": self.target.several} | {n: a.tolist() for n, a in arrays.items()}

    @property
    def group_numbers(self) -> np.ndarray:
        """The row of each group's first picture, which renaming a group leaves alone."""
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        return first[group]

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.digests.tolist()))

    def __len__(self) -> int:
        return len(self.digests)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.digests[rows], self.target.take(rows), self.groups[rows], self.roles[rows])

    def having(self, *roles: str) -> Self:
        return self.take(np.isin(self.roles, roles))

    def evenly(self, limit: int) -> Self:
        return self.take(self.target.evenly(limit))
