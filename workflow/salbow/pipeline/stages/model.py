"""The model file: everything that `predict` needs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from salbow.learning import novelty
from salbow.learning.machine import Machine
from salbow.model import Model
from salbow.pipeline.artifacts import Channels, batches, read, read_fitted

if TYPE_CHECKING:
    from salbow.pipeline.shards import Split
    from salbow.recipe import Recipe

_KNOWN = 2000  # the most training pictures that new ones are compared with


def run(
    recipe: Recipe, classes: list[Any], training: Split, svm: Path, fitted: list[Any], codes: list[list[Path]]
) -> dict[str, Any]:
    machine, table = Machine(**read(svm, "machine")), Channels(codes)
    channels = [channel for group in machine.groups for channel in group]
    if machine.width:
        machine.basis = {channel: table.read(channel, training.digests) for channel in channels}
    some = training.for_tuning(_KNOWN)
    parts = ({c: table.read(c, some.digests[rows]) for c in channels} for rows in batches(len(some), 256))
    known = np.vstack([novelty.sketch(part) for part in parts])
    least = novelty.threshold(known, some.group_numbers)
    return Model(recipe, classes, [read_fitted(block) for block in fitted], machine, known, least).contents()
