"""A seeded sample of each picture's descriptors, for codebooks and LSDA.

The rest are not stored: they are quicker to compute again than to read.
"""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.features.patches import Patches, sample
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
    """Arrays are (pictures, `patches`, values), of which a picture fills its first "counts"."""
    settings = located(settings, weights)

    def work(digest: str, views: Views) -> Patches:
        return sample(views.picture, settings, patches, seed=int(digest[-8:], 16))

    samples = each(work, pictures, frame, diffusion=diffusion, scale=scale)
    arrays: dict[str, np.ndarray] = {}
    for row, found in enumerate(samples.values()):
        for name, values in found.items():
            if name not in arrays:
                arrays[name] = np.zeros((len(samples), patches, values.shape[1]), values.dtype)
            arrays[name][row, : len(values)] = values[:patches]
    counts = np.array([min(len(found["centres"]), patches) for found in samples.values()])
    return {"counts": counts, **arrays, **rows(samples, counted=False)}
