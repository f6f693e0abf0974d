"""Masks that lie beside their pictures. Names find the twins, and pixels tell which of them is a mask.

Every start of the workflow comes here, so twins whose names differ in the same way are judged by a few of them.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from salbow.datasets.folder import ending
from salbow.datasets.names import mentions_mask, telling, words
from salbow.pictures import UnreadablePicture, read_image

MASK = "a mask of another picture"
_LOSSY = (".jpg", ".jpeg", ".jpe", ".jfif", ".heic", ".heif", ".avif")
_MOST_TWINS = 8
_SAMPLE = 4  # of each family of twins
_PATIENCE = 8  # families that turn out to be plain pictures


def named_masks(folder: Path, names: list[str]) -> set[str]:
    """The masks whose names or folders say so, wherever their pictures lie: `masks/7.png` and `oak/7.jpg`."""
    marked = cache(mentions_mask)
    suspects = {name for name in names if any(map(marked, re.sub(r"\d+", "0", name).split("/")))}
    if not 0 < len(suspects) < len(names):
        return set()
    kept = cache(lambda home: tuple(part for part in home.split("/") if telling(part) and not marked(part)))
    near = defaultdict(list)  # each class may have its own 7.jpg
    for name in names:
        near[kept(name.rpartition("/")[0])].append(name)
    sets = (bucket for among in (*near.values(), names) for bucket in twins(among))
    paths = {f"{folder}/{name}": name for name in suspects}
    found = masks_among(([f"{folder}/{name}" for name in bucket] for bucket in sets), paths)
    return {paths[path] for path in found}


def twins(paths: Iterable[str]) -> Iterator[list[str]]:
    """Yield the sets of files whose names agree but for the ending, or for some words at either end."""
    buckets: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path in paths:
        name = path.rpartition("/")[2]
        parts = tuple(words(name.rpartition(".")[0] or name))
        for key in {parts, parts[:-1], parts[:-2], parts[:-3], parts[1:], tuple(filter(str.isdecimal, parts))} - {()}:
            buckets[key].append(path)
    return (bucket for bucket in buckets.values() if 1 < len(bucket) <= _MOST_TWINS)


def masks_among(sets: Iterable[list[str]], suspects: Container[str] | None = None) -> set[str]:
    """The files that hold a few flat regions, and have a twin of the same proportions that does not."""
    families: dict[frozenset[str], dict[str, list[str]]] = defaultdict(dict)
    for paths in sets:
        spelled = [set(re.findall(r"[^\W\d_]+", path)) for path in paths]
        common = set.intersection(*spelled)
        for path, own in zip(paths, spelled, strict=True):
            if suspects is None or path in suspects:
                numbered = all(other == common for other in spelled)  # p1_0.png and p1_1.png
                marks = own - common or set(re.findall(r"\d\D(\d)\.\w+$", path) if numbered else ())
                if marks and not (numbered and ending(path) in _LOSSY):
                    families[frozenset(marks | {ending(path)})].setdefault(path, []).extend(paths)

    look = cache(_look)

    def is_mask(path: str, others: list[str]) -> bool:
        flat, shape = look(path)
        return flat and any(not look(o)[0] and abs(look(o)[1] - shape) < 0.03 * shape for o in dict.fromkeys(others))

    masks: set[str] = set()
    patience = _PATIENCE
    for _, family in sorted(families.items(), key=lambda item: (not item[0].isdisjoint(_LOSSY), -len(item[1]))):
        members = sorted(item for item in family.items() if item[0] not in masks)
        sample = members[:: -(-len(members) // _SAMPLE) or 1]
        if not any(is_mask(*member) for member in sample[::2]):
            if not (patience := patience - bool(members)):
                break
        elif all(is_mask(*member) for member in sample):
            masks |= family.keys()
        else:
            masks |= {path for path, others in members if is_mask(path, others)}
    return masks


def _look(path: str) -> tuple[bool, float]:
    """Whether a picture is a few flat regions, and its width over its height."""
    try:
        picture = read_image(path, 640 if ending(path) in _LOSSY else None)  # averaging would blur thin regions
    except UnreadablePicture:
        return False, 0
    rows = picture[:: len(picture) // 256 + 1] @ np.array([3, 5, 2])
    # The background is left aside, as a photograph may have a plain one too, and with it the ripples of JPEG.
    ripple = np.ptp(rows) / 8 if ending(path) in _LOSSY else 0
    figure = np.abs(rows - np.bincount(rows.ravel()).argmax()) > ripple
    shape = picture.shape[1] / picture.shape[0]
    if not figure.any():
        return True, shape
    even = (rows == np.roll(rows, 1, axis=1))[figure].mean()
    few = np.sort(np.bincount(rows[figure]))[-4:].sum() / figure.sum()
    return bool(even > 0.9 or few > 0.99 or min(even, few) > 0.5), shape
