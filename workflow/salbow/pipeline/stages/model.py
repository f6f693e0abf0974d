"""The model file: everything that `predict` needs."""

from functools import partial
from pathlib import Path
from typing import Any

from salbow.datasets.rows import Split
from salbow.learning.machine import Machine
from salbow.learning.novelty import Familiar, threshold
from salbow.model import Model
from salbow.model.learned import Learned
from salbow.pictures import Levels
from salbow.pipeline.artifacts import read, read_fitted, read_list
from salbow.recipe import Recipe, block_channel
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
    histograms: list[Path] | None = None,
    watched: tuple[int, str] | None = None,
) -> dict[str, Any]:
    """`histograms` are those of the `watched` block and channel, in which new classes are looked for."""
    blocks = zip(recipe.blocks(levels), codebook, lsda, selection, strict=True)
    fitted, some = [read_fitted(block.keep, *files) for block, *files in blocks], Split.read(known)  # type: ignore[arg-type]
    machine, looks = Machine(**read(svm, "machine")), Table(appearance).read("looks", some.digests)
    record = Learned.of(read_list(learned), partial(Table(pictures).read, "thumbnails"), some.digests, some.groups)
    model = Model(recipe, classes, fitted, machine, looks, threshold(looks, some.groups), levels, code, record)
    if watched and histograms and some.target.counts.all():  # a class that is not among them would seem new
        codes = Table(histograms).read(f"codes/{watched[1]}", some.digests)
        model.familiar = Familiar.fit(block_channel(*watched), codes, some.target, some.groups)
    return model.contents()
