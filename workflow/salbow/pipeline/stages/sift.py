"""A seeded sample of each picture's descriptors, for codebooks and LSDA.

The rest are not stored: they are quicker to compute again than to read.
"""

from pathlib import Path
from typing import Any

from salbow.features.patches import Patches, padded, sample
from salbow.features.views import Views
from salbow.pipeline.stored import each, located, rows
from salbow.recipe import Frame, Sampling


def run(
    pictures: Path,
    frame: Frame,
    settings: Sampling,
    scale: str,
    patches: int,
    diffusion: Path | None = None,
    weights: Path | None = None,
) -> dict[str, Any]:
    settings = located(settings, weights)

    def work(digest: str, views: Views) -> Patches:
        return sample(views.picture, settings, patches, seed=int(digest[-8:], 16))

    samples = each(work, pictures, frame, diffusion=diffusion, scale=scale)
    return padded(list(samples.values()), patches) | rows(samples, counted=False)
