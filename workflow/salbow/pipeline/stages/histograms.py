"""The pooled codes of a shard, for every channel of one block."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.features.attention import UNIT
from salbow.features.encoder import Codes, Encoder, best
from salbow.features.framing import framed
from salbow.pipeline.artifacts import read, read_fitted

if TYPE_CHECKING:
    from salbow.pipeline.shards import Shard
    from salbow.recipe import Encoding


def run(
    shard: Shard,
    settings: Encoding,
    scale: str,
    fitted: dict[str, Any],
    diffused: Path | None,
    saliency: Path | None,
    trial: bool = False,
    tried: Path | None = None,
) -> dict[str, Any]:
    """A `trial` encodes at every candidate for L. Afterwards, pictures that were `tried` are not encoded again."""
    encoder = Encoder(settings, read_fitted(fitted))
    shares = {str(share): share for share in settings.keep} if trial else {"codes": 1.0}
    done = read(tried, str(encoder.fitted["selection"]["share"])) if tried else {}
    rows = {digest.decode(): row for row, digest in enumerate(read(tried, "digests"))} if tried else {}

    def work(digest: str, source: Any) -> dict[str, Codes]:
        if digest in rows:
            return {"codes": {channel: codes[rows[digest]] for channel, codes in done.items()}}
        picture = read(diffused, f"{digest}/{scale}") if diffused else framed(source, settings)
        encode = encoder.prepare(picture, read(saliency, digest) * UNIT if saliency else None)
        return {name: encode(best(share)) for name, share in shares.items()}

    results, seconds = shard.each(work)
    return shard.times(seconds) | {
        name: {channel: np.stack([result[name][channel] for result in results]) for channel in codes}
        for name, codes in results[0].items()
    }
