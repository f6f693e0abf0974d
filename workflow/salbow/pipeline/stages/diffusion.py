"""Each picture of a shard at Tm and TM: equations 7 and 8."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from salbow.features.attention import UNIT
from salbow.features.framing import framed
from salbow.features.scales import diffused
from salbow.pipeline.artifacts import read

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard
    from salbow.recipe import Diffusion, Framing


def run(shard: Shard, framing: Framing, settings: Diffusion, saliency: Path, lambdas: Path) -> dict[str, Any]:
    lam = dict(zip(shard.digests, read(lambdas, "lambda").tolist(), strict=True))
    scales, seconds = shard.each(
        lambda d, source: diffused(framed(source, framing), read(saliency, d) * UNIT, lam[d], settings)
    )
    return dict(zip(shard.digests, scales, strict=True)) | shard.times(seconds)
