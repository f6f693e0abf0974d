"""A block of rows of the comparisons with the training pictures, for each group of channels that shares a weight."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.learning.kernels import average
from salbow.pipeline.artifacts import Table, batches

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard

_COLUMNS = 1024  # in memory at once


def run(shard: Shard, columns: Shard, codes: list[Path], groups: list[list[str]], kind: str) -> dict[str, Any]:
    table = Table(codes)

    def compared(group: list[str], digests: tuple[str, ...]) -> np.ndarray:
        return average(
            ((table.read(f"codes/{c}", shard.digests), table.read(f"codes/{c}", digests)) for c in group),
            kind,
        )

    parts = [columns.digests[part] for part in batches(len(columns.digests), _COLUMNS)]
    matrices = {str(i): np.hstack([compared(group, part) for part in parts]) for i, group in enumerate(groups)}
    return {"digests": np.array(shard.digests, "S"), **matrices}
