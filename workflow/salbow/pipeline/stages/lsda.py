"""LSDA's projection, from training pictures that take no part in choosing L."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.learning.lsda import LSDA
from salbow.pipeline.artifacts import gather_sample

if TYPE_CHECKING:
    from salbow.pipeline.shards import Split
    from salbow.recipe import Projection

_PATCHES = 20_000


def run(training: Split, samples: list[Path], descriptor: str, settings: Projection, seed: int) -> dict[str, Any]:
    x, _, owners = gather_sample(samples, descriptor, training.digests, _PATCHES, seed)
    if not len(x):  # no patch is over the contrast floor
        return {"components": np.eye(settings.lsda_dimensions, x.shape[1])}
    labels = np.unique(training.truth, axis=0, return_inverse=True)[1].ravel()
    lsda = LSDA(settings.lsda_dimensions, settings.lsda_neighbours, settings.lsda_alpha).fit(x, labels[owners])
    return {"components": lsda.components_, "eigenvalues": lsda.eigenvalues_}
