"""How some of the training pictures look, for telling when a new picture is unlike them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.features.framing import framed
from salbow.learning.novelty import threshold
from salbow.vision.appearance import appearance

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard, Split
    from salbow.recipe import Framing


def run(shard: Shard, pictures: Split, framing: Framing) -> dict[str, Any]:
    looks, _ = shard.each(lambda _, source: appearance(framed(source, framing)))
    known = np.stack(looks)[np.searchsorted(shard.digests, pictures.digests)]
    return {"known": known, "most_strangeness": threshold(known, pictures.group_numbers)}
