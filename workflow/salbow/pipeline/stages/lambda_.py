"""The contrast parameter of each picture of a shard: equations 9 to 11."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.features.attention import UNIT
from salbow.features.framing import framed
from salbow.pipeline.artifacts import read
from salbow.vision.edges import estimate_lambda

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard
    from salbow.recipe import Framing


def run(shard: Shard, framing: Framing, saliency: Path) -> dict[str, Any]:
    values, seconds = shard.each(lambda d, source: estimate_lambda(framed(source, framing), read(saliency, d) * UNIT))
    return {"lambda": np.array(values), **shard.times(seconds)}
