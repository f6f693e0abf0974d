"""The model file: everything that `predict` needs."""

from pathlib import Path
from typing import Any

import numpy as np

from salbow.datasets.rows import Split
from salbow.learning.machine import Machine
from salbow.learning.novelty import threshold
from salbow.model import Model
from salbow.model.learned import Learned, reach, sketch
from salbow.pictures import Levels
from salbow.pipeline.artifacts import Table, read, read_fitted, read_list
from salbow.recipe import Recipe

_BATCH = 4096  # thumbnails in memory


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
    record = _record(Table(pictures), read_list(learned), some)
    return Model(
        recipe, classes, fitted, machine, looks, threshold(looks, some.groups), levels, code, record
    ).contents()


def _record(pictures: Table, digests: list[str], some: Split) -> Learned:
    batches = (pictures.read("thumbnails", digests[at : at + _BATCH]) for at in range(0, len(digests), _BATCH))
    sketches = np.array([sketch(thumbnail) for batch in batches for thumbnail in batch])
    hashes = np.frombuffer(bytes.fromhex("".join(digests)), np.uint8).reshape(-1, 16)
    return Learned(hashes, sketches, reach(pictures.read("thumbnails", some.digests), some.groups))
