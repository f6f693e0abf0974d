"""LSDA's projection, from training pictures that take no part in choosing L."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.rows import Split
from salbow.learning.lsda import LSDA
from salbow.pipeline.artifacts import read_sample
from salbow.recipe import Projection

_PATCHES = 20_000


def run(sift: list[Path], training: Path, descriptor: str, settings: Projection, seed: int) -> dict[str, Any]:
    split = Split.read(training)
    x, _, owners = read_sample(sift, descriptor, split.digests, _PATCHES, seed)
    if not len(x):  # no patch is over the contrast floor
        return {"components": np.eye(settings.lsda_dimensions, x.shape[1])}
    lsda = LSDA(settings.lsda_dimensions, settings.lsda_neighbours, settings.lsda_alpha)
    lsda.fit(x, split.target.strata[owners])
    return {"components": lsda.components_, "eigenvalues": lsda.eigenvalues_}
