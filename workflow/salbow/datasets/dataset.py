"""The table of pictures that every source is read into."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from salbow.learning.target import Target, kind

Role = Literal["train", "val", "test", "unused"]


class Picture(NamedTuple):
    path: str  # absolute
    name: str  # as the user knows it: relative to the folder, or as written in the table
    labels: tuple[str, ...]  # exactly one, unless the data set is multi-label
    roles: tuple[Role, ...] = ()  # one for each split
    group: str = ""  # pictures that share a group show one specimen; "" is no group
    digest: str = ""  # hexadecimal hash of the file's contents
    fold: str = ""  # as the user's table has it; "" is no fold


@dataclass(frozen=True)
class Dataset:
    pictures: list[Picture]
    multilabel: bool = False
    folded: bool = False  # whether its splits are folds of one cross-validation
    skipped: list[tuple[str, str]] = field(default_factory=list)  # name and reason
    repeats: list[list[int]] = field(default_factory=list)  # sets of copies and near-copies, as row numbers
    notes: list[str] = field(default_factory=list)  # what a reader of the scores must know
    unlabelled: list[Picture] = field(default_factory=list)  # pictures that nobody has labelled yet

    @property
    def classes(self) -> list[str]:
        return sorted({label for picture in self.pictures for label in picture.labels})

    @property
    def n_splits(self) -> int:
        return len(self.pictures[0].roles)

    @property
    def scored_folds(self) -> set[str]:
        return {picture.fold for picture in self.pictures if "test" in picture.roles}

    def target(self, pictures: list[Picture]) -> Target:
        """Which labels each of the given pictures has."""
        column = {label: i for i, label in enumerate(self.classes)}
        truth = np.zeros((len(pictures), len(column)), bool)
        for row, picture in enumerate(pictures):
            for label in picture.labels:
                truth[row, column[label]] = True
        return kind(self.multilabel)(truth)

    def as_list(self) -> dict[str, Any]:
        """For JSON."""
        return vars(self) | {"unlabelled": []}

    @classmethod
    def from_list(cls, listed: dict[str, Any]) -> Self:
        pictures = [Picture(*row) for row in listed.pop("pictures")]
        return cls([p._replace(labels=tuple(p.labels), roles=tuple(p.roles)) for p in pictures], **listed)
