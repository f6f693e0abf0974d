"""The saliency map of each picture of a shard."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from salbow.features.attention import attention
from salbow.features.framing import framed

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard
    from salbow.recipe import Framing


def run(shard: Shard, framing: Framing) -> dict[str, Any]:
    maps, seconds = shard.each(lambda _, source: attention(framed(source, framing)))
    return dict(zip(shard.digests, maps, strict=True)) | shard.times(seconds)
