"""Cutting pictures into shards, so that an edit leaves the others' shards as they were."""

from collections.abc import Callable, Iterable

Files = dict[str, str]  # by digest


def reshard(
    old: Iterable[Files], may_keep: Callable[[Files], bool], files: Files, limit: int, cores: int
) -> list[Files]:
    """The old shards that are still of use, and new ones of at most `limit` for the rest, in the order of `files`.

    A shard that has lost pictures is kept if it `may` be, while a quarter of it is wanted.
    """
    left, shards = dict(files), []
    for had in sorted(old, key=lambda had: -len(files.keys() & had)):
        wanted = sum(digest in left for digest in had)
        if wanted == len(had) or (4 * wanted >= len(had) and may_keep(had)):
            shards.append({digest: left.pop(digest, files.get(digest, file)) for digest, file in had.items()})
    count, rest = -(-len(left) // limit), list(left.items())
    count = max(count, min(count + -count % cores, len(rest) // 8))  # so that all cores end together
    return shards + [dict(sorted(rest[n * len(rest) // count : (n + 1) * len(rest) // count])) for n in range(count)]
