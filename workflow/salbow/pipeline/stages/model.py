"""The model file: everything that `predict` needs."""

from pathlib import Path
from typing import Any

from salbow.datasets.rows import Split
from salbow.learning.machine import Machine
from salbow.learning.novelty import threshold
from salbow.model import Model
from salbow.pictures import Levels
from salbow.pipeline.artifacts import Table, read, read_fitted
from salbow.recipe import Recipe


def run(
    svm: Path,
    appearance: list[Path],
    known: Path,
    codebook: list[dict[str, Path] | None],
    lsda: list[Path | None],
    selection: list[Path | None],
    recipe: Recipe,
    classes: list[Any],
    levels: Levels,
    code: dict[str, str],
) -> dict[str, Any]:
    blocks = zip(recipe.blocks(levels), codebook, lsda, selection, strict=True)
    fitted, some = [read_fitted(block.keep, *files) for block, *files in blocks], Split.read(known)  # type: ignore[arg-type]
    machine, looks = Machine(**read(svm, "machine")), Table(appearance).read("looks", some.digests)
    return Model(recipe, classes, fitted, machine, looks, threshold(looks, some.groups), levels, code).contents()
