"""The model file: everything that `predict` needs."""

from functools import partial
from pathlib import Path
from typing import Any

from salbow.datasets.rows import Split
from salbow.learning.machine import Machine
from salbow.learning.novelty import threshold
from salbow.model import Model
from salbow.model.learned import Learned
from salbow.pictures import Levels
from salbow.pipeline.artifacts import read, read_fitted, read_list
from salbow.recipe import Recipe
from salbow.tables import Table


def run(
    svm: Path,
    appearance: list[Path],
    known: Path,
    pictures: list[Path],
    learned: Path,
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
    record = Learned.of(read_list(learned), partial(Table(pictures).read, "thumbnails"), some.digests, some.groups)
    most = threshold(looks, some.groups)
    return Model(recipe, classes, fitted, machine, looks, most, levels, code, record).contents()
