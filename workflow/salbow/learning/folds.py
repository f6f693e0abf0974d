"""Stratified folds that keep each group together, and that an edit hardly changes."""

import numpy as np

_PURE = 0.95  # a group is of the class that has this share of its pictures, give or take one


def folds(strata: np.ndarray, groups: np.ndarray, n: int, order: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold. With at most n groups, each is a fold.

    A class's groups are ranked by `order`, and the ranking is cut into n runs, so an edit moves only the groups beside
    a cut. Groups of mixed classes have a ranking of their own. So have small ones, which come and go, lest they move
    large ones.
    """
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    keys = (groups if order is None else order)[first]
    ranking = np.argsort(keys, kind="stable")
    group, keys = np.argsort(ranking)[group], keys[ranking]
    if len(keys) <= n:
        return group

    sizes = np.bincount(group)
    cells, counts = np.unique(np.unique(strata, return_inverse=True)[1] * len(keys) + group, return_counts=True)
    classes, members = np.divmod(cells, len(keys))
    owner, owns = np.full(len(keys), -1), counts + (counts > 1) >= _PURE * sizes[members]
    owner[members[owns]] = classes[owns]
    small = sizes < 0.6 * np.cbrt(sizes[group].mean())  # singles among groups of 5, pairs among groups of 40
    kinds = 2 * owner + small
    _, heads, kind, lengths = np.unique(kinds, return_index=True, return_inverse=True, return_counts=True)
    shifts = _fractions(keys[heads])  # or the same folds would get the odd groups of every class
    fold = ((ranks(kind) + shifts[kind]) * n / lengths[kind]).astype(int)

    for empty in np.setdiff1d(np.arange(n), fold):
        fold[np.flatnonzero(fold == np.bincount(fold).argmax())[-1]] = empty
    _spread(fold, classes, members, sizes, n)
    return fold[group]


def ranks(kinds: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows are of its kind."""
    order = np.argsort(kinds, kind="stable")
    return (np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order]))[np.argsort(order)]


def _fractions(keys: np.ndarray) -> np.ndarray:
    """Numbers between 0 and 1 that look random, and depend on each key alone."""
    bits = keys.astype(np.uint64)
    for _ in range(3):
        bits = ((bits ^ bits >> 29) + 1) * 0x9E3779B97F4A7C15
    return ((bits >> 40) + 0.5) / 2**24


def _spread(fold: np.ndarray, classes: np.ndarray, members: np.ndarray, sizes: np.ndarray, n: int) -> None:
    """Move a small group of each class that lies in one fold though it has several. Sorted `classes` have `members`."""
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    several = np.bincount(classes) > 1

    def confined() -> np.ndarray:
        return several & (np.minimum.reduceat(fold[members], starts) == np.maximum.reduceat(fold[members], starts))

    candidates = np.unique(members[confined()[classes]])
    for group in candidates[np.argsort(sizes[candidates], kind="stable")]:
        home, before = fold[group], confined().sum()
        for step in range(1, n + 1):  # the last step leads home
            fold[group] = (home + step) % n
            if confined().sum() < before:
                break
