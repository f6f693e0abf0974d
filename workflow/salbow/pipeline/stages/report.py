"""An experiment's report: its pages and tables as bytes."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from salbow import hdf5
from salbow.datasets.dataset import Dataset, Picture
from salbow.experiment import Experiment
from salbow.features.views import Views
from salbow.pictures import Levels
from salbow.pipeline.artifacts import read, read_list
from salbow.recipe import Frame
from salbow.report.results import Outcome, Result
from salbow.report.writing import write_report
from salbow.tables import names


def run(
    dataset: Path,
    pictures: list[Path],
    svm: list[list[Path]],
    selection: list[list[list[Path]]],
    experiment: Experiment,
    levels: Levels,
) -> dict[str, Any]:
    """`svm` and `selection` are listed by recipe and split."""
    data, results = Dataset.from_list(read_list(dataset)), {}
    for name, *fits in zip(experiment.recipes, svm, selection, strict=True):
        outcomes = [_outcome(data, n, *files) for n, files in enumerate(zip(*fits, strict=True))]
        results[name] = Result([Outcome.pooled(outcomes)] if data.folded and outcomes else outcomes)
    homes = functools.cache(lambda: {digest.decode(): path for path in pictures for digest in read(path, "digests")})

    def views(picture: Picture) -> Views:
        frame = experiment.shown(levels).part(Frame)
        return Views(read(homes()[picture.digest], picture.digest), frame)

    files = write_report(experiment, data, results, views)
    return {"files": list(files), **{name: np.frombuffer(text, np.uint8) for name, text in files.items()}}


def _outcome(dataset: Dataset, split: int, svm: Path, selection: list[Path]) -> Outcome:
    pictures = [picture for picture in dataset.pictures if picture.roles[split] == "test"]
    with hdf5.open_file(svm) as file:
        rows = np.searchsorted(file["digests"][()], names([p.digest for p in pictures]))
        scores, chosen = file["scores"][()][rows], hdf5.attributes(file)
    chosen["shares"] = [read(path)["share"] for path in selection]
    learned = sum(picture.roles[split] in ("train", "val") for picture in dataset.pictures)
    return Outcome(pictures, dataset.target(pictures), scores, [chosen], chosen.pop("costs"), learned)
