"""A seeded sample of each picture's descriptors, for codebooks and LSDA.

The rest are not stored: they are quicker to compute again than to read.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.features.framing import framed
from salbow.features.patches import sample
from salbow.pipeline.artifacts import read

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard
    from salbow.recipe import Sampling

_LEAST = 8  # patches a picture


def run(shard: Shard, settings: Sampling, total: int, scale: str, diffused: Path | None) -> dict[str, Any]:
    """A shard supplies the part of `total` that its range of digests is of all, so it need not know the others."""
    count = max(_LEAST, (total >> shard.depth) // len(shard.digests))

    def work(digest: str, source: Any) -> dict[str, np.ndarray]:
        picture = read(diffused, f"{digest}/{scale}") if diffused else framed(source, settings)
        return sample(picture, settings, count, seed=int(digest[-8:], 16))

    samples, _ = shard.each(work)
    owners = np.arange(len(samples)).repeat([len(patches["centres"]) for patches in samples])
    arrays = {name: np.concatenate([patches[name] for patches in samples]) for name in samples[0]}
    return {"digests": np.array(shard.digests, "S"), "owners": owners, **arrays}
