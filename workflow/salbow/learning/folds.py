"""Stratified partitions that keep each group of pictures together."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np


def folds(labels: np.ndarray, groups: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """Return each row's fold, from 0 to n - 1. With fewer than n groups, the last folds are empty."""
    return deal(labels, groups, [1] * n, seed)


def deal(labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], seed: int = 0) -> np.ndarray:
    """Return each row's part, such that every class is divided about in proportion to `shares`.

    Groups are dealt whole, largest first, each to the part furthest from its share of the group's classes.
    Ties go to the larger share, and then to the emptier part.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    sizes = np.bincount(group_of)
    contents: list[list[tuple[int, int]]] = [[] for _ in sizes]
    for (group, label), count in Counter(zip(group_of.tolist(), labels.tolist(), strict=True)).items():
        contents[group].append((label, count))

    totals = Counter(labels.tolist())
    held: dict[int, list[int]] = defaultdict(lambda: [0] * len(shares))
    load = [0] * len(shares)
    part_of = np.zeros(len(sizes), np.int64)
    for group in np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes)).tolist():
        fullness = [0.0] * len(shares)
        for label, count in contents[group]:
            for part, share in enumerate(shares):
                fullness[part] += held[label][part] / share * count / totals[label] ** 2
        *_, part = min(zip(fullness, (-share for share in shares), load, range(len(shares)), strict=True))
        part_of[group] = part
        for label, count in contents[group]:
            held[label][part] += count
            load[part] += count
    return part_of[group_of]
