"""The pooled codes of a shard, for every channel of one block."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.features.encoder import Codes, Encoder, best
from salbow.features.views import Views
from salbow.pipeline.artifacts import read, read_fitted, read_list
from salbow.pipeline.stored import each, located, rows
from salbow.recipe import Encoding, Frame


def run(
    pictures: Path,
    frame: Frame,
    settings: Encoding,
    scale: str,
    saliency: Path | None = None,
    diffusion: Path | None = None,
    weights: Path | None = None,
    codebook: dict[str, Path] | None = None,
    lsda: Path | None = None,
    selection: Path | None = None,
    trial: Path | None = None,
    tried: Path | None = None,
) -> dict[str, Any]:
    """The pictures of a `trial` are encoded at every candidate for L. Those that were `tried` are not encoded again."""
    encoder = Encoder(located(settings, weights), read_fitted(settings.keep, codebook, lsda, selection))
    shares = {str(share): share for share in settings.keep} if trial else {"codes": 1.0}
    done = read(tried, str(encoder.fitted["selection"]["share"])) if tried else {}
    places = {digest.decode(): row for row, digest in enumerate(read(tried, "digests"))} if tried else {}

    def work(digest: str, views: Views) -> dict[str, Codes]:
        if digest in places:
            return {"codes": {channel: codes[places[digest]] for channel, codes in done.items()}}
        encode = encoder.prepare(views.picture, views.saliency if saliency else None)
        return {name: encode(best(share)) for name, share in shares.items()}

    only = set(read_list(trial)) if trial else None
    results = each(work, pictures, frame, saliency=saliency, diffusion=diffusion, scale=scale, only=only)
    stacked = {
        name: {str(c): np.stack([result[name][str(c)] for result in results.values()]) for c in settings.channels}
        for name in shares
    }
    return stacked | rows(results) | {"pictures": 0 if trial else len(results) - len(places)}
