"""The model file: everything that `predict` needs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from salbow.learning.machine import Machine
from salbow.model import Model
from salbow.pipeline.artifacts import Channels, read, read_fitted

if TYPE_CHECKING:
    from salbow.pipeline.shards import Split
    from salbow.recipe import Recipe


def run(
    recipe: Recipe,
    classes: list[Any],
    training: Split,
    svm: Path,
    appearance: Path,
    fitted: list[Any],
    codes: list[list[Path]],
) -> dict[str, Any]:
    machine = Machine(**read(svm, "machine"))
    if machine.width:
        table = Channels(codes)
        machine.basis = {
            channel: table.read(channel, training.digests) for group in machine.groups for channel in group
        }
    return Model(recipe, classes, [read_fitted(block) for block in fitted], machine, **read(appearance)).contents()
