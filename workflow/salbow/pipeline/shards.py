"""Sets of pictures as jobs see them. Each is named by its contents, so a moved file changes nothing."""

import bisect
import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

TUNING_LIMIT = 3200  # the most training pictures, and the most validation pictures, that settings are chosen on


def fingerprint(*parts: str | bytes) -> str:
    digest = hashlib.blake2b(digest_size=8)
    for part in parts:
        digest.update((part.encode() if isinstance(part, str) else part) + b"\0")
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Shard:
    """Distinct pictures in the order of their digests."""

    digests: tuple[str, ...]
    sources: tuple[Any, ...] = ()  # a path or an array each
    depth: int = 0  # how many leading bits of the digest define the shard

    @cached_property
    def name(self) -> str:
        return fingerprint(str(self.depth), *self.digests)

    def each(self, work: Callable[[str, Any], Any]) -> tuple[list[Any], np.ndarray]:
        """`work(digest, source)` for each picture, and the CPU seconds of each. An error names its picture."""
        results, clock = [], [time.thread_time()]
        for digest, source in zip(self.digests, self.sources, strict=True):
            try:
                results.append(work(digest, source))
            except Exception as error:
                error.add_note(f"picture: {source if isinstance(source, str) else 'an array'}")
                raise
            clock.append(time.thread_time())
        return results, np.diff(clock)

    def times(self, seconds: np.ndarray) -> dict[str, np.ndarray]:
        """What an artifact with a row a picture starts with."""
        return {"digests": np.array(self.digests, "S"), "picture_seconds": seconds}

    def only(self, digests: set[str]) -> Self:
        kept = [i for i, digest in enumerate(self.digests) if digest in digests]
        return type(self)(tuple(self.digests[i] for i in kept), tuple(self.sources[i] for i in kept), self.depth)


def shards(sources: Mapping[str, Any], limit: int) -> list[Shard]:
    """Halve by the next bit of the digest until a part is small enough, so a new picture changes one shard."""

    def halve(digests: list[str], depth: int) -> list[Shard]:
        if len(digests) <= limit:
            return [Shard(tuple(digests), tuple(sources[d] for d in digests), depth)] if digests else []
        middle = bisect.bisect(digests, 0, key=lambda d: int(d[depth // 4], 16) >> (3 - depth % 4) & 1)
        return halve(digests[:middle], depth + 1) + halve(digests[middle:], depth + 1)

    return halve(sorted(sources), 0)


@dataclass(frozen=True, eq=False)
class Split:
    """Labelled pictures with their roles, in the order of their digests. A file's copies each have a row."""

    digests: np.ndarray
    truth: np.ndarray  # (pictures, classes), boolean
    groups: np.ndarray  # text; pictures with the same text are never on both sides of a fold
    roles: np.ndarray
    multilabel: bool = False

    @cached_property
    def name(self) -> str:
        arrays = (self.digests, self.truth, self.group_numbers, self.roles.astype("U6"))
        return fingerprint(str(self.multilabel), *(array.tobytes() for array in arrays))

    @cached_property
    def group_numbers(self) -> np.ndarray:
        """The row of each group's first picture, which renaming a group leaves alone."""
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        return first[group]

    @cached_property
    def distinct(self) -> Shard:
        return Shard(tuple(dict.fromkeys(self.digests.tolist())))

    def __len__(self) -> int:
        return len(self.digests)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.digests[rows], self.truth[rows], self.groups[rows], self.roles[rows], self.multilabel)

    def having(self, *roles: str) -> Self:
        return self.take(np.isin(self.roles, roles))

    def for_tuning(self, limit: int = TUNING_LIMIT) -> Self:
        """At most `limit` pictures, drawn evenly from the classes."""
        labels = self.truth.argmax(axis=1)
        order = np.argsort(labels, kind="stable")
        rank = np.empty(len(self), int)
        rank[order] = np.arange(len(self)) - np.searchsorted(labels[order], labels[order])
        return self.take(np.sort(np.argsort(rank, kind="stable")[:limit]))
