"""The table of pictures that every source is read into."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Role = Literal["train", "val", "test", "unused"]


class Picture(NamedTuple):
    path: str  # absolute
    name: str  # as the user knows it: relative to the folder, or as written in the table
    labels: tuple[str, ...]  # exactly one, unless the data set is multi-label
    roles: tuple[Role, ...] = ()  # one for each split
    group: str = ""  # pictures that share a group show one specimen; "" is no group
    digest: str = ""  # hexadecimal hash of the file's contents


@dataclass(frozen=True)
class Dataset:
    pictures: list[Picture]
    multilabel: bool = False
    drawn: bool = False  # whether salbow drew the split, as the user gave none
    skipped: list[tuple[str, str]] = field(default_factory=list)  # name and reason
    repeats: list[list[int]] = field(default_factory=list)  # sets of copies and near-copies, as row numbers
    notes: list[str] = field(default_factory=list)  # what a reader of the scores must know

    @property
    def classes(self) -> list[str]:
        return sorted({label for picture in self.pictures for label in picture.labels})

    @property
    def n_splits(self) -> int:
        return len(self.pictures[0].roles)
