"""A data set in the light of what was found in its files."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from salbow.datasets.dataset import Dataset, Picture
from salbow.pictures import Extent, Levels, UnreadablePicture, choose_levels, contents


@dataclass
class Findings:
    """By digest."""

    unreadable: dict[str, str] = field(default_factory=dict)  # the reason
    notes: dict[str, str] = field(default_factory=dict)  # on how a picture was read
    extents: dict[str, Extent] = field(default_factory=dict)
    originals: dict[str, str] = field(default_factory=dict)  # the first of each near-copy's set


def surveyed(dataset: Dataset, found: Findings) -> Dataset:
    """With its `repeats`, and with the pictures that cannot be read moved to `skipped`."""
    pictures, skipped, sets = list[Picture](), list(dataset.skipped), defaultdict(list)
    for picture in dataset.pictures:
        if picture.digest and picture.digest not in found.unreadable:
            if set(picture.roles) != {"unused"}:
                sets[found.originals.get(picture.digest, picture.digest)].append(len(pictures))
            pictures.append(picture)
        else:
            skipped.append((picture.name, found.unreadable.get(picture.digest) or _unopened(picture.path)))
    remarks = Counter(found.notes[p.digest] for p in pictures if p.digest in found.notes)
    notes = dataset.notes + [f"{note} Such pictures: {count:,}." for note, count in sorted(remarks.items())]
    repeats = [rows for rows in sets.values() if len(rows) > 1]
    return replace(dataset, pictures=pictures, skipped=skipped, repeats=repeats, notes=notes)


def levels_of(dataset: Dataset, found: Findings) -> Levels:
    """Test pictures of a given split have no say in them, but must be of the same kind as the rest."""
    names = {p.digest: p.name for p in dataset.pictures}
    levels = choose_levels(found.extents.values(), [names[digest] for digest in found.extents])
    learned = {p.digest for p in dataset.pictures if set(p.roles) - {"test", "unused"} or dataset.folded or not p.roles}
    return levels and (choose_levels([e for digest, e in found.extents.items() if digest in learned]) or levels)


def _unopened(path: str) -> str:
    try:
        contents(path)
    except UnreadablePicture as error:
        return error.reason
    return "the file could not be opened"
